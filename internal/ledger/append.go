package ledger

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"proctor/internal/project/disk"
)

type createdBody struct {
	Format int    `json:"format"`
	Origin string `json:"origin"`
	Key    string `json:"key"`
}

type recoveredBody struct {
	Bytes    int64  `json:"bytes"`
	SetAside string `json:"set_aside"`
}

// Append seals the records as one batch: after a crash the trail has all of
// them or none. When it returns without an error they are on the disk.
//
// Every body is redacted as one that holds names. So a secret that might equal a name,
// such as the password "swordfish", goes only from text that the caller has redacted.
func (l *Ledger) Append(records ...Record) ([]Entry, error) {
	return l.AppendEarly(records, nil)
}

// AppendEarly is Append that also hands the entries to durable as soon as no
// crash can lose them, while the anchor is still to be written.
func (l *Ledger) AppendEarly(records []Record, durable func([]Entry)) ([]Entry, error) {
	if len(records) == 0 {
		return nil, nil
	}
	l.Redactor.Prepare() // so that no other writer waits for it
	if err := l.storeStaged(records); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(records, func(r Record) bool { return len(blobsIn(r)) > 0 }) {
		if err := l.requireBlobs(records); err != nil {
			return nil, err
		}
		// An entry must never be durable before the names of its blobs are.
		if err := l.step("sync blobs", func() error { return disk.Sync(l.blobDir()) }); err != nil {
			return nil, l.writeFailed(err)
		}
	}
	unlock, err := l.lock()
	if err != nil {
		return nil, l.writeFailed(err)
	}
	defer unlock()
	k, s, err := l.prepare()
	if err != nil {
		return nil, err
	}
	entries, err := l.appendAt(k, s, records, durable)
	if err != nil {
		return nil, l.writeFailed(err)
	}
	return entries, nil
}

// requireBlobs refuses to name a blob that was pruned after its caller read it.
func (l *Ledger) requireBlobs(records []Record) error {
	if err := l.create(); err != nil {
		return err
	}
	for _, r := range records {
		for _, blob := range blobsIn(r) {
			if !slices.ContainsFunc(r.Staged, func(s Staged) bool { return s.Hash == blob }) && !l.HasBlob(blob) {
				return fmt.Errorf("blob %s was removed while this command ran, so its %s entry was not sealed; run the command again", blob.Short(), r.Type)
			}
		}
	}
	return nil
}

func blobsIn(r Record) []Hash {
	return slices.DeleteFunc(slices.Clone(r.Blobs), func(h Hash) bool { return h == "" })
}

func (l *Ledger) writeFailed(err error) error {
	return fmt.Errorf("cannot write to the ledger: %w\nEarlier entries are safe. Check the free space and permissions of %s, then run the command again", err, l.Home)
}

func (l *Ledger) step(name string, do func() error) error {
	if err := l.fail(name); err != nil {
		return err
	}
	return do()
}

// prepare checks the ledger under the lock, creating it if need be. The anchor
// is made first, so a folder without one always means that it was removed.
func (l *Ledger) prepare() (*key, state, error) {
	s, err := l.checkLocked()
	if err != nil {
		return nil, s, err
	}
	k, err := l.loadKey(true)
	if err != nil {
		return nil, s, err
	}
	if s.Origin == "" {
		s.Origin = k.newOrigin()
		err = l.step("create anchor", func() error { return l.writeAnchor(k, s.head, disk.Stamp{}) })
	}
	if err == nil {
		err = l.step("create folder", func() error { return disk.MakeDir(l.blobDir()) })
	}
	if err != nil {
		return nil, s, l.writeFailed(err)
	}
	return k, s, nil
}

