package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"proctor/internal/harness/evidence"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/session"
	"proctor/internal/harness/tree"
	"proctor/internal/harness/verify"
	"proctor/internal/harness/workflow"
	"proctor/internal/ledger"
	"proctor/internal/project/config"
)

// A Verification is the outcome of `proctor verify`.
type Verification struct {
	Considered int                 `json:"considered"`
	Ran        []evidence.Evidence `json:"ran"`
	Passed     bool                `json:"passed"` // something ran, and nothing failed

	// Gate is how the gate looks after these runs. It moves nothing.
	Gate *gate.Result `json:"gate,omitempty"`
}

// Verify runs the named verifiers; with none, all or the current gate's.
func (h *Harness) Verify(ctx context.Context, ids []string, all bool) (*Verification, error) {
	at, err := h.Position()
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		if h.Contract.Verifier(id) == nil {
			return nil, RefusedError(fmt.Sprintf("the contract has no verifier %q; %s", id, config.Choose(id, h.Contract.VerifierIDs())))
		}
	}
	if all {
		ids = h.Contract.VerifierIDs()
	} else if len(ids) == 0 {
		ids = h.verifiersAt(at)
	}
	if len(ids) == 0 {
		return nil, errors.New("the current gate names no verifier; see `proctor status` for what it needs, or use --all")
	}
	t := h.newTree()
	v, err := h.run(ctx, at, t, ids)
	if err != nil {
		return nil, err
	}
	result, _, err := h.evaluate(at, t)
	v.Gate, v.Passed = &result, v.Passed && result.Sound()
	return v, err
}

// verifiersAt lists the verifiers that the gate at a position relies on.
func (h *Harness) verifiersAt(at workflow.Position) []string {
	if at.Phase() == nil && h.Contract.Gate == nil {
		return h.Contract.VerifierIDs() // those that don't apply are shown as skipped
	}
	current, always := h.gateAt(at)
	var ids []string
	for _, check := range slices.Concat(current.Checks, always) {
		if check.Verifier != "" && !slices.Contains(ids, check.Verifier) {
			ids = append(ids, check.Verifier)
		}
	}
	return ids
}

func (h *Harness) run(ctx context.Context, at workflow.Position, t *tree.Tree, ids []string) (*Verification, error) {
	if err := h.RequireSandbox(); err != nil {
		return nil, err
	}
	for _, v := range h.Contract.WithNeeds(ids) {
		if h.Confined && !v.Confined() {
			return nil, RefusedError(fmt.Sprintf("verifier %s has confine: false, so it would run an agent's code outside the sandbox; name the others, and have a person run it", v.ID))
		}
		if err := h.RequireHosts("verifier "+v.ID, v.Network); err != nil && verify.Applies(h.Project, v) {
			return nil, err
		}
	}
	runner, unlock, err := h.runner(at, t)
	if err != nil {
		return nil, err
	}
	defer unlock()
	h.BackOff(ctx, at)
	ran, err := h.runAndInspect(ctx, at, runner, ids)
	has := func(status string) bool {
		return slices.ContainsFunc(ran, func(e evidence.Evidence) bool { return e.Status == status })
	}
	return &Verification{Considered: len(ran), Ran: append([]evidence.Evidence{}, ran...), Passed: has(evidence.OK) && !has(evidence.Error)}, err
}

// runner holds a lock, since two runs in one tree would overwrite each other's reports and installs.
func (h *Harness) runner(at workflow.Position, t *tree.Tree) (r verify.Runner, unlock func(), err error) {
	unlock, err = h.Ledger.Lock("verify "+at.Scope.Worktree, func() { fmt.Fprintln(h.Progress, "Waiting for another verification of this tree to end...") })
	if err != nil {
		return r, nil, err
	}
	history, err := session.HistoryOf(h.Ledger, h.Project)
	if err != nil {
		unlock()
		return r, nil, err
	}
	confinement := verify.Confinement{AgentWrote: history.AgentWrote}
	for _, agent := range h.Boundary.Agents {
		confinement.Distrusted = append(confinement.Distrusted, agent.Outside.Resolved(h.Getenv("HOME")).Write...)
	}
	return verify.Runner{Confinement: confinement, Project: h.Project, Ledger: h.Ledger, Contract: h.Contract, Tree: t, Auditor: h.Auditor,
		Ignored: h.keeper(),
		Scope:   at.Scope, Environ: h.Environ, Output: h.Progress, Definitions: h.definitions, Programs: h.programs, Baseline: h.chooser().Choose}, unlock, nil
}

func (h *Harness) runAndInspect(ctx context.Context, at workflow.Position, runner verify.Runner, ids []string) ([]evidence.Evidence, error) {
	before, err := h.gather(at, runner.Tree).look()
	if err != nil {
		return nil, err
	}
	defer before.Close()
	runner.Details = before.Details()
	ran, err := runner.Run(ctx, ids)
	if err != nil || before.IsIdle() || ctx.Err() != nil {
		return ran, err
	}
	after, err := h.gather(at, runner.Tree).look() // an unconfined setup may have changed the tree
	if err != nil {
		return ran, err
	}
	defer after.Close()
	return ran, after.Inspect(ctx, runner, before, ran)
}

// BackOff waits out the delay that the last failure's class asked for.
func (h *Harness) BackOff(ctx context.Context, at workflow.Position) {
	until, _ := time.Parse(ledger.TimeLayout, at.State.NotBefore)
	if wait := until.Sub(h.Ledger.Now()); wait > 0 {
		fmt.Fprintf(h.Progress, "Backing off for %v after the last failure...\n", wait.Round(time.Millisecond))
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}
