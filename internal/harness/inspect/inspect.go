// Package inspect does the work behind the integrity checks: it finds the baseline,
// runs the trials, and seals what package integrity makes of them.
//
// Checks of files alone are made at each look. Those that need a run are made
// after the verifier's own, and sealed against its evidence. Tests that a person
// handed over get the same checks, through a second [Look] that has the handover for its baseline.
package inspect

import (
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"proctor/internal/gate/handover"
	"proctor/internal/gate/integrity/guard"
	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/heldout"
	"proctor/internal/harness/integrity"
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

	AlwaysCompare bool // even if no check needs a baseline
}

// A Look is the tree beside its baseline, at one moment. The caller must Close it.
type Look struct {
	Inspector
	Baseline *baseline.Baseline // nil if there is none, or no check needs one
	Problem  error              // why the two can't be compared

	listing    *tree.Listing
	difference *baseline.Difference
	changes    []baseline.Change // without proctor's own files
	held       *heldout.Set
	carried    map[string]bool // both names of each test file that moved with its folder
	expected   map[string]bool // the changed files that hold expected values; nil until it is asked for
	ofFiles    []integrity.Result

	// origin compares the tree with the baseline or, with none, with nothing. It is nil where nothing is remembered.
	origin *Look
	view   func() handover.View
	page   handover.Page
	handed []*Look // from each handover that the tree has moved on from

	// Of a look from a handover:
	moment   ledger.Hash
	authors  *integrity.Authors
	onlyAdds bool // the handover takes nothing from the baseline
}

// Look returns an error only if the ledger fails. whole hashes the listing's whole tree.
func (in Inspector) Look(listing func() *tree.Listing, whole func() (*tree.Snapshot, error)) (_ *Look, err error) {
	l := &Look{Inspector: in}
	if l.held, err = heldout.Load(in.Ledger); err != nil || l.IsIdle() {
		return l, err
	}
	var meanwhile sync.WaitGroup
	whole = sync.OnceValues(whole)
	meanwhile.Go(func() {
		if l.listing = listing(); l.compares() && l.Project.Repo != nil {
			_, _ = whole() // taken up below
		}
	})
	compare, err := l.loadBaseline()
	meanwhile.Wait()
	if err != nil {
		return l, err
	}
	if compare != nil {
		var snapshot *tree.Snapshot
		if snapshot, l.Problem = whole(); l.Problem == nil {
			l.difference = compare(snapshot.Manifest)
			l.checkFiles()
		}
	}
	return l, l.loadHandovers(whole)
}

func withoutConfiguration(changes []baseline.Change) []baseline.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c baseline.Change) bool { return baseline.IsConfiguration(c.Path) })
}

// loadBaseline returns nil if there is nothing to compare with, or no need to.
func (l *Look) loadBaseline() (compare func(manifest []byte) *baseline.Difference, err error) {
	if !l.compares() {
		return nil, nil
	}
	l.Baseline, err = l.Chooser.Choose()
	if unreadable, ok := errors.AsType[*baseline.Error](err); ok {
		l.Problem, err = unreadable, nil
	}
	if l.Baseline == nil || err != nil {
		return nil, err
	}
	return l.Baseline.Load(l.Project, l.Ledger)
}

func (l *Look) checkFiles() {
	l.changes = withoutConfiguration(l.difference.Changes)
	if l.settings().Mode(contract.GuardedFiles) != contract.Off {
		l.ofFiles = append(l.ofFiles, guard.Guard{Contract: l.Contract, Difference: l.difference, Ignored: l.listing.Ignored()}.Check())
	}
	if l.settings().Mode(contract.Ratchets) != contract.Off {
		l.ofFiles = append(l.ofFiles, integrity.Suppressions(l.changes))
	}
	l.Problem = l.difference.Err()
}

// IsIdle reports whether no check is on.
func (l *Look) IsIdle() bool {
	return !l.compares() && len(l.held.Files) == 0
}

func (l *Look) compares() bool { return l.settings().NeedsBaseline() || l.AlwaysCompare }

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

// checksOf lists what is to be done after a verifier's run.
func (l *Look) checksOf(v *contract.Verifier) []string {
	checks := checksAfter(l.Contract, v)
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
	d := verify.Details{Tests: !l.IsIdle(), LinesOf: map[string]bool{}, MayRewrite: l.judgesRewrites()}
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

// EditedTests returns the changes to the tests' and guarded files that the baseline has, and to new hooks.
func (l *Look) EditedTests() []baseline.Change {
	return slices.DeleteFunc(slices.Clone(l.changes), func(c baseline.Change) bool {
		guarded := slices.ContainsFunc(l.ofFiles, func(r integrity.Result) bool {
			return r.Check == contract.GuardedFiles && slices.ContainsFunc(r.Findings, func(f integrity.Finding) bool { return f.File == c.Path && !f.Advisory })
		})
		return !guarded && (c.Before == nil || !l.layout().IsTest(c.Path))
	})
}

// isReplayed reports whether a replay takes back the change to a file. A test that moved, unchanged, with its whole folder stays with its code.
func (l *Look) isReplayed(file string) bool {
	if l.carried == nil {
		l.carried = map[string]bool{}
		gone := map[string]string{}
		for _, c := range l.changes {
			if c.After == nil && !l.difference.Lasts(path.Dir(c.Path)) {
				gone[c.Before.Sum+path.Base(c.Path)] = c.Path
			}
		}
		for _, c := range l.changes {
			if c.Before == nil && gone[c.After.Sum+path.Base(c.Path)] != "" && !l.difference.Had(path.Dir(c.Path)) {
				l.carried[c.Path], l.carried[gone[c.After.Sum+path.Base(c.Path)]] = true, true
			}
		}
		// Unless all of a folder's tests went along, they go back together.
		for _, c := range l.changes {
			if l.layout().IsTest(c.Path) && !l.carried[c.Path] && (c.After == nil && !l.difference.Lasts(path.Dir(c.Path)) || c.Before == nil && l.carriedTo(path.Dir(c.Path))) {
				clear(l.carried)
			}
		}
	}
	return l.layout().IsTest(file) && !l.carried[file]
}

func (l *Look) carriedTo(dir string) bool {
	for file := range l.carried {
		if strings.HasPrefix(dir+"/", path.Dir(file)+"/") {
			return true
		}
	}
	return false
}
