package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"proctor/internal/project/disk"
)

// copyTreeFiles copies the tree's files whose paths start with prefix.
func (m *Mirror) copyTreeFiles(prefix string) error {
	root, err := os.OpenRoot(m.space.project.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, rel := range m.listing.Files(prefix) {
		now := ownStamp(filepath.Join(m.Dir, rel))
		if was, known := m.copied[rel]; known && was.from == m.listing.Stamp(rel) && was.to == now {
			continue
		}
		if err := errors.Join(m.makeParents(rel), m.copyTreeFile(root, rel, rel)); err != nil {
			return err
		}
	}
	return nil
}

// copyTreeFile gives a file that changed a new time, whatever the project's says, so that no build takes it for old.
func (m *Mirror) copyTreeFile(source *os.Root, name, rel string) error {
	to := filepath.Join(m.Dir, rel)
	err := m.copyIfDifferent(source, name, to, m.began)
	stamp := ownStamp(to)
	m.copied[rel] = copied{m.listing.Stamp(rel), stamp}
	return err
}

func (m *Mirror) copyIgnored(source *os.Root, rel string, info fs.FileInfo, built bool) error {
	to := filepath.Join(m.Dir, rel)
	stamp := ownStamp(filepath.Join(m.space.project.Root, rel))
	if _, err := os.Lstat(to); err == nil && built && stamp.Ctime < m.state.Synced {
		return nil // the verifiers' own build is newer
	}
	if built && m.rules.AgentWrote(stamp.Ctime) {
		return nil // a build would take it for its own, even once the project's is gone
	}
	// Never newer than the sources, or a build would take a planted output for its own.
	mtime := info.ModTime()
	if old := m.began.Add(-2 * time.Second); mtime.After(old) {
		mtime = old
	}
	return m.copyIfDifferent(source, path.Base(rel), to, mtime)
}

func (m *Mirror) copyIfDifferent(source *os.Root, name, to string, mtime time.Time) error {
	if target, err := source.Readlink(name); err == nil {
		if present, _ := os.Readlink(to); present == target {
			return nil
		}
		return errors.Join(disk.RemoveAll(to), os.Symlink(target, to))
	}
	f, info, err := disk.Regular(source.OpenFile(name, os.O_RDONLY|unix.O_NONBLOCK, 0))
	if err != nil {
		return disk.RemoveAll(to) // the tree's hash reports it, if it is watched
	}
	defer f.Close()
	if present, err := os.Lstat(to); err == nil {
		if present.Mode() == info.Mode() && present.Size() == info.Size() && disk.HasContent(to, io.NewSectionReader(f, 0, info.Size())) {
			return nil
		} else if err := disk.RemoveAll(to); err != nil {
			return err
		}
	}
	return disk.Fill(to, f, info.Mode(), mtime)
}

// makeParents leaves only real folders on the way to rel.
func (m *Mirror) makeParents(rel string) (err error) {
	dir := m.Dir
	for name := range strings.SplitSeq(path.Dir(rel), "/") {
		dir = filepath.Join(dir, name)
		err = errors.Join(err, makeFolder(dir))
	}
	return err
}

// ownStamp is zero if there is no entry.
func ownStamp(name string) disk.Stamp {
	stamp, _ := disk.OwnStamp(name)
	return stamp
}
