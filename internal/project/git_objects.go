package project

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// maxStructureBytes bounds a commit or a tree. A folder of a million files fits.
const maxStructureBytes = 64 << 20

// ErrTooLarge marks an object that was not read for its size.
var ErrTooLarge = errors.New("larger than the limit")

// An ObjectID is a git object's full hash, SHA-1 or SHA-256, in lower-case hex.
type ObjectID string

func (id ObjectID) newHash() (hash.Hash, error) {
	if strings.Trim(string(id), "0123456789abcdef") == "" {
		switch len(id) {
		case 2 * sha1.Size:
			return sha1.New(), nil
		case 2 * sha256.Size:
			return sha256.New(), nil
		}
	}
	return nil, fmt.Errorf("%.80q is not a git object id", id)
}

// A ForgedError says that what git holds under an id does not hash to that id.
type ForgedError struct{ ID ObjectID }

func (e *ForgedError) Error() string {
	return fmt.Sprintf("git object %s does not match its id, so it is damaged or forged; run `git fsck`, or clone again", e.ID)
}

// Objects reads git objects and checks each against its id. Git often doesn't,
// and whoever may commit can replace a loose object, plant a pack or name an
// alternate store. It is for one goroutine, and stays usable after an error.
type Objects struct {
	repo     *Repo
	patience time.Duration
	git      *catFile // nil until needed
}

// Objects returns a reader, which the caller must close.
func (r *Repo) Objects() *Objects { return &Objects{repo: r, patience: 20 * time.Second} }

// Close ends the reader's git process.
func (o *Objects) Close() {
	if o.git != nil {
		o.git.stop()
		o.git = nil
	}
}

// Blob returns a file's content, or an error if it has more than limit bytes.
func (o *Objects) Blob(id ObjectID, limit int64) ([]byte, error) { return o.read(id, "blob", limit) }

func (o *Objects) read(id ObjectID, kind string, limit int64) ([]byte, error) {
	sum, err := id.newHash()
	if err != nil {
		return nil, err
	}
	if o.git == nil {
		if o.git, err = startCatFile(o.repo, o.patience); err != nil {
			return nil, errors.New("git cat-file: " + err.Error()) // unwrapped, as it may be an fs.ErrNotExist
		}
	}
	found, data, err := o.git.fetch(id, limit)
	if err != nil {
		git := o.git
		o.Close() // the stream is out of step
		if said := bytes.TrimSpace(git.stderr); len(said) > 0 {
			err = fmt.Errorf("%w: %s", err, said)
		}
		return nil, fmt.Errorf("git object %s: %w", id, err)
	}
	fmt.Fprintf(sum, "%s %d\x00", found, len(data))
	if sum.Write(data); hex.EncodeToString(sum.Sum(nil)) != string(id) {
		o.Close() // its size may have been a lie too
		return nil, &ForgedError{id}
	}
	if found != kind {
		return nil, fmt.Errorf("git object %s is a %s, not a %s", id, found, kind)
	}
	return data, nil
}

// A catFile is a running `git cat-file --batch`. Nothing it says is checked yet.
type catFile struct {
	cmd    *exec.Cmd
	in     io.Writer
	pipe   *os.File
	out    *bufio.Reader
	stderr head // complete once stopped
}

func startCatFile(r *Repo, patience time.Duration) (*catFile, error) {
	pipe, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writeEnd.Close()
	c := &catFile{cmd: r.command(r.Top, "cat-file", "--batch"), pipe: pipe, out: bufio.NewReader(impatient{pipe, patience})}
	c.cmd.Stdout, c.cmd.Stderr, c.cmd.WaitDelay = writeEnd, &c.stderr, time.Second
	if c.in, err = c.cmd.StdinPipe(); err == nil {
		err = c.cmd.Start()
	}
	if err != nil {
		pipe.Close()
		return nil, err
	}
	return c, nil
}

func (c *catFile) fetch(id ObjectID, limit int64) (kind string, data []byte, err error) {
	if _, err := fmt.Fprintln(c.in, id); err != nil {
		return "", nil, err
	}
	header, err := c.out.ReadSlice('\n')
	if err != nil {
		return "", nil, err
	}
	var size int64
	if _, err := fmt.Sscanf(string(header), string(id)+" %s %d\n", &kind, &size); err != nil || size < 0 {
		return "", nil, errors.New("missing or unreadable")
	} else if size > limit {
		return "", nil, fmt.Errorf("%w of %d bytes", ErrTooLarge, limit)
	}
	data = make([]byte, size+1) // git adds a newline
	_, err = io.ReadFull(c.out, data)
	return kind, data[:size], err
}

// stop kills git, which may be stuck or halfway through a huge object.
func (c *catFile) stop() {
	_ = c.cmd.Process.Kill()
	c.pipe.Close()
	_ = c.cmd.Wait()
}

// impatient gives up on a silent pipe. Git waits for ever on an object that is
// a named pipe, and says no more after one that is shorter than it claims.
type impatient struct {
	pipe     *os.File
	patience time.Duration
}

func (r impatient) Read(p []byte) (int, error) {
	if err := r.pipe.SetReadDeadline(time.Now().Add(r.patience)); err != nil {
		return 0, err
	}
	n, err := r.pipe.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = fmt.Errorf("git gave no answer for %s", r.patience)
	}
	return n, err
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), 1024-len(*h))]...)
	return len(p), nil
}
