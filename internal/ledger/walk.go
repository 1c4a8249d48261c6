package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strings"
)

// A walked trail has been followed link by link and checkpoint by checkpoint.
type walked struct {
	signed  head  // after the last good checkpoint
	chained int64 // entries that follow from one another
	keyAge  int   // of the last checkpoint's key
	fault   *CompromisedError

	// garbled means that the fault is bytes that are no entry. A crash can leave
	// those; it cannot leave a well-formed entry that is wrong.
	garbled bool
}

const anyAge = math.MaxInt

// walk reads from the given head, signed by a key of that age, until the end or the first fault.
func (l *Ledger) walk(from head, keyAge int) (walked, error) {
	w := walked{signed: from.clone(), chained: from.Tree.Size, keyAge: keyAge}
	k, err := l.loadKey(false)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return w, err
	}
	trail, err := l.openLines(from.Bytes, toEnd)
	if err != nil {
		return w, err
	}
	defer trail.close()
	h := from.clone()
	var previous Entry
	for {
		line, err := trail.next()
		if errors.Is(err, io.EOF) {
			return w, nil
		} else if err != nil && !ranOut(err) {
			return w, err
		}
		seq := h.Tree.Size + 1
		e, parseErr := parseEntry(line, h.Bytes)
		switch {
		case parseErr != nil:
			w.fault, w.garbled = compromised("entry-malformed", seq, "entry %d is damaged or cut short", seq), true
		case e.Seq != seq:
			w.fault = compromised("entry-out-of-order", seq, "entry %d was deleted, moved or renumbered: its line says %d", seq, e.Seq)
		case e.PrevHash != hashOf(h.Last):
			w.fault = w.brokenLink(k, &h, previous, e, line, trail)
		case e.Type == TypeCheckpoint:
			w.fault = w.checkCheckpoint(k, &h, previous, e, line)
		}
		if w.fault != nil {
			return w, nil
		}
		h.add(line)
		w.chained, previous = seq, e
		if e.Type == TypeCheckpoint {
			w.signed = h.clone()
		}
	}
}

// brokenLink decides which of two entries was edited. If mending e's link
// gives the line that its successor or its signature expects, it was e.
func (w walked) brokenLink(k *key, h *head, previous, e Entry, line []byte, trail *lines) *CompromisedError {
	mended := bytes.Replace(line, []byte(e.PrevHash), []byte(hashOf(h.Last)), 1)
	bad := e.Seq - 1
	if e.Seq == 1 || e.PrevHash == "" || e.Type == TypeCheckpoint && w.checkCheckpoint(k, h, previous, e, mended) == nil {
		bad = e.Seq
	} else if next, err := trail.next(); err == nil && Hash(envelopeField(next, prevHashField)) == hashOf(leafHash(mended)) {
		bad = e.Seq
	}
	return edited(bad)
}

func (w *walked) checkCheckpoint(k *key, h *head, previous, e Entry, line []byte) *CompromisedError {
	lastSigned := w.signed.Tree.Size
	if k == nil {
		return compromised("key-missing", lastSigned+1, "the key that signed it is gone")
	}
	var body checkpointBody
	_ = e.Decode(&body) // an empty note fails to open
	text, age, err := k.openAged(body.Note, w.keyAge)
	if err != nil {
		return compromised("checkpoint-invalid", e.Seq, "entry %d, the checkpoint of entries %d to %d, is not signed by this key", e.Seq, lastSigned+1, e.Seq-1)
	}
	// A reanchoring starts a new origin, so any of this key's will do.
	if _, tree, _ := strings.Cut(text, "\n"); tree != fmt.Sprintf("%d\n%s\n", h.Tree.Size, h.Tree.root()) {
		return rewritten(lastSigned+1, e.Seq-1)
	}
	if !bytes.Equal(line, checkpointLine(h, previous, body.Note)) {
		return edited(e.Seq)
	}
	w.keyAge = age
	if origin, _, _ := strings.Cut(text, "\n"); h.Origin != "" {
		h.Origin = origin // a rotation changes it
	}
	return nil
}

func edited(seq int64) *CompromisedError {
	return compromised("entry-edited", seq, "entry %d was edited", seq)
}

func rewritten(first, last int64) *CompromisedError {
	if first >= last {
		return compromised("trail-relinked", first, "entry %d was rewritten, and the hashes after it recomputed", first)
	}
	return compromised("trail-relinked", first, "entries were rewritten and their hashes recomputed; the first is entry %d or one of those up to %d", first, last)
}
