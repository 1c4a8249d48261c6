package baseline

import (
	"cmp"
	"path/filepath"
	"slices"

	"proctor/internal/harness/session"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// A picker weighs one checkout's history.
type picker struct {
	Chooser
	*history
	objects *project.Objects
	head    project.ObjectID
	forged  error
}

func (p *picker) descends(commit, ancestor project.ObjectID) bool {
	yes, forged := p.objects.Descends(commit, ancestor)
	p.forged = cmp.Or(p.forged, forged)
	return yes
}

func (c Chooser) pick(objects *project.Objects, h *history, here record) (Baseline, error) {
	p := &picker{Chooser: c, history: h, objects: objects, head: c.Project.Repo.Resolve("HEAD")}
	if c.Base != "" {
		b := p.mergeBase(c.Base, ByBase)
		return b, p.forged
	}
	// A reset would move the baseline back to before a test. So would a new branch, which only a person may use for that.
	inWorktree := func(old record) bool { return old.Worktree == here.Worktree && old.By != ByBase }
	floor, latest := h.last(func(old record) bool { return inWorktree(old) && old.Branch == here.Branch && old.Branch != "" }), h.last(inWorktree)
	if c.AgentSwitched() {
		floor = latest
	}
	upstream, isHeld, err := session.Upstream(c.Ledger, c.Project)
	if err != nil {
		return Baseline{}, err
	}
	var b Baseline
	if upstream != nil {
		b = p.byUpstream(upstream.Commit(), floor)
	} else {
		b = p.byPins(floor)
	}
	if latest.Branch != here.Branch && p.isAhead(latest.Commit, b) {
		b.Note = "this branch began before " + short(latest.Commit) + ", the last baseline here"
	}
	if isHeld {
		b.Note = "the upstream branch moved while an agent worked, which counts once a person runs `git fetch`"
	}
	return b, p.forged
}

// AgentSwitched reports whether a confined agent chose the branch that is checked out.
func (c Chooser) AgentSwitched() bool {
	if c.Project.Repo == nil {
		return false
	}
	moved, _ := disk.StampOf(filepath.Join(c.Project.Repo.GitDir, "HEAD"))
	return c.AgentWrote(moved.Ctime)
}

func (p *picker) isAhead(commit project.ObjectID, of Baseline) bool {
	return commit != "" && commit != of.Commit && p.descends(commit, of.Commit)
}

func (p *picker) mergeBase(tip project.ObjectID, by string) Baseline {
	commit, forged := p.objects.MergeBase(p.head, tip)
	if p.forged = cmp.Or(p.forged, forged); commit == "" {
		return Baseline{Commit: tip, By: by, Note: "no common commit is to be seen, as in a shallow clone, so the tip stands for it"}
	}
	return Baseline{Commit: commit, By: by}
}

func (p *picker) byUpstream(tip project.ObjectID, floor record) Baseline {
	b, repo := p.mergeBase(tip, ByUpstream), p.Project.Repo
	// During a merge, the tree already has what is being merged.
	if disk.Exists(filepath.Join(repo.GitDir, "MERGE_HEAD")) {
		if theirs, _ := p.objects.MergeBase(repo.Resolve("MERGE_HEAD"), tip); p.isAhead(theirs, b) {
			b.Commit = theirs
		}
	}
	if pinned := p.Person.Commit; p.isAhead(pinned, b) && p.descends(p.head, pinned) {
		b = Baseline{Commit: pinned, By: ByApproval}
	}
	if p.isAhead(floor.Commit, b) && (floor.By == ByApproval || p.descends(tip, floor.Commit)) {
		b = Baseline{Commit: floor.Commit, By: floor.By}
	}
	return b
}

// byPins takes the newest pin that this branch has or had, or else the one that it had last, or the first.
func (p *picker) byPins(floor record) Baseline {
	for _, pin := range slices.Backward(p.Pins) {
		if pin.Commit == floor.Commit || p.descends(p.head, pin.Commit) {
			return pin
		}
	}
	if floor.Commit != "" {
		return Baseline{Commit: floor.Commit, By: floor.By}
	}
	return append(slices.Clone(p.Pins), Baseline{Commit: p.head, By: ByFirstUse})[0]
}
