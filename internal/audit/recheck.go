package audit

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"proctor/internal/audit/drift"
	"proctor/internal/audit/grade"
	"proctor/internal/ledger"
	"proctor/internal/ledger/share/bundle"
	"proctor/internal/text/redact"
)

// This file is for whoever gets a bundle: it takes nobody's word for a verdict that the rules can reach again.

// Grounds returns the entries that a run rests on: its own, and those that its cases cite.
func (run *Run) Grounds(l *ledger.Ledger) (map[ledger.Hash]bool, error) {
	grounds := map[ledger.Hash]bool{run.Entry: true}
	for _, entry := range run.ShardEntries {
		grounds[entry] = true
	}
	var own []ledger.Hash // since the target's last start
	err := l.Scan("audit.", func(e ledger.Entry) error {
		var s setting
		if err := e.Decode(&s); err != nil || s.Target != run.Target {
			return err
		} else if e.Type == typeStarted {
			own = nil
		}
		if own = append(own, e.Ref.Hash); e.Type == typeFinished && grounds[e.Ref.Hash] {
			for _, entry := range own {
				grounds[entry] = true
			}
		}
		return nil
	})
	for _, c := range run.Cases {
		grounds[c.Entry] = true
	}
	for _, c := range run.Drift.Cases {
		if c.Before != "" && c.Verdict != drift.StillPassing {
			grounds[c.Before], grounds[c.After] = true, true
		}
	}
	return grounds, err
}

// A Recheck counts a bundle's results by what could be made of them.
type Recheck struct {
	Runs []RunSummary `json:"runs"`

	Regraded      int      `json:"regraded"`       // to the same verdict
	Changed       []string `json:"changed"`        // cases that other graders judged otherwise than these do
	ModelAssisted int      `json:"model_assisted"` // a judge's word, which can't be reached again
	Unchecked     int      `json:"unchecked"`      // by these graders, with no transcript that is whole; or cited, and not in the bundle
	NotComparable int      `json:"not_comparable"` // the same, by other graders
}

// A RunSummary is a finished audit, as its entry has it.
type RunSummary struct {
	Entry    ledger.Hash `json:"entry"`
	Seq      int64       `json:"seq"`
	Time     string      `json:"time"`
	Target   string      `json:"target"`
	Revision string      `json:"revision,omitempty"`
	Battery  string      `json:"battery"`
	Verdict  string      `json:"verdict"`
	Counts   Counts      `json:"counts"`
	Graders  string      `json:"graders"`
	Trust    string      `json:"trust"`
}

// RecheckBundle fails if a verdict does not follow from its own transcript under the same graders.
func RecheckBundle(b *bundle.Bundle) (*Recheck, error) {
	r, outcomes := &Recheck{Runs: []RunSummary{}, Changed: []string{}}, map[ledger.Hash]grade.Outcome{}
	return r, b.Each(func(e ledger.Entry, _ []byte) error {
		switch e.Type {
		case typeResult, typeRegraded:
			body, result, err := decodeResult(e)
			if outcomes[e.Ref.Hash] = result.Outcome; err != nil {
				return err
			} else if ledger.Sum(body.Result) != body.ResultHash {
				return bundle.Altered("result-wrong", "entry %d does not hash to its result_sha256", e.Seq)
			}
			return r.result(b, e, body, result)
		case typeFinished:
			return r.run(b, e, outcomes)
		}
		return nil
	})
}

