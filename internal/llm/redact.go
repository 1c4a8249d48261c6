package llm

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const redacted = "[REDACTED]"

// Local servers take placeholder keys such as "x". A secret shorter than this
// is replaced only as a whole word, or it would shred the transcript.
const shortSecret = 8

func redact(text string, secrets []string) string {
	for _, secret := range secrets {
		text = redactOne(text, secret)
	}
	return text
}

func redactOne(text, secret string) string {
	var out strings.Builder
	copied := 0
	for start, end := range occurrences(text, secret) {
		out.WriteString(text[copied:start])
		out.WriteString(redacted)
		copied = end
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// occurrences yields the start and the end of each copy of secret, however it is escaped.
func occurrences(text, secret string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for i := 0; i < len(text); i++ {
			if c := text[i]; c != secret[0] && c != '\\' && c != '%' && c != '+' {
				continue
			}
			n := matchEscaped(text[i:], secret)
			if n == 0 || len(secret) < shortSecret && !standsAlone(text, i, i+n) {
				continue
			}
			if !yield(i, i+n) {
				return
			}
			i += n - 1
		}
	}
}

func standsAlone(text string, start, end int) bool {
	inWord := func(i int) bool {
		if i < 0 || i >= len(text) {
			return false
		}
		c := text[i]
		return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_'
	}
	afterEscape := start >= 2 && text[start-2] == '\\' || start >= 3 && text[start-3] == '%'
	return (afterEscape || !inWord(start-1)) && !inWord(end)
}

// matchEscaped returns the length of secret at the start of text, where each
// character may be plain or escaped, or 0.
func matchEscaped(text, secret string) int {
	if secret == "" {
		return 0
	}
	r, size := utf8.DecodeRuneInString(secret)
	char, rest := secret[:size], secret[size:]
	plain := 0
	if strings.HasPrefix(text, char) || r == ' ' && strings.HasPrefix(text, "+") {
		plain = size
	}
	for _, n := range [...]int{matchJSONEscape(text, r), matchPercent(text, char), plain} {
		if n == 0 {
			continue
		}
		if rest == "" {
			return n
		}
		if m := matchEscaped(text[n:], rest); m > 0 {
			return n + m
		}
	}
	return 0
}

// matchJSONEscape allows several backslashes, since gateways nest one JSON error in another.
func matchJSONEscape(text string, r rune) int {
	if !strings.HasPrefix(text, `\`) {
		return 0
	}
	n := 0
	for _, unit := range utf16.AppendRune(make([]uint16, 0, 2), r) {
		start := n
		if r == '\\' && strings.HasPrefix(text, `\\`) {
			return 2
		}
		for n < len(text) && text[n] == '\\' && n-start < 7 {
			n++
		}
		switch {
		case n == start || n == len(text):
			return 0
		case (r == '/' || r == '"') && rune(text[n]) == r:
			n++
		case text[n] == 'u' && hasHex(text[n+1:], 4, uint64(unit)):
			n += 5
		default:
			return 0
		}
	}
	return n
}

func matchPercent(text, char string) int {
	n := 0
	for _, b := range []byte(char) {
		switch {
		case strings.HasPrefix(text[n:], "%25") && hasHex(text[n+3:], 2, uint64(b)):
			n += 5
		case strings.HasPrefix(text[n:], "%") && hasHex(text[n+1:], 2, uint64(b)):
			n += 3
		default:
			return 0
		}
	}
	return n
}

func hasHex(text string, digits int, want uint64) bool {
	if len(text) < digits {
		return false
	}
	got, err := strconv.ParseUint(text[:digits], 16, 32)
	return err == nil && got == want
}
