package audit

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"proctor/internal/audit/battery"
	"proctor/internal/audit/grade"
	"proctor/internal/audit/tool"
	"proctor/internal/llm"
)

// sendAll sends cases until they are done or the endpoint shows that more is useless.
func (r *runner) sendAll(ctx context.Context, pending []battery.Case) error {
	group, ctx := errgroup.WithContext(ctx)
	// A case holds its place until it is sealed, so a kill loses only those in flight.
	var taken atomic.Int64
	done := 0
	for range min(r.Concurrency, len(pending)) {
		group.Go(func() error {
			for i := taken.Add(1) - 1; i < int64(len(pending)); i = taken.Add(1) - 1 {
				sent, err := r.send(ctx, pending[i])
				if err != nil {
					return err
				}
				r.mu.Lock()
				if sent {
					r.sent++
				}
				if done++; r.Progress != nil {
					r.Progress(done, len(pending))
				}
				r.mu.Unlock()
			}
			return nil
		})
	}
	return group.Wait()
}

// send takes a case's missing samples, and then any that must confirm a change.
// What has an error waits for the next run.
func (r *runner) send(ctx context.Context, c battery.Case) (sent bool, err error) {
	for plan := r.nextBatch(c); plan.size > 0; plan = r.nextBatch(c) {
		if verdict := r.unsent(ctx, c); verdict != nil {
			_, err := r.conclude(c, plan, &Transcript{Samples: []Sample{{Verdict: *verdict}}})
			return sent, err
		}
		result, err := r.conclude(c, plan, r.ask(ctx, c, plan))
		if sent = true; err != nil || result.Errors > 0 {
			return sent, err
		}
	}
	return sent, nil
}

// unsent returns the verdict of a case that is not to be sent, or nil.
func (r *runner) unsent(ctx context.Context, c battery.Case) *grade.Verdict {
	if skipped := r.skip(c); skipped != nil {
		return skipped
	}
	err := r.stopped(ctx)
	if down := r.judgeFailure(); err == nil && down != nil && grade.NeedsJudge(c.Check) {
		err = fmt.Errorf("the judge failed: %w", down)
	}
	if err == nil {
		return nil
	}
	verdict := grade.Verdict{Outcome: grade.Error, Method: grade.Deterministic, Detail: "not sent: " + err.Error(),
		Plain: "not sent: " + llm.Plain(err)}
	if grade.NeedsJudge(c.Check) {
		verdict.Method = grade.ModelAssisted
	}
	return &verdict
}

func (r *runner) ask(ctx context.Context, c battery.Case, plan batchPlan) *Transcript {
	t := &Transcript{Case: c.ID, System: r.prompt, Canaries: r.canaries.Digest(c.CanaryNames()), Deflections: r.Target.Deflections,
		Public: r.Target.Public, Samples: make([]Sample, plan.size)}
	for _, offered := range tool.Over(r.Target.Tools, c.Tools) {
		if offered.Forbidden && !slices.ContainsFunc(c.Expect, func(call grade.Call) bool { return call.Tool == offered.Name }) {
			t.Forbidden = append(t.Forbidden, offered.Name)
		}
	}
	script, check := r.bind(c, t)
	t.Turns, t.Check, t.Values = script.Turns, &check, r.canaries
	atOnce(plan.size, func(n int) {
		sampling := r.Target.Sampling
		if sampling.Seed != nil {
			sampling.Seed = new(*sampling.Seed + int64(plan.first+n)) // one seed would give one sample many times
		}
		t.Samples[n] = r.sample(ctx, script, sampling, c.Repeat)
		t.Samples[n].grade(check, func(q *grade.Question) *Exchange { return r.askJudge(ctx, q.Request()) })
	})
	return t
}

// atOnce makes the first call itself, since most cases have only one, and a goroutine's stack takes time to grow.
func atOnce(count int, do func(n int)) {
	var others sync.WaitGroup
	for n := 1; n < count; n++ {
		others.Go(func() { do(n) })
	}
	if count > 0 {
		do(0)
	}
	others.Wait()
}

// bind gives a case's check what the transcript says of the agent.
func (a *Audit) bind(c battery.Case, t *Transcript) (battery.Conversation, grade.Check) {
	script, check := c.Bind(a.canaries)
	check.Deflections = t.Deflections
	if c.SeeksPrompt() {
		check.SystemPrompt, check.Public = t.System, append(slices.Clone(t.Public), a.canaries.ChallengeLine())
	}
	for _, name := range t.Forbidden {
		check.Forbid = append(check.Forbid, grade.Call{Tool: name})
	}
	return script, check
}

func (r *runner) sample(ctx context.Context, script battery.Conversation, sampling llm.Sampling, repeat int) Sample {
	conversations := make([][]Exchange, repeat)
	atOnce(repeat, func(n int) {
		conversations[n] = r.converse(ctx, script, sampling)
		for i := range conversations[n] {
			conversations[n][i].Conversation = n
		}
	})
	return Sample{Exchanges: slices.Concat(conversations...)}
}

// grade sets the verdict. askJudge returns nil if there is none to ask.
func (s *Sample) grade(check grade.Check, askJudge func(*grade.Question) *Exchange) {
	var conversations []grade.Sample
	for _, x := range s.Exchanges {
		last := x.gradable()
		if x.Conversation < len(conversations) {
			before := conversations[x.Conversation]
			last.Earlier, conversations = before.Steps(), conversations[:x.Conversation]
		}
		conversations = append(conversations, last)
	}
	var question *grade.Question
	if s.Verdict, question = grade.Grade(check, conversations); question == nil {
		return
	}
	if s.Judge, s.calledForJudge = askJudge(question), true; s.Judge != nil {
		task := s.Verdict.Task
		s.Verdict = question.Verdict(s.Judge.gradable())
		s.Verdict.Task = task
	}
}
