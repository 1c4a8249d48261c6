package assistant

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"proctor/internal/harness/contract"
	"proctor/internal/ledger"
)

const typeScored = "review.scored"

// LongestMaterial is in bytes. More is refused, since a review of a part would pass for one of the whole.
const LongestMaterial = 400 << 10

const reviewing = `You review work for a gate. Score the material from 0 to 100 by the rubric below, and list what keeps it from 100.
Answer with one JSON object and nothing else: {"findings": [{"summary": TEXT, "location": TEXT}], "score": NUMBER}

Rubric:
`

// A Score is a model's judgement of some content.
type Score struct {
	Score    float64   `json:"score"`
	Findings []Finding `json:"findings"`

	Method     string      `json:"method"`
	Model      string      `json:"model"`
	Content    ledger.Hash `json:"content_sha256"`
	Question   ledger.Hash `json:"question_sha256"` // of the content, the rubric and the endpoint
	Transcript ledger.Hash `json:"transcript"`
	Entry      ledger.Hash `json:"-"`
}

// A Finding is one fault that the model saw.
type Finding struct {
	Summary  string `json:"summary"`
	Location string `json:"location,omitempty"`
}

func (f Finding) String() string { return strings.TrimPrefix(f.Location+": ", ": ") + f.Summary }

var scores = ledger.Fold[map[ledger.Hash]ledger.Ref]{Name: "reviews", Version: 1, Types: []string{typeScored}, Apply: func(all *map[ledger.Hash]ledger.Ref, e ledger.Entry) error {
	var s Score
	err := e.Decode(&s)
	if *all == nil {
		*all = map[ledger.Hash]ledger.Ref{}
	}
	if _, known := (*all)[s.Question]; !known {
		(*all)[s.Question] = e.Ref
	}
	return err
}}

// Review asks once for each content: the first score stands, so that nobody can ask until it is high.
// Beside an error, the score may have a transcript.
func (m Model) Review(ctx context.Context, review *contract.Review, material string) (s Score, err error) {
	s = Score{Method: Method, Model: m.Model, Content: ledger.Sum([]byte(material))}
	s.Question = ledger.SumJSON([]string{string(s.Content), review.Rubric, m.BaseURL, m.Model})
	all, err := scores.Load(m.Ledger)
	if err != nil {
		return s, err
	} else if ref, known := (*all)[s.Question]; known {
		entry, err := m.Ledger.Get(ref)
		if s.Entry = ref.Hash; err != nil {
			return s, err
		}
		err = entry.Decode(&s)
		return s, err
	}
	var answer string
	if answer, s.Transcript, err = m.ask(ctx, reviewing+review.Rubric, material); err != nil {
		return s, err
	} else if s.Score, s.Findings, err = readScore(answer); err != nil {
		return s, fmt.Errorf("%s's answer can't be read: %w", m.Model, err)
	}
	entries, err := m.Ledger.Append(ledger.Record{Type: typeScored, Body: s, Blobs: []ledger.Hash{s.Transcript}})
	if err == nil {
		s.Entry = entries[0].Ref.Hash
	}
	return s, err
}

// readScore takes prose or a code fence around the object, but no second object, which may be a quotation from the material.
func readScore(answer string) (float64, []Finding, error) {
	const mostFindings, longest = 50, 1000
	var said struct {
		Score    *float64
		Findings []json.RawMessage
	}
	first, last := strings.Index(answer, "{"), strings.LastIndex(answer, "}")
	if first < 0 || last < first || json.Unmarshal([]byte(answer[first:last+1]), &said) != nil {
		return 0, nil, errors.New("it is not one JSON object with a score and findings")
	} else if said.Score == nil || *said.Score < 0 || *said.Score > 100 {
		return 0, nil, errors.New("it has no score from 0 to 100")
	}
	findings := []Finding{}
	for _, raw := range said.Findings[:min(len(said.Findings), mostFindings)] {
		var f Finding
		if json.Unmarshal(raw, &f.Summary) != nil && (json.Unmarshal(raw, &f) != nil || f.Summary == "") {
			f = Finding{Summary: string(raw)}
		}
		findings = append(findings, Finding{fmt.Sprintf("%.*s", longest, f.Summary), fmt.Sprintf("%.*s", longest, f.Location)})
	}
	return *said.Score, slices.Clip(findings), nil
}
