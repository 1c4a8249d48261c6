package reach

import (
	"path"
	"slices"
	"strings"
)

// A makefile is what GNU Make would know after reading a Makefile and those that it includes.
// Make itself can't be asked: even with -n it runs $(shell ...) and remakes included files.
type makefile struct {
	*walker
	at        scope
	variables map[string]string
	// fixed are the variables that the command line sets, which the file can't change.
	fixed    map[string]bool
	exported []string
	rules    map[string]*rule
	// targets are those that a rule names outright, in order.
	targets []string
	files   []string
	// expanding has the variables whose values are being expanded.
	expanding []string
}

type rule struct {
	file          string
	prerequisites []string
	recipe        []string
	// assignments hold for this target and its prerequisites only.
	assignments []string
}

// A Makefile describes the rules of a directory's Makefile.
type Makefile struct {
	// Targets are those that a rule names outright.
	Targets []string
	Phony   []string
}

// Makefile reads the Makefile in dir.
func (p Project) Makefile(dir string) Makefile {
	w := &walker{project: p}
	m := w.loadMakefile(scope{dir: dir}, nil, nil)
	return Makefile{Targets: m.targets, Phony: m.rule(".PHONY").prerequisites}
}

func (w *walker) loadMakefile(at scope, files, assignments []string) *makefile {
	m := &makefile{walker: w, at: at, fixed: map[string]bool{}, rules: map[string]*rule{}}
	m.variables = map[string]string{"MAKE": "make", "CC": "cc", "CXX": "c++", "RM": "rm -f", "SHELL": "sh"}
	m.variables["CURDIR"] = path.Join(Root, at.dir)
	m.variables["PWD"] = m.variables["CURDIR"]
	for name, value := range at.env {
		m.variables[name] = value
	}
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		m.variables[name], m.fixed[name] = value, true
		m.exported = append(m.exported, name)
	}
	if len(files) == 0 {
		file, _ := w.first(at.dir, "GNUmakefile", "makefile", "Makefile")
		files = []string{path.Base(file)}
	}
	for _, name := range files {
		m.include(name)
	}
	return m
}

func (m *makefile) rule(target string) *rule {
	if m.rules[target] == nil {
		m.rules[target] = &rule{}
	}
	return m.rules[target]
}

func (m *makefile) include(name string) {
	file, text := m.first(m.at.dir, name)
	if file == "" || slices.Contains(m.files, file) {
		return
	}
	m.files = append(m.files, file)
	lines := strings.Split(strings.ReplaceAll(text, "\\\n", " "), "\n")
	var current []*rule
	var branches conditionals
	for i := 0; i < len(lines); i++ {
		if recipe, ok := strings.CutPrefix(lines[i], "\t"); ok && current != nil {
			for _, r := range current {
				if branches.active() {
					r.file, r.recipe = file, append(r.recipe, recipe)
				}
			}
			continue
		}
		line := strings.TrimSpace(withoutComment(lines[i]))
		keyword, rest := firstWord(line)
		switch {
		case line == "" || branches.read(m, keyword, rest):
		case keyword == "define":
			length := slices.IndexFunc(lines[i:], func(line string) bool { return strings.TrimSpace(line) == "endef" })
			if length > 0 && branches.active() {
				m.variables[strings.TrimRight(rest, " :?=")] = strings.Join(lines[i+1:i+length], "\n")
			}
			i += max(length, 0)
		case !branches.active():
		case keyword == "include" || keyword == "-include" || keyword == "sinclude":
			for _, included := range strings.Fields(m.expand(rest)) {
				m.include(included)
			}
		case m.assign(line):
			current = nil
		default:
			current = m.addRule(file, line)
		}
	}
}

func firstWord(line string) (word, rest string) {
	end := strings.IndexAny(line, " \t(")
	if end < 0 {
		return line, ""
	}
	return line[:end], strings.TrimSpace(line[end:])
}

func withoutComment(line string) string {
	for i := range len(line) {
		if line[i] == '#' && (i == 0 || line[i-1] != '\\') {
			return line[:i]
		}
	}
	return line
}

// indexOutside finds the first of the characters that is not within a variable's reference.
func indexOutside(text, characters string) int {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case depth == 0 && strings.IndexByte(characters, c) >= 0:
			return i
		case c == '(' || c == '{':
			depth++
		case (c == ')' || c == '}') && depth > 0:
			depth--
		}
	}
	return -1
}

