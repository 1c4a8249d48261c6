package jvm

import "proctor/internal/lang/kit"

var files = kit.Files{
	Extensions: []string{".java", ".kt", ".scala", ".groovy"},
	HoldsTests: func(file string) bool {
		return kit.StemEnds(file, "Test", "Tests", "IT") && kit.InFolder(file, "test", "tests", "spec", "specs", "e2e")
	},
	Manifests:       []string{"pom.xml"},
	Suppressions:    []string{`NOPMD`, `CHECKSTYLE:OFF`},
	SuppressingCode: []string{`@Suppress(?:Warnings|FBWarnings)?\(`},
	FunctionMarks:   []string{") {", "def "},
	Names:           kit.TestNames{ByModule: true},
}
