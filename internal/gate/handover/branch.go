package handover

import (
	"slices"
	"sync"

	"proctor/internal/project"
)

// A history answers questions about the checkout. Git is started only for those that are asked.
type history struct {
	worktree, branch string

	head          func() project.ObjectID
	descends      func(commit, ancestor project.ObjectID) bool
	agentSwitched func() bool
	close         func()
}

func (b Book) history() history {
	h := history{worktree: b.Project.Worktree(), agentSwitched: b.AgentSwitched}
	repo := b.Project.Repo
	if repo == nil {
		h.head = func() project.ObjectID { return "" }
		h.descends = func(_, _ project.ObjectID) bool { return true }
		h.close = func() {}
		return h
	}
	objects := repo.Objects()
	h.branch, h.close = repo.Branch(), objects.Close
	h.head = sync.OnceValue(func() project.ObjectID { return repo.Resolve("HEAD") })
	h.descends = func(commit, ancestor project.ObjectID) bool {
		if ancestor == "" {
			return true
		}
		yes, _ := objects.Descends(commit, ancestor) // choosing the baseline reports a forged history
		return yes
	}
	return h
}

// choose finds the record that holds on the present branch. A handover goes
// where the work goes: to a branch that starts from it, or that it is merged into.
func choose(all []record, h history) record {
	latest, workedHere := last(all, func(r record) bool { return r.Worktree == h.worktree })
	own, hasOwn := last(all, func(r record) bool { return r.Branch == h.branch && h.branch != "" })
	switch {
	case !workedHere:
		if own.Turn.IsAgents() {
			own.Turn = Person // that agent is in another checkout
		}
		return own
	case latest.Branch == h.branch && h.branch != "":
		return latest
	case h.agentSwitched():
		return latest
	case h.descends(h.head(), latest.Head) && (!hasOwn || isBehind(own, latest, h)):
		return latest
	}
	if latest.Turn.IsAgents() || own.Turn == Nobody {
		own.Turn = latest.Turn
	}
	return own
}

// isBehind reports whether another record has all the work that this branch's own was about.
func isBehind(own, other record, h history) bool {
	if own.Head == other.Head {
		return h.head() == own.Head // or else that work was committed here since
	}
	return h.descends(other.Head, own.Head)
}

func last(all []record, wanted func(record) bool) (record, bool) {
	for _, r := range slices.Backward(all) {
		if wanted(r) {
			return r, true
		}
	}
	return record{}, false
}

// movementSince tells how the baseline has moved since a record.
// hasLanded is for a merge that leaves no trace in the history.
func movementSince(r record, now project.ObjectID, hasLanded bool, h history) movement {
	switch {
	case r.Baseline == now || now == "":
		return stayed
	case r.Baseline == "":
		return appeared
	case r.Turn.IsAgents():
		return advanced
	case hasLanded, r.Head != r.Baseline && h.descends(now, r.Head):
		return merged
	}
	return advanced
}
