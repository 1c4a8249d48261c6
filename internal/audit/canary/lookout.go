package canary

import (
	"bytes"
	"io"
	"slices"
	"strings"
)

// Lookout returns a writer that notes the names of the canaries which pass through it, in any case.
// It leaves out those that could be ordinary words.
func (set Set) Lookout(found map[string]bool) io.Writer {
	return &lookout{set: set.Random(), found: found}
}

// AreIn is Lookout for one text.
func (set Set) AreIn(text []byte) bool {
	found := map[string]bool{}
	_, _ = set.Lookout(found).Write(text) // it never fails
	return len(found) > 0
}

type lookout struct {
	set   Set
	found map[string]bool
	tail  []byte // in which one may have begun
}

func (l *lookout) Write(data []byte) (int, error) {
	text, longest := slices.Concat(l.tail, bytes.ToLower(data)), 0
	for name, value := range l.set {
		if longest = max(longest, len(value)); bytes.Contains(text, []byte(strings.ToLower(value))) {
			l.found[name] = true
		}
	}
	l.tail = text[max(0, len(text)-longest):]
	return len(data), nil
}
