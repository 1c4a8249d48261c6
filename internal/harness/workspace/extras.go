package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"proctor/internal/harness/tree"
	"proctor/internal/project/disk"
)

// Extras say how a mirror differs from the tree. Paths are from the root.
type Extras struct {
	Files        []string // to copy; one with a final slash is an empty folder
	InPlace      []string // too large to copy, so they are shown read-only
	Dependencies []Dependencies
	LeftOut      []string // files and folders of the tree that the mirror must not have
	Unwatched    []string // files of the tree that no evidence is bound to, and that git does not track
	Staged       Overlay  // git's version of the tree's files whose edits are hidden
}

// neverRead is the access time of a copy that no verifier has read. Under relatime, one this old moves at the first read.
var neverRead = time.Unix(1, 0)

func (m *Mirror) copyExtras() error {
	root, err := os.OpenRoot(m.space.project.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	files, inPlace := m.rules.Files, m.rules.InPlace
	for _, o := range m.listing.Omitted() {
		switch {
		case o.Cause == tree.AsGit && o.IsDir:
			inPlace = append(inPlace, o.Path)
		case o.Cause == tree.AsGit || o.Cause == tree.AsRecord: // git would miss it, if a verifier asked
			files = append(files, o.Path)
		}
	}
	for _, rel := range files {
		if strings.HasSuffix(rel, "/") {
			err = errors.Join(err, m.makeFolderAt(rel))
			continue
		}
		err = errors.Join(err, m.copyFile(root, rel, rel, m.began))
		m.watchExtra(rel)
	}
	for _, rel := range m.rules.Unwatched {
		m.watchExtra(rel)
		m.copied[rel] = m.extras[rel]
	}
	for _, rel := range inPlace {
		err = errors.Join(err, m.showInPlace(rel))
	}
	m.seesReads = len(m.rules.Files)+len(m.rules.Unwatched) > 0 && m.space.seesReads()
	return err
}

// watchExtra makes a copy older than the sources, or a build would take it for its own output.
func (m *Mirror) watchExtra(rel string) {
	setTimes(m.abs(rel), neverRead, m.began.Add(-2*time.Second))
	m.extras[rel] = ownStamp(m.abs(rel))
}

func (m *Mirror) showInPlace(rel string) error {
	if err := errors.Join(m.makeParents(rel), disk.RemoveAll(m.abs(rel))); err != nil {
		return err
	}
	if m.View == m.Dir {
		return os.Symlink(m.space.project.Abs(rel), m.abs(rel))
	}
	m.inPlace = append(m.inPlace, rel)
	return nil
}

// MayHaveBeenRead is false only of a copy that is still there, and that no setup or verifier has read.
func (m *Mirror) MayHaveBeenRead(rel string) bool {
	was, isCopy := m.extras[rel]
	if !m.seesReads || !isCopy || !was.IsRegular() || ownStamp(m.abs(rel)).Inode != was.Inode {
		return true
	}
	return wasRead(m.abs(rel))
}

// WasRewritten reports whether a setup or verifier has written or removed a copy.
func (m *Mirror) WasRewritten(rel string) bool {
	was, isCopy := m.extras[rel]
	now := ownStamp(m.abs(rel))
	return isCopy && (now.Inode != was.Inode || now.Mtime != was.Mtime || now.Size != was.Size)
}

func wasRead(file string) bool {
	var status unix.Stat_t
	return unix.Lstat(file, &status) != nil || status.Atim.Nano() != neverRead.UnixNano()
}

// seesReads is false on a file system that is mounted with noatime.
func (w *Workspace) seesReads() bool {
	probe := filepath.Join(w.Dir, "read-probe")
	if os.WriteFile(probe, []byte("x"), 0o600) != nil {
		return false
	}
	defer os.Remove(probe)
	setTimes(probe, neverRead, time.Now())
	if wasRead(probe) {
		return false
	}
	_, err := os.ReadFile(probe)
	return err == nil && wasRead(probe)
}
