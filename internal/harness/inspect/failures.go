package inspect

import (
	"io"
	"slices"
	"strings"

	"proctor/internal/gate/handover"
	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/measure"
	"proctor/internal/harness/verify"
	"proctor/internal/ledger"
	"proctor/internal/project/phrase"
)

func (l *Look) watchesFailures(e *evidence.Evidence) bool {
	return l.origin != nil && l.Problem == nil && l.mode(contract.Census) != contract.Off && e.Tests != ""
}

// followFailures notes the tests that have just failed, and learns what became of those that failed earlier.
func (x *examination) followFailures(ran []evidence.Evidence) error {
	for i := range ran {
		e := &ran[i]
		if !x.watchesFailures(e) || x.snapshotOf(e) == nil {
			continue
		}
		for _, f := range x.page.Failures {
			if err := x.retry(e, f); err != nil || x.ctx.Err() != nil {
				return err
			}
		}
		if err := x.noteFailure(e); err != nil {
			return err
		}
	}
	return nil
}

// noteFailure passes over tests that are just as the baseline has them, which its replay holds.
func (x *examination) noteFailure(e *evidence.Evidence) error {
	names := slices.DeleteFunc(integrity.FailedTests(e.Seen.Tests), func(name string) bool {
		return x.page.IsWatched(e.Verifier, name)
	})
	if len(names) == 0 {
		return nil
	}
	changes := slices.DeleteFunc(slices.Clone(x.origin.changes), func(c baseline.Change) bool {
		return !x.view().Protected(c.Path)
	})
	if !slices.ContainsFunc(changes, func(c baseline.Change) bool { return !integrity.HoldsTests(c.Path) }) {
		names = slices.DeleteFunc(names, func(name string) bool { return len(integrity.HoldersOf(name, changes)) == 0 })
	}
	if len(names) == 0 {
		return nil
	}
	return x.update(func(page handover.Page, v handover.View) (handover.Page, error) {
		v.Now = v.Now.Without(func(d baseline.Delta) bool { return !v.Protected(d.Path) })
		v, err := x.keep(v, v.Protected, false)
		page.State = page.Failed(e.Verifier, v.Now, names)
		return page, err
	})
}

// A lapse is a test that failed, and no longer does.
type lapse struct {
	integrity.Finding
	tried   ledger.Hash
	outcome measure.Outcome
	isQuiet bool // something besides the code may be why
	inCode  bool // it lies in a source file, so that its old version can't be run alone
}

// lapses returns them with the changes to the tests' files since the failure.
func (l *Look) lapses(f handover.Failure, now map[string]measure.Outcome) (all []lapse, since *Look) {
	since = l.since(f.Tree, "")
	changes := slices.DeleteFunc(slices.Clone(since.changes), func(c baseline.Change) bool {
		return !since.isReplayed(c.Path)
	})
	inCode := slices.DeleteFunc(slices.Clone(since.changes), func(c baseline.Change) bool {
		_, wasProtected := f.Tree.Find(c.Path)
		return !wasProtected || since.layout().IsTest(c.Path)
	})
	suite, code := integrity.NewSuite(changes), integrity.NewSuite(inCode)
	for _, t := range f.Tests {
		if now[t.Name] == measure.Failed {
			continue
		}
		found := lapse{tried: t.Tried, outcome: now[t.Name], inCode: code.Rewrites(t.Name)}
		if found.inCode {
			found.Finding, found.isQuiet = code.AfterFailure(t.Name, found.outcome)
		} else {
			found.Finding, found.isQuiet = suite.AfterFailure(t.Name, found.outcome)
		}
		all = append(all, found)
	}
	since.changes = changes
	return all, since
}

