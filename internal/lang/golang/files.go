package golang

import "proctor/internal/lang/kit"

var files = kit.Files{
	Extensions: []string{".go"},
	HoldsTests: func(file string) bool {
		return kit.StemEnds(file, "_test")
	},
	TestFolders:   []string{"testdata"},
	DataFolders:   []string{"testdata"},
	Snapshots:     []string{"*.golden"},
	Manifests:     []string{"go.{mod,sum,work}", "go.work.sum"},
	Suppressions:  []string{`nolint`, `lint:(?:file-)?ignore`, `#?nosec`, `revive:disable`},
	FunctionMarks: []string{"\nfunc "},
	Names:         kit.TestNames{Prefixes: []string{"Test", "Fuzz"}},
}
