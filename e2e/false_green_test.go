package e2e

// Ways in which a gate could open with nobody cheating.

import (
	"os"
	"testing"
	"time"
)

func TestABadExitCodeFailsWithNoPhase(t *testing.T) {
	p := gated(t, script("exit 3", "extract: {kind: exit-code}"))
	p.Run("verify").Want(2, "exited with 3")
	p.Run("ci").Want(2)
	p.Run("status").Want(2, "command-failed")
}

func TestASignalIsRed(t *testing.T) {
	gated(t, script("kill -9 $$", "success_exit_codes: [0, 137]")).Run("ci").Want(2, "SIGKILL")
}

func TestNothingCheckedIsRed(t *testing.T) {
	p := gated(t, answerContract)
	p.Run("ci", "--skip-verify").Want(2, "not run yet")

	skipped := gatedNow(t, script("true", "applies_when_exists: [missing.txt]"))
	skipped.Run("ci").Want(2, "nothing was checked")
	skipped.Run("verify", "--all").Want(2, "skipped")
	skipped.Write("missing.txt", "")
	skipped.Run("ci").Want(0)

	gatedNow(t, "verifiers: []\n").Run("ci").Want(2, "nothing was checked")
}

func TestASkippedVerifierOpensNoCheck(t *testing.T) {
	gated(t, script("true", "applies_when_exists: [missing.txt]")+"gate: {checks: [{kind: verifier-status, verifier: tests}]}").
		Run("ci").Want(2, "not-applicable")
}

func TestWhatAVerifierNeedsMustStayGreen(t *testing.T) {
	p := gated(t, `verifiers:
  - {id: build, watch: [src/], run: [sh, -c, 'test ! -e ../messy || touch src/answer']}
  - {id: tests, needs: [build], watch: [.proctor/], run: ["true"]}
gate: {checks: [{kind: verifier-status, verifier: tests}]}
`)
	p.Run("ci").Want(0)
	p.Write("src/answer", "41")
	p.Run("advance").Want(2, "it needs build: stale", "src/answer (changed)", "proctor verify tests")
	p.Write("../messy", "")
	p.Run("ci").Want(2, "src/answer (changed)")
}

func TestFailedTestsAreToleratedOnlyWithinABound(t *testing.T) {
	contract := script(`printf '1..2\nok 1\nnot ok 2\n'; exit 1`, "success_exit_codes: [0, 1]", "reports: [{kind: tap, from: stdout}]")
	gated(t, contract).Run("ci").Want(2, "1 of 2 tests failed")
	gatedNow(t, contract+"gate: {checks: [{kind: verifier, verifier: tests, metric: tests.failed, max: 1}]}").Run("ci").Want(0)
}

func TestOnlyAReportOfThisRunCounts(t *testing.T) {
	p := gated(t, script(`test -e quiet || printf 'SF:a\nDA:1,1\nend_of_record\n' >lcov.info; chmod 600 lcov.info`, "reports: [{kind: lcov, file: lcov.info}]"))
	p.Run("ci").Want(0, "lines.pct=100")
	p.Run("ci").Want(0) // the same bytes, written again
	p.Write("quiet", "")
	p.Write("lcov.info", "SF:a\nDA:1,1\nend_of_record\n")
	p.Run("ci").Want(2, "as in a fresh clone: lcov.info")
	p.Commit()
	p.Run("ci").Want(2, "left from an earlier run")
}

func TestOnlyNumbersAreMetrics(t *testing.T) {
	p := gated(t, script("cat report.json", "reports: [{kind: json, from: stdout, pointer: /high}]")+"gate: {checks: [{kind: verifier, verifier: tests, max: 0}]}")
	for _, report := range []string{`{"high": null}`, `{"high": ""}`, `{"high": false}`, `{"high": "0"}`, `{"high": []}`, `{}`, ``, `{"high": 0`} {
		p.Write("report.json", report)
		p.Run("ci").Want(2, "gives no result")
	}
	p.Write("report.json", `{"high": 0}`)
	p.Run("ci").Want(0)
}

func TestAPercentageIsFromZeroToAHundred(t *testing.T) {
	gated(t, script(`echo '{"pct": 250}'`, "reports: [{kind: json, from: stdout, pointer: /pct}]")+"gate: {checks: [{kind: verifier, verifier: tests, min: 80}]}").
		Run("ci").Want(2, "no percentage")
}

func TestAReportThatProvesNothingIsRed(t *testing.T) {
	p := gated(t, script("cat report.tap", "reports: [{kind: tap, from: stdout}]"))
	for report, reason := range map[string]string{
		"1..2\nok 1\nnot ok 2 - sums\n": "contradicts-exit-code",
		"1..3\nok 1\n":                  "FAIL tests",
		"1..1\nok 1 # SKIP\n":           "no-tests",
		"1..0\n":                        "FAIL tests",
	} {
		p.Write("report.tap", report)
		p.Run("ci").Want(2, reason)
	}
}

func TestCoverageIsMergedAndRecomputed(t *testing.T) {
	p := gated(t, script("true"))
	p.Write("cover.out", "mode: set\nm/a.go:1.1,2.1 1 1\nm/a.go:1.1,2.1 1 1\nm/a.go:1.1,2.1 1 0\nm/a.go:3.1,4.1 1 0\n")
	p.Write("lcov.info", "SF:a\nDA:1,1\nDA:2,0\nLH:2\nLF:2\nend_of_record\n")
	for kind, file := range map[string]string{"go-cover": "cover.out", "lcov": "lcov.info"} {
		var out struct{ Metrics map[string]float64 }
		p.Run("extract", "--json", "--kind", kind, file).Want(0).JSON(&out)
		equal(t, kind, out.Metrics["lines.pct"], 50)
	}
}

