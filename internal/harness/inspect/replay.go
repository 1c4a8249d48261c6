package inspect

import (
	"io"
	"slices"

	"proctor/internal/gate/integrity/refactor"
	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/measure"
	"proctor/internal/harness/verify"
	"proctor/internal/harness/workspace"
	"proctor/internal/lang"
	"proctor/internal/lang/kit"
	"proctor/internal/ledger"
)

func (x *examination) replay() error {
	x.excuseRenamedTests()
	var plans []plan
	for _, s := range x.wanting(contract.Replay) {
		v, covers, some := *s.verifier, func(string) bool { return true }, len(s.suite.Changes) > 0 && x.hadTests(s)
		// A red run may have stopped early, so its roll can't say which files have tests.
		tests := integrity.OnePerHolder(s.roll.Tests)
		unknown := slices.ContainsFunc(s.suite.Changes, func(c baseline.Change) bool {
			return c.Before != nil && !slices.ContainsFunc(tests, func(t measure.Test) bool {
				return integrity.Mentions(t.Name, c.Path)
			})
		})
		if some && s.roll.Broken == "" && len(s.roll.Tests) > 0 && (s.past.Status == evidence.OK || !unknown) {
			v, covers, some = x.part(v, s.roll.Tests, s.changedFiles())
		}
		if !some {
			s.note(contract.Replay, "not needed: nothing changed that the baseline's tests depend on but the code")
			continue
		}
		plans = append(plans, plan{s, v, func(e *evidence.Evidence) integrity.Result {
			run := x.replayed(s, e)
			return integrity.Replay(s.roll.Only(covers), run, s.evidence.Seen.Tests, s.suite, x.comparison(s))
		}})
	}
	if len(plans) == 0 {
		return nil
	}
	overlay := x.undo(x.isReplayed)
	for _, c := range x.changes {
		if x.changesInlineTests(c) && c.After != nil {
			overlay[c.Path] = withTestsOf(c.Path, c.After, c.Before)
		}
	}
	trial := verify.Trial{Name: contract.Replay, Overlay: overlay}
	if err := x.carryOut(trial, "replaying the baseline's tests", plans, io.Discard); err != nil || x.ctx.Err() != nil {
		return err
	}
	for _, p := range plans {
		if err := x.replayAdapted(p.subject); err != nil || x.ctx.Err() != nil {
			return err
		}
	}
	return nil
}

// replayAdapted stands in for the replay that a refactoring made impossible. The tree's own run shows that the
// refactored tests pass, but a new test beside them may be what makes them, so they are run without it.
func (x *examination) replayAdapted(s *subject) error {
	at := slices.IndexFunc(s.results, integrity.RestsOnRefactoring)
	if at < 0 || len(s.compared.WithoutAdditions) == 0 {
		return nil
	}
	overlay := workspace.Overlay{}
	for _, c := range x.changes {
		text, hasAdditions := s.compared.WithoutAdditions[c.Path]
		switch {
		case text != nil:
			overlay[c.Path] = &workspace.File{Content: []byte(*text), Mode: c.After.Mode}
		case hasAdditions:
			overlay[c.Path] = nil
		}
	}
	trial := verify.Trial{Name: contract.Replay, Overlay: overlay}
	const doing = "running the refactored tests without the new ones"
	ran, err := x.try(trial, doing, []contract.Verifier{*s.verifier}, io.Discard)
	if err != nil {
		return err
	}
	e := ran[s.verifier.ID]
	s.results[at] = integrity.ReplayAdapted(s.results[at], s.roll, x.replayed(s, e), s.suite)
	s.results[at].Trial = e.ID
	return nil
}

// replayed reads a replay's evidence, and its output if it is red.
func (x *examination) replayed(s *subject, e *evidence.Evidence) integrity.Replayed {
	run := integrity.Replayed{Tests: e.Seen.Tests, Broken: trouble(e), Ended: e.ExitCode != nil}
	if e.Status == evidence.OK {
		return run
	}
	var output []byte
	for _, log := range []ledger.Hash{e.Stdout, e.Stderr} {
		// A log that can't be read shows no error, and so excuses nothing.
		if text, err := x.Ledger.Blob(log); log != "" && err == nil {
			output = append(append(output, text...), '\n')
		}
	}
	asked := map[string]bool{}
	for _, c := range s.suite.Changes {
		syntax := lang.SyntaxOf(c.Path)
		if syntax.BuildErrors != nil && !asked[lang.NameOf(c.Path)] {
			asked[lang.NameOf(c.Path)] = true
			run.BuildErrors = append(run.BuildErrors, syntax.BuildErrors(string(output))...)
			run.Compiled = run.Compiled || syntax.Compiled
		}
	}
	return run
}

// excuseRenamedTests goes over the census's findings.
func (x *examination) excuseRenamedTests() {
	for _, s := range x.subjects {
		for i, result := range s.results {
			if result.Check == contract.Census && len(result.Findings) > 0 {
				s.results[i] = integrity.ExcuseRenamed(result, s.roll, s.evidence.Seen.Tests, x.comparison(s)())
			}
		}
	}
}

// comparison returns what compares a verifier's old tests with its new ones, at most once.
func (x *examination) comparison(s *subject) func() *refactor.Comparison {
	return func() *refactor.Comparison {
		if s.compared == nil {
			s.compared = refactor.Compare(x.sourcesOf(s))
		}
		return s.compared
	}
}

// sourcesOf returns the changes to a verifier's tests, and to the code in their languages.
func (x *examination) sourcesOf(s *subject) (changes []refactor.Change) {
	text := func(v *baseline.Version) *string {
		if v == nil {
			return nil
		}
		return new(v.Text())
	}
	languages := map[string]bool{s.verifier.TestLanguage(): true}
	for _, c := range s.suite.Changes {
		languages[lang.NameOf(c.Path)] = true
	}
	own := s.changedFiles()
	for _, c := range x.changes {
		isTest := x.layout().IsTest(c.Path)
		isCode := !isTest && languages[lang.NameOf(c.Path)] && !integrity.IsForeign(c.Path) &&
			lang.SyntaxOf(c.Path).Parse != nil
		if isCode || slices.Contains(own, c.Path) {
			change := refactor.Change{Path: c.Path, Before: text(c.Before), After: text(c.After), IsTest: isTest}
			change.IsData = integrity.IsData(c.Path)
			changes = append(changes, change)
		}
	}
	return changes
}

// changesInlineTests reports whether a change to the code touches the tests inside it, such as Rust's.
func (l *Look) changesInlineTests(c baseline.Change) bool {
	if lang.SyntaxOf(c.Path).Inline == nil || l.layout().IsTest(c.Path) || integrity.IsForeign(c.Path) {
		return false
	}
	// A file that can't be parsed does not compile either, so no test of it has run.
	before, _ := lang.InlineTests(c.Path, c.Before.Text())
	after, _ := lang.InlineTests(c.Path, c.After.Text())
	return !slices.EqualFunc(before, after, (*kit.Node).Equal)
}

// withTestsOf returns one version of a file with the inline tests of another, which may be nil.
// If either can't be parsed, the file is taken as a whole: as the version that has the tests.
func withTestsOf(file string, code, tests *baseline.Version) *workspace.File {
	merged, err := lang.WithTestsOf(file, code.Text(), tests.Text())
	if err != nil {
		return laid(tests)
	}
	return &workspace.File{Content: []byte(merged), Mode: code.Mode}
}
