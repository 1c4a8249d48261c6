package tree

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"proctor/internal/project/disk"
)

func (l *Listing) search(path string) (int, bool) {
	return slices.BinarySearchFunc(l.files, path, func(f file, p string) int { return strings.Compare(f.path, p) })
}

// Has reports whether a root-relative path is one of the tree's files or folders.
func (l *Listing) Has(path string) bool {
	return l.HasFile(path) || l.Walked(path) || l.HasFilesIn(path)
}

// HasFile reports whether a root-relative path is one of the tree's files, or a submodule that is not checked out.
func (l *Listing) HasFile(path string) bool {
	_, found := l.search(path)
	return found
}

// HasFilesIn reports whether a folder holds any of the tree's files, at any depth.
func (l *Listing) HasFilesIn(dir string) bool {
	i, _ := l.search(dir + "/")
	return i < len(l.files) && strings.HasPrefix(l.files[i].path, dir+"/")
}

// Submodules returns those that are not checked out. Git leaves an empty folder for each.
func (l *Listing) Submodules() (dirs []string) {
	for _, f := range l.files {
		if f.commit != "" {
			dirs = append(dirs, f.path)
		}
	}
	return dirs
}

// Links returns the tree's symbolic links.
func (l *Listing) Links() (paths []string) {
	for _, f := range l.files {
		if f.stamp.IsLink() {
			paths = append(paths, f.path)
		}
	}
	return paths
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

// An Entry is one line of a manifest.
type Entry struct {
	Mode      uint32
	Sum, Path string
}

// IsSubmodule reports whether the entry stands for a submodule that is not checked out.
func (e Entry) IsSubmodule() bool { return e.Mode == 0o160000 }

// Entries reads a manifest.
func Entries(manifest []byte) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for line := range strings.Lines(string(manifest)) {
			octal, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
			sum, name, _ := strings.Cut(rest, " ")
			if strings.HasPrefix(name, `"`) {
				name, _ = strconv.Unquote(name)
			}
			if mode, _ := strconv.ParseUint(octal, 8, 32); !yield(Entry{uint32(mode), sum, name}) {
				return
			}
		}
	}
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
