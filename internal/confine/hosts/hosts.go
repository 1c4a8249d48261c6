// Package hosts is the `network` key of an agent or a verifier: true, false, or a list of hosts. It enforces nothing.
//
// An entry of the list is one of these, and may end in :PORT. With no port it stands for all of them.
//
//	api.example.com   that name
//	*.example.org     every name below example.org, at any depth, but not example.org itself
//	192.0.2.7         that address; one of IPv6 needs brackets before a port
//
// Neither case nor a final dot matters.
package hosts

import (
	"encoding/json"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// A Network is the value of the key. The zero Network is false.
type Network struct {
	All   bool
	Hosts []string // as they were written
}

// Any reports whether something beyond loopback may be reached.
func (n Network) Any() bool { return n.All || len(n.Hosts) > 0 }

// IsZero takes an empty list for false.
func (n Network) IsZero() bool { return !n.Any() }

// MarshalJSON writes true and false as they were written, since evidence is bound to that text.
func (n Network) MarshalJSON() ([]byte, error) {
	if len(n.Hosts) > 0 {
		return json.Marshal(n.Hosts)
	}
	return json.Marshal(n.All)
}

// UnmarshalJSON leaves n false for any other shape, which the schema reports.
func (n *Network) UnmarshalJSON(data []byte) error {
	var all bool
	var list []string
	if json.Unmarshal(data, &all) == nil {
		*n = Network{All: all}
	} else if json.Unmarshal(data, &list) == nil {
		*n = Network{Hosts: list}
	}
	return nil
}

func (n Network) String() string {
	switch {
	case n.All:
		return "on"
	case n.Any():
		return strings.Join(n.Hosts, "  ")
	}
	return "off"
}

// Check calls fault for each entry that is no host, with its place in the list.
func (n Network) Check(fault func(index int, problem, fix string)) {
	for i, text := range n.Hosts {
		if _, err := parse(text); err != nil {
			fault(i, strconv.Quote(text)+" is no host", err.Error())
		}
	}
}

// A List is the parsed entries.
type List []entry

type entry struct {
	host  string // canonical
	below bool
	port  uint16 // 0 for all
}

// Parse leaves out the entries that Check reports.
func Parse(texts []string) List {
	var l List
	for _, text := range texts {
		if e, err := parse(text); err == nil {
			l = append(l, e)
		}
	}
	return l
}

// parse returns an error that says what to write instead.
func parse(text string) (entry, error) {
	if strings.Contains(text, "/") {
		return entry{}, errors.New("give one name or address, such as api.example.com, with no scheme, path or mask")
	}
	var e entry
	if host, port, err := net.SplitHostPort(text); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return entry{}, errors.New("give a port from 1 to 65535, or none for all of them")
		}
		text, e.port = host, uint16(number)
	}
	text, e.below = strings.CutPrefix(text, "*.")
	e.host = Canonical(text)
	address, err := netip.ParseAddr(e.host)
	switch {
	case strings.Contains(text, "*"):
		return entry{}, errors.New(`put * only at the start, as in "*.example.org"; for all, write network: true`)
	case err == nil && !e.below && address.Zone() == "" && !address.IsUnspecified():
		return e, nil
	case !isName(e.host):
		return entry{}, errors.New("write a name such as api.example.com, in its xn-- form if it is not ASCII, " +
			"or an address such as 192.0.2.7")
	}
	return e, nil
}

// Canonical returns the one spelling of a name or an address.
func Canonical(host string) string {
	if address, err := netip.ParseAddr(strings.TrimSuffix(strings.TrimPrefix(host, "["), "]")); err == nil {
		return address.Unmap().String()
	}
	// Not strings.ToLower, which makes a k of the Kelvin sign.
	lower := func(r rune) rune {
		if r >= 'A' && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}
	return strings.Map(lower, strings.TrimSuffix(host, "."))
}

// isName refuses 127.1 and 0x7f000001, which resolvers take for addresses.
func isName(host string) bool {
	const longestName, longestLabel = 253, 63
	const inNames = "abcdefghijklmnopqrstuvwxyz0123456789-_"
	labels := strings.Split(host, ".")
	for _, label := range labels {
		if label == "" || len(label) > longestLabel || strings.Trim(label, inNames) != "" {
			return false
		}
	}
	last := labels[len(labels)-1]
	return len(host) <= longestName && strings.Trim(last, "0123456789") != "" && !strings.HasPrefix(last, "0x")
}

func (e entry) covers(host string) bool {
	if e.below {
		return isName(host) && strings.HasSuffix(host, "."+e.host)
	}
	return host == e.host
}

// Allows reports whether a port of a canonical host may be reached.
func (l List) Allows(host string, port uint16) bool {
	return slices.ContainsFunc(l, func(e entry) bool { return e.covers(host) && (e.port == 0 || e.port == port) })
}

// Covers reports whether any port of a canonical host may be reached.
func (l List) Covers(host string) bool {
	return slices.ContainsFunc(l, func(e entry) bool { return e.covers(host) })
}

// ReachesBelow reports whether the list allows some name below a domain.
func (l List) ReachesBelow(domain string) bool {
	return slices.ContainsFunc(l, func(e entry) bool {
		return strings.HasSuffix(e.host, "."+domain) || e.below && e.host == domain
	})
}
