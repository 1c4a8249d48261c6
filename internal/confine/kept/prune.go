package kept

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// OldCopies are those of the project's files that a pruning would delete.
type OldCopies struct {
	Copies    int   `json:"copies"`
	CopyBytes int64 `json:"copies_bytes"`

	doomed []string
}

// FindOld finds the copies that were last made or used before a time. others are more folders of copies.
func FindOld(p *project.Project, before time.Time, others []string) *OldCopies {
	candidates := others
	for _, folder := range []string{keptFolder, versionsFolder, tempFolder} {
		entries, _ := os.ReadDir(p.State(folder)) // there may be none
		for _, entry := range entries {
			candidates = append(candidates, p.State(folder, entry.Name()))
		}
	}
	old := new(OldCopies)
	names := map[uint64]uint64{} // by inode, since content is freed with its last name
	for _, candidate := range candidates {
		if info, err := os.Lstat(candidate); err != nil || !info.ModTime().Before(before) {
			continue
		}
		old.doomed = append(old.doomed, candidate)
		disk.EachFile(candidate, func(rel string, info fs.FileInfo) {
			stat := info.Sys().(*syscall.Stat_t)
			names[stat.Ino]++
			isCopy := rel != indexFile && filepath.Ext(candidate) != PrivateMark
			if isCopy && names[stat.Ino] == uint64(stat.Nlink) { //nolint:unconvert // it is 16 bits on macOS
				old.Copies++
				old.CopyBytes += info.Size()
			}
		})
	}
	return old
}

// Delete removes them for good.
func (old *OldCopies) Delete() error {
	var errs []error
	for _, path := range old.doomed {
		errs = append(errs, disk.RemoveAll(path))
	}
	return errors.Join(errs...)
}
