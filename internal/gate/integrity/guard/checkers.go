package guard

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/harness/baseline"
	"proctor/internal/lang"
	"proctor/internal/lang/shell/reach"
)

// onlyIdleCheckers reports whether all the changed parts of a file configure checkers that no verifier can run.
func (ch *chain) onlyIdleCheckers(c baseline.Change, parts []string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool {
		checker := checkerOf(path.Base(c.Path) + " " + part)
		isPlugin := strings.Contains(c.After.Text(), "--"+checker) // as in pytest's addopts
		return checker == "" || isPlugin || slices.ContainsFunc(ch.commands, func(command reach.Command) bool {
			return strings.Contains(command.String(), checker) || mayStartOthers(command)
		})
	})
}

// checkerOf returns the checker that a text names, or "".
func checkerOf(text string) string {
	for _, language := range lang.All {
		for _, checker := range language.Guard.Checkers {
			if strings.Contains(text, checker) {
				return checker
			}
		}
	}
	return ""
}

// plainPrograms start nothing that their command does not name.
const plainPrograms = `[ test true false echo printf exit set cd mkdir rm cp mv cat touch ls command
	pip pip3 venv coverage black isort`

// mayStartOthers is true unless a command is known not to. pre-commit, for one, starts linters that it does not name.
func mayStartOthers(c reach.Command) bool {
	program := c.Program()
	if i := slices.Index(c.Words, "-m"); reach.StartsScripts(program) && i > 0 && i+1 < len(c.Words) {
		program = c.Words[i+1]
	}
	return !c.Followed && lang.RunnerIn(c.Words) == nil && checkerOf(program) == "" &&
		!slices.Contains(strings.Fields(plainPrograms), program)
}
