package broker

import (
	"errors"
	"io"
	"maps"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"proctor/internal/harness/sandbox/aside"
	"proctor/internal/project/disk"
)

// An undoLog has what was at each name before one command first changed it.
type undoLog struct {
	journal *aside.Journal
	earlier map[string]earlier
	spool   *os.File // the files' contents, one after another
}

type earlier struct {
	stat     unix.Stat_t // with no mode if there was nothing
	target   string      // of a link
	at, size int64       // of a file's content, in the spool
	twin     string      // or else another name of the file itself
}

func (e earlier) is(kind uint32) bool { return e.stat.Mode&unix.S_IFMT == kind }

func (u *undoLog) note(path string) (err error) {
	if _, known := u.earlier[path]; known {
		return nil
	}
	var e earlier
	switch {
	case unix.Lstat(path, &e.stat) != nil:
		e = earlier{}
	case e.is(unix.S_IFLNK):
		e.target, err = os.Readlink(path)
	case e.is(unix.S_IFREG):
		e.at, e.size, err = u.save(path)
	}
	if err != nil {
		return err
	}
	u.earlier[path] = e
	return nil
}

// noteRemoval is note for a file that is about to lose its name, and so seldom needs a copy. view is the shelf's.
func (u *undoLog) noteRemoval(p *place, view string) error {
	if _, known := u.earlier[p.path]; known || !p.is(unix.S_IFREG) {
		return u.note(p.path)
	}
	twin, err := u.journal.Link(view + p.path)
	if err != nil {
		return u.note(p.path)
	}
	u.earlier[p.path] = earlier{stat: p.stat, twin: twin}
	return nil
}

func (u *undoLog) save(path string) (at, size int64, err error) {
	if u.spool == nil {
		if u.spool, err = u.journal.Scratch(); err != nil {
			return 0, 0, err
		}
	}
	f, _, err := disk.OpenRegular(path)
	if err != nil {
		return 0, 0, err
	}
	defer f.Close()
	if at, err = u.spool.Seek(0, io.SeekEnd); err != nil {
		return 0, 0, err
	}
	size, err = io.Copy(u.spool, f)
	return at, size, err
}

func (u *undoLog) close() {
	_ = u.spool.Close() // it may be nil
	u.spool = nil
	for _, e := range u.earlier {
		if e.twin != "" {
			_ = os.Remove(e.twin)
		}
	}
	clear(u.earlier)
}

// takeBack clears every name before it fills any, since a file may have become a folder.
func (b *Broker) takeBack(u *undoLog) error {
	var errs []error
	paths := slices.Sorted(maps.Keys(u.earlier))
	for _, path := range slices.Backward(paths) {
		err := atPath(path, func(p *place) error { return b.clear(p, u.earlier[path]) })
		if errno := errnoOf(err); errno != unix.ENOENT && errno != unix.ENOTDIR {
			errs = append(errs, err)
		}
	}
	for _, path := range paths {
		if e := u.earlier[path]; e.stat.Mode != 0 {
			errs = append(errs, atPath(path, func(p *place) error { return u.putBack(p, e) }))
			b.versions.adopt(path)
		}
	}
	return errors.Join(errs...)
}

// atPath acts on the very place that was judged. A link on the way could lead beyond the boundary.
func atPath(path string, act func(*place) error) error {
	p, err := lookUp(unix.AT_FDCWD, path)
	if err == nil {
		defer p.close()
		err = unix.ENOTDIR
		if p.path == path {
			err = act(p)
		}
	}
	if err != nil {
		return &os.PathError{Op: "restore", Path: path, Err: err}
	}
	return nil
}

func (b *Broker) clear(p *place, e earlier) error {
	isUntouched := p.stat.Ino == e.stat.Ino && p.stat.Ctim == e.stat.Ctim && p.stat.Size == e.stat.Size
	switch {
	case !p.exists, p.is(unix.S_IFDIR) && e.is(unix.S_IFDIR), e.stat.Mode != 0 && isUntouched:
		return nil
	case p.is(unix.S_IFDIR):
		if err := unix.Unlinkat(p.dir, p.base, unix.AT_REMOVEDIR); !errors.Is(err, unix.ENOTEMPTY) {
			return err
		}
		return nil // another program has used it since
	}
	if err := b.versions.keepOutsideEdit(p); err != nil {
		return err
	}
	b.versions.forget(p.path)
	return unix.Unlinkat(p.dir, p.base, 0)
}

func (u *undoLog) putBack(p *place, e earlier) (err error) {
	switch {
	case p.exists:
		return nil
	case e.is(unix.S_IFLNK):
		return unix.Symlinkat(e.target, p.dir, p.base)
	case e.is(unix.S_IFDIR):
		err = unix.Mkdirat(p.dir, p.base, 0o700)
	case e.is(unix.S_IFREG):
		err = u.fillNew(p, e)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	file, err := p.pin()
	if err != nil {
		return err
	}
	_ = unix.Chown(file, int(e.stat.Uid), int(e.stat.Gid)) // only root can, and only root needs to
	return errors.Join(unix.Chmod(file, e.stat.Mode&0o7777), unix.UtimesNano(file, []unix.Timespec{e.stat.Atim, e.stat.Mtim}))
}

func (u *undoLog) fillNew(p *place, e earlier) error {
	var content io.Reader = io.NewSectionReader(u.spool, e.at, e.size)
	if e.twin != "" {
		twin, err := os.Open(e.twin)
		if err != nil {
			return err
		}
		defer twin.Close()
		content = twin
	}
	fd, err := unix.Openat(p.dir, p.base, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return err
	}
	f := os.NewFile(uintptr(fd), p.path)
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Close())
}
