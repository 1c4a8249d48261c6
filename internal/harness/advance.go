package harness

import (
	"context"
	"errors"
	"fmt"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/workflow"
	"proctor/internal/ledger"
)

// A Move is a sealed decision, in the shape of psh's CI report.
type Move struct {
	Decision    string      `json:"decision"`
	From        *string     `json:"from"`
	To          *string     `json:"to"`
	EventID     ledger.Hash `json:"event_id"`
	RetriesUsed int         `json:"retries_used"`
	RetrySpent  bool        `json:"retry_spent"`
	Status      string      `json:"status"`
	Verdict     string      `json:"verdict,omitempty"`
	Opened      bool        `json:"opened"`
}

// Confirm shows a person what is about to happen, and returns an error unless they agree.
type Confirm func(description string) error

// A Human is a person about to set a result or a rule aside.
type Human struct {
	Actor   string
	Reason  string
	Confirm Confirm
}

// Advance evaluates the gate on the tree's content and acts on the result. to
// chooses among the phase's next.
func (h *Harness) Advance(to string) (*Move, *gate.Result, error) {
	var result gate.Result
	move, err := h.transition(workflow.TypeTransition, "", func(at workflow.Position) (t workflow.Transition, err error) {
		if at.Phase() == nil && h.Contract.Gate == nil && (h.Contract.IsPsh() || len(h.Contract.Phases) > 0) {
			return t, errors.New("there is no phase to advance from. `proctor ci` evaluates the standing gate, and `proctor cycle` starts finished phases again")
		}
		h.BackOff(context.Background(), at)
		t, result, err = h.decide(at, to)
		return t, err
	})
	return move, &result, err
}

func (h *Harness) decide(at workflow.Position, choice string) (workflow.Transition, gate.Result, error) {
	to, err := at.Destination(choice)
	if err != nil {
		return workflow.Transition{}, gate.Result{}, err
	}
	result, facts, err := h.evaluate(at, h.newTree())
	t := at.Decide(result, to, facts.Now)
	if t.Opened() {
		t.Approved = approvedFiles(facts)
	}
	return t, result, err
}

func approvedFiles(facts gate.Facts) (files []string) {
	for subject, a := range facts.Approvals {
		if a.IsFile {
			files = append(files, subject)
		}
	}
	return files
}

// Force passes the current phase on a person's word.
func (h *Harness) Force(choice string, person Human) (*Move, *gate.Result, error) {
	var result gate.Result
	move, err := h.transition(workflow.TypeOverride, person.Actor, func(at workflow.Position) (t workflow.Transition, err error) {
		if at.Phase() == nil {
			return t, errors.New("there is no phase to force. The standing gate can't be overridden: fix what is red, or change the contract and approve it")
		}
		to, err := at.Destination(choice)
		if err != nil {
			return t, err
		}
		var facts gate.Facts
		if result, facts, err = h.evaluate(at, h.newTree()); err != nil {
			return t, err
		}
		description := fmt.Sprintf("This passes phase %s without its gate, and marks it %s for good.", at.Scope.Phase, workflow.Overridden)
		for _, check := range result.Checks {
			if !check.Passed {
				description += fmt.Sprintf("\n  set aside: %s: %s", check.Label, check.Reason)
			}
		}
		t = at.Force(result, to, person.Reason)
		t.Approved = approvedFiles(facts)
		return t, person.Confirm(description)
	})
	return move, &result, err
}

// Exhaust holds the phase, as a failure class asks when its retries are spent.
func (h *Harness) Exhaust(class contract.FailureClass, reason string) (*Move, error) {
	return h.transition(workflow.TypeTransition, "", func(at workflow.Position) (workflow.Transition, error) { return at.Exhaust(class, reason), nil })
}

// Release lifts an escalation or a halt.
func (h *Harness) Release(person Human) (*Move, error) {
	return h.transition(workflow.TypeTransition, person.Actor, func(at workflow.Position) (t workflow.Transition, err error) {
		if at.State.Hold == "" || at.Phase() == nil {
			return t, errors.New("nothing is escalated; see `proctor status`")
		}
		t = at.Release(person.Reason)
		return t, person.Confirm(fmt.Sprintf("Phase %s is %s. This gives it its retries back; work resumes at %s, and the gate must still pass.", at.Scope.Phase, at.State.Hold, t.To))
	})
}

// Cycle starts the phases again.
func (h *Harness) Cycle(person Human) (*Move, error) {
	unlock, at, err := h.lockPosition(h.anyPosition)
	if err != nil {
		return nil, err
	}
	defer unlock()
	description := fmt.Sprintf("This starts cycle %d at phase %s.", at.Scope.Cycle+1, h.Contract.Entry)
	switch {
	case len(h.Contract.Phases) == 0:
		return nil, errors.New("this contract has no phases to start again; its standing gate always applies")
	case at.Scope.Phase != "" && person.Reason == "":
		return nil, fmt.Errorf("phase %s is unfinished; to abandon it, give --reason", at.Scope.Phase)
	case at.Scope.Phase != "":
		description += fmt.Sprintf(" The unfinished phase %s is abandoned.", at.Scope.Phase)
	}
	if err := person.Confirm(description); err != nil {
		return nil, err
	}
	return h.seal(workflow.TypeTransition, person.Actor, at, at.Cycle(person.Reason))
}

// transition decides and seals under a lock, so that two callers can't both
// move on from one phase.
func (h *Harness) transition(entryType, actor string, decide func(workflow.Position) (workflow.Transition, error)) (*Move, error) {
	unlock, at, err := h.lockPosition(h.Position)
	if err != nil {
		return nil, err
	}
	defer unlock()
	t, err := decide(at)
	if err != nil {
		return nil, err
	}
	return h.seal(entryType, actor, at, t)
}

func (h *Harness) lockPosition(read func() (workflow.Position, error)) (unlock func(), at workflow.Position, err error) {
	unlock, err = h.Ledger.Lock("workflow "+h.Project.Worktree(), func() { fmt.Fprintln(h.Progress, "Waiting for another change of phase to end...") })
	if err != nil {
		return nil, at, err
	}
	if at, err = read(); err != nil {
		unlock()
	}
	return unlock, at, err
}

func (h *Harness) seal(entryType, actor string, at workflow.Position, t workflow.Transition) (*Move, error) {
	t.Reason = h.Ledger.Redactor.String(t.Reason)
	if t.Gate != nil {
		t.Gate = t.Gate.Brief()
	}
	entries, err := h.Ledger.Append(ledger.Record{Type: entryType, Actor: actor, Body: t})
	if err != nil {
		return nil, err
	}
	return &Move{Decision: t.Decision, From: orNil(t.Phase), To: orNil(t.To), EventID: entries[0].Ref.Hash, RetriesUsed: t.Retries,
		RetrySpent: t.Retries > at.State.Retries[t.Phase], Status: t.Status, Verdict: t.Verdict, Opened: t.Opened()}, nil
}

func orNil(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// HoldAdvice says how a person ends an escalation or a halt.
const HoldAdvice = "it holds until a person runs `proctor approve " + contract.SubjectEscalation + " --reason TEXT`, `proctor advance --force --reason TEXT` or `proctor cycle --reason TEXT`"
