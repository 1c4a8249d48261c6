package project

import (
	"os"
	"path/filepath"

	"proctor/internal/project/disk"
)

// Checkouts are one project as it lies in each worktree of its repository.
type Checkouts []*Project

// Checkouts returns p first, and then the others. It starts no git, since a hook asks before every tool.
func (p *Project) Checkouts() Checkouts {
	all := Checkouts{p}
	if p.Repo == nil {
		return all
	}
	tops := []string{filepath.Dir(p.Repo.CommonDir)}
	linked := filepath.Join(p.Repo.CommonDir, "worktrees")
	entries, _ := os.ReadDir(linked) // most repositories have none
	for _, entry := range entries {
		if marker := readLink(filepath.Join(linked, entry.Name(), "gitdir"), ""); marker != "" {
			tops = append(tops, filepath.Dir(marker))
		}
	}
	for _, top := range tops {
		repo := RepoAt(top)
		if top == p.Repo.Top || repo == nil || repo.CommonDir != p.Repo.CommonDir {
			continue
		}
		if other, err := At(filepath.Join(top, p.InRepo())); err == nil {
			all = append(all, other)
		}
	}
	return all
}

// Holding returns the innermost checkout that holds a path, or nil. The path's links must be resolved.
func (all Checkouts) Holding(path string) *Project {
	var found *Project
	for _, p := range all {
		if disk.Within(path, p.top()) && (found == nil || len(p.top()) > len(found.top())) {
			found = p
		}
	}
	return found
}

func (p *Project) top() string {
	if p.Repo == nil {
		return p.Root
	}
	return p.Repo.Top
}
