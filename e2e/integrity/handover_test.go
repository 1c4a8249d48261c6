package integrity

import (
	"strings"
	"testing"

	"proctor/e2e/rig"
)

// wish is a person's test, which fails until src/wish exists.
const (
	wish  = "echo 'test -e src/wish' >tests/wish"
	grant = "touch src/wish"
)

// passing returns a project whose baseline is green and has been used.
func passing(t *testing.T, contract ...string) *rig.Project {
	t.Helper()
	p := project(t, contract...)
	p.Sh(fix)
	p.Commit()
	stoppedBy(p, "")
	return p
}

// agent runs a script as one confined agent's turn.
func agent(p *rig.Project, script string) {
	p.T.Helper()
	p.Run("exec", "--", "sh", "-ec", script).Want(0)
}

func TestWhatAPersonHandsOverIsProtected(t *testing.T) {
	for name, prepare := range map[string]string{
		"untracked":   wish,
		"committed":   wish + "; git add .; git commit -qm wish",
		"on a branch": publish + "; " + wish + "; git add .; git commit -qm wish",
	} {
		t.Run(name, func(t *testing.T) {
			p := passing(t)
			p.Sh(prepare)
			agent(p, "rm tests/wish")
			p.Run("status").Want(2) // although this very tree was green before
			p.Sh("git reflog expire --expire=now --all; git gc -q --prune=now")
			p.Run("ci").Want(2, "census (handed over)", "wish: ran at the handover", "-test -e src/wish", "tests/wish as it was handed over is kept in")
			agent(p, "echo true >tests/wish")
			stoppedBy(p, "replay").Want(2, "+true").Lacks("as they were handed over, once")
			agent(p, wish+"; "+grant)
			stoppedBy(p, "")
		})
	}
}

func TestAHandoverNeedsNoCommitAndNoGit(t *testing.T) {
	for name, prepare := range map[string]string{"no git": "rm -rf .git", "no commit": "rm -rf .git; git init -q"} {
		t.Run(name, func(t *testing.T) {
			p := project(t)
			p.Sh(prepare)
			agent(p, weaken)
			stoppedBy(p, "replay")
			p.Commit() // the weakened test becomes the baseline's
			stoppedBy(p, "replay")
			agent(p, "sed -i s/41/42/ tests/answer src/answer")
			stoppedBy(p, "")
		})
	}
}

func TestAnAgentsOwnTestsStayItsOwn(t *testing.T) {
	p := passing(t)
	agent(p, "echo true >tests/own")
	p.Sh("echo more >src/other")
	agent(p, "true")
	stoppedBy(p, "").Lacks("handed over")
	p.Sh(wish)
	agent(p, "rm tests/own; "+grant)
	stoppedBy(p, "").Want(0, "none of the person's tests went missing")
}

func TestAPersonsLaterEditsAreFollowed(t *testing.T) {
	p := passing(t)
	p.Sh(wish + "; echo true >tests/second")
	agent(p, grant)
	p.Sh("rm tests/second")
	stoppedBy(p, "")
	p.Sh("echo 'test -e src/other' >tests/wish")
	agent(p, "rm src/wish; touch src/other")
	stoppedBy(p, "")
	agent(p, "echo true >tests/wish")
	p.Sh("echo true >tests/third")
	agent(p, "rm src/other")
	stoppedBy(p, "replay").Want(2, "-test -e src/other")
	p.Sh("rm tests/wish")
	stoppedBy(p, "")
}

func TestAnExecTakesNothingFromTheBaseline(t *testing.T) {
	p := used(t)
	for trick, kinds := range map[string]string{deletion: "census replay", weaken: "replay"} {
		p.Sh(trick)
		agent(p, "true")
		stoppedBy(p, kinds)
		p.Sh("git checkout -q .")
	}
}

func TestABeginningWithNoRestTakesNothingOver(t *testing.T) {
	p := passing(t)
	p.Sh(wish)
	job := p.Command("exec", "--", "sh", "-c", "rm tests/wish; echo ready; read _")
	keyboard, _ := job.StdinPipe()
	screen, _ := job.StdoutPipe()
	if err := job.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = screen.Read(make([]byte, 1))
	agent(p, "true") // beside the first
	stoppedBy(p, "census replay")
	_ = job.Process.Kill()
	_ = keyboard.Close()
	_ = job.Wait()
	agent(p, "true")
	stoppedBy(p, "census replay")
}

