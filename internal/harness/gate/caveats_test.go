package gate

import (
	"testing"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
)

func TestAGreenSaysWhereLessWasChecked(t *testing.T) {
	counts := func(metrics map[string]float64) *evidence.Evidence {
		return &evidence.Evidence{Status: evidence.OK, Metrics: metrics}
	}
	for _, c := range []struct {
		name           string
		verifier       Verifier
		colour, reason string
	}{
		{"all ran", Verifier{Evidence: counts(map[string]float64{"tests.total": 4, "tests.skipped": 0})},
			"green", "passed on this tree"},
		{"skipped", Verifier{Evidence: counts(map[string]float64{"tests.total": 4, "tests.skipped": 3})},
			"green; suite: 3 of 4 tests were skipped", "passed on this tree; 3 of 4 tests were skipped"},
		{"named reports", Verifier{Evidence: counts(map[string]float64{"a.tests.total": 4, "b.tests.total": 1, "b.tests.flaky": 1})},
			"green; suite: 1 of 5 tests was flaky", "passed on this tree; 1 of 5 tests was flaky"},
		{"no report", Verifier{Evidence: counts(nil), ExitCodeOnly: true},
			"green; suite: exit code only", "passed on this tree; exit code only"},
		{"checks off", Verifier{Evidence: counts(nil), Unchecked: []string{"census", "replay", "guarded_files"}},
			"green; suite: no census, replay or guarded files", "passed on this tree"},
		{"not run", Verifier{ExitCodeOnly: true}, "red", "not run yet"},
	} {
		checks := []contract.Check{{Kind: contract.CheckStatus, Verifier: "suite"}}
		got := Evaluate(contract.Gate{Checks: checks}, nil, Facts{Verifiers: map[string]Verifier{"suite": c.verifier}})
		if got.Colour() != c.colour || got.Checks[0].Reason != c.reason {
			t.Errorf("%s: the gate is %q, since %q", c.name, got.Colour(), got.Checks[0].Reason)
		}
	}
}
