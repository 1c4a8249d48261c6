package revert

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"proctor/internal/harness/sandbox/aside"
	"proctor/internal/project/disk"
)

// A restoration is one comparison of a snapshot with what is there now.
type restoration struct {
	*Snapshot
	journal *aside.Journal
	now     map[string]entry
	modes   map[string]fs.FileMode // folders get theirs last, since a read-only one can't be refilled
	needed  map[string]bool        // the copies that outlast the session
}

// Restore puts back what may not be written, if mayRevert agrees. Nothing may be writing.
func (s *Snapshot) Restore(journal *aside.Journal, mayRevert func(paths []string) bool) error {
	r := restoration{s, journal, nil, map[string]fs.FileMode{}, map[string]bool{}}
	r.openFolders()
	r.now = s.list()
	r.leaveGit()
	r.leaveCheckedOut()
	r.leaveUnless(mayRevert)
	errs := []error{r.undoRenames()}
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(r.now))) {
		if e := r.now[path]; !e.rule.Allows() && !r.isUnchanged(path) {
			errs = append(errs, r.remove(path, e))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(s.entries)) {
		if e := s.entries[path]; !e.rule.Allows() {
			errs = append(errs, r.putBack(path, e))
		}
	}
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(r.modes))) {
		errs = append(errs, os.Chmod(dir, r.modes[dir]))
	}
	err := errors.Join(errs...)
	r.dropCopies(err != nil)
	if err != nil {
		return fmt.Errorf("some forbidden writes could not be reverted; look at `git status`, and find the originals in %s: %w", s.dir, err)
	}
	return nil
}

// dropCopies spares those that an event names and, after a failure, each whose file is not as it was.
func (r restoration) dropCopies(hasFailed bool) {
	for path, e := range r.entries {
		if hasFailed && e.copy != "" && !r.hasOriginalContent(path, e) {
			r.needed[e.copy] = true
		}
	}
	dir := r.view + r.dir
	disk.EachFile(dir, func(name string, _ fs.FileInfo) {
		if !r.needed[name] {
			_ = r.copies.Remove(name) // `ledger prune` takes what is left
		}
	})
	disk.RemoveEmptyFolders(dir)
}

// openFolders undoes a mode that would keep a folder's content from being checked.
func (r restoration) openFolders() {
	for _, place := range r.places {
		_ = filepath.WalkDir(place, func(path string, d fs.DirEntry, _ error) error {
			if d == nil || !d.IsDir() {
				return nil
			}
			if info, err := d.Info(); err == nil && info.Mode()&0o700 != 0o700 && uint32(info.Mode().Perm()) != r.entries[path].Mode&0o777 {
				_ = os.Chmod(path, info.Mode()|0o700)
			}
			return nil
		})
	}
}

// openParent makes the folder that holds path writable until the end.
func (r restoration) openParent(path string) {
	dir := filepath.Dir(path)
	if info, err := os.Lstat(dir); err == nil && info.IsDir() && info.Mode()&0o700 != 0o700 && os.Chmod(dir, info.Mode()|0o700) == nil {
		if _, known := r.modes[dir]; !known {
			r.modes[dir] = info.Mode()
		}
	}
}

func (r restoration) isUnchanged(path string) bool {
	was, existed := r.entries[path]
	now, exists := r.now[path]
	switch {
	case !existed || !exists || was.Mode&unix.S_IFMT != now.Mode&unix.S_IFMT:
		return false
	case !was.IsRegular():
		return was.link == now.link
	case was.Stamp == now.Stamp:
		return true
	case was.copy == "":
		return was.Inode == now.Inode && was.Mtime == now.Mtime && was.Size == now.Size && was.Mode == now.Mode
	}
	return was.Mode == now.Mode && r.hasOriginalContent(path, was)
}

func (r restoration) hasOriginalContent(path string, was entry) bool {
	original, err := r.copies.Open(was.copy)
	if err != nil {
		return false
	}
	defer original.Close()
	return disk.HasContent(path, original)
}

