// Package relay gives a sandbox that has no network a way to some hosts, and to those alone.
//
// The sandbox hands it each socket that a program tries to connect. The relay connects the socket to
// itself instead, decides by the host's name, and carries the bytes. A program names a host in one of two ways:
//
//   - It asks the proxy that its variables name, which is the relay's (proxy.go).
//   - It asks a name server. The relay answers in its place, with a made-up address that stands for the name (dns.go).
//
// So no client needs tuning, and a name that is not listed is never looked up or dialled.
package relay

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"

	"proctor/internal/confine/hosts"
	"proctor/internal/project/phrase"
)

// mostRefusals keeps a record small.
const mostRefusals = 100

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// A Refusal is something that a program tried to reach.
type Refusal struct {
	Host string // with the port, unless only the name was asked for
	Why  string // empty if it is simply not listed
}

// Describe names the first few refusals on one line.
func Describe(refusals []Refusal) string {
	const most, longest = 10, 300
	var names []string
	for _, r := range refusals[:min(len(refusals), most)] {
		name := phrase.OneLine(r.Host, longest)
		if r.Why != "" {
			name += " (" + r.Why + ")"
		}
		names = append(names, name)
	}
	if len(refusals) > most {
		names = append(names, fmt.Sprint("and ", len(refusals)-most, " more"))
	}
	return strings.Join(names, ", ")
}

// A Relay serves one sandbox, until the process ends or it is closed.
type Relay struct {
	list     hosts.List
	fixed    map[netip.Addr][]string // the names in /etc/hosts, which programs resolve by themselves
	upstream upstream
	resolver *net.Resolver // nil for the system's

	entrance   *net.TCPListener // every socket that the relay takes over is connected to it
	nameServer *net.UDPConn
	clients    clients

	mu          sync.Mutex
	lastStandIn netip.Addr
	standIns    map[string]netip.Addr
	names       map[netip.Addr]string // the other way round
	own         map[netip.AddrPort]bool
	refusals    []Refusal
}

// Open must be called on a thread that has the sandbox's network, while the process's other threads have the
// machine's. env is the command's: the relay takes the user's proxy from it, and puts its own there.
func Open(list hosts.List, env map[string]string) (*Relay, error) {
	r := &Relay{list: list, fixed: readHostsFile(), upstream: upstreamOf(env), clients: newClients(),
		lastStandIn: standInRange.Addr(),
		standIns:    map[string]netip.Addr{}, names: map[netip.Addr]string{}, own: map[netip.AddrPort]bool{}}
	var err error
	if r.entrance, err = net.ListenTCP("tcp4", &net.TCPAddr{IP: loopback.AsSlice()}); err != nil {
		return nil, err
	}
	if r.nameServer, err = net.ListenUDP("udp4", &net.UDPAddr{IP: loopback.AsSlice()}); err != nil {
		_ = r.entrance.Close()
		return nil, err
	}
	r.announce(env)
	go r.serveNames()
	go r.serveProxy()
	return r, nil
}

// Close takes no more connections, and returns what was refused, each once. A nil Relay refused nothing.
func (r *Relay) Close() []Refusal {
	if r == nil {
		return nil
	}
	_ = r.entrance.Close()
	_ = r.nameServer.Close()
	_ = r.clients.Close()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.refusals), r.wasOnlyEarly)
}

func (r *Relay) refuse(refusal Refusal) {
	const longest = 300
	refusal.Host = refusal.Host[:min(len(refusal.Host), longest)]
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.refusals) < mostRefusals && !slices.Contains(r.refusals, refusal) {
		r.refusals = append(r.refusals, refusal)
	}
}

// A target is a port of a canonical name or address.
type target struct {
	host string
	port uint16
}

func (t target) String() string { return net.JoinHostPort(t.host, strconv.Itoa(int(t.port))) }

// admits notes a refusal if the target is not listed.
func (r *Relay) admits(t target) bool {
	if r.list.Allows(t.host, t.port) {
		return true
	}
	r.refuse(Refusal{Host: t.String()})
	return false
}
