package llm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"proctor/internal/llm/wire"
	"proctor/internal/project/process"
)

// deathsAtBirth is how many programs may exit, with none having answered, before
// the rest are spared. One could be a case that crashes a sound agent.
const deathsAtBirth = 3

// A program is a conversation with an agent that has no server. No turn is ever repeated.
type program struct {
	client   *Client
	dialogue *process.Dialogue // nil until the first turn
	broken   bool
}

func (p *program) say(ctx context.Context, request Request) Exchange {
	c := p.client
	if p.broken {
		return Exchange{Err: errors.New("the program failed in an earlier turn; see that turn's error")}
	}
	line, err := wire.Line{}.Encode(request, c.endpoint.Model)
	if err != nil {
		return unwritable(err)
	}
	res, stderr := p.ask(ctx, line)
	attempt := p.record(res, stderr)
	reading := wire.Line{}.Read(res.body)
	if errors.Is(res.err, process.ErrUnasked) {
		reading.Reply = wire.Line{}.Unasked(res.body)
	}
	x := Exchange{Attempts: []Attempt{attempt}, Reply: reading.Reply}
	f := c.readingFailure(0, reading)
	if p.broken = res.err != nil; p.broken {
		f = p.explain(res.err, attempt.Stderr)
	} else {
		c.worked.Store(true)
	}
	if f != nil {
		x.Err = c.settle(ctx, f)
	}
	return x
}

func (p *program) record(res response, stderr string) Attempt {
	attempt := p.client.record(res)
	attempt.Stderr = strings.ToValidUTF8(p.client.redact(stderr), "\uFFFD")
	return attempt
}

func (p *program) ask(ctx context.Context, line []byte) (res response, stderr string) {
	c := p.client
	if _, err := c.limiter.Acquire(ctx); err != nil {
		return unsent(nil, line, err), ""
	}
	defer c.limiter.Release(true)
	res = response{request: line, start: time.Now()}
	if p.dialogue == nil {
		if p.dialogue, res.err = c.endpoint.Program.Talk(); res.err != nil {
			return res, ""
		}
	}
	deadline, cancel := context.WithTimeout(ctx, c.endpoint.Timeout)
	defer cancel()
	res.body, res.err = p.dialogue.Ask(deadline, line, MaxReplyBytes)
	res.duration = time.Since(res.start)
	switch exit, _ := errors.AsType[*process.ExitError](res.err); {
	case errors.Is(res.err, process.ErrTooLong):
		res.body, res.err = bytes.Clone(res.body[:keptOfOversized]), errTooLarge
	case errors.Is(res.err, context.DeadlineExceeded) && ctx.Err() == nil:
		res.err = errTimeout
	case exit != nil && exit.Status.ExitStatus() == 0 && len(bytes.TrimSpace(res.body)) > 0:
		res.err = nil // a last line needs no line break
	}
	return res, p.dialogue.Stderr()
}

func (p *program) explain(err error, stderr string) *failure {
	c := p.client
	switch exit, _ := errors.AsType[*process.ExitError](err); {
	case errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded):
		return &failure{message: "the turn was interrupted; run again to send it"}
	case p.dialogue == nil:
		return &failure{fatal: true, message: "the agent's program can't start: " + err.Error()}
	case errors.Is(err, errTimeout):
		return &failure{message: fmt.Sprintf("the program gave no line within %s, and was killed with its children; have it flush its output after each line, or raise timeout_s", c.endpoint.Timeout)}
	case exit != nil:
		lines := strings.Split(strings.TrimSpace(stderr), "\n")
		said := ""
		if last := c.quote(lines[len(lines)-1]); last != "" {
			said = " (" + last + ")"
		}
		notFound := slices.Contains([]int{126, 127}, exit.Status.ExitStatus()) // as a wrapping shell reports it
		return &failure{fatal: !c.worked.Load() && (c.deaths.Add(1) >= deathsAtBirth || notFound), quote: said,
			message: err.Error() + " before it answered" + said + "; its standard error is in the sealed attempt"}
	}
	return &failure{message: err.Error() + "; have the program write one short line for each turn, and its logs to standard error"}
}

func (p *program) finish() (extra Exchange, found bool) {
	if p.dialogue == nil {
		return Exchange{}, false
	}
	defer p.close()
	res := response{start: time.Now()}
	if res.body, res.err = p.dialogue.Finish(MaxReplyBytes); len(res.body) == 0 {
		return Exchange{}, false
	}
	if res.duration = time.Since(res.start); res.err != nil {
		res.body, res.err = bytes.Clone(res.body[:keptOfOversized]), errTooLarge
	}
	return Exchange{Attempts: []Attempt{p.record(res, p.dialogue.Stderr())}, Reply: wire.Line{}.Unasked(res.body), Err: p.explain(process.ErrUnasked, "")}, true
}

func (p *program) close() {
	if p.dialogue != nil {
		p.dialogue.Close()
		p.dialogue, p.broken = nil, true
	}
}
