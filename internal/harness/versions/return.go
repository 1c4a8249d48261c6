package versions

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"proctor/internal/confine/kept"
	"proctor/internal/project/disk"
)

// Return puts a kept file back, and reports whether that changed anything. It first copies what is there into aside.
func (s *Store) Return(f kept.File, aside string) (changed bool, err error) {
	path := s.project.Abs(f.Path)
	if !filepath.IsLocal(f.Path) {
		return false, fmt.Errorf("%s is not restored, since it lies outside the project; its copy is %s", f.Path, f.Kept)
	}
	if dir := s.InFoldersPlace(f.Path); dir != "" {
		return false, fmt.Errorf("cannot restore %s, since %s is no folder; its copy is %s", f.Path, dir, f.Kept)
	}
	if isSame(path, f.Kept) {
		return false, nil
	}
	if s.isFolder(f.Path) {
		err = s.removeEmpty(f.Path)
	} else if err = disk.CopyEntry(path, filepath.Join(aside, f.Path)); err == nil {
		err = s.root.Remove(f.Path)
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = s.fillFrom(f)
	}
	if err != nil {
		return false, fmt.Errorf("cannot restore %s: %w; its copy is %s", f.Path, err, f.Kept)
	}
	return true, nil
}

func isSame(path, copied string) bool {
	if target, err := os.Readlink(copied); err == nil {
		now, _ := os.Readlink(path)
		return now == target
	}
	content, err := os.Open(copied)
	if err != nil {
		return false
	}
	defer content.Close()
	return disk.HasContent(path, content)
}

func (s *Store) fillFrom(f kept.File) error {
	if err := s.root.MkdirAll(filepath.Dir(f.Path), 0o777); err != nil {
		return err
	}
	if target, err := os.Readlink(f.Kept); err == nil {
		return s.root.Symlink(target, f.Path)
	}
	content, err := os.Open(f.Kept)
	if err != nil {
		return err
	}
	defer content.Close()
	if err := s.write(f.Path, content, f.Mode.Perm()); err != nil {
		return err
	}
	return s.root.Chtimes(f.Path, f.Modified, f.Modified)
}

func (s *Store) write(file string, content io.Reader, mode fs.FileMode) error {
	to, err := s.root.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, content)
	return errors.Join(err, to.Close())
}
