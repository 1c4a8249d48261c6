package workspace

import (
	"io/fs"
	"path/filepath"
	"strings"
)

// hidesCache reports whether an ignored entry may hold a result that a tool would repeat unchecked.
// A folder like .cache may hold data too, so it is hidden only once a confined agent has written in it.
func (m *Mirror) hidesCache(rel string, info fs.FileInfo) (hides bool) {
	switch name := strings.ToLower(info.Name()); {
	case strings.HasSuffix(name, ".tsbuildinfo"):
		return true
	case !strings.HasPrefix(name, ".") || !strings.HasSuffix(name, "cache"):
		return false
	case info.Mode().IsRegular() || strings.HasSuffix(name, "_cache"):
		return true
	}
	_ = filepath.WalkDir(filepath.Join(m.space.project.Root, rel), func(file string, _ fs.DirEntry, _ error) error {
		if hides = m.rules.AgentWrote(ownStamp(file).Ctime); hides {
			m.Warnings = append(m.Warnings, "an agent wrote in the cache "+rel+", so verifiers don't see it. If they need it, have a person run `proctor approve dependencies`")
			return fs.SkipAll
		}
		return nil
	})
	return hides
}
