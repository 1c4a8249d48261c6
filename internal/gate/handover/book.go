package handover

import (
	"bytes"
	"encoding/json"
	"slices"

	"proctor/internal/harness/baseline"
	"proctor/internal/ledger"
	"proctor/internal/project"
)

// Type is the type of the entry that seals a state.
const Type = "handover.noted"

// A Turn says who may be changing the tree.
type Turn string

// The turns.
const (
	Nobody    Turn = ""       // no agent has begun here, so authors are unknown
	Person    Turn = "person" // the last agent has rested
	UnderExec Turn = "exec"
	UnderHook Turn = "hook"
)

// IsAgents reports whether an agent began, and has not rested.
func (t Turn) IsAgents() bool { return t == UnderExec || t == UnderHook }

// A record says where a state was sealed.
type record struct {
	Worktree string           `json:"worktree,omitempty"`
	Branch   string           `json:"branch,omitempty"`
	Head     project.ObjectID `json:"head,omitempty"`
	Baseline project.ObjectID `json:"baseline,omitempty"`
	Turn     Turn             `json:"turn,omitempty"`
	State    ledger.Hash      `json:"state_sha256,omitempty"` // a blob; none for an empty state
}

// records holds the newest record of each worktree and branch, the oldest first.
var records = ledger.Fold[[]record]{Name: "handovers", Version: 1, Types: []string{Type}, Apply: applyRecord}

func applyRecord(all *[]record, e ledger.Entry) error {
	const most = 200
	var r record
	if err := e.Decode(&r); err != nil {
		return err
	}
	*all = slices.DeleteFunc(*all, func(old record) bool {
		return old.Worktree == r.Worktree && old.Branch == r.Branch
	})
	*all = append((*all)[max(0, len(*all)-most):], r)
	return nil
}

// HasRested reports whether the last that is known of a checkout is that an agent rested.
func HasRested(l *ledger.Ledger, p *project.Project) (bool, error) {
	all, err := records.Load(l)
	if err != nil {
		return false, err
	}
	worktree := p.Worktree()
	latest, _ := last(*all, func(r record) bool { return r.Worktree == worktree })
	return latest.Turn == Person, nil
}

// A Book reads and seals the states of one checkout.
type Book struct {
	Project  *project.Project
	Ledger   *ledger.Ledger
	Baseline project.ObjectID // "" if there is none
	// AgentSwitched reports whether a confined agent chose the present branch. It can't leave a handover behind so.
	AgentSwitched func() bool
}

// A Page is the state that holds in a checkout, and whose turn it is.
type Page struct {
	State
	Turn Turn
}

// Copies is where the content of the states' moments is kept.
func (b Book) Copies() baseline.Copies { return baseline.Copies(b.Project.State("handover")) }

// Read returns the present page. It calls view only if there is something to compare.
func (b Book) Read(view func() View) (Page, error) {
	all, err := records.Load(b.Ledger)
	if err != nil || len(*all) == 0 {
		return Page{}, err
	}
	h := b.history()
	defer h.close()
	r := choose(*all, h)
	page := Page{Turn: r.Turn}
	if r.State == "" {
		return page, nil
	}
	if err := b.Ledger.BlobJSON(r.State, &page.State); err != nil {
		return page, err
	}
	// A failure only reports, so one that can't be shown is forgotten.
	page.Failures = slices.DeleteFunc(page.Failures, func(f Failure) bool {
		return slices.ContainsFunc(f.Tree, func(d baseline.Delta) bool { return d.Kept && !b.Copies().Has(d) })
	})
	if r.Baseline != b.Baseline {
		page.State = page.rebase(view(), movementSince(r, b.Baseline, page.hasLanded(view()), h))
	}
	if len(page.Dormant) > 0 {
		page.State = page.Revive(view())
	}
	return page, nil
}

// Update seals a change to the present page.
func (b Book) Update(view func() View, change func(Page) (Page, error)) error {
	unlock, err := b.Ledger.Lock("handover", nil)
	if err != nil {
		return err
	}
	defer unlock()
	page, err := b.Read(view)
	if err != nil {
		return err
	}
	if page, err = change(page); err != nil {
		return err
	}
	h := b.history()
	defer h.close()
	r := record{Worktree: h.worktree, Branch: h.branch, Head: h.head(), Baseline: b.Baseline, Turn: page.Turn}
	text, err := json.Marshal(page.State)
	if err != nil {
		return err
	}
	if !bytes.Equal(text, []byte("{}")) {
		if r.State, err = b.Ledger.Put(b.Ledger.Redactor.Names().JSON(text)); err != nil {
			return err
		}
	}
	all, err := records.Load(b.Ledger)
	if err != nil || len(*all) > 0 && (*all)[len(*all)-1] == r {
		return err
	}
	if _, err := b.Ledger.Append(ledger.Record{Type: Type, Body: r, Blobs: []ledger.Hash{r.State}}); err != nil {
		return err
	}
	if page.Turn.IsAgents() {
		return nil
	}
	return b.sweep()
}

// sweep removes the copies that no branch needs, once there are many.
func (b Book) sweep() error {
	const few = 200
	sums := b.Copies().Sums()
	if len(sums) < few {
		return nil
	}
	all, err := records.Load(b.Ledger)
	if err != nil {
		return err
	}
	needed := map[string]bool{}
	for _, r := range *all {
		var s State
		if r.State == "" {
			continue
		}
		if err := b.Ledger.BlobJSON(r.State, &s); err != nil {
			return err
		}
		for _, delta := range slices.Concat(s.moments()...) {
			needed[delta.Sum] = true
		}
	}
	for _, sum := range sums {
		if !needed[sum] {
			b.Copies().Remove(sum)
		}
	}
	return nil
}
