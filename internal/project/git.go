package project

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"proctor/internal/project/disk"
)

// A Repo is a git checkout.
type Repo struct {
	Top       string // the working tree's top folder
	GitDir    string
	CommonDir string // shared by all worktrees
}

// FindRepo returns the checkout that holds dir, or nil. It reads .git itself,
// because starting git would cost more than a hook may take.
func FindRepo(dir string) *Repo {
	for ; ; dir = filepath.Dir(dir) {
		if repo := RepoAt(dir); repo != nil || dir == filepath.Dir(dir) {
			return repo
		}
	}
}

// RepoAt returns the checkout whose top folder is dir, or nil.
func RepoAt(dir string) *Repo {
	gitDir := filepath.Join(dir, ".git")
	if target := readLink(gitDir, "gitdir: "); target != "" {
		gitDir = target
	}
	gitDir, err := filepath.EvalSymlinks(gitDir)
	if err != nil || !disk.Exists(filepath.Join(gitDir, "HEAD")) {
		return nil
	}
	repo := &Repo{Top: dir, GitDir: gitDir, CommonDir: gitDir}
	if common := readLink(filepath.Join(gitDir, "commondir"), ""); common != "" {
		repo.CommonDir = common
	}
	return repo
}

// readLink resolves one of git's files that hold a path.
func readLink(file, prefix string) string {
	if stamp, err := disk.StampOf(file); err != nil || !stamp.IsRegular() || stamp.Size > 8192 {
		return ""
	}
	data, _ := os.ReadFile(file)
	target, ok := strings.CutPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	if !ok {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	target, _ = filepath.EvalSymlinks(target)
	return target
}

// IsWorktreeOf reports whether r is another registered worktree of other's repository.
func (r *Repo) IsWorktreeOf(other *Repo) bool {
	return other != nil && r.CommonDir == other.CommonDir && r.GitDir != other.GitDir &&
		readLink(filepath.Join(r.GitDir, "gitdir"), "") == filepath.Join(r.Top, ".git")
}

// Git runs a read-only git command in dir. The caller's GIT_ variables, and
// settings that would run a program or substitute an object, have no effect.
func (r *Repo) Git(dir string, args ...string) ([]byte, error) {
	cmd := r.command(dir, args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}

func (r *Repo) command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("git", append([]string{"--git-dir", r.GitDir, "--work-tree", r.Top, "--literal-pathspecs",
		"--no-replace-objects", "--no-optional-locks", "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0"}
	return cmd
}
