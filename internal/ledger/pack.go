package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"

	"proctor/internal/project/disk"
	"proctor/internal/text/redact"
)

// A file for each small blob costs a sync and a disk block each. So those of one batch share a file, which
// has a hard link for each. It is a gzip member for each blob, named "HEX-LENGTH" by the bytes after that name.
const (
	largestPack = 64 << 10 // also bounds the cost of a backup that does not keep links
	gzipHead    = 10
	gzipFlags   = 3
	gzipHasName = 8
)

// A Staged blob is compressed, and waits for the Append of a record that carries it.
type Staged struct {
	Hash Hash
	gzip []byte
}

// StageJSON is PutJSON for one of many blobs that are sealed together.
func (l *Ledger) StageJSON(v any) (Staged, error) {
	data, err := marshal(v)
	if err != nil {
		return Staged{}, err
	}
	return Stage(l.Redactor.JSON(data))
}

// Stage is Put for one of many blobs that are sealed together.
func Stage(data redact.Clean) (Staged, error) {
	var packed bytes.Buffer
	err := compress(&packed, data.Stream().CopyTo)
	return Staged{Sum(data.Bytes()), packed.Bytes()}, err
}

func (l *Ledger) storeStaged(records []Record) error {
	var pack []Staged
	size := 0
	for _, r := range records {
		for _, blob := range r.Staged {
			if size += len(blob.gzip) + 100; size > largestPack {
				if err := l.storePack(pack); err != nil {
					return err
				}
				pack, size = nil, len(blob.gzip)+100
			}
			pack = append(pack, blob)
		}
	}
	return l.storePack(pack)
}

func (l *Ledger) storePack(blobs []Staged) error {
	if len(blobs) == 0 {
		return nil
	} else if err := l.create(); err != nil {
		return err
	}
	data := blobs[0].gzip
	if len(blobs) > 1 {
		data = make([]byte, 0, min(largestPack, len(blobs)*(len(data)+200)))
		for _, b := range blobs {
			data = append(data, b.gzip[:gzipHead]...)
			data[len(data)-gzipHead+gzipFlags] = gzipHasName
			data = append(fmt.Appendf(data, "%s-%d\x00", b.Hash.Hex(), len(b.gzip)-gzipHead), b.gzip[gzipHead:]...)
		}
	}
	f, err := os.CreateTemp(l.incomingDir(), "")
	if err != nil {
		return l.writeFailed(err)
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err = errors.Join(err, l.step("sync blob", f.Sync), f.Close()); err != nil {
		return l.writeFailed(err)
	}
	for _, b := range blobs {
		err := os.Link(f.Name(), l.blobPath(b.Hash))
		if disk.LacksLinks(err) {
			err = disk.CreateFile(l.blobPath(b.Hash), b.gzip, 0o600)
		}
		if errors.Is(err, fs.ErrExist) {
			if err := l.reuse(b.Hash); err != nil {
				return err
			}
		} else if err != nil {
			return l.writeFailed(err)
		}
	}
	return nil
}

// readPack returns the blobs of a shared file, each as a gzip file of its own; or nil if the file holds just one.
func readPack(f *os.File) (map[Hash][]byte, error) {
	var head [gzipHead]byte
	if _, err := f.ReadAt(head[:], 0); err != nil || head[gzipFlags] != gzipHasName {
		return nil, err
	}
	data, err := io.ReadAll(io.NewSectionReader(f, 0, largestPack))
	var blobs map[Hash][]byte
	for len(data) > gzipHead {
		name, rest, _ := bytes.Cut(data[gzipHead:], []byte{0})
		hex, digits, _ := bytes.Cut(name, []byte("-"))
		length, err := strconv.Atoi(string(digits))
		if err != nil || length < 1 || length > len(rest) {
			break
		} else if blobs == nil {
			blobs = map[Hash][]byte{}
		}
		// Without its name, the header moves up against the content.
		member := data[len(name)+1:][:gzipHead+length]
		hash := Hash(hashPrefix + string(hex))
		copy(member, data[:gzipHead])
		member[gzipFlags] = 0
		blobs[hash], data = member, rest[length:]
	}
	return blobs, err
}

// openBlob returns a blob as a gzip file that holds nothing else, and its size.
func (l *Ledger) openBlob(h Hash) (io.ReadCloser, int64, error) {
	f, info, err := disk.Regular(os.Open(l.blobPath(h)))
	if err != nil {
		return nil, 0, err
	}
	pack, err := readPack(f)
	if err != nil {
		return nil, 0, errors.Join(err, f.Close())
	} else if pack == nil {
		return f, info.Size(), nil
	}
	return io.NopCloser(bytes.NewReader(pack[h])), int64(len(pack[h])), f.Close()
}

// removeBlob first gives a file of their own to the blobs that share its file and stay, so that its bytes do go.
func (l *Ledger) removeBlob(h Hash, stays func(Hash) bool) error {
	f, err := os.Open(l.blobPath(h))
	if err != nil {
		return err
	}
	defer f.Close()
	pack, err := readPack(f)
	for other, content := range pack {
		if err == nil && stays(other) && l.HasBlob(other) {
			if err = l.checkBlob(other, 0); err == nil {
				err = disk.WriteFile(l.blobPath(other), content, 0o600)
			}
		}
	}
	if err != nil {
		return err
	}
	return os.Remove(l.blobPath(h))
}
