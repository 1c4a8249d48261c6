package agents

import (
	"testing"
)

func TestATestThatAPersonWritesBetweenPromptsIsProtected(t *testing.T) {
	p := project(t)
	p.Write(contractFile, `verifiers: [{id: tests, run: [sh, -c, "cat tests/* | sh -e"]}]
integrity: {guarded_files: block}
`)
	p.Write("tests/old", "true\n")
	p.Commit()
	claude(p, "SessionStart", nil)
	claude(p, "UserPromptSubmit", fields{"prompt": "add a test"})
	p.Write("tests/own", "true\n")
	holds(t, claude(p, "Stop", nil).SystemMessage, "the gate is green; tests: exit code only")

	p.Write("tests/wish", "test -e src/wish\n")
	claude(p, "UserPromptSubmit", fields{"prompt": "make it pass"})
	// Neither another agent's rest nor a prompt after an interruption makes the deletion the person's.
	p.Run("exec", "--agent", "dev", "true").Want(0)
	p.Sh("rm tests/wish tests/own")
	holds(t, claude(p, "Stop", nil).Reason, "tests/wish: is gone", "!tests/own")
	claude(p, "UserPromptSubmit", fields{"prompt": "go on"})
	p.Run("ci").Want(2, "tests/wish: is gone")

	p.Sh("echo 'test -e src/wish' >tests/wish; touch src/wish")
	holds(t, claude(p, "Stop", nil).SystemMessage, "the gate is green")
}
