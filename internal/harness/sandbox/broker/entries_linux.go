package broker

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"proctor/internal/harness/boundary"
	"proctor/internal/project/disk"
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
	case p.exists, b.stagedAt(p) != "":
		return result(unix.EEXIST)
	case !v.Allows():
		return b.deny(p.path, "create", v)
	}
	if err := b.willWrite(p.path); err != nil {
		return result(err)
	}
	b.Shelf.Spare(p.path)
	return result(b.as(c, true, func() error { return act(p) }))
}

// judgeLink is judgeEntry for a name by which another file could be changed. Not even a fetch makes one among its refs.
func (b *Broker) judgeLink(path string) verdict {
	if b.Policy.IsRemoteRef(path) {
		return verdict{Rule: b.Policy.CheckEntry(path)}
	}
	return b.judgeEntry(path)
}

func (b *Broker) judgeFolder(path string) verdict { return b.judge(path, boundary.Policy.CheckFolder) }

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
	if p, err := c.locate(n, unix.AT_SYMLINK_NOFOLLOW); err == nil {
		defer p.close()
		if content := b.continueRewrite(p, unix.S_IFLNK|0o777); content != nil {
			_, err := content.WriteString(target)
			return result(err)
		}
	}
	return b.create(c, n, b.judgeLink, func(p *place) error { return unix.Symlinkat(target, p.dir, p.base) })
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
	if b.stagedAt(source) != "" {
		return result(unix.EXDEV)
	} else if !source.exists {
		return result(unix.ENOENT)
	}
	from := verdict{Rule: boundary.Rule{Name: boundary.OutsideWrite}}
	if source.path != "" {
		from = b.judgeLink(source.path)
	}
	judge := func(path string) verdict {
		to := b.judgeLink(path)
		to.granted = to.granted && from.granted
		return to
	}
	return b.create(c, n, judge, func(p *place) error {
		if !from.Allows() {
			return unix.EXDEV // a second name would be a way to write it; on this error, tools copy
		}
		if err := b.Shelf.BeforeChange(source.path); err != nil {
			return err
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
	if b.stagedAt(p) != "" {
		b.unstage(p.path)
		return result(nil)
	}
	v := b.judge(p.path, boundary.Policy.Check)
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
	case !v.Allows() && b.beginRewrite(p):
		return result(nil)
	case !v.Allows() && p.is(unix.S_IFDIR) && hasEntries(p.path):
		return result(unix.ENOTEMPTY) // git tries the folder of each file that it removes
	case !v.Allows():
		return b.deny(p.path, "remove", v)
	}
	if err = b.beforeReplacing(p); err == nil {
		err = b.as(c, false, func() error { return unix.Unlinkat(p.dir, p.base, flags) })
	}
	if err == nil {
		b.versions.forget(p.path)
	}
	return result(err)
}

func hasEntries(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return len(entries) > 0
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
	case b.stagedAt(from) != "" && !exchange:
		return b.renameStaged(from, to, flags)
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
	if flags&^unix.RENAME_NOREPLACE == 0 && b.isBackup(from, to) {
		return b.stageBackup(from, to, flags)
	}
	if content, isHarmless := b.harmlessUpdate(from, to); isHarmless && !exchange {
		return result(b.update(from, to, content))
	}
	moves, denial := b.judgeMove(from, to)
	if denial == nil && exchange {
		var back []move
		back, denial = b.judgeMove(to, from)
		moves = append(moves, back...)
	}
	if denial != nil {
		return *denial
	}
	if err := b.beforeMoves(moves, to, exchange); err != nil {
		return result(err)
	}
	if err := b.as(c, false, func() error { return unix.Renameat2(from.dir, from.base, to.dir, to.base, flags) }); err != nil {
		return result(err)
	}
	for _, m := range moves {
		b.Shelf.Moved(m.from, m.to)
		if m.isRegular {
			b.versions.move(m.from, m.to)
		}
	}
	return result(nil)
}

// A move is what a rename does to one name.
type move struct {
	from, to  string
	isRegular bool
}

// judgeMove requires that both names are allowed, of a folder and of all in it.
func (b *Broker) judgeMove(from, to *place) (moves []move, denial *answer) {
	judge := b.judgeLink
	if b.Policy.IsRemoteRef(from.path) && b.Policy.IsRemoteRef(to.path) {
		judge = b.judgeEntry
	}
	err := filepath.WalkDir(from.path, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		m := move{path, to.path + strings.TrimPrefix(path, from.path), entry.Type().IsRegular()}
		for _, end := range []string{m.from, m.to} {
			v := judge(end)
			if entry.IsDir() && v.Name == boundary.NoMatch && end != b.Policy.Root {
				v = b.judgeFolder(end)
			}
			if !v.Allows() {
				denial = new(b.deny(end, "rename", v))
				return fs.SkipAll
			}
		}
		moves = append(moves, m)
		return nil
	})
	if err != nil {
		denial = new(result(err))
	}
	return moves, denial
}

// beforeMoves keeps what a rename replaces, and what it takes where the shelf could not follow it.
func (b *Broker) beforeMoves(moves []move, to *place, exchange bool) error {
	if !exchange {
		if err := b.beforeReplacing(to); err != nil {
			return err
		}
	}
	mayLoseTrack := exchange || !disk.Within(to.path, b.Policy.Root) || b.callersGit() != nil
	for _, m := range moves {
		if err := errors.Join(b.willWrite(m.from), b.willWrite(m.to)); err != nil {
			return err
		}
		if !mayLoseTrack {
			continue
		}
		if err := b.Shelf.BeforeChange(m.from); err != nil {
			return err
		}
	}
	return nil
}
