package workspace

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"proctor/internal/project/disk"
)

// An Overlay makes a mirror differ from the project, by root-relative path. A nil File is left out.
// The next mirror is the project's copy again.
type Overlay map[string]*File

// A File is content to lay over the mirror.
type File struct {
	Content []byte
	Mode    uint32 // git's, so Content may be a link's target
}

func (m *Mirror) layOver() (err error) {
	paths := slices.Sorted(maps.Keys(m.rules.Overlay))
	for _, rel := range paths {
		if m.rules.Overlay[rel] != nil || !m.isInside(rel) {
			continue
		}
		err = errors.Join(err, disk.RemoveAll(m.abs(rel)))
		for dir := path.Dir(rel); dir != "." && unix.Rmdir(m.abs(dir)) == nil; {
			dir = path.Dir(dir)
		}
	}
	m.folders = map[string]bool{}
	for _, rel := range paths {
		if f := m.rules.Overlay[rel]; f != nil && err == nil {
			err = m.lay(rel, f)
		}
		if m.listing.Has(rel) {
			m.copied[rel], m.sources[rel] = ownStamp(m.abs(rel)), m.listing.Stamp(rel)
		}
	}
	return err
}

func (m *Mirror) lay(rel string, f *File) error {
	to := m.abs(rel)
	if err := m.makeParents(rel); err != nil {
		return err
	}
	defer setTimes(to, neverRead, m.began)
	if disk.HasContent(to, bytes.NewReader(f.Content)) && ownStamp(to).Mode&0o100 == f.Mode&0o100 {
		return nil
	} else if err := disk.RemoveAll(to); err != nil {
		return err
	} else if f.Mode&unix.S_IFMT == unix.S_IFLNK {
		return os.Symlink(string(f.Content), to)
	}
	return disk.Fill(to, bytes.NewReader(f.Content), fs.FileMode(f.Mode&0o111|0o644), m.began)
}

// LaySecret lays files over a mirror whose setups have run. The caller must Scrub it.
func (m *Mirror) LaySecret(o Overlay) error {
	const tick = 20 * time.Millisecond // by which a file's time may lag the clock
	m.began = time.Now()
	m.secretSince, m.rules.Overlay = m.began.UnixNano(), o
	time.Sleep(tick)
	return m.layOver()
}

// Scrub removes the secret files and all that was written after them, so that no later run can read it.
func (m *Mirror) Scrub() error {
	since := m.secretSince
	if since == 0 {
		return nil
	}
	var written []string
	_ = filepath.WalkDir(m.Dir, func(name string, entry fs.DirEntry, _ error) error {
		stamp := ownStamp(name)
		rel, _ := disk.Below(m.Dir, name)
		switch {
		case entry == nil || stamp.Ctime < since:
		case !stamp.IsDir():
			if known, own := m.copied[rel]; !own || known != stamp || m.rules.Overlay[rel] != nil {
				written = append(written, name)
			}
		case rel != "" && !m.listing.Has(rel) && disk.Birth(name) >= since: // a name can carry text too
			written = append(written, name)
			return fs.SkipDir
		default:
			_ = os.Chmod(name, 0o755) // so that it can be listed
		}
		return nil
	})
	var err error
	for _, name := range written {
		err = errors.Join(err, disk.RemoveAll(name))
	}
	return err
}

// Apart returns a second workspace for the same checkout.
func (w *Workspace) Apart() (*Workspace, error) {
	other := *w
	other.Dir = filepath.Join(w.Dir, "apart")
	return &other, os.MkdirAll(other.Dir, 0o700)
}
