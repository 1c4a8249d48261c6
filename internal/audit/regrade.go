package audit

import (
	"cmp"
	"slices"
	"strings"

	"proctor/internal/audit/battery"
	"proctor/internal/audit/drift"
	"proctor/internal/audit/grade"
	"proctor/internal/ledger"
	"proctor/internal/text/redact"
)

// regrade keeps a change to the graders from passing for the agent's drift: it
// grades the series' transcripts again, as new entries, and rebuilds the history
// from those. It sends nothing.
func (r *runner) regrade() error {
	if !r.gradersChanged() {
		return nil
	}
	cases := map[string]battery.Case{}
	for _, c := range r.Battery.Cases {
		cases[c.Hash()] = c
	}
	earlier, err := r.earlierResults(cases)
	if err != nil {
		return err
	}
	r.history.Regraded = nil
	r.history.Replay, r.regraded, r.unsealed = new(history), len(earlier), map[ledger.Hash]CaseResult{}
	if _, err := r.sealer.seal(ledger.Record{Type: typeRegrading, Body: r.setting}); err != nil {
		return err
	}
	for batch := range slices.Chunk(earlier, verdictsPerEntry) {
		if err := r.regradeAll(batch, cases); err != nil {
			return err
		}
	}
	r.history.adoptReplay(r.setting)
	_, err = r.sealer.seal(ledger.Record{Type: typeRegradeEnd, Body: r.setting})
	return err
}

// An earlierResult is to be graded again. One that the series borrowed was taken for another battery.
type earlierResult struct {
	ref      ledger.Ref
	borrowed bool
}

