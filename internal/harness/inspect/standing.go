package inspect

import (
	"slices"
	"strings"

	"proctor/internal/gate/handover"
	"proctor/internal/harness/consent"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/heldout"
	"proctor/internal/harness/integrity"
	"proctor/internal/ledger"
)

// ItemOf is what approving a finding would record.
func ItemOf(r integrity.Result, f integrity.Finding) consent.Item {
	return consent.Item{Check: r.Check, Verifier: r.Verifier, Subject: strings.ToValidUTF8(f.Subject, "\uFFFD"), Content: f.Content}
}

// Standings returns the checks as they stand, given the evidence that is fresh.
func (l *Look) Standings(fresh []*evidence.Evidence, rules consent.Rules) (standings []gate.Standing, err error) {
	if l.Problem != nil {
		next := "verify again; if the baseline's commit is gone, fetch it, or have a person run `proctor approve changes`"
		if l.HasLostCopy() {
			next = "have a person look at the tests, and run `proctor approve changes`"
		}
		return []gate.Standing{{Result: integrity.Result{Check: gate.Baseline}, Mode: l.strictest(), Wait: l.Problem.Error(), Next: next}}, nil //nolint:nilerr // it shuts the gate
	}
	if l.Baseline == nil && l.settings().NeedsBaseline() {
		standings = append(standings, gate.Standing{Mode: contract.Advise, Result: integrity.Result{Check: gate.Baseline, Summary: "there is none",
			Findings: []integrity.Finding{{Subject: "the tests", Message: "are compared with nothing, so a deleted or weakened one goes unseen; commit the project to git"}}}})
	}
	for _, result := range l.ofFiles {
		standings = append(standings, gate.Standing{Result: result, Mode: l.settings().Mode(result.Check)})
	}
	if mode := l.settings().Mode(contract.HeldOut); mode != contract.Off && slices.ContainsFunc(l.held.Files, func(f heldout.File) bool { return l.Contract.Verifier(f.Verifier) == nil }) {
		standings = append(standings, gate.Standing{Result: integrity.Result{Check: contract.HeldOut}, Mode: mode,
			Wait: "some belong to a verifier that the contract lacks", Next: "have a person add them again, or remove them; see `proctor heldout list`"})
	}
	for _, e := range fresh {
		own, err := l.standingsOf(e)
		if err != nil {
			return nil, err
		}
		quiet, err := l.failedBefore(e, own)
		if err != nil {
			return nil, err
		}
		standings = slices.Concat(standings, own, quiet)
	}
	if err := l.applyApprovals(standings, rules); err != nil {
		return nil, err
	}
	l.applyRequests(standings)
	return l.withoutRepeats(standings), nil
}

// applyRequests lets the person's version of a test take the place of the baseline's.
func (l *Look) applyRequests(standings []gate.Standing) {
	for _, s := range standings {
		if s.Check != contract.Replay || s.Handover != "" {
			continue
		}
		for i, f := range s.Findings {
			isRequested := slices.ContainsFunc(l.page.Requests, func(r handover.Request) bool {
				return r.Verifier == s.Verifier && r.Test == f.Subject
			})
			if isRequested && f.Approved == "" && !f.Advisory {
				s.Findings[i].Requested, s.Findings[i].Advisory = true, true
				s.Findings[i].Message += "; a person changed it so before the agent began, which CI takes only with `proctor approve changes`"
			}
		}
	}
}

// withoutRepeats drops a handover's findings that already shut the gate, and says where the rest can be undone from.
func (l *Look) withoutRepeats(standings []gate.Standing) (kept []gate.Standing) {
	for _, s := range standings {
		if s.Handover != "" && len(s.Findings) > 0 {
			s.Findings = slices.DeleteFunc(s.Findings, func(f integrity.Finding) bool { return isPending(s.Result, f, kept) })
			if len(s.Findings) == 0 {
				continue
			}
			s.Notes = append(s.Notes, l.copiesOf(s)...)
		}
		kept = append(kept, s)
	}
	return kept
}

func isPending(r integrity.Result, f integrity.Finding, standings []gate.Standing) bool {
	return slices.ContainsFunc(standings, func(s gate.Standing) bool {
		return s.Check == r.Check && s.Verifier == r.Verifier && slices.ContainsFunc(s.Pending(), func(other integrity.Finding) bool {
			return other.Subject == f.Subject
		})
	})
}

