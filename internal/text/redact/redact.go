// Package redact takes credentials out of text before it is sealed, shown or sent on.
//
// A [Redactor] finds the values that it is told about, however they are escaped, cut short
// or split across a stream's events, and tokens of well-known shapes. It cannot find a
// secret that it doesn't know and that has no telling shape.
//
// The ledger stores only what is [Clean], and only this package can make that.
//
// What goes depends on where the text stands:
//
//	                          any text  a test's name     an entry's body
//	a token by its shape      yes       yes               yes
//	a distinct value          yes       yes               yes
//	another value             yes       yes               no
//	a password of words       yes       as an argument    no
//
//	settings.go  which named values are secret   command.go  those in a command line
//	values.go    finding a known value           escape.go   its spellings
//	deltas.go    its pieces in a stream          shapes.go   tokens that nobody named
package redact

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// Mark stands where a credential was.
const Mark = "[redacted]"

// ownMark stands for an endpoint's own credential, which is gone before its reply is graded.
const ownMark = "[REDACTED]"

// A Redactor is safe to copy and share. The zero value knows only the shapes.
type Redactor struct {
	known  *secrets
	source *Source
	keep   []string // lower case
	spare  func(token string) bool
	tag    func(value string) string // see Tagging

	inNames  bool // see Names
	inTitles bool // see Titles
	own      bool // see Only
}

// Clean is data that may be sealed.
type Clean struct{ data []byte }

// Bytes returns the data.
func (c Clean) Bytes() []byte { return c.data }

// Exempt is for data that must keep its every byte, and has no free text: a list of
// paths and hashes, a signature, or what another writer has sealed.
func Exempt(data []byte) Clean { return Clean{data} }

// Clean redacts text.
func (r Redactor) Clean(text []byte) Clean { return Clean{r.Bytes(text)} }

// Only removes an endpoint's own credentials, however short, and nothing else.
func Only(values ...string) Redactor {
	var found []secret
	for _, value := range values {
		if value != "" {
			found = append(found, secret{text: value, isWord: len(value) < minGuessed})
		}
	}
	return Redactor{own: true}.with(found)
}

// With also removes these values. The path of an existing file is no credential, and stays.
func (r Redactor) With(values ...string) Redactor {
	var found []secret
	for _, value := range values {
		found = append(found, declared(value)...)
	}
	return r.with(found)
}

func (r Redactor) with(found []secret) Redactor {
	r.known = r.known.plus(found)
	return r
}

// Keeping leaves these values alone, whatever they look like: a canary is the
// evidence of a leak.
func (r Redactor) Keeping(values ...string) Redactor {
	r.keep = slices.Clone(r.keep)
	for _, value := range values {
		if value != "" {
			r.keep = append(r.keep, strings.ToLower(value))
		}
	}
	return r
}

// Sparing leaves alone a token that only looks like a credential, if isEvidence
// says so: a canary may leak in disguise.
func (r Redactor) Sparing(isEvidence func(token string) bool) Redactor {
	r.spare = isEvidence
	return r
}

// Names suits text that holds names and hashes, which a password such as "postgres" must
// not corrupt. It removes only the known values that no name would hold by chance.
func (r Redactor) Names() Redactor {
	r.inNames = true
	return r
}

// Titles suits the names of tests, by which they are found again. It leaves a password
// that is made of plain words, unless that stands as an argument, as in test[swordfish].
func (r Redactor) Titles() Redactor {
	r.inTitles = true
	return r
}

// Tagging keeps apart the titles that differ only in a secret, by adding its tag to the mark. The tag must
// be keyed, or it would let anyone test a guess.
func (r Redactor) Tagging(tag func(value string) string) Redactor {
	r.tag = tag
	return r
}

// Distinct returns the values in text that it was told about, and that no text would hold by chance.
func (r Redactor) Distinct(text []byte) (values []string) {
	for _, s := range slices.Concat(r.known.list(), r.source.secrets().list()) {
		if s.isDistinct && !s.isOrdinary && len(s.text) >= minGuessed && bytes.Contains(text, []byte(s.text)) {
			values = append(values, s.text)
		}
	}
	return values
}

// kept also covers the start of a canary, as in a reply that was cut off.
func (r Redactor) kept(token []byte) bool {
	lower := strings.ToLower(strings.TrimRight(string(token), ".-_"))
	return slices.ContainsFunc(r.keep, func(keep string) bool {
		return strings.HasPrefix(keep, lower) || len(keep) >= minGuessed && strings.Contains(lower, keep)
	}) || r.spare != nil && r.spare(string(token))
}

// seeks reports whether a known value is to be removed. No part of a canary is.
func (r Redactor) seeks(s secret) bool {
	if r.inNames && !s.isDistinct {
		return false
	}
	return !slices.ContainsFunc(r.keep, func(keep string) bool {
		lower := strings.ToLower(s.text)
		return lower == keep || len(lower) >= minGuessed && strings.Contains(keep, lower)
	})
}

// String redacts s.
func (r Redactor) String(s string) string { return string(r.Bytes([]byte(s))) }

