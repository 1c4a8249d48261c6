package kept

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// The temporary files of so many sessions are kept. Those before the newest may take so many bytes.
const (
	mostTemps     = 20
	mostTempBytes = 256 << 20
)

// Temp saves what a command left in the sandbox's private temporary folders, which lie in scratch.
// It returns their new place, or "" if there was no file in them.
func Temp(p *project.Project, scratch, name string) (dir string, err error) {
	dir = p.State(tempFolder, name)
	for _, folder := range []string{"tmp", "var-tmp"} {
		from := disk.Resolve(filepath.Join(scratch, folder))
		if holdsFile(from) {
			err = errors.Join(err, os.MkdirAll(dir, 0o700), move(from, filepath.Join(dir, folder)))
		}
	}
	if err != nil {
		err = fmt.Errorf("not all that the command left in its temporary folders could be kept: %w", err)
	}
	if !disk.Exists(dir) {
		return "", err
	}
	dropOldTemps(p.State(tempFolder))
	return dir, err
}

func holdsFile(dir string) (found bool) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.Type().IsRegular() {
			return nil
		}
		info, err := entry.Info()
		found = err == nil && info.Size() > 0
		if found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

func move(from, to string) (err error) {
	if os.Rename(from, to) == nil {
		return nil
	}
	// The home may be on another file system.
	disk.EachFile(from, func(rel string, info fs.FileInfo) {
		if hasContent(info.Mode()) {
			err = cmp.Or(err, disk.CopyEntry(filepath.Join(from, rel), filepath.Join(to, rel)))
		}
	})
	return err
}

func dropOldTemps(all string) {
	var dirs []fs.FileInfo
	entries, _ := os.ReadDir(all)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			dirs = append(dirs, info)
		}
	}
	slices.SortFunc(dirs, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var bytes int64
	for i := 1; i < len(dirs); i++ {
		dir := filepath.Join(all, dirs[i].Name())
		bytes += disk.Use(dir)
		if i >= mostTemps || bytes > mostTempBytes {
			_ = disk.RemoveAll(dir)
		}
	}
}
