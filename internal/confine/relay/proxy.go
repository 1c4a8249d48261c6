package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"strings"

	"proctor/internal/confine/hosts"
)

// proxyAddress is made up too: nothing listens there, so no program outside the sandbox can use the proxy.
var proxyAddress = netip.MustParseAddrPort("127.77.0.1:3128")

// announce points the command's variables at the relay.
func (r *Relay) announce(env map[string]string) {
	// Programs reach the sandbox's own servers directly. They take localhost to cover the names below it.
	direct := "localhost,127.0.0.1,::1,0.0.0.0"
	if r.list.ReachesBelow(localhost) {
		direct = strings.TrimPrefix(direct, "localhost,")
	}
	proxy := "http://" + proxyAddress.String()
	for name, value := range map[string]string{"http_proxy": proxy, "https_proxy": proxy, "no_proxy": direct} {
		env[name], env[strings.ToUpper(name)] = value, value
	}
	delete(env, "all_proxy")
	delete(env, "ALL_PROXY")
	env["LOCALDOMAIN"] = "." // or a resolver would ask for each refused name again, under every search domain
}

// clients is a net.Listener of the connections that were meant for proxyAddress.
type clients struct {
	waiting chan net.Conn
	closed  context.Context
	close   context.CancelFunc
}

func newClients() clients {
	closed, cancel := context.WithCancel(context.Background())
	return clients{make(chan net.Conn), closed, cancel}
}

func (c clients) add(conn net.Conn) {
	select {
	case c.waiting <- conn:
	case <-c.closed.Done():
		_ = conn.Close()
	}
}

func (c clients) Accept() (net.Conn, error) {
	select {
	case conn := <-c.waiting:
		return conn, nil
	case <-c.closed.Done():
		return nil, net.ErrClosed
	}
}

func (c clients) Close() error {
	c.close()
	return nil
}

func (c clients) Addr() net.Addr { return net.TCPAddrFromAddrPort(proxyAddress) }

// quiet keeps the relay's own troubles off the command's terminal. The program is told of them.
var quiet = log.New(io.Discard, "", 0)

func (r *Relay) serveProxy() {
	direct := &http.Transport{DisableCompression: true}
	direct.DialContext = func(ctx context.Context, _, address string) (net.Conn, error) {
		return r.dial(ctx, targetOf(&url.URL{Host: address}))
	}
	indirect := &http.Transport{DisableCompression: true}
	indirect.Proxy = func(request *http.Request) (*url.URL, error) {
		return r.upstream.forScheme(request.URL.Scheme, targetOf(request.URL)), nil
	}
	handle := func(w http.ResponseWriter, request *http.Request) {
		switch t := targetOf(request.URL); {
		case t.host == "" || t.port == 0:
			http.Error(w, "proctor: this is a proxy, and the request names no host and port", http.StatusBadRequest)
		case !r.admits(t):
			message := fmt.Sprintf("proctor: %s is not listed under `network`; a person can add it", t)
			http.Error(w, message, http.StatusForbidden)
		case request.Method == http.MethodConnect:
			r.serveTunnel(w, request, t)
		case r.upstream.forScheme(request.URL.Scheme, t) != nil:
			forward(w, request, indirect)
		default:
			forward(w, request, direct)
		}
	}
	server := &http.Server{Handler: http.HandlerFunc(handle), ErrorLog: quiet}
	_ = server.Serve(r.clients) // until it is closed
}

func targetOf(u *url.URL) target { return target{hosts.Canonical(u.Hostname()), portOf(u)} }

func forward(w http.ResponseWriter, request *http.Request, transport *http.Transport) {
	// The server took Host from the request's URL, so a header can't name another site.
	asItCame := func(r *httputil.ProxyRequest) {
		r.Out.URL.RawQuery = r.In.URL.RawQuery
		for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
			if values, ok := r.In.Header[name]; ok {
				r.Out.Header[name] = values
			}
		}
	}
	proxy := httputil.ReverseProxy{Rewrite: asItCame, Transport: transport, FlushInterval: -1, ErrorLog: quiet}
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, err error) { fail(w, err) }
	proxy.ServeHTTP(w, request)
}

func (r *Relay) serveTunnel(w http.ResponseWriter, request *http.Request, t target) {
	ctx := context.WithoutCancel(request.Context()) // a client may have sent all that it has, and still listen
	var outer net.Conn
	var err error
	if proxy := r.upstream.forTunnel(t); proxy != nil {
		outer, err = tunnel(ctx, proxy, t)
	} else {
		outer, err = r.dial(ctx, t)
	}
	if err != nil {
		fail(w, err)
		return
	}
	inner, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		_ = outer.Close()
		return
	}
	_, _ = io.WriteString(inner, "HTTP/1.1 200 OK\r\n\r\n") // join notices a client that has gone
	early := io.LimitReader(buffered, int64(buffered.Reader.Buffered()))
	join(inner, io.MultiReader(early, inner), outer)
}

func fail(w http.ResponseWriter, err error) {
	status := http.StatusBadGateway
	if errors.Is(err, errRefused) {
		status = http.StatusForbidden
	}
	http.Error(w, "proctor: "+err.Error(), status)
}
