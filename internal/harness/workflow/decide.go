package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/gate"
	"proctor/internal/ledger"
)

// A Position is a state under a contract, from which decisions are made.
type Position struct {
	Contract *contract.Contract
	State    *State
	Scope    evidence.Scope
}

// Phase is nil under the standing gate.
func (p Position) Phase() *contract.Phase { return p.Contract.Phase(p.Scope.Phase) }

// stay is the transition that changes nothing.
func (p Position) stay(decision string, result *gate.Result) Transition {
	return Transition{Scope: p.Scope, Decision: decision, To: p.Scope.Phase, ToAttempt: p.Scope.Attempt, Gate: result,
		Retries: p.State.Retries[p.Scope.Phase], Status: p.State.StatusUnder(p.Contract), Hold: p.State.Hold, NotBefore: p.State.NotBefore}
}

// Destination checks the caller's choice among the phase's next; "" means the first.
func (p Position) Destination(choice string) (string, error) {
	var next []string
	if phase := p.Phase(); phase != nil {
		next = phase.Next
	}
	if choice != "" && !slices.Contains(next, choice) {
		return "", fmt.Errorf("%q does not follow this phase; the choices for --to are: %s", choice, cmp.Or(strings.Join(next, ", "), "none"))
	}
	if choice == "" && len(next) > 0 {
		return next[0], nil
	}
	return choice, nil
}

// Decide says what a gate's result does to the workflow. to is a Destination.
func (p Position) Decide(result gate.Result, to string, now time.Time) Transition {
	t := p.stay(Blocked, &result)
	switch {
	case p.Phase() == nil:
		if result.Passed {
			t.Decision = Complete
		}
	case p.State.Hold != "":
		t.Decision = p.State.Hold
	case result.Passed:
		t = p.pass(result, to)
	case result.Failed:
		t = p.fail(result, now)
	}
	return t
}

func (p Position) pass(result gate.Result, to string) Transition {
	t := p.stay(Advanced, &result)
	t.Verdict, t.To, t.ToAttempt, t.Status, t.Hold, t.NotBefore = Passed, to, p.State.attempt(to), InProgress, "", ""
	if to == "" {
		t.Decision, t.Status = Complete, Complete
		if slices.ContainsFunc(p.State.Overrides, func(s Step) bool { return s.Cycle == p.Scope.Cycle }) {
			t.Status = Overridden // a cycle with a forced phase never looks clean
		}
	}
	return t
}

func (p Position) fail(result gate.Result, now time.Time) Transition {
	phase := p.Phase()
	policy := p.Contract.Policy(phase)
	t := p.stay(Blocked, &result)
	t.Retries++
	t.Verdict, t.Status, t.NotBefore = Failed, Blocked, ""
	if t.Retries > *policy.Max {
		t.exhaust(policy)
		return t
	}
	if wait := Backoff(policy.Retries, t.Retries); wait > 0 {
		t.NotBefore = ledger.Timestamp(now.Add(wait))
	}
	switch action := phase.Gate.OnFail.Action; action {
	case contract.Rework:
		p.goBack(&t, action, phase.Gate.OnFail.LoopbackTo)
	case contract.Restart:
		p.goBack(&t, action, p.Contract.Entry)
	}
	return t
}

func (t *Transition) exhaust(class contract.FailureClass) {
	switch t.Verdict, t.Status = Blocked, Blocked; class.OnExhaustion {
	case contract.Escalate:
		t.Decision, t.Hold, t.Status, t.Verdict = Escalated, Escalated, Escalated, Escalated
	case contract.Halt:
		t.Decision, t.Hold = Halted, Halted
	}
}

// Exhaust is for a class's retries that were spent on faults outside the gate.
func (p Position) Exhaust(class contract.FailureClass, reason string) Transition {
	t := p.stay(Blocked, nil)
	t.exhaust(class)
	t.Reason = reason
	return t
}

func (p Position) goBack(t *Transition, decision, to string) {
	t.Decision, t.To, t.ToAttempt, t.Status = decision, to, p.State.attempt(to)+1, InProgress
}

// Backoff is the wait after the nth failure: the nth delay, or 1, 3, 9... seconds.
func Backoff(r contract.Retries, n int) time.Duration {
	if r.Backoff != "exponential" {
		return 0
	}
	if len(r.DelaysMS) > 0 {
		return time.Duration(r.DelaysMS[min(n, len(r.DelaysMS))-1]) * time.Millisecond
	}
	wait := time.Second
	for range n - 1 {
		wait *= 3
	}
	return min(wait, 5*time.Minute)
}

// Force passes the phase whatever its gate says, and marks that for good.
func (p Position) Force(result gate.Result, to, reason string) Transition {
	t := p.pass(result, to)
	t.Decision, t.Verdict, t.Reason = Override, Overridden, reason
	if to == "" {
		t.Status = Overridden
	}
	return t
}

// Release lifts a hold and gives the phase its retries back. Work resumes at
// on_failure.loopback_to, or in place.
func (p Position) Release(reason string) Transition {
	t := p.stay(Released, nil)
	p.goBack(&t, Released, cmp.Or(p.Phase().OnFailure.LoopbackTo, p.Scope.Phase))
	t.Hold, t.Retries, t.Reason = "", 0, reason
	return t
}

// Cycle starts the phases again.
func (p Position) Cycle(reason string) Transition {
	return Transition{Scope: p.Scope, Decision: Cycled, To: p.Contract.Entry, ToAttempt: 1, Status: InProgress, Reason: reason}
}

// Opened reports whether the transition let the work through.
func (t Transition) Opened() bool {
	return t.Decision == Advanced || t.Decision == Complete || t.Decision == Override
}
