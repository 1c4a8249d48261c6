// Package inspect does the work behind the integrity checks: it finds the baseline,
// runs the trials, and seals what package integrity makes of them.
//
// Checks of files alone are made at each look. Those that need a run are made
// after the verifier's own, and sealed against its evidence.
package inspect

import (
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/heldout"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/integrity/guard"
	"proctor/internal/harness/tree"
	"proctor/internal/harness/verify"
	"proctor/internal/ledger"
	"proctor/internal/project"
)

// An Inspector serves one checkout and its contract.
type Inspector struct {
	Project  *project.Project
	Ledger   *ledger.Ledger
	Contract *contract.Contract
	Chooser  baseline.Chooser
	Progress io.Writer
}

// A Look is the tree beside its baseline, at one moment. The caller must Close it.
type Look struct {
	Inspector
	Baseline *baseline.Baseline // nil if there is none, or no check needs one
	Problem  error              // why the two can't be compared
	Manifest []byte

	listing    *tree.Listing
	difference *baseline.Difference
	changes    []baseline.Change // without proctor's own files
	held       *heldout.Set
	ofFiles    []integrity.Result
}

// Look returns an error only if the ledger fails. whole hashes the listing's whole tree.
func (in Inspector) Look(listing func() *tree.Listing, whole func() (*tree.Snapshot, error)) (_ *Look, err error) {
	l := &Look{Inspector: in}
	if l.held, err = heldout.Load(in.Ledger); err != nil || l.IsIdle() {
		return l, err
	} else if l.listing = listing(); !l.settings().NeedsBaseline() {
		return l, err
	}
	l.Baseline, err = in.Chooser.Choose()
	if unreadable, ok := errors.AsType[*baseline.Error](err); ok {
		l.Problem, err = unreadable, nil
	}
	if l.Baseline == nil {
		return l, err
	}
	snapshot, problem := whole()
	if l.Problem = problem; problem == nil {
		l.Manifest = snapshot.Manifest
		err = l.compare()
	}
	return l, err
}

func (l *Look) compare() (err error) {
	if l.difference, err = l.Baseline.Compare(l.Project, l.Ledger, l.Manifest); err != nil {
		return err
	}
	l.changes = slices.DeleteFunc(slices.Clone(l.difference.Changes), func(c baseline.Change) bool { return baseline.IsConfiguration(c.Path) })
	if l.settings().Mode(contract.GuardedFiles) != contract.Off {
		l.ofFiles = append(l.ofFiles, guard.Guard{Contract: l.Contract, Difference: l.difference, Ignored: l.listing.Ignored()}.Check())
	}
	if l.settings().Mode(contract.Ratchets) != contract.Off {
		l.ofFiles = append(l.ofFiles, integrity.Suppressions(l.changes))
	}
	l.Problem = l.difference.Err()
	return nil
}

// IsIdle reports whether no check is on.
func (l *Look) IsIdle() bool { return !l.settings().NeedsBaseline() && len(l.held.Files) == 0 }

// Close ends the look's git process.
func (l *Look) Close() {
	if l.difference != nil {
		l.difference.Close()
	}
}

// Changes are the differences from the baseline.
func (l *Look) Changes() []baseline.Change {
	if l.difference == nil {
		return nil
	}
	return l.difference.Changes
}

func (l *Look) settings() *contract.Integrity { return &l.Contract.Integrity }

func (l *Look) layout() integrity.Layout {
	return integrity.Layout{Also: l.settings().TestFiles, Exempt: l.settings().Exempt}
}

// checksOf lists what is to be done after a verifier's run.
func (l *Look) checksOf(v *contract.Verifier) []string {
	checks := l.settings().ChecksOf(v)
	if l.difference == nil {
		checks = slices.DeleteFunc(checks, func(check string) bool { return check != contract.Tripwire })
	}
	if len(l.held.Of(v.ID)) > 0 && l.settings().Mode(contract.HeldOut) != contract.Off {
		checks = append(checks, contract.HeldOut)
	}
	return checks
}

// Details say what the verifiers' own runs must keep for the checks.
func (l *Look) Details() verify.Details {
	d := verify.Details{Tests: !l.IsIdle(), LinesOf: map[string]bool{}}
	for _, c := range l.changes {
		if l.settings().Mode(contract.ChangedCoverage) != contract.Off {
			d.LinesOf[path.Base(c.Path)] = true
		}
	}
	return d
}

// terms hashes all but the tree and the baseline that gives a verifier's inspection its meaning.
func (l *Look) terms(verifier string) ledger.Hash {
	return ledger.SumJSON([]ledger.Hash{ledger.SumJSON(l.settings()), ledger.SumJSON(l.held.Of(verifier))})
}

// guarded hashes the changes to guarded files, which steer a run even where they are not watched.
func (l *Look) guarded() ledger.Hash {
	var contents []ledger.Hash
	for _, result := range l.ofFiles {
		for _, f := range result.Findings {
			if result.Check == contract.GuardedFiles && !f.Advisory {
				contents = append(contents, f.Content)
			}
		}
	}
	return ledger.SumJSON(contents)
}

// TestsWereEdited reports whether a line of the baseline's tests is gone or changed.
func (l *Look) TestsWereEdited() bool {
	return slices.ContainsFunc(l.changes, func(c baseline.Change) bool { return l.layout().IsTest(c.Path) && strings.Contains(c.Patch(), "\n-") })
}
