package inspect

import (
	"errors"
	"slices"
	"sync"

	"proctor/internal/gate/handover"
	"proctor/internal/gate/integrity/guard"
	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/tree"
	"proctor/internal/lang"
	"proctor/internal/ledger"
	"proctor/internal/project/phrase"
)

// loadHandovers reads what is remembered of this branch, and takes a look from each handover.
func (l *Look) loadHandovers(whole func() (*tree.Snapshot, error)) (err error) {
	if l.Chooser.Base != "" || !l.settings().NeedsBaseline() || l.Problem != nil {
		return nil //nolint:nilerr // the problem shuts the gate
	}
	snapshot, unreadable := whole()
	if l.difference != nil {
		l.origin = l
	} else if unreadable == nil {
		l.origin = l.through(baseline.FromNothing(l.Project, snapshot.Manifest), "")
	}
	l.view = sync.OnceValue(l.newView)
	if l.page, err = l.book().Read(l.view); err != nil || len(l.page.Handovers) == 0 {
		return err
	}
	if l.origin == nil {
		l.Problem = unreadable
		return nil
	}
	if l.page.Turn == handover.Person {
		l.page.State, _ = l.page.Follow(l.view()) // the next beginning seals this
	}
	for i := range l.page.Handovers {
		if h := l.fromHandover(i); len(h.changes) > 0 {
			l.handed = append(l.handed, h)
			l.guardHanded(h, i == len(l.page.Handovers)-1)
		}
	}
	l.Problem = l.origin.difference.Err()
	return nil
}

// through returns the same look at the tree, with something else in the baseline's place.
func (l *Look) through(d *baseline.Difference, moment ledger.Hash) *Look {
	return &Look{Inspector: l.Inspector, Baseline: l.Baseline, listing: l.listing, held: l.held,
		difference: d, changes: withoutConfiguration(d.Changes), moment: moment}
}

func (l *Look) since(m baseline.Moment, id ledger.Hash) *Look {
	return l.through(l.origin.difference.Since(m, l.book().Copies()), id)
}

func (l *Look) fromHandover(i int) *Look {
	all := l.page.Handovers
	h := l.since(all[i].Tree, all[i].ID())
	later := slices.DeleteFunc(slices.Clone(all[i+1:]), func(h handover.Handover) bool { return h.OnlyAdds })
	h.onlyAdds = all[i].OnlyAdds
	h.authors = &integrity.Authors{
		Earlier: l.editsOf(all[:i]),
		Own:     l.editsOf(all[i : i+1]),
		Later:   l.editsOf(later),
	}
	for _, c := range h.changes {
		h.authors.Changed = append(h.authors.Changed, c.Path)
	}
	byName := integrity.Layout{Also: l.settings().TestFiles, Exempt: l.settings().Exempt}
	for _, delta := range all[i].Tree {
		if byName.IsTest(delta.Path) || all[i].Owns(delta.Path) || lang.SyntaxOf(delta.Path).Inline != nil {
			before := l.origin.difference.Before(delta.Path)
			c := baseline.Change{Path: delta.Path, Before: before, After: l.versionOf(delta)}
			h.authors.Tests = append(h.authors.Tests, c)
		}
	}
	return h
}

func (l *Look) versionOf(delta baseline.Delta) *baseline.Version {
	return l.origin.difference.VersionOf(delta, l.book().Copies())
}

// editsOf lists what the person wrote before some handovers.
func (l *Look) editsOf(handovers []handover.Handover) []baseline.Change {
	var edits []baseline.Change
	for _, h := range handovers {
		for _, before := range h.Files {
			after := l.versionOf(l.view().At(h.Tree, before.Path))
			edits = append(edits, baseline.Change{Path: before.Path, Before: l.versionOf(before), After: after})
		}
	}
	return edits
}

func (l *Look) guardHanded(h *Look, isNewest bool) {
	if l.mode(contract.GuardedFiles) == contract.Off {
		return
	}
	result := guard.Guard{Contract: l.Contract, Difference: h.difference}.Check()
	result.Findings = slices.DeleteFunc(result.Findings, func(f integrity.Finding) bool {
		// With a baseline, a new file is the baseline's to find.
		isNew := l.Baseline == nil && isNewest && h.difference.SumBefore(f.File) == ""
		return !isNew && !slices.ContainsFunc(f.Related, h.authors.ProtectsFile)
	})
	if len(result.Findings) > 0 {
		result.Summary, result.Handover = phrase.Count(len(result.Findings), "file")+" changed", h.moment
		l.ofFiles = append(l.ofFiles, result)
	}
}

