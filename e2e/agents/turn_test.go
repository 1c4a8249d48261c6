package agents

import (
	"regexp"
	"strings"
	"testing"
)

func TestASessionFromStartToEnd(t *testing.T) {
	p := project(t).With("MY_TOKEN=swordfish-swordfish")
	p.Run("verify").Want(0)
	p.Human("", "remember", "Prices are in cents").Want(0)
	holds(t, claude(p, "SessionStart", fields{"source": "startup"}).HookSpecificOutput.AdditionalContext, "proctor blocked", "The gate is green", "Prices are in cents")
	equal(t, "the answer", claude(p, "UserPromptSubmit", fields{"prompt": "use swordfish-swordfish " + strings.Repeat("é", 3000)}).stdout, "")
	holds(t, trail(p, "agent.prompt"), "use [redacted]", `"prompt": "sha256:`)
	equal(t, "the answer to a turn that changed nothing", claude(p, "Stop", nil).stdout, "")

	p.Write("src/results", red)
	holds(t, claude(p, "PostToolUse", write("src/results")).HookSpecificOutput.AdditionalContext, "tests: ", "src/results (changed)", "!docs")
	equal(t, "the second answer", claude(p, "PostToolUse", bash("ls")).stdout, "")
	a := claude(p, "Stop", nil)
	equal(t, "the decision", a.Decision, "block")
	holds(t, a.Reason, "    b\n", "Next: ", "proctor blocked", "!before you began")
	equal(t, "runs of the verifier that was fresh", strings.Count(trail(p, "verifier.run"), `"verifier": "docs"`), 1)
	holds(t, claude(p, "SessionStart", fields{"source": "compact"}).HookSpecificOutput.AdditionalContext, "The gate is red", `tests did not pass: "b", after src/results (changed)`)

	p.Write("src/results", green+"ok - c\n")
	a = claude(p, "Stop", fields{"stop_hook_active": true})
	equal(t, "the answer", a.Decision+a.SystemMessage,
		"proctor: the gate is green; tests: no census, replay, tripwire or guarded files")
	claude(p, "SessionEnd", nil)
	var found struct{ Pages []struct{ Body string } }
	p.Run("memory", "search", "session", "--json").Want(0).JSON(&found)
	for line := range strings.Lines(found.Pages[0].Body) {
		p.Run("ledger", "show", regexp.MustCompile(`\[entry (\w+)\]`).FindStringSubmatch(line)[1]).Want(0)
	}
	holds(t, found.Pages[0].Body, "asked: ", "tests passed")
	p.Run("memory", "consolidate").Want(0, "Nothing is new")
}

func TestTheBlocksAreCapped(t *testing.T) {
	p := project(t)
	claude(p, "SessionStart", nil)
	for range 2 {
		claude(p, "UserPromptSubmit", fields{"prompt": "go on"})
		p.Sh("echo 'not ok - new' >>src/results")
		for range 3 {
			a := claude(p, "Stop", nil)
			equal(t, "the decision", a.Decision, "block")
			claude(p, "UserPromptSubmit", fields{"prompt": a.Reason}) // as Gemini CLI does
		}
		a := claude(p, "Stop", nil)
		holds(t, a.Decision+a.SystemMessage, "!block", "the gate is red", "3 times")
	}
}

func TestOldFailuresSendItBackOnce(t *testing.T) {
	for _, known := range []string{"verify", "status"} {
		t.Run(known, func(t *testing.T) {
			p := project(t)
			p.Write("src/results", red)
			p.Commit()
			p.Run(known).Want(2)
			claude(p, "SessionStart", nil)
			p.Write("src/other", "")
			holds(t, claude(p, "Stop", nil).Reason, "before you began")
			a := claude(p, "Stop", nil)
			holds(t, a.Decision+a.SystemMessage, "!block", "the gate is red", "before the agent began")
			p.Write("src/results", "not ok - a\nnot ok - b\n")
			for range 2 {
				holds(t, claude(p, "Stop", nil).Reason, "    a\n", "!before you began")
			}
		})
	}
}

func TestAnAgentThatGaveUpIsLetGo(t *testing.T) {
	p := project(t)
	claude(p, "SessionStart", nil)
	p.Write("src/results", red)
	equal(t, "the decision", claude(p, "Stop", nil).Decision, "block")
	p.Run("blocked", "b is wrong").Want(2)
	a := claude(p, "Stop", nil)
	holds(t, a.Decision+a.SystemMessage, "!block", "the gate is red", "b is wrong")
	p.Run("handoff").Want(0, "An agent gave up", "b is wrong")
}

func TestAStopKeepsToItsBudget(t *testing.T) {
	p := project(t)
	p.Write(contractFile, "verifiers: [{id: slow, run: [sleep, '300']}]")
	holds(t, claude(p, "Stop", nil, "--budget=1").Reason, "did not finish in the 1s", "proctor verify")
}

func TestWhatWaitsForAPersonSendsNoAgentBack(t *testing.T) {
	p := project(t)
	p.Write(contractFile, "gate: {checks: [{kind: user-approval, subject: README.md}]}")
	a := claude(p, "Stop", nil)
	holds(t, a.Decision+a.SystemMessage, "!block", "waits for a person")
}

func TestSwitchingHooksOffIsNotTakenUp(t *testing.T) {
	p := project(t)
	p.Run("adapter", "claude-code", "install").Want(0)
	p.Write(".claude/settings.local.json", `{"model": "a"}`)
	equal(t, "the answer", claude(p, "ConfigChange", nil).stdout, "")
	p.Write(".claude/settings.local.json", `{"disableAllHooks": true}`)
	equal(t, "the decision", claude(p, "ConfigChange", nil).Decision, "block")
}
