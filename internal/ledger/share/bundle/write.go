package bundle

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"proctor/internal/ledger"
)

// A Writer gathers entries of one log, in their order, and proves them against the checkpoint at one size.
type Writer struct {
	Header

	ledger          *ledger.Ledger
	log             *ledger.Log
	size            int64
	entries, proofs *spool
	blobs           []ledger.Hash
	kept            map[ledger.Hash]bool
	vouchers        [][]byte // for each, its checkpoint and then its proof
}

// A spool is a member that is too long for memory. Tar wants its size first.
type spool struct {
	*bufio.Writer
	file *os.File
}

func newSpool() (*spool, error) {
	f, err := os.CreateTemp("", "proctor-bundle-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file: %w; set TMPDIR to a writable folder", err)
	}
	return &spool{bufio.NewWriter(f), f}, os.Remove(f.Name())
}

// NewWriter returns a Writer, which the caller must Close.
func NewWriter(l *ledger.Ledger, log *ledger.Log, size int64) (w *Writer, err error) {
	w = &Writer{Header: Header{Format: Format, CreatedAt: ledger.Timestamp(l.Now())}, ledger: l, log: log, size: size, kept: map[ledger.Hash]bool{}}
	if w.entries, err = newSpool(); err == nil {
		w.proofs, err = newSpool()
	}
	return w, err
}

// Close frees the temporary files.
func (w *Writer) Close() { _, _ = w.entries.file.Close(), w.proofs.file.Close() }

// Add takes an entry, with those of its blobs that keep accepts.
func (w *Writer) Add(e ledger.Entry, line []byte, keep func(ledger.Hash) bool) error {
	path, err := tlog.ProveRecord(w.size, e.Seq-1, w.log)
	if err != nil {
		return err
	}
	for _, blob := range e.Blobs {
		kept, known := w.kept[blob]
		if w.kept[blob] = kept || keep(blob) && !w.ledger.Lacks(e, blob); w.kept[blob] && !kept {
			w.blobs = append(w.blobs, blob)
		}
		if !known {
			w.LeftOut++
		}
	}
	w.Entries++
	_, err = fmt.Fprintf(w.entries, "%s\n", line)
	_, otherErr := fmt.Fprintf(w.proofs, "%s\n", ledger.JSON(inclusion{e.Seq - 1, append(tlog.RecordProof{}, path...)}))
	return cmp.Or(err, otherErr)
}

// Blobs lists those that the bundle will hold.
func (w *Writer) Blobs() []ledger.Hash { return w.blobs }

// Vouch adds a third party's proof of a checkpoint. extension names its format.
func (w *Writer) Vouch(kind, by, checkpoint string, size int64, proof []byte, extension string) error {
	consistency, err := w.log.Consistency(size, w.size)
	name := fmt.Sprint("vouchers/", len(w.Vouchers)+1)
	w.Vouchers = append(w.Vouchers, Voucher{kind, by, size, append(tlog.TreeProof{}, consistency...), name + ".checkpoint", name + extension})
	w.vouchers = append(w.vouchers, []byte(checkpoint), proof)
	return err
}

// Finish writes the bundle.
func (w *Writer) Finish(out io.Writer) error {
	_, checkpoint, err := w.log.Checkpoint(w.size)
	if err = cmp.Or(err, w.entries.Flush(), w.proofs.Flush()); err != nil {
		return err
	}
	w.LeftOut -= len(w.blobs)
	sum := sha256.New()
	a := &archive{Writer: tar.NewWriter(io.MultiWriter(out, sum)), at: w.ledger.Now().Truncate(time.Second)}
	a.addBytes(headerFile, append(ledger.JSON(w.Header), '\n'))
	a.addBytes(checkpointFile, []byte(checkpoint))
	a.addFile(entriesFile, w.entries.file)
	a.addFile(proofsFile, w.proofs.file)
	for i, v := range w.Vouchers {
		a.addBytes(v.Checkpoint, w.vouchers[2*i])
		a.addBytes(v.Proof, w.vouchers[2*i+1])
	}
	for _, blob := range w.blobs {
		f, size, err := w.ledger.OpenBlob(blob)
		if err != nil {
			return err
		}
		a.add(blobFile(blob), size, f)
		if err := errors.Join(a.err, f.Close()); err != nil {
			return err
		}
	}
	if err := cmp.Or(a.err, a.Close()); err != nil {
		return err
	}
	seal, err := w.ledger.SignNote(sealText(sum.Sum(nil)))
	if err == nil {
		_, err = io.WriteString(out, seal)
	}
	return err
}

// An archive keeps its first error, and does nothing after it.
type archive struct {
	*tar.Writer
	at  time.Time
	err error
}

func (a *archive) addBytes(name string, data []byte) {
	a.add(name, int64(len(data)), bytes.NewReader(data))
}

func (a *archive) addFile(name string, f *os.File) {
	info, err := f.Stat()
	if a.err = cmp.Or(a.err, err); err == nil {
		a.add(name, info.Size(), io.NewSectionReader(f, 0, info.Size()))
	}
}

func (a *archive) add(name string, size int64, content io.Reader) {
	if a.err == nil {
		a.err = a.WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o644, ModTime: a.at})
	}
	if a.err == nil {
		_, a.err = io.Copy(a, content)
	}
}
