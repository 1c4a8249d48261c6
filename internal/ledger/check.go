package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"proctor/internal/project/disk"
)

// A state is a checked head. Origin is empty if the ledger doesn't exist yet.
type state struct {
	head
	torn   int64 // bytes after the head that no checkpoint covers
	keyAge int   // of the key that signed the head
}

// A Summary describes an intact ledger.
type Summary struct {
	Format  int    `json:"format"`
	Origin  string `json:"origin"`
	Entries int64  `json:"entries"`
	Root    Hash   `json:"root"`

	// TornBytes were left by an interrupted write and never acknowledged. They
	// count for nothing, and the next write sets them aside.
	TornBytes int64 `json:"torn_bytes"`
}

func (s state) summary() Summary {
	return Summary{Format: Format, Origin: s.Origin, Entries: s.Tree.Size, Root: hashOf(s.Tree.root()), TornBytes: s.torn}
}

// Check confirms that the trail is what the anchor says. It takes constant
// time unless the trail's file was touched since the last write.
func (l *Ledger) Check() (Summary, error) {
	s, err := l.check()
	return s.summary(), err
}

// Verify is Check with no short cut: it hashes every entry and every blob.
func (l *Ledger) Verify() (Summary, error) {
	summary, err := l.verify()
	if found, bad := errors.AsType[*CompromisedError](err); bad && found.Problem == "blob-missing" {
		if s, err := l.check(); err == nil && s.Tree.Size > summary.Entries { // it was pruned meanwhile
			return l.verify()
		}
	}
	return summary, err
}

func (l *Ledger) verify() (Summary, error) {
	s, alarm := l.check()
	if s.Origin == "" && alarm != nil {
		return Summary{}, alarm
	}
	const remembered = 1 << 16 // bounds memory; a forgotten blob is only checked twice
	checked := map[Hash]bool{}
	var blobErr error
	wasPruned := l.prunedAt(s.head)
	err := l.rehash(&s.head, func(seq int64, line []byte) {
		for _, blob := range blobsOf(line) {
			if blobErr != nil || checked[blob] || wasPruned(blob, seq, line) {
				continue
			}
			if len(checked) == remembered {
				clear(checked)
			}
			checked[blob] = true
			blobErr = l.checkBlob(blob, seq)
		}
	})
	return s.summary(), cmp.Or(err, blobErr, alarm) // blobErr can name the entry
}

// check returns the state even beside an error, if only a blob is at fault.
func (l *Ledger) check() (state, error) {
	if a, err := l.readAnchor(); err == nil && a != nil && l.untouched(a) {
		return state{head: a.head, keyAge: a.keyAge}, l.checkAlarm(a.head)
	}
	if !l.Exists() {
		return state{}, nil
	}
	// Anything odd may be a writer at work, so look again under its lock.
	unlock, err := l.lock()
	if err != nil {
		return state{}, fmt.Errorf("cannot lock the ledger: %w; check the permissions of %s", err, l.Home)
	}
	defer unlock()
	return l.checkLocked()
}

func (l *Ledger) untouched(a *anchor) bool {
	stamp, err := disk.StampOf(l.trailPath())
	return err == nil && stamp == a.Trail
}

func (l *Ledger) checkLocked() (state, error) {
	s, err := l.checkTrail()
	if err == nil {
		err = l.checkAlarm(s.head)
	}
	return s, err
}

func (l *Ledger) checkTrail() (state, error) {
	a, err := l.readAnchor()
	switch {
	case err != nil:
		return state{}, err
	case a == nil && disk.Exists(l.Dir()):
		return state{}, compromised("anchor-missing", 0, "its anchor %s is missing, so nothing shows that the trail is whole", l.anchorPath())
	case a == nil:
		return state{}, nil
	case l.untouched(a):
		return state{head: a.head, keyAge: a.keyAge}, nil
	}
	stamp, err := disk.StampOf(l.trailPath())
	if errors.Is(err, fs.ErrNotExist) && a.Tree.Size == 0 {
		return state{head: a.head, keyAge: a.keyAge}, nil
	} else if err != nil || !stamp.IsRegular() {
		return state{}, compromised("trail-missing", 1, "the trail %s is missing, and the anchor counts %d entries", l.trailPath(), a.Tree.Size)
	}
	if err := l.rehash(&a.head, nil); err != nil {
		return state{}, err
	}
	// Whole batches past the anchor are from a writer that died before moving it.
	tail, err := l.walk(a.head, a.keyAge)
	if err != nil {
		return state{}, err
	}
	if tail.fault != nil && !tail.garbled {
		return state{}, tail.fault
	}
	return state{head: tail.signed, keyAge: tail.keyAge, torn: stamp.Size - tail.signed.Bytes}, nil
}

// rehash confirms that the trail starts with exactly the entries of want. The
// root commits to every byte, so no line needs parsing unless it differs.
func (l *Ledger) rehash(want *head, visit func(seq int64, line []byte)) error {
	trail, err := l.openLines(0, want.Bytes)
	if err != nil {
		return err
	}
	defer trail.close()
	var got head
	for {
		line, err := trail.next()
		if ranOut(err) {
			break
		} else if err != nil {
			return err
		}
		if got.add(line); visit != nil {
			visit(got.Tree.Size, line)
		}
	}
	if got.Tree.Size != want.Tree.Size || got.Tree.root() != want.Tree.root() {
		return l.diagnose(want)
	}
	return nil
}

// diagnose names the first bad entry of a trail that is known to differ from want.
func (l *Ledger) diagnose(want *head) error {
	w, err := l.walk(head{}, anyAge)
	switch {
	case err != nil:
		return err
	case w.fault != nil:
		return w.fault
	case w.chained < want.Tree.Size:
		return compromised("trail-cut", w.chained+1, "the trail ends after entry %d, and the anchor counts %d: entry %d and all after it are missing", w.chained, want.Tree.Size, w.chained+1)
	case w.signed.Tree.Size < w.chained:
		return rewritten(w.signed.Tree.Size+1, w.chained)
	}
	return compromised("trail-replaced", 0, "the trail is signed, but it is not the history that the anchor holds")
}
