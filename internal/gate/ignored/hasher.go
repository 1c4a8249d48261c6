package ignored

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"sync"

	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// A larger file is known by its stamp, which no write leaves as it was.
const largestHashed = 4 << 20

// A hasher keys its sums with a secret that stays in the home. A plain hash
// in a shared ledger would let anyone test guesses at a password in .env.
type hasher struct {
	secret func() ([]byte, error)
	err    error
}

func newHasher(p *project.Project) *hasher {
	return &hasher{secret: sync.OnceValues(func() ([]byte, error) {
		file := p.State("ignored.secret")
		if !disk.Exists(file) {
			err := disk.CreateFile(file, []byte(rand.Text()), 0o600)
			if err != nil && !errors.Is(err, fs.ErrExist) {
				return nil, fmt.Errorf("cannot write to proctor's home: %w; free some space", err)
			}
		}
		return os.ReadFile(file)
	})}
}

func (h *hasher) begin() hash.Hash {
	secret, err := h.secret()
	if err != nil {
		h.err = err
	}
	return hmac.New(sha256.New, secret)
}

func digest(sum hash.Hash) string { return hex.EncodeToString(sum.Sum(nil)[:16]) }

// Tagger returns a short, keyed hash of a secret, which tells it from another and nothing more.
func Tagger(p *project.Project) func(value string) string {
	return func(value string) string {
		h := newHasher(p)
		sum := h.begin()
		if h.err != nil {
			return "" // nothing can be sealed in that home either
		}
		fmt.Fprint(sum, "tag ", value)
		return digest(sum)[:6]
	}
}

// sumOf is the sum of a file with this content.
func (h *hasher) sumOf(content []byte, stamp disk.Stamp) string {
	sum := h.begin()
	fmt.Fprint(sum, fileHeader(stamp), string(content))
	return digest(sum)
}

func fileHeader(stamp disk.Stamp) string { return fmt.Sprintf("file %t ", stamp.Mode&0o100 != 0) }

// sum covers a file's content and whether it is executable, or a link's text.
func (h *hasher) sum(file string, stamp disk.Stamp) string {
	sum := h.begin()
	switch {
	case stamp.IsDir():
		return "folder"
	case stamp.IsLink():
		target, _ := os.Readlink(file)
		fmt.Fprintf(sum, "link %s", target)
	case stamp.Size > largestHashed || !copyContent(sum, file, stamp):
		fmt.Fprintf(sum, "stamp %v", stamp)
	}
	return digest(sum)
}

func copyContent(to io.Writer, file string, stamp disk.Stamp) bool {
	f, _, err := disk.OpenRegular(file)
	if err != nil {
		return false
	}
	defer f.Close()
	fmt.Fprint(to, fileHeader(stamp))
	_, err = io.Copy(to, f)
	return err == nil
}
