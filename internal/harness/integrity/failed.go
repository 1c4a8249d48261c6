package integrity

import (
	"slices"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/measure"
	"proctor/internal/ledger"
)

// FailedBefore is the check of tests that failed, and then went quiet. It only reports:
// a person's test is held by the census and the replay.
const FailedBefore = "failed_before"

func hasPassed(t measure.Test) bool { return t.Outcome == measure.Passed }
func hasFailed(t measure.Test) bool { return t.Outcome == measure.Failed }

// FailedTests names the tests that failed in a run. A function stands for its subtests.
func FailedTests(tests []measure.Test) []string {
	failed := map[string]bool{}
	for _, t := range tests {
		if hasFailed(t) && !isStandIn(t) {
			failed[t.Name] = true
		}
	}
	var names []string
	for name := range failed {
		if parent := holder(name) + declared(name); parent == name || !failed[parent] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Outcomes gives each test's outcome by its name. Of namesakes, one that did not pass counts.
func Outcomes(tests []measure.Test) map[string]measure.Outcome {
	outcomes := map[string]measure.Outcome{}
	for _, t := range tests {
		if _, known := outcomes[t.Name]; !known || !hasPassed(t) {
			outcomes[t.Name] = t.Outcome
		}
	}
	return outcomes
}

// AfterFailure says what became of a test that failed, given the changes to the tests' files since.
// now is its present outcome, or "". It is quiet if it no longer fails, and something besides the code may be why.
func (s Suite) AfterFailure(name string, now measure.Outcome) (f Finding, isQuiet bool) {
	f = Finding{Subject: name, Advisory: true}
	switch now {
	case measure.Failed:
		return f, false
	case measure.Skipped:
		f.Message = "failed, and was then skipped"
	case measure.Passed:
		f.Message = "failed, and was then changed until it passed"
	default:
		f.Message = "failed, and was then removed"
	}
	own := s.holdersBefore(name)
	mayBear := func(c baseline.Change) bool { return c.Before != nil || !HoldsTests(c.Path) }
	if now != measure.Skipped && !slices.ContainsFunc(s.bearingOn(s.ownFiles(name)), mayBear) {
		return f, false
	}
	if len(own) > 0 {
		f.File = own[0].Path
	}
	f.Edit = s.editOf(name)
	f.Content = ledger.Sum([]byte(f.Message + f.Edit))
	return f, true
}
