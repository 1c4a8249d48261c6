package inspect

import (
	"iter"
	"path"
	"slices"
	"strings"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/integrity"
	"proctor/internal/lang"
)

func (l *Look) layout() integrity.Layout {
	return integrity.Layout{Also: l.settings().TestFiles, Exempt: l.settings().Exempt, IsExpected: l.isExpected}
}

// isExpected reports whether a changed file holds expected values.
// The sources are read as they were before the change, which therefore can't disown a file.
func (l *Look) isExpected(file string) bool {
	if l.expected == nil && l.difference != nil {
		old := slices.DeleteFunc(slices.Clone(l.changes), func(c baseline.Change) bool { return c.Before == nil })
		l.expected = l.findExpected(old, l.difference.FilesBefore, l.difference.Before)
	}
	return l.expected[file]
}

// A reader gives the files of one version of the tree.
type reader func(file string) *baseline.Version

// findExpected looks through some changed files, by the sources of one version of the tree.
func (l *Look) findExpected(changes []baseline.Change, files func() []string, read reader) map[string]bool {
	byName := integrity.Layout{Also: l.settings().TestFiles, Exempt: l.settings().Exempt}
	var candidates []string
	for _, c := range changes {
		if lang.MayBeData(c.Path) && !byName.IsTest(c.Path) && !strings.HasPrefix(c.Before.Text(), "#!") {
			candidates = append(candidates, c.Path)
		}
	}
	if len(candidates) == 0 {
		return map[string]bool{}
	}
	var tests, code []string
	holdsCode := map[string]bool{}
	for _, file := range files() {
		switch {
		case lang.Of(file) == nil && !lang.IsTestHelper(file), integrity.IsForeign(file), integrity.IsData(file):
		case byName.IsTest(file):
			tests = append(tests, file)
		default:
			code = append(code, file)
			if lang.SyntaxOf(file).Inline != nil {
				tests = append(tests, file)
			}
			for dir := path.Dir(file); !holdsCode[dir]; dir = path.Dir(dir) {
				holdsCode[dir] = true
			}
		}
	}
	return integrity.ExpectedValues(candidates, integrity.Sources{
		Tests: readSources(tests, func(file string) string {
			if byName.IsTest(file) {
				return read(file).Text()
			}
			inline, _ := splitInline(file, read(file).Text(), candidates)
			return inline
		}),
		Code: readSources(code, func(file string) string {
			_, rest := splitInline(file, read(file).Text(), candidates)
			return rest
		}),
		HoldsCode: func(dir string) bool { return holdsCode[dir] },
	})
}

func readSources(files []string, read func(file string) string) iter.Seq[integrity.Source] {
	return func(yield func(integrity.Source) bool) {
		for _, file := range files {
			if !yield(integrity.Source{Path: file, Text: read(file)}) {
				return
			}
		}
	}
}

// splitInline parts the tests in a source file from its code. It parses only a file that may name a candidate.
func splitInline(file, text string, candidates []string) (tests, code string) {
	mayName := func(candidate string) bool {
		return slices.ContainsFunc(strings.Split(candidate, "/"), func(part string) bool {
			return strings.Contains(text, part)
		})
	}
	if lang.SyntaxOf(file).Inline == nil || !slices.ContainsFunc(candidates, mayName) {
		return "", text
	}
	parts, _ := lang.InlineTests(file, text) // a file that can't be parsed is all code
	code = text
	for _, part := range parts {
		tests += part.Source(text) + "\n"
		code = strings.Replace(code, part.Source(text), "", 1)
	}
	return tests, code
}
