package run

import (
	"strings"
	"testing"
)

const phases = `phases:
  - id: build
    gate: {checks: [{kind: verifier-status, verifier: tests}], on_fail: {action: rework, loopback_to: build}}
    on_failure: {class: quality, max_auto_retries: 1}
`

func TestARunGoesThroughThePhasesAndWaitsForAPerson(t *testing.T) {
	t.Parallel()
	p := fresh(t, `phases:
  - {id: plan, next: [agree], agent: planner, models: [dear], gate: {checks: [{kind: presence, file: docs/plan.md}]}}
  - {id: agree, next: [build], gate: {checks: [{kind: user-approval, subject: go-ahead}]}}
  - {id: build, gate: {checks: [{kind: verifier-status, verifier: tests}]}}
`, "default_agent: dev\nagents: {dev: "+agent(spend+mend, "models: [cheap]")+", planner: "+agent(spend+"mkdir docs; echo Guess >docs/plan.md")+"}")
	ends(p, "needs-person", 1, "Mend")
	p.Run("run", "--resume").Want(2, "proctor approve go-ahead")
	p.Human("y", "approve", "go-ahead").Want(0)
	o := ends(p, "green", 2, "--resume")
	o.column(t, func(i int) string { a := o.Attempts[i]; return a.At.Phase + " " + a.Agent + " " + a.Model }, "plan planner dear", "build dev cheap")
	p.Run("status").Want(0, "complete")
	p.Run("cost", "--by", "gate", "--format", "csv").Want(0, ",plan,Mend,", ",0.03,client", ",build,Mend,", ",0.003,client")
}

func TestEscalationHoldsUntilAPersonActs(t *testing.T) {
	p := project(t, phases, `if [ $PROCTOR_ATTEMPT = 3 ]; then `+mend+`; else `+dabble+`; fi`)
	ends(p, "needs-person", 2, "Mend")
	ends(p, "needs-person", 2, "--resume")
	ends(p, "needs-person", 0, "Mend it anyway")
	first := p.Sh(`sed -n 's/.*"run":"\([a-z0-9]*\)".*/\1/p' "$PROCTOR_HOME"/projects/*/ledger/trail.jsonl | head -n 1`)
	p.Human("y", "approve", "escalation", "--reason", "one more try").Want(0)
	ends(p, "green", 3, "--resume", first[:5])
}

func TestAReceiptNamesAnOverride(t *testing.T) {
	p := project(t, `phases:
  - {id: plan, next: [build], gate: {checks: [{kind: presence, file: docs/plan.md}]}}
  - {id: build, gate: {checks: [{kind: verifier-status, verifier: tests}]}}
`, mend)
	p.Human("y", "advance", "--force", "--reason", "no plan").Want(0)
	if o := ends(p, "green", 1, "Mend"); !strings.Contains(o.Receipt, "**Override:**") {
		t.Error(o.Receipt)
	}
}

func TestAFatalFailureHalts(t *testing.T) {
	p := project(t, `phases: [{id: build, gate: {checks: [{kind: verifier-status, verifier: tests}]}, on_failure: {class: fatal}}]`, dabble)
	ends(p, "needs-person", 1, "Mend")
	p.Run("status").Want(2, "halted")
}

func TestReworkGoesBackAPhaseAndUpTheLadder(t *testing.T) {
	p := project(t, `phases:
  - {id: build, next: [check], models: [cheap, dear], gate: {checks: [{kind: presence, file: src/answer}]}}
  - {id: check, gate: {checks: [{kind: verifier-status, verifier: tests}], on_fail: {action: rework, loopback_to: build}}}
`, `[ "$1" != dear ] || `+mend)
	o := ends(p, "green", 4, "Mend")
	o.column(t, func(i int) string { return o.Attempts[i].At.Phase + " " + o.Attempts[i].Model }, "build cheap", "check ", "build dear", "check ")
}

func TestPhasesThatGoRoundForEverStop(t *testing.T) {
	p := project(t, `phases:
  - {id: a, next: [b], gate: {type: none}}
  - {id: b, next: [a, done], gate: {type: none}}
  - {id: done, gate: {type: none}}
`, mend)
	ends(p, "needs-person", 2, "Mend")
}

func TestABlockedRunGoesOnOnceAPersonHasSeenToIt(t *testing.T) {
	p := project(t, "", "proctor blocked 'I need the answer'")
	ends(p, "blocked", 1, "Mend")
	p.Sh(mend)
	ends(p, "blocked", 1, "--resume")
	p.Human("y", "approve", "blocked").Want(0)
	ends(p, "green", 1, "--resume")
}

func TestAnAgentThatGaveUpOnAGreenTreeIsStartedAgain(t *testing.T) {
	p := project(t, "", `if [ $PROCTOR_ATTEMPT = 1 ]; then proctor blocked 'The database is down'; else echo new >src/feature; fi`)
	p.Sh(mend)
	ends(p, "blocked", 1, "Add the feature")
	p.Human("y", "approve", "blocked").Want(0)
	ends(p, "green", 2, "--resume")
	p.Sh("test -e src/feature")
}

func TestARunSaysThatFinishedPhasesNoLongerApply(t *testing.T) {
	p := project(t, phases, mend)
	p.Run("run", "Mend").Want(0).Lacks("proctor cycle")
	p.Write("src/answer", "41\n")
	p.Run("run", "Another task").Want(0, "phases are finished", "proctor cycle")
}
