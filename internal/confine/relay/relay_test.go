package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/sys/unix"

	"proctor/internal/confine/hosts"
)

// A bench is a relay, a web server and a name server. Every name leads to loopback, and nothing leaves it.
type bench struct {
	*Relay
	t    *testing.T
	env  map[string]string
	port string // the web server's

	mu    sync.Mutex
	heard []string // by the servers and the user's proxy
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newBench(t *testing.T) *bench {
	b := &bench{t: t, env: map[string]string{}}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.hear("web " + r.Host + r.URL.RequestURI())
		fmt.Fprint(w, "hello")
	}))
	t.Cleanup(web.Close)
	_, b.port, _ = net.SplitHostPort(web.Listener.Addr().String())
	return b
}

func (b *bench) hear(what string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.heard = append(b.heard, what)
}

func (b *bench) hasHeard(part string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Contains(strings.Join(b.heard, "\n"), part)
}

func (b *bench) open(entries ...string) *bench {
	var err error
	b.Relay, err = Open(hosts.Parse(entries), b.env)
	check(b.t, err)
	b.t.Cleanup(func() { b.Close() })
	names, err := net.ListenPacket("udp4", "127.0.0.1:0")
	check(b.t, err)
	b.t.Cleanup(func() { _ = names.Close() })
	go b.resolveAllToLoopback(names)
	b.resolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp4", names.LocalAddr().String())
	}}
	return b
}

func (b *bench) resolveAllToLoopback(conn net.PacketConn) {
	packet := make([]byte, 4096)
	for {
		n, from, err := conn.ReadFrom(packet)
		var m dnsmessage.Message
		if err != nil || m.Unpack(packet[:n]) != nil {
			return
		}
		question := m.Questions[0]
		b.hear("look-up " + question.Name.String())
		m.Response, m.RecursionAvailable, m.Additionals = true, true, nil
		if question.Type == dnsmessage.TypeA {
			header := dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET}
			m.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AResource{A: loopback.As4()}}}
		}
		reply, _ := m.Pack()
		_, _ = conn.WriteTo(reply, from)
	}
}

var oneAtATime sync.Mutex

// connect does what the broker does for a program. The kernel never sees the address.
func (b *bench) connect(kind int, address string) (net.Conn, error) {
	socket, err := unix.Socket(unix.AF_INET, kind, 0)
	check(b.t, err)
	file := os.NewFile(uintptr(socket), "socket")
	defer file.Close()
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	if goAhead, err := b.Connect(socket, netip.MustParseAddrPort(address)); goAhead {
		return nil, errGoAhead
	} else if err != nil {
		return nil, err
	}
	return net.FileConn(file)
}

var errGoAhead = errors.New("it may go ahead")

// A route is how a program reaches a host. It returns the page, or what it was told instead.
type route func(b *bench, host string) string

var routes = map[string]route{"proxy": byProxy, "tunnel": byTunnel, "look-up": byLookUp}

func say(conn net.Conn, err error, request string) string {
	if err != nil {
		return err.Error()
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, request)
	answer, _ := io.ReadAll(conn)
	return string(answer)
}

func byProxy(b *bench, host string) string {
	conn, err := b.connect(unix.SOCK_STREAM, proxyAddress.String())
	return say(conn, err, "GET http://"+host+"/?a;b HTTP/1.0\r\nHost: other.test\r\n\r\n")
}

// byTunnel does not wait for the proxy's answer before it speaks.
func byTunnel(b *bench, host string) string {
	conn, err := b.connect(unix.SOCK_STREAM, proxyAddress.String())
	return say(conn, err, "CONNECT "+host+" HTTP/1.0\r\n\r\nGET / HTTP/1.0\r\n\r\n")
}

