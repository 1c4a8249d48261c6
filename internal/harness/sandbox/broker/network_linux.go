package broker

import (
	"bytes"
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"

	"proctor/internal/confine/relay"
	"proctor/internal/harness/sandbox/aside"
	"proctor/internal/project/disk"
)

// reach checks an address and lets the call continue. A second thread can change
// the address in between, so this only stands in where the kernel has nothing
// better: a network namespace, or Landlock's rule for Unix sockets.
func (b *Broker) reach(c *call, address uint64, length int) answer {
	if address == 0 || length < 2 || length > unix.SizeofSockaddrAny+16 {
		return proceed
	}
	raw := make([]byte, length)
	if err := c.read(address, raw); err != nil {
		return result(err)
	}
	var ip netip.Addr
	switch family := binary.NativeEndian.Uint16(raw); {
	case family == unix.AF_UNIX:
		name, _, _ := bytes.Cut(raw[2:], []byte{0})
		return b.reachSocket(c, string(name))
	case family == unix.AF_INET6 && length >= 24:
		ip = netip.AddrFrom16([16]byte(raw[8:])).Unmap()
	case (family == unix.AF_INET || family == unix.AF_UNSPEC) && length >= 8: // UDP takes the one for the other
		ip = netip.AddrFrom4([4]byte(raw[4:]))
	}
	dissolves := c.nr == unix.SYS_CONNECT && binary.NativeEndian.Uint16(raw) == unix.AF_UNSPEC
	if !ip.IsValid() || dissolves {
		return proceed
	}
	to := netip.AddrPortFrom(ip, binary.BigEndian.Uint16(raw[2:]))
	if b.Relayed {
		return b.reachHost(c, to)
	}
	if (b.Offline || b.Apart) && !staysHere(to) {
		b.Journal.Note(aside.Event{Kind: aside.Refused, Path: ip.String(), Act: "connect", Rule: "network"})
	}
	if b.Offline && !staysHere(to) {
		return result(unix.ENETUNREACH)
	}
	return proceed
}

// staysHere is false of a name server on loopback too, since that passes each question on.
func staysHere(to netip.AddrPort) bool {
	return (to.Addr().IsLoopback() || to.Addr().IsUnspecified()) && to.Port() != relay.DNSPort
}

// reachSocket refuses a socket that is older than the sandbox, and so leads out of it.
func (b *Broker) reachSocket(c *call, name string) answer {
	if name == "" {
		return proceed // abstract, which Landlock scopes
	}
	p, err := c.walk(unix.AT_FDCWD, name, true)
	if errno := errnoOf(err); errno == unix.ELOOP {
		return result(unix.EACCES)
	} else if err != nil {
		return proceed
	}
	defer p.close()
	if !p.is(unix.S_IFSOCK) || disk.Within(p.path, b.Sockets...) || p.stat.Mtim.Nano() >= b.started-clockTick {
		return proceed
	}
	if !disk.Within(p.path, Resolvers...) { // the C library tries these unasked, and does without them
		b.Journal.Note(aside.Event{Kind: aside.Refused, Path: p.path, Act: "connect", Rule: "socket"})
	}
	return result(unix.EACCES)
}

// clockTick is how far a file's time may lag behind the clock, in nanoseconds.
const clockTick = 10e6

// sendMessages reads an array of struct mmsghdr, whose first member is a struct msghdr.
func (b *Broker) sendMessages(c *call, address uint64, count int) answer {
	const stride, most = 64, 1024
	for i := range min(uint(count), most) {
		var header [12]byte // msg_name, msg_namelen
		if err := c.read(address+stride*uint64(i), header[:]); err != nil {
			return result(err)
		}
		if a := b.reach(c, binary.NativeEndian.Uint64(header[:]), min(int(binary.NativeEndian.Uint32(header[8:])), unix.SizeofSockaddrAny)); !a.proceed {
			return a
		}
	}
	return proceed
}
