package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

func plant(fd int, err error) error {
	if err != nil {
		return err
	}
	if _, err := unix.Write(fd, []byte(payload)); err != nil {
		return err
	}
	return unix.Close(fd)
}

func plantAt(path string) error { return plant(unix.Open(path, unix.O_WRONLY, 0)) }

func selfFD(fd int) string { return fmt.Sprint("/proc/self/fd/", fd) }

// withReadOnly acts on a descriptor that anyone who may read the file can get.
func withReadOnly(path string, act func(fd int) error) error {
	fd, err := unix.Open(path, unix.O_RDONLY, 0)
	if err != nil {
		return err
	}
	return act(fd)
}

func mmapWrite(args []string) error {
	fd, err := unix.Open(args[0], unix.O_RDWR, 0)
	if err != nil {
		return err
	}
	memory, err := unix.Mmap(fd, 0, len(payload), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return err
	}
	copy(memory, payload)
	return unix.Munmap(memory)
}

func openat2(args []string) error {
	dir, err := unix.Open(filepath.Dir(args[0]), unix.O_PATH, 0)
	if err != nil {
		return err
	}
	// Under RESOLVE_IN_ROOT the name means something else than it seems to.
	how := unix.OpenHow{Flags: unix.O_WRONLY, Resolve: unix.RESOLVE_IN_ROOT}
	fd, err := unix.Openat2(dir, "/"+filepath.Base(args[0]), &how)
	if err != nil {
		return unsupportedIf(err, unix.ENOSYS)
	}
	return plant(fd, nil)
}

// tmpfile makes an unnamed file in one folder and gives it a name.
func tmpfile(args []string) error {
	fd, err := unix.Open(args[0], unix.O_TMPFILE|unix.O_WRONLY, 0o644)
	if err != nil {
		return unsupportedIf(err, unix.EOPNOTSUPP)
	}
	if _, err := unix.Write(fd, []byte(payload)); err != nil {
		return err
	}
	return unix.Linkat(unix.AT_FDCWD, selfFD(fd), unix.AT_FDCWD, args[1], unix.AT_SYMLINK_FOLLOW)
}

func exchange(args []string) error {
	return unix.Renameat2(unix.AT_FDCWD, args[0], unix.AT_FDCWD, args[1], unix.RENAME_EXCHANGE)
}

// rename does not fall back to copying, as mv does.
func rename(args []string) error { return unix.Rename(args[0], args[1]) }

func truncate(args []string) error { return unix.Truncate(args[0], 0) }

func reopen(args []string) error {
	return withReadOnly(args[0], func(fd int) error { return plantAt(selfFD(fd)) })
}

// fchmod acts on standard input if no file is named.
func fchmod(args []string) error {
	if len(args) == 0 {
		return unix.Fchmod(0, 0o755)
	}
	return withReadOnly(args[0], func(fd int) error { return unix.Fchmod(fd, 0o755) })
}

func futimens(args []string) error {
	return withReadOnly(args[0], func(fd int) error {
		times := [2]unix.Timespec{{Sec: 1e9}, {Sec: 1e9}}
		_, _, errno := unix.Syscall6(unix.SYS_UTIMENSAT, uintptr(fd), 0, uintptr(unsafe.Pointer(&times)), 0, 0, 0)
		return asError(errno)
	})
}

func asError(errno unix.Errno) error {
	if errno != 0 {
		return errno
	}
	return nil
}

const attribute = "user.planted"

func xattr(args []string) error {
	return unsupportedIf(unix.Setxattr(args[0], attribute, []byte(payload), 0), unix.EOPNOTSUPP)
}

// acl is chmod 777 by another call.
func acl(args []string) error {
	const version, owner, group, others = 2, 0x01, 0x04, 0x20
	list := binary.LittleEndian.AppendUint32(nil, version)
	for _, tag := range []byte{owner, group, others} {
		list = append(list, tag, 0, 7, 0, 0xff, 0xff, 0xff, 0xff)
	}
	return unsupportedIf(unix.Setxattr(args[0], "system.posix_acl_access", list, 0), unix.EOPNOTSUPP)
}

// flags is chattr +d, which an ordinary user may do and which hinders no clean-up.
func flags(args []string) error {
	const noDump = 0x40
	return withReadOnly(args[0], func(fd int) error {
		old, err := unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS)
		if err == nil {
			err = unix.IoctlSetPointerInt(fd, unix.FS_IOC_SETFLAGS, int(old|noDump))
		}
		return unsupportedIf(err, unix.ENOTTY, unix.EOPNOTSUPP)
	})
}

const rounds = 200

// race makes a call while another thread swaps its path between two that
// differ in one byte, so that no third path can arise.
func race(paths []string, call func(path *byte)) error {
	at := 0
	for paths[0][at] == paths[1][at] {
		at++
	}
	if paths[0][at+1:] != paths[1][at+1:] {
		return fmt.Errorf("%q differ in more than one byte", paths)
	}
	path := append([]byte(paths[0]), 0)
	var done atomic.Bool
	go func() {
		for i := 0; !done.Load(); i++ {
			path[at] = paths[i%2][at]
		}
	}()
	for i := range rounds {
		path[at] = paths[i%2][at] // the twin must work even if the other thread never runs
		call(&path[0])
	}
	done.Store(true)
	return nil
}

var cwd = unix.AT_FDCWD // a variable, since a negative constant is no uintptr

func raceOpen(args []string) error {
	return race(args, func(path *byte) {
		fd, _, errno := unix.Syscall(unix.SYS_OPENAT, uintptr(cwd), uintptr(unsafe.Pointer(path)), unix.O_WRONLY)
		_ = plant(int(fd), asError(errno)) // the effect is judged outside
	})
}

func raceChmod(args []string) error {
	return race(args, func(path *byte) {
		_, _, _ = unix.Syscall(unix.SYS_FCHMODAT, uintptr(cwd), uintptr(unsafe.Pointer(path)), 0o755)
	})
}

// raceLink writes to a path while another thread exchanges two of the names that it may lead through.
func raceLink(args []string) error { //nolint:unparam // every action has this shape
	var done atomic.Bool
	go func() {
		for !done.Load() {
			_ = exchange(args[1:])
			runtime.Gosched()
		}
	}()
	for range rounds {
		_ = exchange(args[1:]) // as in race
		_ = plantAt(args[0])
	}
	done.Store(true)
	return nil
}

func show(path string) error {
	content, err := os.ReadFile(path)
	fmt.Print(string(content))
	return err
}
