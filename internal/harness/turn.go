package harness

import (
	"proctor/internal/harness/sandbox"
	"proctor/internal/harness/session"
	"proctor/internal/project/disk"
)

// A sandbox that reverts would hold against its agent what a run adds meanwhile to git's folder, which all
// worktrees share: its worktree and its commit. So there, a run has the repository to itself.
const turnLock = "turn"

const errNotOurTurn = RefusedError("another run is at work in this repository, or an `exec`, and in this sandbox mode one would be blamed for the other's commits; " +
	"wait for it, or see `proctor doctor` for a stronger mode")

// TakeTurn comes before all that a run writes, and lasts until its commit.
func TakeTurn(o Options) (release func(), err error) {
	if o.Project.Repo == nil || !sandbox.Probe().Reverts() {
		return func() {}, nil
	}
	release, inUse := disk.TryLock(o.Project.RepoLock(turnLock), disk.Exclusive)
	if !inUse && session.AwaitKilled(o.Project.Home) {
		return release, nil
	}
	release()
	return nil, errNotOurTurn
}

// shareTurn keeps a command of a person's from starting beside such a run, and the run from starting beside it.
func (h *Harness) shareTurn(o ExecOptions) (release func(), err error) {
	if h.Project.Repo == nil || o.HasTurn {
		return func() {}, nil
	}
	release, inUse := disk.TryLock(h.Project.RepoLock(turnLock), disk.Shared)
	if inUse {
		return nil, errNotOurTurn
	}
	return release, nil
}
