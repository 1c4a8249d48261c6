package propose

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// The contract is written by hand, since an encoder cannot place comments and blank
// lines as a reader wants them. Every outside string passes through scalar or printable.

const lineWidth = 110

// fields is a mapping whose values are already YAML.
type fields [][2]string

func (f fields) String() string {
	pairs := make([]string, len(f))
	for i, field := range f {
		pairs[i] = field[0] + ": " + field[1]
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

// scalar spells a string so that YAML reads back the same string, also inside [] or {}.
func scalar(text string) string {
	word := strings.TrimLeft(text, "-./")
	plain := word != "" && unicode.IsLetter(rune(word[0])) && !strings.HasPrefix(text, "---") &&
		!strings.HasPrefix(text, "...") && !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-./_=+", r)
	})
	keywords := []string{"true", "false", "null", "yes", "no", "on", "off", "y", "n", "inf", "nan"}
	switch {
	case text == "./..." || text == "." || plain && !slices.Contains(keywords, strings.ToLower(word)):
		return text
	case strings.Contains(text, `"`) && !strings.Contains(text, "'") && text == printable(text):
		return "'" + text + "'"
	}
	return strconv.Quote(text) // YAML's escapes include all of Go's.
}

// printable replaces what could end a comment or drive a terminal with its escape.
func printable(text string) string {
	if quoted := strconv.Quote(text); strings.ContainsFunc(text, func(r rune) bool {
		return !strconv.IsPrint(r) || r == unicode.ReplacementChar
	}) {
		return quoted[1 : len(quoted)-1]
	}
	return text
}

func sequence(items []string) string {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = scalar(item)
	}
	return "[" + strings.Join(spelled, ", ") + "]"
}

type yamlWriter struct{ strings.Builder }

// line writes one line, indented by depth steps.
func (w *yamlWriter) line(depth int, format string, args ...any) {
	fmt.Fprintf(&w.Builder, strings.Repeat("  ", depth)+format+"\n", args...)
}

// list writes the items after head: on its line if they fit, and otherwise one a line.
func (w *yamlWriter) list(depth int, head string, items []string) {
	if len(items) == 0 {
		return
	}
	isScript := func(item string) bool { return strings.Contains(item, "\n") }
	if flow := sequence(items); 2*depth+len(head)+len(flow) < lineWidth && !slices.ContainsFunc(items, isScript) {
		w.line(depth, "%s %s", head, flow)
		return
	}
	w.line(depth, "%s", head)
	for _, item := range items {
		lines := strings.Split(item, "\n")
		if len(lines) == 1 || slices.ContainsFunc(lines, func(line string) bool {
			return line == "" || line != strings.TrimSpace(printable(line))
		}) {
			w.line(depth+1, "- %s", scalar(item))
			continue
		}
		w.line(depth+1, "- |-")
		for _, line := range lines {
			w.line(depth+2, "%s", line)
		}
	}
}
