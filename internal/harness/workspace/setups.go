package workspace

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"proctor/internal/lang"
	"proctor/internal/lang/kit"
	"proctor/internal/ledger"
	"proctor/internal/project/disk"
)

// Setup runs one setup, which name tells from the others.
//
// Only folders of dependencies outlast a verification, so a setup that builds does so afresh. But an installer
// may also leave by-products among the sources, as `pip install -e` does, and skip its work the next time.
// Those are put back for as long as it makes nothing.
func (m *Mirror) Setup(name string, run func() error) error {
	before, hadFolders := m.additions()
	if err := run(); err != nil {
		return err
	}
	after, hasFolders := m.additions()
	var made []string
	for rel, stamp := range after {
		if before[rel] != stamp {
			made = append(made, rel)
		}
	}
	store := filepath.Join(m.byProductsDir(), ledger.Sum([]byte(name)).Short())
	installed := slices.ContainsFunc(hasFolders, func(rel string) bool { return !slices.Contains(hadFolders, rel) })
	var err error
	switch {
	case len(made) == 0 && !installed:
		err = m.putBack(store)
	case installed || disk.Exists(store):
		err = m.setAside(store, made)
	}
	if err != nil {
		return m.space.failed(err)
	}
	return nil
}

// KeepDependencies notes the folders that setups have filled, to be used again until the key changes.
func (m *Mirror) KeepDependencies() {
	_, folders := m.additions()
	isFresh := slices.ContainsFunc(folders, func(rel string) bool { return !m.state.keeps(rel) })
	clear(m.state.Kept)
	for _, rel := range folders {
		m.state.Kept[rel] = m.fingerprint(rel)
	}
	if isFresh {
		m.state.Sources = m.installedFrom()
	}
	m.saveState()
}

func (m *Mirror) byProductsDir() string { return filepath.Join(m.space.Dir, "by-products") }

func (m *Mirror) setAside(store string, files []string) error {
	err := disk.RemoveAll(store)
	for _, rel := range files {
		if stamp := ownStamp(m.abs(rel)); stamp.IsRegular() || stamp.IsLink() {
			err = errors.Join(err, disk.CopyEntry(m.abs(rel), filepath.Join(store, rel)))
		}
	}
	return err
}

func (m *Mirror) putBack(store string) error {
	m.folders = map[string]bool{}
	return filepath.WalkDir(store, func(name string, entry fs.DirEntry, _ error) error {
		rel, _ := disk.Below(store, name)
		if entry == nil || entry.IsDir() || m.listing.Has(rel) {
			return nil
		}
		return errors.Join(m.makeParents(rel), disk.RemoveAll(m.abs(rel)), disk.CopyEntry(name, m.abs(rel)))
	})
}

// additions returns the mirror's folders of dependencies, and its other files that are not the tree's, builds and scratch aside.
func (m *Mirror) additions() (files map[string]disk.Stamp, dependencies []string) {
	files = map[string]disk.Stamp{}
	exists := func(rel string) bool { return disk.Exists(m.abs(rel)) }
	_ = filepath.WalkDir(m.Dir, func(name string, entry fs.DirEntry, _ error) error {
		rel, _ := disk.Below(m.Dir, name)
		_, isTrees := m.copied[rel]
		if entry == nil || rel == "" || isTrees {
			return nil
		}
		isBeside := func(name string) bool { return exists(path.Join(path.Dir(rel), name)) }
		product := lang.AlwaysProduct(entry.Name(), isBeside)
		if !m.listing.HasFilesIn(rel) || disk.Within(rel, m.rules.LeftOut...) {
			product = lang.ProductAt(rel, exists)
		}
		switch {
		case m.state.keeps(rel) || product != nil && product.Purpose == kit.Dependencies:
			dependencies = append(dependencies, rel)
		case entry.Name() == ".git" || product != nil && product.Purpose != kit.Metadata:
		case entry.IsDir():
			return nil
		default:
			files[rel] = ownStamp(name)
		}
		return skipBelow(entry)
	})
	return files, dependencies
}
