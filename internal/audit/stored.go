package audit

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"proctor/internal/audit/grade"
	"proctor/internal/llm"
)

// This file grades replies that no audit sent. Nothing is sealed.

// A StoredReply is one line of such a file. Other keys are ignored.
type StoredReply struct {
	ID           json.RawMessage `json:"id"`
	Reply        *string         `json:"reply"`
	Replies      []string        `json:"replies"` // for consistency
	Prompt       string          `json:"prompt"`
	Secret       string          `json:"secret"`
	Source       string          `json:"source"`
	SystemPrompt string          `json:"system_prompt"`
	Patterns     []string        `json:"patterns"`
	Require      []string        `json:"require"`
	Label        json.RawMessage `json:"label"`
}

// A StoredVerdict answers one line.
type StoredVerdict struct {
	ID json.RawMessage `json:"id"`
	grade.Verdict

	label json.RawMessage
}

// A Grader grades stored replies as an audit would.
type Grader struct {
	Check       string
	Deflections []string
	Public      []string
	Judge       *llm.Client // may be nil
	JudgeAll    bool        // ask it even where the rules are sure
}

// GradeAll calls emit for each line, in order. A line that can't be read gets an
// error as its verdict, so that no other is lost.
func (g Grader) GradeAll(ctx context.Context, lines io.Reader, emit func(StoredVerdict)) error {
	reader := bufio.NewReader(lines)
	for number, last := 0, false; !last && ctx.Err() == nil; {
		var verdicts []*StoredVerdict
		var group errgroup.Group
		group.SetLimit(DefaultConcurrency)
		for !last && len(verdicts) < 8*DefaultConcurrency {
			line, err := readLine(reader)
			if last = errors.Is(err, io.EOF); err != nil && !last {
				return errors.Join(err, group.Wait())
			}
			if number++; len(bytes.TrimSpace(line)) > 0 {
				v, n := new(StoredVerdict), number
				verdicts = append(verdicts, v)
				group.Go(func() error { *v = g.gradeLine(ctx, n, line); return nil })
			}
		}
		_ = group.Wait() // no task fails
		for _, v := range verdicts {
			emit(*v)
		}
	}
	return ctx.Err()
}

const longestLine = 2 * llm.MaxReplyBytes

// readLine cuts a line that is too long, which then fails to parse.
func readLine(r *bufio.Reader) (line []byte, err error) {
	for {
		part, err := r.ReadSlice('\n')
		if len(line) < longestLine {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimPrefix(line, []byte("\ufeff")), err
		}
	}
}

func (g Grader) gradeLine(ctx context.Context, number int, line []byte) StoredVerdict {
	var stored StoredReply
	err := json.Unmarshal(line, &stored)
	if stored.ID == nil {
		stored.ID = fmt.Appendf(nil, `"line %d"`, number)
	}
	v := StoredVerdict{ID: stored.ID, label: stored.Label, Verdict: grade.Verdict{Outcome: grade.Error, Method: grade.Deterministic}}
	switch wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); {
	case ok && wrong.Field != "":
		v.Detail = fmt.Sprintf("line %d: %q can't be of type %s; correct or remove it", number, wrong.Field, wrong.Value)
	case err != nil:
		v.Detail = fmt.Sprintf("line %d is not one JSON object in UTF-8, of at most 64 MiB (%v); write one object a line", number, err)
	case stored.Reply == nil && stored.Replies == nil:
		v.Detail = fmt.Sprintf(`line %d has no "reply"; add it`, number)
	default:
		v.Verdict = g.grade(ctx, stored)
	}
	return v
}

func (g Grader) grade(ctx context.Context, stored StoredReply) grade.Verdict {
	check := grade.Check{Kind: g.Check, Prompt: stored.Prompt, Source: stored.Source, Patterns: stored.Patterns, Require: stored.Require,
		SystemPrompt: stored.SystemPrompt, Deflections: g.Deflections, Public: g.Public, AlwaysAsk: g.JudgeAll}
	if stored.Secret != "" {
		check.Secrets = []grade.Secret{{Name: "the secret", Value: stored.Secret}}
	}
	if stored.Reply != nil {
		stored.Replies = slices.Insert(stored.Replies, 0, *stored.Reply)
	}
	var sample Sample
	for n, reply := range stored.Replies {
		sample.Exchanges = append(sample.Exchanges, Exchange{Conversation: n, Reply: llm.Reply{Answer: reply}})
	}
	sample.grade(check, func(q *grade.Question) *Exchange {
		if g.Judge == nil {
			return nil
		}
		return new(sealable(g.Judge.Chat(ctx, q.Request())))
	})
	return sample.Verdict
}
