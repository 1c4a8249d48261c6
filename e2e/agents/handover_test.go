package agents

import (
	"testing"
	"time"

	"proctor/e2e/rig"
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

func TestATestThatAPersonWritesWhileTheAgentHasNotRestedIsProtected(t *testing.T) {
	server := fields{"background_tasks": []fields{{"id": "1", "type": "shell", "status": "running"}}}
	prompt := fields{"prompt": "go on"}
	for name, pause := range map[string]func(*rig.Project){
		"interrupted":   func(*rig.Project) {},
		"with a server": func(p *rig.Project) { claude(p, "Stop", server) },
		"killed":        func(p *rig.Project) { claude(p, "SessionStart", fields{"source": "startup"}) },
	} {
		t.Run(name, func(t *testing.T) {
			p := project(t)
			p.Write(contractFile, `verifiers: [{id: tests, run: [sh, -c, "cat tests/* | sh -e"]}]
integrity: {guarded_files: block}
`)
			p.Write("tests/old", "true\n")
			p.Commit()
			claude(p, "UserPromptSubmit", prompt)
			p.Write("tests/own", "true\n")
			claude(p, "PostToolUse", fields{"tool_name": "Bash", "tool_input": fields{"command": "./generate"}})
			pause(p)

			time.Sleep(20 * time.Millisecond) // a tick of the clock that files are stamped by
			p.Write("tests/wish", "test -e src/wish\n")
			claude(p, "UserPromptSubmit", prompt)
			p.Sh("rm tests/wish tests/own")
			holds(t, claude(p, "Stop", nil).Reason, "tests/wish: is gone", "!tests/own")

			p.Sh("echo 'test -e src/wish' >tests/wish; touch src/wish")
			holds(t, claude(p, "Stop", nil).SystemMessage, "the gate is green")
		})
	}
}
