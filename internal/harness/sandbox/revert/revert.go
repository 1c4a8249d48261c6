// Package revert undoes forbidden writes after the fact, where the kernel can't
// stop them. It can't tell an agent's write from a person's, so it keeps a copy
// of everything that it undoes, and only names a change to git's refs and settings.
package revert

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proctor/internal/harness/boundary"
	"proctor/internal/harness/sandbox/aside"
	"proctor/internal/lang"
	"proctor/internal/lang/kit"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// A Snapshot is the state of the places that a policy guards.
type Snapshot struct {
	policy  boundary.Policy
	places  []string
	skip    []string
	entries map[string]entry

	view   string // put before a path, it gives one that no mount hides
	dir    string // of the copies
	copies *os.Root

	repo *project.Repo
	head project.ObjectID
	tips []string // the commits of the branches
}

type entry struct {
	disk.Stamp
	birth int64
	link  string
	rule  boundary.Rule
	copy  string // its name among the copies, if it has one
}

// Take copies the files that may not be written into a session's folder. It leaves out all under skip.
func Take(policy boundary.Policy, view, session string, skip []string) (s *Snapshot, err error) {
	s = &Snapshot{policy: policy, places: []string{policy.Root}, skip: skip, view: view, dir: filepath.Join(session, aside.Originals)}
	s.noteCommits()
	for _, r := range policy.Rules {
		if place := r.Fixed(); !r.Allows() && r.Name != boundary.UnknownAgent && r.Name != boundary.InstallDir && !disk.Within(place, s.places...) {
			s.places = append(s.places, place)
		}
	}
	dir := view + s.dir
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if s.copies, err = os.OpenRoot(dir); err != nil {
		return nil, err
	}
	s.entries = s.list()
	for path, e := range s.entries {
		if e.IsRegular() && !e.rule.Allows() && !s.isReplaceable(path) {
			e.copy = strings.TrimPrefix(policy.Show(path), "/")
			if err := disk.CopyEntry(path, filepath.Join(dir, e.copy)); errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil {
				return nil, err
			}
			s.entries[path] = e
		}
	}
	// Older kernels give all writes within one tick the same ctime.
	time.Sleep(10 * time.Millisecond)
	return s, nil
}

func (s *Snapshot) noteCommits() {
	if s.repo = project.FindRepo(s.policy.Root); s.repo == nil {
		return
	}
	s.head = s.repo.Resolve("HEAD")
	branches, _ := s.repo.Git(s.policy.Root, "rev-parse", "--branches") // without them, more is reverted
	s.tips = strings.Fields(string(branches) + string(s.head))
}

// isReplaceable names what is too large to copy, and can be fetched or built again.
func (s *Snapshot) isReplaceable(path string) bool {
	for dir := filepath.Dir(path); dir != s.policy.Root && dir != "/"; dir = filepath.Dir(dir) {
		isBeside := func(name string) bool { return disk.Exists(filepath.Join(dir, "..", name)) }
		product := lang.AlwaysProduct(filepath.Base(dir), isBeside)
		isBuild := product != nil && product.Beside != "" // of the build file beside it; a report may be a person's record
		if isBuild || product != nil && product.Purpose == kit.Dependencies {
			return true
		}
	}
	shown := "/" + s.policy.Show(path)
	return strings.Contains(shown, "/.git/objects/") || strings.Contains(shown, "/.git/lfs/")
}

func (s *Snapshot) list() map[string]entry {
	entries := map[string]entry{}
	for _, place := range s.places {
		_ = filepath.WalkDir(place, func(path string, _ fs.DirEntry, _ error) error {
			stamp, err := disk.OwnStamp(path)
			if skipped := slices.Contains(s.skip, path); skipped && stamp.IsDir() {
				return fs.SkipDir
			} else if skipped || err != nil || path == s.policy.Root {
				return nil //nolint:nilerr // what can't be seen counts as absent
			}
			e := entry{Stamp: stamp, rule: s.policy.CheckEntry(path)}
			switch {
			case stamp.IsDir():
				e.rule = s.policy.CheckFolder(path)
			case stamp.IsLink():
				e.link, _ = os.Readlink(path)
			default:
				e.birth = disk.Birth(path)
			}
			if e.rule.Allows() || s.policy.IsViolation(path, e.rule) {
				entries[path] = e
			}
			return nil
		})
	}
	return entries
}
