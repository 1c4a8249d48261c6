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

// edits visits each line that is added or removed, with its number in its own version.
func (c Change) edits(visit func(added bool, line Line)) {
	var before, after int
	for line := range strings.Lines(c.Patch()) {
		switch text := strings.TrimSuffix(line[1:], "\n"); line[0] {
		case '@':
			_, rest, _ := strings.Cut(line, "+")
			_, _ = fmt.Sscanf(line, "@@ -%d", &before)
			_, _ = fmt.Sscanf(rest, "%d", &after)
		case '+':
			visit(true, Line{after, text})
			after++
		case '-':
			visit(false, Line{before, text})
			before++
		case ' ':
			before, after = before+1, after+1
		}
	}
}

// Added returns the lines that are new or edited.
func (c Change) Added() (lines []Line) {
	if !c.IsText() {
		return unmatched(c.Before.Text(), c.After.Text())
	}
	c.edits(func(added bool, line Line) {
		if added {
			lines = append(lines, line)
		}
	})
	return lines
}

// unmatched does without a diff, so that a NUL byte or padding can't hide a file's new lines.
func unmatched(before, after string) (lines []Line) {
	spare, number := map[string]int{}, 0
	for line := range strings.SplitSeq(before, "\n") {
		spare[line]++
	}
	for line := range strings.SplitSeq(after, "\n") {
		if number++; spare[line] > 0 {
			spare[line]--
		} else if line != "" {
			lines = append(lines, Line{number, line})
		}
	}
	return lines
}

// Identity hashes what changes add and remove, and in which blocks, but not on which lines.
// So it survives a rebase onto other edits of the same files.
func Identity(changes ...Change) ledger.Hash {
	var text []byte
	for _, c := range changes {
		text = fmt.Appendf(text, "%q %t %t\n", c.Path, c.Before != nil, c.After != nil)
		if !c.IsText() {
			text = fmt.Appendln(text, ledger.Sum([]byte(c.After.Text())))
			continue
		}
		places := map[bool][]ledger.Hash{false: enclosures(c.Before.Text()), true: enclosures(c.After.Text())}
		c.edits(func(added bool, line Line) { text = fmt.Appendln(text, added, places[added][line.Number], line.Text) })
	}
	return ledger.Sum(text)
}

// enclosures hashes, for each line by its number, the less indented lines that it lies under.
func enclosures(text string) []ledger.Hash {
	type block struct {
		indent int
		hash   ledger.Hash
	}
	open, all := []block{{indent: -1}}, []ledger.Hash{""}
	for line := range strings.SplitSeq(text, "\n") {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if indent == len(line) {
			all = append(all, "")
			continue
		}
		for open[len(open)-1].indent >= indent {
			open = open[:len(open)-1]
		}
		outer := open[len(open)-1].hash
		open, all = append(open, block{indent, ledger.Sum([]byte(string(outer) + line))}), append(all, outer)
	}
	return all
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
