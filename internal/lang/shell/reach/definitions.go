package reach

import (
	"slices"
	"strings"
	"unicode"
)

// A Definition is a rule, a variable or a directive of a task file, as it is written: nothing is expanded, and
// every branch of a condition counts. That shows a change even in what only a run could evaluate.
type Definition struct {
	Names      []string // what it defines; never empty
	Uses       []string // the tasks and variables that it names
	Conditions []string // the lines of the conditionals around it
	Head       string
	Recipe     []string
	IsRule     bool
	Always     bool // it bears on every task
}

// Reached returns the definitions that some words lead to, in the order written.
func Reached(definitions []Definition, words []string, runsDefault bool) (reached []Definition) {
	wanted := map[string]bool{"test": true, "check": true}
	for _, word := range words {
		wanted[word] = true
	}
	isGoal := func(d Definition) bool { return d.IsRule && !strings.ContainsAny(d.Names[0][:1], ".%") }
	if first := slices.IndexFunc(definitions, isGoal); first >= 0 && runsDefault {
		wanted[definitions[first].Names[0]] = true
	}
	taken := make([]bool, len(definitions))
	for grown := true; grown; {
		grown = false
		for i, d := range definitions {
			if taken[i] || !d.Always && !slices.ContainsFunc(d.Names, func(name string) bool { return isWanted(wanted, name) }) {
				continue
			}
			taken[i], grown = true, true
			for _, name := range d.Uses {
				wanted[name] = true
			}
		}
	}
	for i, d := range definitions {
		if taken[i] {
			reached = append(reached, d)
		}
	}
	return reached
}

func isWanted(wanted map[string]bool, name string) bool {
	if !strings.Contains(name, "%") {
		return wanted[name]
	}
	for word := range wanted {
		if _, matches := matchStem(name, word); matches {
			return true
		}
	}
	return false
}

// namesIn splits a text at all that can't be part of a task's or a variable's name.
func namesIn(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_./%-", r)
	})
}

// usedByRecipe returns the variables that a line refers to, and all its words if it calls the task runner again.
func usedByRecipe(line string, openings ...string) (uses []string) {
	names := namesIn(line)
	if slices.ContainsFunc(names, func(name string) bool { return name == "MAKE" || name == "make" || name == "just" }) {
		return names
	}
	for _, opening := range openings {
		for _, after := range strings.Split(line, opening)[1:] {
			end := indexOutside(after, ")}")
			if end < 0 {
				end = len(after)
			}
			uses = append(uses, namesIn(after[:end])...)
		}
	}
	return uses
}

// makeSettings are the variables and special targets that change how every recipe runs, or Make's own rules.
const makeSettings = `SHELL MAKEFLAGS GNUMAKEFLAGS .SHELLFLAGS .IGNORE .ONESHELL .DEFAULT_GOAL .DEFAULT .RECIPEPREFIX
	.EXPORT_ALL_VARIABLES PATH`

// MakeDefinitions reads one Makefile, without those that it includes.
func MakeDefinitions(text string) (all []Definition) {
	var conditions []string
	rule := -1 // the definition that a recipe's line belongs to
	lines := strings.Split(strings.ReplaceAll(text, "\\\n", " "), "\n")
	for i := 0; i < len(lines); i++ {
		line := strings.Join(strings.Fields(withoutComment(lines[i])), " ")
		keyword, rest := firstWord(line)
		switch {
		case line == "":
		case strings.HasPrefix(lines[i], "\t") && rule >= 0:
			d := &all[rule]
			own := conditions[min(len(d.Conditions), len(conditions)):]
			d.Recipe = append(d.Recipe, strings.Join(append(slices.Clone(own), strings.TrimSpace(lines[i])), "; "))
			d.Uses = slices.Concat(d.Uses, usedByRecipe(lines[i], "$(", "${"), namesIn(strings.Join(own, " ")))
		case slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef"}, keyword):
			conditions = append(conditions, line)
		case keyword == "else" && len(conditions) > 0:
			conditions[len(conditions)-1] += " " + line
		case keyword == "endif":
			conditions = conditions[:max(len(conditions)-1, 0)]
		default:
			d := makeDefinition(line)
			if keyword == "define" {
				d = Definition{Names: append(namesIn(rest), "define")[:1], Head: line}
				for i++; i < len(lines) && strings.TrimSpace(lines[i]) != "endef"; i++ {
					d.Recipe = append(d.Recipe, strings.TrimSpace(lines[i]))
					d.Uses = append(d.Uses, namesIn(lines[i])...)
				}
			}
			d.Conditions = slices.Clone(conditions)
			d.Uses = append(d.Uses, namesIn(strings.Join(conditions, " "))...)
			rule = -1
			if d.IsRule {
				rule = len(all)
			}
			all = append(all, d)
		}
	}
	return all
}

func makeDefinition(line string) Definition {
	keyword, rest := firstWord(line)
	separator := indexOutside(line, ":=")
	if separator < 0 || len(namesIn(line[:separator])) == 0 {
		// A directive such as include, or a call such as $(eval ...). Only messages are sure to do nothing.
		isMessage := strings.HasPrefix(line, "$(info ") || strings.HasPrefix(line, "$(warning ")
		return Definition{Names: []string{keyword}, Uses: namesIn(line), Head: line, Always: !isMessage}
	}
	left, right := line[:separator], line[separator:]
	d := Definition{Names: namesIn(left), Uses: namesIn(right)}
	d.IsRule = !strings.HasPrefix(strings.TrimLeft(right, ":"), "=")
	if d.IsRule {
		d.Head = strings.TrimSpace(strings.TrimSpace(left) + ": " + strings.TrimSpace(right[1:]))
	} else {
		name := strings.TrimRight(left, "?+! ")
		operator, value, _ := strings.Cut(strings.TrimSpace(line[len(name):]), "=")
		d.Head = strings.TrimSpace(name + " " + operator + "= " + strings.TrimSpace(value))
		if names := namesIn(rest); (keyword == "export" || keyword == "override") && len(names) > 0 {
			d.Names = names[:1]
		}
	}
	if d.Names[0] == ".PHONY" {
		d.Uses = nil
	}
	d.Always = keyword == "export" || slices.Contains(strings.Fields(makeSettings), d.Names[0])
	return d
}

// JustDefinitions reads one justfile.
func JustDefinitions(text string) (all []Definition) {
	var attributes []string
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\\\n", " "), "\n") {
		trimmed := strings.TrimSpace(line)
		words := justWords(line)
		switch assigns := slices.Index(words, ":="); {
		case len(words) == 0 && !strings.HasPrefix(trimmed, "#!"):
		case (line[0] == ' ' || line[0] == '\t') && len(all) > 0:
			d := &all[len(all)-1]
			d.Recipe = append(d.Recipe, trimmed)
			d.Uses = append(d.Uses, usedByRecipe(line, "{{")...)
		case len(words) == 0:
		case line[0] == '[':
			attributes = append(attributes, trimmed)
		default:
			d := Definition{Names: []string{strings.TrimPrefix(words[0], "@")}, Uses: namesIn(strings.Join(words[1:], " "))}
			d.Head, d.Conditions, attributes = strings.Join(words, " "), attributes, nil
			d.IsRule = assigns < 0 && slices.Contains(words, ":") && d.Names[0] != ""
			if assigns > 0 {
				d.Names = []string{words[assigns-1]}
			}
			d.Always = !d.IsRule && (assigns < 0 || words[0] == "set" || words[0] == "export")
			all = append(all, d)
		}
	}
	return all
}
