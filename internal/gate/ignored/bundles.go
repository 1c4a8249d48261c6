package ignored

import (
	"iter"
	"path"
	"slices"
	"strings"

	"proctor/internal/lang"
	"proctor/internal/project/disk"
)

// holdsBundle reports whether an entry has a file that is put together from the tree's sources, under any name.
// That takes reading them, so a file is looked at only as it is first vouched for.
func (s *survey) holdsBundle(e *entry) bool {
	if s.moment == Verifying || s.past.working {
		return false
	}
	for _, f := range e.files {
		isNew := s.past.Files[f.path].Stamp != f.stamp
		if isNew && lang.Of(f.path) != nil && s.isBundle(f.path) {
			return true
		}
	}
	return false
}

// isBundle is true if most of a file's lines stand in the sources of other folders. People copy their local
// settings from an example and edit them, so its own folder is left out, and a lone source must be in it whole.
func (s *survey) isBundle(file string) bool {
	own, sources := map[string]bool{}, map[string]bool{}
	copied := 0
	for line := range s.linesOf(file) {
		source, found := s.sourceLines(lang.NameOf(file))[line]
		if found && !own[line] && path.Dir(source) != path.Dir(file) {
			copied++
			sources[source] = true
		}
		own[line] = true
	}
	if 2*copied <= len(own) {
		return false
	}
	for source := range sources {
		lacksLine := slices.ContainsFunc(slices.Collect(s.linesOf(source)), func(line string) bool { return !own[line] })
		if lacksLine && len(sources) == 1 {
			return false
		}
	}
	return true
}

// sourceLines gives a file in which each line of a language's sources stands.
func (s *survey) sourceLines(language string) map[string]string {
	if s.lines[language] != nil {
		return s.lines[language]
	}
	lines := map[string]string{}
	for _, file := range s.listing.Files("") {
		if lang.NameOf(file) != language {
			continue
		}
		for line := range s.linesOf(file) {
			lines[line] = file
		}
	}
	s.lines[language] = lines
	return lines
}

// linesOf leaves out the short lines, which all sources share.
func (s *survey) linesOf(file string) iter.Seq[string] {
	const shortest, mebibytes = 12, 4
	return func(yield func(string) bool) {
		content, _ := disk.ReadUpTo(s.Project.Abs(file), mebibytes) // one that can't be read has no lines
		for line := range strings.Lines(string(content)) {
			line = strings.TrimSpace(line)
			if len(line) >= shortest && !yield(line) {
				return
			}
		}
	}
}
