package inspect

import (
	"cmp"
	"context"
	"io"
	"path"
	"slices"
	"time"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/verify"
	"proctor/internal/lang"
	"proctor/internal/ledger"
)

// measureBaseline gives each subject the baseline's results, which are computed once.
func (x *examination) measureBaseline() error {
	return x.measure(slices.DeleteFunc(slices.Clone(x.subjects), func(s *subject) bool {
		return !s.wants(contract.Census, contract.Replay, contract.RedGreen, contract.Ratchets)
	}))
}

func (x *examination) measure(subjects []*subject) error {
	var missing []*subject
	for _, s := range subjects {
		if s.past != nil {
			continue
		}
		err := x.recall(s)
		if err == nil && s.past == nil && x.isBaseline() {
			err = x.takeForBaseline(s)
		}
		if err != nil {
			return err
		}
		if s.past == nil {
			missing = append(missing, s)
		}
	}
	if x.moment != "" {
		return x.runBaseline(missing, "running the tests as they were handed over, once")
	}
	return x.runBaseline(missing, "running the baseline, once")
}

// PastRuns returns the baseline's run of each verifier that can have one.
func (l *Look) PastRuns(ctx context.Context, runner verify.Runner, ids []string) (map[string]*evidence.Evidence, error) {
	x := &examination{Look: l, ctx: ctx, runner: runner}
	var missing []*subject
	for _, id := range ids {
		s := &subject{verifier: l.Contract.Verifier(id), evidence: &evidence.Evidence{Definition: runner.Definitions[id]}}
		if l.difference == nil || l.Problem != nil {
			return nil, nil //nolint:nilerr // the past is then unknown
		} else if err := x.recall(s); err != nil {
			return nil, err
		}
		if x.subjects = append(x.subjects, s); s.past == nil {
			missing = append(missing, s)
		}
	}
	err := x.runBaseline(missing, "running the commit at which the session began")
	past := map[string]*evidence.Evidence{}
	for _, s := range x.subjects {
		if s.past != nil && !didNotStart(s.past) {
			past[s.verifier.ID] = s.past
		}
	}
	return past, err
}

// isBaseline reports whether nothing sets the tree apart, so that its run is the baseline's too.
func (x *examination) isBaseline() bool {
	return len(x.changes) == 0 && !slices.ContainsFunc(x.ofFiles, func(r integrity.Result) bool { return len(r.Findings) > 0 })
}

func (x *examination) takeForBaseline(s *subject) error {
	e := *s.evidence
	e.ID, e.Trial, e.Baseline = "", baselineTrial, x.commit()
	if _, err := x.Ledger.Append(e.Record()); err != nil {
		return err
	}
	return x.recall(s)
}

func (x *examination) runBaseline(subjects []*subject, doing string) error {
	if len(subjects) == 0 {
		return nil
	}
	var verifiers []contract.Verifier
	for _, s := range subjects {
		verifiers = append(verifiers, *s.verifier)
	}
	overlay := x.undo(func(string) bool { return true })
	for _, result := range x.ofFiles {
		for _, f := range result.Findings {
			if _, changed := overlay[f.File]; !changed && !x.listing.Has(f.File) {
				overlay[f.File] = nil // an ignored hook
			}
		}
	}
	if err := x.difference.Err(); err != nil {
		return err
	}
	ran, err := x.try(verify.Trial{Name: baselineTrial, Overlay: overlay, Trusted: x.moment == ""}, doing, verifiers, io.Discard)
	for _, s := range subjects {
		if err == nil {
			err = x.recall(s)
		}
		if s.past == nil {
			s.past = ran[s.verifier.ID]
		}
	}
	return err
}

