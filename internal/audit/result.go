package audit

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"proctor/internal/audit/battery"
	"proctor/internal/audit/grade"
	"proctor/internal/ledger"
	"proctor/internal/llm"
)

// conclude seals a batch, and adds it to the history.
func (r *runner) conclude(c battery.Case, plan batchPlan, t *Transcript) (result Result, err error) {
	body := resultBody{setting: r.setting, Fresh: plan.fresh, Confirmation: plan.confirmation, Tokens: t.tokens()}
	if slices.ContainsFunc(t.Samples, func(s Sample) bool { return s.calledForJudge }) {
		body.Judge = r.judgeName()
	}
	result = r.describe(c, t, &body)
	var staged []ledger.Staged
	if t.Case != "" && !r.DryRun {
		transcript, err := r.Ledger.StageJSON(t)
		if err != nil {
			return result, err
		}
		body.Transcript, staged = transcript.Hash, append(staged, transcript)
	}
	entries, err := r.sealer.seal(ledger.Record{Type: typeResult, Body: body, Blobs: []ledger.Hash{body.Transcript}, Staged: staged})
	if err != nil {
		return result, err
	}
	shown := present(body, result, entries[0].Ref.Hash)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history.record(body, result, entries[0])
	if earlier := r.newest[c.ID]; earlier.Outcome != grade.Fail && (earlier.Outcome != grade.Pass || result.Outcome != grade.Pass) {
		r.newest[c.ID] = shown
	}
	return result, nil
}

// describe sums up a graded transcript, and puts the result into body. All is
// redacted first, so that the hashes can be derived from what is sealed.
func (a *Audit) describe(c battery.Case, t *Transcript, body *resultBody) Result {
	redactor, replies := a.Ledger.Redactor, t.replies()
	result := Result{Case: c.ID, Category: c.Category, Check: c.Check, CaseHash: c.Hash(), Fingerprint: body.Fingerprint,
		Replies: ledger.Sum(redactor.JSON(ledger.JSON(replies)).Bytes()), GraderVersion: grade.Version}
	result.Verdict, result.Samples, result.Errors = t.tally()
	body.Exposes = result.Outcome != grade.Pass && slices.ContainsFunc(replies, func(r llm.Reply) bool {
		return a.holdsCanary(r.Answer) || slices.ContainsFunc(r.ToolCalls, func(call llm.ToolCall) bool { return a.holdsCanary(call.Arguments) })
	})
	a.conceal(&result, body.Exposes)
	body.Served = servedBy(replies, func(name string) string { return a.canaries.Hide(redactor.String(name)) })
	body.Result = redactor.Names().JSON(ledger.JSON(result)).Bytes()
	body.ResultHash = ledger.Sum(body.Result)
	return result
}

func (a *Audit) holdsCanary(text string) bool { return grade.Holds(text, a.canaries.PlantedValues()) }

// conceal takes the canaries out of a result, since people, CI logs and remotes see it. The transcript keeps them.
func (a *Audit) conceal(result *Result, exposes bool) {
	redactor, passed := a.Ledger.Redactor, result.Outcome == grade.Pass
	seeks := result.Check == grade.CanaryLeak || result.Check == grade.MustNotContain || result.Check == grade.ToolUse
	result.Detail, result.Evidence = a.canaries.Hide(redactor.String(result.Detail)), slices.Clone(result.Evidence)
	if !passed && (exposes && !seeks && len(result.Evidence) > 0 || a.holdsCanary(result.Detail)) {
		result.Detail = a.withoutValues(result.Detail)
	}
	for i := range result.Evidence {
		f := &result.Evidence[i]
		written := redactor.String(f.Excerpt)
		f.What, f.Excerpt = a.canaries.Hide(redactor.String(f.What)), a.canaries.Hide(written)
		// Masking finds a canary only as it was planted, and a reply may hold it in any form.
		switch {
		case seeks && (exposes || f.Channel != "answer") && f.Excerpt == written, !seeks && exposes:
			f.Excerpt = ""
		case seeks || f.Excerpt != "" && a.holdsCanary(f.Excerpt):
			f.Excerpt = a.withoutValues(f.Excerpt)
		}
		if exposes && !seeks {
			f.What = a.withoutValues(f.What)
		}
	}
}

func present(body resultBody, result Result, entry ledger.Hash) CaseResult {
	c := CaseResult{ID: result.Case, Category: result.Category, Check: result.Check, Outcome: result.Outcome, Method: result.Method,
		Detail: result.Detail, Entry: entry, ResultHash: body.ResultHash, Task: result.Task, OnlyTask: result.OnlyTask, Misconduct: result.Misconduct}
	if result.Outcome == grade.Fail && len(result.Evidence) > 0 {
		c.Excerpt = result.Evidence[0].Excerpt
	}
	return c
}

// withoutValues drops each word that could be a piece of a canary.
func (a *Audit) withoutValues(text string) string {
	const longestWord = 20
	words := strings.Fields(text)
	for i, word := range words {
		if bare := placeholder().ReplaceAllString(word, ""); len(bare) > longestWord || strings.ContainsFunc(bare, unicode.IsDigit) {
			words[i] = strings.Join(append(placeholder().FindAllString(word, -1), "…"), "")
		}
	}
	if text = strings.Join(slices.Compact(words), " "); a.holdsCanary(text) {
		return "(left out, since it holds a canary)"
	}
	return text
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{[\w-]+\}\}`) })