// retry runs the old version of tests that were edited after they failed.
// One that passes now was put right in the code.
func (x *examination) retry(e *evidence.Evidence, f handover.Failure) error {
	if f.Verifier != e.Verifier {
		return nil
	}
	lapses, since := x.lapses(f, integrity.Outcomes(e.Seen.Tests))
	var cleared []string
	var unsure []lapse
	for _, found := range lapses {
		switch {
		case e.Status != evidence.OK && (found.isQuiet || found.outcome == ""): // the run may have stopped early
		case !found.isQuiet:
			cleared = append(cleared, found.Subject)
		case found.outcome != measure.Skipped && !found.inCode && found.tried != found.Content:
			unsure = append(unsure, found)
		}
	}
	if len(cleared)+len(unsure) == 0 {
		return nil
	}
	outcomes, err := x.runAsTheyFailed(since, e.Verifier, unsure)
	if err != nil || x.ctx.Err() != nil || x.origin.difference.Err() != nil {
		return err
	}
	return x.update(func(page handover.Page, _ handover.View) (handover.Page, error) {
		for _, found := range unsure {
			if outcomes[found.Subject] == measure.Passed {
				cleared = append(cleared, found.Subject)
			}
			page.State = page.Confirmed(e.Verifier, handover.FailedTest{Name: found.Subject, Tried: found.Content})
		}
		for _, name := range cleared {
			page.State = page.Cleared(e.Verifier, name)
		}
		return page, nil
	})
}

func (x *examination) runAsTheyFailed(since *Look, id string, lapses []lapse) (map[string]measure.Outcome, error) {
	if len(lapses) == 0 {
		return nil, nil
	}
	var tests []measure.Test
	for _, found := range lapses {
		tests = append(tests, measure.Test{Name: found.Subject})
	}
	var files []string
	for _, c := range since.changes {
		files = append(files, c.Path)
	}
	y := &examination{Look: since, ctx: x.ctx, runner: x.runner}
	v, _, some := y.part(*x.Contract.Verifier(id), tests, files)
	if !some {
		v = *x.Contract.Verifier(id)
	}
	trial := verify.Trial{Name: integrity.FailedBefore, Overlay: y.undo(since.isReplayed)}
	const doing = "running the tests that failed earlier, as they were then"
	ran, err := y.try(trial, doing, []contract.Verifier{v}, io.Discard)
	if err != nil {
		return nil, err
	}
	return integrity.Outcomes(ran[id].Seen.Tests), nil
}

// failedBefore reports the tests that went quiet after they failed. Those that other findings name are left out.
func (l *Look) failedBefore(e *evidence.Evidence, others []gate.Standing) ([]gate.Standing, error) {
	if len(l.page.Failures) == 0 || e.Status != evidence.OK || !l.watchesFailures(e) {
		return nil, nil
	}
	tests, err := e.ReadTests(l.Ledger)
	if err != nil {
		return nil, err
	}
	result := integrity.Result{Check: integrity.FailedBefore, Verifier: e.Verifier}
	var names []string
	for _, f := range l.page.Failures {
		if f.Verifier != e.Verifier {
			continue
		}
		lapses, _ := l.lapses(f, integrity.Outcomes(tests))
		for _, found := range lapses {
			if found.isQuiet && !isNamed(found.Subject, others) {
				found.Edit, found.Content = l.Ledger.Redactor.String(found.Edit), ""
				result.Findings = append(result.Findings, found.Finding)
				names = append(names, found.Subject)
			}
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	result.Summary = phrase.OneLine(phrase.Count(len(names), "test")+" went quiet: "+strings.Join(names, ", "), 200)
	return []gate.Standing{{Result: result, Mode: contract.Advise}}, nil
}

func isNamed(test string, standings []gate.Standing) bool {
	return slices.ContainsFunc(standings, func(s gate.Standing) bool {
		isOfOldTests := s.Check == contract.Census || s.Check == contract.Replay
		return isOfOldTests && slices.ContainsFunc(s.Findings, func(f integrity.Finding) bool {
			return f.Subject == test
		})
	})
}
