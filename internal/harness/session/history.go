package session

import (
	"math"
	"slices"

	"proctor/internal/ledger"
	"proctor/internal/project"
)

// TypeApproved is the entry by which a person vouches for the dependency folders in a checkout.
const TypeApproved = "dependencies.approved"

// An Approval is the body of that entry.
type Approval struct {
	Worktree string `json:"worktree,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

// A History says when confined agents ran in one checkout, in nanoseconds, since the last approval.
type History struct {
	Approved int64      `json:"approved"`
	Spans    [][2]int64 `json:"spans"`
}

const (
	// mostSpans keeps the fold small. The oldest are joined, which only distrusts more.
	mostSpans = 500
	// A file's time lags the clock by up to a tick, and a sealed time is cut to the millisecond.
	millisecond = 1e6
)

var histories = ledger.Fold[map[string]History]{Name: "sessions", Version: 1, Types: []string{Type, TypeApproved}, Apply: func(all *map[string]History, e ledger.Entry) error {
	var r Record
	if err := e.Decode(&r); err != nil {
		return err
	} else if *all == nil {
		*all = map[string]History{}
	}
	h := (*all)[r.Worktree]
	if e.Type == TypeApproved {
		h = History{Approved: e.At().UnixNano()}
	} else if h.Spans = append(h.Spans, [2]int64{nanoseconds(r.StartedAt), nanoseconds(r.EndedAt) + millisecond}); len(h.Spans) > mostSpans {
		h.Spans[1] = [2]int64{min(h.Spans[0][0], h.Spans[1][0]), max(h.Spans[0][1], h.Spans[1][1])}
		h.Spans = h.Spans[1:]
	}
	(*all)[r.Worktree] = h
	return nil
}}

// HistoryOf includes the sessions that are still running.
func HistoryOf(l *ledger.Ledger, p *project.Project) (History, error) {
	if _, err := Recover(l, p); err != nil {
		return History{}, err
	}
	running := unsealed(l, p) // first, so that none slips between the two
	all, err := histories.Load(l)
	if err != nil {
		return History{}, err
	}
	h := (*all)[p.Worktree()]
	for _, s := range running {
		if s.Worktree == p.Worktree() {
			h.Spans = append(h.Spans, [2]int64{nanoseconds(s.StartedAt), math.MaxInt64})
		}
	}
	return h, nil
}

// IsRunning reports whether a confined agent is at work.
func (h History) IsRunning() bool {
	return slices.ContainsFunc(h.Spans, func(span [2]int64) bool { return span[1] == math.MaxInt64 })
}

// AgentWrote reports whether a file that changed at this time may have been changed by an agent, unapproved.
func (h History) AgentWrote(at int64) bool {
	return at > h.Approved && slices.ContainsFunc(h.Spans, func(span [2]int64) bool { return span[0] <= at && at <= span[1] })
}
