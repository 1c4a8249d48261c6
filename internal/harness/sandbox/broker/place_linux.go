package broker

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A name is how a caller says which file it means. With no address, it is dir itself.
type name struct {
	dir     int
	address uint64
}

type fileID struct{ device, inode uint64 }

// A place is where a name led. It holds its folder open, so it can't be redirected.
type place struct {
	dir     int
	base    string
	path    string // as the kernel spells it; empty for a file that has no name
	exists  bool
	stat    unix.Stat_t
	slashed bool // the name ended in a slash
	file    int  // O_PATH, once pinned; else -1
}

func (p *place) close() {
	for _, fd := range []int{p.dir, p.file} {
		if fd >= 0 {
			_ = unix.Close(fd)
		}
	}
}

func (p *place) is(kind uint32) bool { return p.exists && p.stat.Mode&unix.S_IFMT == kind }
func (p *place) id() fileID          { return fileID{p.stat.Dev, p.stat.Ino} }

func (p *place) look() error {
	err := unix.Fstatat(p.dir, p.base, &p.stat, unix.AT_SYMLINK_NOFOLLOW)
	if p.exists = err == nil; errnoOf(err) == unix.ENOENT {
		return nil
	}
	return err
}

// pin returns a path to the very file that is there now, even if it is a link.
func (p *place) pin() (_ string, err error) {
	if p.file < 0 {
		p.file, err = unix.Openat(p.dir, p.base, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	}
	return ownFD(p.file), err
}

func ownFD(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

func readLink(dir int, name string) (string, error) {
	var buffer [unix.PathMax]byte
	n, err := unix.Readlinkat(dir, name, buffer[:])
	return string(buffer[:max(n, 0)]), err
}

// locate resolves a name as the caller would. flags may have AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH.
func (c *call) locate(n name, flags int) (*place, error) {
	var text string
	if n.address != 0 {
		var err error
		if text, err = c.text(n.address); err != nil {
			return nil, err
		}
	}
	if text != "" {
		return c.walk(n.dir, text, flags&unix.AT_SYMLINK_NOFOLLOW == 0)
	} else if flags&unix.AT_EMPTY_PATH == 0 {
		return nil, unix.ENOENT
	}
	return c.placeOf(n.dir)
}

var errNoFolder = fmt.Errorf("a folder on the way: %w", unix.ENOENT)

// unresolved lets the kernel say what is wrong with a path, unless another thread could
// mend it meanwhile: the call would then get as far as Landlock, and be denied.
func unresolved(err error) answer {
	if errors.Is(err, errNoFolder) {
		return result(unix.ENOENT)
	}
	return proceed
}

// borrow opens one of the caller's descriptors, or its working directory.
func (c *call) borrow(fd int) (int, error) {
	link := "cwd"
	if fd != unix.AT_FDCWD {
		link = "fd/" + strconv.Itoa(fd)
	}
	own, err := unix.Open(c.proc(link), unix.O_PATH|unix.O_CLOEXEC, 0)
	if errnoOf(err) == unix.ENOENT {
		err = unix.EBADF
	}
	return own, err
}

// placeOf finds the name of a file that the caller holds open.
func (c *call) placeOf(fd int) (*place, error) {
	own, err := c.borrow(fd)
	if err != nil {
		return nil, err
	}
	held := &place{dir: -1, file: own, exists: true}
	text, err := readLink(unix.AT_FDCWD, ownFD(own))
	if err == nil {
		err = unix.Fstat(own, &held.stat)
	}
	if err == nil && (held.stat.Nlink == 0 || !path.IsAbs(text)) {
		return held, nil // deleted or never named; a pipe; a socket
	}
	defer held.close()
	if err != nil {
		return nil, err
	}
	p, err := lookUp(unix.AT_FDCWD, text)
	if err == nil && (!p.exists || p.id() != held.id()) {
		p.close()
		return nil, unix.EACCES // it has a name, and we can't tell which
	}
	return p, err
}

// throughDescriptor splits a path that means something else in each process.
func throughDescriptor(text string) (fd int, rest string, ok bool) {
	for _, prefix := range []string{"/proc/self/", "/proc/thread-self/", "/dev/"} {
		if after, found := strings.CutPrefix(text, prefix+"fd/"); found {
			number, rest, _ := strings.Cut(after, "/")
			fd, err := strconv.Atoi(number)
			return fd, strings.TrimLeft(rest, "/"), err == nil
		}
	}
	rest, ok = strings.CutPrefix(text, "/proc/self/cwd/")
	return unix.AT_FDCWD, strings.TrimLeft(rest, "/"), ok
}

func (c *call) walk(callersDir int, text string, follow bool) (*place, error) {
	const mostLinks = 40
	for range mostLinks {
		if fd, rest, ok := throughDescriptor(text); ok && rest != "" {
			callersDir, text = fd, rest
		} else if ok && follow {
			return c.placeOf(fd)
		}
		start := unix.AT_FDCWD
		if !path.IsAbs(text) {
			var err error
			if start, err = c.borrow(callersDir); err != nil {
				return nil, err
			}
		}
		p, err := lookUp(start, text)
		if start >= 0 {
			_ = unix.Close(start)
		}
		if errnoOf(err) == unix.ENOENT && !slices.ContainsFunc(strings.Split(text, "/"), func(s string) bool { return s == "self" || s == "thread-self" }) {
			return nil, errNoFolder
		} else if err != nil || !follow || !p.is(unix.S_IFLNK) {
			return p, err
		}
		text, err = readLink(p.dir, p.base)
		if p.close(); err != nil {
			return nil, err
		} else if !path.IsAbs(text) {
			text = path.Dir(p.path) + "/" + text
		}
	}
	return nil, unix.ELOOP
}

// lookUp resolves all but the last name of text.
func lookUp(start int, text string) (*place, error) {
	trimmed := strings.TrimRight(text, "/")
	folder, base := path.Split(trimmed)
	if base == "" || base == "." || base == ".." {
		folder, base = text+"/", "."
	}
	// A link in /proc would be followed with the broker's rights.
	dir, err := unix.Openat2(start, folder+".", &unix.OpenHow{Flags: unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_MAGICLINKS})
	if err != nil {
		return nil, err
	}
	p := &place{dir: dir, base: base, file: -1, slashed: trimmed != text}
	if p.path, err = readLink(unix.AT_FDCWD, ownFD(dir)); err == nil {
		p.path = path.Join(p.path, base)
		err = p.look()
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}
