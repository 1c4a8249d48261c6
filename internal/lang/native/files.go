package native

import (
	"strings"

	"proctor/internal/lang/kit"
)

var files = kit.Files{
	Extensions: []string{".c", ".h", ".cc", ".cpp", ".hpp"},
	HoldsTests: func(file string) bool {
		return kit.StemEnds(file, "_test", "_tests", "_unittest") || strings.HasPrefix(kit.Stem(file), "test_")
	},
	Suppressions:  []string{`NOLINT`},
	FunctionMarks: []string{") {"},
}
