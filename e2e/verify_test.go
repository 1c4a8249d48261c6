package e2e

// How verifiers are run, and the ways in which that could cry wolf or do harm.

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"proctor/e2e/rig"
)

// wantDead requires that the processes whose ids a file lists have ended.
func wantDead(p *rig.Project, file string) {
	p.T.Helper()
	for _, field := range strings.Fields(p.Read(file)) {
		pid, _ := strconv.Atoi(field)
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ") {
			_ = syscall.Kill(pid, syscall.SIGKILL)
			p.T.Errorf("process %d was left running", pid)
		}
	}
}

func TestATimeoutKillsAllChildren(t *testing.T) {
	p := gated(t, script(`trap '' TERM; sleep 300 & echo $! >>../pids
(setsid sleep 300 & echo $! >>../pids) 2>/dev/null; echo $$ >>../pids; wait`, "timeout_s: 2", unconfined))
	p.Run("ci").Want(2, "timed out after 2s")
	wantDead(p, "../pids")
}

func TestADaemonThatHoldsTheOutputDoesNotHangTheRun(t *testing.T) {
	gated(t, script("sleep 300 & echo started")).Run("ci").Want(0, "[tests] started")
}

func TestOutputIsStreamedAndAnInterruptIsSealed(t *testing.T) {
	p := gated(t, script("sleep 300 & echo $! >../pids; echo ready; wait", unconfined))
	job := p.Start("ci")
	job.Await("[tests] ready")
	equal(t, "the exit code", job.Interrupt(), 2)
	wantDead(p, "../pids")
	p.Run("status").Want(2, "wait tests: its last run was interrupted")
}

func TestLongOutputIsKeptWhole(t *testing.T) {
	const size = 20 << 20
	p := gated(t, script(fmt.Sprintf("yes 'a line of output' | head -c %d", size)))
	var out struct{ Ran []struct{ ID string } }
	p.Run("verify", "--json").Want(0).JSON(&out)
	equal(t, "bytes sealed", len(p.Run("ledger", "show", out.Ran[0].ID, "--logs").Want(0).Stdout), size)
}

func TestVerifiersRunSideBySideAfterTheirNeeds(t *testing.T) {
	// Each of left and right ends only once the other has begun.
	p := gated(t, `verifiers:
  - {id: last, needs: [left, right], run: [grep, built, "${OUT:left}/app"]}
  - {id: left, timeout_s: 60, run: [sh, -c, 'touch l; until test -e r; do sleep 0.01; done; echo built >${OUT}/app']}
  - {id: right, timeout_s: 60, run: [sh, -c, 'touch r; until test -e l; do sleep 0.01; done; test ! -e broken']}
`)
	p.Run("verify", "last").Want(0, "[last] built")
	p.Write("broken", "")
	p.Run("ci").Want(2, "it needs right, which did not pass").Lacks("[last] built")
	p.Run("verify", "lats").Want(3, `"last"`)
}

func TestSetupRunsOnceAndOnlyVerifiersSeeWhatItMade(t *testing.T) {
	p := gated(t, `verifiers:
  - {id: a, setup: &install [sh, -c, 'echo "$HTTPS_PROXY" >>installed; test ! -e offline'], run: [sh, -c, 'test -z "$HTTPS_PROXY"']}
  - {id: b, setup: *install, run: [cat, installed]}
`).With("HTTPS_PROXY=http://proxy.invalid")
	equal(t, "what setup wrote", p.Run("ci").Want(0).Stderr, "[b] http://proxy.invalid\n")
	equal(t, "git status", p.Sh("git status --porcelain --ignored"), "")
	p.Write("offline", "")
	p.Run("ci").Want(2, "setup-failed")
}

func TestOneRunFeedsSeveralReports(t *testing.T) {
	p := gated(t, script(`echo run >>~/notes/runs; printf '1..1\nok 1\n'; printf 'SF:a\nDA:1,1\nDA:2,0\nend_of_record\n' >$OUT/lcov.info; echo '{"ms": 7}' >$OUT/b.json`,
		`reports: [{kind: tap, from: stdout}, {kind: lcov, file: "${OUT}/lcov.info"}, {kind: json, file: "${OUT}/b.json", pointer: /ms, name: latency}]`, notes)+`gate:
  checks:
    - {kind: verifier, verifier: tests, metric: tests.total, min: 1}
    - {kind: verifier, verifier: tests, metric: lines.pct, min: 50, max: 50}
    - {kind: verifier, verifier: tests, metric: latency, max: 7}
`)
	withNotes(p).Run("ci").Want(0)
	equal(t, "runs", p.Read("../notes/runs"), "run\n")
	equal(t, "git status", p.Sh("git status --porcelain --ignored"), "")
}

func TestCredentialsAreUsedAndNeverSealed(t *testing.T) {
	const passed, shaped = "plain-looking-value", "ghp_" + "0123456789abcdefghijABCDEFGHIJ012345"
	p := gated(t, script(`test -n "$DB_LOGIN" && echo "login $DB_LOGIN" && cat ../token >&2`, "pass_env: [DB_LOGIN]")).With("DB_LOGIN=" + passed)
	p.Write("../token", shaped)
	p.Run("ci").Want(0, "[tests] login ").Lacks(passed, shaped)
	p.Run("advance", "--set", "token="+shaped).Want(5)
	all := stored(p)
	if strings.Contains(all, passed) || strings.Contains(all, shaped) || !strings.Contains(all, "DB_LOGIN") {
		t.Errorf("the home holds:\n%s", all)
	}
}

