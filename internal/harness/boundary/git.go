package boundary

import (
	"cmp"
	"path/filepath"
	"slices"

	"proctor/internal/project/disk"
)

const (
	// IndexLock is the file that git holds while it changes the working tree.
	IndexLock = "index.lock"

	remoteRefs = "refs/remotes"
)

// MayCommit reports whether the agent may write git's folder.
func (p Policy) MayCommit() bool {
	return p.Git != "" && p.Check(filepath.Join(p.Git, "COMMIT_EDITMSG")).Allows()
}

// IsInCheckout reports whether git could check a file out at path: in the project, or beside it in its repository.
func (p Policy) IsInCheckout(path string) bool { return disk.Within(path, cmp.Or(p.Top, p.Root)) }

// IsGitFolder reports whether a folder could be git's own, or a submodule's.
func (p Policy) IsGitFolder(dir string) bool {
	return p.Git != "" && (dir == p.Git || disk.Within(dir, filepath.Join(p.Git, "modules")))
}

// IsRemoteRef reports whether a path lies among git's remote-tracking refs.
func (p Policy) IsRemoteRef(path string) bool {
	return p.Git != "" && disk.Within(path, filepath.Join(p.Git, remoteRefs))
}

// ForFetching returns the policy for a git that talks to a remote: its remote-tracking refs are as the rest of git's folder.
func (p Policy) ForFetching() Policy {
	p.Rules = slices.DeleteFunc(slices.Clone(p.Rules), func(r Rule) bool {
		return r.Name == DenyAlways && r.Base == p.Git && r.Glob == remoteRefs
	})
	return p
}

// MayDeleteRef takes a ref's full name.
func (p Policy) MayDeleteRef(ref string) bool {
	return p.ForFetching().Check(filepath.Join(p.Git, ref)).Allows()
}

// WithoutStash returns the policy for an agent that must not use git's stash, which all worktrees share.
func (p Policy) WithoutStash() Policy {
	rules := p.Rules
	p.Rules = nil
	p.add(AgentDeny, p.Git, "{refs/stash,refs/stash.lock,logs/refs/stash}")
	p.Rules = append(p.Rules, rules...)
	return p
}
