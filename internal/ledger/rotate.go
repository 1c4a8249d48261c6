package ledger

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"proctor/internal/project/disk"
)

// typeKeyApproved names the person behind a rotation. Any writer may be the one that seals the rotation itself.
const typeKeyApproved = "ledger.rotation-approved"

type rotatedBody struct {
	Retired string `json:"retired"`
	Key     string `json:"key"`
	Origin  string `json:"origin"`
}

// A Rotation says how the home's key was replaced.
type Rotation struct {
	Key     string            `json:"key"`
	Retired string            `json:"retired"`
	Ledgers int               `json:"ledgers"`
	Left    map[string]string `json:"left,omitempty"` // by project's ID, why a ledger could not be signed anew
}

// RotateKey replaces the home's key, and has the new one sign every project's ledger. Until
// then the file keeps both, so a crash loses nothing, and the next call finishes the job.
func (l *Ledger) RotateKey(actor, reason string) (*Rotation, error) {
	if l.SigningKey != "" {
		return nil, errors.New("the key comes from PROCTOR_SIGNING_KEY, which proctor can't replace; `proctor audit init --ci` prints a new one")
	}
	unlock, err := disk.Lock(filepath.Join(l.Home, "locks", "key"), nil)
	if err != nil {
		return nil, l.writeFailed(err)
	}
	defer unlock()
	k, err := l.loadKey(true)
	if err == nil && k.outgoing == nil {
		var private string
		if private, _, err = NewSigningKey(); err == nil {
			k, err = l.replaceKey(append([]string{private, k.private, k.pair().public}, k.retired...))
		}
	}
	if err != nil {
		return nil, err
	}
	r := &Rotation{Key: k.pair().public, Retired: k.retired[0], Left: map[string]string{}}
	anchors, err := os.ReadDir(filepath.Join(l.Home, "anchors"))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	for _, anchor := range anchors {
		options := l.Options
		if options.Project = anchor.Name(); strings.HasPrefix(options.Project, disk.TempPrefix) {
			continue
		}
		err := Open(options).sealRotation(Record{Type: typeKeyApproved, Actor: actor, Body: struct {
			Reason string `json:"reason,omitempty"`
		}{l.Redactor.String(reason)}})
		if found, ok := errors.AsType[*CompromisedError](err); ok {
			r.Left[options.Project] = found.Detail
		} else if r.Ledgers++; err != nil {
			return nil, fmt.Errorf("%w\nThe rotation is half done, and both keys hold until you run it again", err)
		}
	}
	_, err = l.replaceKey(append([]string{k.private}, k.retired...))
	return r, err
}

func (l *Ledger) replaceKey(lines []string) (*key, error) {
	if err := l.step("write key", func() error { return disk.WriteFile(l.KeyPath(), []byte(strings.Join(lines, "\n")+"\n"), 0o600) }); err != nil {
		return nil, l.writeFailed(err)
	}
	return l.loadKey(true)
}

// sealRotation leaves the ledger with nothing that needs the outgoing key.
func (l *Ledger) sealRotation(with ...Record) error {
	unlock, err := l.lock()
	if err != nil {
		return l.writeFailed(err)
	}
	defer unlock()
	k, s, err := l.prepare()
	if err != nil {
		return err
	} else if s.keyAge > 0 {
		_, err = l.appendAt(k, s, with, nil)
	} else if stamp, _ := disk.StampOf(l.trailPath()); s.torn == 0 {
		err = l.writeAnchor(k, s.head, stamp) // a crash may have left the old key's
	} else {
		err = l.writeAnchor(k, s.head, disk.Stamp{})
	}
	if err != nil {
		return l.writeFailed(err)
	}
	return nil
}
