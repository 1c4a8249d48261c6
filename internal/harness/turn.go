package harness

import (
	"fmt"

	"proctor/internal/harness/sandbox"
	"proctor/internal/project/disk"
)

// A sandbox that reverts would undo what another run adds meanwhile to git's folder, which all
// worktrees share: its worktree and its commit. So there, the runs of one repository take turns.
const turnLock = "turn"

// TakeTurn waits, where it must, until no other agent is confined in this repository.
func TakeTurn(o Options) (release func(), err error) {
	if o.Project.Repo == nil || !sandbox.Probe().Reverts() {
		return func() {}, nil
	}
	release, err = disk.Lock(o.Project.RepoLock(turnLock), func() {
		fmt.Fprintln(o.Progress, "Waiting for another agent in this repository: here, each sandbox would revert the other's commits. See `proctor doctor`.")
	})
	if err != nil {
		return nil, fmt.Errorf("cannot write to proctor's home: %w; free some space", err)
	}
	return release, nil
}

// delayRuns has runs wait for a confined command. The command never waits: it may be a run's own, or a person's.
func (h *Harness) delayRuns() (release func()) {
	if h.Project.Repo == nil {
		return func() {}
	}
	return disk.TryShare(h.Project.RepoLock(turnLock))
}
