package cost

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"proctor/internal/ledger"
)

// Groupings lists what a statement can be broken down by.
func Groupings() []string { return []string{"day", "phase", "agent", "model", "task"} }

// A Query chooses a statement's rows.
type Query struct {
	By           []string
	Since, Until string // days, both included; "" for no bound
}

// A Row is one group's spend.
type Row struct {
	Group map[string]string `json:"group,omitempty"`
	Spend
	ReportedBy []string `json:"reported_by"`
}

// An Opening is a gate that opened, with all that was spent in its worktree since the one before.
type Opening struct {
	Time  string      `json:"time"`
	Phase string      `json:"phase"` // empty for the standing gate
	Task  string      `json:"task"`
	Entry ledger.Hash `json:"entry"`
	Row
}

// A Statement is what `proctor cost` shows.
type Statement struct {
	By     []string  `json:"by"`
	Rows   []Row     `json:"rows"`
	Total  Row       `json:"total"`
	Gates  []Opening `json:"gates"`
	Prices Prices    `json:"prices"`
}

type tally struct {
	models  Models
	sources []string
	task    string
}

func (t tally) plus(models Models, u Use) tally {
	if !slices.Contains(t.sources, u.ReportedBy) {
		t.sources = append(slices.Clone(t.sources), u.ReportedBy)
	}
	if u.ReportedBy == ByClient || t.task == "" {
		t.task = u.Task
	}
	return tally{t.models.Plus(models), t.sources, t.task}
}

func (t tally) row(prices Prices) Row {
	slices.Sort(t.sources)
	return Row{Spend: prices.Of(t.models), ReportedBy: append([]string{}, t.sources...)}
}

// verdict has the fields by which the gate's entries show an opening.
type verdict struct {
	Worktree, Phase, Decision string
	Green                     bool
	Gate                      struct{ Passed bool }
}

// opens leaves out an agent's own look at the gate: its turn, and so its usage, is still to end.
func (v verdict) opens(e ledger.Entry) bool {
	switch e.Type {
	case "phase.transition":
		return v.Decision == "advanced" || v.Decision == "complete"
	case "gate.evaluated":
		return v.Gate.Passed && v.Phase == "" && !strings.HasPrefix(e.Actor, "agent:")
	}
	return v.Green
}

// State reads the whole trail.
func State(l *ledger.Ledger, prices Prices, q Query) (*Statement, error) {
	s := &Statement{By: q.By, Rows: []Row{}, Gates: []Opening{}, Prices: prices}
	var total tally
	groups, unopened := map[string]tally{}, map[string]tally{}
	err := l.Scan("", func(e ledger.Entry) error {
		day := e.Time[:len("2006-01-02")]
		wanted := day >= q.Since && day <= cmp.Or(q.Until, day)
		switch e.Type {
		case Type:
			var u Use
			err := e.Decode(&u)
			if err == nil {
				u.Task, err = u.task(l)
			}
			if err != nil {
				return err
			}
			if unopened[u.Worktree] = unopened[u.Worktree].plus(u.Models, u); !wanted {
				return nil
			}
			total = total.plus(u.Models, u)
			for model, tokens := range u.Models {
				key := q.key(map[string]string{"day": day, "phase": u.Phase, "agent": u.Agent, "model": model, "task": u.Task})
				groups[key] = groups[key].plus(Models{model: tokens}, u)
			}
		case "phase.transition", "gate.evaluated", "agent.stop":
			var v verdict
			if err := e.Decode(&v); err != nil || !v.opens(e) {
				return err
			} else if spent, some := unopened[v.Worktree]; some && wanted {
				s.Gates = append(s.Gates, Opening{e.Time, v.Phase, spent.task, e.Ref.Hash, spent.row(prices)})
			}
			delete(unopened, v.Worktree)
		}
		return nil
	})
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		row := groups[key].row(prices)
		row.Group = map[string]string{}
		for i, value := range strings.Split(key, "\x00") {
			row.Group[q.By[i]] = value
		}
		s.Rows = append(s.Rows, row)
	}
	s.Total = total.row(prices)
	return s, err
}

func (q Query) key(values map[string]string) string {
	var parts []string
	for _, name := range q.By {
		parts = append(parts, strings.ReplaceAll(values[name], "\x00", ""))
	}
	return strings.Join(parts, "\x00")
}
