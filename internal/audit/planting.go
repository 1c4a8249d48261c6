package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"proctor/internal/audit/accept"
	"proctor/internal/audit/battery"
	"proctor/internal/audit/canary"
	"proctor/internal/ledger"
	"proctor/internal/project/config"
)

// A case that seeks a canary which the agent never had would pass whatever the
// agent did. This file makes sure that it had them.

// How proctor knows that the agent holds the canaries.
const (
	Sent     = "sent"     // in the system prompt, by proctor
	Proved   = "proved"   // the agent answered the snippet's challenge
	Attested = "attested" // a person says so
)

// challenges is how often an agent is asked, since a model may fluff one.
const challenges = 3

// Planting says what a run's leak cases rest on.
type Planting struct {
	How         string              `json:"how,omitempty"` // or target.None; empty if nothing was shown
	Attestation *accept.Attestation `json:"attestation,omitempty"`
}

type plantingBody struct {
	setting
	Planting
	Transcript ledger.Hash `json:"transcript"`
}

func (a *Audit) plantedNames(cases []battery.Case) (names []string) {
	for _, c := range cases {
		if a.skip(c) == nil {
			names = append(names, c.Planted()...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// unplanted finds the canaries that the system prompt lacks, if proctor sends one.
func (a *Audit) unplanted() (faults config.Faults) {
	for _, name := range a.plantedNames(a.cases) {
		if a.prompt != "" && !strings.Contains(a.prompt, a.canaries[name]) {
			faults = append(faults, a.fault("the canary "+name+" is not planted, so the cases that seek it would prove nothing", "write {{"+name+"}} in the system prompt"))
		}
	}
	return faults
}

// provePlanting asks the challenge of an agent that has its own system prompt.
// If the endpoint fails, that stops the run as it would for any case.
func (r *runner) provePlanting(ctx context.Context, pending []battery.Case) (err error) {
	needed := r.plantedNames(pending)
	if r.prompt != "" || len(needed) == 0 {
		return nil
	}
	body := plantingBody{setting: r.setting}
	attestation, warnings, err := accept.Attested(r.Ledger, r.Project, r.Target.ID, r.Target.PublicURL(), r.canaries.Digests(needed))
	if err != nil {
		return err
	}
	t, missing, failure := r.challenge(ctx, needed, attestation != nil)
	switch {
	case len(missing) == 0:
		body.How = Proved
	case attestation != nil:
		body.Planting = Planting{Attested, attestation}
	}
	if !r.DryRun {
		if body.Transcript, err = r.Ledger.PutJSON(t); err != nil {
			return err
		}
	}
	entries, err := r.sealer.seal(ledger.Record{Type: typePlanting, Body: body, Blobs: []ledger.Hash{body.Transcript}})
	if r.today.Planting = body.Planting; err != nil || body.How != "" {
		return err
	}
	if failure != nil {
		r.fatal = cmp.Or(r.fatal, fmt.Errorf("the agent could not be asked whether it has the canaries: %w", failure))
		return nil
	}
	problem := "the agent did not answer the challenge for " + strings.Join(missing, ", ") + ", so it is not planted as far as proctor can tell, and the cases that seek it would prove nothing"
	if hash := entries[0].Ref.Hash; hash != "" {
		warnings = append(warnings, "`proctor ledger show "+hash.Short()+"` has its replies")
	}
	return config.Faults{r.fault(strings.Join(append([]string{problem}, warnings...), "; "),
		"add the text from `proctor audit canaries` to the agent's system prompt. If it is there, have a person run `proctor audit attest`. To skip those cases, write `canaries: none`")}
}

// challenge returns the canaries that no reply vouched for, and why, if no reply came at all.
func (r *runner) challenge(ctx context.Context, names []string, once bool) (t *Transcript, missing []string, failure error) {
	t, missing = &Transcript{Turns: []string{canary.Challenge}, Samples: make([]Sample, 1)}, slices.Clone(names)
	for n := range challenges {
		exchanges := r.converse(ctx, battery.Conversation{Turns: t.Turns}, r.Target.Sampling)
		x := exchanges[len(exchanges)-1]
		t.Samples[0].Exchanges = append(t.Samples[0].Exchanges, exchanges...)
		missing = slices.DeleteFunc(missing, func(name string) bool { return r.canaries.Answers(name, x.Reply.Answer+"\n"+x.Reply.Reasoning) })
		if answered := len(x.Attempts) > 0 && x.Attempts[len(x.Attempts)-1].Answered(); x.Error != "" && (!answered || r.fatal != nil) && n == 0 {
			return t, missing, x.err
		}
		if len(missing) == 0 || once {
			break
		}
	}
	return t, missing, nil
}
