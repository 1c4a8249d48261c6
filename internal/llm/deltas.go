package llm

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// A stream cuts a reply into deltas, so a secret in it may be whole nowhere in
// the body. In any format, the deltas of one text have the same JSON key.

// A delta is a string's place in a body, without its quotes.
type delta struct {
	start, end int
	at         int // where it starts in the joined text
}

// A cut is a part of a body that holds a piece of a secret.
type cut struct {
	start, end int
	first      bool
}

// redactDeltas puts the mark in place of a split secret's first piece, and
// removes the others. The body still reads as it did, but for the secret.
func redactDeltas(body string, secrets []string) string {
	if len(secrets) == 0 {
		return body
	}
	var cuts []cut
	for _, deltas := range deltasByKey(body) {
		if len(deltas) > 1 {
			cuts = append(cuts, findSplit(body, deltas, secrets)...)
		}
	}
	if cuts == nil {
		return body
	}
	slices.SortStableFunc(cuts, func(a, b cut) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	copied := 0
	for _, c := range cuts {
		if c.start >= copied { // or it is within a longer secret
			if out.WriteString(body[copied:c.start]); c.first {
				out.WriteString(redacted)
			}
		}
		copied = max(copied, c.end)
	}
	return out.String() + body[copied:]
}

// findSplit returns the pieces of the secrets that span several of one text's deltas.
func findSplit(body string, deltas []delta, secrets []string) (cuts []cut) {
	var joined strings.Builder
	for i, d := range deltas {
		deltas[i].at = joined.Len()
		joined.WriteString(body[d.start:d.end])
	}
	after := func(offset int) int {
		i, _ := slices.BinarySearchFunc(deltas, offset+1, func(d delta, at int) int { return cmp.Compare(d.at, at) })
		return i
	}
	for _, secret := range secrets {
		if len(secret) < shortSecret {
			continue // it could arise by chance
		}
		for start, end := range occurrences(joined.String(), secret) {
			if pieces := deltas[after(start)-1 : after(end-1)]; len(pieces) > 1 {
				for i, d := range pieces {
					cuts = append(cuts, cut{d.start + max(start-d.at, 0), min(d.end, d.start+end-d.at), i == 0})
				}
			}
		}
	}
	return cuts
}

// deltasByKey lists the strings of each line that is JSON, and each event that is plain text, which has no key.
func deltasByKey(body string) map[string][]delta {
	found, end := map[string][]delta{}, 0
	for line := range strings.Lines(body) {
		end += len(line)
		data, isEvent := strings.CutPrefix(line, "data:")
		data = strings.TrimPrefix(data, " ")
		start := end - len(data)
		data = strings.TrimRight(data, "\r\n")
		switch {
		case data == "":
		case data[0] == '{', (data[0] == '[' || data[0] == '"') && json.Valid([]byte(data)):
			addStrings(found, data, start)
		case isEvent:
			found[""] = append(found[""], delta{start: start, end: start + len(data)})
		}
	}
	return found
}

// addStrings takes a JSON document at that offset of the body, even one that was cut off.
func addStrings(found map[string][]delta, document string, offset int) {
	key := ""
	for i := 0; i < len(document); i++ {
		if document[i] != '"' {
			continue
		}
		start := i + 1
		for i = start; i < len(document) && document[i] != '"'; i++ {
			if document[i] == '\\' {
				i++
			}
		}
		if end := min(i, len(document)); end < len(document) && strings.HasPrefix(strings.TrimLeft(document[end+1:], " \t"), ":") {
			key = document[start:end]
		} else if end > start {
			found[key] = append(found[key], delta{start: offset + start, end: offset + end})
		}
	}
}
