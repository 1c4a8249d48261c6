package kept

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// mostAhead bounds what is copied before a command starts.
const mostAhead = 1 << 30

type sized struct {
	path string // from the root
	size int64
}

// FillAhead copies all that git can't bring back, for a sandbox that sees no write before it is made.
// The smallest files come first. It returns those that it had no room for. If the sandbox is open,
// git can also undo the edits in the rest of the repository.
func (s *Shelf) FillAhead(isOpen bool) (leftOut []string, err error) {
	repo := project.FindRepo(s.Root)
	paths := uncommitted(s.Root, repo)
	if isOpen && repo != nil && repo.Top != s.Root {
		paths = append(paths, editedBeside(s.Root, repo)...)
	}
	files, gitFolders := filesIn(s.Root, append(paths, ".git"), -1)
	slices.SortFunc(files, func(a, b sized) int { return cmp.Compare(a.size, b.size) })
	room := int64(mostAhead)
	for _, f := range files {
		if f.size > min(room, Largest) {
			leftOut = append(leftOut, f.path)
			continue
		}
		room -= f.size
		path := filepath.Join(s.Root, f.path)
		err := s.copy(path, path)
		if errors.Is(err, fs.ErrPermission) {
			leftOut = append(leftOut, f.path)
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("cannot keep a copy of %s, which git can't bring back: %w; free some space", f.path, err)
		}
	}
	for _, folder := range gitFolders {
		s.keepHistory(filepath.Join(s.Root, folder))
	}
	return leftOut, nil
}

// uncommitted returns the files and folders whose content HEAD may lack.
func uncommitted(root string, repo *project.Repo) []string {
	everything := []string{"."}
	if repo == nil {
		return everything
	}
	untracked, err := repo.Git(root, "ls-files", "-z", "--others", "--directory")
	changed, otherErr := repo.Git(root, "diff-index", "-z", "--name-only", "--relative", "--ignore-submodules", "HEAD")
	flagged, thirdErr := repo.Git(root, "ls-files", "-z", "-v", "--cached", "--stage")
	if cmp.Or(err, otherErr, thirdErr) != nil {
		return everything
	}
	paths := strings.Split(string(untracked)+string(changed), "\x00")
	for record := range strings.SplitSeq(string(flagged), "\x00") {
		// Git passes over a file with a flag such as skip-worktree, and over all in a submodule.
		const noFlag, submodule = "H", "160000"
		about, path, _ := strings.Cut(record, "\t")
		if flag, rest, _ := strings.Cut(about, " "); flag != noFlag || strings.HasPrefix(rest, submodule) {
			paths = append(paths, path)
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" || InToolsOwn(root, filepath.Clean(path)) })
	slices.Sort(paths)
	return slices.Compact(paths)
}

// editedBeside returns the tracked files outside the root that are edited, by their paths from it.
func editedBeside(root string, repo *project.Repo) (paths []string) {
	changed, _ := repo.Git(repo.Top, "diff-index", "-z", "--name-only", "--ignore-submodules", "HEAD") // there may be no commit
	for file := range strings.SplitSeq(string(changed), "\x00") {
		path := filepath.Join(repo.Top, file)
		if rel, err := filepath.Rel(root, path); err == nil && file != "" && !disk.Within(path, root) {
			paths = append(paths, rel)
		}
	}
	return paths
}

// keepHistory links git's objects, which never change, and copies what leads to them. Without hard links it can't.
func (s *Shelf) keepHistory(folder string) {
	disk.EachFile(folder, func(rel string, info fs.FileInfo) {
		path := filepath.Join(folder, rel)
		if slices.Contains(strings.Split(rel, "/"), "objects") {
			_ = linkInto(s.View+path, s.place(path))
		} else if rel != "index" && info.Size() <= Largest {
			_ = s.copy(path, path)
		}
	})
}

// filesIn lists the files and git's folders at or beneath the paths, the shallowest first.
// It looks at so many entries; at all if most is negative.
func filesIn(root string, paths []string, most int) (files []sized, gitFolders []string) {
	for seen := 0; seen < len(paths) && seen != most; seen++ {
		path := filepath.Join(root, paths[seen])
		info, err := os.Lstat(path)
		if err != nil {
			continue
		}
		if info.Name() == ".git" {
			if info.IsDir() {
				gitFolders = append(gitFolders, paths[seen])
			}
			continue
		}
		if hasContent(info.Mode()) {
			files = append(files, sized{filepath.Clean(paths[seen]), info.Size()})
		}
		if !info.IsDir() || most >= 0 && len(paths) > most {
			continue
		}
		entries, _ := os.ReadDir(path) // the agent can't read it either
		for _, entry := range entries {
			if entry.Name() == ".git" || !isToolsOwn(path, entry.Name()) {
				paths = append(paths, filepath.Join(paths[seen], entry.Name()))
			}
		}
	}
	return files, gitFolders
}

// TooLarge finds the files that git can't bring back and that would take too long to copy. Unless thorough, it looks
// only at the shallowest, so that a command starts at once. A shelf copies one that it missed, whatever its size.
func TooLarge(p *project.Project, thorough bool) (paths []string) {
	most := 1000
	if thorough {
		most = -1
	}
	files, _ := filesIn(p.Root, []string{"."}, most)
	for _, f := range files {
		if f.size > Largest {
			paths = append(paths, f.path)
		}
	}
	if len(paths) == 0 || p.Repo == nil {
		return paths
	}
	atRisk := uncommitted(p.Root, p.Repo)
	for i, path := range atRisk {
		atRisk[i] = p.Abs(path)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !disk.Within(p.Abs(path), atRisk...) })
}
