package revert

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"proctor/internal/harness/sandbox/aside"
	"proctor/internal/project/disk"
)

// refs are object ids by name.
type refs map[string]string

// unpackRefs saves the branches and tags that `git gc` moved into packed-refs, which is about to be reverted.
// It returns each such file, with the refs that were deleted from it.
func (r restoration) unpackRefs() (deleted map[string]refs, err error) {
	deleted = map[string]refs{}
	for path, e := range r.now {
		if filepath.Base(path) == "packed-refs" && e.IsRegular() && !e.rule.Allows() && !r.isUnchanged(path) {
			deleted[path] = refs{}
			if original, err := r.copies.Open(r.entries[path].copy); err == nil {
				deleted[path] = readRefs(original)
				original.Close()
			}
			err = errors.Join(err, r.unpack(path, deleted[path]))
		}
	}
	return deleted, err
}

// unpack leaves in before only what the file no longer has.
func (r restoration) unpack(path string, before refs) error {
	packed, _, err := disk.OpenRegular(path)
	if err != nil {
		return err
	}
	defer packed.Close()
	git, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer git.Close()
	var errs []error
	for name, id := range readRefs(packed) {
		was := before[name]
		if delete(before, name); was == id || !r.policy.CheckEntry(filepath.Join(git.Name(), name)).Allows() {
			continue
		}
		if _, err := git.Lstat(name); errors.Is(err, fs.ErrNotExist) { // a loose ref is newer than a packed one
			errs = append(errs, git.MkdirAll(filepath.Dir(name), 0o777), git.WriteFile(name, []byte(id+"\n"), 0o666))
		}
	}
	return errors.Join(errs...)
}

// dropBrokenRefs takes out of a reverted packed-refs what can't come back, and would break the repository.
func (r restoration) dropBrokenRefs(path string, deleted refs) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil //nolint:nilerr // there was none, or putBack has said so
	}
	var kept []byte
	dropping, repacked := false, r.lostObjects(filepath.Dir(path))
	for line := range bytes.Lines(text) {
		if line[0] != '^' { // else it is the commit of the tag above
			id, name, _ := strings.Cut(strings.TrimSpace(string(line)), " ")
			if dropping = deleted[name] != "" && r.isBroken(filepath.Dir(path), name, id, repacked); dropping {
				r.journal.Note(aside.Event{Kind: aside.Violation, Path: r.policy.Show(filepath.Join(filepath.Dir(path), name)), Act: "remove",
					Note: "not reverted, since its name is taken or its history may be gone; it was " + id})
			}
		}
		if !dropping {
			kept = append(kept, line...)
		}
	}
	if len(kept) == len(text) {
		return nil
	}
	return disk.WriteFile(path, kept, fs.FileMode(r.entries[path].Mode).Perm())
}

func (r restoration) isBroken(gitDir, name, id string, repacked bool) bool {
	loose := filepath.Join(gitDir, name)
	info, err := os.Lstat(loose)
	if !r.policy.CheckEntry(loose).Allows() || err == nil && !info.IsDir() {
		return false
	}
	isTaken := errors.Is(err, syscall.ENOTDIR)
	_ = filepath.WalkDir(loose, func(_ string, d fs.DirEntry, err error) error {
		isTaken = isTaken || err == nil && !d.IsDir()
		return nil
	})
	return isTaken || repacked && !r.wasRepacked(gitDir, id)
}

// wasRepacked reports whether git carried an object over, and so its history too. One that was loose all along
// outlives its parents. No program can be started here, but a pack's index lists its ids in binary.
func (r restoration) wasRepacked(gitDir, id string) bool {
	loose := filepath.Join(gitDir, "objects", id[:2], id[2:])
	_, wasLoose := r.entries[loose]
	raw, _ := hex.DecodeString(id)
	packs, _ := os.ReadDir(filepath.Join(gitDir, "objects", "pack"))
	return !wasLoose && disk.Exists(loose) || slices.ContainsFunc(packs, func(d fs.DirEntry) bool {
		if filepath.Ext(d.Name()) != ".idx" {
			return false
		}
		index, err := disk.ReadUpTo(filepath.Join(gitDir, "objects", "pack", d.Name()), 1024)
		return err != nil || bytes.Contains(index, raw) // in doubt, the ref comes back
	})
}

// lostObjects reports whether a commit that no ref held may be gone.
func (r restoration) lostObjects(gitDir string) bool {
	for path, e := range r.entries {
		if _, there := r.now[path]; !there && e.IsRegular() && disk.Within(path, filepath.Join(gitDir, "objects")) {
			return true
		}
	}
	return false
}

func readRefs(packed io.Reader) refs {
	ids := refs{}
	for lines := bufio.NewScanner(packed); lines.Scan(); {
		id, name, _ := strings.Cut(lines.Text(), " ")
		if len(id) >= 40 && strings.Trim(id, "0123456789abcdef") == "" && strings.HasPrefix(name, "refs/") && fs.ValidPath(name) {
			ids[name] = id
		}
	}
	return ids
}

// isPack spots where `git gc` puts the objects whose own files it deletes. Those have no copy.
func isPack(path string) bool { return strings.Contains(path, "/.git/objects/pack/pack-") }
