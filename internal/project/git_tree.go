package project

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// The kinds of entry, in the high bits of a mode. The fourth is a submodule.
const (
	modeKind    = 0o170000
	modeTree    = 0o040000
	modeFile    = 0o100000
	modeSymlink = 0o120000
)

// A TreeEntry is one name in a committed folder.
type TreeEntry struct {
	Name string
	Mode uint32 // git's, such as 0o100644
	ID   ObjectID
}

// IsTree reports whether the entry is a folder.
func (e TreeEntry) IsTree() bool { return e.Mode&modeKind == modeTree }

// IsBlob reports whether the entry is a file or a symbolic link.
func (e TreeEntry) IsBlob() bool {
	return e.Mode&modeKind == modeFile || e.Mode&modeKind == modeSymlink
}

// TreeOf returns the id of a commit's top folder.
func (o *Objects) TreeOf(commit ObjectID) (ObjectID, error) {
	data, err := o.read(commit, "commit", maxStructureBytes)
	if err != nil {
		return "", err
	}
	line, _, _ := bytes.Cut(data, []byte("\n"))
	tree, ok := bytes.CutPrefix(line, []byte("tree "))
	if !ok || len(tree) != len(commit) {
		return "", fmt.Errorf("git commit %s is malformed", commit)
	}
	return ObjectID(tree), nil
}

// Tree returns a folder's entries in git's order. Each name is one step of a
// path, so joining them never leads out of the folder.
func (o *Objects) Tree(id ObjectID) ([]TreeEntry, error) {
	data, err := o.read(id, "tree", maxStructureBytes)
	if err != nil {
		return nil, err
	}
	var entries []TreeEntry
	for idSize := len(id) / 2; len(data) > 0; {
		label, rest, _ := bytes.Cut(data, []byte{0})
		octal, name, _ := strings.Cut(string(label), " ")
		mode, err := strconv.ParseUint(octal, 8, 32)
		if err != nil || len(rest) < idSize || name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
			return nil, fmt.Errorf("git tree %s is malformed", id)
		}
		entries = append(entries, TreeEntry{Name: name, Mode: uint32(mode), ID: ObjectID(hex.EncodeToString(rest[:idSize]))})
		data = rest[idSize:]
	}
	return entries, nil
}

// Find returns the entry at a clean, slash-separated path below a tree; "." is
// the tree itself. The error is fs.ErrNotExist only if verified trees lack the
// path, never because an object is missing.
func (o *Objects) Find(tree ObjectID, path string) (TreeEntry, error) {
	entry := TreeEntry{Name: ".", Mode: modeTree, ID: tree}
	if path == "." {
		return entry, nil
	}
	for name := range strings.SplitSeq(path, "/") {
		if !entry.IsTree() {
			return TreeEntry{}, fs.ErrNotExist
		}
		entries, err := o.Tree(entry.ID)
		if err != nil {
			return TreeEntry{}, err
		}
		i := slices.IndexFunc(entries, func(e TreeEntry) bool { return e.Name == name })
		if i < 0 {
			return TreeEntry{}, fs.ErrNotExist
		}
		entry = entries[i]
	}
	return entry, nil
}
