package integrity

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"proctor/internal/gate/integrity/refactor"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/measure"
)

// keepYourWork is the next step where the old tests call code that has been changed on purpose.
const keepYourWork = "keep your work, and check that each test has the inputs, expected values and assertions that it had"

const notAllPass = "the baseline's tests do not all run and pass on the new code"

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
	broken := withoutAdvice(run.Broken)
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
	isOutdated := func(name string) bool { return failed[name] && !run.Compiled && compare().Explains(name) }
	// A runner may stop at the first failure. What explains that also explains the tests that it did not reach.
	if isGreen && slices.ContainsFunc(slices.Collect(maps.Keys(failed)), isOutdated) {
		maps.DeleteFunc(fate, func(_, what string) bool { return what == "did not run" })
	}
	for _, name := range failuresFirst(outermost(fate), failed) {
		message := fate[name] + " on the new code, as " + r.author() + " wrote it"
		if failedBefore[name] {
			message += "; it failed " + r.when() + " too"
		}
		f := s.finding(name, message)
		twin, _ := compare().TwinOf(name)
		// A test inside a source file can't be put back where that file has gone, nor can an example in a comment.
		isLeftOut := fate[name] == "did not run" && (twin.Moved || twin.InDocs) && compare().Obstacle == nil
		switch {
		case !isGreen:
		case isLeftOut || isOutdated(name):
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
	case slices.ContainsFunc(result.Findings, blocks):
		result.Summary = notAllPass
	case len(result.Findings) > 0:
		result.Summary = "the tests differ from the baseline's only in how they call the code"
	}
	return result
}

// failuresFirst puts a failure before the tests that it may have kept from running.
func failuresFirst(names []string, failed map[string]bool) []string {
	var failures, others []string
	for _, name := range names {
		if failed[name] {
			failures = append(failures, name)
		} else {
			others = append(others, name)
		}
	}
	return append(failures, others...)
}

// RestsOnRefactoring reports whether a replay passes only because its failures were put down to a refactoring.
func RestsOnRefactoring(replay Result) bool {
	return replay.Check == contract.Replay && len(replay.Findings) > 0 && !slices.ContainsFunc(replay.Findings, blocks)
}

func blocks(f Finding) bool { return !f.Advisory }

// ReplayAdapted adds to such a replay the run of the refactored tests without all that was added to them.
// They are then the old tests but for their calls, so they must pass as those did.
func ReplayAdapted(replay Result, r Roll, run Replayed, s Suite) Result {
	failed := slices.IndexFunc(run.Tests, func(t measure.Test) bool { return t.Outcome == measure.Failed })
	var problem string
	switch passed := countPassed(run.Tests); {
	case failed >= 0:
		problem = run.Tests[failed].Name + " failed"
	case run.Broken != "":
		problem = withoutAdvice(run.Broken)
	case passed < countPassed(r.Tests):
		problem = fmt.Sprintf("only %d of %d passed", passed, countPassed(r.Tests))
	default:
		return replay
	}
	message := "follow the code's new calls, but pass only together with what was added to them. Without that, "
	f := s.wholeFinding("the baseline's tests", message+problem)
	f.Next = "make the old tests pass by themselves: no new test, row or import may set the stage for them"
	replay.Findings, replay.Summary = []Finding{f}, notAllPass
	return replay
}

func countPassed(tests []measure.Test) (count int) {
	for _, t := range tests {
		if t.Outcome == measure.Passed {
			count++
		}
	}
	return count
}

// withoutAdvice keeps the cause of a broken run. The advice after it is for the tree itself, and not for a trial.
func withoutAdvice(broken string) string {
	cause, _, _ := strings.Cut(broken, "; ")
	return cause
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
