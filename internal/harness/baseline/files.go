package baseline

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/text/redact"
)

// largestFile bounds what is read from git. A larger file is taken as unchanged.
const largestFile = 256 << 20

// A file is one of the baseline's.
type file struct {
	project.TreeEntry
	path   string
	sum    string // hex, or unknown
	copies Copies // where its content is, if not in git
}

// unknown stands for the hash of a submodule, or of a file whose content is not to be had.
const unknown = "-"

// files are sorted by path.
type files []file

func byPath(a, b file) int { return strings.Compare(a.path, b.path) }

func (all files) paths() []string {
	paths := make([]string, len(all))
	for i, f := range all {
		paths[i] = f.path
	}
	return paths
}

// from returns the files whose paths are at or after path.
func (all files) from(path string) files {
	i, _ := slices.BinarySearchFunc(all, file{path: path}, byPath)
	return all[i:]
}

// find returns the zero file if there is none.
func (all files) find(path string) file {
	if rest := all.from(path); len(rest) > 0 && rest[0].path == path {
		return rest[0]
	}
	return file{}
}

// under returns the files in a folder, at any depth.
func (all files) under(dir string) files {
	if dir == "." {
		return all
	}
	rest := all.from(dir + "/")
	return rest[:len(rest)-len(rest.from(dir+"0"))] // "0" follows "/"
}

// sealFiles stores a record "MODE GIT-ID SHA256 PATH" for each file, each ended by a zero byte.
func (c Chooser) sealFiles(objects *project.Objects, commit project.ObjectID, earlier ledger.Hash) (ledger.Hash, error) {
	files, err := c.list(objects, commit, earlier)
	if err != nil {
		return "", err
	}
	var text []byte
	for _, f := range files {
		text = fmt.Appendf(text, "%06o %s %s %s\x00", f.Mode, f.ID, f.sum, f.path)
	}
	return c.Ledger.Put(redact.Exempt(text))
}

func (c Chooser) filesOf(commit project.ObjectID) (files, error) {
	h, err := histories.Load(c.Ledger)
	if err != nil {
		return nil, err
	}
	objects := c.Project.Repo.Objects()
	defer objects.Close()
	return c.list(objects, commit, h.newestFiles())
}

// list hashes only the files that an earlier baseline lacks.
func (c Chooser) list(objects *project.Objects, commit project.ObjectID, earlier ledger.Hash) (all files, _ error) {
	old, err := readFiles(c.Ledger, earlier)
	if err != nil {
		return nil, err
	}
	err = objects.Walk(commit, c.Project.InRepo(), func(path string, entry project.TreeEntry) error {
		f := file{TreeEntry: entry, path: path, sum: unknown}
		if was := old.find(path); was.ID == entry.ID {
			f.sum = was.sum
		} else if entry.IsBlob() {
			if content, err := objects.Blob(entry.ID, largestFile); err == nil {
				f.sum = sumAsCheckedOut(content)
			} else if !errors.Is(err, project.ErrTooLarge) {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
		all = append(all, f)
		return nil
	})
	if err != nil {
		return nil, &Error{fmt.Errorf("commit %s: %w", short(commit), err)}
	}
	slices.SortStableFunc(all, byPath)
	return slices.CompactFunc(all, func(a, b file) bool { return a.path == b.path }), nil // a forged tree can name a file twice
}

// largeFileSum returns the hash that a Git LFS pointer holds, or "".
func largeFileSum(content []byte) string {
	const opening, size = "version https://git-lfs.github.com/spec/v1\noid sha256:", 64
	if rest, ok := bytes.CutPrefix(content, []byte(opening)); ok && len(rest) > size && strings.Trim(string(rest[:size]), "0123456789abcdef") == "" {
		return string(rest[:size])
	}
	return ""
}

func sumAsCheckedOut(content []byte) string {
	if sum := largeFileSum(content); sum != "" {
		return sum
	}
	return ledger.Sum(content).Hex()
}

func readFiles(l *ledger.Ledger, blob ledger.Hash) (files, error) {
	if blob == "" {
		return nil, nil
	}
	text, err := l.Blob(blob)
	all := make(files, 0, bytes.Count(text, []byte{0}))
	for line := range strings.SplitSeq(unsafe.String(unsafe.SliceData(text), len(text)), "\x00") { // nothing writes to it again
		octal, rest, _ := strings.Cut(line, " ")
		id, rest, _ := strings.Cut(rest, " ")
		if sum, path, ok := strings.Cut(rest, " "); ok {
			mode, _ := strconv.ParseUint(octal, 8, 32)
			entry := project.TreeEntry{Mode: uint32(mode), ID: project.ObjectID(id)}
			all = append(all, file{TreeEntry: entry, path: path, sum: sum})
		}
	}
	return all, err
}

// Contents finds a commit's files by their SHA-256.
func (c Chooser) Contents(commit project.ObjectID) (map[string]project.ObjectID, error) {
	files, err := c.filesOf(commit)
	contents := map[string]project.ObjectID{}
	for _, f := range files {
		contents[f.sum] = f.ID
	}
	return contents, err
}
