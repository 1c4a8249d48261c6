package project

import (
	"os"
	"path/filepath"
	"strings"

	"proctor/internal/project/disk"
)

// HooksPath returns the folder that the repository's own core.hooksPath names,
// or "". It reads the file itself, because starting git would slow every exec.
func (r *Repo) HooksPath() (dir string) {
	text, _ := disk.ReadUpTo(filepath.Join(r.CommonDir, "config"), 64)
	for line := range strings.Lines(string(text)) {
		if key, value, ok := strings.Cut(line, "="); ok && strings.EqualFold(strings.TrimSpace(key), "hooksPath") {
			dir = strings.Trim(strings.TrimSpace(value), `"`)
		}
	}
	switch rest, inHome := strings.CutPrefix(dir, "~/"); {
	case dir == "" || dir == os.DevNull:
		return ""
	case inHome:
		dir = filepath.Join(os.Getenv("HOME"), rest)
	case !filepath.IsAbs(dir):
		dir = filepath.Join(r.Top, dir)
	}
	return disk.Resolve(dir)
}
