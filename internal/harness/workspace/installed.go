package workspace

import (
	"io/fs"
	"path"
	"path/filepath"

	"proctor/internal/lang"
	"proctor/internal/ledger"
)

// installedFrom returns the tree's files that a fresh install has built into the dependencies, each with its hash.
// Examples are a schema from which a client is generated, and a local package that is copied. An installer
// does not look at those again, so the dependencies must go when one of them changes.
func (m *Mirror) installedFrom() map[string]ledger.Hash {
	var read []string
	if m.space.seesReads() {
		for rel, stamp := range m.copied {
			if stamp.IsRegular() && !lang.DecidesInstall(rel) && wasRead(m.abs(rel)) {
				read = append(read, rel)
			}
		}
	}
	if len(read) == 0 {
		return nil
	}
	// Some installers ask git for a version, which reads every file; or read a version and a description.
	const few = 20
	readsAll := len(read) > few && 2*len(read) > len(m.copied)
	installed := m.installedFiles()
	sums := map[string]ledger.Hash{}
	for _, rel := range read {
		isCopied := installed[namesake{path.Base(rel), m.copied[rel].Size}]
		isIncidental := readsAll || lang.IsCode(rel) || path.Ext(rel) == ".md" || path.Ext(rel) == ".rst"
		if isCopied || !isIncidental {
			sums[rel] = m.sumAsLaid(rel)
		}
	}
	return sums
}

// A namesake stands for the files that may be copies of each other.
type namesake struct {
	name string
	size int64
}

func (m *Mirror) installedFiles() map[namesake]bool {
	files := map[namesake]bool{}
	for rel := range m.state.Kept {
		_ = filepath.WalkDir(m.abs(rel), func(name string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.Type().IsRegular() {
				files[namesake{entry.Name(), ownStamp(name).Size}] = true
			}
			return nil
		})
	}
	return files
}

// contentAsLaid is a file's as verifiers get it. It reports whether there is such a file.
func (m *Mirror) contentAsLaid(rel string) ([]byte, bool) {
	laid, isOverlaid := m.rules.Overlay[rel]
	switch {
	case laid != nil:
		return laid.Content, true
	case isOverlaid || !m.listing.HasFile(rel):
		return nil, false
	}
	return m.content(rel), true
}

// sumAsLaid is "" for no file.
func (m *Mirror) sumAsLaid(rel string) ledger.Hash {
	if content, exists := m.contentAsLaid(rel); exists {
		return ledger.Sum(content)
	}
	return ""
}
