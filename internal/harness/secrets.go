package harness

// redactCommands keeps out of the ledger the credentials that are written in the
// commands of verifiers and agents. Any of them may print another's.
func (h *Harness) redactCommands() {
	redactor := h.Ledger.Redactor
	for _, v := range h.Contract.Verifiers {
		redactor = redactor.WithCommand(v.Run...)
		for _, setup := range v.Setup {
			redactor = redactor.WithCommand(setup...)
		}
		for name, value := range v.Env {
			redactor = redactor.WithCommand("env", name+"="+value)
		}
	}
	for _, agent := range h.Boundary.Agents {
		redactor = redactor.WithCommand(agent.Command...).WithCommand(agent.Args...)
	}
	h.Ledger = h.Ledger.WithRedactor(redactor)
}
