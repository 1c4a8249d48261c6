package workspace

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"proctor/internal/project/disk"
)

// Dependencies are a folder of the project's that no setup installs. It is copied once, and again when it changes.
type Dependencies struct {
	Path   string
	Digest string
	Files  []string // from the root, each after its folder; one with a final slash is a folder
}

func (m *Mirror) adoptDependencies() error {
	m.folders = map[string]bool{}
	for _, d := range m.rules.Dependencies {
		if m.state.keeps(d.Path) {
			continue
		}
		if err := m.adopt(d); err != nil {
			return err
		}
		m.state.Kept[d.Path], m.state.Adopted[d.Path] = m.fingerprint(d.Path), d.Digest
	}
	return nil
}

// adopt follows the folder itself if that is a link, but never into proctor's own.
func (m *Mirror) adopt(d Dependencies) error {
	from := disk.Resolve(m.space.project.Abs(d.Path))
	if disk.Holds(from, m.space.Private()...) || disk.Within(from, m.space.Private()...) {
		return nil
	}
	source, err := os.OpenRoot(filepath.Dir(from))
	if err != nil {
		return err
	}
	defer source.Close()
	for _, rel := range d.Files {
		inner := strings.TrimPrefix(rel, d.Path)
		if strings.HasSuffix(rel, "/") {
			err = errors.Join(err, m.makeFolderAt(rel))
			continue
		}
		// Compiled files among the dependencies are checked against their sources' times.
		stamp := ownStamp(from + inner)
		err = errors.Join(err, m.copyFile(source, filepath.Base(from)+inner, rel, time.Unix(0, stamp.Mtime)))
		if stamp.IsRegular() && stamp.Size < 1<<20 && namesTheProject(inner) {
			m.renameProjectIn(rel)
		}
	}
	return err
}

// namesTheProject is true of a virtual environment's scripts and editable installs.
func namesTheProject(inner string) bool {
	return strings.HasPrefix(inner, "/bin/") || strings.HasSuffix(inner, ".pth") || strings.Contains(inner, "/__editable__")
}

func (m *Mirror) renameProjectIn(rel string) {
	root := m.space.project.Root
	text, _ := os.ReadFile(m.abs(rel))
	if m.View != root && bytes.Contains(text, []byte(root)) && !bytes.Contains(text, []byte{0}) {
		_ = os.WriteFile(m.abs(rel), bytes.ReplaceAll(text, []byte(root), []byte(m.View)), 0) // a read-only one stays as it was
	}
}
