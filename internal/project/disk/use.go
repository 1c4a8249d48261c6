package disk

import (
	"io/fs"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// Use returns the bytes that a folder takes on the disk, without the folders in apart.
// A file with several names counts once, and what can't be read counts for nothing.
func Use(dir string, apart ...string) (bytes int64) {
	const block = 512
	seen := map[uint64]bool{}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		var status unix.Stat_t
		switch {
		case entry != nil && entry.IsDir() && slices.Contains(apart, name):
			return fs.SkipDir
		case err == nil && unix.Lstat(name, &status) == nil && !seen[status.Ino]:
			bytes += status.Blocks * block
			if status.Nlink > 1 {
				seen[status.Ino] = true
			}
		}
		return nil
	})
	return bytes
}