func byLookUp(b *bench, host string) string {
	name, port, _ := net.SplitHostPort(host)
	inside := net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return b.connect(unix.SOCK_DGRAM, "127.0.0.1:53")
	}}
	if _, err := netip.ParseAddr(name); err != nil {
		name = strings.TrimSuffix(name, ".") + "."
	}
	addresses, err := inside.LookupHost(context.Background(), name)
	if err != nil {
		return err.Error()
	}
	conn, err := b.connect(unix.SOCK_STREAM, net.JoinHostPort(addresses[0], port))
	return say(conn, err, "GET / HTTP/1.0\r\n\r\n")
}

func onEachRoute(t *testing.T, test func(b *bench, reaches func(host string) bool)) {
	for name, route := range routes {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			test(b, func(host string) bool { return strings.Contains(route(b, host), "hello") })
		})
	}
}

func TestOnlyListedHostsAreLookedUpOrReached(t *testing.T) {
	onEachRoute(t, func(b *bench, reaches func(string) bool) {
		b.open("api.test:"+b.port, "*.wild.test", "127.0.0.1:"+b.port)
		for host, want := range map[string]bool{
			"api.test": true, "API.Test.": true, "a.b.wild.test": true, "127.0.0.1": true,
			"data.secret.test": false, "wild.test": false, "127.0.0.2": false,
		} {
			if got := reaches(host + ":" + b.port); got != want {
				b.t.Errorf("%s was reached: %v", host, got)
			}
		}
		if reaches("api.test:1") || b.hasHeard("secret") || b.hasHeard("look-up wild") || b.hasHeard("other") {
			b.t.Errorf("the servers heard %q", b.heard)
		}
		refused := Describe(b.Close())
		for _, host := range []string{"data.secret.test", "127.0.0.2:" + b.port, "api.test:1"} {
			if !strings.Contains(refused, host) {
				b.t.Errorf("%s is not among %s", host, refused)
			}
		}
	})
}

func TestANameServerCantLeadAListedNameToThisMachine(t *testing.T) {
	onEachRoute(t, func(b *bench, reaches func(string) bool) {
		b.open("*.wild.test", "app.localhost")
		if reaches("a.wild.test:"+b.port) || b.hasHeard("web") || !reaches("app.localhost:"+b.port) {
			b.t.Errorf("the servers heard %q", b.heard)
		}
		refused := Describe(b.Close())
		if !strings.Contains(refused, "it leads to 127.0.0.1") || b.hasHeard("look-up app") {
			b.t.Errorf("it refused %q, and the servers heard %q", refused, b.heard)
		}
	})
}

func TestWhichAddressesAListedNameMayLeadTo(t *testing.T) {
	r := &Relay{list: hosts.Parse([]string{"a.test", "db"})}
	r.upstream = upstreamOf(map[string]string{"https_proxy": "localhost:3128"})
	r.fixed = map[netip.Addr][]string{loopback: {"db"}}
	for _, c := range []struct {
		host, address string
		allowed       bool
	}{
		{"a.test", "192.0.2.7:443", true}, {"a.test", "10.1.2.3:443", true}, {"db", "127.0.0.1:5432", true},
		{"a.test", "127.9.9.9:80", false}, {"a.test", "0.0.0.0:80", false}, {"a.test", "[::ffff:127.0.0.1]:80", false},
		{"a.test", "[::1]:80", false}, {"a.test", "169.254.0.7:80", false}, {"db", "127.0.0.1:3128", false},
	} {
		if why := r.objection(c.host, plain(netip.MustParseAddrPort(c.address))); (why == "") != c.allowed {
			t.Errorf("%s at %s: %q", c.host, c.address, why)
		}
	}
}

// usersProxy leads every host to the web server.
func (b *bench) usersProxy() string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.hear("proxy " + r.Host + " " + r.Header.Get("Proxy-Authorization"))
		if r.Method != http.MethodConnect {
			fmt.Fprint(w, "hello")
			return
		}
		conn, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
		b.toWeb(conn)
	}))
	b.t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func (b *bench) toWeb(conn net.Conn) {
	if web, err := net.Dial("tcp", "127.0.0.1:"+b.port); err == nil {
		join(conn, conn, web)
	}
}

