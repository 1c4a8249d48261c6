package ledger

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/project/disk"
)

// No command can afford to hash every blob, so a bad one is noted when it is
// met. All commands then look at that one, until it is restored or set aside.

func (l *Ledger) alarmPath() string { return filepath.Join(l.Dir(), "bad-blob") }

func (l *Ledger) checkAlarm(h head) error {
	note, err := os.ReadFile(l.alarmPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var blob Hash
	var seq int64
	if _, err := fmt.Sscan(string(note), &blob, &seq); err == nil && !l.wasPruned(h, blob) {
		if err := l.checkBlob(blob, seq); err != nil {
			return err
		}
	}
	_ = os.Remove(l.alarmPath()) // if it stays, the blob is only checked again
	return nil
}

// wasPruned clears a reader that was under way when a pruning took its blob.
func (l *Ledger) wasPruned(h head, blob Hash) bool {
	if l.HasBlob(blob) {
		return false
	}
	named, needed, isPruned := false, false, l.prunedAt(h)
	err := l.rehash(&h, func(seq int64, line []byte) {
		if slices.Contains(blobsOf(line), blob) {
			named, needed = true, needed || !isPruned(blob, seq, line)
		}
	})
	return err == nil && named && !needed
}

// blobFault describes a blob that failed its check. seq is 0 if its entry is not known.
func (l *Ledger) blobFault(h Hash, seq int64, err error) error {
	name := "blob " + h.Short()
	if seq > 0 {
		name += fmt.Sprintf(" of entry %d", seq)
	}
	found := compromised("blob-edited", seq, "%s was edited", name)
	if errors.Is(err, fs.ErrNotExist) {
		found = compromised("blob-missing", seq, "%s is missing", name)
	} else if _, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	_ = disk.WriteCache(l.alarmPath(), fmt.Appendln(nil, h, seq)) // `ledger verify` finds it again without this
	return found
}

// setAsideBadBlobs ends the alarm, and frees the names of edited blobs.
func (l *Ledger) setAsideBadBlobs() error {
	files, err := os.ReadDir(l.blobDir())
	for _, file := range files {
		h, aside := Hash(hashPrefix+strings.TrimSuffix(file.Name(), ".gz")), filepath.Join(l.Dir(), "set-aside")
		if _, bad := errors.AsType[*CompromisedError](l.checkBlob(h, 0)); bad {
			err = errors.Join(err, disk.MakeDir(aside), os.Rename(filepath.Join(l.blobDir(), file.Name()), filepath.Join(aside, file.Name())))
		}
	}
	return errors.Join(err, os.RemoveAll(l.alarmPath()))
}
