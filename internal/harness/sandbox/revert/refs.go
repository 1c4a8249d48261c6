package revert

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"proctor/internal/project/disk"
)

// unpackRefs saves the branches and tags that `git gc` moved into packed-refs, which is about to be reverted.
// It reports whether there was such a file.
func (r restoration) unpackRefs() (found bool, err error) {
	for path, e := range r.now {
		if filepath.Base(path) == "packed-refs" && e.IsRegular() && !e.rule.Allows() && !r.isUnchanged(path) {
			found, err = true, errors.Join(err, r.unpack(path))
		}
	}
	return found, err
}

func (r restoration) unpack(path string) error {
	var before map[string]string
	if original, err := r.copies.Open(r.entries[path].copy); err == nil {
		defer original.Close()
		before = readRefs(original)
	}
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
		if before[name] == id || !r.policy.CheckEntry(filepath.Join(git.Name(), name)).Allows() {
			continue
		}
		if _, err := git.Lstat(name); errors.Is(err, fs.ErrNotExist) { // a loose ref is newer than a packed one
			errs = append(errs, git.MkdirAll(filepath.Dir(name), 0o777), git.WriteFile(name, []byte(id+"\n"), 0o666))
		}
	}
	return errors.Join(errs...)
}

func readRefs(packed io.Reader) map[string]string {
	ids := map[string]string{}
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
