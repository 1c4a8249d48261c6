package broker

import (
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"proctor/internal/confine/kept"
	"proctor/internal/harness/sandbox/aside"
	"proctor/internal/project/disk"
)

// The agent's own versions are remembered in memory, within these bounds.
const (
	largestRemembered = 1 << 20
	mostRemembered    = 64 << 20
)

// versions tells the agent's changes from a person's, so that when both change
// one file, the version that is overwritten can be kept.
type versions struct {
	broker     *Broker
	inotify    int // says when the agent closes a file; -1 until it first opens one
	byPath     map[string]*version
	byWatch    map[int32]*version
	remembered int
	unlinked   map[fileID]bool // files of which the agent removed one name
}

// A version is a file as the agent last left it.
type version struct {
	path    string
	writers int // while there are any, every change is taken for the agent's
	stamp   disk.Stamp
	content []byte // nil if it is not remembered
}

// follows leaves out what only programs write.
func (vs *versions) follows(path string) bool {
	rel, inside := disk.Below(vs.broker.Policy.Root, path)
	return inside && vs.broker.Journal != nil && !kept.InToolsOwn(vs.broker.Policy.Root, rel)
}

func (vs *versions) at(path string) *version {
	if vs.byPath[path] == nil {
		vs.byPath[path] = &version{path: path}
	}
	return vs.byPath[path]
}

// opened notes that the agent was handed a file.
func (vs *versions) opened(path string, fd, flags int) {
	if !vs.follows(path) {
		return
	} else if flags&unix.O_ACCMODE == unix.O_RDONLY {
		vs.adopt(path)
		return
	}
	if vs.inotify < 0 {
		vs.watchCloses()
	}
	v := vs.at(path)
	v.writers++ // for good, if there is no watch to be had
	if watch, err := unix.InotifyAddWatch(vs.inotify, ownFD(fd), unix.IN_CLOSE_WRITE); err == nil {
		vs.byWatch[int32(watch)] = v
	}
}

func (vs *versions) watchCloses() {
	var err error
	if vs.inotify, err = unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK); err != nil {
		return
	}
	go func() {
		for queue := []unix.PollFd{{Fd: int32(vs.inotify), Events: unix.POLLIN}}; ; {
			_, _ = unix.Poll(queue, -1)
			vs.broker.mu.Lock()
			vs.drain()
			vs.broker.mu.Unlock()
		}
	}()
}

func (vs *versions) drain() {
	var events [64 * unix.SizeofInotifyEvent]byte // those of a file carry no name
	for vs.inotify >= 0 {
		n, _ := unix.Read(vs.inotify, events[:])
		if n <= 0 {
			return
		}
		for event := range slices.Chunk(events[:n], unix.SizeofInotifyEvent) {
			watch := int32(binary.NativeEndian.Uint32(event))
			v := vs.byWatch[watch]
			if v == nil || binary.NativeEndian.Uint32(event[4:])&unix.IN_CLOSE_WRITE == 0 {
				continue
			}
			if v.writers--; v.writers == 0 {
				delete(vs.byWatch, watch)
				_, _ = unix.InotifyRmWatch(vs.inotify, uint32(watch))
				vs.remember(v)
			}
		}
	}
}

func (vs *versions) remember(v *version) {
	vs.remembered -= len(v.content)
	if v.content = nil; vs.byPath[v.path] != v {
		return
	}
	f, info, err := disk.OpenRegular(v.path)
	if err != nil {
		return
	}
	defer f.Close()
	v.stamp, _ = disk.StampAt(int(f.Fd()), "", unix.AT_EMPTY_PATH)
	// The agent may have made a link of a folder on the way, so only this very path is read.
	if actual, _ := os.Readlink(ownFD(int(f.Fd()))); actual == v.path && info.Size() <= largestRemembered && vs.remembered < mostRemembered {
		v.content = make([]byte, info.Size())
		n, _ := io.ReadFull(f, v.content)
		v.content, vs.remembered = v.content[:n], vs.remembered+n
	}
}

// adopt takes the file at path for the agent's, as it is now.
func (vs *versions) adopt(path string) {
	if vs.follows(path) {
		vs.forget(path)
		vs.remember(vs.at(path))
	}
}

// restamp is adopt after a change that may have left the file open.
func (vs *versions) restamp(path string) {
	if v := vs.byPath[path]; v != nil && v.writers == 0 {
		vs.remember(v)
	} else if v == nil && vs.follows(path) {
		vs.at(path).stamp, _ = disk.OwnStamp(path)
	}
}

func (vs *versions) forget(path string) {
	if v := vs.byPath[path]; v != nil {
		vs.remembered -= len(v.content)
		v.content = nil
		delete(vs.byPath, path)
	}
}

func (vs *versions) move(from, to string) {
	v := vs.byPath[from]
	if vs.forget(to); v == nil || !vs.follows(to) {
		vs.forget(from)
		vs.restamp(to)
		return
	}
	delete(vs.byPath, from)
	v.path, vs.byPath[to] = to, v
	if v.writers == 0 && v.stamp == (disk.Stamp{}) {
		vs.remember(v)
	}
}

func (v *version) isAsLeft(size, mtime int64) bool {
	return v.writers > 0 || v.stamp.Size == size && v.stamp.Mtime == mtime
}

// hasOwnTwin reports whether the agent can change a file by another name.
func (vs *versions) hasOwnTwin(p *place) bool { return p.stat.Nlink > 1 && vs.broker.ownLinks[p.id()] }

// keepOutsideEdit copies a file that someone else changed during the run, before the agent changes it.
func (vs *versions) keepOutsideEdit(p *place) error {
	if !p.is(unix.S_IFREG) || !vs.follows(p.path) {
		return nil
	}
	vs.drain()
	v, mtime := vs.byPath[p.path], p.stat.Mtim.Nano()
	// An old file that was moved here has a new ctime. So has one that gained or lost a link.
	untouched := p.stat.Ctim.Nano() < vs.broker.started || mtime < vs.broker.started && (p.stat.Nlink > 1 || vs.unlinked[p.id()])
	if v == nil && untouched || v != nil && v.isAsLeft(p.stat.Size, mtime) || vs.hasOwnTwin(p) {
		return nil
	}
	fd, err := unix.Openat(p.dir, p.base, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	f := os.NewFile(uintptr(fd), p.path)
	defer f.Close()
	if err := vs.keep(p.path, "the version from outside, which the agent then changed", f); err != nil {
		return err
	}
	vs.broker.Shelf.Spare(p.path)
	vs.forget(p.path)
	vs.restamp(p.path)
	return nil
}

func (vs *versions) keep(path, note string, content io.Reader) error {
	return vs.broker.Journal.Keep(aside.Event{Kind: aside.Conflict, Path: vs.broker.Policy.Show(path), Note: note}, content)
}

// finish keeps the agent's version of each file that someone else then changed.
func (vs *versions) finish() {
	vs.drain()
	for _, path := range slices.Sorted(maps.Keys(vs.byPath)) {
		v := vs.byPath[path]
		var now place
		if unix.Lstat(path, &now.stat) != nil || v.content == nil || v.isAsLeft(now.stat.Size, now.stat.Mtim.Nano()) || vs.hasOwnTwin(&now) {
			continue
		}
		if f, _, err := disk.OpenRegular(path); err == nil {
			current, _ := io.ReadAll(io.LimitReader(f, largestRemembered+1))
			if _ = f.Close(); !bytes.Equal(current, v.content) {
				_ = vs.keep(path, "the agent's version, which was then changed from outside", bytes.NewReader(v.content)) // the tree has the later one
			}
		}
	}
}
