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
}
