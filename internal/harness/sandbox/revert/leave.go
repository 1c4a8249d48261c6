package revert

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/confine/gitfile"
	"proctor/internal/harness/sandbox/aside"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// changes returns the forbidden paths that are not as they were, sorted.
func (r restoration) changes() (paths []string) {
	all := maps.Clone(r.entries)
	maps.Copy(all, r.now)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		was, now := r.entries[path], r.now[path]
		isChmod := was.IsDir() && now.IsDir() && was.Mode != now.Mode
		if !all[path].rule.Allows() && (isChmod || !r.isUnchanged(path)) {
			paths = append(paths, path)
		}
	}
	return paths
}

// isFile reports whether a path is, or was, anything but a folder.
func (r restoration) isFile(path string) bool {
	was, existed := r.entries[path]
	now, exists := r.now[path]
	return existed && !was.IsDir() || exists && !now.IsDir()
}

// leave takes a path out of the restoration. With a note, it is named as a violation.
func (r restoration) leave(path, note string) {
	was, existed := r.entries[path]
	now, exists := r.now[path]
	delete(r.entries, path)
	delete(r.now, path)
	if note == "" {
		return
	}
	e := aside.Event{Kind: aside.Violation, Path: r.policy.Show(path), Act: "write", Rule: now.rule.Name, Note: "not reverted, " + note}
	if !existed {
		e.Act = "create"
	} else if !exists {
		e.Act, e.Rule = "remove", was.rule.Name
	}
	if was.copy != "" {
		e.Note += "; the copy is what it held before"
		e.Kept = filepath.Join(aside.Originals, was.copy)
		r.needed[was.copy] = true
	}
	r.journal.Note(e)
}

// gitFolderOf returns the folder of git's that holds a path, or "".
func (s *Snapshot) gitFolderOf(path string) string {
	if s.policy.Git != "" && disk.Within(path, s.policy.Git) {
		return s.policy.Git
	}
	rel, inside := disk.Below(s.policy.Root, path)
	if holder, _, found := strings.Cut("/"+rel+"/", "/.git/"); inside && found {
		return filepath.Join(s.policy.Root, holder, ".git")
	}
	return ""
}

// isGitsState reports whether a path is a ref, a setting or the like, which a person's own git may have written.
// Hooks are not, and neither are the files that say which repository this checkout belongs to.
func (s *Snapshot) isGitsState(path string) bool {
	folder := s.gitFolderOf(path)
	if folder == "" {
		return false
	}
	if s.repo != nil {
		pointers := []string{filepath.Join(s.repo.GitDir, "commondir"), filepath.Join(s.repo.GitDir, "gitdir")}
		isGitFile := path == filepath.Join(s.repo.Top, ".git") && path != s.repo.GitDir
		if isGitFile || slices.Contains(pointers, path) {
			return false
		}
	}
	rel, _ := disk.Below(folder, path)
	names := strings.Split(rel, "/")
	return !slices.Contains(names, "hooks") || slices.Contains(names, "refs")
}

// leaveGit names the changes to git's state. Undoing one could undo a person's commit.
func (r restoration) leaveGit() {
	const why = "since it is git's, and the change may be yours"
	for _, path := range r.changes() {
		if !r.isGitsState(path) {
			continue
		}
		folder := r.gitFolderOf(path)
		rel, _ := disk.Below(folder, path)
		switch {
		case !r.isFile(path), filepath.Base(path) == "index", strings.Contains("/"+rel, "/logs/"), r.isOrdinaryWork(path):
			r.leave(path, "")
		case strings.HasPrefix(rel, "objects/"):
			r.leave(path, "")
			r.journal.Note(aside.Event{Kind: aside.Violation, Path: r.policy.Show(filepath.Join(folder, "objects")),
				Act: "write", Rule: r.policy.Check(path).Name, Note: "not reverted, " + why})
		default:
			r.leave(path, why)
		}
	}
}

// isOrdinaryWork reports whether a broker would have let git make the change, to fetch or to keep its branches.
func (r restoration) isOrdinaryWork(path string) bool {
	const mostMiB = 256
	if !r.policy.MayCommit() {
		return false
	}
	rel, _ := disk.Below(r.policy.Git, path)
	if r.policy.IsRemoteRef(path) {
		log, _ := disk.ReadUpTo(filepath.Join(r.policy.Git, "logs", rel), mostMiB)
		return !disk.Exists(path) || wasFetched(log)
	}
	before, _ := r.copies.ReadFile(r.entries[path].copy) // it may be new
	after, err := disk.ReadUpTo(path, mostMiB)
	return err == nil && r.policy.IsGitFolder(filepath.Dir(path)) &&
		gitfile.IsHarmless(filepath.Base(path), before, after, r.policy.MayDeleteRef)
}

// wasFetched reads the reason for the last change in a ref's log.
func wasFetched(log []byte) bool {
	_, reason, _ := bytes.Cut(log[bytes.LastIndexByte(bytes.TrimSpace(log), '\n')+1:], []byte("\t"))
	return slices.ContainsFunc([]string{"fetch", "pull", "update by push"}, func(start string) bool {
		return bytes.HasPrefix(reason, []byte(start))
	})
}

// leaveCheckedOut names the files that changed with HEAD. To undo those would leave half of a switch, or of a person's commit.
func (r restoration) leaveCheckedOut() {
	changes := r.changes()
	if r.repo == nil || len(changes) == 0 {
		return
	}
	head := r.repo.Resolve("HEAD")
	if head == r.head || head == "" {
		return
	}
	before, _ := r.repo.Blobs(r.policy.Root, r.head) // there may have been no commit
	after, _ := r.repo.Blobs(r.policy.Root, head)
	agents := r.mayBeAgentsCommits()
	var left []string
	for _, path := range changes {
		rel := r.policy.Show(path)
		if before[rel] != after[rel] && !agents[rel] && project.BlobID(path, head) == after[rel] {
			r.leave(path, "since it is as the commit that is now checked out has it")
			left = append(left, path)
		}
	}
	for _, path := range changes {
		if !r.isFile(path) && disk.Holds(path, left...) {
			r.leave(path, "")
		}
	}
}

// mayBeAgentsCommits returns the files that HEAD's new commits changed, if the agent could have made those.
func (r restoration) mayBeAgentsCommits() map[string]bool {
	files := map[string]bool{}
	if !r.policy.MayCommit() {
		return files
	}
	args := []string{"log", "-z", "--format=", "--name-only", "--no-renames", "--relative", "--cc", "--no-show-signature",
		"--no-ext-diff", "--no-textconv", "--ignore-missing", "HEAD", "--not", "--remotes"}
	out, _ := r.repo.Git(r.policy.Root, append(args, r.tips...)...)
	for file := range strings.SplitSeq(string(out), "\x00") {
		files[file] = true
	}
	return files
}

// leaveUnless leaves all as it is, unless the changes may be reverted.
func (r restoration) leaveUnless(mayRevert func(paths []string) bool) {
	changes := r.changes()
	var files []string
	for _, path := range changes {
		if r.isFile(path) {
			files = append(files, r.policy.Show(path))
		}
	}
	if len(files) == 0 || mayRevert(files) {
		return
	}
	for _, path := range changes {
		if r.isFile(path) {
			r.leave(path, "as you chose")
		} else {
			r.leave(path, "")
		}
	}
}
