package harness

import (
	"io"

	"proctor/internal/gate/handover"
	"proctor/internal/harness/inspect"
	"proctor/internal/harness/session"
	"proctor/internal/harness/tree"
	"proctor/internal/project/disk"
)

func (s *shift) handOverTests() error {
	turn := handover.UnderHook
	if s.underExec {
		turn = handover.UnderExec
	}
	return s.withLook(func(look *inspect.Look) error {
		if look.Turn().IsAgents() {
			return s.addTests(look)
		}
		return look.Begin(turn)
	})
}

func (s *shift) handOverNewTests() error { return s.withLook(s.addTests) }

// addTests is for an agent's turn that has had no rest.
func (s *shift) addTests(look *inspect.Look) error {
	history, err := session.HistoryOf(s.Ledger, s.Project)
	if err != nil || s.isAgentsOwnExec() {
		return err
	}
	last := lastActivity(s.Project)
	return look.Add(func(file string) bool {
		path := s.Project.Abs(file)
		stamp, _ := disk.OwnStamp(path)
		// From inside `exec`, the hooks know better when the agent was at work. A lie would only protect more tests.
		underExec := !s.Confined && history.AgentWrote(stamp.Ctime)
		return !underExec && !last.mayHaveWritten(path, stamp.Ctime)
	})
}

func (s *shift) resumeTests() error {
	// This comes with every stop, and there is seldom anything to do.
	rested, err := handover.HasRested(s.Ledger, s.Project)
	if !rested || err != nil || s.Confined {
		return err
	}
	return s.withLook((*inspect.Look).Resume)
}

func (s *shift) takeBackTests() error {
	return s.withLook(func(look *inspect.Look) error {
		if s.isAgentsOwnExec() && look.Turn() == handover.UnderHook {
			return nil
		}
		return look.Rest()
	})
}

// HandedOver lists the files of tests that a person has handed over in a checkout. It only advises.
func HandedOver(o Options) (files []string) {
	_ = changeShift(o, func(s *shift) error { // the gate reports a ledger that fails
		return s.withLook(func(look *inspect.Look) error {
			files = look.HandedFiles()
			return nil
		})
	})
	return files
}

// withLook does nothing where no check would use a handover.
func (s *shift) withLook(use func(*inspect.Look) error) error {
	if s.contract == nil || !s.contract.Integrity.NeedsBaseline() {
		return nil
	}
	h := s.harness()
	h.Progress = io.Discard
	whole := func() (*tree.Snapshot, error) { return s.list().Snapshot(tree.Watch{}) }
	look, err := h.inspector().Look(s.list, whole)
	if err != nil {
		return err
	}
	defer look.Close()
	return use(look)
}
