package run

import (
	"fmt"
	"os"
	"sync"
	"testing"

	"proctor/e2e/rig"
)

// slowGit stretches the moment in which git has half registered a worktree, and another git can't add one.
const slowGit = `#!/bin/sh
case "$*" in *"worktree add"*)
	half="$2/.git/worktrees/half"
	mkdir -p "$2/.git/worktrees"
	mkdir "$half" || exit 128
	echo /half/.git >"$half/gitdir"; : >"$half/commondir"
	sleep 0.2
	rm -r "$half"
esac
PATH=${PATH#*:} exec git "$@"
`

func TestRunsGoSideBySideInWorktrees(t *testing.T) {
	t.Parallel()
	for _, mode := range append([]string{"best"}, rig.Modes[2:]...) {
		t.Run(mode, func(t *testing.T) {
			p := project(t, "", spend+`grep '^Task [0-9]' >src/task; sleep 0.3; `+mend, "models: [cheap]")
			if mode != "best" {
				p = p.InMode(mode)
				p.Replace(".proctor/boundary.yaml", ", .git]", "]") // so that another run's commit looks like a forbidden write
				p.Commit()
			}
			p.Write("../bin/git", slowGit)
			p.Run("status")
			var all sync.WaitGroup
			results := make([]rig.Result, 3)
			for i := range results {
				all.Go(func() {
					results[i] = p.With("PATH="+p.Path("../bin")+":"+os.Getenv("PATH")).Run("run", "--json", "--worktree", fmt.Sprint("Task ", i))
				})
			}
			all.Wait()
			for i, result := range results {
				var o outcome
				result.Want(0).Lacks("refused").JSON(&o)
				if got := p.Sh("git show " + o.Branch + ":src/task " + o.Branch + ":src/answer"); !o.Green || got != fmt.Sprintf("Task %d\n42\n", i) {
					t.Errorf("%q: %+v", got, o)
				}
				p.At(o.Root).Run("status").Want(0)
			}
			p.Sh(`test -z "$(git status --porcelain)"; grep -qx 41 src/answer; git fsck`)
			p.Run("status").Want(2)
			p.Run("cost", "--by", "task").Want(0, "Task 0", "Task 2", "$0.0090")
		})
	}
}

// untilGo is an agent that works in the main checkout until the file src/go is there.
const untilGo = spend + `until [ -e src/go ] || [ -f .git ]; do sleep 0.02; done; ` + mend

func TestWhereWritesAreRevertedARunWaitsForOtherAgents(t *testing.T) {
	t.Parallel()
	for started, args := range map[string][]string{"at work": {"exec", "--", "sh", "-c", "echo at work >&2; until [ -e src/go ]; do sleep 0.02; done"}, "tokens so far": {"run", "First"}} {
		t.Run(args[0], func(t *testing.T) {
			p := project(t, "", untilGo).InMode("degraded")
			first := p.Start(args...)
			if first.Await(started); args[0] == "run" {
				p.Run("run", "Another").Want(3, "another run is at work")
			}
			given, second := p.Start("run", "--worktree", "Given up"), p.Start("run", "--worktree", "Second")
			given.Await("Waiting for")
			given.Interrupt()
			second.Await("Waiting for")
			p.Write("src/go", "")
			if a, b := first.Wait(), second.Wait(); a != 0 || b != 0 {
				t.Errorf("exits %d and %d", a, b)
			}
			p.Sh(`test "$(git worktree list | wc -l)" -eq 2; git show "$(git for-each-ref --format='%(refname)' refs/heads/proctor):src/answer" | grep -qx 42`)
		})
	}
}

func TestAWorktreeThatCannotBeMadeLeavesNoBranch(t *testing.T) {
	p := project(t, "", mend)
	p.Write(".git/worktrees/half/gitdir", "/half/.git\n")
	p.Write(".git/worktrees/half/commondir", "")
	p.Run("run", "--worktree", "Mend").Want(1, "cannot make the worktree", "half/commondir").Lacks("permissions")
	p.Sh(`test -z "$(git for-each-ref refs/heads/proctor)"`)
}

func TestAWorktreeRunResumesFromTheMainCheckoutAndARefusedOneLeavesNothing(t *testing.T) {
	p := project(t, "", `if [ $PROCTOR_ATTEMPT = 2 ]; then `+mend+`; else `+dabble+`; fi`)
	p.Run("run", "--worktree", "--budget-usd=1", "Mend").Want(3)
	p.Sh(`test "$(git branch | wc -l)$(git worktree list | wc -l)" = 11`)
	ends(p, "budget", 1, "--worktree", "--budget-attempts=1", "Mend")
	o := ends(p, "green", 2, "--resume", "--budget-attempts=2")
	p.Sh("git show " + o.Branch + ":src/answer | grep -qx 42; grep -qx 41 src/answer")
}

func TestTheBranchHoldsAllTheWorkThatTheGateSaw(t *testing.T) {
	p := project(t, "", `git update-index --assume-unchanged src/answer src/old; rm src/old; echo 42 >"src/the real.local"; ln -sf "the real.local" src/answer; echo x >src/a.log`)
	p.Write("src/old", "old\n")
	p.Write(".gitignore", "*.log\n")
	p.Commit()
	p.Write(".git/info/exclude", "*.local\n")
	o := ends(p, "green", 1, "--worktree", "Mend")
	p.Sh(fmt.Sprintf("git worktree remove %q; git merge -q %s; test ! -e src/old; test ! -e src/a.log", o.Root, o.Branch))
	p.Run("ci").Want(0)
}

func TestWorkThatCannotBeCommittedIsNoSuccess(t *testing.T) {
	p := project(t, "", mend)
	p.With("GIT_COMMITTER_NAME=").Run("run", "--worktree", "Mend").Want(1, "lacks the work", "--resume")
	var shown outcome
	p.With("GIT_COMMITTER_NAME=").Run("run", "--resume", "--json").Want(1).JSON(&shown)
	o := ends(p, "green", 1, "--resume")
	p.Sh("git show " + o.Branch + ":src/answer | grep -qx 42")
}
