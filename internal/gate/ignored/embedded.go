package ignored

import (
	"path"
	"path/filepath"
	"strings"

	"proctor/internal/harness/tree"
)

// embeddedReason is completed by who made the repository.
const embeddedReason = "it is a git repository of its own and no submodule: use `git submodule add`, " +
	"or remove its .git and any entry for it in git's index; "

// isEmbedded reports whether an omission is the .git of a repository that a clone of the project would lack,
// as `git clone` and many generators leave one. Git records only its commit, and not where to get that.
func (s *survey) isEmbedded(o tree.Omission) bool {
	repo, dir := s.Project.Repo, path.Dir(o.Path)
	if o.Cause != tree.AsGit || !o.IsDir || dir == "." || repo == nil {
		return false
	}
	tracked, err := repo.Git(s.Project.Root, "ls-files", "-z", "--", dir)
	if err != nil || strings.HasPrefix(string(tracked), dir+"/") {
		return false // git had files there first, and goes on shipping the folder
	}
	modules := filepath.Join(repo.Top, ".gitmodules")
	// This fails where there is no submodule.
	listed, _ := repo.Git(repo.Top, "config", "-z", "--file", modules, "--get-regexp", `^submodule\..*\.path$`)
	for setting := range strings.SplitSeq(string(listed), "\x00") {
		_, submodule, _ := strings.Cut(setting, "\n")
		if strings.HasPrefix(path.Join(s.Project.InRepo(), dir)+"/", submodule+"/") {
			return false
		}
	}
	return true
}
