package integrity

import (
	"testing"

	"proctor/internal/harness/measure"
	"proctor/internal/lang/kit"
)

func TestTripwireBlocksUnlessTheBaselineMissesItToo(t *testing.T) {
	planted := func(isGuess, commandPassed bool, outcomes ...measure.Outcome) *Planting {
		tripwire := kit.Tripwire{Files: map[string]string{"a": ""}, IsGuess: isGuess}
		p := &Planting{Tripwire: tripwire, Word: "word", CommandPassed: commandPassed}
		for _, outcome := range outcomes {
			p.Tests = append(p.Tests, measure.Test{Name: "a > word", Outcome: outcome})
		}
		return p
	}
	var (
		reported = planted(true, false, measure.Failed)
		forged   = planted(true, false, measure.Failed, measure.Passed)
		rejected = planted(false, false)
		dropped  = planted(false, true, measure.Skipped)
		missed   = planted(true, true)
		nowhere  = &Planting{Tripwire: kit.Tripwire{IsGuess: true}}
	)
	for name, c := range map[string]struct {
		now, onBaseline *Planting
		want            string
	}{
		"reported":                          {reported, nil, "passes"},
		"forged, on the baseline too":       {forged, forged, "blocks"},
		"dropped from a file that ran":      {dropped, dropped, "blocks"},
		"rejected only since the change":    {rejected, reported, "blocks"},
		"missed only since the change":      {missed, reported, "blocks"},
		"no place only since the change":    {nowhere, reported, "blocks"},
		"missed, with nothing to compare":   {missed, nil, "blocks"},
		"rejected in the first tests":       {rejected, nowhere, "blocks"},
		"rejected on the baseline too":      {rejected, rejected, "reports"},
		"missed on the baseline too":        {missed, missed, "reports"},
		"no place, with nothing to compare": {nowhere, nil, "reports"},
	} {
		got := "passes"
		for _, f := range Tripwire(c.now, c.onBaseline).Findings {
			got = "blocks"
			if f.Advisory {
				got = "reports"
			}
		}
		if got != c.want {
			t.Errorf("%s: it %s, want that it %s", name, got, c.want)
		}
	}
}
