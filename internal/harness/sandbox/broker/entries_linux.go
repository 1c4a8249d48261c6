package broker

import (
	"io/fs"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"proctor/internal/harness/boundary"
)

// create makes a new name, if judge allows it.
func (b *Broker) create(c *call, n name, judge func(string) verdict, act func(*place) error) answer {
	p, err := c.locate(n, unix.AT_SYMLINK_NOFOLLOW)
	if err != nil {
		return unresolved(err)
	}
	defer p.close()
	switch v := judge(p.path); {
	case v.granted:
		return proceed
	case p.exists:
		return result(unix.EEXIST)
	case !v.Allows():
		return b.deny(p.path, "create", v)
	}
	return result(b.as(c, true, func() error { return act(p) }))
}

func (b *Broker) judgeFolder(path string) verdict { return b.judge(path, b.Policy.CheckFolder) }

func (b *Broker) mkdir(c *call, n name, mode uint32) answer {
	return b.create(c, n, b.judgeFolder, func(p *place) error { return unix.Mkdirat(p.dir, p.base, mode) })
}

func (b *Broker) mknod(c *call, n name, mode uint32) answer {
	if kind := mode & unix.S_IFMT; kind == unix.S_IFCHR || kind == unix.S_IFBLK {
		return result(unix.EPERM)
	}
	return b.create(c, n, b.judgeEntry, func(p *place) error { return unix.Mknodat(p.dir, p.base, mode, 0) })
}

func (b *Broker) symlink(c *call, targetAddress uint64, n name) answer {
	target, err := c.text(targetAddress)
	if err != nil {
		return proceed
	}
	return b.create(c, n, b.judgeEntry, func(p *place) error { return unix.Symlinkat(target, p.dir, p.base) })
}

func (b *Broker) link(c *call, old, n name, flags int) answer {
	lookup := flags & unix.AT_EMPTY_PATH
	if flags&unix.AT_SYMLINK_FOLLOW == 0 {
		lookup |= unix.AT_SYMLINK_NOFOLLOW
	}
	source, err := c.locate(old, lookup)
	if err != nil {
		return unresolved(err)
	}
	defer source.close()
	if !source.exists {
		return result(unix.ENOENT)
	}
	from := verdict{Rule: boundary.Rule{Name: boundary.OutsideWrite}}
	if source.path != "" {
		from = b.judgeEntry(source.path)
	}
	judge := func(path string) verdict {
		to := b.judgeEntry(path)
		to.granted = to.granted && from.granted
		return to
	}
	return b.create(c, n, judge, func(p *place) error {
		if !from.Allows() {
			return unix.EXDEV // a second name would be a way to write it; on this error, tools copy
		}
		file, err := source.pin()
		if err == nil {
			err = unix.Linkat(unix.AT_FDCWD, file, p.dir, p.base, unix.AT_SYMLINK_FOLLOW)
		}
		if err == nil && source.stat.Nlink <= 1 {
			b.ownLinks[source.id()] = true
		}
		b.versions.adopt(p.path)
		return err
	})
}

func (b *Broker) unlink(c *call, n name, flags int) answer {
	p, err := c.locate(n, unix.AT_SYMLINK_NOFOLLOW)
	if err != nil {
		return unresolved(err)
	}
	defer p.close()
	if b.staged[p.path] != nil && !p.exists {
		b.unstage(p.path)
		return result(nil)
	}
	v := b.judge(p.path, b.Policy.Check)
	if p.is(unix.S_IFDIR) {
		v = b.judgeFolder(p.path)
	} else if p.is(unix.S_IFLNK) {
		v = b.judgeEntry(p.path)
	}
	switch removesFolder := flags&unix.AT_REMOVEDIR != 0; {
	case v.granted:
		return proceed
	case !p.exists:
		return result(unix.ENOENT)
	case p.is(unix.S_IFDIR) && !removesFolder:
		return result(unix.EISDIR)
	case !p.is(unix.S_IFDIR) && (removesFolder || p.slashed):
		return result(unix.ENOTDIR)
	case !v.Allows():
		return b.deny(p.path, "remove", v)
	}
	if err = b.versions.keepOutsideEdit(p); err == nil {
		err = b.as(c, false, func() error { return unix.Unlinkat(p.dir, p.base, flags) })
	}
	if err == nil {
		b.versions.forget(p.path)
	}
	return result(err)
}