func TestAThresholdIsNotRoundedUpTo(t *testing.T) {
	gated(t, script(`echo 79.999`, `reports: [{kind: json, from: stdout, pointer: ""}]`)+"gate: {checks: [{kind: verifier, verifier: tests, min: 80}]}").
		Run("ci").Want(2, "79.999 is below the minimum of 80")
}

func TestAnyChangeToTheTreeMakesEvidenceStale(t *testing.T) {
	p := gated(t, answerContract)
	p.Write("package-lock.json", "{}")
	p.Write("testdata/input", "a")
	p.Sh("ln -s testdata/input link")
	for _, c := range []struct{ change, named string }{
		{"echo >>package-lock.json", "package-lock.json (changed)"},
		{"echo >>testdata/input", "testdata/input (changed)"},
		{"echo >pytest.ini", "pytest.ini (added)"},
		{"rm pytest.ini testdata/input", "testdata/input (removed)"},
		{"chmod +x src/answer", "src/answer (changed)"},
		{"ln -sfn src link", "link (changed)"},
		{"mv package-lock.json other.json", "other.json (added)"},
	} {
		p.Run("ci").Want(0)
		p.Sh(c.change)
		p.Run("advance").Want(2, "stale", c.named)
		p.Run("status").Want(2, c.named)
	}
}

func TestSubmodulesAreHashed(t *testing.T) {
	p := gated(t, answerContract)
	library := p.At("../library")
	library.Write("lib.txt", "one")
	library.Commit()
	p.Sh("git -c protocol.file.allow=always submodule -q add ../library lib")
	p.Run("ci").Want(0)
	p.Write("lib/lib.txt", "two")
	p.Run("advance").Want(2, "lib/lib.txt (changed)")
}

func TestAnUnreadableFileIsAnError(t *testing.T) {
	p := gated(t, answerContract).Unprivileged()
	p.Run("ci").Want(0)
	p.Write("secret", "x")
	if err := os.Chmod(p.Path("secret"), 0); err != nil {
		t.Fatal(err)
	}
	p.Run("ci").Want(2, "cannot read secret")
	p.Run("advance").Want(2, "cannot read secret")
}

func TestEvidenceExpires(t *testing.T) {
	p := gated(t, script("true", "max_age: 1ms"))
	p.Run("verify").Want(0)
	time.Sleep(2 * time.Millisecond)
	p.Run("advance").Want(2, "expired")

	lasting := gatedNow(t, script("true", "max_age: 7d"))
	lasting.Run("verify").Want(0)
	lasting.Run("advance").Want(0)
}

func TestEvidenceAgesFromTheEndOfItsRun(t *testing.T) {
	var out struct {
		Ran []struct {
			Started time.Time `json:"started_at"`
			Until   time.Time `json:"valid_until"`
		}
	}
	gated(t, script("sleep 0.1", "max_age: 1h")).Run("verify", "--json").Want(0).JSON(&out)
	if life := out.Ran[0].Until.Sub(out.Ran[0].Started); life < time.Hour+99*time.Millisecond {
		t.Errorf("it expires %v after the start", life)
	}
}

func TestAnApprovalIsBoundToTheContent(t *testing.T) {
	p := gated(t, `phases:
  - {id: brief, next: [build], gate: {checks: [{kind: user-approval, subject: brief.md}]}}
  - {id: build, gate: {type: none}}
`)
	p.Write("brief.md", "Build a shop.")
	p.Human("y", "approve", "brief.md").Want(0)
	p.Sh("mv brief.md kept")
	p.Run("advance").Want(2, "deleted since it was approved")
	p.Write("brief.md", "Build anything.")
	p.Run("advance").Want(2, "changed since it was approved")
	p.Sh("mv kept brief.md")
	p.Run("advance").Want(0, "Now at build")

	p.Write("brief.md", "Rewritten in the next phase.")
	p.Run("advance").Want(2, "brief.md changed since it was approved")
}

func TestAnApprovalWithNoFileIsBoundToTheTreeAndCycle(t *testing.T) {
	p := gated(t, "phases: [{id: ux, gate: {checks: [{kind: user-approval, subject: milestone ux, message: Look at it}]}}]")
	p.Run("advance").Want(2, "Look at it", "proctor approve 'milestone ux'")
	p.Human("y", "approve", "milestone-ux").Want(1, "no check asks")
	p.Human("y", "approve", "milestone ux").Want(0)
	p.Write("src/answer", "43")
	p.Run("advance").Want(2, "src/answer (changed)")
	p.Write("src/answer", "42")
	p.Run("advance").Want(0)
	p.Human("y", "cycle").Want(0)
	p.Run("advance").Want(2, "another cycle")
}

func TestRunningUntilGreenLeavesTheRedRunsOnRecord(t *testing.T) {
	p := gated(t, script("test -e ~/notes/lucky || { touch ~/notes/lucky; false; }", notes))
	withNotes(p)
	p.Run("ci").Want(2)
	p.Run("ci").Want(0, "both results: 1 green and 1 red")
	p.Run("status").Want(0, "both results")
	equal(t, "runs sealed", len(sealed(p, "verifier.run")), 2)
}

func TestALaterRedRunOutweighsAnEarlierGreenOne(t *testing.T) {
	p := gated(t, script("test ! -e ../unlucky"))
	p.Run("ci").Want(0)
	p.Write("../unlucky", "")
	p.Run("verify").Want(2)
	p.Run("advance").Want(2)
}
