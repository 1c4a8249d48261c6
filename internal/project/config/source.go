package config

import "strings"

const blanks = " \t\r\n"

// A source is a file's text, to be edited at byte offsets.
type source string

func (s source) insert(at int, text string) source { return s[:at] + source(text) + s[at:] }

func (s source) lineStart(at int) int { return strings.LastIndexAny(string(s[:at]), "\r\n") + 1 }

// lineEnd returns the offset of the line break at or after at, or of the end.
func (s source) lineEnd(at int) int {
	if i := strings.IndexAny(string(s[at:]), "\r\n"); i >= 0 {
		return at + i
	}
	return len(s)
}

// skip returns the offset of the first byte from at on that is not in set.
func (s source) skip(at int, set string) int {
	return len(s) - len(strings.TrimLeft(string(s[at:]), set))
}

// newline returns the line break that the file uses.
func (s source) newline() string {
	if strings.HasPrefix(string(s[s.lineEnd(0):]), "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// brackets locates a list or mapping in JSON, or in YAML's flow style.
type brackets struct {
	last    int // where the last entry starts; 0 if there is none
	end     int // just past the last entry and any comma after it, or past the opening bracket
	closing int
}

// extend adds an entry, laid out like the last one.
func (s source) extend(b brackets, entry string) source {
	if b.last == 0 {
		return s.insert(b.end, entry)
	}
	comma := ","
	switch s[b.end-1] {
	case ',':
		comma, entry = "", entry+","
	case ':':
		comma = " ," // YAML would read "key:," as one word
	}
	indent := string(s[s.lineStart(b.last):b.last])
	switch {
	case strings.Trim(indent, blanks) == "":
		// After the comment that the last entry may have.
		at := b.end
		if s.lineEnd(at) < b.closing {
			at = s.lineEnd(at)
		}
		return s.insert(at, s.newline()+indent+entry).insert(b.end, comma)
	case s[b.last-1] == ',':
		return s.insert(b.end, comma+entry)
	}
	return s.insert(b.end, comma+" "+entry)
}
