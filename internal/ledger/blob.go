package ledger

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sys/unix"

	"proctor/internal/project/disk"
	"proctor/internal/text/redact"
)

func (l *Ledger) blobDir() string { return filepath.Join(l.Dir(), "blobs") }

func (l *Ledger) blobPath(h Hash) string {
	return filepath.Join(l.blobDir(), filepath.Base(h.Hex())+".gz")
}

// PutLog stores a stream of any length, redacted, and returns its hash.
func (l *Ledger) PutLog(src io.Reader) (Hash, error) { return l.put(l.Redactor.Stream(src)) }

// PutJSON stores v with its strings redacted.
func (l *Ledger) PutJSON(v any) (Hash, error) {
	data, err := marshal(v)
	if err != nil {
		return "", err
	}
	return l.Put(l.Redactor.JSON(data))
}

// Put stores data as it is.
func (l *Ledger) Put(data redact.Clean) (Hash, error) { return l.put(data.Stream()) }

// A compressor costs about 1 MiB, so many writers share a few.
type compressor struct {
	gzip   *gzip.Writer
	buffer *bufio.Writer
}

var compressors = sync.OnceValue(func() chan *compressor {
	pool := make(chan *compressor, 4)
	for range cap(pool) {
		pool <- nil
	}
	return pool
})

func compress(dst io.Writer, write func(io.Writer) error) error {
	c := <-compressors()
	if c == nil {
		c = &compressor{buffer: bufio.NewWriterSize(nil, 64<<10)}
		c.gzip, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed) // fails only on a bad level
	}
	defer func() { compressors() <- c }()
	c.buffer.Reset(dst)
	c.gzip.Reset(c.buffer)
	if err := write(c.gzip); err != nil {
		return err
	}
	return errors.Join(c.gzip.Close(), c.buffer.Flush())
}

func (l *Ledger) put(data redact.Stream) (Hash, error) {
	if err := l.create(); err != nil {
		return "", err
	}
	f, err := os.CreateTemp(l.incomingDir(), "")
	if err != nil {
		return "", l.writeFailed(err)
	}
	sum := sha256.New()
	err = l.step("write blob", func() error {
		return compress(f, func(w io.Writer) error { return data.CopyTo(io.MultiWriter(w, sum)) })
	})
	hash := hashOf([32]byte(sum.Sum(nil)))
	if err == nil && l.HasBlob(hash) {
		return hash, errors.Join(l.reuse(hash), f.Close(), os.Remove(f.Name()))
	}
	if err == nil {
		err = l.step("sync blob", f.Sync)
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), l.blobPath(hash))
	}
	if err != nil {
		return "", l.writeFailed(errors.Join(err, os.Remove(f.Name())))
	}
	return hash, nil
}

// reuse takes a blob that is already stored. Writing over an edited one would wipe out the sign of tampering.
func (l *Ledger) reuse(h Hash) error { return l.checkBlob(h, 0) }

func (l *Ledger) incomingDir() string { return filepath.Join(l.Dir(), "incoming") }

// create makes sure, once a process, that the ledger is sound and can take blobs.
func (l *Ledger) create() error {
	l.storing.Lock()
	defer l.storing.Unlock()
	if l.storing.claim != nil {
		return nil
	}
	claim, err := l.claimBlobs(unix.LOCK_SH)
	if err != nil {
		return l.writeFailed(err)
	} else if err := l.prepareForBlobs(); err != nil {
		return errors.Join(err, claim.Close())
	}
	l.storing.claim = claim
	return nil
}

// claimBlobs keeps writers and pruning apart: a blob that a writer found stored must last until its entry is sealed.
func (l *Ledger) claimBlobs(how int) (*os.File, error) {
	path := filepath.Join(l.Home, "locks", l.Project+"-blobs")
	if err := disk.MakeDir(filepath.Dir(path)); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	} else if err := unix.Flock(int(f.Fd()), how); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (l *Ledger) prepareForBlobs() error {
	unlock, err := l.lock()
	if err != nil {
		return l.writeFailed(err)
	}
	defer unlock()
	if _, _, err := l.prepare(); err != nil {
		return err
	}
	if err := disk.MakeDir(l.incomingDir()); err != nil {
		return l.writeFailed(err)
	}
	l.dropLeftovers(24 * time.Hour)
	return nil
}

// dropLeftovers removes the unfinished blobs of writers that were killed.
func (l *Ledger) dropLeftovers(age time.Duration) {
	leftovers, _ := os.ReadDir(l.incomingDir())
	for _, leftover := range leftovers {
		if info, err := leftover.Info(); err == nil && time.Since(info.ModTime()) >= age {
			_ = os.Remove(filepath.Join(l.incomingDir(), leftover.Name()))
		}
	}
}

// FindBlob returns the one blob whose hash starts with at least 12 digits, or "".
func (l *Ledger) FindBlob(name string) Hash {
	prefix := Hash(strings.ToLower(name)).Hex()
	if whole := Hash(hashPrefix + prefix); l.HasBlob(whole) {
		return whole
	} else if len(prefix) < 12 {
		return ""
	}
	files, _ := os.ReadDir(l.blobDir())
	if files = slices.DeleteFunc(files, func(f os.DirEntry) bool { return !strings.HasPrefix(f.Name(), prefix) }); len(files) != 1 {
		return ""
	}
	return Hash(hashPrefix + strings.TrimSuffix(files[0].Name(), ".gz"))
}

// HasBlob reports whether a blob of that name is stored.
func (l *Ledger) HasBlob(h Hash) bool { return disk.Exists(l.blobPath(h)) }

// CopyBlob checks a blob against its hash, and then writes it to dst.
func (l *Ledger) CopyBlob(dst io.Writer, h Hash) error {
	if err := l.checkBlob(h, 0); err != nil {
		return err
	}
	return l.readBlob(dst, h)
}

// OpenBlob checks a blob, and returns it gzipped, with that size.
func (l *Ledger) OpenBlob(h Hash) (io.ReadCloser, int64, error) {
	if err := l.checkBlob(h, 0); err != nil {
		return nil, 0, err
	}
	return l.openBlob(h)
}

// Blob returns a small blob's content, checked against its hash.
func (l *Ledger) Blob(h Hash) ([]byte, error) {
	var b bytes.Buffer
	if stamp, err := disk.StampOf(l.blobPath(h)); err == nil {
		b.Grow(3 * int(min(stamp.Size, 8<<20))) // a guess; pages that stay unused cost nothing
	}
	if err := l.readBlob(&b, h); err != nil || Sum(b.Bytes()) != h {
		return nil, l.blobFault(h, 0, err)
	}
	return b.Bytes(), nil
}

// Text returns a blob that may have been pruned, or have stayed with another writer.
func (l *Ledger) Text(h Hash) (text string, found bool, err error) {
	if h == "" || !l.HasBlob(h) {
		return "", false, nil
	}
	data, err := l.Blob(h)
	return string(data), err == nil, err
}

// BlobJSON decodes a blob that PutJSON stored.
func (l *Ledger) BlobJSON(h Hash, v any) error {
	data, err := l.Blob(h)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, v)
}

func (l *Ledger) readBlob(dst io.Writer, h Hash) error {
	f, _, err := l.openBlob(h)
	if err != nil {
		return err
	}
	defer f.Close()
	content, err := gzip.NewReader(f)
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, content)
	return err
}

func (l *Ledger) checkBlob(h Hash, seq int64) error {
	sum := sha256.New()
	if err := l.readBlob(sum, h); err != nil || hashOf([32]byte(sum.Sum(nil))) != h {
		return l.blobFault(h, seq, err)
	}
	return nil
}
