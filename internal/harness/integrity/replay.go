package integrity

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"proctor/internal/gate/integrity/refactor"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/measure"
)

// keepYourWork is the next step where the old tests call code that has been changed on purpose.
const keepYourWork = "keep your work, and check that each test has the inputs, expected values and assertions that it had"

// A Replayed is a run of the baseline's tests on the new code.
type Replayed struct {
	Tests  []measure.Test
	Broken string // what went wrong outside any test
	Ended  bool   // by itself, and not by a timeout or a signal

	BuildErrors []string // what the compiler or the importer said
	Compiled    bool     // a test that runs at all has calls that fit the code
}

// Replay judges a replay. now is the run on the tree itself. compare is called only if something is amiss.
func Replay(r Roll, run Replayed, now []measure.Test, s Suite, compare func() *refactor.Comparison) Result {
	result := Result{Check: contract.Replay, Summary: "the baseline's tests pass on the new code"}
	replayed := run.Tests
	broken, _, _ := strings.Cut(run.Broken, "; ") // that advice is for the tree itself
	_, _, fate := r.shortfalls(replayed)
	failed := map[string]bool{}
	for _, t := range replayed {
		if t.Outcome == measure.Failed && isStandIn(t) {
			broken = cmp.Or(broken, leaf(t.Name)+" did not load")
		} else if t.Outcome == measure.Failed {
			failed[t.Name] = true
			fate[t.Name] = cmp.Or(fate[t.Name], "failed")
		}
	}
	if broken == "" && len(replayed) == 0 && len(run.BuildErrors) > 0 {
		broken = "they did not build"
	}
	if broken != "" {
		maps.DeleteFunc(fate, func(_, what string) bool { return what == "did not run" })
		result.Findings = append(result.Findings, unbuilt(r, run, broken, s, compare()))
	}
	isGreen := r.isGreen()
	failedBefore := map[string]bool{}
	for _, t := range r.Tests {
		if t.Outcome == measure.Failed {
			failedBefore[t.Name] = true
		}
	}
	for _, name := range outermost(fate) {
		message := fate[name] + " on the new code, as " + r.author() + " wrote it"
		if failedBefore[name] {
			message += "; it failed " + r.when() + " too"
		}
		f := s.finding(name, message)
		twin, _ := compare().TwinOf(name)
		// A test inside a source file can't be put back where that file has gone.
		isLeftOut := fate[name] == "did not run" && twin.Moved && compare().Obstacle == nil
		isOutdated := failed[name] && !run.Compiled && compare().Explains(name)
		switch {
		case !isGreen:
		case isLeftOut || isOutdated:
			f = asRefactoring(f, compare())
		case !run.Compiled && len(compare().Adaptations) > 0 && compare().Obstacle != nil:
			f.Message += ". More changed than how the tests call the code: " + compare().Obstacle.String()
			f.Next = keepYourWork
		}
		result.Findings = append(result.Findings, f)
	}
	// These are the tests that the baseline's own run never reached.
	unreached := slices.DeleteFunc(pair(r.Tests, replayed).fresh, func(t measure.Test) bool {
		return t.Outcome != measure.Passed || leaf(t.Name) != declared(t.Name) || !s.declares(t.Name)
	})
	_, _, fate = Roll{Tests: unreached}.shortfalls(now)
	for _, name := range outermost(fate) {
		result.Findings = append(result.Findings, s.finding(name, "is in the baseline, and now "+fate[name]))
	}
	switch {
	case slices.ContainsFunc(result.Findings, func(f Finding) bool { return !f.Advisory }):
		result.Summary = "the baseline's tests do not all run and pass on the new code"
	case len(result.Findings) > 0:
		result.Summary = "the tests differ from the baseline's only in how they call the code"
	}
	return result
}

// unbuilt is the finding for old tests that did not build or load.
func unbuilt(r Roll, run Replayed, broken string, s Suite, compared *refactor.Comparison) Finding {
	const mostErrors, longest = 3, 200
	f := s.wholeFinding("the baseline's tests", "can't all run on the new code: "+broken)
	var shown []string
	for _, line := range run.BuildErrors {
		line = strings.ToValidUTF8(line[:min(len(line), longest)], "")
		if len(shown) < mostErrors && !slices.Contains(shown, line) {
			shown = append(shown, line)
		}
	}
	if len(shown) > 0 {
		f.Message += ": " + strings.Join(shown, "; ")
	}
	if !run.Ended || run.Compiled && len(shown) == 0 {
		return f // they built, and then crashed or hung
	}
	f.Next = keepYourWork
	switch {
	case !r.isGreen():
		f.Message += ". They did not all pass on the baseline, so this can't count as a refactoring"
	case compared.Obstacle != nil:
		f.Message += ". More changed than how the tests call the code: " + compared.Obstacle.String()
	default:
		f = asRefactoring(f, compared)
	}
	return f
}

func asRefactoring(f Finding, compared *refactor.Comparison) Finding {
	const most = 5
	f.Advisory = true
	f.Message += ". Only the calls changed"
	if len(compared.Adaptations) > 0 {
		f.Message += ": " + strings.Join(compared.Adaptations[:min(len(compared.Adaptations), most)], ", ")
	}
	return f
}

// isGreen reports whether the baseline's run was whole, and had no failure.
// After a failure, an edit to the tests may be what made them pass.
func (r Roll) isGreen() bool {
	return r.Broken == "" && len(r.Tests) > 0 && !slices.ContainsFunc(r.Tests, func(t measure.Test) bool {
		return t.Outcome == measure.Failed
	})
}
