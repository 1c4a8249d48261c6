package tree

import (
	"slices"
	"strings"

	"proctor/internal/project/disk"
)

func (l *Listing) search(path string) (int, bool) {
	return slices.BinarySearchFunc(l.files, path, func(f file, p string) int { return strings.Compare(f.path, p) })
}

// Has reports whether a root-relative path is one of the tree's files or folders.
func (l *Listing) Has(path string) bool {
	if _, found := l.search(path); found || l.Walked(path) {
		return true
	}
	i, _ := l.search(path + "/")
	return i < len(l.files) && strings.HasPrefix(l.files[i].path, path+"/")
}

// Walked reports whether a new file in a folder could be part of the tree.
func (l *Listing) Walked(dir string) bool {
	_, walked := l.folders[dir]
	return walked
}

// Files returns the files under the root whose paths start with prefix.
func (l *Listing) Files(prefix string) (paths []string) {
	for i, _ := l.search(prefix); i < len(l.files) && strings.HasPrefix(l.files[i].path, prefix); i++ {
		if f := l.files[i]; f.commit == "" && !strings.HasPrefix(f.path, "../") {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// Stamp is a file's, as it was listed.
func (l *Listing) Stamp(path string) disk.Stamp {
	if i, found := l.search(path); found {
		return l.files[i].stamp
	}
	return disk.Stamp{}
}

// Covers reports whether the snapshot watches a path.
func (s *Snapshot) Covers(path string) bool { return s.watch.covers(path) }

// IsToolOutput reports whether tools make an entry of this name, given those beside it.
func IsToolOutput(name string, siblings []string) bool {
	return isToolFolder(name, siblings) && !strings.HasSuffix(name, ".egg-info") || isToolFile(name)
}
