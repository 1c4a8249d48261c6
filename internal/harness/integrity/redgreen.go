package integrity

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/measure"
	"proctor/internal/lang"
	"proctor/internal/ledger"
	"proctor/internal/project/phrase"
)

// NewTests returns those that pass now, and that a change to the tests added.
func NewTests(r Roll, now []measure.Test, s Suite) []measure.Test {
	p := r.pairWith(now)
	old := map[string]bool{}
	for _, both := range p.pairs {
		old[holder(both[1].Name)+declared(both[1].Name)] = true
	}
	ranBefore := map[string]bool{}
	for _, t := range r.Tests {
		ranBefore[declared(t.Name)] = true
	}
	return slices.DeleteFunc(p.fresh, func(t measure.Test) bool {
		// More cases of an old test prove what it did.
		return len(s.Changes) == 0 || t.Outcome != measure.Passed || old[holder(t.Name)+declared(t.Name)] || r.Broken != "" && !s.adds(t.Name) ||
			!ranBefore[declared(t.Name)] && s.declares(t.Name)
	})
}

// adds tells a new test from one that the baseline had and could not run.
func (s Suite) adds(name string) bool {
	return len(s.ownFiles(name)) > 0 && !s.declares(name)
}

// RedGreen flags the new tests that pass on the baseline's code too, or that assert nothing.
func RedGreen(fresh, onOldCode []measure.Test, s Suite) Result {
	passed := map[string]bool{}
	for _, t := range onOldCode {
		passed[t.Name] = t.Outcome == measure.Passed
	}
	wentRed := map[string]bool{} // by test function
	for _, t := range fresh {
		name := holder(t.Name) + declared(t.Name)
		wentRed[name] = wentRed[name] || !passed[t.Name]
	}
	result := Result{Check: contract.RedGreen}
	for _, name := range slices.Sorted(maps.Keys(wentRed)) {
		f := s.finding(name, "is new, and passes on the baseline's code too")
		if f.Content = ledger.Sum([]byte(name)); s.assertsNothing(name) {
			f.Message = "is new, and asserts nothing"
		} else if wentRed[name] {
			continue
		}
		result.Findings = append(result.Findings, f)
	}
	result.Summary = fmt.Sprintf("%d of %s could not pass on the baseline's code", len(wentRed)-len(result.Findings), phrase.Count(len(wentRed), "new test"))
	return result
}

var asserting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)assert|expect|raise|require\b[^(]|require\w|should|must|verify|check|throw|fail|panic|warns|output:|\b[tf]\b|\bdone\b`)
})

// assertsNothing reads a test up to the next line that is indented no more than its first.
func (s Suite) assertsNothing(name string) bool {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	at := s.after().declarations(name)
	for _, file := range slices.Sorted(maps.Keys(at)) {
		language := lang.NameOf(s.Changes[file].Path)
		if language != "go" && language != "py" && language != "js" {
			continue
		}
		lines := s.after().lines[file]()[at[file]-1:]
		_, body, _ := strings.Cut(lines[0], declared(name))
		if language == "go" {
			_, body, _ = strings.Cut(body, "{")
		}
		for _, line := range lines[1:] {
			if trimmed := strings.TrimSpace(line); trimmed != "" && indent(line) <= indent(lines[0]) && trimmed[0] != ')' {
				break
			}
			body += "\n" + line
		}
		return !asserting().MatchString(body) && !strings.HasSuffix(strings.TrimSpace(lines[0]), ",")
	}
	return false
}
