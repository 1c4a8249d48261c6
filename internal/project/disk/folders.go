package disk

import (
	"io/fs"
	"os"
	"path/filepath"
)

// EachFile visits all that is no folder beneath dir, in order, by its path from there. It skips what can't be read.
func EachFile(dir string, visit func(rel string, info fs.FileInfo)) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || entry.IsDir() {
			return nil
		}
		rel, _ := Below(dir, path)
		if info, err := entry.Info(); err == nil {
			visit(rel, info)
		}
		return nil
	})
}

// RemoveEmptyFolders removes each folder that holds no file at any depth, dir included.
func RemoveEmptyFolders(dir string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return
	}
	for _, entry := range entries {
		if entry.IsDir() {
			RemoveEmptyFolders(filepath.Join(dir, entry.Name()))
		}
	}
	_ = os.Remove(dir)
}
