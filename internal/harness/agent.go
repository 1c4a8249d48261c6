package harness

// AgentBegins notes what the person has in place as an agent starts to work. It needs no contract.
// If the last agent never rested, what has changed since stays that agent's work.
func AgentBegins(o Options) error {
	if err := handOverTests(o); err != nil {
		return err
	}
	return handOverIgnored(o)
}

// AgentRests notes what an agent leaves, so that a change before the next one begins counts as the person's.
// Call it only when nothing that the agent started can still write.
func AgentRests(o Options) error {
	if err := takeBackTests(o); err != nil {
		return err
	}
	return takeBackIgnored(o)
}
