package versions

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"proctor/internal/confine/kept"
	"proctor/internal/harness/tree"
	"proctor/internal/project/disk"
)

// chosenPairs leaves out a file behind the person's ignored link, if restoring the link's target does the same.
func (s *Store) chosenPairs(now, wanted []byte, chosen map[string]bool) []pair {
	pairs := slices.DeleteFunc(changed(now, wanted), func(p pair) bool { return !chosen[p.path()] })
	byPath := map[string]pair{}
	for _, p := range pairs {
		byPath[p.path()] = p
	}
	return slices.DeleteFunc(pairs, func(p pair) bool {
		dir := s.InFoldersPlace(p.path())
		if _, changes := byPath[dir]; dir == "" || changes {
			return false
		} else if link, err := disk.OwnStamp(s.project.Abs(dir)); err != nil || link.Ctime > s.Began.UnixNano() {
			return false
		}
		target, found := byPath[s.resolve(p.path())]
		return found && target != p && target.after.Sum == p.after.Sum
	})
}

func (s *Store) resolve(file string) string {
	target, _ := filepath.Rel(s.project.Root, disk.Resolve(s.project.Abs(file)))
	return target
}

// Lacking returns the chosen files of whose wanted version no good copy is kept.
func (s *Store) Lacking(now, wanted []byte, chosen map[string]bool) (paths []string) {
	for _, p := range s.chosenPairs(now, wanted, chosen) {
		if content, err := s.open(p.after); err != nil {
			paths = append(paths, p.path())
		} else {
			content.Close()
		}
	}
	return paths
}

// Check fails unless there is room for every version that Restore would put back.
func (s *Store) Check(now, wanted []byte, chosen map[string]bool) error {
	pairs, leaving := s.chosenPairs(now, wanted, chosen), map[string]bool{}
	for _, p := range pairs {
		leaving[p.path()] = p.after.Sum == ""
	}
	for _, p := range pairs {
		if p.after.Sum == "" || !s.isFolder(p.path()) {
			continue
		}
		err := fs.WalkDir(s.root.FS(), p.path(), func(file string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() && !leaving[file] {
				err = fmt.Errorf("it holds %s, which is ignored or not the run's; move that away", file)
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("nothing was restored, since the folder %s is in a file's place: %w", p.path(), err)
		}
	}
	return s.checkFolders(wanted, leaving)
}

// checkFolders fails if a link or file that stays has a folder's name, so that restoring would write
// through it, or remove what it leads to. leaving has all the files that will change.
func (s *Store) checkFolders(wanted []byte, leaving map[string]bool) error {
	files := slices.Sorted(maps.Keys(leaving))
	for f := range tree.Entries(withoutAliases(wanted)) {
		files = append(files, f.Path)
	}
	for _, file := range files {
		if dir := s.InFoldersPlace(file); dir != "" && !leaving[dir] {
			if _, changes := leaving[file]; changes || leaving[s.resolve(file)] {
				return fmt.Errorf("nothing was restored, since %s is in the place of the folder that held %s, and is ignored or not the run's; put the folder back", dir, file)
			}
		}
	}
	return nil
}

// InFoldersPlace returns the link or file that stands where one of a file's folders should, if any.
func (s *Store) InFoldersPlace(file string) string {
	for _, dir := range foldersOf(file) {
		if info, err := s.root.Lstat(dir); err != nil {
			break
		} else if !info.IsDir() {
			return dir
		}
	}
	return ""
}

func (s *Store) isFolder(path string) bool {
	info, err := s.root.Lstat(path)
	return err == nil && info.IsDir()
}

// Restore makes the files that differ between two manifests as wanted has them, but only those that are chosen.
// It first copies what it replaces into aside.
func (s *Store) Restore(now, wanted []byte, chosen map[string]bool, aside string) (restored []string, err error) {
	if err := s.Check(now, wanted, chosen); err != nil {
		return nil, err
	}
	pairs := s.chosenPairs(now, wanted, chosen)
	for _, p := range pairs {
		if p.before.Sum == "" {
			if info, err := s.root.Lstat(p.path()); err != nil || info.IsDir() || s.InFoldersPlace(p.path()) != "" {
				continue
			} // else it is ignored by now, and still someone's work
		}
		to := filepath.Join(aside, p.path())
		if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), disk.CopyEntry(s.project.Abs(p.path()), to)); err != nil {
			return nil, fmt.Errorf("cannot restore %s, since it can't be set aside: %w", p.path(), err)
		}
	}
	var errs []error
	for _, removing := range []bool{true, false} { // removals first, since a file may have become a folder
		for _, p := range pairs {
			if (p.after.Sum == "") != removing {
				continue
			} else if err := s.replace(p); err != nil {
				errs = append(errs, fmt.Errorf("cannot restore %s: %w; what was there is in %s", p.path(), err, aside))
			} else {
				restored = append(restored, p.path())
			}
		}
	}
	for _, p := range pairs {
		for dir := filepath.Dir(p.path()); p.after.Sum == "" && dir != "."; dir = filepath.Dir(dir) {
			if !s.isFolder(dir) || s.root.Remove(dir) != nil { // while they are empty
				break
			}
		}
	}
	slices.Sort(restored)
	return restored, errors.Join(errs...)
}

func (s *Store) replace(p pair) error {
	f, denied := p.after, os.FileMode(0) // a private file stays so
	content, err := s.open(f)
	if err != nil {
		return err
	}
	defer content.Close()
	switch info, absent := s.root.Lstat(p.path()); {
	case absent != nil && disk.Exists(s.path(f.Sum+kept.PrivateMark)):
		denied = 0o066
	case absent != nil:
	case !info.IsDir():
		denied, err = ^info.Mode()&0o066, s.root.Remove(p.path())
	case f.Sum != "":
		err = s.removeEmpty(p.path())
	}
	if err != nil || f.Sum == "" {
		return err
	} else if err := s.root.MkdirAll(filepath.Dir(f.Path), 0o777); err != nil {
		return err
	} else if f.Mode == linkMode {
		target, _ := io.ReadAll(content) // it is in memory
		return s.root.Symlink(string(target), f.Path)
	}
	mode := os.FileMode(0o666)
	if f.Mode == programMode {
		mode = 0o777
	}
	return s.write(f.Path, content, mode&^denied)
}

// removeEmpty removes a folder that holds only folders.
func (s *Store) removeEmpty(dir string) error {
	entries, err := fs.ReadDir(s.root.FS(), dir)
	for _, entry := range entries {
		if entry.IsDir() {
			err = errors.Join(err, s.removeEmpty(filepath.Join(dir, entry.Name())))
		}
	}
	return errors.Join(err, s.root.Remove(dir))
}
