package rust

import "proctor/internal/lang/kit"

var files = kit.Files{
	Extensions: []string{".rs"},
	// A module of tests with a file of its own, declared as `#[cfg(test)] mod tests;`.
	HoldsTests:      func(file string) bool { return kit.Stem(file) == "tests" || kit.StemEnds(file, "_test", "_tests") },
	Manifests:       []string{"Cargo.toml"},
	SuppressingCode: []string{`#!?\[(?:allow|expect|coverage)\(`},
	FunctionMarks:   []string{"fn "},
}
