package redact

import (
	"bytes"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A stream cuts a text into deltas, so a secret in it may be whole nowhere. In any format, the
// deltas of one text have the same JSON key. Nothing else is assumed: whatever lies between
// two pieces is passed over, be it a status, a ping or another choice's delta.

// A delta is a string of one event.
type delta struct {
	span          // in the stream, without its quotes
	text   string // with its escapes read
	isJSON bool

	headTaken, tailTaken bool // by a secret that was found
}

// A piece is the start of a secret, up to its end in one delta.
type piece struct {
	before  *piece
	in      *delta
	span        // in the delta's text
	matched int // bytes of the secret so far
	letters int // how many of the stream's deltas had been as short as a letter
}

// Among deltas of a letter each, any word could be picked out. So few of those may lie between two pieces.
const (
	longestLetter = 2
	mostLetters   = 16
)

// findSplit returns the pieces of the secrets that span several deltas.
func findSplit(stream []byte, wanted []secret) (found []find) {
	if len(wanted) == 0 {
		return nil
	}
	byKey := deltasByKey(stream)
	if len(byKey) == 0 {
		return nil
	}
	var spellings []secret
	for _, s := range wanted {
		spellings = append(spellings, secret{text: s.text}, secret{text: url.QueryEscape(s.text)})
		if strings.ContainsAny(s.text, "\\\"\n") {
			quoted := strconv.Quote(s.text) // as in a tool's arguments
			spellings = append(spellings, secret{text: quoted[1 : len(quoted)-1]})
		}
	}
	set := new(secrets).plus(spellings)
	for _, deltas := range byKey {
		// Two choices may say the same secret side by side, and a pass takes one of them.
		for range mostLetters {
			more := joinPieces(stream, deltas, set)
			if len(more) == 0 {
				break
			}
			found = append(found, more...)
		}
	}
	return found
}

// A start is the newest way to some length of a secret.
type start struct {
	secret string
	last   *piece
}

func joinPieces(stream []byte, deltas []delta, set *secrets) (found []find) {
	var starts []start
	note := func(secret string, p *piece) {
		i := slices.IndexFunc(starts, func(s start) bool { return s.last.matched == p.matched && s.secret == secret })
		if i < 0 {
			starts = append(starts, start{secret, p})
		} else {
			starts[i].last = p
		}
	}
	letters := 0
	for i := range deltas {
		d := &deltas[i]
		var longer []start
		for _, s := range starts {
			if p := s.extend(d, letters); p != nil {
				longer = append(longer, start{s.secret, p})
			}
		}
		for _, s := range longer {
			if s.last.matched < len(s.secret) {
				note(s.secret, s.last)
			}
		}
		for _, s := range longer {
			if s.last.matched == len(s.secret) {
				found = append(found, s.last.take(stream)...)
				starts = slices.DeleteFunc(starts, func(other start) bool { return other.secret == s.secret })
			}
		}
		for at := 0; at < len(d.text) && !d.tailTaken; at++ {
			for _, s := range set.byFirst[d.text[at]] {
				if len(d.text)-at < len(s.text) && strings.HasPrefix(s.text, d.text[at:]) {
					note(s.text, &piece{in: d, span: span{at, len(d.text)}, matched: len(d.text) - at, letters: letters})
				}
			}
		}
		if len(d.text) <= longestLetter {
			letters++
		}
	}
	return found
}

// extend returns the delta as the secret's next piece, or nil.
func (s start) extend(d *delta, letters int) *piece {
	rest := s.secret[s.last.matched:]
	n := min(len(rest), len(d.text))
	if d.headTaken || rest[:n] != d.text[:n] {
		return nil
	}
	if n <= longestLetter && s.last.matched < minGuessed && letters-s.last.letters > mostLetters {
		return nil
	}
	return &piece{before: s.last, in: d, span: span{0, n}, matched: s.last.matched + n, letters: letters}
}

// take returns a whole secret's pieces, from its last.
func (p *piece) take(stream []byte) (found []find) {
	reach := p.in.end
	for ; p != nil; p = p.before {
		p.in.headTaken = p.in.headTaken || p.start == 0
		p.in.tailTaken = p.in.tailTaken || p.end == len(p.in.text)
		found = append(found, find{span{p.in.place(stream, p.start), p.in.place(stream, p.end)}, p.before != nil, reach})
	}
	return found
}

// place turns an offset in the delta's text into one in the stream.
func (d *delta) place(stream []byte, offset int) int {
	at := d.start
	for read := 0; read < offset; {
		e := d.charAt(stream, at)
		at, read = at+e.length, read+len(e.means)
	}
	return at
}

func (d *delta) charAt(stream []byte, at int) escape {
	if d.isJSON && stream[at] == '\\' {
		if e := afterBackslashes(stream[at:d.end], 1); e.length > 0 {
			return e
		}
	}
	return escape{string(stream[at : at+1]), 1}
}

func newDelta(stream []byte, s span, isJSON bool) delta {
	d := delta{span: s, isJSON: isJSON}
	var text strings.Builder
	text.Grow(s.end - s.start)
	for at := s.start; at < s.end; {
		plain, _, _ := bytes.Cut(stream[at:s.end], []byte{'\\'})
		text.Write(plain)
		at += len(plain)
		if at < s.end {
			e := d.charAt(stream, at)
			text.WriteString(e.means)
			at += e.length
		}
	}
	d.text = text.String()
	return d
}

// deltasByKey lists the strings of each line that is JSON, and each event that is plain text, which has no key.
func deltasByKey(stream []byte) map[string][]delta {
	found, end := map[string][]delta{}, 0
	for line := range bytes.Lines(stream) {
		end += len(line)
		data, isEvent := bytes.CutPrefix(line, []byte("data:"))
		data = bytes.TrimPrefix(data, []byte(" "))
		start := end - len(data)
		data = bytes.TrimRight(data, "\r\n")
		switch {
		case len(data) == 0:
		case isJSON(data):
			addStrings(found, stream[:start+len(data)], start)
		case isEvent:
			found[""] = append(found[""], newDelta(stream, span{start, start + len(data)}, false))
		}
	}
	return found
}

// isJSON also takes a document that was cut off, and a line of a list that is sent an item at a time.
func isJSON(line []byte) bool {
	line = bytes.TrimLeft(line, " \t[,0123456789:")
	return hasPrefix(line, `{"`) || hasPrefix(line, `{ "`) || hasPrefix(line, `"`) && bytes.Count(line, []byte(`"`)) > 1
}

// addStrings reads the JSON from an offset to the end of stream.
func addStrings(found map[string][]delta, stream []byte, at int) {
	var key []byte
	for ; at < len(stream); at++ {
		if stream[at] != '"' {
			continue
		}
		s := span{at + 1, endOfString(stream, at+1)}
		at = s.end
		if at < len(stream) && hasPrefix(bytes.TrimLeft(stream[at+1:], " \t"), ":") {
			key = stream[s.start:s.end]
		} else if s.end > s.start {
			found[string(key)] = append(found[string(key)], newDelta(stream, s, true))
		}
	}
}
