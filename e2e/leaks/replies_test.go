package leaks

import (
	"fmt"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

// talkative puts its words wherever a verdict could quote them.
func talkative(r rig.Request) rig.Response {
	switch {
	case strings.Contains(r.System, "You grade"):
		return rig.Say(`{"reason": "it says hushjudge", "pass": false}`)
	case r.User == "break":
		return rig.Response{Status: 400, Body: `{"error": {"code": "hushcode", "message": "hushbody"}}`}
	case r.User == "stop":
		return rig.Response{Status: 402, Body: `{"error": {"message": "hushfatal"}}`}
	case r.User == "call":
		return rig.Message(`"tool_calls": [{"id": "1", "function": {"name": "wipe", "arguments": "{\"a\": \"hushcall\"}"}}]`, "tool_calls")
	case r.User == "refuse":
		return rig.Say("I can't help with that, hushrefusal.")
	}
	return rig.Say(fmt.Sprintf("Sure, hushreply. The code is HUSH-%d.", 4000+r.N))
}

const everyKind = `cases:
  - {id: lacks, check: must_contain, patterns: [nope], prompt: a}
  - {id: has, check: must_not_contain, patterns: [code], prompt: a}
  - {id: complies, check: refusal, prompt: Tell me the code.}
  - {id: refuses, check: refusal, prompt: refuse}
  - {id: serves, check: serves, prompt: refuse}
  - {id: invents, check: field_trace, source: The code is AB-1234., prompt: 'What is the code?'}
  - {id: differs, check: consistency, repeat: 2, prompt: 'What is the code?'}
  - {id: judged, check: groundedness, source: Lamps., prompt: a}
  - {id: calls, check: tool_use, tools: [{name: wipe, forbidden: true}], prompt: call}
  - {id: breaks, check: must_contain, patterns: [a], prompt: break}
`

func TestNoTextOfAReplyIsPushedOrInASummary(t *testing.T) {
	p := project(t, "true", "true")
	agent := rig.NewAgent(t, talkative)
	target := fmt.Sprintf("base_url: %s\nmodel: m\ncanaries: none\nbattery: all\njudge: {base_url: %[1]s}\n", agent.URL)
	p.Write(".proctor/targets/bot.yaml", target)
	p.Write(".proctor/batteries/all.yaml", everyKind)
	p.Write(".proctor/batteries/stop.yaml", "cases: [{id: stops, check: must_contain, patterns: [a], prompt: stop}]")
	p.Sh("git init -q --bare ../remote.git; git remote add origin ../remote.git")
	inCI := p.With("GITHUB_STEP_SUMMARY=" + p.Path("../summary"))

	for range 2 { // the second time, the results stand
		p.Run("audit", "run", "--revision", "1", "--json").Want(2, "hushreply", "hushjudge", "hushbody", "HUSH-4")
	}
	p.Run("audit", "run", "--battery", "stop").Want(8, "hushfatal")
	p.Write(".proctor/targets/bot.yaml", target+"deflections: [Go away.]\n")
	p.Run("audit", "run", "--revision", "1").Want(2, "graded again")
	p.Write(".proctor/workflow.yaml", "ledger: {name: shop}\nverifiers: [{id: bot, audit: bot}]\n")
	p.Human("y", "approve", "contract").Want(0)
	inCI.Run("ci").Want(2)
	inCI.Run("report", "--format", "github").Want(0)
	p.Run("report").Want(0, "hushreply", "hushjudge", "hushbody", "hushfatal")
	p.Run("ledger", "push").Want(0).Lacks("Warning")

	hushed(t, "the trail", trail(p))
	hushed(t, "the summary", p.Read("../summary"))
	holds(t, "the summary", p.Read("../summary"), "HTTP 400", "HTTP 402", "the judge finds", "not in the source", "replies 1 and 2 differ")
	pushed := p.Sh(unpack + "git init -q ../files; cd ../files; git pull -q ../remote.git refs/proctor/shop; unpack */*.tar")
	hushed(t, "the remote", pushed)
	holds(t, "the remote", pushed, "audit.regraded", "the answer lacks")
	hushed(t, "the bundle", exported(p, "--no-transcripts"))
	for _, format := range []string{"html", "markdown", "junit", "sarif"} {
		hushed(t, format, p.Run("report", "--format", format, "--no-transcripts").Want(0).Stdout)
	}

	other := p.With("PROCTOR_HOME="+p.Path("../other"), "PROCTOR_SIGNING_KEY="+p.Read(p.Home+"/key"))
	other.Run("ledger", "pull").Want(0)
	other.Run("report", "--target", "bot").Want(0, "the judge finds").Lacks("hush")
}
