package audit

import (
	"bytes"
	"errors"
	"testing"

	"proctor/internal/audit/drift"
	"proctor/internal/audit/grade"
	"proctor/internal/ledger"
	"proctor/internal/ledger/share"
	"proctor/internal/ledger/share/bundle"
	"proctor/internal/llm"
)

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
		l := ledger.Open(ledger.Options{Home: t.TempDir(), Project: "p"})
		transcript, err := l.PutJSON(Transcript{Case: "a", Check: &grade.Check{Kind: grade.MustContain, Patterns: []string{"hello"}}, Samples: []Sample{{Exchanges: []Exchange{{Reply: llm.Reply{Answer: c.reply}}}}}})
		result := ledger.JSON(Result{Case: "a", GraderVersion: c.version, Samples: drift.Tally{Pass: 1}, Verdict: grade.Verdict{Outcome: grade.Pass, Method: grade.Deterministic}})
		_, appendErr := l.Append(ledger.Record{Type: typeResult, Body: resultBody{Result: result, ResultHash: ledger.Sum(result), Transcript: transcript}, Blobs: []ledger.Hash{transcript}})
		var file bytes.Buffer
		_, exportErr := share.Export{NoTranscripts: !c.transcripts}.Write(l, &file)
		key, _ := l.PublicKey()
		b, openErr := bundle.Open(bytes.NewReader(file.Bytes()), int64(file.Len()), key)
		if err := errors.Join(err, appendErr, exportErr, openErr); err != nil {
			t.Fatal(err)
		}
		r, err := RecheckBundle(b)
		if got := map[string]bool{"regraded": r.Regraded == 1, "unchecked": r.Unchecked == 1, "changed": len(r.Changed) == 1, "not comparable": r.NotComparable == 1,
			"compromised": errors.As(err, new(*ledger.CompromisedError))}; !got[c.want] {
			t.Errorf("%+v: %v, %v", c, got, err)
		}
	}
}
