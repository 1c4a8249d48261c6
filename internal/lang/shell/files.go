package shell

import (
	"strings"

	"proctor/internal/lang/kit"
)

var files = kit.Files{
	Extensions: []string{".sh"},
	HoldsTests: func(file string) bool {
		return kit.StemEnds(file, "_test", ".test", "_spec") || strings.HasPrefix(kit.Stem(file), "test_")
	},
	Helpers:       []string{"*.bats"},
	Suppressions:  []string{`shellcheck disable`},
	FunctionMarks: []string{"function", ") {"},
}
