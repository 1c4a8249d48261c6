package drive

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"proctor/internal/gate/dotenv"
	"proctor/internal/gate/ignored"
	"proctor/internal/lang"
	"proctor/internal/project/disk"
	"proctor/internal/project/phrase"
	"proctor/internal/text/redact"
)

// This file decides what a run in a worktree commits: all its work, and no file that the person's git would not add.

// commit puts a green run's work on its branch.
func (d *driver) commit() error {
	if !d.isOnItsBranch() {
		return errors.New("the worktree has left its branch")
	}
	if err := d.unstagePrivate(); err != nil {
		return err
	}
	untracked, err := d.gitNames("ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	private, err := d.unshippable(untracked)
	if err != nil {
		return err
	}
	paths := "."
	for _, file := range private {
		if lang.IsCode(file) { // the gate saw it, and the branch would not work without it
			return fmt.Errorf("%s is code that your own checkout has and ignores, under some name; remove it there, or stop ignoring it", file)
		}
		paths += "\x00:(exclude,literal)" + file
	}
	if len(private) > 0 {
		d.Watcher.Note("Not committed, since your git would not add it: " + phrase.OneLine(strings.Join(private, ", "), 300) +
			". The branch does not ignore it, so look at its .gitignore before you merge.")
	}
	if _, err := gitWith(paths, d.Root, "add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
		return err
	}
	if err := d.refuseSecrets(); err != nil {
		return err
	}
	if _, differs := git(d.Root, "diff", "--cached", "--quiet"); differs == nil {
		return nil
	}
	subject, _, _ := strings.Cut(strings.TrimSpace(d.Task), "\n")
	trailers := "Proctor-Run: " + d.ID + "\nProctor-Entry: " + string(d.Entry)
	_, err = git(d.Root, "commit", "--quiet", "--message="+phrase.OneLine(subject, 72), "--message="+trailers)
	return err
}

// refuseSecrets fails if the staged work is the first to hold a secret of the .env files in the person's own checkout.
// If one of the agent's commits holds one, they all become staged changes again.
func (d *driver) refuseSecrets() error {
	main := ignored.MainCheckout(d.Project)
	if main == nil || len(d.Attempts) == 0 {
		return nil
	}
	start := string(d.Attempts[0].Commit)
	secrets := redact.Redactor{}.WithSettings(dotenv.Settings(main)...)
	isNew := func(secret string) bool {
		_, notFound := gitWith(secret+"\n", d.Root, "grep", "--quiet", "--fixed-strings", "-f", "-", start)
		return notFound != nil
	}
	patches := []string{"log", "--format=%B", "--no-show-signature", "--cc", "--text", "--no-ext-diff", "--no-textconv"}
	history, err := git(d.Root, append(patches, d.ownCommits()...)...)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(secrets.Distinct(history), isNew) {
		if err := d.uncommit("a secret of your .env files"); err != nil {
			return err
		}
	}
	files, err := d.gitNames("diff", "--cached", "-z", "--name-only", "--relative", "--diff-filter=d", start)
	for _, file := range files {
		content, _ := disk.ReadUpTo(d.Project.Abs(file), 64) // a link or a submodule holds none
		if slices.ContainsFunc(secrets.Distinct(content), isNew) {
			return fmt.Errorf("%s holds a secret of your .env files; take it out", file)
		}
	}
	return err
}

// ownCommits is the arguments by which `git log` lists what the agent committed.
func (d *driver) ownCommits() []string {
	return []string{"HEAD", "--not", string(d.Attempts[0].Commit), "--exclude=" + d.Branch, "--branches", "--remotes", "--"}
}

// uncommit takes the agent's commits off the branch, and leaves their work staged.
func (d *driver) uncommit(held string) error {
	head := d.Project.Repo.Resolve("HEAD")
	if _, err := git(d.Root, "reset", "--quiet", "--soft", string(d.Attempts[0].Commit)); err != nil {
		return err
	}
	d.Watcher.Note(fmt.Sprintf("The agent's commits up to %.12s held %s, so they are staged changes again.", head, held))
	return nil
}

func (d *driver) isOnItsBranch() bool {
	return d.Project.Repo != nil && d.Project.Repo.Branch() == d.Branch
}

// unstagePrivate takes back an agent's `git add -f`, before the gate can rest on the file.
// If the agent has committed one, its commits become staged changes again.
func (d *driver) unstagePrivate() error {
	if len(d.Attempts) == 0 || !d.isOnItsBranch() {
		return nil
	}
	added := []string{"-z", "--name-only", "--relative", "--no-renames", "--diff-filter=A"}
	inCommits, err := d.gitNames(slices.Concat([]string{"log", "--format=", "--no-show-signature"}, added, d.ownCommits())...)
	if err != nil {
		return err
	}
	staged, err := d.gitNames(append([]string{"diff", "--cached", "--ita-visible-in-index"}, added...)...)
	if err != nil {
		return err
	}
	private, err := d.unshippable(slices.Concat(inCommits, staged))
	if err != nil || len(private) == 0 {
		return err
	}
	d.Watcher.Note("Unstaged, since your git would not add it: " + phrase.OneLine(strings.Join(private, ", "), 300) + ".")
	if slices.ContainsFunc(private, func(file string) bool { return slices.Contains(inCommits, file) }) {
		if err := d.uncommit("it"); err != nil {
			return err
		}
	}
	_, err = gitWith(strings.Join(private, "\x00")+"\x00", d.Root, "update-index", "--force-remove", "-z", "--stdin")
	return err
}

func (d *driver) gitNames(args ...string) ([]string, error) {
	out, err := git(d.Root, args...)
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), err
}

func (d *driver) unshippable(files []string) ([]string, error) {
	private, err := d.private(files)
	maps.DeleteFunc(private, func(_ string, p ignored.Privacy) bool { return p.MayShip() })
	return slices.Sorted(maps.Keys(private)), err
}

func (d *driver) private(files []string) (map[string]ignored.Privacy, error) {
	if len(d.Attempts) == 0 {
		return nil, nil
	}
	excluded, _, err := d.Ledger.Text(d.excludes)
	if err != nil {
		return nil, err
	}
	return ignored.Keeper{Project: d.Project, Ledger: d.Ledger}.Private(d.Attempts[0].Commit, excluded, files)
}
