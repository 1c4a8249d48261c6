package project

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"proctor/internal/project/config"
	"proctor/internal/project/disk"
)

const approvalsDir = "approvals"

// Approvals is the folder of approvals, which is always the tree's own.
func (p *Project) Approvals() string {
	return filepath.Join(p.Root, filepath.Base(p.Config), approvalsDir)
}

// ConfiguredBy returns the project with its configuration as a commit has it, or nil if that has none.
// The files are put in dir, an empty folder, beside links to the rest of the project.
func (p *Project) ConfiguredBy(commit ObjectID, dir string) (*Project, error) {
	objects := p.Repo.Objects()
	defer objects.Close()
	for _, name := range []string{NativeDir, PshDir} {
		based := *p
		based.Config, based.stand = filepath.Join(dir, name), dir
		err := objects.Walk(commit, path.Join(p.InRepo(), name), func(file string, entry TreeEntry) error {
			if strings.HasPrefix(file, approvalsDir+"/") || !entry.IsBlob() {
				return nil
			} else if entry.Mode&modeKind == modeSymlink {
				return fmt.Errorf("%s/%s is a link, through which a change could replace it; commit the file itself", name, file)
			}
			content, err := objects.Blob(entry.ID, 16*config.MaxBytes)
			if err != nil {
				return err
			}
			return disk.Fill(filepath.Join(based.Config, file), bytes.NewReader(content), 0o600, time.Time{})
		})
		if err != nil {
			return nil, err
		} else if disk.Exists(based.Config) {
			return &based, based.linkRest()
		}
	}
	return nil, nil
}

// linkRest lets a relative path in the configuration lead where it would.
func (p *Project) linkRest() error {
	entries, err := os.ReadDir(p.Root)
	for _, entry := range entries {
		if err == nil && entry.Name() != filepath.Base(p.Config) {
			err = os.Symlink(filepath.Join(p.Root, entry.Name()), filepath.Join(p.stand, entry.Name()))
		}
	}
	return err
}

// ConfigPath is Abs for a file that configures proctor, and so may be a commit's.
func (p *Project) ConfigPath(name string) string {
	if rel, ok := disk.Below(filepath.Join(p.Root, filepath.Base(p.Config)), p.Abs(name)); ok {
		return filepath.Join(p.Config, rel)
	}
	return p.Abs(name)
}
