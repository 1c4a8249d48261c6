package drive

import (
	"slices"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/gate"
)

// isLastAgentsPhase reports whether an agent works here and in no later phase. An earlier one may find its part done.
func (d *driver) isLastAgentsPhase() bool {
	phase := d.at.Phase()
	if needsNoAgent(phase) {
		return false
	}
	var seen []*contract.Phase
	for phase != nil && len(phase.Next) > 0 && !slices.Contains(seen, phase) {
		seen = append(seen, phase)
		phase = d.h.Contract.Phase(phase.Next[0])
		if phase != nil && !needsNoAgent(phase) {
			return false
		}
	}
	return true
}

// isIdle reports whether the run has nothing to show. A person's change counts only if the run stopped for want of it.
func (d *driver) isIdle() (bool, error) {
	if len(d.Attempts) == 0 {
		return false, nil
	}
	now, err := d.h.Snapshot()
	if err != nil {
		return false, err
	}
	changed := slices.ContainsFunc(d.Attempts, func(a *Attempt) bool { return a.Before != a.After })
	gaveUp := slices.ContainsFunc(d.Attempts, func(a *Attempt) bool { return a.Outcome == Blocked })
	wasRed := slices.ContainsFunc(d.Verdicts, (*Verdict).isRed)
	return now.Hash == d.Attempts[0].Before || !changed && !gaveUp && !wasRed, nil
}

// endIdle leaves the phase where it is, so that a resumed run starts its agent again.
func (d *driver) endIdle(a *Attempt, g *gate.Result) (*End, error) {
	if a == nil {
		return nil, nil
	}
	v := &Verdict{Phase: d.at.Scope.Phase, Idle: true, Summary: "the agent changed nothing", Gate: g.Brief()}
	if err := d.record(v); err != nil {
		return nil, err
	}
	return &End{
		Reason: Unchanged,
		Detail: "the agent changed nothing, so the gate's pass says nothing of the task",
		said:   d.lastWords(a),
		Next:   "write a test that fails without the work, or " + d.resume() + " tries again",
	}, nil
}
