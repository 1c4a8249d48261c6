package relay

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	localhost    = "localhost"
	dialPatience = 30 * time.Second
)

var errRefused = errors.New("proctor refused the address that this name leads to")

// isLocalName reports whether a name means loopback without being looked up, as in RFC 6761.
func isLocalName(host string) bool {
	return host == localhost || strings.HasSuffix(host, "."+localhost)
}

// dial goes straight to a target that is listed.
func (r *Relay) dial(ctx context.Context, t target) (net.Conn, error) {
	where := t
	if isLocalName(t.host) {
		where.host = localhost
	}
	return r.dialer(t).DialContext(ctx, "tcp", where.String())
}

// dialer checks each address just before it is dialled, so a name server can't answer twice.
func (r *Relay) dialer(t target) *net.Dialer {
	check := func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		if why := r.objection(t.host, plain(to)); why != "" {
			r.refuse(Refusal{Host: t.String(), Why: why})
			return errRefused
		}
		return nil
	}
	return &net.Dialer{Timeout: dialPatience, Resolver: r.resolver, Control: check}
}

// objection says why a listed host may not be reached at an address, or is empty. Whoever answers for
// a name could otherwise lead it to this machine's own services, or to a cloud's credentials.
func (r *Relay) objection(host string, to netip.AddrPort) string {
	address := to.Addr().WithZone("")
	switch {
	case address.IsLoopback() && slices.Contains(r.upstream.localPorts, to.Port()):
		return "that is your own proxy, which leads everywhere"
	case !address.IsLoopback() && !address.IsLinkLocalUnicast():
		return ""
	case isLocalName(host), slices.Contains(r.fixed[address], host), r.list.Allows(address.String(), to.Port()):
		return ""
	}
	return "it leads to " + address.String() + ", which must be listed too"
}
