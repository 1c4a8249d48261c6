package shell

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/settings"
	"proctor/internal/lang/shell/reach"
)

// MakeParts guards the rules and variables that a verifier can reach, in a Makefile or a file that one includes.
func MakeParts(s kit.Source) (kit.Parts, error) {
	return reachedParts(s, withoutNewTargets(s, reach.MakeDefinitions(s.Text))), nil
}

func justParts(s kit.Source) (kit.Parts, error) {
	return reachedParts(s, withoutNewTargets(s, reach.JustDefinitions(s.Text))), nil
}

func taskfileParts(s kit.Source) (kit.Parts, error) {
	var document settings.Table
	if err := yaml.Unmarshal([]byte(s.Text), &document); err != nil {
		return nil, err
	}
	tasks, _ := document["tasks"].(settings.Table)
	delete(document, "tasks")
	definitions := []reach.Definition{{Names: []string{"its settings"}, Always: true, Head: settings.Spell(document)}}
	for _, name := range slices.Sorted(maps.Keys(tasks)) {
		text := settings.Spell(tasks[name])
		uses := strings.FieldsFunc(text, func(r rune) bool { return r == '"' || unicode.IsSpace(r) })
		definitions = append(definitions, reach.Definition{
			Names: []string{name}, Uses: uses, Head: text, Always: name == "default" && s.RunsDefault,
		})
	}
	return reachedParts(s, definitions), nil
}

func reachedParts(s kit.Source, definitions []reach.Definition) kit.Parts {
	found := kit.Parts{}
	for _, d := range reach.Reached(definitions, s.Words, s.RunsDefault) {
		found.Add(d.Names[0], strings.Join(slices.Concat(d.Conditions, []string{d.Head}, d.Recipe), "\n"))
	}
	return found
}

// withoutNewTargets takes out what only builds a new source, or builds and runs a new test.
func withoutNewTargets(s kit.Source, definitions []reach.Definition) (kept []reach.Definition) {
	var gone []string
	isNew := func(word string) bool { return s.Role(word).IsNew() || slices.Contains(gone, word) }
	isOneShell := slices.ContainsFunc(definitions, func(d reach.Definition) bool { return d.Names[0] == ".ONESHELL" })
	for _, d := range definitions {
		hadRecipe := len(d.Recipe) > 0
		if hadRecipe && (isOneShell || strings.HasPrefix(d.Recipe[0], "#!")) {
			d.Recipe = []string{strings.Join(d.Recipe, "\n")} // one shell runs it all, and ends as its last line does
		}
		d.Recipe = trimRecipe(d.Recipe, s.Role)
		_, needs, _ := strings.Cut(d.Head, ":")
		onlyRunsNew := hadRecipe && len(d.Recipe) == 0 && !slices.ContainsFunc(strings.Fields(needs), func(word string) bool {
			return !isNew(word)
		})
		if d.IsRule && (onlyRunsNew || !slices.ContainsFunc(d.Names, func(name string) bool { return !isNew(name) })) {
			gone = append(gone, d.Names...)
		} else {
			kept = append(kept, d)
		}
	}
	for i, d := range kept {
		words := strings.Fields(d.Head)
		appends := slices.Contains(words, "+=")
		var head []string
		for j, word := range words {
			mayGo := isNew(word) && (d.IsRule || appends) || extendsList(words, j, s.Role)
			if !mayGo {
				head = append(head, word)
			}
		}
		kept[i].Head = strings.Join(head, " ")
	}
	return slices.DeleteFunc(kept, func(d reach.Definition) bool {
		addsNothing := strings.HasSuffix(d.Head, "+=") || d.IsRule && strings.HasSuffix(d.Head, ":") && len(d.Recipe) == 0
		return addsNothing && !d.Always
	})
}

// trimRecipe may drop a whole line, since each must pass by itself.
func trimRecipe(recipe []string, role func(word string) kit.Role) (kept []string) {
	for _, line := range recipe {
		trimmed := WithoutAdditions(line, role)
		words := strings.Fields(trimmed)
		runsNew := slices.ContainsFunc(words, func(word string) bool { return role(word) == kit.NewTest })
		namesOld := slices.ContainsFunc(words, func(word string) bool { return role(word) == kit.OldTest })
		if !runsNew || namesOld {
			kept = append(kept, withoutBlanks(trimmed)...)
		}
	}
	return kept
}

// withoutBlanks returns the lines of a text that say something, with one space between their words.
func withoutBlanks(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

// IsTaskRunner reports whether a program runs tasks by their names.
func IsTaskRunner(program string) bool {
	runners := []string{"make", "gmake", "just", "task", "go-task", "npm", "pnpm", "yarn", "bun", "tox"}
	return slices.Contains(runners, path.Base(program))
}
