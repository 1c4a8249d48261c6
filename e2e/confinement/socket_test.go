//go:build linux

package confinement

import (
	"fmt"
	"strings"
	"testing"
)

const (
	contractFile = ".proctor/workflow.yaml"
	greenIfFixed = "verifiers: [{id: tests, run: [grep, -x, fixed, src/main.go]}]\n"
)

func TestAnAgentVerifiesThroughItsSupervisor(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put(contractFile, greenIfFixed)
		w.Run("exec", "sh", "-c", `p() { "$PROCTOR" "$@"; echo "$1 gave $?"; }
			p verify; echo fixed >src/main.go; cd src; PROCTOR_AGENT=writer p ci --json; p status; p boundary check main_test.go; p report --out report.txt; p version`).
			Want(0, "verify gave 2", "[tests] fixed", "ci gave 0", "status gave 0", "denied  src/main_test.go  for agent dev", "report gave 0", "version gave 0")
		equal(t, "the report says green", strings.Contains(w.Read("src/report.txt"), "green"), true)
		trust := map[bool]string{true: "watched", false: "confined"}[w.mode == "degraded"]
		for _, e := range w.sealed("verifier.run") {
			equal(t, "the evidence", fmt.Sprint(e.Actor, " ", e.Trust), "agent:dev "+trust)
		}
		w.sh("rm src/report.txt")
		w.Run("status").Want(0)
	})
}

func TestHumanActsAreRefusedInside(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put(contractFile, greenIfFixed)
		for command, refusal := range map[string]string{
			"approve contract": "only a person", "advance --force --reason x --yes": "only a person", "cycle --reason x": "only a person",
			"boundary add dev Makefile": "only a person", "ledger reanchor --reason x": "only a person",
			"audit canaries": "only a person", "audit run --target x": "does not run inside", "exec --agent writer true": "does not run inside", "report --target ../state/key": "does not take",
			"ledger show 1": "only a verifier's run",
		} {
			// With a terminal, a yes, and none of the variables that show an agent.
			w.Human("y", "exec", "sh", "-c", `unset PROCTOR_AGENT PSH_AGENT; "$PROCTOR" `+command).Want(1, refusal)
		}
		w.Run("exec", "sh", "-c", `"$PROCTOR" verify --coverage=99`).Want(5)
		equal(t, "who tried a metric", w.sealed("metric.refused")[0].Actor, "agent:dev")
		w.Run("exec", "sh", "-c", `PROCTOR_SOCKET_TOKEN=guess "$PROCTOR" status`).Want(1, "cannot reach")
		w.Run("exec", "sh", "-c", `"$PROCTOR" report --out docs/report.md`).Want(7)
		w.lacks("docs/report.md")
	}, "full", "landlock")
}

func TestAVerificationEndsWithItsCaller(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put(contractFile, `verifiers: [{id: tests, run: [sh, -c, "echo began; sleep 300"]}]`)
		w.start(`"$PROCTOR" verify & "$TRY" pause`).await("began").finish()
		equal(t, "the evidence says so", strings.Contains(string(w.sealed("verifier.run")[0].Body), `"interrupted"`), true)
	})
}

func TestAContractCanRequireAMode(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.put(contractFile, "require_sandbox: landlock\nverifiers: [{id: a, run: [echo, ran]}]\n")
		if w.mode == "degraded" {
			w.Run("ci").Want(3, "requires sandbox mode landlock", "Landlock on").Lacks("ran")
			w.Run("exec", "true").Want(3)
			w.Run("doctor").Want(1, "requires mode landlock")
			w.Run("status").Want(2, "Sandbox  degraded", "weaker: it can read the signing key")
			return
		}
		w.Run("ci").Want(0)
		w.Run("exec", "true").Want(0)
		if w.mode != "full" {
			w.Run("status").Want(0, "Sandbox  landlock", "weaker: it shares /tmp")
			w.Run("doctor").Want(0, "allow user namespaces")
			w.Run("report").Want(0, "Weaker: it shares /tmp")
		}
	})
}
