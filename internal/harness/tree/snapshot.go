package tree

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"proctor/internal/ledger"
)

// pathAt is where the path starts in a line of a manifest.
const pathAt = len("100644 ") + 2*sha256.Size + 1

// A Snapshot is the content of the watched files.
type Snapshot struct {
	// Manifest has a line "MODE SHA256 PATH" for each file, sorted by path. MODE
	// is git's, a link's content is its target, and an odd path is quoted.
	Manifest []byte
	Hash     ledger.Hash // of Manifest

	// Content is Hash without the ignore files that are not themselves watched.
	Content     ledger.Hash
	Files       int      // watched
	Unmatched   []string // globs that matched nothing
	Enumeration string

	watch   Watch
	files   []file
	folders map[string]folder
}

// Snapshot hashes the watched files. Any error is an *UnreadableError.
func (l *Listing) Snapshot(w Watch) (*Snapshot, error) {
	for _, problem := range l.unreadable {
		if w.covers(problem.Path) || w.reaches(problem.Path) {
			return nil, problem
		}
	}
	files := w.choose(l.files)
	digests, err := l.tree.digests(files)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Unmatched: w.unmatched(files), Enumeration: l.Enumeration, watch: w, files: files, folders: l.folders}
	size := 0
	for _, f := range files {
		size += pathAt + len(f.path) + 1
	}
	s.Manifest = make([]byte, 0, size)
	var shown [][]byte // the stretches of the manifest between hidden files
	from := 0
	for i, f := range files {
		start := len(s.Manifest)
		s.Manifest = append(hex.AppendEncode(append(s.Manifest, f.mode()...), digests[i][:]), ' ')
		s.Manifest = append(append(s.Manifest, quote(f.path)...), '\n')
		if f.hidden {
			shown, from = append(shown, s.Manifest[from:start]), len(s.Manifest)
		}
	}
	s.Hash, s.Files = ledger.Sum(s.Manifest), len(files)-len(shown)
	if s.Content = s.Hash; len(shown) > 0 {
		s.Content = ledger.Sum(slices.Concat(append(shown, s.Manifest[from:])...))
	}
	return s, nil
}

func (f file) mode() string {
	switch {
	case f.commit != "":
		return "160000 "
	case f.stamp.IsLink():
		return "120000 "
	case f.stamp.Mode&0o100 != 0:
		return "100755 "
	}
	return "100644 "
}

// quote depends on no Unicode table, so a tree's hash outlives upgrades of Go.
func quote(file string) string {
	for _, c := range []byte(file) {
		if c < ' ' || c == '"' || c == 0x7f {
			return strconv.QuoteToASCII(file)
		}
	}
	return file
}

// A Change is one difference between two states of the tree.
type Change struct {
	Path string `json:"path"`
	How  string `json:"how"` // added, removed, changed; after a run also moved, came and went
}

const moved = "moved"

// Describe names the first few changes in one line.
func Describe(changes []Change) string {
	const most = 8
	var names []string
	for _, c := range changes[:min(most, len(changes))] {
		names = append(names, c.Path+" ("+c.How+")")
	}
	if len(changes) > most {
		names = append(names, "and "+strconv.Itoa(len(changes)-most)+" more")
	}
	return strings.Join(names, ", ")
}

// Diff compares two manifests.
func Diff(before, after []byte) []Change {
	parse := func(manifest []byte) map[string]string {
		files := map[string]string{}
		for line := range bytes.Lines(manifest) {
			if len(line) > pathAt {
				files[string(line[pathAt:len(line)-1])] = string(line[:pathAt])
			}
		}
		return files
	}
	return compare(parse(before), parse(after))
}

func compare[V comparable](before, after map[string]V) []Change {
	var changes []Change
	for name, was := range before {
		if now, ok := after[name]; !ok {
			changes = append(changes, Change{name, "removed"})
		} else if now != was {
			changes = append(changes, Change{name, "changed"})
		}
	}
	for name := range after {
		if _, ok := before[name]; !ok {
			changes = append(changes, Change{name, "added"})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

// Settle waits until the clock has left the tick of the newest change, since
// older kernels give all writes within one tick the same ctime.
func (s *Snapshot) Settle() {
	const tick = 20 * time.Millisecond
	var newest int64
	for _, f := range s.files {
		newest = max(newest, f.stamp.Ctime)
	}
	time.Sleep(min(tick, tick-time.Since(time.Unix(0, newest))))
}

// Touched returns what happened to the watched files between the snapshot and
// a later listing, even if their content and mtime were put back.
func (s *Snapshot) Touched(later *Listing) []Change {
	stamps := func(files []file) map[string]file {
		byPath := make(map[string]file, len(files))
		for _, f := range files {
			byPath[quote(f.path)] = file{stamp: f.stamp, commit: f.commit}
		}
		return byPath
	}
	changes := compare(stamps(s.files), stamps(s.watch.choose(later.files)))
	holders := map[string]bool{}
	for _, f := range s.files {
		for dir := path.Dir(f.path); !holders[dir]; dir = path.Dir(dir) {
			holders[dir] = true
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(holders)) {
		if wasMoved(s.folders[dir], later.folders[dir]) {
			changes = append(changes, Change{quote(dir) + "/", moved})
		}
	}
	return changes
}

// wasMoved spots a folder that was renamed away and back, which leaves its
// files' stamps alone. A new name in a folder, such as a cache, moves ctime and
// mtime together; a rename of the folder moves only ctime. So does overlayfs
// when it copies a folder up, but the copy has a new birth time.
func wasMoved(before, after folder) bool {
	return after.stamp.Ctime != before.stamp.Ctime && after.stamp.Ctime != after.stamp.Mtime && after.birth == before.birth
}
