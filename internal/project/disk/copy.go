package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// OpenRegular opens an ordinary file for reading. It follows no link at the end
// of the path, and does not wait on a named pipe.
func OpenRegular(path string) (*os.File, fs.FileInfo, error) {
	return Regular(os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0))
}

// Regular takes the result of an open, and refuses all but an ordinary file.
func Regular(f *os.File, err error) (*os.File, fs.FileInfo, error) {
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &fs.PathError{Op: "open", Path: f.Name(), Err: errors.New("not an ordinary file")}
	}
	if err != nil {
		return nil, nil, errors.Join(err, f.Close())
	}
	return f, info, nil
}

// ReadUpTo reads a file that an agent could have made vast, or a named pipe. It follows links.
func ReadUpTo(path string, mebibytes int64) ([]byte, error) {
	f, _, err := Regular(os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, mebibytes<<20+1))
	if int64(len(data)) > mebibytes<<20 {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("larger than the limit of %d MiB", mebibytes)}
	}
	return data, err
}

// Fill makes a new file, and its folders. It does not wait for the disk. A zero mtime is now.
func Fill(path string, content io.Reader, mode fs.FileMode, mtime time.Time) error {
	create := func() (*os.File, error) { return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600) }
	f, err := create()
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(path), 0o755) == nil {
		f, err = create()
	}
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Chmod(mode.Perm()), f.Close(), os.Chtimes(path, time.Time{}, mtime))
}

// CopyEntry copies a file or a symbolic link to a new name, with its mode and time.
func CopyEntry(from, to string) error {
	if target, err := os.Readlink(from); err == nil {
		return errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), os.Symlink(target, to))
	}
	f, info, err := OpenRegular(from)
	if err != nil {
		return err
	}
	defer f.Close()
	return Fill(to, f, info.Mode(), info.ModTime())
}

// RemoveAll is os.RemoveAll, also for folders that were made read-only.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // the second attempt reports what is left
		}
		return nil
	})
	return os.RemoveAll(path)
}

// HasContent reports whether path is an ordinary file that holds just what content gives.
func HasContent(path string, content io.Reader) bool {
	f, info, err := OpenRegular(path)
	if err != nil {
		return false
	}
	defer f.Close()
	size := min(info.Size()+1, 256<<10)
	ours, theirs := make([]byte, size), make([]byte, size)
	for {
		n, end := io.ReadFull(f, ours)
		m, otherEnd := io.ReadFull(content, theirs)
		if !bytes.Equal(ours[:n], theirs[:m]) {
			return false
		} else if end != nil {
			return errors.Is(end, otherEnd) && (errors.Is(end, io.EOF) || errors.Is(end, io.ErrUnexpectedEOF))
		}
	}
}
