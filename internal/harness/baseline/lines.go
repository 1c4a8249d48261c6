package baseline

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"proctor/internal/ledger"
)

// A Line is one that a change added.
type Line struct {
	Number int
	Text   string
}

// IsText reports whether both versions can be compared by line.
func (c Change) IsText() bool {
	const largest = 4 << 20
	before, after := c.Before.Text(), c.After.Text()
	return len(before) <= largest && len(after) <= largest && !strings.Contains(before, "\x00") && !strings.Contains(after, "\x00")
}

// Patch is the change as a unified diff, without its header.
func (c Change) Patch() string {
	if !c.IsText() {
		return "(not text)\n"
	}
	_, hunks, found := strings.Cut(string(diff.Diff("a", []byte(c.Before.Text()), "b", []byte(c.After.Text()))), "\n@@")
	if !found {
		return ""
	}
	return "@@" + hunks
}

// Added returns the lines that are new or edited.
func (c Change) Added() (lines []Line) {
	number := 0
	for line := range strings.Lines(c.Patch()) {
		switch line[0] {
		case '@':
			_, after, _ := strings.Cut(line, "+")
			_, _ = fmt.Sscanf(after, "%d", &number)
		case '+':
			lines = append(lines, Line{number, strings.TrimSuffix(line[1:], "\n")})
			number++
		case ' ':
			number++
		}
	}
	return lines
}

// Identity hashes what changes add and remove, and not where. So it survives a
// rebase onto other edits of the same files.
func Identity(changes ...Change) ledger.Hash {
	var text []byte
	for _, c := range changes {
		text = fmt.Appendf(text, "%q %t %t\n", c.Path, c.Before != nil, c.After != nil)
		if !c.IsText() {
			text = fmt.Appendln(text, ledger.Sum([]byte(c.After.Text())))
		}
		for line := range strings.Lines(c.Patch()) {
			if line[0] == '+' || line[0] == '-' {
				text = append(text, line...)
			}
		}
	}
	return ledger.Sum(text)
}

// How says in a word what happened to the file.
func (c Change) How() string {
	switch {
	case c.Before == nil:
		return "added"
	case c.After == nil:
		return "removed"
	}
	return "changed"
}