func (x *examination) recall(s *subject) error {
	all, err := measurements.Load(x.Ledger)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(*all, func(m measurement) bool { return m.Commit == x.commit() && m.Definition == s.evidence.Definition })
	if i < 0 {
		return nil
	}
	if s.past, err = evidence.Read(x.Ledger, (*all)[i].First); err != nil {
		return err
	}
	if s.roll.Tests, err = s.past.ReadTests(x.Ledger); !integrity.IsWhole(s.roll.Tests, trouble(s.past)) {
		s.roll.Broken = cmp.Or(trouble(s.past), "a file of tests did not load")
	}
	if (*all)[i].Again.Hash == "" || err != nil {
		return err
	}
	again, err := evidence.Read(x.Ledger, (*all)[i].Again)
	if err == nil && trouble(again) == trouble(s.past) {
		s.roll.Again, err = again.ReadTests(x.Ledger)
	}
	if err == nil {
		s.pastNews = again.StartedAt
	}
	return err
}

func (x *examination) census() error {
	// A name may hold the date, so a second run speaks only for its own hour.
	hour := ledger.Timestamp(x.Ledger.Now().Truncate(time.Hour))
	unsure := slices.DeleteFunc(slices.Clone(x.subjects), func(s *subject) bool {
		return !s.wants(contract.Census) || s.pastNews >= hour || !s.roll.MayVary(s.evidence.Seen.Tests, s.suite)
	})
	if err := x.runBaseline(unsure, "running the baseline again, to learn which names vary"); err != nil {
		return err
	}
	for _, s := range x.subjects {
		if !s.wants(contract.Census) {
			continue
		}
		result := integrity.Census(s.roll, s.evidence.Seen.Tests, s.suite)
		if s.evidence.Status != evidence.OK {
			// Its own check names the failures, and what went with them is not for approval.
			result.Findings = slices.DeleteFunc(result.Findings, func(f integrity.Finding) bool { return f.Content == "" })
			for i := range result.Findings {
				result.Findings[i].Content = ""
			}
		}
		s.results = append(s.results, x.withPast(s, result))
	}
	return nil
}

// withPast makes a finding of a baseline that could not be run, unless it has no tests to run.
func (x *examination) withPast(s *subject, result integrity.Result) integrity.Result {
	if result.Trial = s.past.ID; didNotStart(s.past) && x.hadTests(s) {
		result.Summary = "there are no results to compare with"
		result.Findings = append(result.Findings, integrity.Finding{Subject: "the baseline", Message: "could not be run: " + s.past.Error.Message, Content: ledger.Sum([]byte(x.commit()))})
	}
	return result
}

func (x *examination) hadTests(s *subject) bool {
	added := map[string]bool{}
	for _, c := range x.changes {
		added[c.Path] = c.Before == nil
	}
	// Rust keeps tests in its sources.
	counts := func(file string) bool { return x.layout().IsTest(file) || lang.NameOf(file) == "rs" }
	return x.difference.Had(path.Clean(s.verifier.Cwd)) && (slices.ContainsFunc(s.suite.Changes, func(c baseline.Change) bool { return c.Before != nil }) ||
		slices.ContainsFunc(x.difference.Files(), func(file string) bool { return !added[file] && counts(file) }))
}

// figures makes the checks that need no run of their own.
func (x *examination) figures(s *subject) {
	if s.wants(contract.ChangedCoverage) {
		code := slices.DeleteFunc(slices.Clone(x.changes), func(c baseline.Change) bool {
			isSettings := integrity.IsManifest(c.Path) || lang.IsSettings(c.Path)
			return x.layout().IsTest(c.Path) || integrity.IsForeign(c.Path) || isSettings || !s.snapshot.Covers(c.Path)
		})
		cover := integrity.Coverage{Lines: s.evidence.Seen.Lines, Files: x.difference.Files(), Dir: path.Clean(s.verifier.Cwd)}
		s.results = append(s.results, integrity.ChangedCoverage(code, cover, *cmp.Or(x.settings().MinChangedCoverage, new(100.0))))
	}
	if s.wants(contract.Ratchets) {
		ratchets := slices.DeleteFunc(slices.Clone(x.settings().Metrics), func(r contract.Ratchet) bool { return r.Verifier != s.verifier.ID })
		s.results = append(s.results, x.withPast(s, integrity.Metrics(ratchets, s.past.Metrics, s.evidence.Metrics)))
	}
}