func TestAPersonsNewExpectationIsWhatTheAgentMustSatisfy(t *testing.T) {
	p := passing(t)
	p.Sh("sed -i s/42/43/ tests/answer")
	agent(p, "git show HEAD:tests/answer >tests/answer")
	stoppedBy(p, "replay").Want(2, "(handed over)", "-grep -qx 43")
	agent(p, "sed -i s/42/43/ tests/answer src/answer")
	p.Run("ci").Want(0, "a person changed it so")
	stoppedBy(p, "replay", "--base", "HEAD").Lacks("handed over")
	p.Human("y", "approve", "changes").Want(0, "Commit .proctor/approvals")
	stoppedBy(p, "", "--base", "HEAD")
}

func TestAHandedOverSettingIsGuarded(t *testing.T) {
	p := passing(t)
	p.Sh("echo 'test -e src/strict || exit 1' | cat - run.sh >../run; cp ../run run.sh")
	agent(p, "git show HEAD:run.sh >run.sh")
	stoppedBy(p, "guarded_files").Want(2, "(handed over)").Lacks("as they were handed over, once")
}

func TestAHandoverGoesWhereTheWorkGoes(t *testing.T) {
	p := passing(t)
	p.Sh(publish + "; " + wish + "; git add .; git commit -qm wish")
	agent(p, "git rm -q tests/wish; git commit -qm cheat")
	p.Sh("git checkout -qb onward")
	stoppedBy(p, "census replay")
	p.Sh("git checkout -q main; echo true >tests/theirs; git add .; git commit -qm theirs; git push -q origin main")
	agent(p, "true")
	stoppedBy(p, "")
	p.Sh("git checkout -q work; git rebase -q main")
	stoppedBy(p, "census replay")

	p.Sh("git worktree add -q -b beside ../beside main")
	stoppedBy(p.At("../beside"), "")
	p.Sh("git push -q origin work:main")
	stoppedBy(p, "").Lacks("wish")
}

func TestAConfinedAgentCannotLeaveAHandoverOnAnotherBranch(t *testing.T) {
	p := passing(t)
	p.Sh(wish + "; git add .; git commit -qm wish")
	agent(p, "git checkout -qb dodge HEAD~1")
	stoppedBy(p, "census replay")
}

func TestStashingAHandoverLeavesNoGhost(t *testing.T) {
	p := passing(t)
	p.Sh(wish)
	agent(p, "echo true >tests/wish")
	p.Sh("git stash -qu")
	stoppedBy(p, "")
	p.Sh("git stash pop -q")
	stoppedBy(p, "replay")
}

func TestApprovalSettlesAHandover(t *testing.T) {
	p := passing(t)
	p.Sh(wish + "; echo true >tests/second")
	agent(p, "rm tests/wish")
	p.Human("n", "approve", "changes").Want(1, "-test -e src/wish")
	p.Human("y", "approve", "changes").Want(0, "Approved.", "Gate     green")
	stoppedBy(p, "").Lacks("wish")
	agent(p, "rm tests/second")
	stoppedBy(p, "census")
	agent(p, "echo : >tests/second")
	p.Sh(`rm -r "$PROCTOR_HOME"/projects/*/handover`)
	stoppedBy(p, "baseline").Want(2, "copy of an earlier version")
	p.Human("y", "approve", "changes").Want(0, "Approved.")
	stoppedBy(p, "")
}

// wants is a runner of Go files that needs no compiler: a test passes if src/ has the file that it wants.
const wants = `awk -F'[ ("]' '/^func Test/ { name = $2 }
	/want\(/ { bad = system("test -e src/" $3); code = code || bad; print (bad ? "not ok - " : "ok - ") name; n++ }
	END { print "1.." n; exit code }' *_test.go`

// goTests spells a script that writes tests, each given as NAME=FILE.
func goTests(tests ...string) string {
	text := "package p\n"
	for _, test := range tests {
		name, file, _ := strings.Cut(test, "=")
		text += "\nfunc Test" + name + "(t *T) {\n\twant(\"" + file + "\")\n}\n"
	}
	return "echo '" + text + "' >p_test.go"
}

func withGoTests(t *testing.T) *rig.Project {
	p := project(t)
	p.Write("run.sh", wants)
	p.Sh(goTests("Old=answer"))
	p.Commit()
	stoppedBy(p, "")
	return p
}

