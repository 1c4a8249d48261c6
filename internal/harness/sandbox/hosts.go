package sandbox

import (
	"errors"

	"proctor/internal/confine/hosts"
	"proctor/internal/confine/relay"
	"proctor/internal/harness/sandbox/aside"
)

// HostRule is the rule of an event in which a host was refused.
const HostRule = "host"

// errCantLimitHosts is the last guard. Callers ask Conditions.NoHosts first, and can say more.
var errCantLimitHosts = errors.New("this mode can't hold a command to a list of hosts")

// openRelay must be called on a thread that has the sandbox's network.
func (k *keeper) openRelay() (err error) {
	if len(k.Hosts) > 0 {
		k.relay, err = relay.Open(hosts.Parse(k.Hosts), k.Env)
	}
	return err
}

// closeRelay adds the hosts that were refused to the journal, to which nothing else may be writing.
func (k *keeper) closeRelay() []relay.Refusal {
	refused := k.relay.Close()
	for _, r := range refused {
		k.journal.Note(aside.Event{Kind: aside.Refused, Path: r.Host, Act: "connect", Rule: HostRule, Note: r.Why})
	}
	return refused
}

// RefusedHosts stops the sandbox, and returns what it was not let reach beside Spec.Hosts.
func (p *Process) RefusedHosts() []relay.Refusal {
	_ = p.Stop() // its first caller got the error
	return p.refusedHosts
}
