package drive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proctor/internal/harness/integrity"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// git runs with the user's own configuration, and no hook: one may lie in the tree, where the agent could have written it.
func git(dir string, args ...string) ([]byte, error) { return gitWith("", dir, args...) }

func gitWith(input, dir string, args ...string) ([]byte, error) {
	cmd := exec.Command("git", append([]string{"-C", dir, "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false",
		"-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...) // it would go on in the background, under another run
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
	var complaint bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaint
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(complaint.Bytes()))
	}
	return out, nil
}

// A Worktree is a checkout of HEAD beside the repository, on a branch of its own.
type Worktree struct {
	*project.Project
	Branch   string
	LeftOut  bool // the first checkout has changes that are not committed
	original string
}

// AddWorktree makes one for a run.
func AddWorktree(ctx context.Context, o Options, id string) (*Worktree, error) {
	p := o.Project
	if p.Repo == nil || p.Repo.Resolve("HEAD") == "" {
		return nil, refused("--worktree starts from HEAD, and there is no commit; make one")
	}
	unsaved, err := git(p.Root, "status", "--porcelain", "--untracked-files=all", "--", p.Config)
	if _, missing := git(p.Root, "cat-file", "-e", "HEAD:./"+filepath.Base(p.Config)); err != nil {
		return nil, err
	} else if len(unsaved) > 0 || missing != nil {
		return nil, refused("--worktree starts from HEAD, which lacks %s as it is now; commit it", p.Rel(p.Config))
	}
	if test := uncommittedTest(p); test != "" {
		return nil, refused("--worktree starts from HEAD, which lacks %s as it is now, so the agent would not have to pass it; "+
			"commit or stash it, or run without --worktree", test)
	}
	unsaved, _ = git(p.Root, "status", "--porcelain") // it is only for a note
	w, top := &Worktree{Branch: "proctor/" + id, LeftOut: len(unsaved) > 0, original: p.Root}, p.Repo.Top+"-run-"+id
	unlock, err := lockWorktrees(ctx, p, o.Watcher.Note)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if _, err := git(p.Root, "worktree", "add", "--quiet", "-b", w.Branch, top, "HEAD"); err != nil {
		_, _ = git(p.Root, "update-ref", "-d", "refs/heads/"+w.Branch) // git makes it first
		if ctx.Err() != nil {
			return nil, errNeverBegan
		}
		return nil, fmt.Errorf("cannot make the worktree %s: %w; see to that, and start the run again", top, err)
	}
	w.Project, err = project.At(filepath.Join(top, p.InRepo()))
	return w, err
}

// uncommittedTest names a new or edited file of tests that a worktree would lack, or is "".
func uncommittedTest(p *project.Project) string {
	edited, _ := git(p.Root, "diff", "HEAD", "-z", "--name-only", "--relative", "--diff-filter=d") // adding the worktree reports a fault
	added, _ := git(p.Root, "ls-files", "-z", "--others", "--exclude-standard")
	for file := range strings.SplitSeq(string(edited)+string(added), "\x00") {
		if integrity.HoldsTests(file) && !integrity.IsForeign(file) {
			return file
		}
	}
	return ""
}

// lockWorktrees is for adding or removing one. Git has no lock for that, and dies on another's half-written files.
func lockWorktrees(ctx context.Context, p *project.Project, note func(string)) (unlock func(), err error) {
	for try := 0; ctx.Err() == nil; try++ {
		unlock, inUse := disk.TryLock(p.RepoLock("worktrees"), disk.Exclusive)
		if !inUse {
			return unlock, nil
		} else if unlock(); try == 0 {
			note("Waiting for another run to check out its worktree.")
		}
		time.Sleep(20 * time.Millisecond)
	}
	return nil, errNeverBegan
}

var errNeverBegan = errors.New("interrupted before the run began; nothing is left of it")

// Discard removes a worktree in which nothing has happened.
func (w *Worktree) Discard() {
	if unlock, err := lockWorktrees(context.Background(), w.Project, func(string) {}); err == nil {
		defer unlock()
	}
	if _, err := git(w.original, "worktree", "remove", w.Repo.Top); err == nil {
		_, _ = git(w.original, "branch", "-d", w.Branch) // an empty branch does no harm
	}
}

// stageOverlooked stages the agent's edits to files that git was told to pass over, so that they ship and the gate sees them.
func stageOverlooked(l *ledger.Ledger, r *Run) error {
	_, touched, err := r.trees(l)
	if err != nil {
		return err
	}
	listed, err := git(r.Root, "ls-files", "-z", "-v", "--cached")
	var missed strings.Builder
	for record := range strings.SplitSeq(string(listed), "\x00") {
		if tag, path, _ := strings.Cut(record, " "); tag != "H" && touched[path] {
			missed.WriteString(path + "\x00")
		}
	}
	if err != nil || missed.Len() == 0 {
		return err
	} else if _, err := gitWith(missed.String(), r.Root, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
		return err
	}
	_, err = gitWith(missed.String(), r.Root, "update-index", "--add", "--remove", "-z", "--stdin")
	return err
}
