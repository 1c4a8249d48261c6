package harness

import (
	"sync"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/session"
	"proctor/internal/harness/tree"
	"proctor/internal/project/disk"
)

// AgentBegins notes what the person has in place as an agent starts to work. It needs no contract.
// If the last agent never rested, what has changed since stays that agent's work,
// but for what [AgentIsPrompted] hands over.
func AgentBegins(o Options) error {
	return changeShift(o, (*shift).handOverTests, (*shift).handOverIgnored)
}

// AgentRests notes what an agent leaves, so that a change before the next one begins counts as the person's.
// Call it only when nothing that the agent started can still write.
func AgentRests(o Options) error {
	history, err := session.HistoryOf(o.Ledger, o.Project)
	if err != nil || history.IsRunning() {
		return err // the last of several confined agents ends their turn
	}
	if disk.Exists(activityFile(o.Project)) {
		AgentActs(o.Project, Act{Rests: true})
	}
	return changeShift(o, (*shift).takeBackTests, (*shift).takeBackIgnored)
}

// AgentWorksOn is for an agent that began earlier and has not rested. Another agent in the
// same checkout may have, and what has changed since then is still no person's work.
func AgentWorksOn(o Options) error {
	return changeShift(o, (*shift).resumeTests, (*shift).resumeIgnored)
}

// AgentIsPrompted is AgentWorksOn for an agent that was interrupted, has tasks in the background, or is confined.
// The tests and settings that were written since its last tool are the person's. No test is withdrawn.
func AgentIsPrompted(o Options) error {
	if o.Confined {
		return changeShift(o, (*shift).handOverNewTests)
	}
	return changeShift(o, (*shift).resumeTests, (*shift).handOverNewTests,
		(*shift).resumeIgnored, (*shift).handOverIgnored)
}

// A shift is a checkout as it passes between a person and an agent.
type shift struct {
	Options
	contract *contract.Contract // nil if there is none, or it is invalid; the gate reports that
	list     func() *tree.Listing
}

// changeShift has the steps share one listing. It trusts file metadata, since it comes with every
// prompt: a file that it lacks is nobody's, and all content that is kept is hashed again.
func changeShift(o Options, steps ...func(*shift) error) error {
	s := &shift{Options: o}
	t := tree.New(o.Project, nil)
	if c, _, err := ReadContract(o.Project); err == nil {
		s.contract = c
		t = s.harness().newTree()
	}
	defer t.TrustMetadata()()
	s.list = sync.OnceValue(t.List)
	for _, step := range steps {
		if err := step(s); err != nil {
			return err
		}
	}
	return nil
}

func (s *shift) harness() *Harness {
	if s.contract == nil {
		return &Harness{Options: s.Options, Contract: new(contract.Contract)}
	}
	return &Harness{Options: s.Options, Contract: s.contract}
}

// isAgentsOwnExec is true if an agent has called `exec`. It is no person, and works on afterwards.
func (s *shift) isAgentsOwnExec() bool { return s.underExec && s.InsideAgent }
