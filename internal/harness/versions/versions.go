// Package versions keeps what the tree's files held around each attempt of a run, so that
// the attempt can be shown as a patch and brought back.
//
// The ledger seals the manifests. A file's content comes from git if a commit has it, and
// otherwise from a copy in proctor's home. Either is checked against the manifest.
package versions

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/tree"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

const (
	largestFile = 256 << 20
	linkMode    = 0o120000
	programMode = 0o100755
)

// A Store is one checkout's. It must be closed.
type Store struct {
	project   *project.Project
	root      *os.Root
	committed map[string]project.ObjectID // by SHA-256
	objects   *project.Objects
}

// Open takes the commit whose files need no copy, or "".
func Open(p *project.Project, l *ledger.Ledger, commit project.ObjectID) (*Store, error) {
	root, err := os.OpenRoot(p.Root)
	s := &Store{project: p, root: root}
	if err == nil && commit != "" && p.Repo != nil {
		// Without the commit, more is copied.
		s.committed, _ = baseline.Chooser{Project: p, Ledger: l}.Contents(commit)
		s.objects = p.Repo.Objects()
	}
	return s, err
}

// Close ends the git process.
func (s *Store) Close() {
	if s.root.Close(); s.objects != nil {
		s.objects.Close()
	}
}

func (s *Store) path(sum string) string { return s.project.State("versions", sum) }

// Keep copies what only the tree has. A file that is too large, or has changed again, is left out.
func (s *Store) Keep(manifest []byte) error {
	for f := range tree.Entries(manifest) {
		if !isOurs(f) || s.committed[f.Sum] != "" || disk.Exists(s.path(f.Sum)) {
			continue
		} else if content, err := s.present(f); err == nil {
			if err := s.save(f.Sum, content); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Store) save(sum string, content []byte) error {
	if err := disk.WriteFile(s.path(sum), content, 0o600); err != nil {
		return fmt.Errorf("cannot keep a copy of a changed file: %w; free some space", err)
	}
	return nil
}

func isOurs(f tree.Entry) bool { return !f.IsSubmodule() && !strings.HasPrefix(f.Path, "../") }

func (s *Store) present(f tree.Entry) (content []byte, err error) {
	if f.Mode == linkMode {
		target, err := s.root.Readlink(f.Path)
		return checked(f, []byte(target), err)
	}
	file, _, err := disk.Regular(s.root.OpenFile(f.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err = io.ReadAll(io.LimitReader(file, largestFile))
	return checked(f, content, err)
}

func checked(f tree.Entry, content []byte, err error) ([]byte, error) {
	if err == nil && ledger.Sum(content).Hex() != f.Sum {
		err = errors.New("its content is not what was sealed")
	}
	return content, err
}

// read is nil for no file.
func (s *Store) read(f tree.Entry) ([]byte, error) {
	if f.Sum == "" {
		return nil, nil
	}
	content, err := os.ReadFile(s.path(f.Sum))
	if id := s.committed[f.Sum]; err != nil && id != "" {
		content, err = s.objects.Blob(id, largestFile)
	}
	return checked(f, content, err)
}

type pair struct{ before, after tree.Entry }

func (p pair) path() string { return max(p.before.Path, p.after.Path) }

func changed(before, after []byte) (pairs []pair) {
	index := func(manifest []byte) map[string]tree.Entry {
		byPath := map[string]tree.Entry{}
		for f := range tree.Entries(manifest) {
			if isOurs(f) {
				byPath[f.Path] = f
			}
		}
		return byPath
	}
	was, is := index(before), index(after)
	for _, path := range Paths(before, after) {
		if p := (pair{was[path], is[path]}); p.before != p.after {
			pairs = append(pairs, p)
		}
	}
	return pairs
}

// Paths names the files that differ between two manifests, without the quotes that a manifest puts around an odd name.
func Paths(before, after []byte) (paths []string) {
	for _, c := range tree.Diff(before, after) {
		if strings.HasPrefix(c.Path, `"`) {
			c.Path, _ = strconv.Unquote(c.Path)
		}
		paths = append(paths, c.Path)
	}
	return paths
}

// Check fails unless it has every version that Restore would need.
func (s *Store) Check(now, wanted []byte, chosen map[string]bool) error {
	for _, p := range changed(now, wanted) {
		if !chosen[p.path()] {
			continue
		} else if _, err := s.read(p.after); err != nil {
			return fmt.Errorf("nothing was restored, since no good copy of %s is kept: %w", p.path(), err)
		}
	}
	return nil
}

// Restore makes the files that differ between two manifests as wanted has them, but only those that are chosen.
// It first copies what it replaces into aside, and changes nothing unless it has every version.
func (s *Store) Restore(now, wanted []byte, chosen map[string]bool, aside string) (restored []string, err error) {
	if err := s.Check(now, wanted, chosen); err != nil {
		return nil, err
	}
	var pairs []pair
	for _, p := range changed(now, wanted) {
		if !chosen[p.path()] {
			continue
		}
		if pairs = append(pairs, p); p.before.Sum == "" {
			if info, err := s.root.Lstat(p.path()); err != nil || info.IsDir() {
				continue
			} // else it is ignored by now, and still someone's work
		}
		to := filepath.Join(aside, p.path())
		if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), disk.CopyEntry(s.project.Abs(p.path()), to)); err != nil {
			return nil, fmt.Errorf("cannot restore %s, since it can't be set aside: %w", p.path(), err)
		}
	}
	denied := map[string]os.FileMode{} // a private file stays so
	for _, p := range pairs {          // first, since a file may have become a folder
		if info, err := s.root.Lstat(p.path()); err == nil && !info.IsDir() {
			denied[p.path()] = ^info.Mode() & 0o066
			err = s.root.Remove(p.path())
			for dir := filepath.Dir(p.path()); err == nil && dir != "."; dir = filepath.Dir(dir) {
				err = s.root.Remove(dir) // while they are empty
			}
		}
	}
	for _, p := range pairs {
		if err := s.write(p, denied[p.path()]); err != nil {
			return restored, fmt.Errorf("cannot restore %s: %w; what was there is in %s", p.path(), err, aside)
		}
		restored = append(restored, p.path())
	}
	return restored, nil
}

func (s *Store) write(p pair, denied os.FileMode) error {
	f := p.after
	if f.Sum == "" {
		if info, err := s.root.Lstat(p.path()); err == nil && !info.IsDir() {
			return errors.New("it can't be removed")
		}
		return nil
	}
	content, err := s.read(f)
	if err = errors.Join(err, s.root.MkdirAll(filepath.Dir(f.Path), 0o777)); err != nil {
		return err
	} else if f.Mode == linkMode {
		return s.root.Symlink(string(content), f.Path)
	}
	mode := os.FileMode(0o666)
	if f.Mode == programMode {
		mode = 0o777
	}
	return s.root.WriteFile(f.Path, content, mode&^denied)
}
