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

// Settle files what a session's shelf holds and is still needed. began and tips are as [Tips] gave them at its start.
// After a crash it can be repeated. After an error, no needed copy is gone.
func Settle(p *project.Project, shelf, name string, began project.ObjectID, tips []Commit) ([]File, error) {
	dir := Dir(p, name)
	if disk.Exists(shelf) {
		if dropUnneeded(p, shelf, began, tips) == 0 {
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
		path := filepath.Join(topOf(p), rel)
		f := File{Act: Replaced, Kept: filepath.Join(dir, rel), Mode: info.Mode(), Modified: info.ModTime()}
		f.Path, _ = filepath.Rel(p.Root, path) // both are absolute
		if _, err := os.Lstat(path); err != nil {
			f.Act = Removed
		}
		files = append(files, f)
	})
	if err := writeIndex(p, name, files); err != nil {
		return files, fmt.Errorf("what the command removed or replaced is in %s, and can't be listed: %w", dir, err)
	}
	for _, f := range files {
		if f.Mode.IsRegular() && f.GitFolder() == "" {
			share(p, f.Kept)
			if f.Mode&0o100 != 0 {
				_ = os.Chmod(f.Kept, 0o700)
			}
		}
	}
	return files, nil
}

// GitFolder returns the .git that the file lies in, or "".
func (f File) GitFolder() string { return gitFolderOf(f.Path) }

func gitFolderOf(rel string) string {
	holder, _, found := strings.Cut("./"+rel, "/.git/")
	if !found {
		return ""
	}
	return filepath.Join(holder, ".git")
}

// dropUnneeded removes the copies of what is not lost, and returns how many are left.
func dropUnneeded(p *project.Project, shelf string, began project.ObjectID, tips []Commit) (left int) {
	top := topOf(p)
	var gone []string
	lostObjects := map[string]bool{} // by git's folder
	disk.EachFile(shelf, func(rel string, _ fs.FileInfo) {
		if startsWith(filepath.Join(top, rel), filepath.Join(shelf, rel)) {
			_ = os.Remove(filepath.Join(shelf, rel))
			return
		}
		gone = append(gone, rel)
		if folder := gitFolderOf(rel); folder != "" {
			lostObjects[folder] = lostObjects[folder] || strings.Contains(rel, "/objects/")
		}
	})
	if len(gone) == 0 {
		return 0
	}
	isWhole := map[string]bool{}
	for folder, lost := range lostObjects {
		var wanted []Commit
		if folder == ".git" && began != "" {
			wanted = append(slices.Clone(tips), Commit{ID: began})
		}
		isWhole[folder] = isHistoryWhole(filepath.Join(top, filepath.Dir(folder)), lost, wanted)
	}
	isCommitted := committed(p, shelf, began)
	isBuilt := built(p, shelf, gone)
	for _, rel := range gone {
		if isWhole[gitFolderOf(rel)] || isBuilt(rel) || isCommitted(rel) {
			_ = os.Remove(filepath.Join(shelf, rel))
		} else {
			left++
		}
	}
	disk.RemoveEmptyFolders(shelf)
	return left
}

// isHistoryWhole walks all of a checkout's history only if a file of objects has gone, as one also does by `git gc`.
func isHistoryWhole(checkout string, lostObjects bool, wanted []Commit) bool {
	repo := project.RepoAt(checkout)
	if repo == nil {
		return false
	}
	args := []string{"rev-parse", "--git-dir"}
	if lostObjects {
		args = []string{"rev-list", "--objects", "--quiet", "--all", "--reflog"}
		for _, commit := range wanted {
			args = append(args, string(commit.ID))
		}
	}
	_, err := repo.Git(checkout, args...)
	return err == nil && (!lostObjects || repo.Resolve("HEAD") != "")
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

// committed returns a test of whether a copy is as the commit at the start has its file, or the one now.
func committed(p *project.Project, shelf string, began project.ObjectID) func(rel string) bool {
	var commits []map[string]project.ObjectID
	if p.Repo != nil {
		for _, commit := range slices.Compact([]project.ObjectID{began, p.Repo.Resolve("HEAD")}) {
			blobs, _ := p.Repo.Blobs(p.Repo.Top, commit) // without them, more is kept
			commits = append(commits, blobs)
		}
	}
	return func(rel string) bool {
		return slices.ContainsFunc(commits, func(blobs map[string]project.ObjectID) bool {
			return blobs[rel] != "" && blobs[rel] == project.BlobID(filepath.Join(shelf, rel), blobs[rel])
		})
	}
}

// built returns a test of whether one of the files is a tool's product. That counts only where git ignores it.
func built(p *project.Project, shelf string, files []string) func(rel string) bool {
	existed := func(rel string) bool {
		return disk.Exists(filepath.Join(topOf(p), rel)) || disk.Exists(filepath.Join(shelf, rel))
	}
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
	ignored := p.Repo.Ignores(p.Repo.Top, slices.Compact(entries))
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
	if lang.ProductAt(file, existed) != nil || isCompiledHere(file, existed) {
		return file
	}
	return ""
}

// isCompiledHere needs the source beside the file, since a .map or an .obj may as well be a person's own.
func isCompiledHere(file string, existed func(rel string) bool) bool {
	if !slices.Contains(lang.Tools().Compiled, filepath.Ext(file)) {
		return false
	}
	stem := strings.TrimSuffix(file, filepath.Ext(file))
	for _, language := range lang.All {
		for _, extension := range language.Files.Extensions {
			if existed(stem+extension) || strings.HasSuffix(stem, extension) {
				return true
			}
		}
	}
	return false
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
