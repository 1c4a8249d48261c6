package harness

import (
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/workflow"
	"proctor/internal/ledger"
)

// Status is where the work stands.
type Status struct {
	Profile     string          `json:"profile,omitempty"`
	Cycle       int             `json:"cycle"`
	Phase       *string         `json:"phase"`
	PhaseName   string          `json:"phase_name,omitempty"`
	Owner       string          `json:"owner,omitempty"`
	Attempt     int             `json:"attempt"`
	RetriesUsed int             `json:"retries_used"`
	Status      string          `json:"status"`
	Hold        string          `json:"hold,omitempty"`
	Green       bool            `json:"green"`
	Gate        gate.Result     `json:"gate"`
	History     []workflow.Step `json:"history"`
	Overrides   []workflow.Step `json:"overrides"`
	ledger.Conditions

	// Evidence is what the gate's checks looked at, fresh or not.
	Evidence []evidence.Evidence `json:"evidence"`
}

// Status evaluates the gate and moves nothing. If quick, it trusts file
// metadata, and its answer is only advice.
func (h *Harness) Status(quick bool) (*Status, error) {
	at, err := h.Position()
	if err != nil {
		return nil, err
	}
	t := h.newTree()
	if quick {
		defer t.TrustMetadata()()
	}
	result, facts, err := h.evaluate(at, t)
	if err != nil {
		return nil, err
	}
	s := &Status{Profile: h.Contract.Profile, Cycle: at.Scope.Cycle, Phase: result.Phase, Attempt: result.Attempt,
		RetriesUsed: at.State.Retries[at.Scope.Phase], Status: at.State.StatusUnder(h.Contract), Gate: result,
		History: append([]workflow.Step{}, at.State.History...), Overrides: append([]workflow.Step{}, at.State.Overrides...),
		Conditions: h.Ledger.Conditions(), Evidence: []evidence.Evidence{}}
	if phase := at.Phase(); phase != nil {
		s.PhaseName, s.Owner, s.Hold = phase.Name, phase.Owner, at.State.Hold
	}
	s.Green = result.Passed && s.Hold == ""
	for _, id := range h.Contract.VerifierIDs() {
		if e := facts.Verifiers[id].Evidence; e != nil {
			s.Evidence = append(s.Evidence, *e)
		}
	}
	return s, nil
}
