package memory

import (
	"fmt"
	"strings"

	"proctor/internal/harness/journal"
	"proctor/internal/ledger"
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
