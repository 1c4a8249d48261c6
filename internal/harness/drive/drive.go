// Package drive is `proctor run`: it starts an agent confined, judges the gate once the agent
// has exited, and starts it again until the gate opens or there is a reason to stop.
//
// Each step is sealed before the next begins, and the next is chosen from the sealed
// ones alone. So resuming after a crash is the same loop.
package drive

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"proctor/internal/cost"
	"proctor/internal/harness"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/journal"
	"proctor/internal/harness/socket"
	"proctor/internal/harness/tree"
	"proctor/internal/harness/workflow"
	"proctor/internal/ledger"
	"proctor/internal/project/disk"
)

// A Client is a coding agent that proctor knows how to start.
type Client interface {
	Headless(model string, more []string) (argv, env []string)
	// Spent takes what the client has printed.
	Spent(getenv func(string) string, output io.Reader) (session string, used cost.Models)
}

// A Watcher is told of the run as it goes.
type Watcher interface {
	Note(text string)
	Began(a *Attempt, log string)
	Spent(soFar cost.Spend) // from another goroutine, while the agent works
	Ended(a *Attempt)
	Judged(v *Verdict)
}

// Options are what a run works with.
type Options struct {
	harness.Options
	Prices  cost.Prices
	Client  func(name string) Client
	Serve   func(agent string) socket.Handler
	Watcher Watcher

	MayRevert func(paths []string) bool // see sandbox.Spec
}

type driver struct {
	Options
	*Run
	task  string // as it was given; the run's is redacted
	began time.Time

	// These are read again before each step.
	h      *harness.Harness
	at     workflow.Position
	budget contract.Budget
}

// NewID names a run.
func NewID() string { return strings.ToLower(rand.Text()[:8]) }

// Begin runs a new task. Beside an error there may be a run. Like Resume, it needs harness.TakeTurn first.
func Begin(ctx context.Context, o Options, id string, start Start) (*Run, error) {
	d := &driver{Options: o, Run: newRun(), task: start.Task}
	d.ID, d.Start = id, start
	d.Task, d.Root = o.Ledger.Redactor.String(start.Task), o.Project.Root
	return d.drive(ctx, typeStarted)
}

// Resume goes on with a run, in its own worktree.
func Resume(ctx context.Context, o Options, id string, choices Choices) (*Run, error) {
	d := &driver{Options: o, Run: &Run{ID: id, Start: Start{Choices: choices}}}
	return d.drive(ctx, typeResumed)
}

// claim keeps two runs, or a run and a restore, out of one tree.
func claim(o harness.Options) (release func(), err error) {
	dir := o.Project.State("runs", "lock-"+ledger.Sum([]byte(o.Project.Root)).Short())
	if err := disk.MakeDir(dir); err != nil {
		return nil, fmt.Errorf("cannot write to proctor's home: %w; free some space", err)
	} else if release = disk.Claim(dir); release == nil {
		return nil, harness.RefusedError("another run is at work in this tree; wait for it, or give --worktree")
	}
	return release, nil
}

func (d *driver) drive(ctx context.Context, opening string) (*Run, error) {
	release, err := claim(d.Options.Options)
	if err != nil {
		return nil, err
	}
	defer release()
	if choices := d.Choices; opening == typeResumed { // read under the lock
		if d.Run, err = Find(d.Ledger, d.ID, ""); err != nil {
			return nil, err
		}
		if d.Task == "" {
			return nil, refused("the task of run %s was pruned; start a new run, which finds the files as they are", d.ID)
		}
		d.Choices, d.task, d.Root = choices.over(d.Choices), d.Task, d.Project.Root
	}
	d.began = time.Now().Add(-time.Duration(d.ElapsedMS) * time.Millisecond)
	if err := d.load(); err != nil {
		return nil, err
	} else if err := d.checkPlans(); err != nil {
		return nil, err
	} else if err := sealKilled(d.Options, d.h, d.ID); err != nil {
		return nil, err
	} else if err := d.sealStart(opening); err != nil {
		return nil, err
	}
	if opening == typeStarted && d.at.Phase() == nil && len(d.h.Contract.Phases) > 0 {
		d.Watcher.Note("The phases are finished, so only the standing gate judges this task. `proctor cycle` starts them again.")
	}
	end, err := d.loop(ctx)
	if errors.As(err, new(*ledger.CompromisedError)) {
		return nil, err
	} else if err != nil {
		end = &End{Reason: Failed, Detail: d.Ledger.Redactor.String(fmt.Sprintf("%.2000s", err)), Next: "see to that, then " + d.resume()}
	}
	return d.Run, cmp.Or(err, d.finish(end))
}

