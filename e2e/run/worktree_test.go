package run

import (
	"fmt"
	"os"
	"sync"
	"testing"

	"proctor/e2e/rig"
)

// withGit has a script see the arguments of each git command before it runs.
func withGit(p *rig.Project, script string) *rig.Project {
	p.Write("../bin/git", "#!/bin/sh\nPATH=${PATH#*:}\n"+script+"\nexec git \"$@\"\n")
	return p.With("PATH=" + p.Path("../bin") + ":" + os.Getenv("PATH"))
}

// slowGit stretches the moment in which git has half registered a worktree, and another git can't add one.
const slowGit = `case "$*" in *"worktree add"*)
	half="$2/.git/worktrees/half"
	mkdir -p "$2/.git/worktrees"
	mkdir "$half" || exit 128
	echo /half/.git >"$half/gitdir"; : >"$half/commondir"
	sleep 0.2
	rm -r "$half"
esac`

func TestRunsGoSideBySideInWorktrees(t *testing.T) {
	t.Parallel()
	for _, mode := range rig.Modes[:2] {
		t.Run(mode, func(t *testing.T) {
			p := project(t, "", spend+`grep '^Task [0-9]' >src/task; sleep 0.3; `+mend, "models: [cheap]").InMode(mode)
			slowed := withGit(p, slowGit)
			p.Run("status")
			var all sync.WaitGroup
			results := make([]rig.Result, 3)
			for i := range results {
				all.Go(func() {
					results[i] = slowed.Run("run", "--json", "--worktree", fmt.Sprint("Task ", i))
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

// untilGo works in the main checkout until the file src/go is there.
const untilGo = `until [ -e src/go ] || [ -f .git ]; do sleep 0.02; done; `

func TestWhereWritesAreRevertedARunWorksAlone(t *testing.T) {
	t.Parallel()
	for _, mode := range rig.Modes[2:] {
		t.Run(mode, func(t *testing.T) {
			p := project(t, "", spend+untilGo+mend).InMode(mode)
			p.Sh("mkdir other; cp -R .proctor src other; touch other/src/go") // a second project in the repository
			p.Commit()
			first := p.Start("exec", "--", "sh", "-c", "echo at work >&2; "+untilGo)
			first.Await("at work")
			p.Run("exec", "--", "true").Want(0)
			p.Run("run", "--worktree", "Beside an exec").Want(3, "would be blamed")
			p.Write("src/go", "")
			if code := first.Wait(); code != 0 {
				t.Errorf("exec exits %d", code)
			}

			p.Sh("rm src/go; mkdir -p .a/.venv; cd .a/.venv; echo '*' >.gitignore; seq 8000 | xargs touch") // reverting reaches .git late
			first = p.Start("run", "First")
			first.Await("tokens so far")
			p.Run("run", "--worktree", "Beside a run").Want(3, "would be blamed")
			p.Run("exec", "--", "true").Want(3, "would be blamed")
			first.Kill()
			o := ends(p.At("other"), "green", 1, "--worktree", "While the killed run's sandbox reverts")
			p.Sh(`test "$(git worktree list | wc -l)" -eq 2; git fsck; git show ` + o.Branch + `:other/src/answer | grep -qx 42`)
		})
	}
}

func TestNothingIsRestoredBetweenTheVerdictAndTheCommit(t *testing.T) {
	p := project(t, "", mend)
	restoring := withGit(p, fmt.Sprintf(`case "$*" in *"add --all"*) %q run --restore 0 >../restored 2>&1; esac`, rig.Binary(t)))
	o := ends(restoring, "green", 1, "--worktree", "Mend")
	p.Sh("grep -q 'another run is at work' ../restored; git show " + o.Branch + ":src/answer | grep -qx 42")
}

func TestAWorktreeRunSaysWhereToApproveAndLeavesTheStashAlone(t *testing.T) {
	p := project(t, "", `if [ $PROCTOR_ATTEMPT = 1 ]; then git stash pop; proctor blocked "no key"; else `+mend+`; git stash -q; git stash drop; git stash clear; fi; true`).InMode("full")
	p.Sh("echo mine >src/answer; git stash -q")
	o := ends(p, "blocked", 1, "--worktree", "Mend")
	p.Run("ledger", "show", o.Attempts[0].Prompt).Want(0, "git stash")
	p.At(o.Root).Sh("grep -qx 41 src/answer")
	p.Run("run", "--resume").Want(2, "Next: in "+o.Root+", ")
	p.At(o.Root).Human("yes", "approve", "blocked").Want(0)
	ends(p, "green", 2, "--resume")
	p.Sh(`git stash pop -q; grep -qx mine src/answer; test -z "$(git stash list)"`)
}

func TestCtrlCWhileTheWorktreeIsMadeLeavesNoBranch(t *testing.T) {
	p := project(t, "", mend)
	withGit(p, `case "$*" in *"worktree add"*) git branch "$(echo "$*" | grep -o 'proctor/[a-z0-9]* ' | tr -d ' ')"; kill -INT $PPID; exit 130; esac`).Run("run", "--worktree", "Mend").Want(1)
	p.Sh(`test -z "$(git for-each-ref refs/heads/proctor)"`)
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
	p := project(t, "", `git update-index --assume-unchanged src/answer src/old; rm src/old; echo 42 >"src/the real"; ln -sf "the real" src/answer; echo x | tee src/a.log src/a.local`)
	p.Write("src/old", "old\n")
	p.Write(".gitignore", "*.log\n")
	p.Commit()
	p.Write(".git/info/exclude", "*.local\n")
	o := ends(p, "green", 1, "--worktree", "Mend")
	p.Sh(fmt.Sprintf("git worktree remove %q; git merge -q %s; test ! -e src/old; test ! -e src/a.log; test ! -e src/a.local", o.Root, o.Branch))
	p.Run("ci").Want(0)
}

func TestAWorktreeDoesNotLeaveThePersonsNewTestBehind(t *testing.T) {
	p := project(t, "", mend)
	p.Write("src/test_sum.py", "def test_sum(): assert False\n")
	p.Run("run", "--worktree", "Mend").Want(3, "lacks src/test_sum.py")
	p.Commit()
	p.Write("src/test_sum.py", "def test_sum(): assert 1 == 2\n")
	p.Run("run", "--worktree", "Mend").Want(3, "lacks src/test_sum.py")
	p.Commit()
	ends(p, "green", 1, "--worktree", "Mend")
}

func TestWorkThatCannotBeCommittedIsNoSuccess(t *testing.T) {
	p := project(t, "", mend)
	p.With("GIT_COMMITTER_NAME=").Run("run", "--worktree", "Mend").Want(1, "lacks the work", "--resume")
	var shown outcome
	p.With("GIT_COMMITTER_NAME=").Run("run", "--resume", "--json").Want(1).JSON(&shown)
	o := ends(p, "green", 1, "--resume")
	p.Sh("git show " + o.Branch + ":src/answer | grep -qx 42")
}

func TestCtrlCEndsTheWaitForAnotherRunsCheckout(t *testing.T) {
	p := project(t, "", mend)
	first := withGit(p, `case "$*" in *"worktree add"*) touch ../began; until [ -e ../go ]; do sleep 0.02; done; esac`).Start("run", "--worktree", "First")
	p.Sh("for i in $(seq 3000); do [ -e ../began ] && exit; sleep 0.02; done; exit 1")
	second := p.Start("run", "--worktree", "Second")
	second.Await("Waiting for another run")
	interrupted := second.Interrupt()
	p.Write("../go", "")
	if finished := first.Wait(); interrupted != 1 || finished != 0 {
		t.Errorf("exits %d and %d", interrupted, finished)
	}
	p.Sh(`test "$(git for-each-ref refs/heads/proctor | wc -l)" -eq 1`)
}
