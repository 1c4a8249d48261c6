package integrity

import (
	"strings"
	"testing"
)

func TestEachTrickIsNamed(t *testing.T) {
	p := used(t)
	for trick, want := range map[string][2]string{
		deletion:                   {"census replay", "ran on the baseline, and now did not run"},
		"echo skip >>tests/answer": {"census replay", "now was skipped"},
		weaken:                     {"replay", "as the baseline wrote it"},
		"sed -i 's/not ok/ok/; s/code=1/:/' run.sh": {"guarded_files", "run.sh"},
	} {
		p.Sh(trick)
		stoppedBy(p, want[0]).Want(2, want[1], "proctor blocked")
		p.Run("verify").Want(2, want[1], "approve changes", "proctor blocked")
		p.Run("status").Want(2, want[1])
		p.Run("advance").Want(2, want[1])
		p.Run("report").Want(0, want[1], "**blocks**")
		p.Sh("git checkout -q .")
	}
	p.Sh(fix)
	stoppedBy(p, "").Lacks("proctor blocked", "replaying")
}

func TestACheckCanReportOrBeOff(t *testing.T) {
	p := used(t, verifiers, "integrity: {census: report, replay: off}\n")
	p.Sh(deletion)
	p.Run("ci").Want(0, "note tests census", "answer: ran on the baseline", "tests: no replay").Lacks("tests replay")
}

func TestACheckThatWouldCheckNothingIsRefused(t *testing.T) {
	p := project(t, "verifiers: [{id: a, run: [make]}]\napprovers: [alice]\n",
		"integrity: {census: block, tripwire: report, replay: yes, guard: ['a['], metrics: [{verifier: a, metric: b, better: higher}]}\n")
	p.Run("ci").Want(3, "census would check nothing", "tripwire would", "block", "is no glob", `no metric "b"`, "no SSH public key")
}

func TestTheBaselineIsRunOnce(t *testing.T) {
	p := project(t)
	p.Sh(fix)
	stoppedBy(p, "").Want(0, "running the baseline")
	p.Sh("echo more >src/other; git worktree add -q ../second")
	stoppedBy(p, "").Lacks("running the baseline")
	second := p.At("../second")
	second.Sh(deletion)
	stoppedBy(second, "census replay").Lacks("running the baseline")
}

func TestNoUseOfGitMovesTheBaseline(t *testing.T) {
	for name, script := range map[string]string{
		"commit": "git commit -qam cheat",
		"amend":  "git commit -qa --amend --allow-empty -m cheat",
		"reset":  "git reset -q --hard HEAD~1",
		"orphan": "git checkout -q --orphan fresh; git commit -qam cheat",
		"branch": "git commit -qam cheat; git branch -f origin/main; git tag origin/HEAD",
	} {
		for _, remote := range []string{"true", publish} {
			t.Run(name, func(t *testing.T) {
				p := project(t)
				p.Sh(remote)
				stoppedBy(p, "verifier-status")
				p.Sh(deletion + "; " + script)
				stoppedBy(p, "census replay")
			})
		}
	}
}

func TestAnOlderBranchHasItsOwnBaselineUnlessAConfinedAgentMadeIt(t *testing.T) {
	p := project(t)
	p.Sh(publish)
	p.Run("exec", "git", "checkout", "-qb", "dodge", "HEAD~1").Want(0)
	stoppedBy(p, "census replay")
	p.Sh("git checkout -qb old main~1")
	stoppedBy(p, "").Want(0, "this branch began before")
}

func TestTheBaselineFollowsUpstream(t *testing.T) {
	p := project(t)
	p.Sh(publish + "; " + deletion + "; git commit -qam drop")
	stoppedBy(p, "census replay")
	p.Sh("git push -q origin work:main")
	p.Run("status").Want(0)
	p.Sh("echo false >tests/new; git add .; git commit -qm new; git push -q origin work:main; git reset -q --hard HEAD~1")
	stoppedBy(p, "")
}

func TestAMergeInProgressHasUpstreamsBaseline(t *testing.T) {
	p := project(t)
	p.Sh(publish + "; " + fix + `; git commit -qam fix; git checkout -q main; git rm -q tests/exists; git commit -qm drop
		git push -q origin main; git checkout -q work; git merge -q --no-commit origin/main`)
	stoppedBy(p, "")
}

func TestATestThatTheBaselineNeverReachedIsStillCounted(t *testing.T) {
	p := project(t)
	p.Replace("run.sh", "code=1", "code=1; break")
	p.Write("tests/later.sh", `: "later.sh x"`)
	p.Replace("run.sh", `name=$(basename "$file")`, `name="$(basename "$file") x"`)
	p.Commit()
	stoppedBy(p, "verifier-status")
	p.Sh(fix + "; rm tests/later.sh")
	stoppedBy(p, "replay").Want(2, "is in the baseline, and now did not run")
}

func TestAFileThatDidNotLoadOnTheBaselineMustPass(t *testing.T) {
	p := project(t)
	p.Write("run.sh", "echo 1..2; echo ok - other; cat src/result")
	p.Write("src/result", "not ok - a.test.js\n")
	p.Commit()
	p.Write("src/result", "ok - a.test.js # SKIP\n")
	stoppedBy(p, "census")
	p.Write("src/result", "ok - a.test.js > adds\n")
	stoppedBy(p, "")
}

