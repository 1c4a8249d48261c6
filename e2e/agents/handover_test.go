package agents

import (
	"testing"
	"time"

	"proctor/e2e/rig"
)

func TestATestThatAPersonWritesBetweenPromptsIsProtected(t *testing.T) {
	p := handing(t)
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
			p := handing(t)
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

// handing is a project in which each file of tests/ is a script that must succeed.
func handing(t *testing.T) *rig.Project {
	p := project(t)
	p.Write(contractFile, `verifiers: [{id: tests, run: [sh, -c, "cat tests/* | sh -e"]}]
integrity: {guarded_files: block}
`)
	p.Write(boundaryFile, "agents: {dev: {write: ['**'], outside: {write: [~/notes]}}}")
	p.Write("tests/old", "true\n")
	p.Commit()
	p.Sh("mkdir ~/notes")
	return p
}

func TestATestThatAPersonWritesDuringAnExecIsProtected(t *testing.T) {
	p := handing(t)
	const agent = `tell() { echo "{\"hook_event_name\": \"$1\", \"session_id\": \"s\"}" | "$0" adapter claude-code hook; }
		tell UserPromptSubmit; echo true >tests/own; tell Stop; touch ~/notes/waits
		until test -e tests/wish; do sleep 0.01; done
		tell UserPromptSubmit; rm tests/wish tests/own`
	person := p.Program("sh", "-c", "until test -e ~/notes/waits; do sleep 0.01; done; sleep 0.02; echo false >../wish; mv ../wish tests")
	if err := person.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = person.Process.Kill(), person.Wait() }()
	p.Run("exec", "--timeout", "60", "--", "sh", "-c", agent, rig.Binary(t)).Want(0)
	p.Run("ci").Want(2, "tests/wish: is gone").Lacks("tests/own")
}

func TestATestThatAPersonWritesAfterAKilledExecIsProtected(t *testing.T) {
	p := handing(t)
	killed := p.Command("exec", "--", "sh", "-c", "echo true >tests/own; touch ~/notes/waits; sleep 60")
	if err := killed.Start(); err != nil {
		t.Fatal(err)
	}
	p.Sh("until test -e ~/notes/waits; do sleep 0.01; done")
	_, _ = killed.Process.Kill(), killed.Wait()
	p.Run("status").Want(2) // which waits for the sandbox to end
	p.Sh("sleep 0.02; echo false >tests/wish")
	p.Run("exec", "--", "rm", "tests/wish", "tests/own").Want(0)
	p.Run("ci").Want(2, "tests/wish: is gone").Lacks("tests/own")
}

func TestAGreenWorktreeNamesThePersonsTestThatItLacks(t *testing.T) {
	p := handing(t)
	p.Write("tests/wish", "test -e src/wish\n")
	claude(p, "UserPromptSubmit", fields{"prompt": "make it pass"})
	p.Sh("git worktree add -q ../other")
	other := p.At("../other")
	claude(other, "PreToolUse", write(other.Path("src/wish")))
	other.Write("src/wish", "")
	holds(t, claude(other, "Stop", nil).SystemMessage, "the gate is green", "not run: your version of tests/wish in "+p.Dir)

	claude(other, "PreToolUse", bash("cp"))
	other.Write("tests/wish", p.Read("tests/wish"))
	holds(t, claude(other, "Stop", nil).SystemMessage, "the gate is green", "!not run")
}

func TestASecondSessionsRestHandsNothingBack(t *testing.T) {
	for _, restsAfter := range []string{"UserPromptSubmit", "PreToolUse"} {
		t.Run(restsAfter, func(t *testing.T) {
			p := handing(t)
			p.Write("tests/wish", "test -e src/wish\n")
			claude(p, "UserPromptSubmit", fields{"session_id": "other", "prompt": "a question"})
			for _, event := range []string{"UserPromptSubmit", "PreToolUse", "PostToolUse"} {
				if event == "PostToolUse" {
					p.Sh("rm tests/wish")
				}
				claude(p, event, fields{"prompt": "make it pass", "tool_name": "Bash", "tool_input": fields{"command": "./tidy"}})
				if event == restsAfter {
					claude(p, "SessionEnd", fields{"session_id": "other"})
				}
			}
			claude(p, "UserPromptSubmit", fields{"session_id": "third", "prompt": "another question"})
			holds(t, claude(p, "Stop", nil).Reason, "tests/wish: is gone")
		})
	}
}
