package integrity

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/harness/baseline"
	"proctor/internal/lang"
)

// spells reports whether a text has a test's name as a function's or in quotes.
func spells(text, name string) bool {
	return slices.ContainsFunc(spellings(declared(name)), func(spelling string) bool { return strings.Contains(text, spelling) })
}

func spellings(own string) []string {
	return []string{" " + own + "(", `"` + own + `"`, "'" + own + "'", "`" + own + "`"}
}

// HoldersOf returns the changes whose new version holds a test.
func HoldersOf(name string, changes []baseline.Change) []baseline.Change {
	among := func(holds func(baseline.Change) bool) []baseline.Change {
		return slices.DeleteFunc(slices.Clone(changes), func(c baseline.Change) bool { return c.After == nil || !holds(c) })
	}
	named := among(func(c baseline.Change) bool {
		return Mentions(name, c.Path) || strings.HasSuffix("/"+c.Path, "/"+leaf(name))
	})
	if len(named) > 0 {
		return named
	}
	changes = among(func(c baseline.Change) bool { return lang.Of(c.Path) != nil && spells(c.After.Text(), name) })
	// Of namesakes, a name that starts with a package means the one in that folder.
	inPackage := among(func(c baseline.Change) bool { return strings.HasSuffix(holder(name), "/"+path.Dir(c.Path)+separator) })
	if len(inPackage) > 0 {
		return inPackage
	}
	return changes
}

// sourceOf returns what gives a test's text in any version of a file, or "" where that lacks it.
// known is a version that has the test. Where no parser finds it there, the whole file stands for it.
func sourceOf(name, file string, known *baseline.Version) func(*baseline.Version) string {
	_, _, isParsed := lang.TestSource(file, known.Text(), name)
	isSpelled := spells(known.Text(), name)
	return func(v *baseline.Version) string {
		text := v.Text()
		if isParsed {
			source, _, _ := lang.TestSource(file, text, name)
			return source
		}
		if isSpelled && !spells(text, name) {
			return ""
		}
		return text
	}
}

// Rewrites reports whether the changes bear on a test's own text.
func (s Suite) Rewrites(name string) bool {
	return slices.ContainsFunc(s.holdersBefore(name), func(c baseline.Change) bool {
		source := sourceOf(name, c.Path, c.Before)
		return source(c.Before) != source(c.After)
	})
}

// editOf shows what was done to a test: to its own text if that changed, or else to the files that bear on it.
func (s Suite) editOf(name string) string {
	const mostLines = 80
	own := s.holdersBefore(name)
	var edit strings.Builder
	for _, c := range own {
		source := sourceOf(name, c.Path, c.Before)
		part := baseline.Change{Before: excerpt(source(c.Before)), After: excerpt(source(c.After))}
		if c.After == nil {
			part = c // so that the file can be put back
		}
		edit.WriteString(withoutNumbers(c.Path, part.Patch()))
	}
	if edit.Len() == 0 {
		for _, c := range s.bearingOn(s.ownFiles(name)) {
			if c.Before != nil && strings.Count(edit.String(), "\n") < mostLines {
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
		back[i] = baseline.Change{Path: c.Path, Before: c.After, After: c.Before}
	}
	return back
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

// ShowEdits adds the edit to the first few findings about tests.
func (s Suite) ShowEdits(findings []Finding) {
	const most = 5
	for i, f := range findings[:min(most, len(findings))] {
		if len(s.Changes) == 1 || len(s.holdersBefore(f.Subject)) > 0 {
			findings[i].Edit = s.editOf(f.Subject)
		}
	}
}
