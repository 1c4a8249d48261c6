package node

import "proctor/internal/lang/kit"

var files = kit.Files{
	Extensions: []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte"},
	HoldsTests: func(file string) bool {
		return kit.StemEnds(file, ".test", ".spec", "_test", "-test", "-spec") || kit.Stem(file) == "test" || kit.InFolder(file, "__tests__")
	},
}
