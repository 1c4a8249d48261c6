package client

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// Git is the adapter for git's own hooks. It adds one line to each script, and leaves the rest.
type Git struct{}

var gitHooks = []string{"pre-commit", "pre-push"}

// Advice is what a person must know after installing.
func (Git) Advice() string {
	return "`git commit --no-verify` skips these, so run `proctor ci --base REF` in CI too."
}

// mark tells this project's line from that of another in the same repository.
func mark(at Place) string { return fmt.Sprintf(" # proctor %q", at.Project.InRepo()) }

// hooksInUse returns the folder whose hooks git runs, as git sees it with the configuration of every level.
func hooksInUse(repo *project.Repo) string {
	out, err := exec.Command("git", "-C", repo.Top, "rev-parse", "--path-format=absolute", "--git-path", "hooks").Output()
	if err != nil {
		return ""
	}
	return disk.Resolve(strings.TrimSpace(string(out)))
}

// scriptsFor returns the folder that people edit. husky rewrites its folder "_", and runs the scripts beside it.
func scriptsFor(hooks string) string {
	if filepath.Base(hooks) == "_" {
		return filepath.Dir(hooks)
	}
	return hooks
}

// ownHooks returns the folder for this repository's hooks: never one that other repositories' settings share.
func ownHooks(repo *project.Repo) string {
	if used := hooksInUse(repo); used != "" && disk.Within(used, repo.Top, repo.CommonDir) {
		return used
	}
	return cmp.Or(repo.HooksPath(), disk.Resolve(filepath.Join(repo.CommonDir, "hooks")))
}

// diverted says why git would not run this repository's own hooks, or is "".
func diverted(repo *project.Repo) string {
	used := hooksInUse(repo)
	if used == ownHooks(repo) {
		return ""
	}
	own := shellLine([]string{filepath.Join(repo.CommonDir, "hooks")})
	return "core.hooksPath leads git to " + cmp.Or(used, "no folder") + ", which switches this repository's hooks off; " +
		"unset it, or run `git config core.hooksPath " + own + "`, and install again"
}

func gitEdits(at Place) (edits []Edit, err error) {
	repo := at.Project.Repo
	if repo == nil {
		return nil, errors.New("this project is not in git; run `git init` first")
	}
	dir := scriptsFor(ownHooks(repo))
	for _, name := range gitHooks {
		e, err := newEdit(at.Project, filepath.Join(dir, name), 0o755)
		if err != nil {
			return nil, err
		}
		edits = append(edits, e)
	}
	return edits, nil
}

func withoutLine(script, mark string) []string {
	return slices.DeleteFunc(slices.Collect(strings.Lines(script)), func(line string) bool { return strings.HasSuffix(strings.TrimRight(line, "\r\n"), mark) })
}

// Installation returns the scripts as they would be with the hooks in.
func (Git) Installation(at Place, t Timing) ([]Edit, error) {
	edits, err := gitEdits(at)
	if err != nil {
		return nil, err
	}
	if problem := diverted(at.Project.Repo); problem != "" {
		return nil, errors.New("nothing was changed, since " + problem)
	}
	for i, e := range edits {
		// The rest of the script may want what git sends on standard input.
		line := shellLine(append(hookArgv("git", t), gitHooks[i], "--root="+at.Project.InRepo())) + " </dev/null || exit $?" + mark(at) + "\n"
		lines, first := withoutLine(cmp.Or(string(e.before), "#!/bin/sh\n"), mark(at)), 0
		if len(lines) > 0 && strings.HasPrefix(lines[0], "#!") {
			if !slices.ContainsFunc(strings.Fields(lines[0]), func(word string) bool {
				return slices.Contains([]string{"sh", "bash", "dash", "zsh"}, filepath.Base(word))
			}) {
				return nil, fmt.Errorf("%s is not a shell script, so nothing was changed; have it run: %s", e.Name, strings.TrimSpace(line))
			}
			first, lines[0] = 1, strings.TrimSuffix(lines[0], "\n")+"\n"
		}
		edits[i].after, edits[i].wasOurs = []byte(strings.Join(slices.Insert(lines, first, line), "")), strings.Contains(string(e.before), mark(at))
	}
	return edits, err
}

// Removal returns the scripts as they would be with the hooks out.
func (Git) Removal(at Place) ([]Edit, error) {
	edits, err := gitEdits(at)
	for i, e := range edits {
		if e.before != nil && !edits[i].undo() {
			edits[i].after = []byte(strings.Join(withoutLine(string(e.before), mark(at)), ""))
		}
	}
	return edits, err
}

// Status reads the scripts.
func (Git) Status(at Place) Status {
	s := Status{Client: "git", Problems: []string{}}
	edits, err := gitEdits(at)
	if err != nil {
		s.Problems = append(s.Problems, err.Error())
		return s
	}
	if problem := diverted(at.Project.Repo); problem != "" {
		s.Problems = append(s.Problems, problem)
	}
	hooks := ownHooks(at.Project.Repo)
	for i, e := range edits {
		present := strings.Contains(string(e.before), mark(at))
		s.Installed = s.Installed || present
		started := filepath.Join(hooks, gitHooks[i])
		info, err := os.Stat(started)
		switch {
		case !present:
			s.Problems = append(s.Problems, e.Name+" lacks proctor's line; run `proctor adapter git install`")
		case err != nil:
			s.Problems = append(s.Problems, "git starts "+at.Project.Rel(started)+", which is not there; run husky")
		case info.Mode()&0o100 == 0:
			s.Problems = append(s.Problems,
				at.Project.Rel(started)+" is not executable, which switches it off; run chmod +x on it")
		}
	}
	s.Active = len(s.Problems) == 0
	return s
}

// Contract checks that git is there.
func (Git) Contract() Contract {
	c := Contract{Client: "git", Tested: "2.39", Missing: []string{}}
	if c.Program, c.Version = findProgram("git"); c.Program == "" {
		c.Missing = append(c.Missing, "git on PATH")
	}
	return c
}

// LeftOut names a file under root that differs from what git is about to take, or is "". It needs
// the hook's own folder and environment, which name the index of a `git commit -a`.
func (Git) LeftOut(root, hook string) string {
	out, _ := exec.Command("git", "--literal-pathspecs", "ls-files", "-z", "--modified", "--others", "--exclude-standard", "--", root).Output()
	if len(out) == 0 && hook == "pre-push" {
		out, _ = exec.Command("git", "--literal-pathspecs", "diff-index", "-z", "--cached", "--name-only", "HEAD", "--", root).Output()
	}
	first, _, _ := strings.Cut(string(out), "\x00")
	return first
}
