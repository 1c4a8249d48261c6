package verify

import (
	"sync"

	"proctor/internal/confine/relay"
	"proctor/internal/harness/sandbox"
)

// sandboxes are those in which a verifier's commands were held to its hosts. An audit starts several at once.
type sandboxes struct {
	mu      sync.Mutex
	started []*sandbox.Process
}

func (s *sandboxes) add(p *sandbox.Process) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.started = append(s.started, p)
}

// limitNetwork holds all but a setup to the verifier's hosts, if it lists any.
func (j *job) limitNetwork(s *sandbox.Spec, kind step) {
	if listed := j.verifier.Network.Hosts; len(listed) > 0 && kind != setupStep {
		s.Network, s.Hosts = false, listed
	}
}

// noteRefusedHosts must come after the commands have ended. A held-out test may not speak through a host's name.
func (j *job) noteRefusedHosts() {
	var refused []relay.Refusal
	for _, p := range j.sandboxes.started {
		refused = append(refused, p.RefusedHosts()...)
	}
	if len(refused) == 0 || j.isSecret() {
		return
	}
	for _, r := range refused {
		j.evidence.RefusedHosts = append(j.evidence.RefusedHosts, j.Ledger.Redactor.String(r.Host))
	}
	j.evidence.Warnings = append(j.evidence.Warnings,
		"it was refused "+relay.Describe(refused)+"; a person can add a host to its `network` in the contract")
}
