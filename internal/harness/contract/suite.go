package contract

import (
	"slices"
	"strings"
	"unicode"
)

// RunsTests reports whether a verifier is a suite of tests, and not a linter or a build.
// Where no verifier looks like a suite, any command that reports coverage, or nothing, may be one.
func (c *Contract) RunsTests(v *Verifier) bool {
	if v.looksLikeSuite() {
		return true
	}
	anotherDoes := slices.ContainsFunc(c.Verifiers, func(other Verifier) bool { return other.looksLikeSuite() })
	return !anotherDoes && v.IsCommand() && (v.MeasuresCoverage() || len(v.AllReports()) == 0)
}

// ByExitCode reports whether a verifier runs tests and has no report that names them.
func (c *Contract) ByExitCode(v *Verifier) bool { return c.RunsTests(v) && !v.NamesTests() }

func (v *Verifier) looksLikeSuite() bool {
	if !v.IsCommand() {
		return false
	}
	if v.NamesTests() || v.Runner != "" {
		return true
	}
	words := strings.FieldsFunc(strings.ToLower(v.ID), func(r rune) bool { return !unicode.IsLetter(r) })
	namedSo := slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"test", "tests", "specs", "unit", "integration"}, word)
	})
	hasTarget := len(v.Run) > 1 && v.Run[1] == "test" // as in `make test`
	return namedSo || hasTarget || v.ID == "e2e" || v.TestRunner() != nil
}