// undoRenames moves back each file that crossed the boundary, in either direction.
func (r restoration) undoRenames() (err error) {
	type identity struct {
		inode uint64
		birth int64
	}
	gone := map[identity]string{}
	for path, e := range r.entries {
		if _, there := r.now[path]; !there && e.IsRegular() && !r.isGitsState(path) {
			gone[identity{e.Inode, e.birth}] = path
		}
	}
	for _, path := range slices.Sorted(maps.Keys(r.now)) {
		e := r.now[path]
		origin, moved := gone[identity{e.Inode, e.birth}]
		was := r.entries[origin]
		if !moved || !e.IsRegular() || r.isGitsState(path) || e.rule.Allows() == was.rule.Allows() || e.birth == 0 && e.Mtime != was.Mtime {
			continue
		}
		forbidden, rule := path, e.rule
		if rule.Allows() {
			forbidden, rule = origin, was.rule
		}
		problem := r.keep(path, aside.Event{Path: forbidden, Act: "rename", Rule: rule.Name})
		if problem == nil {
			problem = r.makeWay(origin)
		}
		if problem == nil {
			r.openParent(path)
			problem = os.Rename(path, origin)
		}
		if err = errors.Join(err, problem); problem == nil {
			e.rule = was.rule
			delete(r.now, path)
			r.now[origin] = e
		}
	}
	return err
}

// keep notes a violation, with a copy of what is at path.
func (r restoration) keep(path string, e aside.Event) error {
	e.Kind, e.Path = aside.Violation, r.policy.Show(e.Path)
	if target, err := os.Readlink(path); err == nil {
		e.Note = "it was a link to " + target
		r.journal.Note(e)
		return nil
	}
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		r.journal.Note(e)
		return nil //nolint:nilerr // there is no content to lose
	} else if info.Mode()&0o400 == 0 {
		_ = os.Chmod(path, info.Mode()|0o400)
	}
	f, _, err := disk.OpenRegular(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return r.journal.Keep(e, f)
}

func (r restoration) remove(path string, e entry) error {
	was, existed := r.entries[path]
	event := aside.Event{Path: path, Act: map[bool]string{true: "write", false: "create"}[existed], Rule: e.rule.Name}
	if existed && was.IsRegular() && was.copy == "" && !was.rule.Allows() {
		event.Note = "not reverted, since there was no copy; install or build it again"
		return r.keep(path, event)
	}
	if err := r.keep(path, event); err != nil {
		return err
	}
	delete(r.now, path)
	r.openParent(path)
	if err := os.Remove(path); err == nil {
		delete(r.modes, path)
	} else if !e.IsDir() { // a folder stays for the allowed files in it
		return err
	}
	return nil
}

// makeWay makes the folders above path, in place of whatever else has their names.
func (r restoration) makeWay(path string) error {
	dir := filepath.Dir(path)
	defer r.openParent(path)
	if !disk.Within(dir, r.places...) || dir == r.policy.Root {
		return os.MkdirAll(dir, 0o755)
	} else if err := r.makeWay(dir); err != nil {
		return err
	}
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		return nil
	} else if err == nil {
		if err := errors.Join(r.keep(dir, aside.Event{Path: dir, Act: "create", Rule: r.entries[path].rule.Name}), os.Remove(dir)); err != nil {
			return err
		}
	}
	return os.Mkdir(dir, 0o755)
}

func (r restoration) putBack(path string, was entry) error {
	mode, event := fs.FileMode(was.Mode&0o777), aside.Event{Kind: aside.Violation, Path: r.policy.Show(path), Act: "remove", Rule: was.rule.Name}
	if now, there := r.now[path]; there && was.IsDir() && now.IsDir() && now.Mode != was.Mode {
		event.Act = "chmod"
		r.journal.Note(event)
		r.modes[path] = mode
		return nil
	} else if there {
		return nil
	}
	if !was.IsDir() && !was.IsLink() && was.copy == "" {
		event.Note = "not reverted, since there was no copy"
		r.journal.Note(event)
		return nil
	}
	if !r.journal.Has(event.Path) {
		r.journal.Note(event)
	}
	if err := r.makeWay(path); err != nil {
		return err
	}
	switch {
	case was.IsDir():
		if err := os.MkdirAll(path, 0o700); err != nil {
			return err
		}
		r.modes[path] = mode
		return nil
	case was.IsLink():
		return os.Symlink(was.link, path)
	}
	original, err := r.copies.Open(was.copy)
	if err != nil {
		return err
	}
	defer original.Close()
	return disk.Fill(path, original, mode, time.Unix(0, was.Mtime))
}
