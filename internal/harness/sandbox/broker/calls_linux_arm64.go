package broker

import "golang.org/x/sys/unix"

// Arch is how seccomp names this architecture.
const Arch = unix.AUDIT_ARCH_AARCH64

// openFlags says which argument of each opening call holds its flags.
var openFlags = map[uint32]int{unix.SYS_OPENAT: 2}

func olderCalls() map[uint32]handler {
	return map[uint32]handler{
		unix.SYS_RENAMEAT: func(b *Broker, c *call) answer { return b.rename(c, c.at(0), c.at(2), 0) },
	}
}

func olderLookingCalls() map[uint32]handler { return nil }
