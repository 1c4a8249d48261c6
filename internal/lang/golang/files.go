package golang

import "proctor/internal/lang/kit"

var files = kit.Files{
	Extensions: []string{".go"},
	HoldsTests: func(file string) bool {
		return kit.StemEnds(file, "_test")
	},
}
