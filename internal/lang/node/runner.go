package node

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

var runners = []kit.Runner{jest, vitest, mocha, ava, nodeTest, tap, tape, qunit, jasmine, bunTest}

// programOf is the name under which a command's program is installed, even if its script is named by path.
func programOf(words []string) string {
	name := kit.Program(words)
	if slices.Contains([]string{".js", ".cjs", ".mjs"}, path.Ext(name)) {
		return kit.Stem(name)
	}
	return name
}

func startedAs(programs ...string) func(words []string) bool {
	return func(words []string) bool { return slices.Contains(programs, programOf(words)) }
}

// hasFlag reports whether one of the flags is among the words, with or without a value.
func hasFlag(words []string, flags ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.Contains(flags, name)
	})
}

// withoutFlags drops some flags, each with its value.
func withoutFlags(words []string, flags ...string) []string {
	var kept []string
	for i := 0; i < len(words); i++ {
		if slices.Contains(flags, words[i]) {
			i++
		} else if !hasFlag(words[i:i+1], flags...) {
			kept = append(kept, words[i])
		}
	}
	return kept
}

// overriding returns a way to add arguments that win over a script's own. Each group lists
// flags that take a value, and all of them go if the first is among the new arguments.
func overriding(groups ...[]string) func(words, args []string) []string {
	return func(words, args []string) []string {
		for _, group := range groups {
			if hasFlag(args, group[0]) {
				words = withoutFlags(words, group...)
			}
		}
		// A repeated switch is a list to some parsers.
		args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return slices.Contains(words, arg) })
		at := slices.Index(words, "--")
		if at < 0 {
			at = len(words)
		}
		return slices.Concat(words[:at], args, words[at:])
	}
}

// askWith returns a way to ask for a report that takes only arguments.
func askWith(args ...string) func(kit.Command, kit.Folders) kit.Command {
	return func(c kit.Command, _ kit.Folders) kit.Command { return c.WithRunnerArgs(args...) }
}

// runsTestFile reports whether a command is like `node test/index.js`.
func runsTestFile(words []string) bool {
	if !slices.Contains([]string{"node", "tsx", "ts-node", "babel-node"}, programOf(words)) {
		return false
	}
	operands := withoutFlags(words[1:], "-r", "--require", "--import", "--loader")
	operands = slices.DeleteFunc(operands, func(word string) bool { return strings.HasPrefix(word, "-") })
	return len(operands) > 0 && isTestPath(operands[0])
}

// isTestPath reports whether a path has a word such as "test" or "spec" in it.
func isTestPath(file string) bool {
	names := strings.FieldsFunc(strings.ToLower(file), func(r rune) bool { return strings.ContainsRune("/._-", r) })
	return slices.ContainsFunc(names, func(name string) bool {
		return slices.Contains([]string{"test", "tests", "spec", "specs"}, name)
	})
}
