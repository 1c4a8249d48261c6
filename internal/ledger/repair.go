package ledger

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"proctor/internal/project/disk"
)

// A Reanchoring is what Reanchor would do, and the body of the entry that it seals.
type Reanchoring struct {
	Reason string            `json:"reason"`
	Found  *CompromisedError `json:"found"`
	Kept   int64             `json:"kept"` // entries that still prove themselves

	// Damaged means that the trail is wrong in itself, not merely cut or
	// without its anchor. All from the damage on is moved to SetAside.
	Damaged  bool   `json:"damaged"`
	SetAside string `json:"set_aside,omitempty"`

	// LostLogs counts the kept entries' logs and transcripts that are gone, though no kept entry says that they were pruned.
	LostLogs int `json:"lost_logs,omitempty"`

	kept     head
	lastLost int64 // the newest entry that names one of those
	trail    disk.Stamp
}

// PlanReanchor returns nil if the ledger is intact.
func (l *Ledger) PlanReanchor() (*Reanchoring, error) {
	trail, _ := disk.StampOf(l.trailPath()) // it may be missing
	_, err := l.Verify()
	found, ok := errors.AsType[*CompromisedError](err)
	if !ok {
		return nil, err
	}
	w, err := l.walk(head{}, anyAge)
	if err != nil {
		return nil, err
	}
	plan := &Reanchoring{Found: found, Damaged: w.fault != nil, kept: w.signed, trail: trail}
	if err := l.stopAtBadBlob(plan); err != nil {
		return nil, err
	}
	plan.Kept = plan.kept.Tree.Size
	return plan, nil
}

// stopAtBadBlob shortens the plan to the last batch whose blobs are all sound. No verdict is read from a log or a transcript, so one that is gone costs no entry.
func (l *Ledger) stopAtBadBlob(plan *Reanchoring) error {
	var h, sound head
	var blobErr error
	lost := map[Hash][]int64{}
	err := l.rehash(&plan.kept, func(seq int64, line []byte) {
		for _, blob := range blobsOf(line) {
			if blobErr == nil && isBulky(blob, line) && !l.HasBlob(blob) {
				lost[blob] = append(lost[blob], seq)
			} else if blobErr == nil {
				blobErr = l.checkBlob(blob, seq)
			}
		}
		if h.add(line); blobErr == nil && string(envelopeField(line, typeField)) == TypeCheckpoint {
			sound = h.clone()
		}
	})
	if _, bad := errors.AsType[*CompromisedError](blobErr); bad {
		plan.kept, plan.Damaged, blobErr = sound, true, nil
	}
	if err = errors.Join(err, blobErr); err != nil {
		return err
	}
	pruned, err := prunings.loadAt(l, state{head: plan.kept})
	if err != nil {
		return err
	}
	for _, seqs := range lost {
		if seqs = slices.DeleteFunc(seqs, func(seq int64) bool { return seq <= *pruned || seq > plan.kept.Tree.Size }); len(seqs) > 0 {
			plan.LostLogs, plan.lastLost = plan.LostLogs+1, max(plan.lastLost, slices.Max(seqs))
		}
	}
	return nil
}

// Reanchor carries out a plan: it keeps the signed start of the trail, sets the
// rest aside, and seals that for good. The log gets a new origin, since its old
// checkpoints may describe entries that are gone.
func (l *Ledger) Reanchor(plan Reanchoring, actor, reason string) error {
	// While the person thought it over, a backup may have come back, and writers with it.
	again, err := l.PlanReanchor()
	if err != nil {
		return err
	} else if again == nil {
		return errors.New("the ledger was mended in the meantime; nothing was changed")
	}
	unlock, err := l.lock()
	if err != nil {
		return l.writeFailed(err)
	}
	defer unlock()
	if trail, _ := disk.StampOf(l.trailPath()); trail != plan.trail || again.Kept != plan.Kept || again.LostLogs != plan.LostLogs {
		return errors.New("the ledger changed in the meantime, so nothing was done; run this again")
	}
	if err := l.rehash(&plan.kept, nil); err != nil {
		return err
	}
	k, err := l.loadKey(true)
	if err != nil {
		return err
	}
	if err := errors.Join(disk.MakeDir(l.blobDir()), l.setAsideBadBlobs()); err != nil {
		return l.writeFailed(err)
	}
	if stamp, _ := disk.StampOf(l.trailPath()); stamp.Size > plan.kept.Bytes {
		trail, err := os.OpenFile(l.trailPath(), os.O_RDWR, 0)
		if err != nil {
			return l.writeFailed(err)
		}
		defer trail.Close()
		if plan.SetAside, err = l.setAside(trail, plan.kept.Bytes); err != nil {
			return l.writeFailed(err)
		}
	}
	plan.Reason, plan.kept.Origin = l.Redactor.String(reason), k.newOrigin()
	records := []Record{{Type: TypeReanchored, Actor: actor, Body: plan}}
	if plan.LostLogs > 0 {
		records = append(records, Record{Type: TypePruned, Actor: actor, Body: Pruning{Through: plan.lastLost, Blobs: plan.LostLogs, Reason: plan.Reason}})
	}
	if _, err := l.appendAt(k, state{head: plan.kept}, records, nil); err != nil {
		return l.writeFailed(err)
	}
	return nil
}

// A Relinking is the body of the entry that Relink seals.
type Relinking struct {
	FromID   string `json:"from_id"`
	From     string `json:"from"`
	To       string `json:"to"`
	SetAside string `json:"set_aside,omitempty"` // a ledger that was begun at the new place
}

// Relink makes the ledger and state of a project's former ID this project's.
// If it is interrupted, running it again finishes the job.
func (l *Ledger) Relink(move Relinking, actor string) error {
	options := l.Options
	options.Project = move.FromID
	old := Open(options)
	for _, each := range []*Ledger{l, old} {
		unlock, err := each.lock()
		if err != nil {
			return l.writeFailed(err)
		}
		defer unlock()
	}
	s, err := old.checkLocked()
	if err != nil {
		return err
	}
	k, err := l.loadKey(true)
	if err != nil {
		return err
	}
	if s.Origin == "" {
		s.Origin = k.newOrigin()
	}
	if disk.Exists(l.projectDir()) {
		move.SetAside = filepath.Join(l.Home, "set-aside", fmt.Sprintf("%s-%d", l.Project, l.Now().UnixNano()))
		if err := errors.Join(disk.MakeDir(filepath.Dir(move.SetAside)), os.Rename(l.projectDir(), move.SetAside)); err != nil {
			return l.writeFailed(err)
		}
		_ = os.Rename(l.anchorPath(), filepath.Join(move.SetAside, "anchor")) // there may be none
	}
	// The anchor first: until the folder follows, the old ledger is still whole.
	if err := l.writeAnchor(k, s.head, disk.Stamp{}); err != nil {
		return l.writeFailed(err)
	}
	if err := errors.Join(os.Rename(old.projectDir(), l.projectDir()), disk.Sync(filepath.Dir(l.projectDir())), disk.MakeDir(l.blobDir())); err != nil {
		return l.writeFailed(err)
	}
	if _, err := l.appendAt(k, s, []Record{{Type: TypeRelinked, Actor: actor, Body: move}}, nil); err != nil {
		return l.writeFailed(err)
	}
	return os.RemoveAll(old.anchorPath())
}
