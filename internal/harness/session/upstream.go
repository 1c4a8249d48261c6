package session

import (
	"bytes"
	"path/filepath"

	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// A Move is what became of the remote's default branch, as last fetched. A commit is "" for no such branch.
type Move struct {
	Trusted project.ObjectID `json:"trusted"` // when the session began
	Left    project.ObjectID `json:"left"`    // when it ended
}

type lastMove struct {
	Move
	EndedAt int64 `json:"ended_at"`
}

var lastMoves = ledger.Fold[lastMove]{Name: "upstream", Version: 1, Types: []string{Type}, Apply: func(last *lastMove, e ledger.Entry) error {
	var r Record
	err := e.Decode(&r)
	if r.Upstream != nil {
		*last = lastMove{*r.Upstream, nanoseconds(r.EndedAt)}
	}
	return err
}}

// Upstream is the project's, but stays where it was if a confined agent may have moved it, until a person fetches.
// An agent may fetch, and could forge what it fetches; and the upstream decides the baseline, and vouches for contracts.
func Upstream(l *ledger.Ledger, p *project.Project) (upstream *project.Upstream, isHeld bool, err error) {
	if p.Repo == nil {
		return nil, false, nil
	}
	upstream = p.Upstream() // first, so that no session can move it unseen
	now := commitOf(upstream)
	trusted, err := trustedUpstream(l, p, now)
	switch {
	case err != nil:
		return nil, false, err
	case trusted == now:
		return upstream, false, nil
	case trusted == "":
		return nil, true, nil
	}
	return p.Revision(trusted), true, nil
}

func trustedUpstream(l *ledger.Ledger, p *project.Project, now project.ObjectID) (project.ObjectID, error) {
	for _, s := range unsealed(l, p) {
		if s.Upstream != nil {
			return s.Upstream.Trusted, nil
		}
	}
	last, err := lastMoves.Load(l)
	if err != nil {
		return "", err
	}
	if last.EndedAt == 0 || last.Left != now || wasFetchedSince(p.Repo, now, last.EndedAt) {
		return now, nil
	}
	return last.Trusted, nil
}

func wasFetchedSince(repo *project.Repo, commit project.ObjectID, since int64) bool {
	for _, dir := range []string{repo.GitDir, repo.CommonDir} {
		file := filepath.Join(dir, "FETCH_HEAD")
		if stamp, err := disk.OwnStamp(file); err != nil || !stamp.IsRegular() || stamp.Ctime <= since+millisecond {
			continue
		}
		if fetched, _ := disk.ReadUpTo(file, 64); bytes.Contains(fetched, []byte(commit)) {
			return true
		}
	}
	return false
}

func commitOf(upstream *project.Upstream) project.ObjectID {
	if upstream == nil {
		return ""
	}
	return upstream.Commit()
}
