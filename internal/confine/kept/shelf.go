package kept

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"proctor/internal/project/disk"
)

// A Shelf takes the copies of one session. A nil Shelf takes none. It is not safe for concurrent use.
// Its methods take absolute paths whose links are resolved.
type Shelf struct {
	Root     string // the project's
	Top      string // the repository's, or else the root
	Dir      string
	View     string   // put before a path, it gives one that no mount of the sandbox's affects
	TooLarge []string // from the root; the person was told that these get no copy

	// origins has the path at which a file lay when the session began. It is "" for
	// a file that the agent made, or whose copy is made. A file that is not listed has not moved.
	origins map[string]string
}

func (s *Shelf) origin(path string) string {
	if s == nil {
		return ""
	}
	if origin, known := s.origins[path]; known {
		return origin
	}
	rel, inside := disk.Below(s.Root, path)
	if !inside || InToolsOwn(s.Root, rel) {
		return ""
	}
	return path
}

func (s *Shelf) isTooLarge(origin string) bool {
	rel, _ := disk.Below(s.Root, origin)
	return slices.Contains(s.TooLarge, rel)
}

func (s *Shelf) setOrigin(path, origin string) {
	if s.origins == nil {
		s.origins = map[string]string{}
	}
	s.origins[path] = origin
}

// Spare notes that what is now at path needs no copy, as when the agent has made it.
func (s *Shelf) Spare(path string) {
	if s.origin(path) != "" {
		s.setOrigin(path, "")
	}
}

// Moved notes that a file has another name.
func (s *Shelf) Moved(from, to string) {
	origin := s.origin(from)
	s.Spare(from)
	s.Spare(to)
	if origin != "" {
		s.setOrigin(to, origin)
	}
}

// BeforeChange copies a file that is about to be written, or to get a name where its writes are not seen.
func (s *Shelf) BeforeChange(path string) error {
	origin := s.origin(path)
	if origin == "" || s.isTooLarge(origin) {
		return nil
	}
	if err := s.copy(path, origin); err != nil {
		return err
	}
	s.Spare(path)
	return nil
}

// BeforeRemoval keeps a file that is about to lose its name. That seldom needs a copy, whatever its size.
func (s *Shelf) BeforeRemoval(path string) error {
	origin := s.origin(path)
	if origin == "" || !s.link(path, origin) {
		return s.BeforeChange(path)
	}
	s.Spare(path)
	return nil
}

// BeforeRemovalPastGit is BeforeRemoval for a program other than git. If that removes one of git's own files,
// it may be destroying a repository, so those are kept too.
func (s *Shelf) BeforeRemovalPastGit(path string) error {
	if s == nil {
		return nil
	}
	rel, inside := disk.Below(s.Root, path)
	holder, _, inGit := strings.Cut("./"+rel, "/.git/")
	if !inside || !inGit || InToolsOwn(s.Root, holder) {
		return s.BeforeRemoval(path)
	}
	if s.link(path, path) {
		return nil
	}
	return s.copy(path, path)
}

// Finish copies the files that were only renamed, as far as there is room, so that they can be put back too.
func (s *Shelf) Finish() {
	if s == nil {
		return
	}
	room := int64(mostAhead)
	for _, path := range slices.Sorted(maps.Keys(s.origins)) {
		origin := s.origins[path]
		if origin == "" || origin == path {
			continue
		}
		if info, err := os.Lstat(s.View + path); err == nil && info.Size() <= min(room, Largest) {
			room -= info.Size()
			_ = s.copy(path, origin) // it is still in the project
		}
	}
}

// link keeps the file itself. It does not if the file has another name, by which it could still change.
func (s *Shelf) link(path, origin string) bool {
	info, err := os.Lstat(s.View + path)
	if err != nil || !info.Mode().IsRegular() || info.Sys().(*syscall.Stat_t).Nlink > 1 {
		return false
	}
	return linkInto(s.View+path, s.place(origin)) == nil
}

func linkInto(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return os.Link(from, to)
}

func (s *Shelf) copy(path, origin string) error {
	info, err := os.Lstat(s.View + path)
	if err != nil || !hasContent(info.Mode()) {
		return nil //nolint:nilerr // there is nothing to lose
	}
	err = disk.CopyEntry(s.View+path, s.place(origin))
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		_ = os.Remove(s.place(origin))
		return err
	}
	if info.Mode().IsRegular() {
		return nil
	}
	modified := unix.NsecToTimeval(info.ModTime().UnixNano())
	return unix.Lutimes(s.place(origin), []unix.Timeval{modified, modified})
}

func (s *Shelf) place(origin string) string {
	fromTop, _ := disk.Below(s.Top, origin)
	return s.View + filepath.Join(s.Dir, fromTop)
}

func hasContent(mode fs.FileMode) bool { return mode.IsRegular() || mode&fs.ModeSymlink != 0 }