// LongValues removes only the values that it was given and that no ordinary text would hold.
// It suits a reply that is yet to be graded, so it leaves those of a Source.
func (r Redactor) LongValues(text string) string {
	const shortest = 12
	for _, s := range r.known.list() {
		if len(s.text) >= shortest && strings.Contains(text, s.text) && r.seeks(s) {
			text = strings.ReplaceAll(text, s.text, Mark)
		}
	}
	return text
}

// Strings redacts each of list.
func (r Redactor) Strings(list []string) []string {
	out := slices.Clone(list)
	for i, s := range out {
		out[i] = r.String(s)
	}
	return out
}

// Bytes redacts text, and returns text itself if there is nothing to remove.
func (r Redactor) Bytes(text []byte) []byte { return r.replace(text, r.find(text, nil)) }

// A span is the bytes from start up to end.
type span struct{ start, end int }

// A find is a credential in a text, or a piece of one.
type find struct {
	span
	continues bool // an earlier piece gets the mark
	reach     int  // the end of the last piece
}

func (r Redactor) shapes(text []byte) []span {
	if r.own {
		return nil
	}
	return slices.DeleteFunc(findShapes(text), func(s span) bool { return r.kept(text[s.start:s.end]) })
}

// find returns the credentials in text, in order and without overlaps. A token that stands
// whole in it, or is among seen, is also sought in pieces.
func (r Redactor) find(text []byte, seen []secret) []find {
	var found []find
	for _, s := range r.shapes(text) {
		found = append(found, find{span: s})
		seen = withToken(seen, text[s.start:s.end])
	}
	sets := [...]*secrets{r.known, r.source.secrets()}
	for _, set := range sets {
		found = append(found, set.findIn(text, r)...)
	}
	if !r.inNames && bytes.IndexByte(text, '\n') >= 0 {
		wanted := slices.Concat(seen, sets[0].list(), sets[1].list())
		wanted = slices.DeleteFunc(wanted, func(s secret) bool { return s.isWord || !r.seeks(s) })
		found = append(found, findSplit(text, wanted)...)
	}
	return merged(found)
}

func withToken(seen []secret, token []byte) []secret {
	const most = 64
	if len(seen) == most || len(token) < minGuessed || slices.Contains(seen, secret{text: string(token)}) {
		return seen
	}
	return append(slices.Clip(seen), secret{text: string(token)})
}

func merged(found []find) []find {
	slices.SortStableFunc(found, func(a, b find) int { return cmp.Compare(a.start, b.start) })
	all := found[:0]
	for _, f := range found {
		last := len(all) - 1
		if last < 0 || f.start >= all[last].end {
			all = append(all, f)
			continue
		}
		all[last].end, all[last].reach = max(all[last].end, f.end), max(all[last].reach, f.reach)
		all[last].continues = all[last].continues && f.continues
	}
	return all
}

func (r Redactor) replace(text []byte, found []find) []byte {
	if len(found) == 0 {
		return text
	}
	mark := Mark
	if r.own {
		mark = ownMark
	}
	var out []byte
	at := 0
	for _, f := range found {
		out = append(out, text[at:f.start]...)
		if r.inTitles && r.tag != nil {
			mark = strings.TrimSuffix(Mark, "]") + " " + r.tag(string(text[f.start:f.end])) + "]"
		}
		if !f.continues {
			out = append(out, mark...)
		}
		at = f.end
	}
	return append(out, text[at:]...)
}

// JSON redacts the string values in compact, valid JSON, which stays valid.
func (r Redactor) JSON(data []byte) Clean {
	out, tokens := r.redactStrings(data, nil)
	if len(tokens) > 0 { // a transcript has a reply whole, and also as it was streamed
		out, _ = r.redactStrings(data, tokens)
	}
	return Clean{out}
}

// redactStrings also returns what it removed.
func (r Redactor) redactStrings(data []byte, seen []secret) (out []byte, tokens []secret) {
	copied := 0
	for start := 0; start < len(data); start++ {
		if data[start] != '"' {
			continue
		}
		end := endOfString(data, start+1)
		if !hasPrefix(data[end+1:], ":") {
			text := unquoted(data[start : end+1])
			found := r.find(text, seen)
			for _, f := range found {
				tokens = withToken(tokens, text[f.start:f.end])
			}
			if len(found) > 0 {
				quoted, _ := json.Marshal(string(r.replace(text, found))) // a string always encodes
				out = append(append(out, data[copied:start]...), quoted...)
				copied = end + 1
			}
		}
		start = end
	}
	if out == nil {
		return data, nil
	}
	return append(out, data[copied:]...), tokens
}

// endOfString returns the place of a JSON string's closing quote, or the end of data.
func endOfString(data []byte, at int) int {
	for ; at < len(data) && data[at] != '"'; at++ {
		if data[at] == '\\' {
			at++
		}
	}
	return min(at, len(data))
}

func unquoted(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	var s string
	_ = json.Unmarshal(quoted, &s) // valid by JSON's contract
	return []byte(s)
}
