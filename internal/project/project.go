// Package project finds a project's root and its place in proctor's home.
//
// The repository holds what people write, in .proctor/. The home holds what
// proctor writes, under the project's ID, so observing never changes the tree.
package project

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"proctor/internal/project/config"

	"proctor/internal/project/disk"
)

// The folders that mark a root. The second is psh's.
const (
	NativeDir = ".proctor"
	PshDir    = ".harness"
)

// ErrNotFound means that no folder at or above the start marks a root.
var ErrNotFound = errors.New("not in a project")

// A Project is one checkout of a tree that proctor watches.
type Project struct {
	Root   string // absolute, with links resolved
	Config string // Root/.proctor or Root/.harness
	Home   string
	ID     string // the same in every worktree
	Repo   *Repo  // nil outside git

	stand string // a folder that stands for the root, where Config is a commit's
}

// Find returns the project whose root is start or the nearest folder above it.
func Find(start string) (*Project, error) {
	dir, err := filepath.Abs(start)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w; check --root", ErrNotFound, err)
	}
	for root := dir; ; root = filepath.Dir(root) {
		for _, name := range []string{NativeDir, PshDir} {
			marker := filepath.Join(root, name)
			// A home kept in ~/.proctor marks no project.
			if info, err := os.Stat(marker); err == nil && info.IsDir() && marker != filepath.Clean(os.Getenv("PROCTOR_HOME")) {
				return open(root, marker)
			}
		}
		if root == filepath.Dir(root) {
			return nil, fmt.Errorf("%w: no %s/ in %s or above it; run `proctor init` to gate a repository, or `proctor audit init` to audit an endpoint", ErrNotFound, NativeDir, dir)
		}
	}
}

// At returns the project at a root that is known, even if its folder of configuration has gone.
func At(root string) (*Project, error) {
	if !disk.Exists(filepath.Join(root, NativeDir)) && disk.Exists(filepath.Join(root, PshDir)) {
		return open(root, filepath.Join(root, PshDir))
	}
	return open(root, filepath.Join(root, NativeDir))
}

func open(root, configDir string) (*Project, error) {
	home, err := Home()
	if err != nil {
		return nil, err
	}
	p := &Project{Root: root, Config: configDir, Home: home, Repo: FindRepo(root)}
	base, sub := p.place()
	sum := sha256.Sum256([]byte(filepath.Join(base, sub)))
	p.ID = fmt.Sprintf("%x", sum[:8])
	return p, nil
}

// place says where the project lives, in the same words from every worktree.
// Joined, they give the root's path in the main one, so `git init` keeps the ID.
func (p *Project) place() (base, sub string) {
	if p.Repo == nil {
		return p.Root, "."
	}
	sub, _ = filepath.Rel(p.Repo.Top, p.Root)
	if filepath.Base(p.Repo.CommonDir) == ".git" {
		return filepath.Dir(p.Repo.CommonDir), sub
	}
	return p.Repo.CommonDir, sub
}

// Home returns the folder that holds keys, anchors and ledgers.
func Home() (string, error) {
	if home := os.Getenv("PROCTOR_HOME"); home != "" {
		return filepath.Abs(home)
	}
	if DefaultHome() == "" {
		return "", errors.New("no place to keep the ledger: $HOME is not defined; set PROCTOR_HOME")
	}
	return DefaultHome(), nil
}

// DefaultHome is the home without PROCTOR_HOME, or "" if there is none.
func DefaultHome() string {
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "proctor")
	} else if user := os.Getenv("HOME"); user != "" {
		return filepath.Join(user, ".local", "state", "proctor")
	}
	return ""
}

// State returns a path in the project's folder of the home.
func (p *Project) State(parts ...string) string {
	return filepath.Join(append([]string{p.Home, "projects", p.ID}, parts...)...)
}

// RepoLock returns the path of a lock for all projects and worktrees of the repository, which must exist.
func (p *Project) RepoLock(name string) string {
	sum := sha256.Sum256([]byte(p.Repo.CommonDir))
	return filepath.Join(p.Home, "locks", fmt.Sprintf("git-%x-%s", sum[:8], name))
}

// Worktree names this checkout among those that share the ID; the main one is "".
func (p *Project) Worktree() string {
	if p.Repo == nil || p.Repo.GitDir == p.Repo.CommonDir {
		return ""
	}
	// Git gives a removed worktree's name to the next one. It writes this file once.
	made, _ := disk.StampOf(filepath.Join(p.Repo.GitDir, "commondir"))
	return fmt.Sprintf("%s@%x", filepath.Base(p.Repo.GitDir), made.Mtime)
}

// InRepo is the root's path from the top of its checkout; outside git it is ".".
func (p *Project) InRepo() string {
	_, sub := p.place()
	return sub
}

// Abs resolves a path that is root-relative or absolute.
func (p *Project) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(p.Root, path)
}

// Rel returns path relative to the root, or absolute if it lies outside.
func (p *Project) Rel(path string) string {
	path = p.Abs(path)
	if rel, ok := disk.Below(p.stand, path); ok && p.stand != "" {
		return rel
	}
	if rel, err := filepath.Rel(p.Root, path); err == nil && rel != ".." && !strings.HasPrefix(rel, "../") {
		return rel
	}
	return path
}

// ConfigFiles returns those of NAME.yaml, NAME.yml and NAME.json that exist in
// the configuration folder.
func (p *Project) ConfigFiles(name string) []string {
	var found []string
	for _, extension := range []string{".yaml", ".yml", ".json"} {
		path := filepath.Join(p.Config, name+extension)
		if _, err := os.Lstat(path); err == nil {
			found = append(found, path)
		}
	}
	return found
}

// Load reads a YAML or JSON file, which its faults name from the root.
func (p *Project) Load(path string) (*config.Document, error) {
	return config.LoadAs(p.Rel(path), p.Abs(path))
}
