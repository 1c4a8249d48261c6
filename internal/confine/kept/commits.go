package kept

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// stashRef is the name that every entry of the stash goes by.
const stashRef = "refs/stash"

// A Commit is the tip of a branch, or an entry of the stash.
type Commit struct {
	Ref  string           `json:"ref"`
	ID   project.ObjectID `json:"commit"`
	Kept string           `json:"kept,omitempty"` // its changes and its lost parents', as patches
}

// Describe says how to get a dropped commit back.
func (c Commit) Describe() string {
	what, command := "an entry of the stash", "git stash store"
	if branch, isBranch := strings.CutPrefix(c.Ref, "refs/heads/"); isBranch {
		what, command = "what was the branch "+branch, "git branch "+branch
	}
	return fmt.Sprintf("nothing leads to %s any more; `%s %s` brings it back, and its changes are in %s", what, command, c.ID, c.Kept)
}

// Tips returns the commit that is checked out, and the others that a person's work may hang on.
func Tips(p *project.Project) (head project.ObjectID, others []Commit) {
	refs, _ := p.Repo.Git(p.Root, "show-ref", "--head") // it fails if there are none
	for line := range strings.Lines(string(refs)) {
		id, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch {
		case ref == "HEAD":
			head = project.ObjectID(id)
		case ref == stashRef:
			entries, _ := p.Repo.Git(p.Root, "rev-list", "--walk-reflogs", stashRef)
			for entry := range strings.FieldsSeq(string(entries)) {
				others = append(others, Commit{Ref: ref, ID: project.ObjectID(entry)})
			}
		case strings.HasPrefix(ref, "refs/heads/") && project.ObjectID(id) != head:
			others = append(others, Commit{Ref: ref, ID: project.ObjectID(id)})
		}
	}
	return head, others
}

// Dropped keeps those of the tips that no ref or log leads to any more. Git has them until it next collects garbage.
func Dropped(p *project.Project, name string, tips []Commit) (dropped []Commit, err error) {
	if len(tips) == 0 {
		return nil, nil
	}
	unreachable := []string{"--not", "--all", "--reflog", "--"}
	args := []string{"rev-list", "--ignore-missing"}
	for _, tip := range tips {
		args = append(args, string(tip.ID))
	}
	lost, _ := p.Repo.Git(p.Root, append(args, unreachable...)...) // the shelf has a repository that was wrecked
	for _, tip := range tips {
		if !strings.Contains(string(lost), string(tip.ID)) {
			continue
		}
		log := []string{"log", "--patch", "--binary", "-m", "--no-ext-diff", "--no-textconv", "--no-show-signature", string(tip.ID)}
		patches, problem := p.Repo.Git(p.Root, slices.Concat(log, unreachable)...)
		if problem == nil {
			tip.Kept = p.State(keptFolder, name, string(tip.ID)+".patch")
			problem = disk.WriteFile(tip.Kept, patches, 0o600)
		}
		dropped = append(dropped, tip)
		err = errors.Join(err, problem)
	}
	return dropped, err
}
