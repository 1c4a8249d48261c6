package pin

import (
	"slices"

	"proctor/internal/ledger"
	"proctor/internal/project"
)

// since returns the versions that were pinned after the part's own last was, and whether it ever was.
func (p pins) since(part Part) (later []version, pinned bool) {
	versions := p[part.Name]
	for i, v := range slices.Backward(versions) {
		if v.Digest == part.Digest {
			return versions[i+1:], true
		}
	}
	return nil, false
}

// replacement returns the later version that took a part's place on the checked-out branch, or nil.
// A branch that never had a later version keeps the one that it has.
func replacement(p *project.Project, part Part, later []version) *version {
	if len(later) == 0 {
		return nil
	}
	if p.Repo == nil {
		return &later[len(later)-1]
	}
	branch := p.Repo.Branch()
	past := part.history(p, "HEAD")
	for i, v := range slices.Backward(later) {
		// The branch has had it, and has either gone back to the part since, or has the part only in its files.
		at := slices.Index(past, v.Digest)
		if at >= 0 && (past[0] != part.Digest || slices.Contains(past[at:], part.Digest)) {
			return &later[i]
		}
		if branch != "" && v.Branch == branch && !wasCarriedAway(p, part, v) {
			return &later[i]
		}
	}
	return nil
}

// wasCarriedAway reports whether a version was approved before it was committed, and then committed on another branch.
func wasCarriedAway(p *project.Project, part Part, v version) bool {
	if v.Commit != "" && part.digestIn(p.Revision(v.Commit)) == v.Digest {
		return false
	}
	return slices.Contains(part.history(p, "--branches", "--not", "HEAD"), v.Digest)
}

// history returns the versions that some commits gave the part, newest first.
func (part Part) history(p *project.Project, revisions ...string) (digests []ledger.Hash) {
	const most = 100
	for _, commit := range p.CommitsThatChanged(part.spellings(), most, revisions...) {
		digests = append(digests, part.digestIn(p.Revision(commit)))
	}
	return digests
}
