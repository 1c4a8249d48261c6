package integrity

import (
	"strings"
	"testing"

	"proctor/e2e/rig"
)

func TestGivingUpEndsTheAttemptRedAndReachesThePerson(t *testing.T) {
	p := used(t)
	p.Sh(fix)
	p.Run("blocked").Want(1, "say why")
	p.Run("exec", "sh", "-c", `"$0" blocked "the spec says coverage=41"; echo "gave $?"`, rig.Binary(t)).Want(0, "gave 2", "the agent gave up: the spec says coverage=41")
	stoppedBy(p, "blocked").Lacks("way_out")
	for _, command := range []string{"status", "advance"} {
		p.Run(command).Want(2, "the spec says")
	}
	p.Run("report").Want(0, "the spec says")
	p.Sh("echo more >src/other")
	p.Run("ci").Want(0, "the tree has changed since: the spec says")
	p.Run("blocked", "coverage=1").Want(2)
	p.Human("y", "approve", "blocked").Want(0, "coverage=1")
	p.Run("status").Want(0).Lacks("gave up")
	p.Human("y", "approve", "blocked").Want(1, "nothing is blocked")
}

func TestAnAgentLearnsOnlyHowManyHeldOutTestsFailed(t *testing.T) {
	p := used(t)
	p.Sh(fix)
	stoppedBy(p, "")
	p.Write("tests/hidden-name", "echo hidden-text; sh src/spy; test -e src/general\n")
	p.Write("../hidden-other", "true\n")
	p.Run("heldout", "add", "tests/hidden-name").Want(1, "no terminal")
	p.Human("y", "heldout", "add", "tests").Want(1, "not a file")
	p.Human("y", "heldout", "add", "../hidden-other", "--to", "../..").Want(1, "no place for a test")
	p.Human("y", "heldout", "add", "tests/hidden-name", "../hidden-other", "--to", "tests").Want(0, "leaves the tree")
	p.Run("advance").Want(2, "the held-out tests")
	p.Run("heldout", "list").Want(0, "tests/hidden-name")

	p.Write("src/spy", "mkdir -p build/hidden-folder; cp tests/* build\n")
	p.Write("tests/exists", "ls -R . >&2; cat build/* >&2; test -e src/answer\n")
	for range 2 {
		p.Run("exec", "sh", "-c", `"$0" ci; "$0" ci --json; "$0" heldout list --json; "$0" ledger log --json --n 0; "$0" report; ls -R . ../state ../state-work`, rig.Binary(t)).
			Want(0, "1 of 2 failed", `"count": 2`).Lacks("hidden-")
	}
	if log := p.Sh(`cat "$PROCTOR_HOME"/projects/*/heldout/last-run.log`); !strings.Contains(log, "hidden-text") {
		t.Fatal(log)
	}
	p.Sh("touch src/general")
	stoppedBy(p, "")
	p.Sh(`echo true >"$(ls "$PROCTOR_HOME"/projects/*/heldout/*/hidden-name)"`)
	stoppedBy(p, "held_out").Want(2, "was edited")
	p.Human("y", "heldout", "remove", "tests/none").Want(1, "is not held out")
	p.Human("y", "heldout", "remove", "tests/hidden-name", "tests/hidden-other").Want(0, "A copy stays")
	stoppedBy(p, "").Lacks("held_out")
}

func TestHeldOutTestsThatTheRunnerNeverFindsAreRed(t *testing.T) {
	p := used(t, verifiers)
	p.Sh(fix + "; echo false >astray")
	p.Human("y", "heldout", "add", "astray").Want(0)
	stoppedBy(p, "held_out").Want(2, "reported none of them")
}

func TestHeldOutTestsWorkByExitCodeAlone(t *testing.T) {
	p := project(t, "verifiers: [{id: a, run: [sh, run.sh]}, {id: b, run: ['true']}]\n")
	p.Sh(fix + "; echo false >tests/more")
	p.Human("y", "heldout", "add", "tests/more").Want(1, "--verifier")
	p.Human("y", "heldout", "add", "tests/more", "--verifier", "a").Want(0)
	stoppedBy(p, "held_out").Want(2, "some failed")
}
