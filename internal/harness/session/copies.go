package session

import (
	"errors"
	"os"
	"path/filepath"

	"proctor/internal/confine/kept"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// KeepTemp saves what the command left among its temporary files. It can be repeated.
func (s *Session) KeepTemp() {
	if s.Scratch != "" {
		s.TempKept, s.tempErr = kept.Temp(s.project, s.Scratch, filepath.Base(s.Dir))
		s.Scratch = ""
	}
}

func (s *Session) settleCopies() error {
	s.KeepTemp()
	files, err := kept.Settle(s.project, filepath.Join(s.Dir, kept.Folder), filepath.Base(s.Dir), s.Commit, s.Tips)
	s.Kept = append([]kept.File{}, files...)
	if len(files) > 0 {
		s.KeptIn = kept.Dir(s.project, filepath.Base(s.Dir))
	}
	var other error
	if s.project.Repo != nil {
		s.Dropped, other = kept.Dropped(s.project, filepath.Base(s.Dir), s.Tips)
	}
	return errors.Join(s.tempErr, err, other)
}

// CopyFolders returns the folders in which sealed sessions keep the other side of a conflict or a violation.
func CopyFolders(p *project.Project) (dirs []string) {
	entries, _ := os.ReadDir(folder(p)) // there may be none
	for _, entry := range entries {
		if dir := filepath.Join(folder(p), entry.Name()); !disk.Exists(filepath.Join(dir, noteFile)) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