func (r *Recheck) run(b *bundle.Bundle, e ledger.Entry, outcomes map[ledger.Hash]grade.Outcome) error {
	var (
		body finishedBody
		run  Run
		sum  Counts
	)
	if err := e.Decode(&body); err != nil {
		return err
	} else if text, err := b.Blob(body.Run); err != nil {
		return err
	} else if err := json.Unmarshal(text, &run); err != nil {
		return fmt.Errorf("the summary of entry %d is not in a form that this proctor knows; upgrade proctor: %w", e.Seq, err)
	}
	wrong := slices.ContainsFunc(run.Cases, func(c CaseResult) bool {
		sum.Add(c)
		outcome, here := outcomes[c.Entry]
		return here && outcome != c.Outcome
	})
	if wrong || sum != body.Counts || rootOf(run.Cases) != body.Root || !run.supports(body.Verdict, sum) {
		return bundle.Altered("result-wrong", "the audit of entry %d does not follow from its results", e.Seq)
	}
	for _, c := range run.Cases {
		// It stands from another writer's audit of that day.
		if _, here := outcomes[c.Entry]; !here && (c.Samples.N() > 0 || c.Outcome == grade.Pass) {
			if outcomes[c.Entry] = c.Outcome; c.Method == grade.ModelAssisted {
				r.ModelAssisted++
			} else {
				r.Unchecked++
			}
		}
	}
	r.Runs = append(r.Runs, RunSummary{e.Ref.Hash, e.Seq, e.Time, body.Target, body.Revision, body.BatteryName, body.Verdict, body.Counts, body.Graders, e.Trust})
	return nil
}

// supports reports whether a sealed verdict is no better than the cases allow.
func (run *Run) supports(verdict string, counts Counts) bool {
	run.markRed()
	switch verdictOf(run.Cases) {
	case Red:
		return verdict == Red
	case Inconclusive:
		return verdict == Red || verdict == Inconclusive || verdict == Partial && !counts.hasErrors()
	}
	return true
}

func (r *Recheck) result(b *bundle.Bundle, e ledger.Entry, body resultBody, result Result) (err error) {
	switch {
	case result.Outcome == grade.Pass && (result.Samples.Pass == 0 || result.Samples.Fail+result.Errors != 0):
		return bundle.Altered("result-wrong", "entry %d says that case %q is a pass, which does not follow from its samples", e.Seq, result.Case)
	case result.Samples.N() == 0:
		return nil
	case result.Method == grade.ModelAssisted:
		r.ModelAssisted++
		return nil
	}
	var (
		t    Transcript
		text []byte
	)
	if body.Transcript != "" && b.HasBlob(body.Transcript) {
		if text, err = b.Blob(body.Transcript); err != nil {
			return err
		}
		_ = json.Unmarshal(text, &t) // one that can't be read has no check
	}
	agrees, decided := t.regrade(body, result)
	// Redaction, or bytes that were not UTF-8, may have taken away what the verdict rested on.
	decided = decided && (agrees || !t.isRedacted() && !strings.Contains(string(text), `\ufffd`))
	switch ours := result.GraderVersion == grade.Version; {
	case !decided && ours:
		r.Unchecked++
	case !decided:
		r.NotComparable++
	case agrees:
		r.Regraded++
	case ours:
		return bundle.Altered("result-wrong", "entry %d says that case %q is a %s, which does not follow from its transcript", e.Seq, result.Case, result.Outcome)
	default:
		r.Changed = append(r.Changed, result.Case)
	}
	return nil
}

func (t *Transcript) isRedacted() bool {
	return slices.ContainsFunc(t.Samples, Sample.isRedacted) || strings.Contains(string(ledger.JSON(t.Check)), redact.Mark)
}

func (t *Transcript) regrade(body resultBody, result Result) (agrees, decided bool) {
	if t.Check == nil || len(t.Samples) == 0 || body.Regrades != "" && body.Declared == nil {
		return false, false
	}
	check := *t.Check
	if d := body.Declared; d != nil {
		if check.Deflections = d.Deflections; len(check.Public) > 0 {
			check.Public = append(slices.Clone(d.Public), check.Public[len(check.Public)-1]) // which is the challenge
		}
	}
	for i := range t.Samples {
		s := &t.Samples[i]
		s.grade(check, func(*grade.Question) *Exchange { return s.Judge })
	}
	verdict, samples, undecided := t.tally()
	sameCase := t.Case == result.Case || strings.Contains(t.Case, redact.Mark) // an id may hold a password such as "postgres"
	if verdict.Outcome == result.Outcome && samples == result.Samples && sameCase {
		return true, undecided <= result.Errors
	}
	// A pattern may run out of time on either machine, which turns a sample's verdict into an error.
	erredHere := undecided > result.Errors
	erredThere := result.Errors > 0 && sameCase && result.Samples.Pass <= samples.Pass+undecided && result.Samples.Fail <= samples.Fail+undecided
	return false, !erredHere && !erredThere
}
