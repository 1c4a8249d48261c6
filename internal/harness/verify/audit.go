package verify

import (
	"context"
	"errors"
	"fmt"
	"time"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/ledger"
	"proctor/internal/project/process"
)

// An Auditor runs the audits that a contract names. It is all that the gate
// knows of the audit job.
type Auditor interface {
	// Describe checks the verifier's target and battery without sending anything.
	Describe(v *contract.Verifier) (AuditDefinition, error)

	// Audit runs it. An error means that it could not start, or not be sealed.
	Audit(ctx context.Context, v *contract.Verifier, revision string, launch process.Launcher) (AuditResult, error)
}

// An AuditDefinition is what an audit verifier means, beyond the contract's words.
type AuditDefinition struct {
	Target  string      // the target's file
	Battery string      // its file or folder; empty if embedded
	Digest  ledger.Hash // of all that decides the result, the system prompt included
	Program bool        // the target is one, which launch must start
	Secrets []string    // credentials that the target's file may hold
}

// An AuditResult is an audit's outcome in a verifier's terms.
type AuditResult struct {
	Run          ledger.Hash // the audit's own entry
	Red          bool
	Inconclusive bool
	Summary      string
	Failed       []string
	Warnings     []string
	Metrics      map[string]float64
	ValidUntil   time.Time // when an acceptance that it relies on expires
}

func (j *job) runAudit(ctx context.Context) error {
	e := &j.evidence
	ctx, cancel := context.WithTimeout(ctx, j.verifier.Timeout())
	defer cancel()
	result, err := j.Auditor.Audit(ctx, j.verifier, string(j.snapshot.Content), j.launcher(targetStep))
	if err != nil {
		return err
	}
	e.AuditRun, e.Metrics, e.Warnings = result.Run, result.Metrics, append(e.Warnings, result.Warnings...)
	e.Failed = result.Failed[:min(len(result.Failed), mostFailedNames)]
	if !result.ValidUntil.IsZero() {
		e.ExpireBy(result.ValidUntil)
	}
	switch {
	case result.Red:
		e.Fail(evidence.AuditFailed, result.Summary)
	case result.Inconclusive && errors.Is(ctx.Err(), context.DeadlineExceeded):
		e.Fail(evidence.Timeout, fmt.Sprintf("timed out after %v; verify again to resume, or raise timeout_s", j.verifier.Timeout()))
	case result.Inconclusive && ctx.Err() != nil:
		e.Fail(evidence.Interrupted, "proctor was stopped; verify again to resume")
	case result.Inconclusive:
		e.Fail(evidence.AuditUnfinished, result.Summary)
	}
	return nil
}
