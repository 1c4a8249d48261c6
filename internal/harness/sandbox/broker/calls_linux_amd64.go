package broker

import "golang.org/x/sys/unix"

// Arch is how seccomp names this architecture.
const Arch = unix.AUDIT_ARCH_X86_64

// openFlags says which argument of each opening call holds its flags.
var openFlags = map[uint32]int{unix.SYS_OPEN: 1, unix.SYS_OPENAT: 2}

func olderCalls() map[uint32]handler {
	const creat = unix.O_CREAT | unix.O_WRONLY | unix.O_TRUNC
	return map[uint32]handler{
		unix.SYS_OPEN:     func(b *Broker, c *call) answer { return b.open(c, c.path(0), c.int(1), uint32(c.args[2])) },
		unix.SYS_CREAT:    func(b *Broker, c *call) answer { return b.open(c, c.path(0), creat, uint32(c.args[1])) },
		unix.SYS_MKDIR:    func(b *Broker, c *call) answer { return b.mkdir(c, c.path(0), uint32(c.args[1])) },
		unix.SYS_MKNOD:    func(b *Broker, c *call) answer { return b.mknod(c, c.path(0), uint32(c.args[1])) },
		unix.SYS_SYMLINK:  func(b *Broker, c *call) answer { return b.symlink(c, c.args[0], c.path(1)) },
		unix.SYS_LINK:     func(b *Broker, c *call) answer { return b.link(c, c.path(0), c.path(1), 0) },
		unix.SYS_UNLINK:   func(b *Broker, c *call) answer { return b.unlink(c, c.path(0), 0) },
		unix.SYS_RMDIR:    func(b *Broker, c *call) answer { return b.unlink(c, c.path(0), unix.AT_REMOVEDIR) },
		unix.SYS_RENAME:   func(b *Broker, c *call) answer { return b.rename(c, c.path(0), c.path(1), 0) },
		unix.SYS_RENAMEAT: func(b *Broker, c *call) answer { return b.rename(c, c.at(0), c.at(2), 0) },
		unix.SYS_CHMOD:    func(b *Broker, c *call) answer { return b.chmod(c, c.path(0), uint32(c.args[1]), 0) },
		unix.SYS_CHOWN:    func(b *Broker, c *call) answer { return b.chown(c, c.path(0), c.int(1), c.int(2), 0) },
		unix.SYS_LCHOWN: func(b *Broker, c *call) answer {
			return b.chown(c, c.path(0), c.int(1), c.int(2), unix.AT_SYMLINK_NOFOLLOW)
		},
		unix.SYS_UTIME:     func(b *Broker, c *call) answer { return b.setTimes(c, c.path(0), c.args[1], wholeSeconds, 0) },
		unix.SYS_UTIMES:    func(b *Broker, c *call) answer { return b.setTimes(c, c.path(0), c.args[1], microseconds, 0) },
		unix.SYS_FUTIMESAT: func(b *Broker, c *call) answer { return b.setTimes(c, c.at(0), c.args[2], microseconds, 0) },
	}
}

func olderLookingCalls() map[uint32]handler {
	stat := func(b *Broker, c *call) answer { return b.stat(c, c.path(0), c.args[1]) }
	return map[uint32]handler{
		unix.SYS_STAT:     stat,
		unix.SYS_LSTAT:    stat,
		unix.SYS_ACCESS:   func(b *Broker, c *call) answer { return b.access(c, c.path(0), c.int(1)) },
		unix.SYS_READLINK: func(b *Broker, c *call) answer { return b.lacks(c, c.path(0), unix.EINVAL) },
	}
}
