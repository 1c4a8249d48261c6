package redact

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// A secret is a value to remove.
type secret struct {
	text       string
	isWord     bool // it counts only where it stands alone, or it would shred a log
	isOrdinary bool // it is made of plain words
	isDistinct bool // no name, path or hash would hold it by chance
}

// secrets is an immutable set. The nil one is empty.
type secrets struct {
	all     []secret // by first byte, and then the longest first
	byFirst [256][]secret
}

func (s *secrets) list() []secret {
	if s == nil {
		return nil
	}
	return s.all
}

func (s *secrets) plus(more []secret) *secrets {
	if len(more) == 0 {
		return s
	}
	all := slices.Concat(s.list(), more)
	slices.SortFunc(all, func(a, b secret) int {
		return cmp.Or(cmp.Compare(a.text[0], b.text[0]), len(b.text)-len(a.text), strings.Compare(a.text, b.text))
	})
	sum := &secrets{all: slices.Compact(all)}
	for _, one := range sum.all {
		sum.byFirst[one.text[0]] = append(sum.byFirst[one.text[0]], one)
	}
	return sum
}

// minPiece is how much of a value must show beside an ellipsis. pytest leaves 12 characters.
const minPiece = 10

// findIn returns each copy of a value, however it is escaped, and what is left of one that was cut short.
func (s *secrets) findIn(text []byte, r Redactor) (found []find) {
	if s == nil {
		return nil
	}
	try := func(one secret, start, from int) {
		m := match{text: text, value: one.text[from:], forks: 4 * len(one.text)}
		end := m.follow(start, 0)
		if end <= start || one.isWord && !standsAlone(text, start, end) {
			return
		}
		if r.seeks(one) && (!r.inTitles || !one.isOrdinary || isArgument(text, start)) {
			found = append(found, find{span: span{start, end}})
		}
	}
	for i, c := range text {
		for _, one := range s.byFirst[c] {
			if len(one.text) == 1 || i+1 < len(text) && (text[i+1] == one.text[1] || opensEscape[text[i+1]]) {
				try(one, i, 0)
			}
		}
		if opensEscape[c] {
			for _, e := range unescape(text[i:]) {
				for _, one := range s.startingWith(e.means) {
					try(one, i, 0)
				}
			}
		}
		if endsEllipsis(text[:i]) && c != '.' && i+minPiece <= len(text) {
			for _, one := range s.all {
				if from := strings.Index(one.text, string(text[i:i+minPiece])); from > 0 {
					try(one, i, from)
				}
			}
		}
	}
	return found
}

// isArgument reports whether a place in a test's name is quoted or assigned, or lies among its parameters.
func isArgument(name []byte, at int) bool {
	before := name[:at]
	isQuoted := at > 0 && strings.IndexByte(`('"=`, name[at-1]) >= 0
	return isQuoted || bytes.LastIndexByte(before, '[') > bytes.LastIndexByte(before, ']')
}

func (s *secrets) startingWith(start string) []secret {
	if start == "" {
		return nil
	}
	return s.byFirst[start[0]]
}

// A match compares a text with one value.
type match struct {
	text  []byte
	value string
	forks int // bounds the readings that are tried of a text full of escapes
}

// follow returns where the value ends, if what is left of it stands at that place of the text; or 0.
func (m *match) follow(at, matched int) int {
	for ; matched < len(m.value); at, matched = at+1, matched+1 {
		if at == len(m.text) {
			return 0
		}
		if opensEscape[m.text[at]] {
			if end := m.followEscape(at, matched); end > 0 {
				return end
			}
		}
		if m.text[at] == m.value[matched] {
			continue
		}
		if matched >= minPiece && opensEllipsis(m.text[at:]) {
			return at
		}
		return 0
	}
	return at
}

func (m *match) followEscape(at, matched int) int {
	for _, e := range unescape(m.text[at:]) {
		if e.length == 0 || m.forks == 0 || !strings.HasPrefix(m.value[matched:], e.means) {
			continue
		}
		m.forks--
		if end := m.follow(at+e.length, matched+len(e.means)); end > 0 {
			return end
		}
	}
	return 0
}

// opensEllipsis and endsEllipsis know how test runners shorten a value: "...", "…" and "[25 chars]".
func opensEllipsis(text []byte) bool {
	if hasPrefix(text, "[") {
		return hasPrefix(text[run(text, 1, isDigit):], " chars]")
	}
	return hasPrefix(text, "...") || hasPrefix(text, "…")
}

func endsEllipsis(text []byte) bool {
	if len(text) == 0 {
		return false
	}
	switch text[len(text)-1] {
	case '.':
		return hasSuffix(text, "...")
	case ']':
		return hasSuffix(text, " chars]")
	case "…"[2]:
		return hasSuffix(text, "…")
	}
	return false
}

func standsAlone(text []byte, start, end int) bool {
	inWord := func(i int) bool { return i >= 0 && i < len(text) && (isAlnum(text[i]) || text[i] == '_') }
	// A letter of its own comes first in \nVALUE, %3DVALUE and -pVALUE.
	afterEscape := start >= 2 && (text[start-2] == '\\' || text[start-2] == '-') || start >= 3 && text[start-3] == '%'
	return (afterEscape || !inWord(start-1)) && !inWord(end)
}