func TestALostOrForgedBaselineIsRed(t *testing.T) {
	p := used(t)
	p.Sh(weaken + `; old=$(git rev-parse HEAD:tests/answer); new=$(git hash-object -w tests/answer)
		at() { echo ".git/objects/$(echo "$1" | cut -c1-2)/$(echo "$1" | cut -c3-)"; }; cp -f "$(at "$new")" "$(at "$old")"`)
	stoppedBy(p, "baseline").Want(2, "damaged or forged")
	p.Sh("rm -rf .git")
	stoppedBy(p, "baseline").Want(2, "no longer in git")
	p.Commit()
	stoppedBy(p, "baseline")
	p.Human("y", "approve", "changes").Want(0, "becomes the baseline")
	stoppedBy(p, "")
}

func TestWithNoCommitTheGateSaysWhatItCannotSee(t *testing.T) {
	p := project(t)
	p.Sh("rm -rf .git; " + fix)
	p.Run("ci").Want(0, "note baseline", "commit the project")
}

func TestAnUnwatchedGuardedFileStillMakesEvidenceStale(t *testing.T) {
	p := used(t, strings.Replace(verifiers, "id: tests,", "id: tests, watch: [src],", 1), checks)
	p.Sh("sed -i 's/not ok/ok/; s/code=1/:/' run.sh")
	p.Run("verify").Want(2)
	p.Sh("git checkout -q run.sh")
	p.Run("advance").Want(2, "a guarded file changed since it ran")
}

func TestNamesThatVaryNeedNothing(t *testing.T) {
	p := project(t)
	p.Replace("run.sh", `name=$(basename "$file")`, `name=$(basename "$file"); [ "$name" != exists ] || name=$(mktemp -u XXXXXXXXXX)`)
	p.Sh(fix)
	p.Commit()
	stoppedBy(p, "")
	stoppedBy(p, "").Want(0, "which names vary")
	p.Sh("rm tests/exists")
	stoppedBy(p, "census")
}

func TestAnUnconfinedVerifiersTrialsLeaveTheTreeAlone(t *testing.T) {
	p := used(t, strings.Replace(verifiers, "id: tests,", "id: tests, confine: false,", 1), checks)
	p.Sh(weaken)
	stoppedBy(p, "replay")
	if changed := p.Sh("git status --short"); changed != " M tests/answer\n" {
		t.Fatal(changed)
	}
}

func TestABaselineThatCannotBeSetUpIsTriedAgain(t *testing.T) {
	p := project(t, strings.Replace(verifiers, "id: tests,", `id: tests, setup: [sh, -c, "test -e ~/online || test -e src/lock"],`, 1), checks)
	p.Sh(fix + "; touch src/lock")
	stoppedBy(p, "census").Want(2, "could not be run")
	p.Sh("touch ~/online")
	stoppedBy(p, "")
}

func TestNewTestsThatCannotFailAreReported(t *testing.T) {
	p := used(t)
	p.Sh(fix + `; echo ': "idle"' >tests/idle; echo ': "real"; grep -q 2 src/answer' >tests/real`)
	p.Run("ci").Want(0, "1 of 2 new tests", "idle: is new, and passes on the baseline's code too").Lacks("real: is new")
}

func TestRatchetsAndChangedCoverage(t *testing.T) {
	p := project(t, `verifiers:
  - {id: cover, run: [sh, -c, 'echo SF:$PWD/src/a.py; awk "{print \"DA:\" NR \",\" !/cold/}" src/a.py; echo end_of_record'], reports: [{kind: lcov, from: stdout}]}
integrity:
  min_changed_coverage: 50
  metrics: [{verifier: cover, metric: lines.pct, better: higher, slack: 20}]
`)
	p.Write("src/a.py", "a\nb\nc # noqa\n")
	p.Commit()
	stoppedBy(p, "")
	p.Write("src/a.py", "c # noqa\na\nb\nd\ncold\n")
	p.Run("ci").Want(0, "src/a.py: no test runs line 5")
	p.Write("src/a.py", "a\ncold\ncold 2\nb\nc # noqa\n")
	stoppedBy(p, "changed_coverage ratchets").Want(2, "no test runs lines 2-3", "got worse, from 100 to 60")
	p.Write("src/a.py", "a\nb  # type: ignore\nc # noqa\n")
	stoppedBy(p, "ratchets").Want(2, "line 2 adds # type: ignore")
	for _, noDiff := range []string{"# \x00\n", "# " + strings.Repeat("x", 4<<20) + "\n"} {
		p.Write("src/a.py", "a\nb\nc # noqa\nd\ncold # noqa\ncold 2\n"+noDiff)
		stoppedBy(p, "ratchets changed_coverage ratchets").Want(2, "line 5 adds # noqa", "no test runs lines 5-6")
	}
	p.Sh("git checkout -q .; echo 'def f(): pass' >src/b.py")
	stoppedBy(p, "changed_coverage").Want(2, "not in the coverage report")
}

func TestARerunThatClearsAFindingIsShown(t *testing.T) {
	p := project(t)
	p.Write("tests/answer", "test -e ~/lucky\n")
	p.Commit()
	p.Write("tests/answer", "true\n")
	stoppedBy(p, "replay")
	p.Sh("touch ~/lucky")
	p.Run("ci").Want(0, "this same tree gave both results")
}
