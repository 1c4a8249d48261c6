package harness

import (
	"context"
	"slices"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/tree"
	"proctor/internal/harness/verify"
	"proctor/internal/ledger"
	"proctor/internal/project"
)

// CurrentPhase is "" under the standing gate, or a contract that can't be read.
func CurrentPhase(o Options) string {
	c, _, err := ReadContract(o.Project)
	if err != nil || len(c.Phases) == 0 {
		return ""
	}
	at, _ := (&Harness{Options: o, Contract: c}).anyPosition() // the ledger's next use reports its fault
	return at.Scope.Phase
}

func anyTree(o Options) *tree.Tree {
	if c, _, err := ReadContract(o.Project); err == nil {
		return (&Harness{Options: o, Contract: c}).newTree()
	}
	return tree.New(o.Project, nil)
}

// TreeHash is the hash of the whole tree's content, or "" if it has none.
func TreeHash(o Options) ledger.Hash { return hashOf(anyTree(o)) }

// QuickHash is TreeHash, trusting file metadata. It may miss a change.
func QuickHash(o Options) ledger.Hash {
	t := anyTree(o)
	defer t.TrustMetadata()()
	return hashOf(t)
}

func hashOf(t *tree.Tree) ledger.Hash {
	if whole, err := t.List().Snapshot(tree.Watch{}); err == nil {
		return whole.Hash
	}
	return ""
}

// Refresh runs those of the gate's verifiers that have no fresh evidence, and says where things then stand.
func (h *Harness) Refresh(ctx context.Context) (*Status, error) {
	at, err := h.Position()
	if err != nil {
		return nil, err
	}
	_, facts, err := h.evaluate(at, h.newTree())
	if err != nil {
		return nil, err
	}
	var stale []string
	for _, id := range h.verifiersAt(at) {
		outdated := slices.ContainsFunc(h.Contract.WithNeeds([]string{id}), func(v *contract.Verifier) bool { return isOutdated(facts, v.ID) })
		if outdated && h.mayRun(id) && verify.Applies(h.Project, h.Contract.Verifier(id)) {
			stale = append(stale, id)
		}
	}
	if len(stale) > 0 {
		if _, err := h.run(ctx, at, h.newTree(), stale); err != nil {
			return nil, err
		}
	}
	return h.Status(false)
}

func (h *Harness) mayRun(id string) bool {
	return !h.Confined || !slices.ContainsFunc(h.Contract.WithNeeds([]string{id}), func(v *contract.Verifier) bool { return !v.Confined() })
}

func isOutdated(facts gate.Facts, id string) bool {
	return !facts.IsFresh(id) || slices.ContainsFunc(facts.Integrity, func(s gate.Standing) bool { return s.Verifier == id && s.Wait != "" })
}

// GateAtCommit judges some verifiers' checks by their runs on a commit. It opens nothing. Checks that it can't judge are pending.
func (h *Harness) GateAtCommit(ctx context.Context, commit project.ObjectID, ids []string) (result gate.Result, err error) {
	at, err := h.Position()
	if err != nil {
		return result, err
	}
	// An audit or a review has no past to run, and an agent may start nothing unconfined.
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !h.Contract.Verifier(id).IsCommand() || !h.mayRun(id) })
	runner, unlock, err := h.runner(at, h.newTree())
	if err != nil {
		return result, err
	}
	defer unlock()
	g := h.gather(at, runner.Tree)
	inspector := g.inspector()
	inspector.Chooser.Base, inspector.AlwaysCompare = commit, true
	look, err := g.lookWith(inspector)
	if err != nil {
		return result, err
	}
	defer look.Close()
	past, err := look.PastRuns(ctx, runner, ids)
	for id, e := range past {
		e.Scope, e.ValidUntil = at.Scope, ""
		g.facts.Verifiers[id] = gate.Verifier{Definition: e.Definition, Tree: e.Tree, Evidence: e}
	}
	current, always := h.gateAt(at)
	checks := slices.DeleteFunc(slices.Concat(current.Checks, always), func(c contract.Check) bool { return c.Verifier == "" })
	return gate.Evaluate(contract.Gate{Checks: checks}, nil, g.facts), err
}
