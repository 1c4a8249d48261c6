package drive

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"proctor/internal/harness"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/handoff"
	"proctor/internal/harness/workflow"
)

// judge verifies and acts on the gate. With no attempt it only looks, and a red gate then spends nothing. It returns nil to go on.
func (d *driver) judge(ctx context.Context, a *Attempt) (*End, error) {
	if d.Branch != "" {
		if err := d.unstagePrivate(); err != nil {
			return nil, err
		}
		if err := stageOverlooked(d.Ledger, d.Run); err != nil {
			return nil, err
		}
	}
	run, end, err := d.verify(ctx)
	if end != nil || err != nil {
		return end, err
	} else if a == nil && run.Gate.Failed {
		return nil, nil
	}
	if run.Passed && d.isLastAgentsPhase() {
		idle, err := d.isIdle()
		if err != nil {
			return nil, err
		}
		if idle {
			return d.endIdle(a, run.Gate)
		}
	}
	g, move := run.Gate, new(harness.Move)
	if move.Opened = run.Passed; d.at.Phase() != nil {
		if move, g, err = d.h.Advance(""); err != nil {
			return nil, err
		}
	}
	v := &Verdict{Phase: d.at.Scope.Phase, Opened: move.Opened, Waits: !move.Opened && !g.Failed, Overridden: move.Status == workflow.Overridden, Gate: g.Brief()}
	if !v.Opened {
		v.Summary, v.Failures = handoff.Describe(*g)
		v.Summary, v.Failures = d.Ledger.Redactor.String(v.Summary), d.Ledger.Redactor.String(v.Failures)
	}
	if err := d.record(v); err != nil {
		return nil, err
	}
	d.Watcher.Judged(v)
	switch {
	case v.Opened:
		return d.afterGreen(g, move.To), nil
	case v.Waits:
		next := "see `proctor status`"
		for _, c := range slices.Backward(g.Checks) {
			if !c.Passed {
				next = cmp.Or(c.Next, next)
			}
		}
		return &End{Reason: NeedsPerson, Detail: "the gate waits: " + v.Summary, Next: next + ", then " + d.resume()}, nil
	}
	return d.afterRed(a, v, move), nil
}

func (d *driver) record(v *Verdict) error {
	return d.seal(typeJudged, struct {
		heading
		*Verdict
	}{d.heading(), v})
}

// verify runs again, with no agent, while an endpoint that a verifier needs gives no answer.
func (d *driver) verify(ctx context.Context) (*harness.CIRun, *End, error) {
	for tries := 1; ; tries++ {
		d.Watcher.Note("Verifying...")
		run, err := d.h.CI(ctx, harness.CIOptions{GateOnly: true})
		if ctx.Err() != nil && (err != nil || !run.Passed) {
			return nil, d.cutShort(ctx), nil //nolint:nilerr // an interruption is an end, not an error
		} else if err != nil {
			return nil, nil, err
		}
		down := slices.IndexFunc(run.Verify.Ran, isOutage)
		if run.Passed || down < 0 || slices.ContainsFunc(run.Verify.Ran, func(e evidence.Evidence) bool { return e.Status == evidence.Error && !isOutage(e) }) {
			return run, nil, nil
		}
		e := run.Verify.Ran[down]
		if end, err := d.transient(ctx, tries, e.Verifier+" reached no verdict: "+e.Error.Message, ""); end != nil || err != nil {
			return nil, end, err
		}
	}
}

func isOutage(e evidence.Evidence) bool {
	return e.Error != nil && (e.Error.Reason == evidence.AuditUnfinished || e.Error.Reason == evidence.ReviewUnfinished)
}

func (d *driver) afterGreen(g *gate.Result, next *string) *End {
	if next == nil {
		return &End{Reason: Green, Detail: g.Qualify("the gate is green")}
	}
	for _, v := range slices.Backward(d.Verdicts) {
		if v.isRed() {
			break
		} else if v.Opened && v.Phase == *next {
			return &End{Reason: NeedsPerson, Detail: "the phases lead back to " + *next + ", and would go round for ever", Next: "choose the way out with `proctor advance --to PHASE`"}
		}
	}
	return nil
}

func (d *driver) afterRed(a *Attempt, v *Verdict, move *harness.Move) *End {
	phase, again := d.at.Phase(), "see to that, then "+d.resume()
	mayPassAlone := phase != nil && phase.OnFailure.Class == contract.Transient
	staysHere := phase == nil || move.To != nil && *move.To == phase.ID
	switch {
	case move.Decision == workflow.Escalated || move.Decision == workflow.Halted:
		end := d.held(move.Decision)
		end.Detail += ": " + v.Summary
		return end
	case move.Verdict == workflow.Blocked:
		return &End{Reason: NeedsPerson, Detail: "phase " + phase.ID + " has no retry left: " + v.Summary, Next: again}
	case a != nil && a.Before == a.After && staysHere && !mayPassAlone:
		return &End{Reason: Unchanged, Detail: "the gate is red, and the attempt changed nothing: " + v.Summary, Next: again}
	case phase == nil && d.budget.Attempts == 0 && d.reds > *d.h.Contract.Class(contract.Quality).Max:
		return &End{Reason: Red, Detail: fmt.Sprintf("the gate was red %d times: %s", d.reds, v.Summary), Next: d.resume() + " tries again"}
	}
	return nil
}
