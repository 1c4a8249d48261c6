package broker

import (
	"net/netip"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Resolvers are the sockets of services that look up any name for whoever asks, and so lead to the network.
var Resolvers = []string{"/run/nscd", "/run/systemd/resolve"}

// CanRelay reports whether a broker could borrow its callers' sockets. Docker's default profile forbids that.
func CanRelay() bool {
	self, err := unix.PidfdOpen(os.Getpid(), 0)
	if err != nil {
		return false
	}
	defer unix.Close(self)
	same, err := unix.PidfdGetfd(self, self, 0)
	return err == nil && unix.Close(same) == nil
}

// reachHost is reach for a sandbox with a list of hosts.
func (b *Broker) reachHost(c *call, to netip.AddrPort) answer {
	if c.nr == unix.SYS_CONNECT {
		return c.withSocket(func(socket int) (bool, error) { return b.Relay.Connect(socket, to) })
	}
	if staysHere(to) {
		return proceed
	}
	return result(unix.ENETUNREACH)
}

func (b *Broker) listen(c *call) answer {
	return c.withSocket(func(socket int) (bool, error) { return b.Relay.Listen(socket, c.int(1)) })
}

// withSocket lends act a copy of the call's first argument.
func (c *call) withSocket(act func(socket int) (goAhead bool, err error)) answer {
	process, err := unix.PidfdOpen(c.process(), 0)
	if err != nil {
		return result(err)
	}
	defer unix.Close(process)
	socket, err := unix.PidfdGetfd(process, c.int(0), 0)
	if err != nil {
		return result(err)
	}
	defer unix.Close(socket)
	goAhead, err := act(socket)
	if goAhead {
		return proceed
	}
	return result(err)
}

// process returns the id of the calling thread's process, or 0 if it has gone.
func (c *call) process() int {
	status, _ := os.ReadFile(c.proc("status"))
	_, rest, _ := strings.Cut(string(status), "\nTgid:")
	line, _, _ := strings.Cut(rest, "\n")
	id, _ := strconv.Atoi(strings.TrimSpace(line))
	return id
}
