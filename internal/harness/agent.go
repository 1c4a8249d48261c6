package harness

import (
	"sync"

	"proctor/internal/harness/tree"
)

// AgentBegins notes what the person has in place as an agent starts to work. It needs no contract.
// If the last agent never rested, what has changed since stays that agent's work,
// but for what [AgentIsPrompted] hands over.
func AgentBegins(o Options) error { return withQuickListing(o, handOverTests, handOverIgnored) }

// AgentRests notes what an agent leaves, so that a change before the next one begins counts as the person's.
// Call it only when nothing that the agent started can still write.
func AgentRests(o Options) error { return withQuickListing(o, takeBackTests, takeBackIgnored) }

// AgentWorksOn is for an agent that began earlier and has not rested. Another agent in the
// same checkout may have, and what has changed since then is still no person's work.
func AgentWorksOn(o Options) error { return withQuickListing(o, resumeTests, resumeIgnored) }

// AgentIsPrompted is AgentWorksOn for an agent that was interrupted, or has tasks in the background.
// The tests that were written since its last tool are handed over, and none is withdrawn.
func AgentIsPrompted(o Options) error {
	return withQuickListing(o, resumeTests, handOverNewTests, resumeIgnored)
}

// A lister lists the tree when it is first called.
type lister = func() *tree.Listing

// withQuickListing has the steps share one listing. It trusts file metadata, since it comes with every
// prompt: a file that it lacks is nobody's, and all content that is kept is hashed again.
func withQuickListing(o Options, steps ...func(Options, lister) error) error {
	t := anyTree(o)
	defer t.TrustMetadata()()
	list := sync.OnceValue(t.List)
	for _, step := range steps {
		if err := step(o, list); err != nil {
			return err
		}
	}
	return nil
}
