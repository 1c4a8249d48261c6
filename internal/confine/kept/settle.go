package kept

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proctor/internal/lang"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// Settle files what a session's shelf holds and is still needed. began is the commit that was checked out at its start.
// After a crash it can be repeated. After an error, no needed copy is gone.
func Settle(p *project.Project, shelf, name string, began project.ObjectID) ([]File, error) {
	dir := Dir(p, name)
	if disk.Exists(shelf) {
		if dropUnneeded(p, shelf, began) == 0 {
			return nil, os.RemoveAll(shelf)
		}
		if err := errors.Join(disk.MakeDir(filepath.Dir(dir)), os.Rename(shelf, dir)); err != nil {
			return nil, fmt.Errorf("what the command removed or replaced is in %s, and can't be filed: %w", shelf, err)
		}
	}
	files := Read(p, name)
	if files != nil || !disk.Exists(dir) {
		return files, nil
	}
	disk.EachFile(dir, func(rel string, info fs.FileInfo) {
		f := File{Path: rel, Act: Replaced, Kept: filepath.Join(dir, rel), Mode: info.Mode(), Modified: info.ModTime()}
		if _, err := os.Lstat(p.Abs(rel)); err != nil {
			f.Act = Removed
		}
		files = append(files, f)
	})
	if err := writeIndex(p, name, files); err != nil {
		return files, fmt.Errorf("what the command removed or replaced is in %s, and can't be listed: %w", dir, err)
	}
	for _, f := range files {
		if f.Mode.IsRegular() && !inOwnGit(f.Path) {
			share(p, f.Kept)
		}
	}
	return files, nil
}

func inOwnGit(rel string) bool { return strings.HasPrefix(rel, ".git/") }

// dropUnneeded removes the copies of what is not lost, and returns how many are left.
func dropUnneeded(p *project.Project, shelf string, began project.ObjectID) (left int) {
	if disk.Exists(filepath.Join(shelf, ".git")) && isHistoryWhole(p, shelf, began) {
		_ = os.RemoveAll(filepath.Join(shelf, ".git"))
	}
	var gone []string
	disk.EachFile(shelf, func(rel string, _ fs.FileInfo) {
		if startsWith(p.Abs(rel), filepath.Join(shelf, rel)) {
			_ = os.Remove(filepath.Join(shelf, rel))
		} else {
			gone = append(gone, rel)
		}
	})
	if len(gone) == 0 {
		return 0
	}
	isCommitted := committed(p, began)
	isBuilt := built(p, shelf, gone)
	for _, rel := range gone {
		if isBuilt(rel) || isCommitted(filepath.Join(shelf, rel)) {
			_ = os.Remove(filepath.Join(shelf, rel))
		} else {
			left++
		}
	}
	disk.RemoveEmptyFolders(shelf)
	return left
}

// isHistoryWhole walks all the history only if a file of objects has gone, as one also does by `git gc`.
func isHistoryWhole(p *project.Project, shelf string, began project.ObjectID) bool {
	if p.Repo == nil || began == "" {
		return true
	}
	depth := "--max-count=0"
	disk.EachFile(filepath.Join(shelf, ".git", "objects"), func(rel string, _ fs.FileInfo) {
		if !disk.Exists(p.Abs(filepath.Join(".git", "objects", rel))) {
			depth = "--all"
		}
	})
	_, err := p.Repo.Git(p.Root, "rev-list", "--objects", "--quiet", depth, string(began))
	return err == nil
}

// startsWith reports whether a file still has all that its copy has, as after an append. A link must be the same.
func startsWith(path, copied string) bool {
	if target, err := os.Readlink(copied); err == nil {
		now, _ := os.Readlink(path)
		return now == target
	}
	f, now, err := disk.OpenRegular(path)
	if err != nil {
		return false
	}
	defer f.Close()
	was, err := os.Lstat(copied)
	return err == nil && (os.SameFile(was, now) || disk.HasContent(copied, io.LimitReader(f, was.Size())))
}

// committed returns a test of whether a file's content is in the commit at the start, or in the one now.
func committed(p *project.Project, began project.ObjectID) func(path string) bool {
	ids := map[project.ObjectID]bool{}
	var sample project.ObjectID
	if p.Repo != nil {
		for _, commit := range slices.Compact([]project.ObjectID{began, p.Repo.Resolve("HEAD")}) {
			blobs, _ := p.Repo.Blobs(p.Root, commit) // without them, more is kept
			for _, id := range blobs {
				ids[id] = true
				sample = id
			}
		}
	}
	return func(path string) bool { return ids[project.BlobID(path, sample)] }
}

// built returns a test of whether one of the files is a tool's product. Most names count only where git ignores them.
func built(p *project.Project, shelf string, files []string) func(rel string) bool {
	existed := func(rel string) bool { return disk.Exists(p.Abs(rel)) || disk.Exists(filepath.Join(shelf, rel)) }
	products := map[string]string{} // for a file, the entry that would make it one
	var entries []string
	for _, file := range files {
		if entry := productAbove(file, existed); entry != "" {
			products[file] = entry
			entries = append(entries, entry)
		}
	}
	if len(entries) == 0 || p.Repo == nil {
		return func(string) bool { return false }
	}
	ignored := p.Repo.Ignores(p.Root, slices.Compact(entries))
	return func(rel string) bool { return products[rel] != "" && ignored[products[rel]] }
}

// productAbove returns the folder, with a slash, or the file itself that looks like a product; or "".
func productAbove(file string, existed func(rel string) bool) string {
	for dir := filepath.Dir(file); dir != "."; dir = filepath.Dir(dir) {
		name := filepath.Base(dir)
		if name == "build" || name == "dist" || lang.ProductAt(dir, existed) != nil {
			return dir + "/"
		}
	}
	if lang.ProductAt(file, existed) != nil || slices.Contains(lang.Tools().Compiled, filepath.Ext(file)) {
		return file
	}
	return ""
}

// share makes a copy one with all others of its content. If that fails, it only takes more room.
func share(p *project.Project, copied string) {
	_ = os.Chmod(copied, 0o600)
	f, _, err := disk.OpenRegular(copied)
	if err != nil {
		return
	}
	defer f.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, f); err != nil {
		return
	}
	version := Version(p, hex.EncodeToString(sum.Sum(nil)))
	// A person may have moved an earlier copy into the project, and edited it there.
	if _, err := f.Seek(0, io.SeekStart); err == nil && disk.HasContent(version, f) {
		passing := filepath.Join(filepath.Dir(copied), disk.TempPrefix+filepath.Base(version))
		if os.Link(version, passing) == nil {
			_ = os.Rename(passing, copied)
			_ = os.Remove(passing)
		}
	} else {
		_ = f.Sync()
		_ = os.Remove(version)
		_ = linkInto(copied, version)
	}
	MarkUsed(version)
}

// MarkUsed keeps a version from being pruned as old, and reports whether it is there.
func MarkUsed(version string) bool {
	now := time.Now()
	return os.Chtimes(version, now, now) == nil
}
