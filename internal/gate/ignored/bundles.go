package ignored

import (
	"iter"
	"path"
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

// isBundle is true if most of a file's lines stand in the sources of other folders.
// Its own folder is left out, since people copy their local settings from an example beside them.
func (s *survey) isBundle(file string) bool {
	own, copied := 0, 0
	for line := range s.linesOf(file) {
		own++
		dir, found := s.sourceLines(lang.NameOf(file))[line]
		if found && dir != path.Dir(file) {
			copied++
		}
	}
	return 2*copied > own
}

// sourceLines gives a folder in which each line of a language's sources stands.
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
			lines[line] = path.Dir(file)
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
