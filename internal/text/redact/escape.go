package redact

import (
	"bytes"
	"html"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// This file reads the escapes of JSON, string literals, shells, URLs and XML.

var opensEscape = [256]bool{'\\': true, '%': true, '&': true, '+': true, '\r': true, 0: true}

// An escape is some bytes that stand for others. The zero one is none.
type escape struct {
	means  string
	length int
}

// unescape reads the start of text as escaped once, and as escaped again: gateways nest one JSON error in another.
func unescape(text []byte) (readings [2]escape) {
	switch text[0] {
	case '\\':
		readings[0] = afterBackslashes(text, 1)
		if n := backslashes(text); n > 1 {
			readings[1] = afterBackslashes(text, n)
		}
	case '%':
		readings[0] = hexByte(text, 1)
		if hasPrefix(text, "%25") {
			readings[1] = hexByte(text, 3)
		}
	case '&':
		const longest = len("&#x10FFFF;")
		if end := bytes.IndexByte(text[:min(len(text), longest)], ';'); end > 0 {
			readings[0] = escape{html.UnescapeString(string(text[:end+1])), end + 1}
		}
	case '+':
		readings[0] = escape{" ", 1}
	case '\r', 0: // Windows' line ends, and UTF-16
		readings[0] = escape{"", 1}
	}
	return readings
}

func backslashes(text []byte) int {
	const most = 7 // a quote, escaped three times
	return run(text[:min(len(text), most)], 0, func(c byte) bool { return c == '\\' })
}

func afterBackslashes(text []byte, at int) escape {
	if at >= len(text) {
		return escape{}
	}
	switch c := text[at]; {
	case c == 'n':
		return escape{"\n", at + 1}
	case c == 'r':
		return escape{"\r", at + 1}
	case c == 't':
		return escape{"\t", at + 1}
	case c == 'x':
		return hexByte(text, at+1)
	case c == 'u':
		return codePoint(text, at+1)
	case !isAlnum(c) && c < utf8.RuneSelf:
		return escape{string(text[at : at+1]), at + 1}
	}
	return escape{}
}

func hexByte(text []byte, at int) escape {
	b, ok := hexAt(text, at, 2)
	if !ok {
		return escape{}
	}
	return escape{string([]byte{byte(b)}), at + 2}
}

func codePoint(text []byte, at int) escape {
	r, ok := hexAt(text, at, 4)
	if !ok {
		return escape{}
	}
	end := at + 4
	if utf16.IsSurrogate(r) {
		next := end + backslashes(text[end:]) + len("u")
		if low, ok := hexAt(text, next, 4); ok {
			r, end = utf16.DecodeRune(r, low), next+4
		}
	}
	return escape{string(r), end}
}

func hexAt(text []byte, at, digits int) (rune, bool) {
	if at+digits > len(text) || run(text[:at+digits], at, isHex) < at+digits {
		return 0, false
	}
	n, err := strconv.ParseUint(string(text[at:at+digits]), 16, 16)
	return rune(n), err == nil
}
