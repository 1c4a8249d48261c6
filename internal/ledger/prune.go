package ledger

import (
	"bytes"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// bulky are the members of a body that name a log, a transcript or a prompt. No verdict is read from those.
var bulky = []string{"transcript", "stdout_sha256", "stderr_sha256", "setup_sha256", "output", "prompt", "patch", "last_words"}

func isBulky(blob Hash, body []byte) bool {
	return slices.ContainsFunc(bulky, func(member string) bool { return bytes.Contains(body, []byte(`"`+member+`":"`+string(blob)+`"`)) })
}

// IsBulky reports whether one of the entry's blobs is a log or a transcript.
func (e Entry) IsBulky(blob Hash) bool { return isBulky(blob, e.Body) }

// A Pruning drops the logs and transcripts of the entries up to Through. The entries keep their hashes, so every proof holds.
type Pruning struct {
	Through int64  `json:"through"`
	Blobs   int    `json:"blobs"`
	Bytes   int64  `json:"bytes"`
	Reason  string `json:"reason,omitempty"`

	doomed map[Hash]bool
}

var prunings = Fold[int64]{Name: "prunings", Version: 1, Types: []string{TypePruned}, Apply: notePruning}

func notePruning(through *int64, e Entry) error {
	var p Pruning
	err := e.Decode(&p)
	*through = max(*through, p.Through)
	return err
}

// prunedAt returns a test of whether an entry's blob was pruned. It needs no anchor: what is wrong with the trail is for its caller to find.
func (l *Ledger) prunedAt(h head) func(blob Hash, seq int64, line []byte) bool {
	pruned := sync.OnceValues(func() (*int64, error) { return prunings.loadAt(l, state{head: h}) })
	return func(blob Hash, seq int64, line []byte) bool {
		if l.HasBlob(blob) || !isBulky(blob, line) {
			return false
		}
		through, err := pruned()
		return err == nil && seq <= *through
	}
}

// Lacks reports whether one of an entry's blobs is rightly absent: it was pruned, or stayed with another writer.
func (l *Ledger) Lacks(e Entry, blob Hash) bool {
	if l.HasBlob(blob) {
		return false
	}
	s, err := l.check()
	return e.Ref.In != "" || err == nil && l.prunedAt(s.head)(blob, e.Seq, e.Body)
}

// PlanPruning finds what only the entries before a time name.
func (l *Ledger) PlanPruning(before time.Time) (*Pruning, error) {
	if _, err := l.Verify(); err != nil { // or pruning could hide a loss
		return nil, err
	}
	p, droppable, old := &Pruning{doomed: map[Hash]bool{}}, map[Hash]bool{}, true
	err := l.Scan("", func(e Entry) error {
		if old = old && e.At().Before(before); old {
			p.Through = e.Seq
		}
		for _, blob := range e.Blobs {
			soFar, known := droppable[blob]
			droppable[blob] = (soFar || !known) && old && e.IsBulky(blob)
		}
		return nil
	})
	for blob, drop := range droppable {
		if drop && l.HasBlob(blob) {
			f, size, err := l.openBlob(blob)
			if err != nil {
				return nil, err
			}
			_ = f.Close()
			p.doomed[blob], p.Blobs, p.Bytes = true, p.Blobs+1, p.Bytes+size
		}
	}
	return p, err
}

func (l *Ledger) excludeWriters() (release func(), err error) {
	l.storing.Lock()
	defer l.storing.Unlock()
	if l.storing.claim != nil {
		_, l.storing.claim = l.storing.claim.Close(), nil
	}
	claim, err := l.claimBlobs(unix.LOCK_EX | unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return nil, errors.New("another proctor command is storing logs in this ledger, so nothing was deleted; prune when it has ended")
	} else if err != nil {
		return nil, l.writeFailed(err)
	}
	return func() { _ = claim.Close() }, nil
}

// Prune seals a plan, and then carries it out.
func (l *Ledger) Prune(p *Pruning, actor, reason string) error {
	release, err := l.excludeWriters()
	if err != nil {
		return err
	}
	defer release()
	l.dropLeftovers(0)
	p.Reason = l.Redactor.String(reason)
	entries, err := l.Append(Record{Type: TypePruned, Actor: actor, Body: p})
	if err != nil {
		return err
	}
	err = l.Scan("", func(e Entry) error {
		for _, blob := range e.Blobs {
			if e.Seq > p.Through && e.Seq < entries[0].Seq {
				delete(p.doomed, blob) // it was named again while the person thought it over
			}
		}
		return nil
	})
	for blob := range p.doomed {
		if err == nil {
			err = l.removeBlob(blob, func(other Hash) bool { return !p.doomed[other] })
		}
	}
	return err
}
