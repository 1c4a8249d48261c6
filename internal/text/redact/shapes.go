package redact

import (
	"bytes"
	"cmp"
	"strings"
)

// This file scans by hand, since regexp would take minutes on a 1 GiB log.

// tokenPrefixes start the keys and tokens of well-known services.
var tokenPrefixes = []string{
	"sk-", "sk_live_", "sk_test_", "rk_live_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "gsk_",
	"xoxb-", "xoxp-", "xoxa-", "xapp-", "xai-", "hf_", "npm_", "pypi-", "AKIA", "ASIA", "AIza", "ya29.", "eyJ", "PRIVATE+KEY+",
}

// labels end the names that are followed by a credential, as in api_key=VALUE.
var labels = []string{"password", "passwd", "secret", "token", "api_key", "apikey", "api-key", "access_key", "secret_key", "private_key", "?key", "&key", "&sig"}

const (
	minTokenTail = 16
	maxToken     = 8 << 10
	pemBegin     = "-----BEGIN "
	pemKey       = "PRIVATE KEY"
)

func isAlnum(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isHex(c byte) bool { return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'f' }

func isTokenByte(c byte) bool { return isAlnum(c) || c == '-' || c == '_' }

func isValueByte(c byte) bool {
	return c > ' ' && c < 0x7f && !strings.ContainsRune("\"'`\\&,;<>()[]{}", rune(c))
}

func run(text []byte, from int, in func(byte) bool) int {
	end := from
	for end < len(text) && end-from < maxToken && in(text[end]) {
		end++
	}
	return end
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func hasSuffix(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && string(text[len(text)-len(suffix):]) == suffix
}

func findShapes(text []byte) []span {
	var spans []span
	for i := 0; i < len(text); i++ {
		var found span
		switch text[i] {
		case 's', 'r', 'g', 'x', 'h', 'n', 'p', 'A', 'y', 'e', 'P', 'B', 'b':
			// A token may follow an escape, as in JSON's "\nsk-...".
			if i == 0 || !isAlnum(text[i-1]) || i > 1 && text[i-2] == '\\' {
				found = tokenAt(text, i)
			}
		case ':', '=':
			found = labelledAt(text, i)
		case '-':
			found = cmp.Or(privateKeyAt(text, i), flagAt(text, i))
		}
		if found.end > found.start {
			spans = append(spans, found)
			i = found.end - 1
		}
	}
	return spans
}

func tokenAt(text []byte, i int) span {
	rest := text[i:]
	if len(rest) < minTokenTail {
		return span{}
	}
	for _, scheme := range []string{"Bearer ", "bearer ", "Basic "} {
		if rest[0] == scheme[0] && hasPrefix(rest, scheme) {
			return valueAt(text, i+len(scheme), 12)
		}
	}
	for _, prefix := range tokenPrefixes {
		if rest[0] != prefix[0] || rest[1] != prefix[1] || !hasPrefix(rest, prefix) {
			continue
		}
		in := isTokenByte
		if prefix == "eyJ" || prefix == "PRIVATE+KEY+" {
			in = isValueByte
		}
		end := run(text, i+len(prefix), in)
		tail := text[i+len(prefix) : end]
		if len(tail) >= minTokenTail && looksRandom(tail) && (prefix != "eyJ" || bytes.Count(tail, []byte(".")) >= 2) {
			return span{i, end}
		}
	}
	return span{}
}

// looksRandom tells a token from words, such as npm_config_user_agent.
func looksRandom(token []byte) bool {
	longest, current := 0, 0
	for _, c := range token {
		if current++; !isAlnum(c) {
			current = 0
		}
		longest = max(longest, current)
	}
	return longest >= minTokenTail || longest >= 9 && bytes.ContainsAny(token, "0123456789")
}

// valueAt takes a run of text as a credential if it is not a plain word.
func valueAt(text []byte, from, minLength int) span {
	end := run(text, from, isValueByte)
	for end > from && text[end-1] == '.' {
		end--
	}
	value := text[from:end]
	isCall := hasPrefix(text[end:], "(") // in a line of source code
	if isCall || len(value) < minLength || value[0] == '$' || value[0] == '/' || !bytes.ContainsAny(value, "0123456789=") {
		return span{}
	}
	return span{from, end}
}

// labelledAt looks at a colon or equals sign: a URL's password, or NAME=VALUE.
func labelledAt(text []byte, i int) span {
	if hasPrefix(text[i:], "://") {
		authority := text[i+3 : run(text, i+3, func(c byte) bool { return c > ' ' && c != '/' && c != '"' })]
		colon, at := bytes.IndexByte(authority, ':'), bytes.LastIndexByte(authority, '@')
		afterPort := authority[run(authority, colon+1, isDigit):]
		switch {
		case colon >= 0 && at > colon && !hasPrefix(afterPort, "?"):
			return span{i + 3 + colon + 1, i + 3 + at}
		case colon < 0 && at > 0 && hasRandomRun(string(authority[:at])): // a token in place of a user
			return span{i + 3, i + 3 + at}
		}
		return span{}
	}
	isFiller := func(c byte) bool { return c == ' ' || c == '"' || c == '\'' || c == '\\' }
	end := i
	for end > 0 && i-end < 3 && isFiller(text[end-1]) {
		end--
	}
	for _, label := range labels {
		if start := end - len(label); start >= 0 && text[end-1]|0x20 == label[len(label)-1] && strings.EqualFold(string(text[start:end]), label) {
			return valueAt(text, min(run(text, i+1, isFiller), i+5), minGuessed)
		}
	}
	return span{}
}

// flagAt looks at `--flag VALUE` in any text, or in a list of arguments. Prose follows a flag with plain words.
func flagAt(text []byte, i int) span {
	if !hasPrefix(text[i:], "--") || i > 0 && isTokenByte(text[i-1]) {
		return span{}
	}
	const longestName, longestGap = 40, len(`\", \"`)
	end := run(text[:min(len(text), i+longestName)], i, isTokenByte)
	start := run(text[:min(len(text), end+longestGap)], end, func(c byte) bool {
		return strings.IndexByte(` =,"'\`, c) >= 0
	})
	found := span{start, run(text, start, isValueByte)}
	value := strings.TrimRight(string(text[found.start:found.end]), ".:!?")
	if start == end || isOrdinary(value) || strings.ContainsAny(value[:1], "$/.~-") || strings.ToUpper(value) == value &&
		!strings.ContainsAny(value, "0123456789") || !namesSecret(string(text[i:end]), value) {
		return span{}
	}
	return found
}

func privateKeyAt(text []byte, i int) span {
	if !hasPrefix(text[i:], pemBegin) || !bytes.Contains(text[i:min(i+48, len(text))], []byte(pemKey)) {
		return span{}
	}
	block := text[i:min(i+maxToken, len(text))]
	if end := bytes.Index(block, []byte("-----END ")); end >= 0 {
		if closing := bytes.Index(block[end+5:], []byte("-----")); closing >= 0 {
			return span{i, i + end + 5 + closing + 5}
		}
	}
	// Cut off: take the header and the base64 lines after it.
	body := i + bytes.Index(block, []byte(pemKey)) + len(pemKey)
	return span{i, run(text, body, func(c byte) bool { return isAlnum(c) || strings.IndexByte("+/=-\r\n\\", c) >= 0 })}
}
