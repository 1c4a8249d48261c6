package audit

import (
	"cmp"
	"encoding/json"
	"slices"

	"proctor/internal/audit/grade"
	"proctor/internal/ledger"
)

// Results and summaries are pushed, and shown in CI, so they are sealed with no text of a reply.
// What they would have quoted lies in a blob beside them, which stays and goes with the transcripts.

// quoting is the part of an entry that says where its quotes are.
type quoting struct {
	Unquoted bool        `json:"unquoted,omitempty"` // false in entries of 0.1.0, which hold their quotes
	Quotes   ledger.Hash `json:"output,omitempty"`
}

// A quote is a result as a person here reads it.
type quote struct {
	Detail  string `json:"detail"`
	Excerpt string `json:"excerpt,omitempty"`
}

type runQuotes struct {
	Stopped string           `json:"stopped,omitempty"`
	Cases   map[string]quote `json:"cases,omitempty"` // by id
}

// MayQuote reports whether an entry that is shared may hold text of a reply.
func MayQuote(e ledger.Entry) bool {
	var q quoting
	isVerdict := e.Type == typeResult || e.Type == typeRegraded || e.Type == typeFinished
	return isVerdict && (e.Decode(&q) != nil || !q.Unquoted)
}

// unexplained stands for a detail of which nothing is known to be proctor's own words.
const unexplained = "its transcript says why"

func quoteOf(v grade.Verdict) quote {
	q := quote{Detail: v.Detail}
	if v.Outcome == grade.Fail && len(v.Evidence) > 0 {
		q.Excerpt = v.Evidence[0].Excerpt
	}
	return q
}

// readQuotes leaves into as it is if they were pruned, or stayed with another writer.
func (q quoting) readQuotes(l *ledger.Ledger, into any) error {
	text, found, err := l.Text(q.Quotes)
	if !found {
		return err
	}
	return json.Unmarshal([]byte(text), into)
}

// WithoutReplies returns the run with no text of what an agent, a judge or their servers said.
func (run *Run) WithoutReplies() *Run {
	plain := *run
	plain.Cases = slices.Clone(run.Cases)
	for i := range plain.Cases {
		c := &plain.Cases[i]
		c.Detail, c.Excerpt = cmp.Or(c.plain, unexplained), ""
	}
	if run.Stopped != "" {
		plain.Stopped = cmp.Or(run.plainStopped, unexplained)
	}
	return &plain
}

// quotes returns what WithoutReplies takes out.
func (run *Run) quotes() runQuotes {
	all := runQuotes{Stopped: run.Stopped, Cases: map[string]quote{}}
	for _, c := range run.Cases {
		if c.Detail != c.plain || c.Excerpt != "" {
			all.Cases[c.ID] = quote{c.Detail, c.Excerpt}
		}
	}
	return all
}

// restoreQuotes is for a run that was just read from its entry.
func (run *Run) restoreQuotes(l *ledger.Ledger, q quoting) error {
	if !q.Unquoted {
		return nil
	}
	all := runQuotes{Stopped: run.Stopped}
	err := q.readQuotes(l, &all)
	run.plainStopped, run.Stopped = run.Stopped, all.Stopped
	for i := range run.Cases {
		c := &run.Cases[i]
		c.plain = c.Detail
		if own, found := all.Cases[c.ID]; found {
			c.Detail, c.Excerpt = own.Detail, own.Excerpt
		}
	}
	return err
}
