package integrity

import (
	"fmt"
	"maps"
	"slices"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/measure"
)

func heldOutFailure(message string) Result {
	return Result{Check: contract.HeldOut, Summary: message, Findings: []Finding{{Subject: "the held-out tests", Message: message}}}
}

// HeldOut compares a run that had the held-out tests with one that did not. It says how many failed, and no more.
func HeldOut(without, with []measure.Test, broke, replaces bool) Result {
	p := pair(without, with)
	passed := map[string]bool{} // by test function
	for _, t := range p.fresh {
		name := holder(t.Name) + declared(t.Name)
		ok, seen := passed[name]
		passed[name] = (ok || !seen) && t.Outcome == measure.Passed
	}
	for _, both := range p.pairs {
		if t := both[1]; both[0].Outcome == measure.Passed && t.Outcome != measure.Passed {
			passed[holder(t.Name)+declared(t.Name)] = false
		}
	}
	failed := len(slices.DeleteFunc(slices.Collect(maps.Values(passed)), func(ok bool) bool { return ok }))
	switch {
	case failed > 0:
		return heldOutFailure(fmt.Sprintf("%d of %d failed", failed, len(passed)))
	case broke || !IsWhole(with, "") || len(with) == 0:
		return heldOutFailure("they could not run on this code")
	case len(passed) == 0 && !replaces:
		return heldOutFailure("the runner reported none of them")
	}
	return Result{Check: contract.HeldOut, Summary: "none failed"}
}

// HeldOutByExit is for a verifier that has no test report.
func HeldOutByExit(passed bool) Result {
	if !passed {
		return heldOutFailure("some failed")
	}
	return Result{Check: contract.HeldOut, Summary: "none failed, by the exit code alone"}
}
