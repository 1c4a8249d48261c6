// Package disk gathers what proctor assumes of a file system: durable writes,
// locks, and the metadata that shows whether a file was touched.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
)

// TempPrefix starts the name of a file that is still being written.
const TempPrefix = ".tmp-"

// WriteFile replaces path so that, after a crash at any moment, it holds
// either the old content or the new.
func WriteFile(path string, data []byte, mode fs.FileMode) error {
	return write(path, data, mode, true, os.Rename)
}

// CreateFile is WriteFile for a file that must not exist yet. Of several
// racing callers one wins, and the others get fs.ErrExist.
func CreateFile(path string, data []byte, mode fs.FileMode) error {
	return write(path, data, mode, true, publishNew)
}

func publishNew(from, to string) error {
	if err := os.Link(from, to); !LacksLinks(err) {
		return err
	}
	defer Await(filepath.Dir(to))()
	if _, err := os.Lstat(to); err == nil {
		return &fs.PathError{Op: "create", Path: to, Err: fs.ErrExist}
	}
	return os.Rename(from, to)
}

// LacksLinks reports whether os.Link failed because the file system has no hard links.
func LacksLinks(err error) bool {
	return errors.Is(err, unix.EPERM) || errors.Is(err, errors.ErrUnsupported)
}

// WriteCache replaces path without waiting for the disk. A power cut may leave
// it empty or garbled, so its reader must check it.
func WriteCache(path string, data []byte) error {
	return write(path, data, 0o600, false, os.Rename)
}

// WriteStream is WriteFile for content that is too long for memory.
func WriteStream(path string, mode fs.FileMode, fill func(io.Writer) error) error {
	return writeFrom(path, fill, mode, true, os.Rename)
}

func write(path string, data []byte, mode fs.FileMode, durable bool, publish func(from, to string) error) error {
	return writeFrom(path, func(w io.Writer) error { _, err := w.Write(data); return err }, mode, durable, publish)
}

func writeFrom(path string, fill func(io.Writer) error, mode fs.FileMode, durable bool, publish func(from, to string) error) error {
	dir := filepath.Dir(path)
	if err := MakeDir(dir); err != nil {
		return err
	}
	f, err := os.CreateTemp(dir, TempPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	err = fill(f)
	if err == nil && durable {
		err = f.Sync() // the content first, or the new name could point at nothing
	}
	if err := errors.Join(err, f.Chmod(mode), f.Close()); err != nil {
		return err
	}
	if err := publish(f.Name(), path); err != nil || !durable {
		return err
	}
	return Sync(dir) // then the name
}

// MakeDir creates a private directory and its parents, durably.
func MakeDir(dir string) error {
	if Exists(dir) {
		return nil
	}
	parent := filepath.Dir(dir)
	if err := MakeDir(parent); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return Sync(parent)
}

// Sync waits until a file's content, or a directory's names, are on the disk.
func Sync(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// Exists reports whether path leads to anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Lock takes an exclusive lock, which the kernel releases if the process dies.
// If it must wait, it first calls waiting, which may be nil.
func Lock(path string, waiting func()) (unlock func(), err error) {
	if err := MakeDir(filepath.Dir(path)); err != nil {
		return nil, err
	}
	lock := flock.New(path)
	held, err := lock.TryLock()
	if err == nil && !held {
		if waiting != nil {
			waiting()
		}
		err = lock.Lock()
	}
	if err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// The kinds of lock.
const (
	Shared    = true
	Exclusive = false
)

// TryLock does not wait. Where there are no locks, none is in use.
func TryLock(path string, shared bool) (unlock func(), inUse bool) {
	lock := flock.New(path)
	try := lock.TryLock
	if shared {
		try = lock.TryRLock
	}
	_ = MakeDir(filepath.Dir(path)) // the caller's next write reports a home that can't be written
	taken, err := try()
	return func() { _ = lock.Close() }, !taken && err == nil
}

// Claim locks a folder until release is called or the process dies. It returns nil if another holds it.
func Claim(dir string) (release func()) { return lockFolder(dir, unix.LOCK_NB) }

// Await is Claim that waits. Where there are no locks, it returns a release that does nothing.
func Await(dir string) (release func()) {
	if release = lockFolder(dir, 0); release == nil {
		return func() {}
	}
	return release
}

func lockFolder(dir string, flags int) func() {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	release := func() { _ = f.Close() }
	if unix.Flock(int(f.Fd()), unix.LOCK_EX|flags) != nil {
		release()
		return nil
	}
	return release
}
