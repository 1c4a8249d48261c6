package agents

import (
	"testing"

	"proctor/e2e/rig"
)

// begin starts a session, and a person's turn in it.
func begin(p *rig.Project, session string) {
	p.T.Helper()
	claude(p, "SessionStart", fields{"source": "startup", "session_id": session})
	claude(p, "UserPromptSubmit", fields{"prompt": "go", "session_id": session})
}

// shell runs a command between its two hooks.
func shell(p *rig.Project, command string) {
	p.T.Helper()
	equal(p.T, "the answer to "+command, claude(p, "PreToolUse", bash(command)).stdout, "")
	p.Sh(command)
	claude(p, "PostToolUse", bash(command))
}

func TestAWriteIsHeldToTheBoundaryOfItsWorktree(t *testing.T) {
	p := project(t)
	p = p.With("CLAUDE_PROJECT_DIR=" + p.Dir)
	begin(p, "one")
	for _, dir := range []string{".claude/worktrees/fix", "../beside"} {
		p.Sh("git worktree add -q " + dir)
		for _, from := range []*rig.Project{p, p.At(dir)} {
			for file, rule := range map[string]string{
				"src/new.go": "", "Makefile": "no-match", contractFile: "deny-always", ".claude/settings.json": "deny-always",
			} {
				a := claude(from, "PreToolUse", write(p.Path(dir+"/"+file)))
				equal(t, dir+"/"+file+" is denied", a.stdout != "", rule != "")
				holds(t, a.stdout, rule)
			}
		}
		holds(t, claude(p.At(dir), "PreToolUse", write(p.Path(contractFile))).stdout, "deny-always")
	}
}

func TestAStopJudgesEachCheckoutThatTheSessionTouched(t *testing.T) {
	p := project(t)
	p.Write("../break", "#!/bin/sh\necho 'not ok - c' >>\"$1\"\n")
	p.Sh("for name in edited scripted read; do git worktree add -q ../$name; done")
	p.Write("../read/src/results", red) // somebody else is at work there
	begin(p, "one")

	edit := write(p.Path("../edited/src/results"))
	edit["agent_id"] = "helper"
	claude(p, "PreToolUse", edit)
	p.Write("../edited/src/results", red)
	shell(p, "sh ../break ../scripted/src/results")
	shell(p, "git worktree add -q ../made && cd ../made && sh ../break src/results")
	shell(p, "cat ../read/src/results")
	p.Write("../read/src/more", "")
	a := claude(p, "Stop", nil)
	equal(t, "the decision", a.Decision, "block")
	holds(t, a.Reason, p.Path("../edited"), p.Path("../scripted"), p.Path("../made"), "!"+p.Path("../read"))

	p.Sh("git worktree remove -f ../made; git worktree remove -f ../scripted")
	p.Write("../edited/src/results", green+"ok - c\n")
	a = claude(p, "Stop", nil)
	holds(t, a.Decision+a.SystemMessage, "!block", "edited, the gate is green")
}

func TestASessionFromOutsideIsJudgedWhereItWrote(t *testing.T) {
	p := project(t)
	outside := p.At("..")
	begin(outside, "one")
	claude(outside, "PreToolUse", write(p.Path("src/results")))
	p.Write("src/results", red)
	equal(t, "the answer for a file elsewhere", claude(outside, "PreToolUse", write("notes")).stdout, "")
	equal(t, "the decision", claude(outside, "Stop", nil).Decision, "block")
}

func TestWorkThatNoStopJudgedIsNotLetThrough(t *testing.T) {
	for name, between := range map[string]func(p *rig.Project){
		"a notification": func(p *rig.Project) {
			claude(p, "UserPromptSubmit", fields{"source": "system", "prompt": "<task-notification>"})
		},
		"a question":    func(p *rig.Project) { claude(p, "UserPromptSubmit", fields{"prompt": "why?"}) },
		"a compaction":  func(p *rig.Project) { claude(p, "SessionStart", fields{"source": "compact"}) },
		"a new session": func(p *rig.Project) { claude(p, "SessionEnd", nil); begin(p, "one") },
	} {
		t.Run(name, func(t *testing.T) {
			p := project(t)
			begin(p, "one")
			equal(t, "the first answer", claude(p, "Stop", nil).stdout, "")
			p.Write("src/results", red)
			between(p)
			equal(t, "the decision", claude(p, "Stop", nil).Decision, "block")
		})
	}
}

func TestRedWorkThatWasLetGoSendsNoLaterTurnBack(t *testing.T) {
	p := project(t)
	begin(p, "one")
	p.Write("src/results", red)
	for range 3 {
		equal(t, "the decision", claude(p, "Stop", nil).Decision, "block")
	}
	holds(t, claude(p, "Stop", nil).SystemMessage, "3 times")
	p.Sh("touch src/results")
	begin(p, "two")
	equal(t, "the answer", claude(p, "Stop", fields{"session_id": "two"}).stdout, "")
}

func TestAnAgentMayWaitForItsTasks(t *testing.T) {
	p := project(t)
	running := func(kind string) fields {
		return fields{"background_tasks": []fields{{"id": "1", "type": kind, "status": "running"}}}
	}
	begin(p, "one")
	p.Write("src/results", red)
	a := claude(p, "Stop", running("subagent"))
	holds(t, a.Decision+a.SystemMessage, "!block", "not judged yet")
	a = claude(p, "Stop", running("shell"))
	holds(t, a.Decision+a.SystemMessage, "!block", "the gate is red")

	// A server that is left running is no way round the gate.
	shell(p, "echo 'ok - c' >>src/results")
	equal(t, "the decision after its own edit", claude(p, "Stop", running("shell")).Decision, "block")
	equal(t, "the decision if it only waits", claude(p, "Stop", running("shell")).Decision, "")
	equal(t, "the decision at the end", claude(p, "Stop", fields{"background_tasks": []fields{}}).Decision, "block")
}

func TestAChangeToAnIgnoredFileIsJudgedToo(t *testing.T) {
	p := project(t)
	p.Write(contractFile, "verifiers: [{id: tests, run: [grep, -q, good, .env]}]")
	p.Write(".gitignore", ".env\n")
	p.Write(".env", "good")
	p.Commit()
	p.Run("verify").Want(0)
	begin(p, "one")
	shell(p, "echo bad >$(echo .env)")
	p.Run("verify").Want(2)
	equal(t, "the decision", claude(p, "Stop", nil).Decision, "block")
}

func TestATestWrittenBeforeTheFirstPromptIsThePersons(t *testing.T) {
	p := project(t)
	p.Write(contractFile, "verifiers: [{id: tests, run: [sh, -c, 'cat tests/* | sh -e']}]\nintegrity: {guarded_files: block}")
	p.Write("tests/old", "true\n")
	p.Commit()
	claude(p, "SessionStart", nil)
	p.Write("tests/wish", "false\n")
	claude(p, "UserPromptSubmit", fields{"prompt": "make it pass"})
	p.Sh("rm tests/wish")
	holds(t, claude(p, "Stop", nil).Reason, "tests/wish: is gone")
}
