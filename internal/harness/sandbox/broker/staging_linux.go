package broker

import (
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"proctor/internal/harness/boundary"
	"proctor/internal/harness/sandbox/aside"
	"proctor/internal/project/disk"
)

// A new file that no rule matches may be the first half of saving an allowed one by rename, or a backup.
// So it is staged: the broker holds it as a file with no name, and answers for it when the agent uses its name.

// stagingFolders returns where a forbidden new file may be staged. Reads are trapped only if there is such a place.
func (o Options) stagingFolders() (dirs []string) {
	if o.Policy.LeavesUnmatched() {
		dirs = append(dirs, o.Policy.Root)
	}
	for _, rule := range o.Policy.Rules {
		if rule.Name != boundary.OutsideWrite {
			continue
		}
		if info, err := os.Lstat(rule.Base); err == nil && info.Mode().IsRegular() {
			dirs = append(dirs, path.Dir(rule.Base))
		}
	}
	return dirs
}

// mayStage leaves out git, which would take the file for checked out.
func (b *Broker) mayStage(p *place, v verdict) bool {
	const most = 200 // each holds a descriptor
	dir := path.Dir(p.path)
	isUnmatched := v.Name == boundary.NoMatch || v.Name == boundary.OutsideProject && slices.Contains(b.stagesIn, dir)
	return isUnmatched && disk.Within(dir, b.stagesIn...) && len(b.staged) < most && !p.exists &&
		b.Policy.CheckFolder(dir).Allows() && depth(p.path, b.Hide) == 0 && b.callersGit() == nil
}

func (b *Broker) stage(c *call, p *place, flags int, mode uint32) answer {
	var file *os.File
	create := func() (err error) {
		file, err = unnamedFile(p.dir, mode)
		return err
	}
	if b.as(c, true, create) != nil {
		return b.deny(p.path, "create", b.judgeEntry(p.path)) // this file system has no such files
	}
	b.staged[p.path] = file
	fd, err := unix.Dup(int(file.Fd()))
	if err == nil {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFL, flags&unix.O_APPEND)
	}
	return opened(fd, flags, err)
}

// stagedAt returns a path to the file that is staged at a place, or "".
func (b *Broker) stagedAt(p *place) string {
	if file := b.staged[p.path]; file != nil && !p.exists {
		return ownFD(int(file.Fd()))
	}
	return ""
}

func (b *Broker) unstage(path string) {
	if file := b.staged[path]; file != nil {
		_ = file.Close()
		delete(b.staged, path)
		delete(b.backedUp, path)
	}
}

// isBackup reports whether a rename only adds to an allowed file's name, as `sed -i.bak` does.
func (b *Broker) isBackup(from, to *place) bool {
	if !from.is(unix.S_IFREG) || !strings.HasPrefix(to.path, from.path) {
		return false
	}
	return b.judgeEntry(from.path).Allows() && b.mayStage(to, b.judgeEntry(to.path))
}

func (b *Broker) stageBackup(from, to *place, flags uint) answer {
	if b.stagedAt(to) != "" && flags&unix.RENAME_NOREPLACE != 0 {
		return result(unix.EEXIST)
	}
	backup, err := privateCopy(from)
	if err != nil {
		return result(err)
	}
	if err = b.beforeReplacing(from); err == nil {
		err = unix.Unlinkat(from.dir, from.base, 0)
	}
	if err != nil {
		return result(errors.Join(err, backup.Close()))
	}
	b.versions.forget(from.path)
	b.unstage(to.path)
	b.staged[to.path], b.backedUp[to.path] = backup, from.path
	return result(nil)
}

// undoBackup puts a staged file back if nothing has taken its old name, since a rename across the boundary fails whole.
func (b *Broker) undoBackup(staged string) {
	if from, was := b.backedUp[staged]; was {
		_ = atPath(from, func(p *place) error { // a copy is kept anyway
			if p.exists {
				return nil
			}
			return replace(p, b.staged[staged])
		})
	}
}

// renameStaged finishes a save by rename.
func (b *Broker) renameStaged(from, to *place, flags uint) answer {
	isTaken := to.exists || b.stagedAt(to) != ""
	v := b.judgeEntry(to.path)
	switch {
	case isTaken && flags&unix.RENAME_NOREPLACE != 0:
		return result(unix.EEXIST)
	case to.is(unix.S_IFDIR):
		return result(unix.EISDIR)
	case from.path == to.path:
		return result(nil)
	case v.granted:
		return result(unix.EXDEV) // on this error, tools copy
	case !v.Allows() && b.mayStage(to, v):
		b.unstage(to.path)
		b.staged[to.path] = b.staged[from.path]
		delete(b.staged, from.path)
		delete(b.backedUp, from.path)
		return result(nil)
	case !v.Allows():
		if b.Journal.Keep(b.event(to.path, "write", v.Rule), whole(b.staged[from.path])) != nil {
			return b.deny(to.path, "write", v)
		}
		return result(unix.EACCES)
	}
	err := b.beforeReplacing(to)
	if err == nil {
		err = replace(to, b.staged[from.path])
	}
	if err == nil {
		b.unstage(from.path)
		b.Shelf.Spare(to.path)
		b.versions.adopt(to.path)
	}
	return result(err)
}

