package broker

import (
	"maps"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

type handler func(*Broker, *call) answer

// A Trap is a system call that the filter must hand to the broker. With a Test, only some such calls are.
type Trap struct {
	Number uint32
	Arg    int
	Test   Test
	Value  uint32
}

// A Test compares a call's argument with a trap's value.
type Test int

// The tests.
const (
	Always Test = iota
	HasAnyBit
	HasNoBit
	Equals
)

const writingFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// Traps lists the calls that a broker with these options must see.
func (o Options) Traps() (traps []Trap) {
	stages := len(o.stagingFolders()) > 0
	for _, number := range slices.Sorted(maps.Keys(handlers())) {
		if lookingCalls()[number] != nil && !stages {
			continue
		}
		trap := Trap{Number: number}
		if arg, opens := openFlags[number]; opens && len(o.Loose) == 0 && !stages {
			trap = Trap{number, arg, HasAnyBit, writingFlags}
		}
		if number == unix.SYS_LISTEN && !o.Relayed {
			continue
		}
		if arg, stats := statFlags[number]; stats {
			trap = Trap{number, arg, HasNoBit, unix.AT_EMPTY_PATH}
		}
		if number == unix.SYS_RT_SIGACTION {
			trap = Trap{number, 0, Equals, uint32(unix.SIGCHLD)}
		}
		sends := number == unix.SYS_SENDTO || number == unix.SYS_SENDMSG || number == unix.SYS_SENDMMSG
		if number == unix.SYS_SENDTO {
			trap = Trap{number, 5, HasAnyBit, ^uint32(0)} // only with an address
		}
		if !sends || o.Offline {
			traps = append(traps, trap)
		}
	}
	return traps
}

// at reads the usual pair of arguments: a folder's descriptor, then a path.
func (c *call) at(i int) name { return name{c.int(i), c.args[i+1]} }

// path reads a path that starts in the working directory.
func (c *call) path(i int) name { return name{unix.AT_FDCWD, c.args[i]} }

// descriptor reads an argument that is an open file.
func (c *call) descriptor(i int) name { return name{dir: c.int(i)} }

var handlers = sync.OnceValue(func() map[uint32]handler {
	all := map[uint32]handler{
		unix.SYS_OPENAT:    func(b *Broker, c *call) answer { return b.open(c, c.at(0), c.int(2), uint32(c.args[3])) },
		unix.SYS_TRUNCATE:  func(b *Broker, c *call) answer { return b.truncate(c, c.path(0), int64(c.args[1])) },
		unix.SYS_MKDIRAT:   func(b *Broker, c *call) answer { return b.mkdir(c, c.at(0), uint32(c.args[2])) },
		unix.SYS_MKNODAT:   func(b *Broker, c *call) answer { return b.mknod(c, c.at(0), uint32(c.args[2])) },
		unix.SYS_SYMLINKAT: func(b *Broker, c *call) answer { return b.symlink(c, c.args[0], c.at(1)) },
		unix.SYS_LINKAT:    func(b *Broker, c *call) answer { return b.link(c, c.at(0), c.at(2), c.int(4)) },
		unix.SYS_UNLINKAT:  func(b *Broker, c *call) answer { return b.unlink(c, c.at(0), c.int(2)) },
		unix.SYS_RENAMEAT2: func(b *Broker, c *call) answer { return b.rename(c, c.at(0), c.at(2), uint(c.int(4))) },

		unix.SYS_FCHMOD: func(b *Broker, c *call) answer {
			return b.chmod(c, c.descriptor(0), uint32(c.args[1]), unix.AT_EMPTY_PATH)
		},
		unix.SYS_FCHMODAT:  func(b *Broker, c *call) answer { return b.chmod(c, c.at(0), uint32(c.args[2]), 0) },
		unix.SYS_FCHMODAT2: func(b *Broker, c *call) answer { return b.chmod(c, c.at(0), uint32(c.args[2]), c.int(3)) },
		unix.SYS_FCHOWN: func(b *Broker, c *call) answer {
			return b.chown(c, c.descriptor(0), c.int(1), c.int(2), unix.AT_EMPTY_PATH)
		},
		unix.SYS_FCHOWNAT:  func(b *Broker, c *call) answer { return b.chown(c, c.at(0), c.int(2), c.int(3), c.int(4)) },
		unix.SYS_UTIMENSAT: func(b *Broker, c *call) answer { return b.setTimes(c, c.at(0), c.args[2], nanoseconds, c.int(3)) },

		unix.SYS_LISTEN:   (*Broker).listen,
		unix.SYS_CONNECT:  func(b *Broker, c *call) answer { return b.reach(c, c.args[1], c.int(2)) },
		unix.SYS_SENDTO:   func(b *Broker, c *call) answer { return b.reach(c, c.args[4], c.int(5)) },
		unix.SYS_SENDMSG:  func(b *Broker, c *call) answer { return b.sendMessages(c, c.args[1], 1) },
		unix.SYS_SENDMMSG: func(b *Broker, c *call) answer { return b.sendMessages(c, c.args[1], c.int(2)) },
	}
	maps.Copy(all, olderCalls())
	maps.Copy(all, lookingCalls())
	return all
})

// statFlags says which argument holds the flags of each call that may ask about a descriptor in place of a name.
var statFlags = map[uint32]int{unix.SYS_NEWFSTATAT: 3, unix.SYS_STATX: 2}

// lookingCalls change nothing. The broker needs them only to answer for staged files.
var lookingCalls = sync.OnceValue(func() map[uint32]handler {
	access := func(b *Broker, c *call) answer { return b.access(c, c.at(0), c.int(2)) }
	attributes := func(b *Broker, c *call) answer { return b.lacks(c, c.path(0), unix.EOPNOTSUPP) }
	all := map[uint32]handler{
		unix.SYS_NEWFSTATAT: func(b *Broker, c *call) answer { return b.stat(c, c.at(0), c.args[2]) },
		unix.SYS_STATX:      func(b *Broker, c *call) answer { return b.statx(c, c.at(0), c.int(3), c.args[4]) },
		unix.SYS_READLINKAT: func(b *Broker, c *call) answer { return b.lacks(c, c.at(0), unix.EINVAL) },
		unix.SYS_FACCESSAT:  access,
		unix.SYS_FACCESSAT2: access,
		unix.SYS_GETXATTR:   attributes,
		unix.SYS_LGETXATTR:  attributes,
		unix.SYS_LISTXATTR:  attributes,
		unix.SYS_LLISTXATTR: attributes,

		unix.SYS_RT_SIGACTION: func(b *Broker, c *call) answer { return b.restartAfterChild(c, c.args[1]) },
	}
	maps.Copy(all, olderLookingCalls())
	return all
})
