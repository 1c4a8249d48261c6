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

// findExpected looks through some changed files, by the sources of one version of the tree.
func (l *Look) findExpected(changes []baseline.Change, files func() []string, read func(string) *baseline.Version) map[string]bool {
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
			for dir := path.Dir(file); !holdsCode[dir]; dir = path.Dir(dir) {
				holdsCode[dir] = true
			}
		}
	}
	return integrity.ExpectedValues(candidates, integrity.Sources{
		Tests:     readSources(tests, read),
		Code:      readSources(code, read),
		HoldsCode: func(dir string) bool { return holdsCode[dir] },
	})
}

func readSources(files []string, read func(string) *baseline.Version) iter.Seq[integrity.Source] {
	return func(yield func(integrity.Source) bool) {
		for _, file := range files {
			if !yield(integrity.Source{Path: file, Text: read(file).Text()}) {
				return
			}
		}
	}
}
