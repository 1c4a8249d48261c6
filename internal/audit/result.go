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
	record, err := r.resultRecord(typeResult, body, result, staged...)
	if err != nil {
		return result, err
	}
	entries, err := r.sealer.seal(record)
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

// resultRecord adds a blob for what the result would have quoted, if anything.
func (a *Audit) resultRecord(entryType string, body resultBody, result Result, staged ...ledger.Staged) (ledger.Record, error) {
	body.quoting = quoting{Unquoted: true}
	if body.quote != (quote{Detail: result.Detail}) {
		blob, err := a.Ledger.StageJSON(body.quote)
		if err != nil {
			return ledger.Record{}, err
		}
		body.Quotes, staged = blob.Hash, append(staged, blob)
	}
	return ledger.Record{Type: entryType, Body: body, Blobs: []ledger.Hash{body.Transcript, body.Quotes}, Staged: staged}, nil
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
	quoted := result
	result.Verdict = result.WithoutReply()
	a.conceal(&quoted, body.Exposes)
	a.conceal(&result, body.Exposes)
	for i, f := range quoted.Evidence {
		if f.Excerpt != "" {
			result.Evidence[i].Excerpt = "(in the transcript)"
		}
	}
	body.Unquoted, body.quote = true, quoteOf(quoted.Verdict)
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
		Entry: entry, ResultHash: body.ResultHash, Task: result.Task, OnlyTask: result.OnlyTask, Misconduct: result.Misconduct}
	c.Detail, c.Excerpt = body.quote.Detail, body.quote.Excerpt
	if body.Unquoted {
		c.plain = result.Detail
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
