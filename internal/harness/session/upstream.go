package session

import (
	"path/filepath"
	"strings"

	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// A Tip is the remote's default branch, as last fetched. The zero Tip is no such branch.
type Tip struct {
	Ref    string           `json:"ref,omitempty"`
	Commit project.ObjectID `json:"commit,omitempty"`
}

func tipOf(upstream *project.Upstream) Tip {
	if upstream == nil {
		return Tip{}
	}
	return Tip{upstream.Branch, upstream.Commit()}
}

// A Move is what became of the upstream during a session.
type Move struct {
	Trusted Tip `json:"trusted"` // when it began
	Left    Tip `json:"left"`    // when it ended
}

type lastMove struct {
	Move
	EndedAt int64 `json:"ended_at"`
}

var lastMoves = ledger.Fold[lastMove]{Name: "upstream", Version: 1, Types: []string{Type}, Apply: noteMove}

func noteMove(last *lastMove, e ledger.Entry) error {
	var r Record
	err := e.Decode(&r)
	if r.Upstream != nil {
		*last = lastMove{*r.Upstream, nanoseconds(r.EndedAt)}
	}
	return err
}

// Upstream is the project's, but stays where it was if a confined agent may have moved it, until a person fetches.
// An agent may fetch, and could forge what it fetches; and the upstream decides the baseline, and vouches for contracts.
func Upstream(l *ledger.Ledger, p *project.Project) (upstream *project.Upstream, isHeld bool, err error) {
	if p.Repo == nil {
		return nil, false, nil
	}
	upstream = p.Upstream() // first, so that no session can move it unseen
	trusted, err := trustedTip(l, p, tipOf(upstream))
	switch {
	case err != nil:
		return nil, false, err
	case trusted == tipOf(upstream):
		return upstream, false, nil
	case trusted == Tip{}:
		return nil, true, nil
	}
	upstream = p.Revision(trusted.Commit)
	upstream.Branch = trusted.Ref
	return upstream, true, nil
}

// trustedTip asks every project of the repository, since they share its refs.
func trustedTip(l *ledger.Ledger, p *project.Project, now Tip) (Tip, error) {
	var last lastMove
	for _, each := range append(p.Siblings(), p) {
		theirs := l
		if each != p {
			theirs = ledger.Open(ledger.Options{Home: l.Home, Project: each.ID, SigningKey: l.SigningKey})
		}
		for _, s := range unsealed(theirs, each) {
			if s.Upstream != nil {
				return s.Upstream.Trusted, nil
			}
		}
		move, err := lastMoves.Load(theirs)
		if err != nil && each == p { // another's own commands report its ledger
			return Tip{}, err
		}
		if err == nil && move.EndedAt > last.EndedAt {
			last = *move
		}
	}
	if last.Trusted == last.Left {
		return now, nil
	}
	return last.settle(now, fetchedSince(p.Repo, last.EndedAt), p.Repo.Tip), nil
}

// settle returns the tip that counts after a session has moved the upstream. wasFetched is true only of a person's fetch.
func (last lastMove) settle(now Tip, wasFetched func(Tip) bool, commitOf func(ref string) project.ObjectID) Tip {
	// No fetch undoes the choice of another default branch, so the old one goes on counting while it exists.
	isRedirected := now.Ref == last.Left.Ref && now.Ref != last.Trusted.Ref && last.Trusted.Ref != ""
	if isRedirected {
		old := Tip{last.Trusted.Ref, commitOf(last.Trusted.Ref)}
		switch {
		case old.Commit != "" && wasFetched(old):
			return old
		case old.Commit != "" || !wasFetched(now):
			return last.Trusted
		}
	}
	if now != last.Left || wasFetched(now) {
		return now
	}
	return last.Trusted
}

// fetchedSince reads git's note of the last fetch, if that came after a time. A line of it is
// "COMMIT\t[not-for-merge]\tbranch 'NAME' of URL".
func fetchedSince(repo *project.Repo, since int64) func(Tip) bool {
	var fetched []byte
	for _, dir := range []string{repo.GitDir, repo.CommonDir} {
		file := filepath.Join(dir, "FETCH_HEAD")
		if stamp, err := disk.OwnStamp(file); err == nil && stamp.IsRegular() && stamp.Ctime > since+millisecond {
			text, _ := disk.ReadUpTo(file, 64) // without it, nothing was fetched
			fetched = append(fetched, text...)
		}
	}
	return func(tip Tip) bool {
		if tip == (Tip{}) {
			return len(fetched) > 0
		}
		_, branch, _ := strings.Cut(strings.TrimPrefix(tip.Ref, "refs/remotes/"), "/")
		for line := range strings.Lines(string(fetched)) {
			if strings.HasPrefix(line, string(tip.Commit)+"\t") && strings.Contains(line, "\tbranch '"+branch+"' of ") {
				return true
			}
		}
		return false
	}
}