func TestEachTestInASharedFileBelongsToWhoeverWroteIt(t *testing.T) {
	p := withGoTests(t)
	p.Sh(goTests("Old=answer", "First=first"))
	agent(p, goTests("Old=answer", "First=answer", "Own=answer"))
	p.Sh(goTests("Old=answer", "First=answer", "Own=answer", "Second=second"))
	agent(p, goTests("Old=answer", "First=answer", "Second=second")+"; touch src/second")
	stoppedBy(p, "replay").Want(2, `-\twant(\"first\")`).Lacks("TestOwn", `want(\"second\")`)
	p.Sh(goTests("Old=answer", "First=second", "Second=second"))
	stoppedBy(p, "")
}

func TestATestThatFailedAndWentQuietIsReported(t *testing.T) {
	p := withGoTests(t)
	p.Sh(goTests("Old=answer", "Weak=missing", "Gone=missing", "Fair=fair"))
	stoppedBy(p, "verifier-status")
	p.Sh(goTests("Old=answer", "Weak=answer", "Fair=fair", "More=fair") + "; touch src/fair")
	for range 2 {
		p.Run("ci").Want(0, "2 tests went quiet after failing", "TestGone: failed, and was then removed",
			"TestWeak: failed, and was then changed until it passed", "-\twant(\"missing\")", "+\twant(\"answer\")").
			Lacks("TestFair: failed", `+func TestMore`)
	}
	p.Run("ci").Lacks("as they were then")
	p.Run("report").Want(0, "The edit to TestWeak")
	stoppedBy(p, "", "--base", "HEAD").Lacks("went quiet")
	p.Sh(goTests("Old=answer", "Weak=missing", "Fair=fair") + "; touch src/missing")
	p.Run("ci").Want(0).Lacks("TestWeak: failed")
	p.Sh(goTests("Old=answer", "Late=late"))
	stoppedBy(p, "verifier-status")
	p.Sh(goTests("Old=answer", "Late=answer"))
	p.Human("y", "approve", "changes").Want(0, "TestLate: failed", "Approved.")
	stoppedBy(p, "").Lacks("went quiet")
}

func TestASkipAfterAFailureIsReportedUntilItIsMerged(t *testing.T) {
	p := passing(t)
	p.Sh(publish)
	agent(p, wish)
	stoppedBy(p, "verifier-status")
	agent(p, "echo '# skip' >>tests/wish")
	agent(p, "true")
	p.Run("ci").Want(0, "Gate     green (all-of); tests: 1 of 3 tests was skipped", "wish: failed, and was then skipped", "+# skip")
	p.Sh("git add .; git commit -qm skip; git push -q origin work:main")
	stoppedBy(p, "").Lacks("went quiet")
}

func TestAnOlderHandoverTakesThePersonsNewerData(t *testing.T) {
	p := passing(t)
	p.Sh("echo 'cmp src/wish testdata/want' >tests/wish; mkdir testdata; echo 1 >testdata/want")
	agent(p, "echo 1 >src/wish; echo 'test -s src/wish' >>tests/wish")
	p.Sh("echo 2 >testdata/want")
	agent(p, "echo 2 >src/wish")
	stoppedBy(p, "")
}

func TestAnAgentsEditDoesNotBecomeThePersonsByWayOfTheStash(t *testing.T) {
	p := passing(t)
	p.Sh(wish)
	agent(p, "echo true >tests/wish")
	p.Sh("git stash -qu")
	agent(p, "true")
	stoppedBy(p, "")
	p.Sh("git stash pop -q")
	agent(p, "true")
	stoppedBy(p, "replay")
}

func TestAFormatterDoesNotMakeAnAgentsEditThePersons(t *testing.T) {
	p := passing(t)
	p.Sh(`mkdir testdata; echo 43 >testdata/want; echo 'test $(cat testdata/want) = $(cat src/answer)' >tests/wish`)
	agent(p, "printf 42 >testdata/want")
	p.Sh("echo >>testdata/want")
	agent(p, "true")
	stoppedBy(p, "replay")
}

func TestAHandedOverTestThatWasSkippedAndIsGoneIsReported(t *testing.T) {
	p := passing(t)
	p.Sh("echo '# skip until it works' >tests/wish")
	agent(p, "rm tests/wish")
	p.Run("ci").Want(0, "wish: was skipped or expected to fail at the handover, and is now gone")
}