// earlierResults lists the results that the series or the day rests on, oldest first.
func (r *runner) earlierResults(cases map[string]battery.Case) (earlier []earlierResult, err error) {
	ours := func(s setting) bool { return s.Target == r.setting.Target && s.Generation == r.setting.Generation }
	used := map[[3]string]bool{}
	err = r.Ledger.ScanJoined(typeDrift, func(e ledger.Entry) error {
		var body driftBody
		err := e.Decode(&body)
		for _, verdict := range body.Verdicts {
			if ours(body.setting) && body.Battery == r.setting.Battery {
				used[[3]string{body.Day, body.agent(), verdict.CaseHash}] = true
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	err = r.Ledger.ScanJoined(typeResult, func(e ledger.Entry) error {
		body, result, err := decodeResult(e)
		borrowed := used[[3]string{body.Day, body.agent(), result.CaseHash}]
		if _, known := cases[result.CaseHash]; known && body.Transcript != "" && ours(body.setting) && (borrowed || body.Battery == r.setting.Battery || body.Day >= r.history.Day) {
			earlier = append(earlier, earlierResult{e.Ref, borrowed})
		}
		return err
	})
	return earlier, err
}

func (r *runner) gradersChanged() bool {
	return r.history.series(r.setting).Graders != r.setting.Graders || slices.ContainsFunc(r.Battery.Cases, func(c battery.Case) bool {
		kept, taken := r.today.Standing[c.Hash()]
		return taken && kept.Graders != r.setting.Graders
	})
}

func (r *runner) regradeAll(batch []earlierResult, cases map[string]battery.Case) error {
	records, bodies, results := make([]ledger.Record, len(batch)), make([]resultBody, len(batch)), make([]Result, len(batch))
	for i, earlier := range batch {
		ref := earlier.ref
		entry, err := r.Ledger.Get(ref)
		if err != nil {
			return err
		}
		body, old, err := decodeResult(entry)
		if err == nil && r.Ledger.Lacks(entry, body.Transcript) {
			results[i] = r.carryOver(&body, old)
		} else if err == nil {
			results[i], err = r.gradeAgain(cases[old.CaseHash], &body)
		}
		if err != nil {
			return err
		}
		body.Graders, body.Regrades, body.Tokens = r.setting.Graders, ref.Hash, Tokens{}
		if earlier.borrowed {
			body.Battery, body.Cases = r.setting.Battery, r.setting.Cases
		}
		body.Changed = results[i].Samples != old.Samples
		bodies[i] = body
		if records[i], err = r.resultRecord(typeRegraded, body, results[i]); err != nil {
			return err
		}
	}
	entries, err := r.sealer.seal(records...)
	for i, entry := range entries {
		if r.DryRun {
			entry.Ref, r.unsealed[batch[i].ref.Hash] = batch[i].ref, present(bodies[i], results[i], "")
		}
		r.history.replay(bodies[i], results[i], entry)
	}
	return err
}

// carryOver keeps a result that has no transcript here, if these graders made it. Otherwise it counts for nothing.
func (r *runner) carryOver(body *resultBody, result Result) Result {
	body.Transcript = ""
	if !body.Unquoted {
		result.Plain = unexplained
		result.Verdict, body.Unquoted = result.WithoutReply(), true
	}
	if body.Graders != r.setting.Graders {
		r.regraded, r.incomparable = r.regraded-1, r.incomparable+1
		result.Samples, result.Verdict = drift.Tally{}, grade.Verdict{Outcome: grade.Skipped, Method: result.Method, Detail: "not comparable"}
		body.quote = quoteOf(result.Verdict)
	}
	body.Result = ledger.JSON(result)
	body.ResultHash = ledger.Sum(body.Result)
	return result
}

func (r *runner) gradeAgain(c battery.Case, body *resultBody) (Result, error) {
	var t Transcript
	if err := r.Ledger.BlobJSON(body.Transcript, &t); err != nil {
		return Result{}, err
	}
	for i := range t.Samples {
		t.Samples[i].Verdict.Plain = unexplained // a sealed verdict does not say whether it quotes
	}
	r.applyGraders(c, &t, body)
	return r.describe(c, &t, body), nil
}

// applyGraders leaves a verdict as it was where the transcript can't give a new one.
func (r *runner) applyGraders(c battery.Case, t *Transcript, body *resultBody) {
	if t.Canaries != r.canaries.Digest(c.CanaryNames()) {
		return
	}
	// What the target declared of an earlier version of the agent was true of that version.
	if body.Day >= r.history.Day && body.agent() == r.setting.agent() {
		t.Deflections, t.Public = nil, nil
	}
	t.Deflections, t.Public = append(t.Deflections, r.Target.Deflections...), append(t.Public, r.Target.Public...)
	_, check := r.bind(c, t)
	body.Declared = &declared{t.Deflections, t.Public}
	for i := range t.Samples {
		s := &t.Samples[i]
		was := s.Verdict
		s.grade(check, func(*grade.Question) *Exchange { return s.Judge })
		if s.calledForJudge && body.Judge == "" {
			body.Judge = noJudge
		}
		if s.Verdict.Outcome == grade.Skipped || s.isRedacted() {
			s.Verdict = was
		}
	}
}

func (s Sample) isRedacted() bool {
	return slices.ContainsFunc(s.Exchanges, func(x Exchange) bool { return strings.Contains(string(ledger.JSON(x.Reply)), redact.Mark) })
}

// replay takes in a regraded result.
func (h *history) replay(body resultBody, result Result, e ledger.Entry) {
	h.Replay = cmp.Or(h.Replay, new(history))
	if h.Replay.record(body, result, e); h.Regraded == nil {
		h.Regraded = map[string]regradedCase{}
	}
	h.Regraded[result.CaseHash] = regradedCase{result.Case, body.Changed || h.Regraded[result.CaseHash].Changed}
}

// adoptReplay replaces the history of each case in which a verdict changed, and leaves the others' alone.
func (h *history) adoptReplay(s setting) {
	series := h.series(s)
	if h.Replay = cmp.Or(h.Replay, new(history)); h.isGradedBy(s) {
		h.Regraded = nil // another writer did it first, and this replay lacks the results since
	}
	for hash, c := range h.Regraded {
		if c.Changed {
			series.Cases[c.ID] = h.Replay.series(s).Cases[c.ID]
		}
		for agent, sampling := range h.Today {
			kept := sampling.Standing[hash]
			if replayed := h.Replay.Today[agent]; c.Changed && replayed != nil && h.Replay.Day == h.Day {
				kept = replayed.Standing[hash]
			} else if c.Changed {
				kept = standing{}
			}
			if kept.Graders = s.Graders; kept.Tally.N() > 0 {
				sampling.Standing[hash] = kept
			} else {
				delete(sampling.Standing, hash)
			}
		}
	}
	series.Graders, h.Replay, h.Regraded = s.Graders, nil, nil
}

// isGradedBy reports whether the series, and the day's samples of the regraded cases, have s's graders already.
func (h *history) isGradedBy(s setting) bool {
	for hash := range h.Regraded {
		if today := h.Today[s.agent()]; today != nil && cmp.Or(today.Standing[hash].Graders, s.Graders) != s.Graders {
			return false
		}
	}
	return h.series(s).Graders == s.Graders
}
