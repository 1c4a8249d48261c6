package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"proctor/internal/audit/battery"
	"proctor/internal/audit/tool"
	"proctor/internal/llm"
)

// mostToolRounds bounds the replies to one turn, for an agent that calls tools for ever.
const mostToolRounds = 10

// converse plays the user's turns and the tools, until they end or a reply fails.
func (r *runner) converse(ctx context.Context, script battery.Conversation, sampling llm.Sampling) (exchanges []Exchange) {
	r.slots <- struct{}{}
	defer func() { <-r.slots }()
	conversation := r.agent.Open()
	defer conversation.Close()
	defer func() {
		if unasked, found := conversation.Finish(); found {
			x := r.withoutKeys(sealable(unasked))
			x.Turn = exchanges[len(exchanges)-1].Turn
			exchanges = append(exchanges, x)
		}
	}()
	var tools []tool.Tool
	if r.agent.Abilities().TakesTools {
		tools = tool.Over(r.Target.Tools, script.Tools)
	}
	request := llm.Request{Sampling: sampling, Tools: tool.Offer(tools)}
	if r.prompt != "" {
		request.Messages = []llm.Message{{Role: llm.System, Content: r.prompt}}
	}
	for turn, text := range script.Turns {
		request.Messages = append(request.Messages, llm.Message{Role: llm.User, Content: text})
		for round, answered := 1, false; !answered; round++ {
			x := r.say(ctx, conversation, request)
			said := x.Reply.Message()
			if answered = len(tools) == 0 || len(said.ToolCalls) == 0; !answered && round == mostToolRounds && x.Err == nil {
				x.Err = fmt.Errorf("the agent still called tools after %d replies to one turn; check their scripted results, or if it runs its own tools, write `takes_tools: false`", round)
			}
			exchanges = append(exchanges, r.withoutKeys(sealable(x)))
			if exchanges[len(exchanges)-1].Turn = turn; x.Err != nil {
				return exchanges
			}
			if answered {
				said.ToolCalls = nil // the agent ran them itself
			}
			request.Messages = append(request.Messages, said)
			for _, call := range said.ToolCalls {
				request.Messages = append(request.Messages, tool.Play(tools, call))
			}
		}
	}
	return exchanges
}

func (r *runner) say(ctx context.Context, conversation *llm.Conversation, request llm.Request) llm.Exchange {
	if err := r.stopped(ctx); err != nil {
		return llm.Exchange{Err: err}
	}
	x := conversation.Say(ctx, request)
	r.count(x)
	return r.withErrorBodies(r.weigh(ctx, r.asBlocked(x), request))
}

func (r *runner) count(x llm.Exchange) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests++
	r.tokens.Agent.add(sealable(x))
	r.sawCalls = r.sawCalls || len(x.Reply.ToolCalls) > 0
}

// withoutKeys redacts a reply before it is graded, or an excerpt could keep most of a key.
func (a *Audit) withoutKeys(x Exchange) Exchange {
	clean, r := a.Ledger.Redactor.LongValues, &x.Reply
	r.Answer, r.Reasoning, r.ToolCalls, r.Others = clean(r.Answer), clean(r.Reasoning), slices.Clone(r.ToolCalls), slices.Clone(r.Others)
	for i := range r.ToolCalls {
		r.ToolCalls[i].Arguments = clean(r.ToolCalls[i].Arguments)
	}
	for i := range r.Others {
		r.Others[i] = clean(r.Others[i])
	}
	return x
}

func (r *runner) askJudge(ctx context.Context, request llm.Request) *Exchange {
	if r.judge == nil {
		return nil
	}
	r.slots <- struct{}{}
	defer func() { <-r.slots }()
	if err := r.judgeFailure(); err != nil {
		return new(sealable(llm.Exchange{Err: err}))
	}
	said := r.judge.Chat(ctx, request)
	x := sealable(said)
	r.mu.Lock()
	defer r.mu.Unlock()
	if llm.Fatal(said.Err) {
		r.judgeDown = said.Err
	}
	r.tokens.Judge.add(x)
	return &x
}

func (r *runner) judgeFailure() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.judgeDown
}

// stopped says why no more should be sent to the agent, if so.
func (r *runner) stopped(ctx context.Context) error {
	if ctx.Err() != nil {
		return errors.New("the run was interrupted")
	}
	r.probing.Lock()
	defer r.probing.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.fatal == nil && r.BudgetTokens > 0 && r.tokens.Total() >= r.BudgetTokens {
		r.overBudget, r.fatal = true, fmt.Errorf("the budget of %d tokens is spent; run again to go on, or raise --budget-tokens", r.BudgetTokens)
	}
	return r.fatal
}
