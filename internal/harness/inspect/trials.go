package inspect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"proctor/internal/gate/integrity/refactor"
	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/measure"
	"proctor/internal/harness/tree"
	"proctor/internal/harness/verify"
	"proctor/internal/harness/workspace"
	"proctor/internal/lang"
)

// A subject is one verifier under inspection.
type subject struct {
	verifier *contract.Verifier
	evidence *evidence.Evidence
	snapshot *tree.Snapshot
	checks   []string
	suite    integrity.Suite
	results  []integrity.Result
	compared *refactor.Comparison // of the old tests with the new; nil until a check needs it

	past     *evidence.Evidence // the baseline's run
	pastNews string             // when it was last run
	roll     integrity.Roll
}

func (s *subject) wants(checks ...string) bool {
	return slices.ContainsFunc(checks, func(check string) bool { return slices.Contains(s.checks, check) })
}

// An examination is the trials that follow one verification.
type examination struct {
	*Look
	ctx      context.Context
	runner   verify.Runner
	subjects []*subject
}

// Inspect makes the checks of runs that have just ended, and seals them. before is the look from before those runs.
func (l *Look) Inspect(ctx context.Context, runner verify.Runner, before *Look, ran []evidence.Evidence) error {
	x := &examination{Look: l, ctx: ctx, runner: runner}
	for i := range ran {
		if s := l.subjectOf(&ran[i]); s != nil && l.Problem == nil {
			x.subjects = append(x.subjects, s)
		}
	}
	err := x.perform(x.measureBaseline, x.census, x.replay, x.testFiles, x.showEdits, x.checkHandovers,
		x.rewrites, x.imports, x.shipping, x.tripwire, x.heldOut, x.redGreen)
	if err == nil && ctx.Err() == nil {
		err = errors.Join(x.followFailures(ran), l.noteCheckout())
	}
	if err != nil || ctx.Err() != nil || len(x.subjects) == 0 {
		return err
	}
	after := runner.Tree.List()
	for _, s := range x.subjects {
		x.figures(s)
		// The gate asks for a new run where there is no inspection.
		if changes := s.snapshot.Touched(after); len(changes) > 0 {
			fmt.Fprintf(l.Progress, "[%s] the checks don't count, since files changed during them: %s\n", s.verifier.ID, tree.Describe(changes))
		} else if err := l.readFailure(); err != nil {
			fmt.Fprintf(l.Progress, "[%s] the checks don't count, since %v\n", s.verifier.ID, err)
		} else if err := l.seal(s.evidence, before, s.results); err != nil {
			return err
		}
	}
	return nil
}

// perform takes steps until one fails, or the run is stopped.
func (x *examination) perform(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil || x.ctx.Err() != nil || len(x.subjects) == 0 {
			return err
		}
	}
	return nil
}

func (x *examination) showEdits() error {
	for _, s := range x.subjects {
		for _, result := range s.results {
			s.suite.ShowEdits(result.Findings)
		}
	}
	return nil
}

// readFailure is the first failure to read a version of a file.
func (l *Look) readFailure() error {
	if l.origin != nil {
		return l.origin.difference.Err()
	}
	if l.difference != nil {
		return l.difference.Err()
	}
	return nil
}

// snapshotOf is nil unless a run was of the tree as it is.
func (l *Look) snapshotOf(e *evidence.Evidence) *tree.Snapshot {
	snapshot, err := l.listing.Snapshot(l.Contract.Verifier(e.Verifier).Watched(l.Project.Root))
	if err != nil || snapshot.Hash != e.Tree {
		return nil
	}
	return snapshot
}

// inspects reports whether a run that has these checks gets an inspection.
func (l *Look) inspects(checks []string) bool { return len(checks)+len(l.ofFiles)+len(l.handed) > 0 }

// mayServe reports whether a file of the tests may be one that a verifier runs or reads.
func (l *Look) mayServe(s *subject, file string) bool {
	language, dir := s.verifier.TestLanguage(), path.Clean(s.verifier.Cwd)
	own := dir == "." || strings.HasPrefix(file, dir+"/")
	isItsLanguage := language == "" || lang.NameOf(file) == language
	switch {
	case integrity.HoldsTests(file):
		return isItsLanguage && (own || s.ran(file))
	case lang.SyntaxOf(file).Inline != nil && !l.layout().IsTest(file):
		return isItsLanguage && own
	}
	return own || !lang.IsProse(file)
}

func (l *Look) subjectOf(e *evidence.Evidence) *subject {
	v := l.Contract.Verifier(e.Verifier)
	s := &subject{verifier: v, evidence: e, checks: l.checksOf(v)}
	if e.Status != evidence.OK {
		// The gate is red anyway. A whole report can still name the tests that went.
		if e.ExitCode == nil || !integrity.IsWhole(e.Seen.Tests, e.Broken) || len(e.Seen.Tests) == 0 && e.Error.Reason != evidence.NoTests || !s.wants(contract.Census) {
			return nil
		}
		s.checks = []string{contract.Census}
	}
	s.snapshot = l.snapshotOf(e)
	if s.snapshot == nil || !l.inspects(s.checks) {
		return nil
	}
	var changes []baseline.Change
	for _, c := range l.changes {
		if (l.isReplayed(c.Path) || l.changesInlineTests(c)) && l.mayServe(s, c.Path) {
			changes = append(changes, c)
		}
	}
	s.suite = integrity.NewSuite(changes)
	return s
}

func (s *subject) ran(file string) bool {
	return slices.ContainsFunc(s.evidence.Seen.Tests, func(t measure.Test) bool { return integrity.Mentions(t.Name, file) })
}

// try runs verifiers on a changed copy of the tree, with all that they need but audits.
func (x *examination) try(t verify.Trial, doing string, verifiers []contract.Verifier, output io.Writer) (map[string]*evidence.Evidence, error) {
	if len(verifiers) == 0 {
		return nil, nil
	}
	c := *x.Contract
	c.Verifiers = slices.Clone(c.Verifiers)
	var ids []string
	for i, v := range c.Verifiers {
		if at := slices.IndexFunc(verifiers, func(changed contract.Verifier) bool { return changed.ID == v.ID }); at >= 0 {
			v, ids = verifiers[at], append(ids, v.ID)
			fmt.Fprintf(x.Progress, "[%s] %s...\n", v.ID, doing)
		}
		v.Needs = slices.DeleteFunc(slices.Clone(v.Needs), func(id string) bool { return !x.Contract.Verifier(id).IsCommand() })
		c.Verifiers[i] = thorough(v)
	}
	runner := x.runner
	t.Baseline = x.commit()
	runner.Contract, runner.Trial, runner.Output, runner.Details = &c, &t, output, verify.Details{Tests: true}
	ran, err := runner.Run(x.ctx, ids)
	byID := map[string]*evidence.Evidence{}
	for i := range ran {
		byID[ran[i].Verifier] = &ran[i]
	}
	return byID, err
}

// undo returns the overlay that takes some of the changes back.
func (x *examination) undo(wanted func(file string) bool) workspace.Overlay {
	overlay := workspace.Overlay{}
	for _, c := range x.changes {
		if wanted(c.Path) {
			overlay[c.Path] = laid(c.Before)
		}
	}
	return overlay
}

func laid(v *baseline.Version) *workspace.File {
	if v == nil {
		return nil
	}
	return &workspace.File{Content: v.Read(), Mode: v.Mode}
}

// trouble says why a trial's report can't be taken as whole, or is "".
func trouble(e *evidence.Evidence) string {
	if e.Error != nil && e.ExitCode == nil {
		return e.Error.Message
	}
	return e.Broken
}
