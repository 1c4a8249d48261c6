// Package versions keeps what the tree's files held around each attempt of a run, so that
// the attempt can be shown as a patch and brought back.
//
// The ledger seals the manifests. A file's content comes from git if a commit has it, and
// otherwise from a copy in proctor's home. Either is checked against the manifest.
package versions

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"proctor/internal/confine/kept"
	"proctor/internal/harness/baseline"
	"proctor/internal/harness/tree"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

const (
	linkMode    = 0o120000
	programMode = 0o100755
)

// A Store is one checkout's. It must be closed.
type Store struct {
	Began time.Time // of the run to restore; an older link is the person's own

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

func (s *Store) path(sum string) string { return kept.Version(s.project, sum) }

// Keep copies what only the tree has. A file that is too large, or has changed again, is left out.
func (s *Store) Keep(manifest []byte) error {
	for f := range tree.Entries(manifest) {
		if !isOurs(f) || s.committed[f.Sum] != "" || kept.MarkUsed(s.path(f.Sum)) {
			kept.MarkUsed(s.path(f.Sum + kept.PrivateMark))
			continue
		} else if content, err := s.present(f); err == nil {
			if err := s.save(f.Sum, content); err != nil {
				return err
			} else if info, err := s.root.Lstat(f.Path); err == nil && info.Mode()&0o066 == 0 {
				_ = s.save(f.Sum+kept.PrivateMark, nil) // the content is safe without it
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
	content, err = io.ReadAll(io.LimitReader(file, kept.Largest))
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
	content, err := disk.ReadUpTo(s.path(f.Sum), kept.Largest>>20)
	if id := s.committed[f.Sum]; err != nil && id != "" {
		content, err = s.objects.Blob(id, kept.Largest)
	}
	return checked(f, content, err)
}

// open is read for a file of any size. The sandbox may have kept one that Keep left out.
func (s *Store) open(f tree.Entry) (io.ReadCloser, error) {
	content, problem := s.read(f)
	if problem == nil {
		return io.NopCloser(bytes.NewReader(content)), nil
	}
	file, err := os.Open(s.path(f.Sum))
	if err != nil {
		return nil, problem
	}
	sum := sha256.New()
	if _, err = io.Copy(sum, file); err == nil && hex.EncodeToString(sum.Sum(nil)) == f.Sum {
		if _, err = file.Seek(0, io.SeekStart); err == nil {
			return file, nil
		}
	}
	return nil, errors.Join(problem, err, file.Close())
}

type pair struct{ before, after tree.Entry }

func (p pair) path() string { return max(p.before.Path, p.after.Path) }

func changed(before, after []byte) (pairs []pair) {
	index := func(manifest []byte) map[string]tree.Entry {
		byPath := map[string]tree.Entry{}
		for f := range tree.Entries(withoutAliases(manifest)) {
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

// withoutAliases drops the tracked files that lie behind a link which took their folder's name.
// The tree's hash covers them, since tests still read them, but they are no files of their own.
func withoutAliases(manifest []byte) (kept []byte) {
	links := map[string]bool{}
	for line := range bytes.Lines(manifest) { // a link sorts before what is behind it
		for f := range tree.Entries(line) {
			if !slices.ContainsFunc(foldersOf(f.Path), func(dir string) bool { return links[dir] }) {
				kept = append(kept, line...)
			}
			if f.Mode == linkMode {
				links[f.Path] = true
			}
		}
	}
	return kept
}

// foldersOf lists the folders above a file, from the top down.
func foldersOf(file string) (dirs []string) {
	for i := range len(file) {
		if file[i] == '/' {
			dirs = append(dirs, file[:i])
		}
	}
	return dirs
}

// Paths names the files that differ between two manifests, without the quotes that a manifest puts around an odd name.
func Paths(before, after []byte) (paths []string) {
	for _, c := range tree.Diff(withoutAliases(before), withoutAliases(after)) {
		if strings.HasPrefix(c.Path, `"`) {
			c.Path, _ = strconv.Unquote(c.Path)
		}
		paths = append(paths, c.Path)
	}
	return paths
}
