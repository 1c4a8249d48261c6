package cli

import (
	"errors"
	"fmt"
	"os"

	"proctor/internal/harness"
	"proctor/internal/project/disk"
)

// openAtBase returns the project under the contract that a revision has. Nothing is pinned, since no change can move that one.
func (a *app) openAtBase(revision string) (h *harness.Harness, done func(), err error) {
	a.independent, done = !a.isAgent(), func() {}
	p, l, err := a.open()
	if err != nil {
		return nil, done, err
	} else if p.Repo == nil {
		return nil, done, errors.New("--base needs a git checkout; leave it out")
	}
	commit := p.Repo.Resolve(revision)
	if commit == "" {
		return nil, done, fmt.Errorf("--base %q names no commit here; fetch it first, as with fetch-depth: 0", revision)
	}
	dir, err := os.MkdirTemp("", "proctor-base-")
	if err != nil {
		return nil, done, err
	}
	done = func() { _ = disk.RemoveAll(dir) }
	based, err := p.ConfiguredBy(commit, dir)
	if err != nil {
		return nil, done, harness.RefusedError(fmt.Sprintf("cannot read the contract from %s: %v", revision, err))
	} else if based == nil {
		return nil, done, harness.RefusedError(fmt.Sprintf("%s has no .proctor/, so there is no contract to hold this change to; merge the contract first, and until then leave --base out", revision))
	}
	options := a.harnessOptions(based, l)
	options.Base = commit
	if h, err = harness.Load(options); err != nil {
		err = fmt.Errorf("as %s has it: %w", revision, err)
	}
	return h, done, err
}
