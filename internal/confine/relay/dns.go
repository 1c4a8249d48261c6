package relay

import (
	"net/netip"
	"os"
	"strings"

	"golang.org/x/net/dns/dnsmessage"

	"proctor/internal/confine/hosts"
)

// DNSPort is where name servers listen. No question may reach one, since a name can carry data.
const DNSPort = 53

// standInRange is set aside for benchmarks by RFC 2544, so it leads nowhere.
var standInRange = netip.MustParsePrefix("198.18.0.0/15")

func (r *Relay) serveNames() {
	packet := make([]byte, 4096)
	for {
		n, from, err := r.nameServer.ReadFromUDPAddrPort(packet)
		if err != nil {
			return
		}
		if reply, ok := r.answer(packet[:n]); ok {
			_, _ = r.nameServer.WriteToUDPAddrPort(reply, from) // the program asks again
		}
	}
}

// answer gives a listed name one address, and no other record. Any other name does not exist.
func (r *Relay) answer(packet []byte) (reply []byte, ok bool) {
	var query dnsmessage.Message
	if query.Unpack(packet) != nil || query.Response || len(query.Questions) != 1 {
		return nil, false
	}
	question := query.Questions[0]
	name := hosts.Canonical(question.Name.String())
	m := dnsmessage.Message{Questions: query.Questions, Header: dnsmessage.Header{
		ID: query.ID, Response: true, Authoritative: true, RecursionDesired: true, RecursionAvailable: true,
	}}
	switch {
	case !r.list.Covers(name):
		m.RCode = dnsmessage.RCodeNameError
		if question.Type != dnsmessage.TypePTR { // servers ask for their peers' names unbidden
			r.refuse(Refusal{Host: name})
		}
	case question.Type == dnsmessage.TypeA:
		if address, found := r.standIn(name); found {
			header := dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET, TTL: 60}
			m.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AResource{A: address.As4()}}}
		}
	}
	reply, err := m.Pack()
	return reply, err == nil
}

// standIn returns the address that stands for a name, unless all are taken.
func (r *Relay) standIn(name string) (netip.Addr, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if address, known := r.standIns[name]; known {
		return address, true
	}
	next := r.lastStandIn.Next()
	if !standInRange.Contains(next) {
		return netip.Addr{}, false
	}
	r.lastStandIn, r.standIns[name], r.names[next] = next, next, name
	return next, true
}

func readHostsFile() map[netip.Addr][]string {
	names := map[netip.Addr][]string{loopback: {localhost}, netip.IPv6Loopback(): {localhost}}
	text, _ := os.ReadFile("/etc/hosts") // then no program finds a name there either
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		address, err := netip.ParseAddr(words[0])
		if err != nil {
			continue
		}
		for _, name := range words[1:] {
			names[address.Unmap()] = append(names[address.Unmap()], hosts.Canonical(name))
		}
	}
	return names
}