// handedIDs names the handovers that the tree has moved on from.
func (l *Look) handedIDs() []ledger.Hash {
	var ids []ledger.Hash
	for _, h := range l.handed {
		ids = append(ids, h.moment)
	}
	return ids
}

// EditedHandovers returns the changes to files that a person handed over.
func (l *Look) EditedHandovers() []baseline.Change {
	var edited []baseline.Change
	for _, h := range l.handed {
		for _, c := range h.changes {
			if slices.ContainsFunc(h.authors.Own, func(own baseline.Change) bool { return own.Path == c.Path }) {
				edited = append(edited, c)
			}
		}
	}
	return edited
}

// checkHandovers repeats the census and the replay with each handover in the baseline's place.
func (x *examination) checkHandovers() error {
	for _, h := range x.handed {
		y := &examination{Look: h, ctx: x.ctx, runner: x.runner}
		for _, s := range x.subjects {
			if t := h.handedSubject(s); t != nil {
				y.subjects = append(y.subjects, t)
			}
		}
		err := y.perform(y.measureBaseline, y.census, y.replay, y.testFiles, y.showEdits)
		if err != nil || x.ctx.Err() != nil {
			return err
		}
		for _, t := range y.subjects {
			s := x.subjects[slices.IndexFunc(x.subjects, func(s *subject) bool { return s.evidence == t.evidence })]
			s.results = append(s.results, h.personsResults(t)...)
			if h.onlyAdds {
				continue
			}
			if err := x.noteRequests(s, t, h.authors); err != nil {
				return err
			}
		}
	}
	return nil
}

// handedSubject is nil if the person wrote nothing that the verifier could run.
func (l *Look) handedSubject(s *subject) *subject {
	t := l.subjectOf(s.evidence)
	isRun := func(c baseline.Change) bool {
		return (l.layout().IsTest(c.Path) || lang.SyntaxOf(c.Path).Inline != nil) && l.mayServe(t, c.Path)
	}
	if t == nil || !slices.ContainsFunc(l.authors.Own, isRun) {
		return nil
	}
	t.roll.HandedOver = true
	t.checks = slices.DeleteFunc(t.checks, func(check string) bool {
		return check != contract.Census && check != contract.Replay && check != integrity.TestFiles
	})
	// What an earlier agent wrote, or the baseline holds, is not this handover's to replay.
	t.suite = integrity.NewSuite(slices.DeleteFunc(slices.Clone(t.suite.Changes), func(c baseline.Change) bool {
		isOwn := slices.ContainsFunc(l.authors.Own, func(own baseline.Change) bool { return own.Path == c.Path })
		if t.wants(integrity.TestFiles) {
			return c.Before != nil && !l.authors.ProtectsFile(c.Path)
		}
		return c.Before != nil && !isOwn && integrity.HoldsTests(c.Path)
	}))
	return t
}

func (l *Look) personsResults(t *subject) []integrity.Result {
	var results []integrity.Result
	for _, r := range t.results {
		r.Handover = l.moment
		if r.Check != integrity.TestFiles {
			r.Findings = slices.DeleteFunc(r.Findings, func(f integrity.Finding) bool {
				return !l.authors.Protects(f.Subject)
			})
			if slices.ContainsFunc(r.Findings, func(f integrity.Finding) bool { return !f.Advisory }) {
				r.Summary = "the person's tests do not all run and pass as they were handed over"
			}
		}
		if len(r.Findings) == 0 {
			r.Summary = "none of the person's tests went missing or was skipped"
		}
		if len(r.Findings) > 0 || r.Check == contract.Census && len(l.authors.Later) == 0 {
			results = append(results, r)
		}
	}
	return results
}

// noteRequests remembers the baseline's tests that the person changed so that they failed.
func (x *examination) noteRequests(s, handed *subject, authors *integrity.Authors) error {
	var requests []handover.Request
	for _, name := range integrity.NewlyFailing(s.roll, handed.roll) {
		r := handover.Request{Verifier: s.verifier.ID, Test: name, File: authors.FileOf(name)}
		if r.File != "" && !slices.Contains(x.page.Requests, r) {
			requests = append(requests, r)
		}
	}
	if len(requests) == 0 || x.readFailure() != nil {
		return nil //nolint:nilerr // Inspect reports it, and seals nothing
	}
	return x.update(func(page handover.Page, _ handover.View) (handover.Page, error) {
		page.Requests = append(page.Requests, requests...)
		return page, nil
	})
}

// HasLostCopy reports whether what was handed over can no longer be read.
func (l *Look) HasLostCopy() bool { return errors.Is(l.Problem, baseline.ErrLostCopy) }
