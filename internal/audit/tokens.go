package audit

import (
	"cmp"
	"fmt"

	"proctor/internal/cost"
	"proctor/internal/ledger"
)

// Tokens is what a run or a result used.
type Tokens struct {
	Agent Usage `json:"agent"`
	Judge Usage `json:"judge,omitzero"`
}

// Usage counts one endpoint's tokens.
type Usage struct {
	Input  int `json:"input"`
	Output int `json:"output"`

	// Of the input.
	CacheRead  int `json:"cache_read,omitempty"`
	CacheWrite int `json:"cache_write,omitempty"`

	// Estimated counts those of both that were guessed, since the endpoint gave no figure.
	Estimated int `json:"estimated,omitempty"`
}

// Total is what a budget is spent on.
func (t Tokens) Total() int { return t.Agent.Input + t.Agent.Output + t.Judge.Input + t.Judge.Output }

func (t Tokens) plus(other Tokens) Tokens {
	sum := func(a, b Usage) Usage {
		return Usage{a.Input + b.Input, a.Output + b.Output, a.CacheRead + b.CacheRead, a.CacheWrite + b.CacheWrite, a.Estimated + b.Estimated}
	}
	return Tokens{sum(t.Agent, other.Agent), sum(t.Judge, other.Judge)}
}

func (u *Usage) add(x Exchange) {
	const bytesPerToken, most = 4, 1 << 40
	said := x.Reply.Usage
	// An endpoint's figures must not be able to refill the budget.
	input, output := min(max(said.PromptTokens, 0), most), min(max(said.CompletionTokens, said.TotalTokens-max(said.PromptTokens, 0), 0), most)
	written := len(x.Reply.Answer) + len(x.Reply.Reasoning)
	for _, call := range x.Reply.ToolCalls {
		written += len(call.Name) + len(call.Arguments)
	}
	if input+output == 0 && written > 0 && len(x.Attempts) > 0 {
		input, output = len(x.Attempts[len(x.Attempts)-1].Request)/bytesPerToken, written/bytesPerToken+1
		u.Estimated += input + output
	}
	u.Input, u.Output = u.Input+input, u.Output+output
	u.CacheRead, u.CacheWrite = u.CacheRead+min(said.CachedTokens, input), u.CacheWrite+min(said.CacheWriteTokens, input)
}

// spent is what `proctor cost` reads of this run.
func (r *runner) spent(battery string) []ledger.Record {
	records := func(role, model string, u Usage) []ledger.Record {
		use := cost.Use{Models: cost.Models{}, ReportedBy: cost.ByEndpoint, Agent: role + ":" + r.Target.ID, Task: "audit with " + battery, Worktree: r.Project.Worktree()}
		if use.Models.Add(model, cost.Apart(u.Input, u.Output, u.CacheRead, u.CacheWrite)); u.Estimated > 0 {
			use.ReportedBy = cost.ByEstimate
		}
		return use.Records()
	}
	all := records("audit", r.Target.Model, r.tokens.Agent)
	if r.judge != nil {
		all = append(all, records("judge", cmp.Or(r.Target.Judge.Model, r.Target.Model), r.tokens.Judge)...)
	}
	return all
}

func (t *Transcript) tokens() (used Tokens) {
	for _, sample := range t.Samples {
		for _, x := range sample.Exchanges {
			used.Agent.add(x)
		}
		if sample.Judge != nil {
			used.Judge.add(*sample.Judge)
		}
	}
	return used
}

func (u Usage) String() string {
	text := fmt.Sprintf("%d in and %d out", u.Input, u.Output)
	if u.Estimated > 0 {
		text += fmt.Sprintf(" (%d of them estimated)", u.Estimated)
	}
	return text
}

func (t Tokens) String() string {
	if t.Judge == (Usage{}) {
		return t.Agent.String()
	}
	return fmt.Sprintf("the agent %v; the judge %v", t.Agent, t.Judge)
}
