package guard

import (
	"path"
	"slices"
	"strings"
	"sync"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/integrity"
	"proctor/internal/lang"
	"proctor/internal/lang/kit"
)

const symlink = 0o120000

// A side is the tree as the baseline has it, or as it is now.
type side struct {
	isNow   bool
	files   func() []string // sorted
	version func(file string) *baseline.Version
	// stems says, by a source's name without folder and extension, whether one of that name belongs to the tests.
	stems func() map[string]bool
}

func sidesOf(d *baseline.Difference) (before, after side) {
	changed := map[string]baseline.Change{}
	for _, c := range d.Changes {
		changed[c.Path] = c
	}
	// Where both have the same file, it is quicker to read from the disk than from git.
	versions := map[string]*baseline.Version{}
	unchanged := func(file string) *baseline.Version {
		if v := d.Before(file); v != nil && versions[file] == nil {
			versions[file] = d.Present(file, v.Mode)
		}
		return versions[file]
	}
	before = side{files: sync.OnceValue(d.FilesBefore), version: func(file string) *baseline.Version {
		if c, ok := changed[file]; ok {
			return c.Before
		}
		return unchanged(file)
	}}
	after = side{isNow: true, files: sync.OnceValue(d.Files), version: func(file string) *baseline.Version {
		if c, ok := changed[file]; ok {
			return c.After
		}
		return unchanged(file)
	}}
	before.stems, after.stems = sync.OnceValue(before.listStems), sync.OnceValue(after.listStems)
	return before, after
}

// resolve follows links to a file.
func (s side) resolve(file string) string {
	const most = 8
	for range most {
		v := s.version(file)
		if v == nil || v.Mode != symlink {
			break
		}
		file = path.Join(path.Dir(file), v.Text())
	}
	return file
}

func (s side) text(file string) string { return s.version(s.resolve(file)).Text() }

// named returns the files that a path stands for, as it is or with an extension.
func (s side) named(name string) (files []string) {
	all := s.files()
	first, _ := slices.BinarySearch(all, name)
	for _, file := range all[first:] {
		if !strings.HasPrefix(file, name) {
			break
		}
		if file == name || file == name+path.Ext(file) {
			files = append(files, file)
		}
	}
	return files
}

func (s side) testsIn(dir string, language *kit.Language) map[string]kit.Source {
	tests := map[string]kit.Source{}
	for _, file := range s.files() {
		if strings.HasPrefix(file, dir) || dir == "." {
			if path.Dir(file) == dir && lang.Of(file) == language && integrity.HoldsTests(file) {
				tests[file] = kit.Source{Path: file, Text: s.text(file)}
			}
		}
	}
	return tests
}

func isTest(file string) bool { return integrity.Layout{}.IsTest(file) }

func (s side) listStems() map[string]bool {
	stems := map[string]bool{}
	for _, file := range s.files() {
		if lang.Of(file) != nil || lang.IsTestHelper(file) {
			stems[kit.Stem(file)] = stems[kit.Stem(file)] || isTest(file)
		}
	}
	return stems
}

type roleOf = func(word string) kit.Role

// roles goes by stems, since build files name calc.c as calc.o or calc too.
// A word that the other version of the text has is never new.
func (s side) roles(other side, otherText string) roleOf {
	otherStems := sync.OnceValue(func() []string {
		return strings.FieldsFunc(otherText, func(r rune) bool { return strings.ContainsRune(" \t\n/:;()\"'=,", r) })
	})
	return func(word string) kit.Role {
		word = strings.Trim(word, `"';`)
		if word == "" || word[0] == '-' || strings.Contains(word, "=") {
			return kit.NoFile
		}
		stem := kit.Stem(word)
		test, isHere := s.stems()[stem]
		_, isThere := other.stems()[stem]
		switch {
		case !isHere:
			return kit.NoFile
		case isThere && test:
			return kit.OldTest
		case isThere:
			return kit.OldSource
		case slices.Contains(otherStems(), path.Base(word)):
			return kit.NoFile
		case !test:
			return kit.OnlySource
		case s.isNow:
			return kit.NewTest
		default:
			return kit.NoFile
		}
	}
}