func TestTheUsersProxyIsUsedAndKeptFromTheCommand(t *testing.T) {
	onEachRoute(t, func(b *bench, reaches func(string) bool) {
		proxy := b.usersProxy()
		at := (&url.URL{Scheme: "http", User: url.UserPassword("me", "pass word"), Host: proxy}).String()
		b.env = map[string]string{"HTTP_PROXY": at, "https_proxy": at, "ALL_PROXY": at, "NO_PROXY": "near.test"}
		b.open("far.test", "near.test", "127.0.0.1")
		const asked = "proxy far.test:443 Basic bWU6cGFzcyB3b3Jk"
		if !reaches("far.test:443") || !b.hasHeard(asked) || b.hasHeard("look-up far") {
			b.t.Errorf("far.test did not go by the proxy: %q", b.heard)
		}
		if !reaches("near.test:"+b.port) || reaches("other.test:443") || reaches(proxy) {
			b.t.Errorf("the wrong hosts were reached: %q", b.heard)
		}
		if b.hasHeard("proxy near") || b.hasHeard("other") || strings.Contains(fmt.Sprint(b.env), "me:") {
			b.t.Errorf("the servers heard %q, and the command gets %v", b.heard, b.env)
		}
	})
}

func TestTheUsersProxyMaySpeakSOCKS(t *testing.T) {
	b := newBench(t)
	socks, err := net.Listen("tcp4", "127.0.0.1:0")
	check(t, err)
	defer socks.Close()
	go func() {
		conn, err := socks.Accept()
		if err != nil {
			return
		}
		message := make([]byte, 512)
		_, _ = conn.Read(message)
		_, _ = conn.Write([]byte{5, 0})
		n, _ := conn.Read(message)
		b.hear(string(message[:n]))
		_, _ = conn.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
		b.toWeb(conn)
	}()
	b.env["all_proxy"] = "socks5h://" + socks.Addr().String()
	if got := byTunnel(b.open("far.test"), "far.test:443"); !strings.Contains(got, "hello") || !b.hasHeard("far.test") {
		t.Errorf("it got %q, and the servers heard %q", got, b.heard)
	}
}

func TestWaitingForTheSandboxsOwnServerIsNoRefusal(t *testing.T) {
	b := newBench(t).open("api.test")
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	check(t, err)
	defer unix.Close(socket)
	check(t, unix.Bind(socket, &unix.SockaddrInet4{Addr: loopback.As4()}))
	own, err := addressOf(socket)
	check(t, err)
	_, before := b.connect(unix.SOCK_STREAM, own.String())
	_, err = b.Listen(socket, 1)
	check(t, err)
	_, after := b.connect(unix.SOCK_STREAM, own.String())
	_, foreign := b.connect(unix.SOCK_STREAM, "127.0.0.1:"+b.port)
	const closed = unix.ECONNREFUSED
	if !errors.Is(before, closed) || !errors.Is(after, errGoAhead) || !errors.Is(foreign, closed) {
		t.Errorf("before it listened: %v; after: %v; another's server: %v", before, after, foreign)
	}
	if refused := b.Close(); !slices.Equal(refused, []Refusal{{Host: "127.0.0.1:" + b.port}}) {
		t.Errorf("it refused %v", refused)
	}
}

func TestAProgramOutsideCantUseTheRelay(t *testing.T) {
	b := newBench(t).open("app.localhost")
	stranger, err := net.Dial("tcp", b.entranceAddress().String())
	if !strings.Contains(byProxy(b, "app.localhost:"+b.port), "hello") {
		t.Error("the stranger took the sandbox's place")
	}
	if got := say(stranger, err, "GET http://app.localhost:"+b.port+"/ HTTP/1.0\r\n\r\n"); got != "" {
		t.Errorf("the stranger got %q", got)
	}
	if !b.hasHeard("/?a;b") {
		t.Errorf("the request was changed: %q", b.heard)
	}
}
