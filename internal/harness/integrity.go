package harness

import (
	"sync"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/consent"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/inspect"
	"proctor/internal/harness/session"
	"proctor/internal/harness/tree"
)

func (h *Harness) chooser() baseline.Chooser {
	return baseline.Chooser{Project: h.Project, Ledger: h.Ledger, Base: h.Base, AgentWrote: h.agentWrote()}
}

// agentWrote returns what tells whether a confined agent ran at a time. It reads the history when it is first asked.
func (h *Harness) agentWrote() func(at int64) bool {
	// A history that can't be read fails the ledger's next use anyway.
	history := sync.OnceValues(func() (session.History, error) { return session.HistoryOf(h.Ledger, h.Project) })
	return func(at int64) bool {
		spans, _ := history()
		return spans.AgentWrote(at)
	}
}

func (h *Harness) inspector() inspect.Inspector {
	return inspect.Inspector{Project: h.Project, Ledger: h.Ledger, Contract: h.Contract, Chooser: h.chooser(), Progress: h.Progress}
}

func (g *gatherer) look() (*inspect.Look, error) { return g.lookWith(g.inspector()) }

func (g *gatherer) lookWith(inspector inspect.Inspector) (*inspect.Look, error) {
	return inspector.Look(g.listing, func() (*tree.Snapshot, error) { return g.snapshot(tree.Watch{}) })
}

func (h *Harness) consentRules() consent.Rules {
	return consent.Rules{Approvers: h.Contract.Approvers, Independent: h.Base != ""}
}

// integrity adds the checks that go with the gate's verifiers.
func (g *gatherer) integrity(look *inspect.Look) (err error) {
	var fresh []*evidence.Evidence
	for _, id := range g.Contract.VerifierIDs() {
		if g.facts.IsFresh(id) {
			v, facts := g.Contract.Verifier(id), g.facts.Verifiers[id]
			facts.ExitCodeOnly, facts.Unchecked = g.Contract.ByExitCode(v), look.Unchecked(v)
			g.facts.Verifiers[id] = facts
			fresh = append(fresh, facts.Evidence)
		}
	}
	g.facts.Baseline = look.Baseline
	g.facts.Integrity, err = look.Standings(fresh, g.consentRules())
	return err
}
