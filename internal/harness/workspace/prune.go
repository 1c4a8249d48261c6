package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"proctor/internal/lang"
	"proctor/internal/lang/kit"
	"proctor/internal/project/disk"
)

// prune removes all that earlier runs left, so that a warm mirror gives the verdict of an empty one.
func (m *Mirror) prune() error {
	wanted := map[string]bool{} // whether each is a folder
	for _, rel := range append(m.treeFiles(), m.rules.Files...) {
		rel, isFolder := strings.CutSuffix(rel, "/")
		wanted[rel] = isFolder
		wantParents(wanted, rel)
	}
	for rel := range m.state.Kept {
		wantParents(wanted, rel)
	}
	return m.pruneFolder(".", wanted)
}

func wantParents(wanted map[string]bool, rel string) {
	for dir := path.Dir(rel); dir != "." && !wanted[dir]; dir = path.Dir(dir) {
		wanted[dir] = true
	}
}

func (m *Mirror) pruneFolder(dir string, wanted map[string]bool) error {
	if err := makeFolder(m.abs(dir)); err != nil {
		return err
	}
	entries, err := os.ReadDir(m.abs(dir))
	for _, entry := range entries {
		rel := path.Join(dir, entry.Name())
		isFolder, isWanted := wanted[rel]
		switch {
		case m.state.keeps(rel):
		case isWanted && isFolder && entry.IsDir():
			err = errors.Join(err, m.pruneFolder(rel, wanted))
		case isWanted && !isFolder && !entry.IsDir():
		case !isWanted && m.trim(rel, entry):
		default:
			err = errors.Join(err, disk.RemoveAll(m.abs(rel)))
		}
	}
	return err
}

// trim reports whether an entry is a build folder that now holds only the builds of dependencies.
func (m *Mirror) trim(rel string, entry fs.DirEntry) bool {
	product := lang.ProductAt(rel, m.listing.HasFile)
	if !entry.IsDir() || product == nil || product.Trim == nil {
		return false
	}
	folder, err := os.OpenRoot(m.abs(rel))
	if err != nil {
		return false
	}
	defer folder.Close()
	return product.Trim(folder, m.manifests(product)) == nil
}

// manifests returns the project's files that have the name of the one beside a product.
func (m *Mirror) manifests(product *kit.Product) (contents [][]byte) {
	for _, rel := range m.listing.Files("") {
		if path.Base(rel) == product.Beside {
			contents = append(contents, m.content(rel))
		}
	}
	for rel, laid := range m.rules.Overlay {
		if path.Base(rel) == product.Beside && laid != nil {
			contents = append(contents, laid.Content)
		}
	}
	return contents
}

// content is that of a small file of the project's, or nil.
func (m *Mirror) content(rel string) []byte {
	const mebibytes = 64
	content, _ := disk.ReadUpTo(m.space.project.Abs(rel), mebibytes) // the tree's hash reports it, if it is watched
	return content
}
