package audit

import (
	"sync"

	"proctor/internal/ledger"
)

// A sealer commits the records of many goroutines together: all that arrive
// during one write to the disk share the next.
type sealer struct {
	ledger *ledger.Ledger
	dryRun bool

	writing sync.Mutex
	mu      sync.Mutex
	next    *batch
}

type batch struct {
	records []ledger.Record
	durable chan struct{} // closed once entries or err is set
	entries []ledger.Entry
	err     error
}

// seal returns when the records are durable. A dry run's entries are blank.
func (s *sealer) seal(records ...ledger.Record) ([]ledger.Entry, error) {
	if s.dryRun || len(records) == 0 {
		return make([]ledger.Entry, len(records)), nil
	}
	s.mu.Lock()
	leads := s.next == nil
	if leads {
		s.next = &batch{durable: make(chan struct{})}
	}
	b, first := s.next, len(s.next.records)
	b.records = append(b.records, records...)
	s.mu.Unlock()

	if leads {
		if err := s.write(b); err != nil {
			return nil, err
		}
	} else if <-b.durable; b.err != nil {
		return nil, b.err
	}
	return b.entries[first:][:len(records)], nil
}

// write lets the batch's other callers go on while it moves the anchor. If that fails, its own caller ends the run.
func (s *sealer) write(b *batch) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.mu.Lock()
	s.next = nil
	s.mu.Unlock()
	_, err := s.ledger.AppendEarly(b.records, func(entries []ledger.Entry) {
		b.entries = entries
		close(b.durable)
	})
	if b.entries == nil {
		b.err = err
		close(b.durable)
	}
	return err
}