// appendAt writes a batch after s.head: entries, sync, anchor.
func (l *Ledger) appendAt(k *key, s state, records []Record, durable func([]Entry)) ([]Entry, error) {
	trail, err := os.OpenFile(l.trailPath(), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	defer trail.Close()

	var own []Record
	if s.Tree.Size == 0 {
		own = append(own, Record{Type: TypeCreated, Actor: "proctor", Body: createdBody{Format, s.Origin, k.pair().public}})
		if err := disk.Sync(l.Dir()); err != nil {
			return nil, err
		}
	}
	if s.keyAge > 0 {
		s.Origin = k.newOrigin() // a witness knows a log by its origin and its key
		own = append(own, Record{Type: TypeRotated, Actor: "proctor", Body: rotatedBody{k.retired[0], k.pair().public, s.Origin}})
	}
	if s.torn > 0 {
		name, err := l.setAside(trail, s.Bytes)
		if err != nil {
			return nil, err
		}
		own = append(own, Record{Type: TypeRecovered, Actor: "proctor", Body: recoveredBody{s.torn, name}})
	}
	after := s.clone()
	batch, entries, err := l.encode(k, &after, append(own, records...))
	if err != nil {
		return nil, err
	}
	err = l.step("write trail", func() error { _, err := trail.WriteAt(batch, s.Bytes); return err })
	if err == nil {
		err = l.step("sync trail", trail.Sync)
	}
	if err != nil {
		// After a failed sync the page cache can't be trusted, so take the batch back.
		return nil, errors.Join(err, trail.Truncate(s.Bytes))
	}
	// From here the batch proves itself, even if the anchor is never written.
	if durable != nil {
		durable(entries[len(own):])
	}
	stamp, err := disk.StampOf(l.trailPath())
	if err == nil {
		err = l.step("write anchor", func() error { return l.writeAnchor(k, after, stamp) })
	}
	return entries[len(own):], err
}

// encode returns the batch's bytes, its checkpoint included, and advances h.
func (l *Ledger) encode(k *key, h *head, records []Record) ([]byte, []Entry, error) {
	batch := bytes.NewBuffer(make([]byte, 0, (len(records)+1)<<10))
	add := func(line []byte) {
		h.add(line)
		batch.Write(line)
		batch.WriteByte('\n')
	}
	now, redactor := Timestamp(l.Now()), l.Redactor.Names()
	entries := make([]Entry, len(records))
	for i, r := range records {
		body, err := marshal(r.Body)
		if err != nil {
			return nil, nil, err
		}
		c := r.Conditions
		if c == nil {
			c = new(l.Conditions())
		}
		e := Entry{Seq: h.Tree.Size + 1, Time: now, Type: r.Type, PrevHash: hashOf(h.Last), Actor: cmp.Or(r.Actor, l.Actor),
			Trust: c.Trust, Sandbox: c.Sandbox, Gaps: c.Gaps, Body: redactor.JSON(body).Bytes(), Blobs: blobsIn(r)}
		line, err := marshal(e)
		if err != nil {
			return nil, nil, err
		}
		if len(line) >= MaxLine {
			return nil, nil, fmt.Errorf("a %s entry of %d bytes is over the limit of 1 MiB", r.Type, len(line))
		}
		offset := h.Bytes
		add(line)
		e.Ref = Ref{Hash: hashOf(h.Last), Seq: e.Seq, Offset: offset}
		entries[i] = e
	}
	add(checkpointLine(h, entries[len(entries)-1], k.sign(checkpointText(h))))
	return batch.Bytes(), entries, nil
}

// setAside moves the trail's bytes from offset on into a file of their own,
// and returns its name within the ledger's folder.
func (l *Ledger) setAside(trail *os.File, offset int64) (string, error) {
	dir := filepath.Join(l.Dir(), "set-aside")
	if err := disk.MakeDir(dir); err != nil {
		return "", err
	}
	kept, err := os.CreateTemp(dir, l.Now().UTC().Format("20060102T150405Z")+"-*.jsonl")
	if err != nil {
		return "", err
	}
	err = l.step("set aside", func() error { _, err := io.Copy(kept, io.NewSectionReader(trail, offset, 1<<62)); return err })
	if err := errors.Join(err, kept.Sync(), kept.Close(), disk.Sync(dir)); err != nil {
		return "", errors.Join(err, os.Remove(kept.Name()))
	}
	// Synced now, or a power cut could leave the next batch mixed with the old tail.
	return filepath.Join("set-aside", filepath.Base(kept.Name())), errors.Join(trail.Truncate(offset), trail.Sync())
}
