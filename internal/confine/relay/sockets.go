package relay

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"time"

	"golang.org/x/sys/unix"
)

// localPatience bounds what happens on loopback while a program waits in its system call.
const localPatience = 5 * time.Second

// Connect stands in for a program's connect(2), on a copy of its socket. It returns the call's result, unless
// the connection stays in the sandbox, and so may go ahead. Calls must come one at a time.
func (r *Relay) Connect(socket int, to netip.AddrPort) (goAhead bool, err error) {
	to = plain(to)
	kind, err := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TYPE)
	switch {
	case err != nil:
		return false, err
	case kind == unix.SOCK_STREAM && r.isOwn(to):
		return true, nil
	case kind == unix.SOCK_STREAM:
		return false, r.connectStream(socket, to)
	case to.Port() == DNSPort:
		return false, connect(socket, r.nameServer.LocalAddr().(*net.UDPAddr).AddrPort())
	case to.Addr().IsLoopback():
		return true, nil
	}
	// Resolvers do this to sort their addresses, and send nothing, so it is no refusal.
	return false, unix.ENETUNREACH
}

func (r *Relay) connectStream(socket int, to netip.AddrPort) error {
	if _, err := unix.Getpeername(socket); err == nil {
		return connect(socket, r.entranceAddress()) // a second call only asks how the first one went
	}
	if to == proxyAddress {
		return r.takeOver(socket, r.clients.add)
	}
	t := r.targetAt(to)
	listed := r.admits(t)
	switch {
	case listed && to.Addr().IsLoopback():
		return r.connectLocally(socket, t, to)
	case listed:
		return r.takeOver(socket, func(inner net.Conn) { r.carry(inner, t) })
	case to.Addr().IsLoopback():
		return unix.ECONNREFUSED // as a program that waits for its own server expects
	}
	return unix.ENETUNREACH
}

// targetAt returns what a program means by an address: a name if it can be told, and a listed one if there is any.
func (r *Relay) targetAt(to netip.AddrPort) target {
	r.mu.Lock()
	defer r.mu.Unlock()
	if name, ok := r.names[to.Addr()]; ok {
		return target{name, to.Port()}
	}
	for _, name := range r.fixed[to.Addr()] {
		if r.list.Allows(name, to.Port()) {
			return target{name, to.Port()}
		}
	}
	return target{to.Addr().String(), to.Port()}
}

// connectLocally dials first, so that a closed port is refused and the program tries its next address.
func (r *Relay) connectLocally(socket int, t target, to netip.AddrPort) error {
	ctx, cancel := context.WithTimeout(context.Background(), localPatience)
	defer cancel()
	outer, err := r.dialer(t).DialContext(ctx, "tcp", to.String())
	if err != nil {
		return unix.ECONNREFUSED
	}
	err = r.takeOver(socket, func(inner net.Conn) { join(inner, inner, outer) })
	if !isUnderWay(err) {
		_ = outer.Close()
	}
	return err
}

// dialUnasked is for a program that knows of no proxy. The user's is the only way for HTTPS.
// Proxies often refuse a tunnel to another port, so there the direct way counts too.
func (r *Relay) dialUnasked(t target) (net.Conn, error) {
	ctx, proxy := context.Background(), r.upstream.forTunnel(t)
	if proxy == nil {
		return r.dial(ctx, t)
	}
	outer, err := tunnel(ctx, proxy, t)
	if err != nil && t.port != 443 {
		return r.dial(ctx, t)
	}
	return outer, err
}

func (r *Relay) carry(inner net.Conn, t target) {
	outer, err := r.dialUnasked(t)
	if err != nil {
		_ = inner.(*net.TCPConn).SetLinger(0) // a reset, which no program takes for an empty answer
		_ = inner.Close()
		return
	}
	join(inner, inner, outer)
}

func (r *Relay) entranceAddress() netip.AddrPort { return r.entrance.Addr().(*net.TCPAddr).AddrPort() }

