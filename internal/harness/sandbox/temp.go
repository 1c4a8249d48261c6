package sandbox

import (
	"os"
	"path/filepath"
	"strings"

	"proctor/internal/project/disk"
)

const (
	tempName   = "tmp"
	tempPrefix = "proctor-"
	// longestTempParent leaves programs 55 of the 104 bytes that a Unix socket's path may have.
	longestTempParent = 30
)

// shortTemp makes the command's TMPDIR where no mount can give it a short path. It is a real folder, since
// some programs resolve links first. The name tmp in Spec.Temp is a link to it, or the folder itself.
func (k *keeper) shortTemp() string {
	if k.Temp == "" {
		return ""
	}
	for _, parent := range []string{k.Env["TMPDIR"], "/tmp", "/var/tmp"} {
		if !filepath.IsAbs(parent) {
			continue
		}
		parent = disk.Resolve(parent)
		if len(parent) > longestTempParent || disk.Within(parent, k.Root) || disk.Within(parent, k.Hide...) {
			continue
		}
		dir, err := os.MkdirTemp(parent, tempPrefix)
		if err != nil {
			continue
		}
		if os.Symlink(dir, filepath.Join(k.Temp, tempName)) == nil {
			return dir
		}
		_ = os.Remove(dir)
	}
	return k.ownTemp(tempName)
}

// RemoveTemp removes the temporary files that a sandbox with this Spec.Temp kept elsewhere.
func RemoveTemp(temp string) {
	dir, _ := os.Readlink(filepath.Join(temp, tempName))
	if number, ok := strings.CutPrefix(filepath.Base(dir), tempPrefix); ok && strings.Trim(number, "0123456789") == "" {
		_ = disk.RemoveAll(dir) // the system clears what is left
	}
}
