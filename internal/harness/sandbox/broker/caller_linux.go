package broker

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func errnoOf(err error) unix.Errno {
	errno, known := errors.AsType[unix.Errno](err)
	if err != nil && !known {
		return unix.EIO
	}
	return errno
}

func (c *call) proc(name string) string { return "/proc/" + strconv.Itoa(int(c.pid)) + "/" + name }

// read fills buffer from the caller's memory.
func (c *call) read(address uint64, buffer []byte) error {
	local := []unix.Iovec{{Base: &buffer[0], Len: uint64(len(buffer))}}
	n, err := unix.ProcessVMReadv(int(c.pid), local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(buffer)}}, 0)
	if err == nil && n < len(buffer) {
		return unix.EFAULT
	}
	return err
}

// text reads a C string. No read crosses a page, since the next may not be mapped.
func (c *call) text(address uint64) (string, error) {
	const step = 256
	var text []byte
	for len(text) < unix.PathMax {
		part := make([]byte, step-address%step)
		if err := c.read(address, part); err != nil {
			return "", err
		}
		if end := bytes.IndexByte(part, 0); end >= 0 {
			return string(append(text, part[:end]...)), nil
		}
		text, address = append(text, part...), address+uint64(len(part))
	}
	return "", unix.ENAMETOOLONG
}

// as runs act with the caller's identity and, if it creates, the caller's umask.
// Only a root caller can have become someone else.
func (b *Broker) as(c *call, creates bool, act func() error) error {
	if !creates && b.uid != 0 {
		return act()
	}
	fd, err := unix.Open(c.proc("status"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	status := make([]byte, 512) // the fields below come first
	n, err := unix.Read(fd, status)
	if _ = unix.Close(fd); err != nil {
		return err
	}
	last := func(field string, base int) int {
		_, rest, _ := strings.Cut(string(status[:n]), "\n"+field+":")
		line, _, _ := strings.Cut(rest, "\n")
		value, parseErr := strconv.ParseUint(line[strings.LastIndexByte(line, '\t')+1:], base, 32)
		err = errors.Join(err, parseErr)
		return int(value)
	}
	umask, uid, gid := last("Umask", 8), last("Uid", 10), last("Gid", 10)
	if err != nil {
		return err
	}
	defer unix.Umask(unix.Umask(umask))
	if uid != b.uid {
		// Both act on this thread alone, and report no error.
		_, _ = unix.Setfsgid(gid), unix.Setfsuid(uid)
		defer func() { _, _ = unix.Setfsuid(b.uid), unix.Setfsgid(os.Getegid()) }()
	}
	return act()
}
