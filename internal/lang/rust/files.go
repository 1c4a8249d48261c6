package rust

import "proctor/internal/lang/kit"

var files = kit.Files{
	Extensions:      []string{".rs"},
	Manifests:       []string{"Cargo.toml"},
	SuppressingCode: []string{`#!?\[(?:allow|expect|coverage)\(`},
	FunctionMarks:   []string{"fn "},
}
