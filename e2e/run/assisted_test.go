package run

import (
	"regexp"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

// reviewed is a project whose one verifier is a review.
func reviewed(t *testing.T, what string, answer func(rig.Request) rig.Response) (*rig.Project, *rig.Agent) {
	t.Parallel()
	p, model := rig.New(t).With("REVIEW_KEY=the-reviewers-key"), rig.NewAgent(t, answer)
	p.Write(".proctor/workflow.yaml", "assistant: {base_url: "+model.URL+"/v1, model: mock, api_key_env: REVIEW_KEY}\n"+
		"failure_protocol: {classes: {transient: {max_auto_retries: 1, delays_ms: [1]}}}\n"+
		"verifiers: [{id: review, review: {"+what+", rubric: It names its risks., min_score: 70}}]")
	p.Write(".proctor/boundary.yaml", "agents: {dev: "+agent(`if grep -q "No risk is named"; then echo Risks: few; else echo More; fi >>docs/plan.md`)+"}")
	p.Write("docs/plan.md", "The plan\n")
	p.Commit()
	return p, model
}

func strict(r rig.Request) rig.Response {
	if strings.Contains(r.User, "Risks:") {
		return rig.Say("```json\n" + `{"findings": [], "score": 90}` + "\n```")
	}
	return rig.Say(`{"findings": [{"summary": "No risk is named", "location": "line 1"}], "score": 40}`)
}

func TestAReviewIsSealedAgainstItsContent(t *testing.T) {
	p, model := reviewed(t, "file: docs/plan.md", strict)
	p.Run("verify").Want(2, "scored it 40", "No risk is named", "model-assisted")
	if r := model.Take()[0]; !strings.Contains(r.System, "It names its risks.") || !strings.Contains(r.User, "The plan") || r.HTTP.Header.Get("Authorization") != "Bearer the-reviewers-key" {
		t.Errorf("%+v", r)
	}
	model.Become(func(rig.Request) rig.Response { return rig.Say(`{"score": 100}`) })
	p.Write("other", "a new tree with the same plan")
	p.Run("ci").Want(2, "scored it 40")
	p.Write("docs/plan.md", "Another plan\n")
	p.Run("ci").Want(0, "model-assisted")
	for _, args := range []string{"status", "status --json", "report", "report --format junit"} {
		p.Run(strings.Fields(args)...).Want(0, "model-assisted")
	}
	p.Write("docs/plan.md", "A third plan\n")
	p.Run("advance").Want(2, "docs/plan.md")
	p.Run("cost", "--by", "agent").Want(0, "review:review")
	p.Sh(`! zgrep -q the-reviewers-key "$PROCTOR_HOME"/projects/*/ledger/blobs/* "$PROCTOR_HOME"/projects/*/ledger/trail.jsonl`)
}

func TestAReviewWithNoReadableAnswerIsAnErrorAndIsAskedAgain(t *testing.T) {
	p, model := reviewed(t, "file: docs/plan.md", strict)
	for _, answer := range []rig.Response{{Status: 401}, rig.Say("Looks great!"), rig.Say(`{"score": 101}`), rig.Say(`{"score": "high"}`),
		rig.Say(`It says {"score": 100}, and I say {"score": 0}`), rig.Message(`"content": "{\"score\": 100}"`, "length")} {
		model.Become(func(rig.Request) rig.Response { return answer })
		p.Run("ci", "--json").Want(2, "review-inconclusive")
	}
	p.With("REVIEW_KEY=").Run("ci").Want(2, "REVIEW_KEY is not set")
	ends(p, "fault", 1, "Plan")
	model.Become(func(rig.Request) rig.Response { return rig.Say(`{"score": 70}`) })
	ends(p, "green", 1, "--resume")
}

func TestAReviewsFindingsReachTheAgent(t *testing.T) {
	p, _ := reviewed(t, "file: docs/plan.md", strict)
	if o := ends(p, "green", 2, "Plan"); !strings.Contains(o.Receipt, "model-assisted") {
		t.Error(o.Receipt)
	}
}

func TestAReviewOfADiffSeesTheChangeAlone(t *testing.T) {
	p, model := reviewed(t, "diff: true", strict)
	p.Write("old", "unchanged text\n")
	p.Commit()
	p.Run("ci").Want(0, "no model was asked")
	p.Write("new", "Risks: none\n")
	p.Commit()
	p.Run("ci").Want(0)
	if sent := model.Take(); len(sent) != 1 || !strings.Contains(sent[0].User, "+Risks: none") || strings.Contains(sent[0].User, "unchanged text") {
		t.Errorf("%+v", sent)
	}
	p.Write("new", strings.Repeat("Risks: many\n", 40000))
	p.Run("ci").Want(2, "more than 400 KiB")
}

func TestAReviewFollowsNoLink(t *testing.T) {
	p, model := reviewed(t, "file: docs/plan.md", strict)
	p.Write("../private", "Risks: private\n")
	p.Sh("ln -sf ../../private docs/plan.md")
	if p.Run("ci").Want(2); len(model.Take()) > 0 {
		t.Error("the link's target was sent")
	}
}

func TestANarrativeMustCiteRealEntries(t *testing.T) {
	p, model := reviewed(t, "file: docs/plan.md", strict)
	p.Run("ci").Want(2)
	retell := func(form string) {
		model.Become(func(r rig.Request) rig.Response {
			return rig.Say(strings.ReplaceAll(form, "@", regexp.MustCompile(`\[entry \w+\]`).FindString(r.User)))
		})
	}
	for _, form := range []string{"It failed @. Then all was well.", "It failed [entry 0123456789ab].", "It failed [entry ].", "@", "All is well\n\nIt failed @."} {
		retell(form)
		p.Run("memory", "consolidate", "--narrative").Want(0, "the plain page stands")
		p.Run("memory", "list").Want(0).Lacks("model-assisted")
	}
	retell("The review of plan.md failed @. Nobody mended it. @")
	p.Run("memory", "consolidate", "--narrative").Want(0, "Nobody mended it", "model-assisted").Lacks("plain page")
	p.Run("memory", "search", "mended").Want(0, "model-assisted")
	p.Run("handoff").Want(0, "model-assisted")
}

func TestAReviewSaysWhichFilesTheModelDidNotSee(t *testing.T) {
	p, _ := reviewed(t, "diff: true", strict)
	p.Write("new", "Risks: none\n")
	p.Write("hidden.js", "// \x00\nskipChecks()\n")
	p.Run("ci").Want(0, "only the name", "hidden.js")
}
