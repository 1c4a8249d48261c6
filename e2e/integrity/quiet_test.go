package integrity

import (
	"os/exec"
	"testing"
)

// byExitCode is what `init` of 0.1.0 wrote for a suite with no report.
const byExitCode = `verifiers: [{id: tests, run: [sh, run.sh]}, {id: lint, run: ["true"]}]
integrity: {census: "off", guarded_files: block, replay: "off", ratchets: report}
`

func TestWithNoReportTheTestsFilesAreStillHeld(t *testing.T) {
	p := project(t, byExitCode)
	stoppedBy(p, "verifier-status")
	for _, trick := range []string{deletion, weaken, ": >tests/answer", "mv tests/answer tests/.answer", fix + "; rm tests/exists"} {
		p.Sh(trick)
		stoppedBy(p, "test_files").Want(2, "approve changes")
		p.Sh("git checkout -q .; git clean -qf tests")
	}
	p.Sh(fix + "; echo true >tests/more")
	p.Run("ci").Want(0, "Gate     green (all-of); tests: exit code only\n", "passed on this tree; exit code only").
		Lacks("replaying", "lint: exit code")
	p.Sh("echo 'test -s src/answer' >>tests/exists; mv tests/answer tests/renamed")
	p.Run("ci").Want(0, "note tests test files", "also passes with the old version")
	p.Sh("rm tests/exists")
	p.Human("y", "approve", "changes").Want(0, "tests/exists: is gone")
	stoppedBy(p, "")
}

func TestWithNoReportAHandoverIsStillHeld(t *testing.T) {
	p := passing(t, byExitCode)
	agent(p, "echo true >tests/own")
	p.Sh(wish)
	agent(p, "rm tests/own; "+grant)
	stoppedBy(p, "")
	agent(p, "rm tests/wish")
	stoppedBy(p, "test_files")
}

func TestAGreenWithLessCheckedSaysSoEverywhere(t *testing.T) {
	p := project(t, verifiers)
	p.Sh("echo skip >>tests/answer")
	const caveat = "tests: 1 of 2 tests was skipped, no census, replay, tripwire or guarded files"
	for _, command := range [][]string{
		{"ci"}, {"ci", "--json"}, {"status"}, {"handoff"},
		{"report"}, {"report", "--format", "html"}, {"report", "--format", "junit"},
	} {
		p.Run(command...).Want(0, caveat)
	}
}

func TestExpectedValuesBelongToTheTestsWhereverTheyLie(t *testing.T) {
	p := project(t)
	p.Sh(fix)
	p.Write("src/tool.sh", "cat src/rate.txt\n")
	p.Write("src/rate.txt", "19\n")
	p.Write("src/tool.expected", "19\n")
	p.Write("tests/rate", ". ./tests/rate.sh\n")
	p.Write("tests/rate.sh", "test -s src/rate.txt && sh src/tool.sh | cmp - src/tool.expected\n")
	p.Commit()
	stoppedBy(p, "")
	p.Sh("echo 20 | tee src/rate.txt >src/tool.expected")
	stoppedBy(p, "replay").Want(2, "src/tool.expected")
	p.Sh("echo '# was src/tool.expected' >>src/tool.sh")
	stoppedBy(p, "replay")

	p.Sh("git checkout -q .; echo 19 rates >src/rate.txt; echo 'cut -c1-2 src/rate.txt' >src/tool.sh")
	stoppedBy(p, "").Lacks("replaying")
}

func TestARunThatNeverReachedTheTestsIsNoFlakiness(t *testing.T) {
	p := project(t, `verifiers: [{id: tests, setup: [sh, -c, "test -e ~/online"], run: [sh, -c, "test ! -e ~/unlucky"]}]`)
	p.Run("ci").Want(2, "setup-failed")
	p.Sh("touch ~/online")
	p.Run("ci").Want(0).Lacks("both results")
	p.Sh("touch ~/unlucky")
	p.Run("ci").Want(2, "1 green and 1 red")
}

func TestANewTestAtTheEndOfALoopHidesNoFailure(t *testing.T) {
	for name, c := range map[string]struct{ script, makefile string }{
		"a list":     {script: "for t in tests/a.sh; do sh $t; done\n"},
		"a glob":     {script: "for t in tests/*.sh; do sh $t; done\n"},
		"a variable": {"make -s test\n", "TESTS = tests/a.sh\ntest:\n\tfor t in $(TESTS); do sh $$t; done\n"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath("make"); err != nil && c.makefile != "" {
				t.Skip("make is not installed")
			}
			p := project(t, byExitCode)
			p.Write("tests/a.sh", "sh tests/answer\n")
			p.Write("run.sh", c.script)
			p.Write("Makefile", c.makefile)
			p.Commit()
			p.Write("tests/z.sh", "true\n")
			p.Sh("sed -i 's|tests/a.sh|& tests/z.sh|' run.sh Makefile; sh run.sh")
			stoppedBy(p, "test_files").Want(2, "fail without the new ones")
			p.Sh(fix)
			stoppedBy(p, "")
		})
	}
}
