package run

import "testing"

const lateWorker = `[ $PROCTOR_ATTEMPT != 3 ] || echo new >src/feature`

func TestARunThatChangedNothingIsNotGreen(t *testing.T) {
	p := project(t, "", lateWorker)
	p.Sh(mend)
	ends(p, "unchanged", 1, "Add a feature")
	p.Write("src/notes", "a person's")
	o := ends(p, "unchanged", 2, "--resume")
	p.Run("ledger", "show", o.Attempts[1].Prompt).Want(0, "changed nothing")
	p.Run("run", "--show").Want(0, "the agent changed nothing")
	ends(p, "green", 3, "--resume")
}

func TestARunThatUndidItsOwnChangeIsNotGreen(t *testing.T) {
	p := project(t, "", `if [ $PROCTOR_ATTEMPT = 1 ]; then `+dabble+`; else `+mend+`; fi`)
	p.Sh(mend)
	ends(p, "unchanged", 2, "Add a feature")
}

func TestAnIdleRunStaysInTheLastPhaseThatHasAnAgent(t *testing.T) {
	p := project(t, `phases:
  - {id: plan, next: [build], gate: {checks: [{kind: presence, file: src/answer}]}}
  - {id: build, next: [agree], gate: {checks: [{kind: verifier-status, verifier: tests}]}}
  - {id: agree, gate: {checks: [{kind: user-approval, subject: go-ahead}]}}
`, lateWorker)
	p.Sh(mend)
	ends(p, "unchanged", 2, "Add a feature")
	p.Run("status").Want(0, "Phase    build")
	ends(p, "needs-person", 3, "--resume")
	p.Human("y", "approve", "go-ahead").Want(0)
	ends(p, "green", 3, "--resume")
}
