package harness

import (
	"context"

	"proctor/internal/harness/evidence"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/workflow"
	"proctor/internal/ledger"
)

// typeEvaluated is the entry of a gate that was judged without moving a phase.
const typeEvaluated = "gate.evaluated"

type evaluation struct {
	evidence.Scope
	Gate *gate.Result `json:"gate"`
}

// CIOptions leave out steps of CI. Neither can turn a red gate green.
type CIOptions struct {
	SkipVerify bool // judge the evidence that is already sealed
	GateOnly   bool // don't move the phase
}

// A CIRun is what CI did. A step that did not happen is nil.
type CIRun struct {
	Phase   *string       `json:"phase"`
	Attempt int           `json:"attempt"`
	Verify  *Verification `json:"verify"`
	Gate    *gate.Result  `json:"gate"`
	Advance *Move         `json:"advance"`
	Hold    string        `json:"hold,omitempty"`
	Passed  bool          `json:"passed"`
}

// CI runs the gate's verifiers, evaluates the gate, and moves the phase if
// there is one. Beside an error it returns the steps that were done.
func (h *Harness) CI(ctx context.Context, o CIOptions) (*CIRun, error) {
	run := &CIRun{Attempt: 1}
	at, err := h.Position()
	if err != nil {
		return run, err
	}
	run.Phase, run.Attempt = orNil(at.Scope.Phase), max(at.Scope.Attempt, 1)
	if !o.SkipVerify {
		if run.Verify, err = h.run(ctx, at, h.newTree(), h.verifiersAt(at)); err != nil {
			return run, err
		}
	}
	if at.Phase() != nil && !o.GateOnly && ctx.Err() == nil {
		move, result, err := h.Advance("")
		if err == nil {
			run.Advance, run.Gate, run.Passed = move, result, move.Opened
			if move.Decision == workflow.Escalated || move.Decision == workflow.Halted {
				run.Hold = move.Decision
			}
		}
		return run, err
	}
	result, _, err := h.evaluate(at, h.newTree())
	if err != nil {
		return run, err
	}
	run.Gate, run.Hold = &result, result.Hold
	_, err = h.Ledger.Append(ledger.Record{Type: typeEvaluated, Body: evaluation{at.Scope, result.Brief()}})
	run.Passed = err == nil && result.Green()
	return run, err
}