// keepStaged sets aside what never got an allowed name.
func (b *Broker) keepStaged() {
	for _, name := range slices.Sorted(maps.Keys(b.staged)) {
		b.undoBackup(name)
		e := b.event(name, "create", b.Policy.Check(name))
		// Only a tool's scratch is never missed.
		if e.Rule == boundary.OutsideProject || strings.HasSuffix(name, "~") {
			e.Kind = aside.Violation
		}
		if err := b.Journal.Keep(e, whole(b.staged[name])); err != nil {
			e.Note = "no copy could be kept: " + err.Error()
			b.Journal.Note(e)
		}
	}
}

// whole reads a file from its start, wherever the caller left the offset.
func whole(f *os.File) io.Reader { return io.NewSectionReader(f, 0, 1<<62) }

// mayBeStaged spares nearly every read the cost of resolving its path.
func (b *Broker) mayBeStaged(c *call, n name) bool {
	if len(b.staged) == 0 {
		return false
	}
	text, err := c.text(n.address)
	if err != nil {
		return false
	}
	for staged := range b.staged {
		if path.Base(staged) == path.Base(text) {
			return true
		}
	}
	return false
}

// lookAt answers a question about a staged file, and leaves all others to the kernel.
func (b *Broker) lookAt(c *call, n name, answerFor func(file string) error) answer {
	if !b.mayBeStaged(c, n) {
		return proceed
	}
	p, err := c.locate(n, unix.AT_SYMLINK_NOFOLLOW)
	if err != nil {
		return proceed
	}
	defer p.close()
	file := b.stagedAt(p)
	if file == "" {
		return proceed
	}
	return result(answerFor(file))
}

func (b *Broker) stat(c *call, n name, buffer uint64) answer {
	return b.lookAt(c, n, func(file string) error {
		var stat unix.Stat_t
		err := unix.Stat(file, &stat)
		stat.Nlink = 1
		return errors.Join(err, b.fill(c, buffer, unsafe.Pointer(&stat), unsafe.Sizeof(stat)))
	})
}

func (b *Broker) statx(c *call, n name, mask int, buffer uint64) answer {
	return b.lookAt(c, n, func(file string) error {
		var stat unix.Statx_t
		err := unix.Statx(unix.AT_FDCWD, file, 0, mask, &stat)
		stat.Nlink = 1
		return errors.Join(err, b.fill(c, buffer, unsafe.Pointer(&stat), unsafe.Sizeof(stat)))
	})
}

func (b *Broker) access(c *call, n name, mode int) answer {
	return b.lookAt(c, n, func(file string) error { return unix.Access(file, uint32(mode)) })
}

// lacks answers for what a staged file does not have, such as attributes or a link's target.
func (b *Broker) lacks(c *call, n name, errno unix.Errno) answer {
	return b.lookAt(c, n, func(string) error { return errno })
}

// restartAfterChild adds SA_RESTART to a handler of SIGCHLD. A signal interrupts a trapped call that the broker has
// not yet received, and no program expects that of stat(2): as a job ended, dash would take a file for missing.
func (b *Broker) restartAfterChild(c *call, action uint64) answer {
	const saRestart, ignore = 0x10000000, 1
	var head [16]byte // of the kernel's struct sigaction: the handler, then the flags
	if action == 0 || c.read(action, head[:]) != nil {
		return proceed
	}
	handler, flags := binary.NativeEndian.Uint64(head[:]), binary.NativeEndian.Uint64(head[8:])
	if handler > ignore && flags&saRestart == 0 {
		flags |= saRestart
		_ = b.fill(c, action+8, unsafe.Pointer(&flags), unsafe.Sizeof(flags)) // it is the C library's own copy
	}
	return proceed
}

// fill writes to the caller's memory, if its id has not passed to another process.
func (b *Broker) fill(c *call, address uint64, from unsafe.Pointer, size uintptr) error {
	if errno := b.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&c.id)); errno != 0 {
		return errno
	}
	local := []unix.Iovec{{Base: (*byte)(from), Len: uint64(size)}}
	_, err := unix.ProcessVMWritev(int(c.pid), local, []unix.RemoteIovec{{Base: uintptr(address), Len: int(size)}}, 0)
	return err
}