func TestPassedValuesAreRedactedEverywhereAndSettingsNowhere(t *testing.T) {
	const login, line = "hunter2hunter2", "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC"
	p := gated(t, `verifiers:
  - {id: a, pass_env: [DB, NODE_ENV], run: [sh, -c, 'echo "$DB" >${OUT}/cfg; echo latest tests']}
  - {id: b, needs: [a], run: [sh, -c, 'cat ${OUT:a}/cfg ../pem | while read l; do echo "$l"; sleep 0.02; done; echo after']}
`).With("DB="+login, "NODE_ENV=test")
	p.Write("../pem", "-----BEGIN PRIVATE KEY-----\n"+line+"\n-----END PRIVATE KEY-----\n")
	p.Run("ci").Want(0, "[a] latest tests", "[b] after").Lacks(login, line)
	equal(t, "the home has them", strings.Contains(stored(p), login) || strings.Contains(stored(p), line), false)
}

func TestABrokenSuitesNameAndAPersonsReasonsAreRedacted(t *testing.T) {
	const login = "hunter2hunter2"
	p := gated(t, script(`echo "<testsuite name='$DB_PASSWORD'><error/></testsuite>"`, "pass_env: [DB_PASSWORD]", "reports: [{kind: junit, from: stdout}]")).With("DB_PASSWORD=" + login)
	p.Run("ci").Want(2, "failed outside any test")
	p.Run("blocked", "no database").Want(2)
	p.Human("y", "approve", "blocked", "--reason", "use "+login).Want(0)
	p.Write("hidden", "")
	p.Human("y", "heldout", "add", "hidden", "--reason", "it uses "+login).Want(0)
	equal(t, "the times that the home has it", strings.Count(stored(p), login), 0)
}

func TestAKilledRunsOutputIsSweptUp(t *testing.T) {
	p := gated(t, script("test -e ../quick || { echo ready; exec sleep 300; }")).With("TMPDIR=" + t.TempDir())
	job := p.Start("ci")
	job.Await("ready")
	job.Kill()
	p.Write("../quick", "")
	p.Run("ci").Want(0)
	equal(t, "files left", p.Sh(`ls -A "$TMPDIR"`), "")
}

func TestAReportInTheTreeSaysThatItMadeEvidenceStale(t *testing.T) {
	p := gated(t, answerContract)
	p.Run("ci").Want(0)
	p.Run("report", "--out", "../gate.md").Want(0).Lacks("stale")
	p.Run("report", "--out", "gate.md").Want(0, "now stale")
}

func TestAToolchainUnderTheUsersHomeWorks(t *testing.T) {
	p := gated(t, "verifiers: [{id: tests, run: [mytool]}]")
	p.Run("ci").Want(2, `"mytool" is not on PATH`)
	p.Write("../user/bin/mytool", "#!/bin/sh\ntest -d ~/bin\n")
	p.With("PATH=" + p.Path("../user/bin") + ":" + os.Getenv("PATH")).Run("ci").Want(0)
}

func TestOneUnmatchedWatchIsAWarning(t *testing.T) {
	p := gated(t, script("true", "watch: ['src/**', 'lib/**', '**/answer']", "watch_exclude: ['**/*.md']"))
	p.Run("ci").Want(0, "no file matches watch: lib/**")
	p.Write("README", "unwatched")
	p.Write("src/notes.md", "excluded")
	p.Run("advance").Want(0)
	p.Sh("rm src/answer")
	p.Run("ci").Want(2, "no-candidates")
}

func TestWhatToolsLeaveBehindIsNoMutation(t *testing.T) {
	p := gated(t, script(`mkdir -p src/__pycache__ node_modules build .cache; echo '*' >.cache/.gitignore
for f in src/__pycache__/a.pyc node_modules/a build/a .cache/a .coverage; do echo $$ >$f; done; touch src/tmp; rm src/tmp`))
	p.Write(".gitignore", "/build\n")
	p.Run("ci").Want(0)
	p.Run("ci").Want(0).Lacks("both results")
}

func TestAProjectInASubfolderKeepsItsParentsIgnoreRules(t *testing.T) {
	top := gated(t, answerContract)
	top.Write(".gitignore", "*.log\n/apps/shop/dist/\n")
	p := top.At("apps/shop")
	p.Write(contractFile, script("mkdir -p dist; echo $$ >run.log; echo $$ >dist/out"))
	p.Run("ci").Want(0)
	top.Write("build.log", "ignored, and outside the project")
	p.Sh("mkdir dist; echo 1 >dist/out; echo 1 >run.log")
	p.At("dist").Run("advance").Want(0)
	top.Write("src/answer", "tracked, and the verifier could read it")
	p.Run("advance").Want(2, "the rest of the repository (changed)")
	p.Run("ci").Want(0)
	top.Write(".gitignore", "*.log\n/apps/shop/dist/\nhidden\n")
	p.Run("advance").Want(2, "../../.gitignore (changed)")
}

func TestOddFileNamesStayText(t *testing.T) {
	p := gated(t, answerContract)
	p.Run("ci").Want(0)
	p.Write("a\nGate     green\x1b[2J", "")
	p.Run("status").Want(2, `a\nGate`).Lacks("\nGate     green", "\x1b")
}

func TestAGateWorksOutsideGit(t *testing.T) {
	p := gated(t, answerContract)
	p.Sh("rm -rf .git")
	p.Run("ci").Want(0)
	p.Write("src/answer", "41")
	p.Run("advance").Want(2, "src/answer (changed)")
}
