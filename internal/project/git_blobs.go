package project

import (
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"strings"

	"proctor/internal/project/disk"
)

// Blobs returns the files that a commit has in dir, by their paths from there. Git's word is taken for them.
func (r *Repo) Blobs(dir string, commit ObjectID) (map[string]ObjectID, error) {
	out, err := r.Git(dir, "ls-tree", "-r", "-z", "--end-of-options", string(commit))
	blobs := map[string]ObjectID{}
	for record := range strings.SplitSeq(string(out), "\x00") {
		about, path, _ := strings.Cut(record, "\t")
		if _, id, isBlob := strings.Cut(about, " blob "); isBlob {
			blobs[path] = ObjectID(id)
		}
	}
	return blobs, err
}

// BlobID returns the id that a file or link would have in the repository of another object, or "" if it can't be read.
func BlobID(path string, like ObjectID) ObjectID {
	hash, err := like.newHash()
	if err != nil {
		return ""
	}
	if target, err := os.Readlink(path); err == nil {
		fmt.Fprintf(hash, "blob %d\x00%s", len(target), target)
		return ObjectID(hex.EncodeToString(hash.Sum(nil)))
	}
	f, info, err := disk.OpenRegular(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	fmt.Fprintf(hash, "blob %d\x00", info.Size())
	if _, err := io.Copy(hash, f); err != nil {
		return ""
	}
	return ObjectID(hex.EncodeToString(hash.Sum(nil)))
}

// Ignores returns those of the paths from dir that the project's rules ignore. A folder's ends in a slash.
func (r *Repo) Ignores(dir string, paths []string) map[string]bool {
	cmd := r.command(dir, "--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin")
	cmd.Stdin = strings.NewReader("./" + strings.Join(paths, "\x00./"))
	out, _ := cmd.Output() // it fails if none is ignored
	ignored := map[string]bool{}
	for path := range strings.SplitSeq(string(out), "\x00") {
		ignored[strings.TrimPrefix(path, "./")] = true
	}
	return ignored
}
