package disk

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// A Stamp changes whenever a file is written, replaced or renamed. An ordinary
// process can reset Mtime but not Ctime. Times are in nanoseconds.
type Stamp struct {
	Inode uint64 `json:"inode"`
	Size  int64  `json:"size"`
	Mode  uint32 `json:"mode"`
	Mtime int64  `json:"mtime"`
	Ctime int64  `json:"ctime"`
}

// StampOf follows symbolic links.
func StampOf(path string) (Stamp, error) { return StampAt(unix.AT_FDCWD, path, 0) }

// OwnStamp is a symbolic link's own stamp, and not its target's.
func OwnStamp(path string) (Stamp, error) {
	return StampAt(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW)
}

// StampAt is fstatat(2).
func StampAt(dir int, name string, flags int) (Stamp, error) {
	var st unix.Stat_t
	if err := unix.Fstatat(dir, name, &st, flags); err != nil {
		return Stamp{}, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	return Stamp{Inode: st.Ino, Size: st.Size, Mode: uint32(st.Mode), Mtime: st.Mtim.Nano(), Ctime: st.Ctim.Nano()}, nil //nolint:unconvert // Mode is 16 bits on macOS
}

// IsDir reports whether the stamp is a directory's.
func (s Stamp) IsDir() bool { return s.Mode&unix.S_IFMT == unix.S_IFDIR }

// IsRegular reports whether the stamp is an ordinary file's.
func (s Stamp) IsRegular() bool { return s.Mode&unix.S_IFMT == unix.S_IFREG }

// IsLink reports whether the stamp is a symbolic link's.
func (s Stamp) IsLink() bool { return s.Mode&unix.S_IFMT == unix.S_IFLNK }
