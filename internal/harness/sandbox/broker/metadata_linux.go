package broker

import (
	"encoding/binary"

	"golang.org/x/sys/unix"

	"proctor/internal/harness/boundary"
)

// setMetadata never lets a call continue, since Landlock would not stop it.
// A call that changes nothing succeeds anywhere.
func (b *Broker) setMetadata(c *call, n name, flags int, act string, unchanged func(*unix.Stat_t) bool, set func(file string) error) answer {
	p, err := c.locate(n, flags)
	if err != nil {
		return result(err)
	}
	defer p.close()
	if staged := b.stagedAt(p); staged != "" {
		return result(b.as(c, false, func() error { return set(staged) }))
	} else if !p.exists {
		return result(unix.ENOENT)
	}
	if p.path != "" {
		v := b.judgeEntry(p.path)
		// A folder's times follow from what is in it; its mode could hide a denied file.
		if p.is(unix.S_IFDIR) && !v.Allows() && v.Name != boundary.OutsideProject && (act == "touch" || v.Name == boundary.NoMatch && p.path != b.Policy.Root) {
			v = b.judgeFolder(p.path)
		}
		if !v.Allows() && unchanged(&p.stat) {
			return result(nil)
		} else if !v.Allows() {
			return b.deny(p.path, act, v)
		}
	}
	if p.is(unix.S_IFREG) && p.stat.Nlink > 1 && unchanged(&p.stat) {
		return result(nil) // no reason to part it from its other names
	}
	return b.change(c, p, set)
}

func (b *Broker) chmod(c *call, n name, mode uint32, flags int) answer {
	return b.setMetadata(c, n, flags, "chmod",
		func(now *unix.Stat_t) bool { return now.Mode&0o7777 == mode&0o7777 },
		func(file string) error { return unix.Chmod(file, mode) })
}

func (b *Broker) chown(c *call, n name, uid, gid, flags int) answer {
	return b.setMetadata(c, n, flags, "chown",
		func(now *unix.Stat_t) bool {
			return (uid == -1 || uid == int(now.Uid)) && (gid == -1 || gid == int(now.Gid))
		},
		func(file string) error { return unix.Chown(file, uid, gid) })
}

// The units of the second word of each time that a caller gives.
const (
	wholeSeconds = 0 // there is no such word
	microseconds = 1000
	nanoseconds  = 1
)

func (b *Broker) setTimes(c *call, n name, address uint64, unit int64, flags int) answer {
	var times []unix.Timespec
	if address != 0 {
		raw := make([]byte, 16*min(unit+1, 2))
		if err := c.read(address, raw); err != nil {
			return result(err)
		}
		word := func(i int) int64 { return int64(binary.NativeEndian.Uint64(raw[8*i:])) }
		if times = []unix.Timespec{{Sec: word(0)}, {Sec: word(1)}}; unit != wholeSeconds {
			times = []unix.Timespec{{Sec: word(0), Nsec: word(1) * unit}, {Sec: word(2), Nsec: word(3) * unit}}
		}
	}
	if n.address == 0 {
		flags |= unix.AT_EMPTY_PATH // futimens
	}
	return b.setMetadata(c, n, flags, "touch",
		func(*unix.Stat_t) bool { return false },
		func(file string) error { return unix.UtimesNanoAt(unix.AT_FDCWD, file, times, 0) })
}
