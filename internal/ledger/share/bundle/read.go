package bundle

import (
	"archive/tar"
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"proctor/internal/ledger"
)

// largestInMemory bounds a member or a blob that is read whole.
const largestInMemory = 512 << 20

// A Checkpoint is the state of a log.
type Checkpoint struct {
	Origin string
	Size   int64
	Root   tlog.Hash
}

// ParseCheckpoint reads the text of a C2SP checkpoint.
func ParseCheckpoint(text string) (c Checkpoint, ok bool) {
	lines := strings.Split(text, "\n")
	if len(lines) != 4 || lines[3] != "" {
		return c, false
	}
	size, sizeErr := strconv.ParseInt(lines[1], 10, 62)
	root, rootErr := tlog.ParseHash(lines[2])
	return Checkpoint{lines[0], size, root}, sizeErr == nil && rootErr == nil && size > 0
}

// A Bundle has been verified: its seal, its checkpoint, every entry's proof and every blob.
type Bundle struct {
	Header
	Checkpoint
	Key   string // that signed it
	Blobs int

	members map[string]*io.SectionReader
}

// Open trusts only the keys that it is given. Any change to the file is a *ledger.CompromisedError.
func Open(file io.ReaderAt, size int64, keys ...string) (*Bundle, error) {
	b := new(Bundle)
	signer, length, err := b.checkSeal(file, size, keys)
	if err != nil {
		return nil, err
	} else if err := b.index(io.NewSectionReader(file, 0, length)); err != nil {
		return nil, Altered("bundle-malformed", "its archive can't be read: %v", err)
	}
	header, _ := b.Member(headerFile)
	if err := json.Unmarshal(header, &b.Header); b.Format > Format {
		return nil, fmt.Errorf("the bundle has format %d, and this proctor reads format %d; upgrade proctor", b.Format, Format)
	} else if err != nil || b.Format != Format || b.members[entriesFile] == nil || b.members[proofsFile] == nil {
		return nil, Altered("bundle-malformed", "it lacks its header, its entries or their proofs")
	}
	signed, _ := b.Member(checkpointFile)
	checkpoint, err := note.Open(signed, note.VerifierList(signer))
	if err != nil {
		return nil, Altered("checkpoint-invalid", "its checkpoint is not signed by that key")
	}
	var ok bool
	if b.Checkpoint, ok = ParseCheckpoint(checkpoint.Text); !ok {
		return nil, Altered("checkpoint-invalid", "its checkpoint is malformed")
	} else if err := b.checkEntries(); err != nil {
		return nil, err
	}
	return b, b.checkVouchers()
}

// checkSeal returns the length of the archive, which ends with the file's last zero byte.
func (b *Bundle) checkSeal(file io.ReaderAt, size int64, keys []string) (signer note.Verifier, length int64, err error) {
	tail := make([]byte, min(size, 4096))
	if _, err := file.ReadAt(tail, size-int64(len(tail))); err != nil && size > 0 {
		return nil, 0, fmt.Errorf("cannot read the bundle: %w", err)
	}
	seal := string(tail[bytes.LastIndexByte(tail, 0)+1:])
	length, sum := size-int64(len(seal)), sha256.New()
	if strings.Contains(seal, "\n\n— ") { // a file with no signature is not worth reading
		if _, err := io.Copy(sum, io.NewSectionReader(file, 0, length)); err != nil {
			return nil, 0, fmt.Errorf("cannot read the bundle: %w", err)
		}
	}
	text := sealText(sum.Sum(nil))
	if !strings.HasPrefix(seal, text+"\n— ") {
		return nil, 0, Altered("bundle-edited", "it was changed or cut short after it was written, or it is no bundle")
	}
	for _, key := range keys {
		if signer, err = note.NewVerifier(key); err != nil {
			continue
		} else if n, err := note.Open([]byte(seal), note.VerifierList(signer)); err == nil {
			// A note has many spellings, and a bundle only one.
			signature, _ := base64.StdEncoding.DecodeString(n.Sigs[0].Base64)
			if b.Key = key; seal == text+"\n— "+signer.Name()+" "+base64.StdEncoding.EncodeToString(signature)+"\n" {
				return signer, length, nil
			}
		}
	}
	return nil, 0, Altered("key-mismatch", "it is not signed by that key")
}

