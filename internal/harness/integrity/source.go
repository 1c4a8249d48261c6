package integrity

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/harness/baseline"
	"proctor/internal/lang"
	"proctor/internal/lang/kit"
)

// spells reports whether a text has a test's name as a function's or in quotes.
func spells(text, name string) bool {
	return slices.ContainsFunc(spellings(declared(name)), func(spelling string) bool {
		return strings.Contains(text, spelling)
	})
}

func spellings(own string) []string {
	return []string{" " + own + "(", `"` + own + `"`, "'" + own + "'", "`" + own + "`"}
}

// HoldersOf returns the changes whose new version holds a test.
func HoldersOf(name string, changes []baseline.Change) []baseline.Change {
	among := func(holds func(baseline.Change) bool) []baseline.Change {
		return slices.DeleteFunc(slices.Clone(changes), func(c baseline.Change) bool {
			return c.After == nil || !holds(c)
		})
	}
	named := among(func(c baseline.Change) bool {
		return Mentions(name, c.Path) || strings.HasSuffix("/"+c.Path, "/"+leaf(name))
	})
	if len(named) > 0 {
		return named
	}
	changes = among(func(c baseline.Change) bool { return lang.Of(c.Path) != nil && spells(c.After.Text(), name) })
	// Of namesakes, a name that starts with a package means the one in that folder.
	inPackage := among(func(c baseline.Change) bool {
		return strings.HasSuffix(holder(name), "/"+path.Dir(c.Path)+separator)
	})
	if len(inPackage) > 0 {
		return inPackage
	}
	return changes
}

// A source is a test as one version of a file has it. It is zero where that lacks the test.
type source struct {
	text string
	node *kit.Node // nil where the whole file stands for the test
}

func (s source) exists() bool { return s.text != "" }

// same looks past layout and comments where it can, so that a formatter is nobody's author.
func (s source) same(other source) bool {
	if s.node != nil && other.node != nil {
		return s.node.Equal(other.node)
	}
	return s.text == other.text
}

func parsedSource(name, file, text string) source {
	tests, _ := lang.Tests(file, text) // a file that can't be parsed shows no test
	test, found := lang.FindTest(tests, name)
	if !found {
		return source{}
	}
	lineStart := strings.LastIndexByte(text[:test.Node.Start], '\n') + 1
	return source{text[lineStart:test.Node.End], test.Node}
}

// sourceOf returns what finds a test in any version of a file. known is a version that has the test.
// Where no parser finds it there, the whole file stands for it.
func sourceOf(name, file string, known *baseline.Version) func(*baseline.Version) source {
	isParsed := parsedSource(name, file, known.Text()).exists()
	isSpelled := spells(known.Text(), name)
	return func(v *baseline.Version) source {
		text := v.Text()
		if isParsed {
			return parsedSource(name, file, text)
		}
		if isSpelled && !spells(text, name) {
			return source{}
		}
		return source{text: text}
	}
}

// altersSurroundings reports whether a change takes away or rewrites a line that lies outside the file's tests.
func altersSurroundings(c baseline.Change) bool {
	outside := func(v *baseline.Version) *baseline.Version {
		text := v.Text()
		tests, _ := lang.Tests(c.Path, text) // without a parser, all of it is outside
		for _, test := range tests {
			text = strings.Replace(text, test.Node.Source(v.Text()), "", 1)
		}
		return excerpt(text)
	}
	removed := baseline.Change{Before: outside(c.After), After: outside(c.Before)}.Added()
	return slices.ContainsFunc(removed, func(line baseline.Line) bool { return strings.TrimSpace(line.Text) != "" })
}

// Rewrites reports whether the changes bear on a test's own text.
func (s Suite) Rewrites(name string) bool {
	return slices.ContainsFunc(s.holdersBefore(name), func(c baseline.Change) bool {
		source := sourceOf(name, c.Path, c.Before)
		return !source(c.Before).same(source(c.After))
	})
}

// editOf shows what was done to a test: to its own text if that changed, or else to the files that bear on it.
func (s Suite) editOf(name string) string {
	const mostLines = 80
	own := s.holdersBefore(name)
	var edit strings.Builder
	for _, c := range own {
		source := sourceOf(name, c.Path, c.Before)
		part := baseline.Change{Before: excerpt(source(c.Before).text), After: excerpt(source(c.After).text)}
		if c.After == nil {
			part = c // so that the file can be put back
		}
		edit.WriteString(withoutNumbers(c.Path, part.Patch()))
	}
	if edit.Len() == 0 {
		for _, c := range s.bearingOn(s.ownFiles(name)) {
			isAnothers := len(own) == 0 && len(s.Changes) > 1 && HoldsTests(c.Path)
			if c.Before != nil && !isAnothers && strings.Count(edit.String(), "\n") < mostLines {
				edit.WriteString(withoutNumbers(c.Path, c.Patch()))
			}
		}
	}
	lines := slices.Collect(strings.Lines(edit.String()))
	if len(lines) > mostLines {
		lines = append(lines[:mostLines], "...\n")
	}
	return strings.Join(lines, "")
}

// holdersBefore returns the changes whose old version holds a test.
func (s Suite) holdersBefore(name string) []baseline.Change {
	own := HoldersOf(name, reversed(s.Changes))
	return reversed(own)
}

func reversed(changes []baseline.Change) []baseline.Change {
	back := make([]baseline.Change, len(changes))
	for i, c := range changes {
		back[i] = reverse(c)
	}
	return back
}

func reverse(c baseline.Change) baseline.Change {
	return baseline.Change{Path: c.Path, Before: c.After, After: c.Before}
}

func excerpt(text string) *baseline.Version {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return &baseline.Version{Read: func() []byte { return []byte(text) }}
}

// withoutNumbers heads each hunk with its file, since the numbers of an excerpt's lines mean nothing.
func withoutNumbers(file, patch string) string {
	const longestLine = 300
	var text strings.Builder
	for line := range strings.Lines(patch) {
		if strings.HasPrefix(line, "@@") {
			line = "@@ " + file + "\n"
		} else if len(line) > longestLine {
			line = line[:longestLine] + "...\n"
		}
		text.WriteString(strings.ToValidUTF8(line, "?"))
	}
	return text.String()
}

// ShowEdits adds the edit to the first few findings that may block.
func (s Suite) ShowEdits(findings []Finding) {
	const most = 5
	for i, f := range findings[:min(most, len(findings))] {
		if !f.Advisory {
			findings[i].Edit = s.editOf(f.Subject)
		}
	}
}
