package harness

import (
	"io"

	"proctor/internal/gate/handover"
	"proctor/internal/harness/inspect"
	"proctor/internal/harness/session"
	"proctor/internal/harness/workflow"
)

func handOverTests(o Options) error {
	turn := handover.UnderHook
	if o.underExec {
		turn = handover.UnderExec
	}
	return withQuickLook(o, func(look *inspect.Look) error { return look.Begin(turn) })
}

// AgentWorksOn is for an agent that began earlier and has not rested. Another agent in the
// same checkout may have, and what has changed since then is still no person's work.
func AgentWorksOn(o Options) error { return withQuickLook(o, (*inspect.Look).Resume) }

func takeBackTests(o Options) error {
	history, err := session.HistoryOf(o.Ledger, o.Project)
	if err != nil || history.IsRunning() {
		return err // the last of several confined agents ends their turn
	}
	return withQuickLook(o, func(look *inspect.Look) error {
		if o.underExec && o.InsideAgent && look.Turn() == handover.UnderHook {
			return nil // the agent that called `exec` works on
		}
		return look.Rest()
	})
}

// withQuickLook trusts file metadata, since it comes with every prompt. All content that is kept is hashed again.
func withQuickLook(o Options, use func(*inspect.Look) error) error {
	c, _, invalid := ReadContract(o.Project)
	// The hooks of a confined agent speak from within the turn that `exec` began.
	if invalid != nil || o.Confined || !c.Integrity.NeedsBaseline() {
		return nil //nolint:nilerr // the gate reports the contract
	}
	o.Progress = io.Discard
	h := &Harness{Options: o, Contract: c}
	t := h.newTree()
	defer t.TrustMetadata()()
	look, err := h.gather(workflow.Position{}, t).look()
	if err != nil {
		return err
	}
	defer look.Close()
	return use(look)
}
