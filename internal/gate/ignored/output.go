package ignored

import (
	"path"
	"strings"

	"proctor/internal/harness/tree"
	"proctor/internal/lang"
	"proctor/internal/lang/kit"
)

// sources tells build output by the tree's files that it is named after. Shown to verifiers,
// it would go on passing after its source was broken or deleted.
type sources struct {
	listing *tree.Listing
	stems   map[string][]string // the tree's source files, by stem
}

// explain reports whether an entry is a file like a.o beside a.c, or a folder in which half of the code is named after a source.
func (s *sources) explain(e *entry) bool {
	code, named := 0, 0
	for _, f := range e.files {
		stem := sourceStem(f.path)
		if !isCode(f) || strings.HasPrefix(stem, "__") { // every package has an __init__.py
			continue
		}
		code++
		for _, source := range s.withStem(stem) {
			isOwn := source == e.Path || strings.HasPrefix(source, e.Path+"/")
			if !isOwn && (e.IsDir || path.Dir(source) == path.Dir(f.path)) {
				named++
				break
			}
		}
	}
	return named > 0 && 2*named >= code
}

func (s *sources) withStem(stem string) []string {
	if s.stems == nil {
		s.stems = map[string][]string{}
		for _, file := range s.listing.Files("") {
			if lang.Of(file) != nil {
				s.stems[kit.Stem(file)] = append(s.stems[kit.Stem(file)], file)
			}
		}
	}
	return s.stems[stem]
}

// sourceStem is "a" for a.js, a.d.ts, a.js.map, a.c.o and A$1.class alike.
func sourceStem(file string) string {
	stem := kit.Stem(file)
	for lang.IsCode(stem) || path.Ext(stem) == ".d" {
		stem = kit.Stem(stem)
	}
	stem, _, _ = strings.Cut(stem, "$")
	return stem
}
