package inspect

import (
	"slices"
	"strings"

	"proctor/internal/harness/consent"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/heldout"
	"proctor/internal/harness/integrity"
)

// ItemOf is what approving a finding would record.
func ItemOf(r integrity.Result, f integrity.Finding) consent.Item {
	return consent.Item{Check: r.Check, Verifier: r.Verifier, Subject: strings.ToValidUTF8(f.Subject, "\uFFFD"), Content: f.Content}
}

// Standings returns the checks as they stand, given the evidence that is fresh.
func (l *Look) Standings(fresh []*evidence.Evidence, rules consent.Rules) (standings []gate.Standing, err error) {
	if l.Problem != nil {
		const next = "verify again; if the baseline's commit is gone, fetch it, or have a person run `proctor approve changes`"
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
		standings = append(standings, own...)
	}
	return standings, l.applyApprovals(standings, rules)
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
	if len(checks) == 0 && len(l.ofFiles) == 0 {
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
	// A tree that has become the baseline has nothing left to compare.
	arrived := made.Baseline != l.commit() && l.Baseline != nil && len(l.changes) == 0
	wait := ""
	switch {
	case made.Evidence == "":
		wait = "its run was not inspected"
	case made.Baseline != l.commit() && !arrived:
		wait = "stale: the baseline moved since it ran"
	case made.Terms != l.terms(e.Verifier) || made.Guarded != l.guarded() && !arrived:
		wait = "stale: the checks, the held-out tests or a guarded file changed since it ran"
	}
	if wait != "" && e.Status == evidence.OK {
		return []gate.Standing{{Result: integrity.Result{Check: "integrity", Verifier: e.Verifier}, Mode: l.strictest(), Wait: wait, Next: "run `proctor verify " + e.Verifier + "`"}}, nil
	} else if wait != "" {
		return nil, nil
	}
	var results []integrity.Result
	err = l.Ledger.BlobJSON(made.Results, &results)
	for _, result := range results {
		if arrived && result.Check != contract.Tripwire && result.Check != contract.HeldOut {
			result.Summary, result.Findings = "the tree is the baseline", nil
		}
		if e.Status == evidence.OK || len(result.Findings) > 0 {
			standings = append(standings, gate.Standing{Result: result, Mode: l.settings().Mode(result.Check), Unstable: slices.Contains(made.Unstable, result.Check)})
		}
	}
	return standings, err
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
