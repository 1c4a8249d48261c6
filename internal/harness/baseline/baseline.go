// Package baseline is the commit that a change is compared with, and the difference from it.
//
// Choose picks one that an agent's commits don't move. Its files are read
// through checked git objects, and their hashes are sealed once. A [Moment] is a later state of the
// tree, told as its difference from that commit, and the tree can be compared with it in the same way.
package baseline

import (
	"cmp"
	"fmt"
	"slices"

	"proctor/internal/ledger"
	"proctor/internal/project"
)

// Type is the type of the entry that records a baseline.
const Type = "baseline.pinned"

// Why a commit is the baseline.
const (
	ByBase     = "base"
	ByUpstream = "upstream"
	ByFirstUse = "first-use"
	ByApproval = "approval"
)

// A Baseline is a commit, and the reason for it.
type Baseline struct {
	Commit project.ObjectID `json:"commit"`
	By     string           `json:"by"`
	Note   string           `json:"note,omitempty"`
	Files  ledger.Hash      `json:"files_sha256"` // a blob
}

func short(commit project.ObjectID) string { return string(commit[:min(len(commit), 12)]) }

func (b *Baseline) String() string {
	text := short(b.Commit) + ", " + map[string]string{ByBase: "the merge base with --base", ByUpstream: "the merge base with the upstream default branch",
		ByFirstUse: "pinned at first use", ByApproval: "pinned at the last approval"}[b.By]
	if b.Note != "" {
		text += "; " + b.Note
	}
	return text
}

type record struct {
	Baseline
	Worktree string `json:"worktree,omitempty"`
	Branch   string `json:"branch,omitempty"`
	Act      bool   `json:"by_person,omitempty"` // this entry is the approval itself
}

func (r record) replaces(old record) bool {
	return old.Worktree == r.Worktree && old.Branch == r.Branch && (old.By == ByBase) == (r.By == ByBase)
}

// history holds the newest record of each worktree and branch, oldest first.
type history struct {
	Pins    []Baseline `json:"pins"`     // one of them stands where there is no upstream
	Person  Baseline   `json:"approved"` // the last that a person pinned
	Records []record   `json:"records"`
}

var histories = ledger.Fold[history]{Name: "baselines", Version: 1, Types: []string{Type}, Apply: func(h *history, e ledger.Entry) error {
	const most = 200
	var r record
	if err := e.Decode(&r); err != nil {
		return err
	}
	if r.By == ByApproval && r.Act {
		h.Person = r.Baseline
	}
	if r.By != ByBase {
		h.pin(r)
	}
	h.Records = slices.DeleteFunc(h.Records, r.replaces)
	h.Records = append(h.Records[max(0, len(h.Records)-most):], r)
	return nil
}}

func (h *history) pin(b record) {
	const most = 20
	known := slices.ContainsFunc(h.Pins, func(old Baseline) bool { return old.Commit == b.Commit })
	if !known || b.Act {
		h.Pins = append(h.Pins[max(0, len(h.Pins)-most):], Baseline{Commit: b.Commit, By: b.By})
	}
}

func (h *history) last(wanted func(record) bool) (r record) {
	for _, r := range slices.Backward(h.Records) {
		if wanted(r) {
			return r
		}
	}
	return r
}

func (h *history) newestFiles() ledger.Hash { return h.last(func(record) bool { return true }).Files }

// An Error means that there should be a baseline, and git can't give it.
type Error struct{ Cause error }

func (e *Error) Error() string { return "the baseline can't be read: " + e.Cause.Error() }

// A Chooser finds the baseline of one checkout.
type Chooser struct {
	Project    *project.Project
	Ledger     *ledger.Ledger
	Base       project.ObjectID // from --base
	AgentWrote func(at int64) bool
}

// Choose returns nil if there has never been a commit to compare with. It seals a baseline that is new.
func (c Chooser) Choose() (*Baseline, error) {
	h, err := histories.Load(c.Ledger)
	if err != nil {
		return nil, err
	}
	if c.Project.Repo == nil && len(h.Pins) == 0 {
		return nil, nil
	} else if c.Project.Repo == nil {
		return nil, &Error{fmt.Errorf("commit %s is pinned, and the project is no longer in git", short(h.Pins[len(h.Pins)-1].Commit))}
	}
	objects := c.Project.Repo.Objects()
	defer objects.Close()
	r := record{Worktree: c.Project.Worktree(), Branch: c.Project.Repo.Branch()}
	if r.Baseline, err = c.pick(objects, h, r); err != nil {
		return nil, &Error{err}
	} else if r.Commit == "" {
		return nil, nil
	}
	known := h.last(r.replaces)
	if known.Commit == r.Commit && known.By == r.By {
		r.Files, r.Note = known.Files, cmp.Or(r.Note, known.Note)
		return &r.Baseline, nil
	}
	return c.seal(objects, h, r, "")
}

// Pin makes a commit the baseline, on a person's word.
func (c Chooser) Pin(commit project.ObjectID, actor string) (*Baseline, error) {
	h, err := histories.Load(c.Ledger)
	if err != nil {
		return nil, err
	}
	objects := c.Project.Repo.Objects()
	defer objects.Close()
	return c.seal(objects, h, record{Baseline{Commit: commit, By: ByApproval}, c.Project.Worktree(), c.Project.Repo.Branch(), true}, actor)
}

func (c Chooser) seal(objects *project.Objects, h *history, r record, actor string) (_ *Baseline, err error) {
	if r.Files = h.last(func(old record) bool { return old.Commit == r.Commit }).Files; r.Files == "" {
		if r.Files, err = c.sealFiles(objects, r.Commit, h.newestFiles()); err != nil {
			return nil, err
		}
	}
	_, err = c.Ledger.Append(ledger.Record{Type: Type, Actor: actor, Body: r, Blobs: []ledger.Hash{r.Files}})
	return &r.Baseline, err
}

// Holds reports whether the tree is just as a commit has it.
func (c Chooser) Holds(commit project.ObjectID, manifest []byte) (bool, error) {
	files, err := c.filesOf(commit)
	if err != nil {
		return false, err
	}
	d := compare(c.Project, files, manifest)
	defer d.Close()
	return !slices.ContainsFunc(d.Changes, func(c Change) bool { return !IsConfiguration(c.Path) }), d.Err()
}
