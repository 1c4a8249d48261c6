package node

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

var runners = []kit.Runner{jest, vitest}

// takesArguments reports whether words added to the command reach the runner.
func takesArguments(c kit.Command, runner string) bool {
	program := kit.Program(c.Argv)
	reaches := slices.ContainsFunc(c.Argv, func(word string) bool {
		return word == "--" || path.Base(word) == runner || strings.HasPrefix(word, "--outputFile")
	})
	return reaches && program != "sh" && program != "bash" && program != "make"
}
