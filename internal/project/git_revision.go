package project

import (
	"slices"
	"strconv"
	"strings"
)

// Revision reads the project's files from a commit, as Upstream does from the remote's default branch.
func (p *Project) Revision(commit ObjectID) *Upstream {
	return &Upstream{Ref: string(commit), commit: commit, project: p}
}

// CommitsThatChanged lists the commits among git's revisions that changed a root-relative path, children first.
func (p *Project) CommitsThatChanged(paths []string, most int, revisions ...string) (commits []ObjectID) {
	options := []string{"rev-list", "--topo-order", "--max-count=" + strconv.Itoa(most)}
	out, _ := p.Repo.Git(p.Root, slices.Concat(options, revisions, []string{"--"}, paths)...) // there may be no commit
	for id := range strings.FieldsSeq(string(out)) {
		commits = append(commits, ObjectID(id))
	}
	return commits
}
