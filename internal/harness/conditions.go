package harness

import (
	"cmp"
	"fmt"
	"strings"

	"proctor/internal/confine/hosts"
	"proctor/internal/confine/relay"
	"proctor/internal/confine/selftest"
	"proctor/internal/harness/sandbox"
	"proctor/internal/harness/session"
	"proctor/internal/ledger"
)

// Conditions returns what a record made here says of the sandbox. confined is for an agent's own acts.
// The first call on a machine runs the sandbox's self-test, whose result l's home keeps.
func Conditions(l *ledger.Ledger, c sandbox.Conditions, confined bool) ledger.Conditions {
	test := selftest.Of(l, c)
	conditions := ledger.Conditions{
		Trust: ledger.TrustWatched, Sandbox: string(c.Mode), Gaps: append([]string{}, c.Gaps...), SelfTest: test,
	}
	switch {
	case test == nil:
	case test.Tried == 0:
		conditions.Gaps = append(conditions.Gaps, sandbox.GapUntested)
	case !test.Passed():
		for _, way := range test.Failed {
			conditions.Gaps = append(conditions.Gaps, sandbox.GapFailed+way)
		}
	case confined:
		conditions.Trust = ledger.TrustConfined
	}
	return conditions
}

// Unearned says how a sandbox fell short in its self-test. It is empty if it did not.
func Unearned(test *ledger.SelfTest) string {
	switch {
	case test == nil || test.Passed():
		return ""
	case test.Tried == 0:
		return "the sandbox's self-test could not be run"
	}
	return "the sandbox failed its self-test (" + strings.Join(test.Failed, ", ") + ")"
}

// Unearned is that of this machine's sandbox.
func (h *Harness) Unearned() string { return Unearned(selftest.Of(h.Ledger, sandbox.Probe())) }

// RequireSandbox refuses a machine whose sandbox is weaker than the contract allows.
func (h *Harness) RequireSandbox() error {
	if h.Contract == nil || sandbox.Degraded.AtLeast(sandbox.Mode(h.Contract.RequireSandbox)) {
		return nil
	}
	required := "the contract requires sandbox mode " + h.Contract.RequireSandbox
	if c := sandbox.Probe(); !c.Mode.AtLeast(sandbox.Mode(h.Contract.RequireSandbox)) {
		fix := cmp.Or(c.Fix, "use Linux")
		return RefusedError(fmt.Sprintf("%s, and this machine gives %s; %s", required, c.Mode, fix))
	}
	if how := h.Unearned(); how != "" {
		return RefusedError(fmt.Sprintf("%s, and %s; see `proctor doctor`", required, how))
	}
	return nil
}

// RequireHosts refuses a list of hosts where the sandbox could not hold a command to it. who has the list.
func (h *Harness) RequireHosts(who string, network hosts.Network) error {
	if len(network.Hosts) == 0 {
		return nil
	}
	c := sandbox.Probe()
	cause, fix := fmt.Sprintf("sandbox mode %s can't enforce that here", c.Mode), c.NoHosts
	if fix == "" {
		cause, fix = h.Unearned(), "see `proctor doctor`"
	}
	if cause == "" {
		return nil
	}
	return RefusedError(fmt.Sprintf("%s may reach only the hosts listed under `network`, and %s; %s; "+
		"or give it network: true or false", who, cause, fix))
}

// tellLimits names what an agent's sandbox did not earn, and the hosts that it refused, however the command ended.
func (h *Harness) tellLimits(r *session.Record) {
	if r == nil {
		return
	}
	if how := Unearned(r.SelfTest); how != "" {
		fmt.Fprintf(h.Progress, "proctor: %s, so the command was only watched; see `proctor doctor`\n", how)
	}
	var refused []relay.Refusal
	for _, e := range r.Refused {
		if e.Rule == sandbox.HostRule {
			refused = append(refused, relay.Refusal{Host: e.Path, Why: e.Note})
		}
	}
	if len(refused) > 0 {
		fmt.Fprintf(h.Progress, "proctor: agent %s was refused %s; a person can add a host to its `network` in %s\n",
			r.Agent, relay.Describe(refused), h.BoundaryFile())
	}
}
