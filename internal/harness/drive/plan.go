package drive

import (
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"proctor/internal/cost"
	"proctor/internal/harness"
	"proctor/internal/harness/boundary"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/sandbox"
	"proctor/internal/project/config"
)

// A plan is who works in a phase.
type plan struct {
	id string
	boundary.Agent
}

func refused(format string, args ...any) error {
	return harness.RefusedError(fmt.Sprintf(format, args...))
}

// planFor takes nil for the standing gate. A phase's own agent goes before --agent, since it is the contract's choice of boundary.
func (d *driver) planFor(phase *contract.Phase) (p plan, err error) {
	phase = cmp.Or(phase, new(contract.Phase))
	if p.id, err = d.h.ChooseAgent(cmp.Or(phase.Agent, d.Agent)); err != nil {
		return p, err
	}
	var known bool
	if p.Agent, known = d.h.Boundary.Agents[p.id]; !known {
		return p, refused("the boundary has no agent %q; %s", p.id, config.Choose(p.id, d.h.Boundary.IDs()))
	}
	if client := d.Choices.Client; client != "" && client != p.Client {
		p.Client, p.Command, p.Args, p.Ladder = client, nil, nil, boundary.Ladder{}
	}
	for _, ladder := range []boundary.Ladder{phase.Ladder, d.Ladder} {
		if len(ladder.Models) > 0 {
			p.Ladder = ladder
		}
	}
	p.StepUpAfter = cmp.Or(d.StepUpAfter, p.StepUpAfter)
	return p, d.check(p)
}

func (d *driver) check(p plan) error {
	argv, _ := d.command(p, "")
	switch {
	case len(argv) == 0:
		return refused("agent %s has no client or command; give --client claude-code, codex, gemini or opencode, or add one to the agent in the boundary file", p.id)
	case p.Client != "" && !p.Network.Any():
		return refused("agent %s has no network, so %s could not reach its model; add network: true to it", p.id, p.Client)
	case p.Client != "" && sandbox.Probe().Mode == sandbox.Degraded && d.h.Contract.RequireSandbox != string(sandbox.Degraded):
		return refused("the sandbox is degraded, and %s would run with no question asked; see `proctor doctor`, or add require_sandbox: degraded to the contract", p.Client)
	case p.Client != "" && d.h.Unearned() != "" && d.h.Contract.RequireSandbox != string(sandbox.Degraded):
		return refused("%s, and %s would run with no question asked; see `proctor doctor`, "+
			"or add require_sandbox: degraded to the contract", d.h.Unearned(), p.Client)
	}
	if err := d.h.RequireHosts("agent "+p.id, p.Network); err != nil {
		return err
	}
	if !strings.Contains(argv[0], "/") {
		if _, err := exec.LookPath(argv[0]); err != nil {
			return refused("agent %s starts %s, which is not on PATH; install it", p.id, argv[0])
		}
	} else if _, err := exec.LookPath(d.Project.Abs(argv[0])); err != nil {
		return refused("agent %s starts %s, which is missing or not executable in %s; check the path and chmod +x", p.id, argv[0], d.Project.Root)
	}
	if d.budget.USD > 0 && len(p.Models) == 0 {
		return refused("a money budget needs a price, and agent %s names no model; give --model, or add models to it", p.id)
	}
	for _, model := range p.Models {
		if _, priced := d.Prices.Find(model); !priced && d.budget.USD > 0 {
			return refused("a money budget needs a price, and that of %s is unknown; add it to .proctor/prices.yaml", model)
		}
	}
	return nil
}

// checkPlans refuses at the start what would stop the run in a later phase.
func (d *driver) checkPlans() error {
	if err := d.h.RequireSandbox(); err != nil {
		return err
	}
	phases := []*contract.Phase{d.at.Phase()}
	for i := 0; i < len(phases); i++ {
		p := phases[i]
		if !needsNoAgent(p) {
			if _, err := d.planFor(p); err != nil {
				return err
			}
		}
		if p == nil {
			continue
		}
		for _, id := range append(slices.Clone(p.Next[:min(len(p.Next), 1)]), p.Gate.OnFail.LoopbackTo) {
			if next := d.h.Contract.Phase(id); next != nil && !slices.Contains(phases, next) {
				phases = append(phases, next)
			}
		}
	}
	return nil
}

func (d *driver) command(p plan, model string) (argv, env []string) {
	if p.Client != "" {
		return d.Options.Client(p.Client).Headless(model, p.Args)
	}
	for _, word := range p.Command {
		argv = append(argv, strings.ReplaceAll(word, "${MODEL}", model))
	}
	return argv, nil
}

// redsFor counts the red gates that a phase has had to answer: its own, and those that sent the work back to it.
func (d *driver) redsFor(phase string) (reds int) {
	wasRed := false
	for _, a := range append(slices.Clone(d.Attempts), &Attempt{Beginning: Beginning{At: d.place()}}) {
		if wasRed && a.At.Phase == phase {
			reds++
		}
		wasRed = a.Verdict != nil && a.Verdict.isRed()
	}
	return reds
}

// overBudget takes the tokens of an attempt that is still going, or nil between two.
func (d *driver) overBudget(ongoing cost.Models) *End {
	b, spend := d.budget, d.Prices.Of(d.Usage().Plus(ongoing))
	counted := slices.DeleteFunc(slices.Clone(d.Attempts), func(a *Attempt) bool { return a.Outcome == Interrupted })
	switch last := d.last(); {
	case b.Tokens > 0 && spend.Total() >= b.Tokens:
		return d.spent(fmt.Sprintf("the budget of %d tokens is spent: %d were used", b.Tokens, spend.Total()), "--budget-tokens")
	case b.USD > 0 && spend.KnownUSD >= b.USD:
		return d.spent(fmt.Sprintf("the budget of %s is spent: it cost %s", cost.Dollars(b.USD), spend.Money()), "--budget-usd")
	case b.USD > 0 && spend.USD == nil:
		return &End{Reason: OverBudget, Detail: "the money budget can't be kept, since there is no price for " + strings.Join(spend.Unpriced, ", "), Next: "add it to .proctor/prices.yaml, then " + d.resume()}
	case ongoing != nil:
	case b.Attempts > 0 && len(counted) >= b.Attempts:
		return d.spent(fmt.Sprintf("the budget of %d attempts is spent", b.Attempts), "--budget-attempts")
	case (b.USD > 0 || b.Tokens > 0) && last != nil && last.Outcome == finished && len(last.Usage) == 0:
		return &End{Reason: OverBudget, Detail: "the budget can't be kept, since the agent reported no tokens", Next: "have it write them to $PROCTOR_USAGE, or start a run without that budget"}
	}
	return nil
}

func (d *driver) spent(what, flag string) *End {
	if n := len(d.Verdicts); n > 0 && d.Verdicts[n-1].isRed() {
		what += "; the gate was red: " + d.Verdicts[n-1].Summary
	}
	return &End{Reason: OverBudget, Detail: what, Next: d.resume() + " goes on, with a higher " + flag}
}
