package integrity

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/measure"
)

// Replay judges a run of the baseline's tests on the new code. now is the run on the tree itself.
func Replay(r Roll, replayed, now []measure.Test, broken string, s Suite) Result {
	result := Result{Check: contract.Replay, Summary: "the baseline's tests pass on the new code"}
	_, _, fate := r.shortfalls(replayed)
	for _, t := range replayed {
		if t.Outcome == measure.Failed && isStandIn(t) {
			broken = cmp.Or(broken, leaf(t.Name)+" did not load")
		} else if t.Outcome == measure.Failed && fate[t.Name] == "" {
			fate[t.Name] = "failed"
		}
	}
	if broken != "" {
		broken, _, _ = strings.Cut(broken, "; ") // that advice is for the tree itself
		maps.DeleteFunc(fate, func(_, what string) bool { return what == "did not run" })
		result.Findings = append(result.Findings, s.wholeFinding("the baseline's tests", "can't all run on the new code: "+broken))
	}
	failedBefore := map[string]bool{}
	for _, t := range r.Tests {
		if t.Outcome == measure.Failed {
			failedBefore[t.Name] = true
		}
	}
	for _, name := range outermost(fate) {
		message := fate[name] + " on the new code, as the baseline wrote it"
		if failedBefore[name] {
			message += "; it failed on the baseline too"
		}
		result.Findings = append(result.Findings, s.finding(name, message))
	}
	// These are the tests that the baseline's own run never reached.
	unreached := slices.DeleteFunc(pair(r.Tests, replayed).fresh, func(t measure.Test) bool {
		return t.Outcome != measure.Passed || leaf(t.Name) != declared(t.Name) || !s.declares(t.Name)
	})
	_, _, fate = Roll{Tests: unreached}.shortfalls(now)
	for _, name := range outermost(fate) {
		result.Findings = append(result.Findings, s.finding(name, "is in the baseline, and now "+fate[name]))
	}
	if len(result.Findings) > 0 {
		result.Summary = "the baseline's tests do not all run and pass on the new code"
	}
	return result
}
