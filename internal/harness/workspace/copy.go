package workspace

import (
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"proctor/internal/lang"
	"proctor/internal/project/disk"
)

// treeFiles are those that the mirror gets. A tracked file whose folder has become a link is seen through that.
func (m *Mirror) treeFiles() []string {
	leftOut := map[string]bool{}
	for _, rel := range m.rules.LeftOut {
		leftOut[rel] = true
	}
	links := map[string]bool{}
	for _, rel := range m.listing.Links() {
		links[rel] = true
	}
	for _, o := range m.listing.Omitted() {
		links[o.Path] = !o.IsDir
	}
	return slices.DeleteFunc(m.listing.Files(""), func(rel string) bool {
		for dir := path.Dir(rel); dir != "."; dir = path.Dir(dir) {
			if links[dir] || leftOut[dir] {
				return true
			}
		}
		return leftOut[rel]
	})
}

// copyTree gives all files one time, as a fresh clone has, so that no build depends on the order of earlier edits.
func (m *Mirror) copyTree() error {
	// An agent may be at work in the project, so no link is followed out of it.
	root, err := os.OpenRoot(m.space.project.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	m.folders = map[string]bool{}
	for _, rel := range m.treeFiles() {
		was, known := m.copied[rel]
		if known && m.sources[rel] == m.listing.Stamp(rel) && was == ownStamp(m.abs(rel)) {
			continue
		}
		if err := m.copyFile(root, rel, rel, m.began); err != nil {
			return err
		}
		// An installer would take a new time for a new manifest.
		if !m.state.sameKey || !lang.DecidesInstall(rel) {
			setTimes(m.abs(rel), neverRead, m.began)
		}
		m.copied[rel], m.sources[rel] = ownStamp(m.abs(rel)), m.listing.Stamp(rel)
	}
	for _, dir := range m.listing.Submodules() {
		err = errors.Join(err, m.makeFolderAt(dir))
	}
	return err
}

// copyFile leaves a copy that is already right as it is.
func (m *Mirror) copyFile(source *os.Root, name, rel string, mtime time.Time) error {
	if err := m.makeParents(rel); err != nil {
		return err
	}
	to := m.abs(rel)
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
		isAlike := present.Mode() == info.Mode() && present.Size() == info.Size()
		if isAlike && disk.HasContent(to, io.NewSectionReader(f, 0, info.Size())) {
			return nil
		}
		if err := disk.RemoveAll(to); err != nil {
			return err
		}
	}
	return disk.Fill(to, f, info.Mode(), mtime)
}

// makeParents leaves only real folders on the way to rel.
func (m *Mirror) makeParents(rel string) error { return m.makeFolderAt(path.Dir(rel)) }

func (m *Mirror) makeFolderAt(dir string) error {
	dir = path.Clean(dir)
	if dir == "." || m.folders[dir] {
		return nil
	}
	if err := errors.Join(m.makeParents(dir), makeFolder(m.abs(dir))); err != nil {
		return err
	}
	m.folders[dir] = true
	return nil
}

// setTimes follows no link. A file that has gone is noticed by its stamp.
func setTimes(file string, accessed, modified time.Time) {
	times := []unix.Timespec{unix.NsecToTimespec(accessed.UnixNano()), unix.NsecToTimespec(modified.UnixNano())}
	_ = unix.UtimesNanoAt(unix.AT_FDCWD, file, times, unix.AT_SYMLINK_NOFOLLOW)
}

// ownStamp is zero if there is no entry.
func ownStamp(name string) disk.Stamp {
	stamp, _ := disk.OwnStamp(name)
	return stamp
}