func (d *driver) sealStart(entryType string) (err error) {
	body := startBody{heading: d.heading(), Start: d.Start}
	body.Task = ""
	if body.Prompt, err = d.Ledger.PutLog(strings.NewReader(d.Task)); err != nil {
		return err
	}
	var excludes string
	if entryType == typeStarted && d.Project.Repo != nil {
		excludes = tree.Excludes(d.Project.Repo)
	}
	if excludes != "" {
		if body.Excludes, err = d.Ledger.Put(d.Ledger.Redactor.Names().Clean([]byte(excludes))); err != nil {
			return err
		}
	}
	return d.seal(entryType, body, body.Prompt, body.Excludes)
}

func (d *driver) sealEnd(end *End) (err error) {
	if end.said != "" {
		if end.LastWords, err = d.Ledger.PutLog(strings.NewReader(end.said)); err != nil {
			return err
		}
	}
	err = d.seal(journal.TypeRunEnded, struct {
		heading
		*End
	}{d.heading(), end}, end.Tree, end.LastWords)
	d.Detail = journal.WithLastWords(d.Detail, end.said)
	return err
}

func (d *driver) load() error {
	h, err := harness.Open(d.Options.Options)
	if err != nil {
		return err
	}
	d.h, d.budget = h, d.Choices.over(Choices{Budget: h.Contract.Budget}).Budget
	d.at, err = h.Position()
	return err
}

func (d *driver) place() Place { return Place{d.at.Scope, d.at.State.Retries[d.at.Scope.Phase]} }

func (d *driver) heading() heading {
	return heading{d.ID, d.Project.Worktree(), time.Since(d.began).Milliseconds()}
}

func (d *driver) seal(entryType string, body any, blobs ...ledger.Hash) error {
	return d.append(ledger.Record{Type: entryType, Body: body, Blobs: blobs})
}

func (d *driver) append(records ...ledger.Record) error {
	entries, err := d.Ledger.Append(records...)
	for _, e := range entries[:min(len(entries), len(records))] {
		err = cmp.Or(err, d.apply(e))
	}
	return err
}

func (d *driver) resume() string { return "`proctor run --resume " + d.ID + "`" }

var errOutOfTime = errors.New("out of time")

func (d *driver) loop(ctx context.Context) (end *End, err error) {
	if limit := d.budget.Duration(); limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, d.began.Add(limit), errOutOfTime)
		defer cancel()
	}
	if end, err = d.pickUp(ctx); end != nil || err != nil {
		return end, err
	}
	for end == nil && err == nil {
		if err = d.load(); err == nil {
			end, err = d.step(ctx)
		}
	}
	return end, err
}

// pickUp closes what a crash left open, and sees whether a person has opened the gate meanwhile.
func (d *driver) pickUp(ctx context.Context) (*End, error) {
	a := d.last()
	if a == nil || d.at.State.Hold != "" && a.Outcome != "" && a.Verdict != nil {
		return nil, nil
	} else if a.Outcome == "" {
		if err := d.conclude(Result{Outcome: Interrupted, Exit: -1}); err != nil {
			return nil, err
		}
	}
	if a.Outcome == Blocked {
		if end, err := d.gaveUp(a); end != nil || err != nil {
			return end, err
		} else if now, err := d.h.Snapshot(); err != nil || now.Hash == a.After {
			return nil, err // nobody has done what the agent gave up on, however the gate looks
		}
		return d.judge(ctx, nil)
	} else if a.Outcome != finished {
		return nil, nil // the agent had more to do, however the gate looks
	}
	if steps := d.at.State.History; a.Verdict == nil && a.At != d.place() && len(steps) > 0 {
		// The crash came between the phase's verdict and the run's note of it.
		if err := d.record(&Verdict{Phase: a.At.Phase, Opened: steps[len(steps)-1].Verdict == workflow.Passed}); err != nil {
			return nil, err
		}
	}
	if a.Verdict == nil {
		return d.afterAttempt(ctx, a)
	} else if phase := d.at.Scope.Phase; phase == "" || phase == a.At.Phase && d.at.Scope.Cycle == a.At.Cycle && !a.Verdict.Opened {
		return d.judge(ctx, nil)
	}
	return nil, nil
}