// takeOver connects the socket to the entrance, and gives the other end to serve. Whoever else connects
// there is turned away, since the entrance may be on a loopback that the machine's other users share.
func (r *Relay) takeOver(socket int, serve func(net.Conn)) error {
	result := connect(socket, r.entranceAddress())
	if !isUnderWay(result) {
		return result
	}
	from, err := addressOf(socket)
	if err != nil {
		return err
	}
	_ = r.entrance.SetDeadline(time.Now().Add(localPatience))
	for {
		conn, err := r.entrance.AcceptTCP()
		if err != nil {
			return unix.ETIMEDOUT
		}
		if plain(conn.RemoteAddr().(*net.TCPAddr).AddrPort()) == from {
			go serve(conn)
			return result
		}
		_ = conn.Close()
	}
}

func isUnderWay(err error) bool { return err == nil || errors.Is(err, unix.EINPROGRESS) }

// connect takes an address of IPv4, whatever the socket's family.
func connect(socket int, to netip.AddrPort) error {
	own, _ := unix.Getsockname(socket) // connecting reports what is no socket
	if _, isV6 := own.(*unix.SockaddrInet6); isV6 {
		_ = unix.SetsockoptInt(socket, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY, 0)
		return unix.Connect(socket, &unix.SockaddrInet6{Addr: to.Addr().As16(), Port: int(to.Port())})
	}
	return unix.Connect(socket, &unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())})
}

func addressOf(socket int) (netip.AddrPort, error) {
	own, err := unix.Getsockname(socket)
	switch own := own.(type) {
	case *unix.SockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4(own.Addr), uint16(own.Port)), nil
	case *unix.SockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16(own.Addr).Unmap(), uint16(own.Port)), nil
	}
	return netip.AddrPort{}, errors.Join(err, unix.EAFNOSUPPORT)
}

// plain returns where the kernel would take a connection to an address.
func plain(to netip.AddrPort) netip.AddrPort {
	address := to.Addr().Unmap()
	switch address {
	case netip.IPv4Unspecified():
		address = loopback
	case netip.IPv6Unspecified():
		address = netip.IPv6Loopback()
	}
	return netip.AddrPortFrom(address, to.Port())
}

// Listen stands in for a program's listen(2), to learn which servers on loopback are the sandbox's own.
func (r *Relay) Listen(socket, backlog int) (goAhead bool, err error) {
	if _, err := addressOf(socket); errors.Is(err, unix.EAFNOSUPPORT) {
		return true, nil // a Unix socket's peers must see the program's identity
	}
	if err := unix.Listen(socket, backlog); err != nil {
		return false, err
	}
	at, err := addressOf(socket)
	if at.Addr().Is6() && at.Addr().IsUnspecified() {
		if only, _ := unix.GetsockoptInt(socket, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY); only == 0 {
			r.noteOwn(netip.AddrPortFrom(netip.IPv4Unspecified(), at.Port()))
		}
	}
	r.noteOwn(at)
	return false, err
}

func (r *Relay) noteOwn(at netip.AddrPort) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.own[at] = true
}

func (r *Relay) isOwn(to netip.AddrPort) bool {
	everywhere := netip.IPv6Unspecified()
	if to.Addr().Is4() {
		everywhere = netip.IPv4Unspecified()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.own[to] || to.Addr().IsLoopback() && r.own[netip.AddrPortFrom(everywhere, to.Port())]
}

// wasOnlyEarly reports whether a refusal is of a program that waited for the sandbox's own server,
// or that sought it at the other address of loopback. The caller holds the lock.
func (r *Relay) wasOnlyEarly(refusal Refusal) bool {
	to, err := netip.ParseAddrPort(refusal.Host)
	if err != nil || !to.Addr().IsLoopback() {
		return false
	}
	for at := range r.own {
		if at.Port() == to.Port() {
			return true
		}
	}
	return false
}

// join carries bytes both ways until both have ended. said reads inner, perhaps from a buffer first.
func join(inner net.Conn, said io.Reader, outer net.Conn) {
	defer inner.Close()
	defer outer.Close()
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		pour(outer, said)
	}()
	pour(inner, outer)
	<-sent
}

// pour passes on the end of a stream as well, and a break as a break.
func pour(to net.Conn, from io.Reader) {
	_, err := io.Copy(to, from)
	if half, ok := to.(interface{ CloseWrite() error }); ok && err == nil {
		_ = half.CloseWrite()
		return
	}
	if tcp, ok := to.(*net.TCPConn); ok && err != nil {
		_ = tcp.SetLinger(0)
	}
	_ = to.Close()
}
