// Package integrity finds the signs of a gamed test suite. It is pure: package
// inspect runs what must be run, and hands it the results.
//
//	guard      the files that configure tests and linters
package integrity

import (
	"proctor/internal/ledger"
)

// A Result is what one check found.
type Result struct {
	Check    string      `json:"check"`
	Verifier string      `json:"verifier,omitempty"`
	Summary  string      `json:"summary"`
	Findings []Finding   `json:"findings,omitempty"`
	Trial    ledger.Hash `json:"trial,omitempty"` // the entry of the run behind it

	// Handover is set if the tree was compared with what a person handed over, in place of the baseline.
	Handover ledger.Hash `json:"handover,omitempty"`
}

// A Finding is one thing that is amiss.
type Finding struct {
	Subject string `json:"subject"` // a test, a file or a metric
	Message string `json:"message"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`

	// Next is the step to take, where the check's usual one would mislead.
	Next string `json:"next,omitempty"`

	// Content is what an approval is bound to. A finding without it can't be approved.
	Content ledger.Hash `json:"content_sha256,omitempty"`
	// Related are the changed files that a person should see before approving.
	Related  []string `json:"related,omitempty"`
	Advisory bool     `json:"advisory,omitempty"` // it never blocks
	Approved string   `json:"approved,omitempty"` // by whom, if it is

	// Edit shows what was done to a test, as the hunks of a diff.
	Edit string `json:"edit,omitempty"`
	// Requested marks a change that a person made before the agent began. It blocks only in CI, which can't know that.
	Requested bool `json:"requested,omitempty"`
}

func (f Finding) String() string { return f.Subject + ": " + f.Message }
