// Package cost seals the tokens that both jobs use, and puts a price on them.
//
// Only tokens are sealed. Money is worked out when it is shown, so that a
// corrected price also corrects the past.
package cost

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"proctor/internal/ledger"
)

// Type is the type of the entry that holds a Use.
const Type = "usage.recorded"

// Who counted the tokens.
const (
	ByClient   = "client" // in files that the agent could have edited
	ByEndpoint = "endpoint"
	ByEstimate = "estimate" // in part at least
)

// Tokens are counted apart: Input has none of the cached ones.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"`

	CacheWrite1h int64 `json:"cache_write_1h,omitempty"` // the part of CacheWrite that is kept for an hour
}

func combine(a, b Tokens, f func(a, b int64) int64) Tokens {
	return Tokens{f(a.Input, b.Input), f(a.Output, b.Output), f(a.CacheRead, b.CacheRead), f(a.CacheWrite, b.CacheWrite), f(a.CacheWrite1h, b.CacheWrite1h)}
}

// sane keeps a forged count from paying back into a budget, or overflowing it.
func sane(n int64) int64 { return min(max(n, 0), 1<<50) }

// Plus adds counts.
func (t Tokens) Plus(other Tokens) Tokens {
	return combine(t, other, func(a, b int64) int64 { return sane(sane(a) + sane(b)) })
}

// Beyond is what t has more than other.
func (t Tokens) Beyond(other Tokens) Tokens {
	return combine(t, other, func(a, b int64) int64 { return sane(sane(a) - sane(b)) })
}

// Total is what a budget is spent on.
func (t Tokens) Total() int64 { return t.Input + t.Output + t.CacheRead + t.CacheWrite }

// Models holds tokens by the model's name.
type Models map[string]Tokens

// Add bounds the names, which others choose.
func (m Models) Add(model string, t Tokens) {
	const mostModels, longestName = 50, 120
	if _, known := m[model]; model == "" || len(model) > longestName || !known && len(m) >= mostModels {
		model = "unknown"
	}
	if t = m[model].Plus(t); t.Total() > 0 {
		m[model] = t
	}
}

// Plus returns the sum of both.
func (m Models) Plus(other Models) Models {
	sum := Models{}
	for _, part := range []Models{m, other} {
		for model, t := range part {
			sum.Add(model, t)
		}
	}
	return sum
}

// Beyond returns what m has more than other.
func (m Models) Beyond(other Models) Models {
	more := Models{}
	for model, t := range m {
		more.Add(model, t.Beyond(other[model]))
	}
	return more
}

// Sum adds all the models' tokens.
func (m Models) Sum() (sum Tokens) {
	for _, t := range m {
		sum = sum.Plus(t)
	}
	return sum
}

// TopUp adds what a client's own totals have beyond its messages. The two may name a model differently, so the sum never passes the totals'.
func (m Models) TopUp(totals Models) {
	room := totals.Sum().Beyond(m.Sum())
	for _, model := range slices.Sorted(maps.Keys(totals)) {
		extra := combine(totals[model].Beyond(m[model]), room, func(a, b int64) int64 { return min(a, b) })
		m.Add(model, extra)
		room = room.Beyond(extra)
	}
}

// A Use is tokens, and what they were spent on.
type Use struct {
	Models     Models `json:"models"`
	ReportedBy string `json:"reported_by"`

	Agent    string `json:"agent"`
	Task     string `json:"task,omitempty"` // in proctor's words; a person's are the Prompt
	Phase    string `json:"phase,omitempty"`
	Worktree string `json:"worktree,omitempty"`
	Run      string `json:"run,omitempty"`
	Session  string `json:"session,omitempty"` // the client's

	Prompt ledger.Hash `json:"prompt,omitempty"` // a blob
}

// SetPrompt stores the start of what a person asked for, which stays out of the trail.
func (u *Use) SetPrompt(l *ledger.Ledger, text string) (err error) {
	if text != "" && len(u.Models) > 0 {
		u.Prompt, err = l.PutLog(strings.NewReader(text))
	}
	return err
}

// task tells tasks apart even once their prompts are pruned.
func (u Use) task(l *ledger.Ledger) (string, error) {
	if u.Prompt == "" {
		return u.Task, nil
	}
	text, _, err := l.Text(u.Prompt)
	return cmp.Or(text, "pruned prompt "+u.Prompt.Short()), err
}

// Records is empty if no token was used.
func (u Use) Records() []ledger.Record {
	if len(u.Models) == 0 {
		return nil
	}
	return []ledger.Record{{Type: Type, Body: u, Blobs: []ledger.Hash{u.Prompt}}}
}

type session struct {
	ID     string `json:"id"`
	Models Models `json:"models"`
}

var sessions = ledger.Fold[[]session]{Name: "usage", Version: 1, Types: []string{Type}, Apply: func(all *[]session, e ledger.Entry) error {
	const remembered = 1000
	var u Use
	if err := e.Decode(&u); err != nil || u.Session == "" {
		return err
	}
	if i := slices.IndexFunc(*all, func(s session) bool { return s.ID == u.Session }); i >= 0 {
		u.Models, *all = u.Models.Plus((*all)[i].Models), slices.Delete(*all, i, i+1)
	}
	*all = append((*all)[max(0, len(*all)-remembered):], session{u.Session, u.Models})
	return nil
}}

// SealSession takes a session's totals, and seals the part that is new.
func SealSession(l *ledger.Ledger, u Use) error {
	unlock, err := l.Lock("usage", nil)
	if err != nil {
		return err
	}
	defer unlock()
	all, err := sessions.Load(l)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(*all, func(s session) bool { return s.ID == u.Session }); i >= 0 {
		u.Models = u.Models.Beyond((*all)[i].Models)
	}
	if len(u.Models) > 0 {
		_, err = l.Append(u.Records()...)
	}
	return err
}

// Apart takes counts as endpoints give them, with the cached tokens among the input.
func Apart[N int | int64](input, output, cacheRead, cacheWrite N) Tokens {
	return Tokens{Input: int64(input - cacheRead - cacheWrite), Output: int64(output), CacheRead: int64(cacheRead), CacheWrite: int64(cacheWrite)}
}
