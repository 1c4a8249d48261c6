package leaks

import (
	"testing"

	"proctor/e2e/rig"
)

func TestPromptsAndTasksStayOutOfTheTrailAndOfABareBundle(t *testing.T) {
	p := project(t, "false", `echo '{"input": 5}' >>"$PROCTOR_USAGE"; head -2; exit 1`)
	p.Write(".proctor/targets/bot.yaml", "base_url: http://127.0.0.1:1\nmodel: m\nsystem_prompt: Say hushsystem\n")
	p.Write(".proctor/workflow.yaml", "verifiers: [{id: tests, run: ['false']}, {id: bot, audit: bot, applies_when_exists: [never]}]\n"+
		"failure_protocol: {classes: {transient: {max_auto_retries: 0}}}\n")
	p.Commit()
	hook(p, `"hook_event_name": "UserPromptSubmit", "prompt": "please hushprompt"`)
	p.Run("run", "Do hushtask").Want(2, "Do hushtask")
	p.Run("run", "--resume").Want(2, "Do hushtask")
	p.Run("exec", "--", "true", "-p", "do hushargument").Want(0)

	hushed(t, "the trail", trail(p))
	hushed(t, "the bundle", exported(p, "--no-transcripts"))
	hushed(t, "the page", p.Run("report", "--format", "html", "--no-transcripts").Want(0).Stdout)
	holds(t, "the whole bundle", exported(p), "hushprompt", "hushtask", "hushargument", "hushsystem")
	p.Run("cost", "--by", "task").Want(0, "Do hushtask")
	p.Run("memory", "consolidate", "--dry-run").Want(0, "please hushprompt")

	p.Human("y", "ledger", "prune", "--before", "2999-01-01").Want(0)
	p.Run("cost", "--by", "task").Want(0, "pruned prompt")
	p.Run("run", "--resume").Want(3, "was pruned")
	p.Run("memory", "consolidate", "--dry-run").Want(0, "asked something that was pruned")
}

func TestAReviewersWordsStayOutOfACISummary(t *testing.T) {
	p := project(t, "true", "true")
	model := rig.NewAgent(t, func(rig.Request) rig.Response {
		return rig.Response{Status: 400, Body: `{"error": {"message": "hushbody"}}`}
	})
	p.Write(".proctor/workflow.yaml", "assistant: {base_url: "+model.URL+", model: m}\n"+
		"verifiers: [{id: review, review: {file: .gitignore, rubric: Good., min_score: 70}}]")
	inCI := p.With("GITHUB_STEP_SUMMARY=" + p.Path("../summary"))
	inCI.Run("ci").Want(2, "hushbody")
	model.Become(func(rig.Request) rig.Response { return rig.Say(`{"findings": ["hushfinding"], "score": 1}`) })
	inCI.Run("ci").Want(2, "hushfinding")
	inCI.Run("report", "--format", "github").Want(0)
	hushed(t, "the summary", p.Read("../summary"))
	hushed(t, "the page", p.Run("report", "--format", "html", "--no-transcripts").Want(0).Stdout)
	holds(t, "the summary", p.Read("../summary"), "HTTP 400", "scored it 1")
}

func TestAPromptWithNoSpacesOrInAShellCallStaysOutOfABareBundle(t *testing.T) {
	p := project(t, "true", "true")
	p.Run("exec", "--", "true", "-p", "修复hush的错误").Want(0)
	hook(p, `"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git push --force; claude -p 'hush now'"}`)
	bundle := exported(p, "--no-transcripts")
	hushed(t, "the bundle", bundle)
	holds(t, "the bundle", bundle, "git push --force")
}
