package broker

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"proctor/internal/harness/boundary"
	"proctor/internal/project/disk"
)

func (b *Broker) open(c *call, n name, flags int, mode uint32) answer {
	writes := flags&writingFlags != 0
	exclusive := flags&(unix.O_CREAT|unix.O_EXCL) == unix.O_CREAT|unix.O_EXCL
	if flags&unix.O_PATH != 0 || !writes && !b.mayBeStaged(c, n) && !b.mayBeLoose(c, n) {
		return proceed
	}
	follow := 0
	if exclusive || flags&unix.O_NOFOLLOW != 0 {
		follow = unix.AT_SYMLINK_NOFOLLOW
	}
	p, err := c.locate(n, follow)
	if err != nil {
		return unresolved(err)
	}
	defer p.close()
	if staged := b.stagedAt(p); staged != "" {
		fd, err := unix.Open(staged, flags&^unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		return opened(fd, flags, err)
	}
	unnamed := flags&unix.O_TMPFILE == unix.O_TMPFILE
	switch {
	case !writes:
		return b.openLoose(c, p, flags)
	case p.path == "", disk.Within(p.path, "/proc", "/sys"), p.slashed && flags&unix.O_CREAT != 0:
		return proceed
	case !p.exists && flags&unix.O_CREAT == 0: // see unresolved
		return result(unix.ENOENT)
	case p.exists && exclusive:
		if content := b.continueRewrite(p, unix.S_IFREG|mode); content != nil {
			fd, err := unix.Dup(int(content.Fd()))
			return opened(fd, flags, err)
		}
		return result(unix.EEXIST)
	case p.exists && !unnamed && (p.slashed || !p.is(unix.S_IFREG) && !p.is(unix.S_IFIFO)):
		return proceed // a device, which is Landlock's business; or an error
	case unnamed:
		if v := b.judgeFolder(p.path); v.granted || !v.Allows() {
			return proceed
		}
		return b.openAs(c, p, flags, mode)
	}

	v := b.judgeEntry(p.path)
	switch {
	case v.granted:
		return proceed
	case !v.Allows() && b.mayStage(p, v):
		return b.stage(c, p, flags, mode)
	case !v.Allows():
		return b.deny(p.path, map[bool]string{true: "write", false: "create"}[p.exists], v)
	case p.is(unix.S_IFIFO):
		return b.openPipe(c, p, flags)
	}
	if err := b.beforeWrite(p); err != nil {
		return result(err)
	}
	a := b.openAs(c, p, flags, mode)
	if a.file > 0 {
		if !p.exists {
			b.Shelf.Spare(p.path)
		}
		b.versions.opened(p.path, a.file-1, flags)
	}
	return a
}

func (b *Broker) openAs(c *call, p *place, flags int, mode uint32) answer {
	var fd int
	err := b.as(c, !p.is(unix.S_IFREG), func() (err error) {
		fd, err = unix.Openat(p.dir, p.base, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC|unix.O_NOCTTY, mode)
		return err
	})
	return opened(fd, flags, err)
}

// openPipe waits for a reader, which must not hold up other calls.
func (b *Broker) openPipe(c *call, p *place, flags int) answer {
	pipe, err := unix.Openat(p.dir, p.base, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return result(err)
	}
	go func() {
		runtime.LockOSThread() // send blocks this thread's signals
		defer runtime.UnlockOSThread()
		fd, err := unix.Open(ownFD(pipe), flags&^(unix.O_NOFOLLOW|unix.O_CREAT)|unix.O_CLOEXEC, 0)
		_ = unix.Close(pipe)
		b.send(c, opened(fd, flags, err))
	}()
	return answer{later: true}
}

// mayBeLoose spares nearly every read the cost of resolving its path.
func (b *Broker) mayBeLoose(c *call, n name) bool {
	if len(b.Loose) == 0 {
		return false
	}
	text, err := c.text(n.address)
	return err == nil && slices.ContainsFunc(b.Loose, func(loose string) bool {
		return loose == b.Policy.Root || strings.Contains(text, path.Base(loose))
	})
}

func (b *Broker) openLoose(c *call, p *place, flags int) answer {
	if len(b.Loose) == 0 || !p.is(unix.S_IFREG) || p.slashed || !b.judge(p.path, boundary.Policy.Check).Allows() {
		return proceed
	}
	return b.openAs(c, p, flags, 0)
}

func (b *Broker) truncate(c *call, n name, length int64) answer {
	p, err := c.locate(n, 0)
	if err != nil {
		return unresolved(err)
	}
	defer p.close()
	if staged := b.stagedAt(p); staged != "" {
		return result(unix.Truncate(staged, length))
	}
	v := b.judgeEntry(p.path)
	if p.path == "" || !p.is(unix.S_IFREG) || v.granted {
		return proceed
	} else if !v.Allows() {
		return b.deny(p.path, "write", v)
	}
	if err := b.beforeWrite(p); err != nil {
		return result(err)
	}
	return b.change(c, p, func(file string) error { return unix.Truncate(file, length) })
}

// change applies act to a path that leads to the very file at an allowed place.
func (b *Broker) change(c *call, p *place, act func(file string) error) answer {
	if err := b.beforeChange(p); err != nil {
		return result(err)
	}
	file, err := p.pin()
	if err == nil {
		err = b.as(c, false, func() error { return act(file) })
		b.versions.restamp(p.path)
	}
	return result(err)
}

// beforeWrite keeps all that a write to the content of a file could destroy.
func (b *Broker) beforeWrite(p *place) error {
	if err := b.willWrite(p.path); err != nil || !p.exists {
		return err
	}
	if err := b.beforeChange(p); err != nil {
		return err
	}
	return b.Shelf.BeforeChange(p.path)
}

// beforeReplacing is beforeWrite for a file that will lose its name.
func (b *Broker) beforeReplacing(p *place) error {
	undo, err := b.undoLogFor(p.path)
	if err == nil {
		err = b.versions.keepOutsideEdit(p)
	}
	switch {
	case err != nil || !p.exists || p.is(unix.S_IFDIR):
	case b.callersGit() == nil:
		err = b.Shelf.BeforeRemovalPastGit(p.path)
	default:
		err = b.Shelf.BeforeRemoval(p.path)
	}
	if p.is(unix.S_IFREG) && p.stat.Nlink > 1 {
		b.versions.unlinked[p.id()] = true
	}
	if err != nil || undo == nil {
		return err
	}
	return undo.noteRemoval(p, b.Shelf.View)
}

// beforeChange keeps a person's edit, and parts the file from any name that it
// had before, which may lie beyond the boundary.
func (b *Broker) beforeChange(p *place) error {
	if p.path == "" || !p.is(unix.S_IFREG) {
		return nil
	}
	if err := b.versions.keepOutsideEdit(p); err != nil || p.stat.Nlink == 1 || b.ownLinks[p.id()] {
		return err
	}
	private, err := privateCopy(p)
	if err != nil {
		return err
	}
	defer private.Close()
	return errors.Join(replace(p, private), p.look())
}

// privateCopy returns an unnamed file with the content, mode and times of the one at a place.
func privateCopy(p *place) (*os.File, error) {
	fd, err := unix.Openat(p.dir, p.base, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	shared := os.NewFile(uintptr(fd), p.path)
	defer shared.Close()
	private, err := unnamedFile(p.dir, p.stat.Mode)
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(private, shared)
	_ = private.Chown(int(p.stat.Uid), int(p.stat.Gid)) // only root can, and only root needs to
	own := ownFD(int(private.Fd()))
	err = errors.Join(err, unix.Chmod(own, p.stat.Mode&0o777), unix.UtimesNano(own, []unix.Timespec{p.stat.Atim, p.stat.Mtim}))
	if err != nil {
		return nil, errors.Join(err, private.Close())
	}
	return private, nil
}

func unnamedFile(dir int, mode uint32) (*os.File, error) {
	fd, err := unix.Openat(dir, ".", unix.O_TMPFILE|unix.O_RDWR|unix.O_CLOEXEC, mode&0o7777)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "unnamed"), nil
}

// replace gives an unnamed file the name of a place, in one step.
func replace(p *place, file *os.File) error {
	link := func(name string) error {
		return unix.Linkat(unix.AT_FDCWD, ownFD(int(file.Fd())), p.dir, name, unix.AT_SYMLINK_FOLLOW)
	}
	if !p.exists {
		return link(p.base)
	}
	passing := disk.TempPrefix + rand.Text()
	err := link(passing)
	if err == nil {
		if err = unix.Renameat(p.dir, passing, p.dir, p.base); err != nil {
			_ = unix.Unlinkat(p.dir, passing, 0)
		}
	}
	return err
}
