// Package tree gives the project's content a hash that evidence can be bound to.
//
// The tree is what git would ship: every tracked file, and every other file that
// no ignore rule excludes. Bytes are hashed as they lie on the disk. Git is asked
// only which files it tracks, and where the person's ignore file is: its stat
// cache and assume-unchanged are in the editor's hands, so neither counts.
// Package ignored accounts for what the tree omits.
//
// List the tree, take a Snapshot of what a verifier watches, and after the run
// ask the snapshot what was Touched.
package tree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sync/errgroup"

	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// A Tree reads one project. It hashes a file once for as long as the file's
// stamp stands, so make a new one to read all content again.
type Tree struct {
	project  *project.Project
	outputs  outputs
	trusting bool     // see TrustMetadata
	excludes sync.Map // a project.Excludes for each checkout's git folder

	mu     sync.Mutex
	hashed map[string]hashedFile
	fresh  int      // files read
	listed *Listing // the newest, if trusting
}

type hashedFile struct {
	stamp  disk.Stamp
	digest [sha256.Size]byte
}

// New returns the project's tree. reports are the root-relative paths or globs
// that verifiers write, which are no part of it.
func New(p *project.Project, reports []string) *Tree {
	return &Tree{project: p, outputs: newOutputs(reports), hashed: map[string]hashedFile{}}
}

// An UnreadableError means that a watched file or folder could not be read, so
// the tree has no hash.
type UnreadableError struct {
	Path string
	Err  error
}

func (e *UnreadableError) Error() string {
	cause := e.Err
	if pathErr, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = pathErr.Err
	}
	return fmt.Sprintf("cannot read %s (%v); make it readable, or list it in .gitignore or watch_exclude", e.Path, cause)
}

// digests returns the hash of each file's content.
func (t *Tree) digests(files []file) ([][sha256.Size]byte, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	digests := make([][sha256.Size]byte, len(files))
	var unknown []int
	for i, f := range files {
		if f.digest != "" {
			copy(digests[i][:], f.digest)
		} else if f.commit != "" {
			digests[i] = sha256.Sum256([]byte(f.commit))
		} else if known, ok := t.hashed[f.path]; ok && known.stamp == f.stamp {
			digests[i] = known.digest
		} else {
			unknown = append(unknown, i)
		}
	}
	var group errgroup.Group
	var next atomic.Int64
	for range min(runtime.NumCPU(), len(unknown)) {
		group.Go(func() error {
			buffer := make([]byte, 256<<10)
			for n := int(next.Add(1)); n <= len(unknown); n = int(next.Add(1)) {
				i := unknown[n-1]
				var err error
				if digests[i], err = t.digest(files[i], buffer); err != nil {
					return &UnreadableError{files[i].path, err}
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, i := range unknown {
		t.hashed[files[i].path] = hashedFile{files[i].stamp, digests[i]}
	}
	t.fresh += len(unknown)
	return digests, nil
}

func (t *Tree) digest(f file, buffer []byte) (digest [sha256.Size]byte, err error) {
	path := filepath.Join(t.project.Root, f.path)
	if f.stamp.IsLink() {
		target, err := os.Readlink(path)
		return sha256.Sum256([]byte(target)), err
	}
	// Non-blocking, in case the file has just become a named pipe.
	content, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return digest, err
	}
	defer content.Close()
	sum := sha256.New()
	_, err = io.CopyBuffer(sum, struct{ io.Reader }{content}, buffer) // the wrapper keeps File.WriteTo from allocating its own
	sum.Sum(digest[:0])
	return digest, err
}
