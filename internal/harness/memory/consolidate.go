package memory

import (
	"fmt"
	"strings"

	"proctor/internal/harness/assistant"
	"proctor/internal/harness/journal"
	"proctor/internal/ledger"
	"proctor/internal/project/disk"
)

// Consolidate makes a page of what the trail has gained since the last one. It is nil if that is nothing.
func (s Store) Consolidate(dryRun bool) (*Page, error) {
	unlock, err := s.Ledger.Lock("consolidate", nil)
	if err != nil {
		return nil, s.failed(err)
	}
	defer unlock()
	j, err := journal.Load(s.Ledger)
	if err != nil {
		return nil, err
	}
	events := j.Unconsolidated()
	if len(events) == 0 {
		return nil, nil
	}
	var body strings.Builder
	for _, e := range events {
		text, err := j.Describe(s.Ledger, e)
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(&body, "- %.16sZ %s [entry %s]\n", e.At, text, e.Entry.Short())
	}
	last := events[len(events)-1]
	p := &Page{Kind: "session", Author: "proctor", Title: fmt.Sprintf("Session of %.10s, entries %d to %d", last.At, events[0].Seq, last.Seq),
		Tags: []string{}, Source: "the trail", Body: strings.TrimSuffix(body.String(), "\n")}
	if j.Dropped > 0 {
		p.Source += fmt.Sprintf(", less %d earlier events", j.Dropped)
	}
	if dryRun {
		return p, nil
	} else if err := s.create(p); err != nil {
		return nil, err
	}
	_, err = s.Ledger.Append(ledger.Record{Type: journal.TypeConsolidated, Body: journal.Consolidation{Slug: p.Slug, LastSeq: last.Seq}})
	return p, err
}

// NewestSession returns the last page that Consolidate made, or nil.
func (s Store) NewestSession() (*Page, error) {
	j, err := journal.Load(s.Ledger)
	if err != nil || j.Page == "" {
		return nil, err
	}
	return s.Get(j.Page)
}

// Narrated puts a model's prose above a page's lines, and seals the exchange that gave it.
func (s Store) Narrated(p *Page, prose, model string, transcript ledger.Hash, dryRun bool) error {
	p.Body, p.Method, p.UpdatedAt = prose+"\n\n## The entries\n\n"+p.Body, assistant.Method, ledger.Timestamp(s.Ledger.Now())
	if p.Source += ", retold by " + model; dryRun {
		return nil
	} else if err := disk.WriteFile(p.Path, p.encode(), 0o600); err != nil {
		return s.failed(err)
	}
	_, err := s.Ledger.Append(ledger.Record{Type: TypeNarrated, Blobs: []ledger.Hash{transcript}, Body: struct {
		change
		Method     string      `json:"method"`
		Transcript ledger.Hash `json:"transcript"`
	}{change{Slug: p.Slug, Sum: ledger.Sum(p.encode())}, p.Method, transcript}})
	return err
}
