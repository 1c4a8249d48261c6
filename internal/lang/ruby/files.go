package ruby

import (
	"strings"

	"proctor/internal/lang/kit"
)

var files = kit.Files{
	Extensions: []string{".rb"},
	HoldsTests: func(file string) bool {
		return kit.StemEnds(file, "_test", "_spec", "_tests") || strings.HasPrefix(kit.Stem(file), "test_") || kit.Stem(file) == "tests"
	},
	OwnTestFolders: []string{"spec", "specs", "fixtures"},
	Manifests:      []string{"Gemfile"},
	Suppressions:   []string{`(?:rubocop|standard):\s*(?:disable|todo)`, `:nocov:`},
	FunctionMarks:  []string{"def "},
	Names: kit.TestNames{
		IsLoadFailure: func(_, own string) bool { return strings.Contains(own, "example at ./") },
	},
}