// step is one attempt and its verdict. It returns nil to go on.
func (d *driver) step(ctx context.Context) (*End, error) {
	if hold := d.at.State.Hold; hold != "" && d.at.Phase() != nil {
		return d.held(hold), nil
	} else if needsNoAgent(d.at.Phase()) {
		return d.judge(ctx, &Attempt{})
	}
	if end := d.overBudget(nil); end != nil {
		return end, nil
	} else if d.h.BackOff(ctx, d.at); ctx.Err() != nil {
		return d.cutShort(ctx), nil //nolint:nilerr // an interruption is an end, not an error
	} else if err := d.attempt(ctx); err != nil {
		return nil, err
	}
	return d.afterAttempt(ctx, d.last())
}

// needsNoAgent is true of a phase that only waits for approvals, and names nobody to prepare for them.
func needsNoAgent(p *contract.Phase) bool {
	return p != nil && p.Agent == "" && len(p.Gate.Checks) > 0 && !slices.ContainsFunc(p.Gate.Checks, func(c contract.Check) bool {
		return c.Kind != contract.CheckApproval || strings.ContainsAny(c.Subject, "./")
	})
}

// gaveUp is nil once a person has seen to the agent's reason.
func (d *driver) gaveUp(a *Attempt) (*End, error) {
	block, err := harness.BlockedSince(d.h.Options, a.StartedAt)
	if block == nil {
		return nil, err
	}
	return &End{Reason: Blocked, Detail: "the agent gave up: " + block.Reason, Next: "see to that, run `proctor approve blocked`, then " + d.resume()}, nil
}

func (d *driver) afterAttempt(ctx context.Context, a *Attempt) (*End, error) {
	switch {
	case a.Outcome == Blocked:
		return d.gaveUp(a)
	case ctx.Err() != nil:
		return d.cutShort(ctx), nil //nolint:nilerr // an interruption is an end, not an error
	case a.Outcome == OverBudget:
		return cmp.Or(d.overBudget(nil), d.spent("it ran past its budget", "--budget-tokens")), nil
	case a.Outcome == Fault:
		return d.transient(ctx, d.faults, fmt.Sprintf("the agent exited with %d and changed nothing", a.Exit), d.lastWords(a))
	}
	return d.judge(ctx, a)
}

// transient waits as the contract's class asks after the nth fault in a row, or ends the run if that was the last.
func (d *driver) transient(ctx context.Context, n int, what, said string) (*End, error) {
	class := d.h.Contract.Class(contract.Transient)
	if n > *class.Max {
		end := &End{Reason: Fault, Detail: fmt.Sprintf("try %d failed too: %s", n, what), Next: "see to that, then " + d.resume()}
		end.said = said
		if d.at.Phase() == nil || class.OnExhaustion == contract.Block {
			return end, nil
		}
		end.Next = harness.HoldAdvice + "; then " + d.resume()
		_, err := d.h.Exhaust(class, what)
		return end, err
	}
	wait := workflow.Backoff(class.Retries, n)
	d.Watcher.Note(fmt.Sprintf("Trying again in %v, since %s", wait, journal.WithLastWords(what, said)))
	select {
	case <-time.After(wait):
		return nil, nil
	case <-ctx.Done():
		return d.cutShort(ctx), nil
	}
}

func (d *driver) held(hold string) *End {
	return &End{Reason: NeedsPerson, Detail: fmt.Sprintf("phase %s is %s", d.at.Scope.Phase, hold), Next: harness.HoldAdvice + "; then " + d.resume()}
}

func (d *driver) cutShort(ctx context.Context) *End {
	if errors.Is(context.Cause(ctx), errOutOfTime) {
		return d.spent("the budget of "+d.budget.Time+" is spent", "--budget-time")
	}
	return &End{Reason: Interrupted, Detail: "it was interrupted", Next: d.resume() + " goes on"}
}

func (d *driver) finish(end *End) error {
	end.Green = end.Reason == Green
	if err := d.summarize(end); err != nil {
		d.Watcher.Note("proctor: cannot list what changed: " + err.Error())
	}
	if d.Branch != "" && end.Next != "" { // approvals and phases are each worktree's own
		end.Next = "in " + d.Root + ", " + end.Next
	}
	if err := d.sealEnd(end); err != nil || !end.Green || d.Branch == "" {
		return err
	} else if err := d.commit(); err != nil {
		return fmt.Errorf("the gate is green, but %s lacks the work: %w; see to that, then %s commits it", d.Branch, err, d.resume())
	}
	return nil
}
