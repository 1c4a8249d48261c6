// Package ci speaks to continuous-integration systems: the report that their
// scripts read, and the workflow that runs a scheduled audit.
package ci

import (
	"proctor/internal/harness"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/sandbox"
	"proctor/internal/ledger"
)

// A Report is psh's CI report, with more fields.
type Report struct {
	Type    string  `json:"_type"`
	Version int     `json:"version"`
	Psh     string  `json:"psh"` // proctor's version, where psh put its own
	Phase   *string `json:"phase"`
	Attempt int     `json:"attempt"`
	ledger.Conditions
	Boundary boundary      `json:"boundary"`
	Verify   *verification `json:"verify"`
	Gate     *gate.Result  `json:"gate"`
	Advance  *harness.Move `json:"advance"`
	Hold     string        `json:"hold,omitempty"`
	AuditOK  bool          `json:"audit_ok"` // the ledger is intact
	ExitCode int           `json:"exit_code"`
	Error    string        `json:"error,omitempty"`
}

type boundary struct {
	Mode   string   `json:"mode"` // in psh's words
	Agents []string `json:"agents"`
	Detail string   `json:"detail"`
}

type verification struct {
	Considered int   `json:"considered"`
	Ran        []ran `json:"ran"`
}

type ran struct {
	Verifier   string             `json:"verifier"`
	Status     string             `json:"status"`
	Value      *float64           `json:"value"`
	ExitCode   *int               `json:"exit_code"`
	Error      *string            `json:"error"`
	Reason     string             `json:"reason,omitempty"`
	Method     string             `json:"method,omitempty"`
	Metrics    map[string]float64 `json:"metrics,omitempty"`
	Failed     []string           `json:"failed,omitempty"`
	Warnings   []string           `json:"warnings,omitempty"`
	EvidenceID ledger.Hash        `json:"evidence_id"`
}

// NewReport describes a run, however far it got.
func NewReport(version string, run *harness.CIRun, c ledger.Conditions, agents []string, exitCode int, ledgerIntact bool) Report {
	r := Report{Type: "psh-ci-report", Version: 1, Psh: version, Phase: run.Phase, Attempt: run.Attempt,
		Conditions: c, Gate: run.Gate, Advance: run.Advance, Hold: run.Hold,
		Boundary: boundary{Mode: "mount", Agents: append([]string{}, agents...), Detail: "the kernel enforces it under `proctor exec`"},
		AuditOK:  ledgerIntact, ExitCode: exitCode}
	if c.Sandbox == string(sandbox.Degraded) {
		r.Boundary.Mode, r.Boundary.Detail = "degradado", "forbidden writes are reverted when `proctor exec` ends"
	}
	if run.Verify == nil {
		return r
	}
	r.Verify = &verification{Considered: run.Verify.Considered, Ran: []ran{}}
	for _, e := range run.Verify.Ran {
		line := ran{
			Method: e.Method, Verifier: e.Verifier, Status: e.Status, Value: e.Value, ExitCode: e.ExitCode,
			Metrics: e.Metrics, Failed: e.Failed, Warnings: e.Notes(), EvidenceID: e.ID,
		}
		if e.Error != nil {
			line.Reason, line.Error = e.Error.Reason, new(e.Error.Reason+": "+e.Error.Message)
		}
		r.Verify.Ran = append(r.Verify.Ran, line)
	}
	return r
}
