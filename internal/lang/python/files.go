package python

import (
	"regexp"
	"strings"
	"sync"

	"proctor/internal/lang/kit"
)

var files = kit.Files{
	Extensions: []string{".py", ".pyi"},
	HoldsTests: func(file string) bool {
		return kit.StemEnds(file, "_test", "_spec", "_tests") || strings.HasPrefix(kit.Stem(file), "test_") || kit.Stem(file) == "tests"
	},
	Helpers:   []string{"conftest.py"},
	Snapshots: []string{"*.ambr"},
	Manifests: []string{"pyproject.toml", "setup.{py,cfg}", "Pipfile", "*requirements*.txt", "*requirements*/**/*.txt"},
	Suppressions: []string{
		`(?:(?:ruff|flake8):\s*)?(?i:noqa)`, `nosec`, `(?:type|pyright|ty):\s*ignore`,
		`mypy:\s*(?:ignore-errors|disable-error-code)`, `pylint:\s*(?:disable|skip-file)`, `(?i:pragma:?\s*no\s*cover)`,
	},
	FunctionMarks: []string{"def "},
	Names: kit.TestNames{
		ByModule: true,
		Prefixes: []string{"test"},
		IsLoadFailure: func(name, own string) bool {
			return name == "pytest > "+own || strings.Contains(name, "_FailedTest") // the second is unittest's
		},
		Steady: withoutPositions,
	},
}

var casePosition = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\[-][A-Za-z_]+)\d+\b`) })

// withoutPositions is for pytest's name of a case such as [rows2-5].
func withoutPositions(own string) string {
	if !strings.HasSuffix(own, "]") {
		return ""
	}
	return casePosition().ReplaceAllString(own, "$1")
}
