package node

import "proctor/internal/lang/kit"

var files = kit.Files{
	Extensions: []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte"},
	HoldsTests: func(file string) bool {
		return kit.StemEnds(file, ".test", ".spec", "_test", "-test", "-spec") || kit.Stem(file) == "test" || kit.InFolder(file, "__tests__")
	},
	TestFolders:    []string{"__tests__", "__fixtures__", "__mocks__", "__snapshots__"},
	OwnTestFolders: []string{"spec", "specs", "fixtures"},
	DataFolders:    []string{"__fixtures__"},
	Snapshots:      []string{"*.snap", "*.snapshot", "__snapshots__/**"},
	Manifests: []string{
		"package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-{lock,workspace}.yaml", "bun.lockb",
	},
	Settings: []string{"*.config.*"},
	Suppressions: []string{
		`(?:eslint|oxlint|tslint)[-:]disable`, `@ts-(?:ignore|nocheck|expect-error)`, `biome-ignore`,
		`(?:istanbul|c8|v8) ignore`, `node:coverage (?:disable|ignore)`,
	},
	FunctionMarks: []string{"function", "=> {", ") =>", ") {"},
}
