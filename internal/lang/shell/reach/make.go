package reach

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

func (w *walker) make(at scope, args []string) {
	options := parseOptions(args, "-C", "--directory", "-f", "--file", "--makefile", "-I", "-o", "-W")
	at = options.moveTo(at, "-C", "--directory")
	var goals, assignments []string
	for _, word := range options.rest {
		_, err := strconv.Atoi(word) // The 4 of "-j 4" is no goal.
		if strings.Contains(word, "=") {
			assignments = append(assignments, word)
		} else if err != nil {
			goals = append(goals, word)
		}
	}
	m := w.loadMakefile(at, options.all("-f", "--file", "--makefile"), assignments)
	for _, file := range m.files {
		addOnce(&w.TaskFiles, file)
	}
	if len(goals) == 0 {
		goals = strings.Fields(m.expand("$(.DEFAULT_GOAL)"))
	}
	if len(goals) == 0 && len(m.targets) > 0 {
		goals = m.targets[:1]
	}
	made := map[string]bool{}
	for _, goal := range goals {
		m.build(goal, made)
	}
}

// build follows a target's prerequisites, and then its recipe.
func (m *makefile) build(target string, made map[string]bool) {
	if made[target] || m.exhausted() {
		return
	}
	made[target] = true
	r, stem := m.ruleFor(target)
	if len(r.assignments) > 0 {
		variables, exported := maps.Clone(m.variables), m.exported
		defer func() { m.variables, m.exported = variables, exported }()
		for _, assignment := range r.assignments {
			m.assign(assignment)
		}
	}
	for _, prerequisite := range r.prerequisites {
		m.build(prerequisite, made)
	}
	at, ok := m.at.enter(r.file, target)
	if !ok || len(r.recipe) == 0 {
		return
	}
	m.variables["@"], m.variables["*"] = target, stem
	m.variables["^"] = strings.Join(r.prerequisites, " ")
	m.variables["<"], _, _ = strings.Cut(m.variables["^"], " ")
	for _, name := range m.exported {
		at = at.with(name, m.variable(name))
	}
	var lines []string
	for _, written := range r.recipe {
		for line := range strings.Lines(m.expand(written)) {
			lines = append(lines, strings.TrimLeft(line, "@-+ \t"))
		}
	}
	if m.rules[".ONESHELL"] != nil {
		lines = []string{strings.Join(lines, "\n")}
	}
	for _, line := range lines {
		m.shell(at, line, nil)
	}
}

// ruleFor returns a target's own rule, with the recipe of a pattern rule if it has none.
func (m *makefile) ruleFor(target string) (r rule, stem string) {
	if own := m.rules[target]; own != nil {
		r = *own
	}
	if len(r.recipe) > 0 {
		return r, ""
	}
	for _, pattern := range slices.Sorted(maps.Keys(m.rules)) {
		stem, ok := matchStem(pattern, target)
		general := m.rules[pattern]
		// A rule for any target at all would apply to its own prerequisites without end.
		if !ok || len(general.recipe) == 0 || pattern == "%" && len(general.prerequisites) > 0 {
			continue
		}
		prerequisites := strings.ReplaceAll(strings.Join(general.prerequisites, " "), "%", stem)
		r.prerequisites = slices.Concat(strings.Fields(prerequisites), r.prerequisites)
		r.file, r.recipe = general.file, general.recipe
		return r, stem
	}
	return r, ""
}

func matchStem(pattern, word string) (string, bool) {
	prefix, suffix, isPattern := strings.Cut(pattern, "%")
	rest, hasPrefix := strings.CutPrefix(word, prefix)
	stem, hasSuffix := strings.CutSuffix(rest, suffix)
	return stem, isPattern && hasPrefix && hasSuffix
}

func (m *makefile) expand(text string) string {
	var expanded strings.Builder
	for expanded.Len() < maxWord {
		before, rest, found := strings.Cut(text, "$")
		expanded.WriteString(before)
		if !found || rest == "" {
			return expanded.String()
		}
		switch rest[0] {
		case '$':
			expanded.WriteByte('$')
			text = rest[1:]
		case '(', '{':
			length := indexOutside(rest[1:], ")}")
			if length < 0 {
				return expanded.String() + Unknown
			}
			expanded.WriteString(m.reference(rest[1 : 1+length]))
			text = rest[length+2:]
		default:
			expanded.WriteString(m.variable(rest[:1]))
			text = rest[1:]
		}
	}
	return Unknown
}

// variable is empty for a name that nothing sets, as it is in a clean environment.
func (m *makefile) variable(name string) string {
	value := m.variables[name]
	if !strings.Contains(value, "$") {
		return value
	}
	if slices.Contains(m.expanding, name) || m.exhausted() {
		return Unknown
	}
	m.expanding = append(m.expanding, name)
	defer func() { m.expanding = m.expanding[:len(m.expanding)-1] }()
	return m.expand(value)
}

// reference expands what stands between the brackets of $(...).
func (m *makefile) reference(text string) string {
	if space := indexOutside(text, " \t"); space >= 0 {
		return m.function(text[:space], text[space+1:])
	}
	name, substitution, _ := strings.Cut(m.expand(text), ":")
	from, to, substitutes := strings.Cut(substitution, "=")
	switch {
	case !Known(name):
		return Unknown
	case !substitutes:
		return m.variable(name)
	case !strings.Contains(from, "%"):
		from, to = "%"+from, "%"+to
	}
	return substitute(from, to, m.variable(name))
}

func substitute(from, to, text string) string {
	words := strings.Fields(text)
	for i, word := range words {
		if stem, ok := matchStem(from, word); ok {
			words[i] = strings.Replace(to, "%", stem, 1)
		}
	}
	return strings.Join(words, " ")
}

func (m *makefile) function(name, text string) string {
	var args []string
	for comma := indexOutside(text, ","); comma >= 0; comma = indexOutside(text, ",") {
		args = append(args, m.expand(text[:comma]))
		text = text[comma+1:]
	}
	args = append(args, m.expand(text), "", "")
	first := strings.TrimSpace(args[0])
	switch name {
	case "strip":
		return first
	case "info", "warning", "error":
		return ""
	case "patsubst":
		return substitute(first, args[1], args[2])
	case "addprefix":
		return substitute("%", first+"%", args[1])
	case "addsuffix":
		return substitute("%", "%"+first, args[1])
	case "abspath", "realpath":
		return path.Join(Root, Resolve(m.at.dir, first))
	case "call":
		for i, arg := range args[1:] {
			m.variables[strconv.Itoa(i+1)] = arg
		}
		return m.variable(first)
	case "or":
		return strings.TrimSpace(args[max(0, slices.IndexFunc(args, func(arg string) bool { return arg != "" }))])
	case "if":
		if first == "" {
			return args[2]
		}
		if Known(first) {
			return args[1]
		}
	case "shell":
		// `GO := $(shell which go)` and the like.
		if words := strings.Fields(first); len(words) > 1 && words[0] == "which" {
			return words[1]
		}
		if first == "pwd" {
			return m.variables["CURDIR"]
		}
	}
	return Unknown
}