// copiesOf names the copies of the person's files, which git may never have had.
func (l *Look) copiesOf(s gate.Standing) (notes []string) {
	const most = 3
	for _, c := range l.EditedHandovers() {
		bearsOn := func(f integrity.Finding) bool { return slices.Contains(f.Related, c.Path) }
		if c.Before != nil && len(notes) < most && slices.ContainsFunc(s.Pending(), bearsOn) {
			notes = append(notes, c.Path+" as it was handed over is kept in "+l.book().Copies().Path(c.Before.Sum))
		}
	}
	return notes
}

func (l *Look) strictest() string {
	if slices.ContainsFunc(contract.IntegrityChecks(), func(check string) bool {
		return (check != contract.HeldOut || len(l.held.Files) > 0) && l.settings().Mode(check) == contract.Block
	}) {
		return contract.Block
	}
	return contract.Advise
}

func (l *Look) standingsOf(e *evidence.Evidence) (standings []gate.Standing, err error) {
	checks := l.checksOf(l.Contract.Verifier(e.Verifier))
	if !l.inspects(checks) {
		return nil, nil
	}
	all, err := inspections.Load(l.Ledger)
	if err != nil {
		return nil, err
	}
	var made inspection
	if i := slices.IndexFunc(*all, func(in inspection) bool { return in.Evidence == e.ID }); i >= 0 {
		made = (*all)[i]
	}
	var results []integrity.Result
	if made.Results != "" {
		if err := l.Ledger.BlobJSON(made.Results, &results); err != nil {
			return nil, err
		}
	}
	lacksTestFiles := slices.Contains(checks, integrity.TestFiles) && len(l.changes) > 0 &&
		!slices.ContainsFunc(results, func(r integrity.Result) bool { return r.Check == integrity.TestFiles })
	// A tree that has become the baseline has nothing left to compare.
	arrived := made.Baseline != l.commit() && l.Baseline != nil && len(l.changes) == 0
	wait := ""
	switch {
	case made.Evidence == "" || lacksTestFiles:
		wait = "its run was not inspected"
	case made.Baseline != l.commit() && !arrived:
		wait = "stale: the baseline moved since it ran"
	case made.Terms != l.terms(e.Verifier) || made.Guarded != l.guarded() && !arrived:
		wait = "stale: the checks, the held-out tests or a guarded file changed since it ran"
	case slices.ContainsFunc(l.handedIDs(), func(id ledger.Hash) bool { return !slices.Contains(made.Handed, id) }):
		wait = "stale: a person has handed over other tests since it ran"
	}
	if wait != "" && e.Status == evidence.OK {
		return []gate.Standing{{Result: integrity.Result{Check: "integrity", Verifier: e.Verifier}, Mode: l.strictest(), Wait: wait, Next: "run `proctor verify " + e.Verifier + "`"}}, nil
	} else if wait != "" {
		return nil, nil
	}
	for _, result := range results {
		if result.Handover != "" && !slices.Contains(l.handedIDs(), result.Handover) {
			continue // it has been settled
		}
		if arrived && result.Handover == "" && result.Check != contract.Tripwire && result.Check != contract.HeldOut {
			result.Summary, result.Findings = "the tree is the baseline", nil
		}
		if e.Status == evidence.OK || len(result.Findings) > 0 {
			standings = append(standings, gate.Standing{Result: result, Mode: l.mode(result.Check), Unstable: slices.Contains(made.Unstable, result.Check)})
		}
	}
	return standings, nil
}

func (l *Look) applyApprovals(standings []gate.Standing, rules consent.Rules) error {
	if !slices.ContainsFunc(standings, func(s gate.Standing) bool { return len(s.Findings) > 0 }) {
		return nil
	}
	verdicts, faults, err := consent.Load(l.Ledger, l.Project, rules, l.merged())
	if err != nil {
		return err
	}
	for i := range standings {
		s := &standings[i]
		s.Findings = slices.Clone(s.Findings)
		for j, f := range s.Findings {
			switch verdict, listed := verdicts(ItemOf(s.Result, f), f.Related); {
			case f.Content == "":
			case verdict.Counts:
				s.Findings[j].Approved = verdict.Text
			case listed && !slices.Contains(s.Notes, verdict.Text):
				s.Notes = append(s.Notes, verdict.Text)
			case !listed && s.Mode == contract.Block:
				s.Notes, faults = append(s.Notes, faults...), nil
			}
		}
	}
	return nil
}

func (l *Look) merged() consent.Merged {
	if l.difference == nil {
		return consent.Merged{}
	}
	return consent.Merged{Files: l.difference.Committed(l.Project.Rel(l.Project.Approvals())), Touched: func(since string, files []string) bool {
		commits, err := l.Project.Repo.Git(l.Project.Root, append([]string{"rev-list", "-1", "--full-history", l.commit(), "^" + since, "--"}, files...)...)
		return err != nil || len(commits) > 0
	}}
}
