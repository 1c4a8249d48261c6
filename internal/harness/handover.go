package harness

import (
	"io"

	"proctor/internal/gate/handover"
	"proctor/internal/harness/inspect"
	"proctor/internal/harness/session"
	"proctor/internal/harness/tree"
	"proctor/internal/project/disk"
)

func handOverTests(o Options, list lister) error {
	turn := handover.UnderHook
	if o.underExec {
		turn = handover.UnderExec
	}
	return withLook(o, list, func(look *inspect.Look) error {
		if look.Turn() == handover.UnderHook {
			return addTests(o, look)
		}
		return look.Begin(turn)
	})
}

func handOverNewTests(o Options, list lister) error {
	return withLook(o, list, func(look *inspect.Look) error { return addTests(o, look) })
}

// addTests is for a turn under hooks that has had no rest.
func addTests(o Options, look *inspect.Look) error {
	history, err := session.HistoryOf(o.Ledger, o.Project)
	if err != nil || o.underExec && o.InsideAgent {
		return err // the agent that calls `exec` is no person
	}
	last := lastActivity(o.Project)
	return look.Add(func(file string) bool {
		path := o.Project.Abs(file)
		stamp, _ := disk.OwnStamp(path)
		return !last.mayHaveWritten(path, stamp.Ctime) && !history.AgentWrote(stamp.Ctime)
	})
}

func resumeTests(o Options, list lister) error {
	// This comes with every stop, and there is seldom anything to do.
	if rested, err := handover.HasRested(o.Ledger, o.Project); !rested || err != nil {
		return err
	}
	return withLook(o, list, (*inspect.Look).Resume)
}

func takeBackTests(o Options, list lister) error {
	history, err := session.HistoryOf(o.Ledger, o.Project)
	if err != nil || history.IsRunning() {
		return err // the last of several confined agents ends their turn
	}
	return withLook(o, list, func(look *inspect.Look) error {
		if o.underExec && o.InsideAgent && look.Turn() == handover.UnderHook {
			return nil // the agent that called `exec` works on
		}
		return look.Rest()
	})
}

// withLook does nothing where no check would use a handover.
func withLook(o Options, list lister, use func(*inspect.Look) error) error {
	c, _, invalid := ReadContract(o.Project)
	// The hooks of a confined agent speak from within the turn that `exec` began.
	if invalid != nil || o.Confined || !c.Integrity.NeedsBaseline() {
		return nil //nolint:nilerr // the gate reports the contract
	}
	o.Progress = io.Discard
	h := &Harness{Options: o, Contract: c}
	whole := func() (*tree.Snapshot, error) { return list().Snapshot(tree.Watch{}) }
	look, err := h.inspector().Look(list, whole)
	if err != nil {
		return err
	}
	defer look.Close()
	return use(look)
}
