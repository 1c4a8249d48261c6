package ledger

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"proctor/internal/project/disk"
)

// snapshotEvery is how many bytes of trail a Load may replay before it saves.
const snapshotEvery = 64 << 10

// A Fold derives state from entries. State has no file that could disagree
// with the trail: its snapshot is authenticated, tied to a place in the trail,
// and safe to delete. S must survive a round trip through JSON.
type Fold[S any] struct {
	Name    string   // any text
	Version int      // raise it when S or Apply changes meaning
	Types   []string // prefixes of the types that Apply sees
	Apply   func(*S, Entry) error
	Joined  bool // it also sees the entries that were pulled from other writers
}

type snapshot[S any] struct {
	At    position `json:"at"`
	State *S       `json:"state"`
}

// Load returns the state after the newest entry. Its cost follows the entries
// since the last Load, not the length of the trail.
func (f Fold[S]) Load(l *Ledger) (*S, error) {
	s, err := l.check()
	if err != nil {
		return new(S), err
	}
	return f.loadAt(l, s)
}

func (f Fold[S]) loadAt(l *Ledger, s state) (*S, error) {
	if s.Tree.Size == 0 {
		return new(S), nil
	}
	k, err := l.loadKey(false)
	if err != nil {
		return nil, err
	}
	var peers joined
	if f.Joined {
		if peers, err = l.joinedAt(s); err != nil {
			return nil, err
		}
	}
	purpose := fmt.Sprintf("%s %d", f.Name, f.Version)
	path := filepath.Join(l.projectDir(), "cache", "fold-"+fileName(purpose))
	var snap snapshot[S]
	apply := func(e Entry) error { return f.Apply(snap.State, e) }

	err = errUnlinked
	data, _ := os.ReadFile(path)
	if len(data) > sha256.Size && hmac.Equal(data[:sha256.Size], k.mac(purpose, data[sha256.Size:])) && json.Unmarshal(data[sha256.Size:], &snap) == nil &&
		snap.At.Bytes >= peers.At.Bytes {
		snap.State = cmp.Or(snap.State, new(S)) // an empty map or list is saved as null
		err = l.follow(snap.At, s.position(), f.Types, apply)
	}
	if errors.Is(err, errUnlinked) {
		snap = snapshot[S]{State: new(S)}
		err = l.followJoined(peers, &s.head, f.Types, apply)
	}
	if err != nil {
		return nil, err
	}
	if s.Bytes-snap.At.Bytes > snapshotEvery || snap.At.Bytes < peers.At.Bytes {
		snap.At = s.position()
		if data, err := json.Marshal(snap); err == nil {
			_ = disk.WriteCache(path, append(k.mac(purpose, data), data...)) // only time is lost without it
		}
	}
	return snap.State, nil
}