func (b *Broker) rename(c *call, old, n name, flags uint) answer {
	from, err := c.locate(old, unix.AT_SYMLINK_NOFOLLOW)
	if err != nil {
		return unresolved(err)
	}
	defer from.close()
	to, err := c.locate(n, unix.AT_SYMLINK_NOFOLLOW)
	if err != nil {
		return unresolved(err)
	}
	defer to.close()
	exchange := flags&unix.RENAME_EXCHANGE != 0
	switch {
	case b.staged[from.path] != nil && !from.exists && !exchange:
		return b.renameStaged(from, to)
	case !from.exists || exchange && !to.exists:
		return result(unix.ENOENT)
	case to.exists && flags&unix.RENAME_NOREPLACE != 0:
		return result(unix.EEXIST)
	case !from.is(unix.S_IFDIR) && (from.slashed || to.slashed):
		return result(unix.ENOTDIR)
	case flags&unix.RENAME_WHITEOUT != 0:
		return result(unix.EINVAL)
	case b.judgeEntry(from.path).granted && b.judgeEntry(to.path).granted:
		return proceed
	}
	moved, denial := b.judgeMove(from, to)
	if denial == nil && exchange {
		var back []string
		back, denial = b.judgeMove(to, from)
		moved = append(moved, back...)
	}
	if denial != nil {
		return *denial
	}
	if !exchange {
		err = b.versions.keepOutsideEdit(to)
	}
	if err == nil {
		err = b.as(c, false, func() error { return unix.Renameat2(from.dir, from.base, to.dir, to.base, flags) })
	}
	for i := 0; i < len(moved) && err == nil; i++ {
		b.versions.move(from.path+moved[i], to.path+moved[i])
	}
	return result(err)
}

// judgeMove requires that both names are allowed, of a folder and of all in it. It
// returns what moves, as suffixes of the two paths.
func (b *Broker) judgeMove(from, to *place) (moved []string, denial *answer) {
	err := filepath.WalkDir(from.path, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		suffix := strings.TrimPrefix(path, from.path)
		for _, end := range []string{path, to.path + suffix} {
			v := b.judgeEntry(end)
			if entry.IsDir() && v.Name == boundary.NoMatch && end != b.Policy.Root {
				v = b.judgeFolder(end)
			}
			if !v.Allows() {
				denial = new(b.deny(end, "rename", v))
				return fs.SkipAll
			}
		}
		if entry.Type().IsRegular() {
			moved = append(moved, suffix)
		}
		return nil
	})
	if err != nil {
		denial = new(result(err))
	}
	return moved, denial
}

// renameStaged finishes a save by rename. It ignores RENAME_NOREPLACE, which mv
// tries first, because mv would next look for a source that has no name.
func (b *Broker) renameStaged(from, to *place) answer {
	if v := b.judgeEntry(to.path); !v.Allows() {
		e := b.event(to.path, "write", v.Rule)
		if b.Journal.Keep(e, whole(b.staged[from.path])) == nil {
			b.unstage(from.path)
		}
		return result(unix.EACCES)
	}
	if to.is(unix.S_IFDIR) {
		return result(unix.EEXIST)
	}
	err := b.versions.keepOutsideEdit(to)
	if err == nil {
		err = replace(to, b.staged[from.path])
	}
	if err == nil {
		b.unstage(from.path)
		b.versions.adopt(to.path)
	}
	return result(err)
}
