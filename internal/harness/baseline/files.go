package baseline

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"proctor/internal/ledger"
	"proctor/internal/project"
)

// largestFile bounds what is read from git. A larger file is taken as unchanged.
const largestFile = 256 << 20

// A file is one of the baseline's.
type file struct {
	project.TreeEntry
	sum string // hex; "-" if it is too large, or a submodule
}

// sealFiles stores a record "MODE GIT-ID SHA256 PATH" for each file, each ended by a zero byte.
func (c Chooser) sealFiles(objects *project.Objects, commit project.ObjectID, earlier ledger.Hash) (ledger.Hash, error) {
	files, err := c.list(objects, commit, earlier)
	if err != nil {
		return "", err
	}
	var text []byte
	for _, path := range sortedKeys(files) {
		text = fmt.Appendf(text, "%06o %s %s %s\x00", files[path].Mode, files[path].ID, files[path].sum, path)
	}
	return c.Ledger.PutVerbatim(text)
}

// list hashes only the files that an earlier baseline lacks.
func (c Chooser) list(objects *project.Objects, commit project.ObjectID, earlier ledger.Hash) (map[string]file, error) {
	old, err := readFiles(c.Ledger, earlier)
	if err != nil {
		return nil, err
	}
	files := map[string]file{}
	err = objects.Walk(commit, c.Project.InRepo(), func(path string, entry project.TreeEntry) error {
		f := file{entry, "-"}
		if was := old[path]; was.ID == entry.ID {
			f.sum = was.sum
		} else if entry.IsBlob() {
			if content, err := objects.Blob(entry.ID, largestFile); err == nil {
				f.sum = sumAsCheckedOut(content)
			} else if !errors.Is(err, project.ErrTooLarge) {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
		files[path] = f
		return nil
	})
	if err != nil {
		return nil, &Error{fmt.Errorf("commit %s: %w", short(commit), err)}
	}
	return files, nil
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

func readFiles(l *ledger.Ledger, blob ledger.Hash) (map[string]file, error) {
	if blob == "" {
		return nil, nil
	}
	text, err := l.Blob(blob)
	files := map[string]file{}
	for line := range strings.SplitSeq(string(text), "\x00") {
		if fields := strings.SplitN(line, " ", 4); len(fields) == 4 {
			mode, _ := strconv.ParseUint(fields[0], 8, 32)
			files[fields[3]] = file{project.TreeEntry{Mode: uint32(mode), ID: project.ObjectID(fields[1])}, fields[2]}
		}
	}
	return files, err
}

// Contents finds a commit's files by their SHA-256.
func (c Chooser) Contents(commit project.ObjectID) (map[string]project.ObjectID, error) {
	h, err := histories.Load(c.Ledger)
	if err != nil {
		return nil, err
	}
	objects := c.Project.Repo.Objects()
	defer objects.Close()
	files, err := c.list(objects, commit, h.last(func(record) bool { return true }).Files)
	contents := map[string]project.ObjectID{}
	for _, f := range files {
		contents[f.sum] = f.ID
	}
	return contents, err
}
