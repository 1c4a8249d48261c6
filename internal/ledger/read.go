package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

const (
	typeField     = `"type":"`
	prevHashField = `"prev_hash":"`
)

// errUnlinked means that some lines don't chain up to the signed head.
var errUnlinked = errors.New("lines do not lead to the head")

// A position is a place between two entries.
type position struct {
	Bytes int64 `json:"bytes"`
	Last  Hash  `json:"last"`
}

func (h *head) position() position { return position{h.Bytes, hashOf(h.Last)} }

// follow visits the entries after from whose types start with a prefix. It
// confirms that they chain up to the head, so what it visited may be believed
// only if it returns nil.
func (l *Ledger) follow(from, to position, prefixes []string, visit func(Entry) error) error {
	if from.Bytes > to.Bytes {
		return errUnlinked
	}
	trail, err := l.openLines(from.Bytes, to.Bytes)
	if err != nil {
		return err
	}
	defer trail.close()
	var visitErr error
	for at := from; ; {
		line, err := trail.next()
		switch {
		case ranOut(err) && at == to:
			return visitErr
		case err != nil && !ranOut(err):
			return err
		case err != nil || string(envelopeField(line, prevHashField)) != string(at.Last):
			return errUnlinked
		}
		if visitErr == nil && hasType(line, prefixes) {
			var e Entry
			if e, visitErr = parseEntry(line, at.Bytes); visitErr == nil {
				visitErr = visit(e)
			}
		}
		at = position{at.Bytes + int64(len(line)) + 1, hashOf(leafHash(line))}
	}
}

func hasType(line []byte, prefixes []string) bool {
	entryType := envelopeField(line, typeField)
	return slices.ContainsFunc(prefixes, func(p string) bool { return bytes.HasPrefix(entryType, []byte(p)) })
}

func (l *Ledger) followAll(to *head, prefixes []string, visit func(Entry) error) error {
	err := l.follow(new(head).position(), to.position(), prefixes, visit)
	if errors.Is(err, errUnlinked) {
		return l.diagnose(to)
	}
	return err
}

// Scan visits, oldest first, the entries whose type starts with prefix. What it
// visited may be believed only if it returns nil.
func (l *Ledger) Scan(prefix string, visit func(Entry) error) error {
	s, err := l.check()
	if err != nil {
		return err
	}
	return l.followAll(&s.head, []string{prefix}, visit)
}

// Get returns the entry that a Ref from this ledger names.
func (l *Ledger) Get(ref Ref) (Entry, error) {
	if ref.In != "" {
		return l.getPulled(ref)
	}
	trail, err := os.Open(l.trailPath())
	if err != nil {
		return Entry{}, fmt.Errorf("cannot read the ledger: %w", err)
	}
	defer trail.Close()
	for _, size := range []int{8 << 10, MaxLine} {
		buffer := make([]byte, size)
		n, _ := trail.ReadAt(buffer, ref.Offset) // a short read fails the comparison
		if line, _, whole := bytes.Cut(buffer[:n], []byte("\n")); whole {
			if e, err := parseEntry(line, ref.Offset); err == nil && e.Ref == ref {
				return e, nil
			}
		}
	}
	return Entry{}, edited(ref.Seq)
}

// Find returns the entry with the given seq, or whose hash starts as given.
func (l *Ledger) Find(name string) (Entry, error) {
	const minPrefix = 8
	prefix := Hash(strings.ToLower(name)).Hex()
	seq, _ := strconv.ParseInt(name, 10, 64)
	var found []Entry
	err := l.Scan("", func(e Entry) error {
		if e.Seq == seq || len(prefix) >= minPrefix && strings.HasPrefix(e.Ref.Hash.Hex(), prefix) {
			found = append(found, e)
		}
		return nil
	})
	if err == nil && len(found) == 0 && len(prefix) >= minPrefix {
		err = l.ScanJoined("", func(e Entry) error {
			if strings.HasPrefix(e.Ref.Hash.Hex(), prefix) {
				found = append(found, e)
			}
			return nil
		})
	}
	switch {
	case err != nil:
		return Entry{}, err
	case len(found) == 0:
		return Entry{}, fmt.Errorf("no entry %q; give a seq, or at least %d digits of a hash, from `proctor ledger log`", name, minPrefix)
	case len(found) > 1:
		return Entry{}, fmt.Errorf("%q names %d entries; give more of the hash", name, len(found))
	}
	return found[0], nil
}
