package contract

import (
	"slices"
	"strings"

	"proctor/internal/harness/tree"
)

// This file says what the verifiers, taken together, install and leave unwatched.

// ConfinedSetups returns the command line of each setup that runs in the verifiers' mirror.
func (c *Contract) ConfinedSetups() []string {
	return c.setups(func(v *Verifier) bool { return v.Confined() })
}

// AllSetups returns the command line of each setup.
func (c *Contract) AllSetups() []string { return c.setups(func(*Verifier) bool { return true }) }

func (c *Contract) setups(counts func(*Verifier) bool) (lines []string) {
	for i, v := range c.Verifiers {
		for _, argv := range v.Setup {
			if line := strings.Join(argv, " "); counts(&c.Verifiers[i]) && !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// Unwatched returns what reports whether every command's watch_exclude names a path. It is nil if some command has none.
func (c *Contract) Unwatched(root string) func(path string) bool {
	var excludes [][]string
	for _, v := range c.Verifiers {
		if v.IsCommand() && len(v.WatchExclude) == 0 {
			return nil
		} else if v.IsCommand() {
			excludes = append(excludes, v.Watched(root).Exclude)
		}
	}
	if len(excludes) == 0 {
		return nil
	}
	return func(path string) bool {
		return !slices.ContainsFunc(excludes, func(globs []string) bool { return !tree.Matches(globs, path) })
	}
}
