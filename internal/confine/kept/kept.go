// Package kept holds what an agent's work would otherwise destroy: the files that git can't bring back.
//
// While a confined command runs, a [Shelf] copies each file before the agent first removes or replaces it.
// Where no broker sees the agent's writes, [Shelf.FillAhead] copies them all before it starts. Afterwards,
// [Settle] drops the copies that nobody needs, and files the rest in the project's folder of the home:
//
//	kept/NAME/files/PATH   what PATH held, from the repository's top, as a hard link to its version
//	kept/NAME/ID.patch     the commits of a branch or stash entry that was dropped
//	kept/NAME/index        the []File, as gob, since a name need not be UTF-8
//	versions/SHA256        each content, once; `run` keeps the tree's files here too
//	left/NAME              what the command left in its temporary folders
package kept

import (
	"bytes"
	"encoding/gob"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"proctor/internal/lang"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

const (
	// Largest is the size above which a file is not copied, provided that the person was told.
	Largest = 256 << 20
	// Folder is where a session's folder has its shelf.
	Folder = "before"
	// PrivateMark ends the name of an empty file beside the version of one that only its owner could read.
	PrivateMark = ".private"

	keptFolder     = "kept"
	versionsFolder = "versions"
	tempFolder     = "left"
	filesFolder    = "files"
	indexFile      = "index"
)

// What became of a file.
const (
	Removed  = "remove"
	Replaced = "replace"
)

// A File is one that a command removed or replaced.
type File struct {
	Path string `json:"path"` // from the project's root
	Act  string `json:"act"`
	Kept string `json:"kept"` // the copy

	// The copy shares its own with all others of the same content.
	Mode     fs.FileMode `json:"-"`
	Modified time.Time   `json:"-"`
}

// topOf returns the folder that a shelf's paths start from. Git changes files beside a project too.
func topOf(p *project.Project) string {
	if p.Repo == nil {
		return p.Root
	}
	return p.Repo.Top
}

// Dir returns the folder that has the copies of a session.
func Dir(p *project.Project, name string) string { return p.State(keptFolder, name, filesFolder) }

// Version returns the path of the content with a SHA-256.
func Version(p *project.Project, sum string) string { return p.State(versionsFolder, sum) }

// Read returns what is kept of a session, sorted by path.
func Read(p *project.Project, name string) []File {
	var files []File
	index, _ := os.ReadFile(p.State(keptFolder, name, indexFile))
	if gob.NewDecoder(bytes.NewReader(index)).Decode(&files) != nil {
		return nil // it kept nothing, or has been pruned
	}
	for i, f := range files {
		fromTop, _ := filepath.Rel(topOf(p), p.Abs(f.Path)) // both are absolute
		files[i].Kept = filepath.Join(Dir(p, name), fromTop)
	}
	return files
}

func writeIndex(p *project.Project, name string, files []File) error {
	var index bytes.Buffer
	if err := gob.NewEncoder(&index).Encode(files); err != nil {
		return err
	}
	return disk.WriteFile(p.State(keptFolder, name, indexFile), index.Bytes(), 0o600)
}

// isToolsOwn reports whether only tools make the entry of a folder, whether or not git ignores it.
func isToolsOwn(dir, name string) bool {
	isBeside := func(other string) bool { return disk.Exists(filepath.Join(dir, other)) }
	return name == ".git" || lang.AlwaysProduct(name, isBeside) != nil
}

// InToolsOwn reports whether a path from the root lies in git's folder, among dependencies or in a build.
func InToolsOwn(root, rel string) bool {
	dir := root
	for name := range strings.SplitSeq(rel, "/") {
		if isToolsOwn(dir, name) {
			return true
		}
		dir = filepath.Join(dir, name)
	}
	return false
}