func (b *Bundle) index(archive *io.SectionReader) error {
	b.members = map[string]*io.SectionReader{}
	for files := tar.NewReader(archive); ; {
		h, err := files.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case b.members[h.Name] != nil || h.Typeflag != tar.TypeReg:
			return fmt.Errorf("%.80q is there twice, or is no ordinary file", h.Name)
		}
		start, _ := archive.Seek(0, io.SeekCurrent)
		b.members[h.Name] = io.NewSectionReader(archive, start, h.Size)
	}
}

func (b *Bundle) open(name string) io.Reader {
	if member := b.members[name]; member != nil {
		return io.NewSectionReader(member, 0, member.Size())
	}
	return strings.NewReader("")
}

// Member returns a small file of the archive. A missing one is empty.
func (b *Bundle) Member(name string) ([]byte, error) {
	return io.ReadAll(io.LimitReader(b.open(name), largestInMemory))
}

func (b *Bundle) lines(name string) *bufio.Scanner {
	lines := bufio.NewScanner(b.open(name))
	lines.Buffer(nil, ledger.MaxLine+1)
	return lines
}

// Each visits the entries, oldest first. line is valid only meanwhile.
func (b *Bundle) Each(visit func(e ledger.Entry, line []byte) error) error {
	lines := b.lines(entriesFile)
	for lines.Scan() {
		e, err := ledger.ParseEntry(lines.Bytes())
		if err != nil {
			return Altered("entry-malformed", "an entry can't be read: %v", err)
		} else if err := visit(e, lines.Bytes()); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return Altered("entry-malformed", "its entries can't be read: %v", err)
	}
	return nil
}

func (b *Bundle) checkEntries() error {
	var count, last int64
	proofs, present := b.lines(proofsFile), map[ledger.Hash]bool{}
	err := b.Each(func(e ledger.Entry, line []byte) error {
		var proof inclusion
		if !proofs.Scan() || json.Unmarshal(proofs.Bytes(), &proof) != nil || proof.Index != e.Seq-1 || e.Seq <= last ||
			tlog.CheckRecord(proof.Path, b.Size, b.Root, proof.Index, tlog.RecordHash(line)) != nil {
			return Altered("entry-edited", "entry %d is not in the log that the checkpoint signs", e.Seq)
		}
		count, last = count+1, e.Seq
		for _, blob := range e.Blobs {
			if _, known := present[blob]; known {
				continue
			} else if present[blob] = b.HasBlob(blob); !present[blob] {
				continue
			}
			sum := sha256.New()
			if b.Blobs++; b.CopyBlob(sum, blob) != nil || ledger.HashOf(tlog.Hash(sum.Sum(nil))) != blob {
				return Altered("blob-edited", "blob %s of entry %d was edited", blob.Short(), e.Seq)
			}
		}
		return nil
	})
	if err == nil && (count != b.Entries || len(present)-b.Blobs != b.LeftOut) {
		return Altered("entry-missing", "its header counts other entries or blobs than it has")
	}
	return err
}

func (b *Bundle) checkVouchers() error {
	for _, v := range b.Vouchers {
		text, _ := b.Member(v.Checkpoint)
		if c, ok := ParseCheckpoint(string(text)); !ok || c.Size != v.Size || !b.Extends(v.Consistency, c.Size, c.Root) {
			return Altered("voucher-invalid", "what %s vouched for is not the start of this log", v.By)
		}
	}
	return nil
}

// Extends reports whether a proof shows that the log starts with the tree of that size and root.
func (b *Bundle) Extends(proof tlog.TreeProof, size int64, root tlog.Hash) bool {
	return tlog.CheckTree(proof, b.Size, b.Root, size, root) == nil
}

// HasBlob is false for one that was left out.
func (b *Bundle) HasBlob(h ledger.Hash) bool { return b.members[blobFile(h)] != nil }

// CopyBlob writes the content of a blob that one of the entries names.
func (b *Bundle) CopyBlob(dst io.Writer, h ledger.Hash) error {
	content, err := gzip.NewReader(b.open(blobFile(h)))
	if err == nil {
		_, err = io.Copy(dst, content)
	}
	return err
}

// Blob returns a small blob's content, checked against its hash.
func (b *Bundle) Blob(h ledger.Hash) ([]byte, error) {
	content, err := gzip.NewReader(b.open(blobFile(h)))
	var data []byte
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(content, largestInMemory))
	}
	if len(data) == largestInMemory {
		return nil, fmt.Errorf("blob %s is over %d MiB, which is too much to read at once; unpack it with tar", h.Short(), largestInMemory>>20)
	} else if err != nil || ledger.Sum(data) != h {
		return nil, Altered("blob-edited", "blob %s is missing or was edited", h.Short())
	}
	return data, nil
}
