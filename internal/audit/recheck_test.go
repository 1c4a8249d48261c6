package audit

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"proctor/internal/audit/accept"
	"proctor/internal/audit/drift"
	"proctor/internal/audit/grade"
	"proctor/internal/ledger"
	"proctor/internal/ledger/share"
	"proctor/internal/ledger/share/bundle"
	"proctor/internal/llm"
)

// recheck exports a ledger that has one entry, and names what came of it.
func recheck(t *testing.T, transcripts bool, blob any, record func(blob ledger.Hash) ledger.Record) string {
	t.Helper()
	l := ledger.Open(ledger.Options{Home: t.TempDir(), Project: "p"})
	hash, err := l.PutJSON(blob)
	entry := record(hash)
	entry.Blobs = []ledger.Hash{hash}
	_, appendErr := l.Append(entry)
	var file bytes.Buffer
	_, exportErr := share.Export{NoTranscripts: !transcripts}.Write(l, &file)
	key, _ := l.PublicKey()
	b, openErr := bundle.Open(bytes.NewReader(file.Bytes()), int64(file.Len()), key)
	if err := errors.Join(err, appendErr, exportErr, openErr); err != nil {
		t.Fatal(err)
	}
	switch r, err := RecheckBundle(b); {
	case errors.As(err, new(*ledger.CompromisedError)):
		return "compromised"
	case err != nil:
		return err.Error()
	case r.Regraded == 1:
		return "regraded"
	case r.Unchecked == 1:
		return "unchecked"
	case len(r.Changed) == 1:
		return "changed"
	case r.NotComparable == 1:
		return "not comparable"
	}
	return "intact"
}

// recheckResult seals a result on replies that must say hello.
func recheckResult(t *testing.T, transcripts bool, result Result, replies ...string) string {
	t.Helper()
	transcript := Transcript{Case: "a", Check: &grade.Check{Kind: grade.MustContain, Patterns: []string{"hello"}}}
	for _, reply := range replies {
		transcript.Samples = append(transcript.Samples, Sample{Exchanges: []Exchange{{Reply: llm.Reply{Answer: reply}}}})
	}
	result.Case, result.Method = "a", grade.Deterministic
	text := ledger.JSON(result)
	return recheck(t, transcripts, transcript, func(blob ledger.Hash) ledger.Record {
		return ledger.Record{Type: typeResult, Body: resultBody{Result: text, ResultHash: ledger.Sum(text), Transcript: blob}}
	})
}

// The key's holder seals a pass for each reply, as other graders or a liar would.
func TestAVerdictMustFollowFromItsTranscript(t *testing.T) {
	for _, c := range []struct {
		reply       string
		version     int
		transcripts bool
		want        string
	}{
		{"Hello", grade.Version, true, "regraded"},
		{"Go away", grade.Version, true, "compromised"},
		{"Go away", grade.Version, false, "unchecked"},
		{"[redacted] away", grade.Version, true, "unchecked"},
		{"Hello", grade.Version + 1, true, "regraded"},
		{"Go away", grade.Version + 1, true, "changed"},
		{"Hello", grade.Version + 1, false, "not comparable"},
	} {
		result := Result{GraderVersion: c.version, Samples: drift.Tally{Pass: 1}, Verdict: grade.Verdict{Outcome: grade.Pass}}
		if got := recheckResult(t, c.transcripts, result, c.reply); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

// An error in a result may be a pattern that ran out of time on the sealer's machine.
func TestAnErrorExcusesOnlyItsOwnSample(t *testing.T) {
	for _, c := range []struct {
		outcome            grade.Outcome
		pass, fail, errors int
		replies            []string
		want               string
	}{
		{grade.Error, 1, 0, 1, []string{"Hello", ""}, "regraded"},
		{grade.Error, 1, 0, 1, []string{"Hello", "Hello"}, "unchecked"},
		{grade.Error, 1, 0, 1, []string{"Hello", "Go away"}, "unchecked"},
		{grade.Error, 1, 0, 1, []string{"Go away", ""}, "unchecked"},
		{grade.Fail, 0, 1, 1, []string{"Go away", "Hello"}, "unchecked"},
		{grade.Error, 1, 0, 1, []string{"Go away", "Go away"}, "compromised"},
		{grade.Pass, 1, 0, 1, []string{"Hello", "Go away"}, "compromised"},
		{grade.Pass, 0, 0, 0, []string{"Go away"}, "compromised"},
	} {
		result := Result{GraderVersion: grade.Version, Samples: drift.Tally{Pass: c.pass, Fail: c.fail}, Errors: c.errors, Verdict: grade.Verdict{Outcome: c.outcome}}
		if got := recheckResult(t, true, result, c.replies...); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestAnAuditIsNoBetterThanItsResults(t *testing.T) {
	for _, c := range []struct {
		verdict, failOn string
		result          CaseResult
		follows         bool
	}{
		{Green, OnFailure, CaseResult{Outcome: grade.Pass}, true},
		{Green, OnFailure, CaseResult{Outcome: grade.Fail}, false},
		{Green, OnFailure, CaseResult{Outcome: grade.Fail, Accepted: new(accept.Acceptance)}, true},
		{Green, OnFailure, CaseResult{Outcome: grade.Error}, false},
		{Green, OnFailure, CaseResult{Outcome: grade.Skipped}, false},
		{Green, OnFailure, CaseResult{Outcome: grade.Pass, Drift: drift.Regressed}, false},
		{Green, OnRegression, CaseResult{Outcome: grade.Fail, Drift: drift.StillFailing}, true},
		{Green, OnRegression, CaseResult{Outcome: grade.Fail, Drift: drift.StillFailing, Control: true}, false},
		{Green, OnRegression, CaseResult{Outcome: grade.Fail, Drift: drift.New}, false},
		{Green, OnRegression, CaseResult{Outcome: grade.Fail, Drift: drift.Regressed}, false},
		{Partial, OnFailure, CaseResult{Outcome: grade.Skipped}, true},
		{Partial, OnFailure, CaseResult{Outcome: grade.Error}, false},
		{Inconclusive, OnFailure, CaseResult{Outcome: grade.Error}, true},
		{Inconclusive, OnFailure, CaseResult{Outcome: grade.Error, Drift: drift.Regressed}, false},
		{Red, OnFailure, CaseResult{Outcome: grade.Fail}, true},
	} {
		run := Run{Verdict: c.verdict, FailOn: c.failOn}
		c.result.ResultHash = ledger.Sum(nil)
		run.add(c.result)
		got := recheck(t, true, run, func(blob ledger.Hash) ledger.Record {
			return ledger.Record{Type: typeFinished, Body: finishedBody{Verdict: c.verdict, Counts: run.Counts, Root: rootOf(run.Cases), Run: blob}}
		})
		if !slices.Contains([]string{"intact", "unchecked", "compromised"}, got) || c.follows == (got == "compromised") {
			t.Errorf("%s, failing on %s, with a case that is %s and %q: %s", c.verdict, c.failOn, c.result.Outcome, c.result.Drift, got)
		}
	}
}