// assign reads a line that sets or exports a variable, and returns false for any other.
func (m *makefile) assign(line string) bool {
	keyword, rest := firstWord(line)
	if keyword == "export" || keyword == "override" {
		line = rest
	}
	equals := indexOutside(line, "=")
	if equals < 0 {
		if keyword == "export" {
			m.exported = append(m.exported, strings.Fields(rest)...)
		}
		return keyword == "export"
	}
	left, value := line[:equals], strings.TrimSpace(line[equals+1:])
	name := strings.TrimRight(left, ":?+!")
	if indexOutside(name, ":") >= 0 {
		return false
	}
	operator := left[len(name):]
	name = strings.TrimSpace(m.expand(name))
	if keyword == "export" {
		m.exported = append(m.exported, name)
	}
	old, set := m.variables[name]
	switch {
	case m.fixed[name] && keyword != "override", operator == "?" && set:
		return true
	case operator == "+":
		value = strings.TrimSpace(old + " " + value)
	case operator == "!":
		value = Unknown
	case strings.HasPrefix(operator, ":"):
		value = strings.ReplaceAll(m.expand(value), "$", "$$")
	}
	m.variables[name] = value
	return true
}

// addRule reads `targets: prerequisites; recipe`, and returns the rules that a recipe below it belongs to.
func (m *makefile) addRule(file, line string) []*rule {
	colon := indexOutside(line, ":")
	if colon < 0 {
		return nil
	}
	rest, recipe := strings.TrimLeft(line[colon:], ":"), ""
	if semicolon := indexOutside(rest, ";"); semicolon >= 0 {
		rest, recipe = rest[:semicolon], rest[semicolon+1:]
	}
	rules := []*rule{}
	for _, target := range strings.Fields(m.expand(line[:colon])) {
		r := m.rule(target)
		if indexOutside(rest, "=") >= 0 {
			r.assignments = append(r.assignments, strings.TrimSpace(rest))
			continue
		}
		special := strings.HasPrefix(target, ".") && !strings.Contains(target, "/")
		if !special && !strings.Contains(target, "%") && Known(target) {
			addOnce(&m.targets, target)
		}
		r.prerequisites = append(r.prerequisites, strings.Fields(strings.ReplaceAll(m.expand(rest), "|", " "))...)
		if recipe != "" {
			r.file, r.recipe = file, append(r.recipe, recipe)
		}
		rules = append(rules, r)
	}
	return rules
}

// conditionals are the ifeq and ifdef blocks around a line.
type conditionals []struct {
	// active is true if the present branch is read, and settled if no later one will be.
	active, settled bool
}

func (c conditionals) active() bool {
	for _, block := range c {
		if !block.active {
			return false
		}
	}
	return true
}

// read takes in a conditional's line, and returns false for any other. Where a condition
// can't be decided, all its branches are read.
func (c *conditionals) read(m *makefile, keyword, rest string) bool {
	switch keyword {
	case "ifeq", "ifneq", "ifdef", "ifndef":
		*c = append(*c, make(conditionals, 1)...)
	case "else":
		keyword, rest = firstWord(rest)
	case "endif":
		*c = (*c)[:max(len(*c)-1, 0)]
		return true
	default:
		return false
	}
	if len(*c) > 0 {
		block := &(*c)[len(*c)-1]
		holds, known := m.condition(keyword, rest)
		block.active = !block.settled && (holds || !known)
		block.settled = block.settled || holds && known
	}
	return true
}

func (m *makefile) condition(keyword, operands string) (holds, known bool) {
	switch keyword {
	case "":
		return true, true
	case "ifdef", "ifndef":
		return (m.variables[m.expand(operands)] != "") == (keyword == "ifdef"), true
	}
	operands = strings.TrimSuffix(strings.TrimPrefix(operands, "("), ")")
	comma := indexOutside(operands, ",")
	if comma < 0 {
		return false, false
	}
	left, right := strings.TrimSpace(m.expand(operands[:comma])), strings.TrimSpace(m.expand(operands[comma+1:]))
	return (left == right) == (keyword == "ifeq"), Known(left, right)
}
