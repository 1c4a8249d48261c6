package integrity

import (
	"testing"

	"proctor/internal/harness/measure"
)

func TestSecondFileOfAVATestsLosesNone(t *testing.T) {
	passed := func(name string) measure.Test { return measure.Test{Name: name, Outcome: measure.Passed} }
	roll := Roll{Tests: []measure.Test{passed("adds")}}
	result := Census(roll, []measure.Test{passed("calc › adds"), passed("more › b")}, NewSuite(nil))
	if len(result.Findings) > 0 {
		t.Errorf("got %v, want no finding", result.Findings)
	}
	result = Census(roll, []measure.Test{passed("adds › a"), passed("more › b")}, NewSuite(nil))
	if len(result.Findings) != 1 {
		t.Errorf("got %v, want that adds did not run", result.Findings)
	}
}
