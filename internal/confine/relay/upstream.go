package relay

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"
)

// An upstream is the user's own proxy, as the usual variables name it.
type upstream struct {
	choose     func(*url.URL) (*url.URL, error)
	localPorts []uint16 // those at which it listens on loopback
}

func upstreamOf(env map[string]string) upstream {
	either := func(name string) string { return cmp.Or(env[name], env[strings.ToUpper(name)]) }
	config := httpproxy.Config{
		HTTPProxy:  cmp.Or(either("http_proxy"), either("all_proxy")),
		HTTPSProxy: cmp.Or(either("https_proxy"), either("all_proxy")),
	}
	var u upstream
	for _, scheme := range []string{"http", "https"} {
		at, _ := config.ProxyFunc()(&url.URL{Scheme: scheme, Host: "any.invalid"})
		if at == nil {
			continue
		}
		address, _ := netip.ParseAddr(at.Hostname())
		if address.IsLoopback() || address.IsUnspecified() || isLocalName(at.Hostname()) {
			u.localPorts = append(u.localPorts, portOf(at))
		}
	}
	config.NoProxy = either("no_proxy")
	u.choose = config.ProxyFunc()
	return u
}

// portOf returns 0 for one that is out of range.
func portOf(u *url.URL) uint16 {
	usual := map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}
	port, err := strconv.ParseUint(cmp.Or(u.Port(), usual[u.Scheme]), 10, 16)
	if err != nil {
		return 0
	}
	return uint16(port)
}

// forScheme returns nil where the user goes direct.
func (u upstream) forScheme(scheme string, t target) *url.URL {
	if isLocalName(t.host) {
		return nil
	}
	at, _ := u.choose(&url.URL{Scheme: scheme, Host: t.String()}) // it fails only in a CGI script
	return at
}

func (u upstream) forTunnel(t target) *url.URL {
	if t.port == 80 {
		return u.forScheme("http", t)
	}
	return u.forScheme("https", t)
}

// tunnel reaches a target through a proxy, which also looks up its name.
func tunnel(ctx context.Context, at *url.URL, t target) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialPatience)
	defer cancel()
	if strings.HasPrefix(at.Scheme, "socks") {
		socks, err := proxy.FromURL(at, proxy.Direct)
		if err != nil {
			return nil, err
		}
		return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", t.String())
	}
	dial := new(net.Dialer).DialContext
	if at.Scheme == "https" {
		dial = new(tls.Dialer).DialContext
	}
	conn, err := dial(ctx, "tcp", target{at.Hostname(), portOf(at)}.String())
	if err != nil {
		return nil, err
	}
	if err := askForTunnel(conn, at.User, t); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func askForTunnel(conn net.Conn, user *url.Userinfo, t target) error {
	request := &http.Request{
		Method: http.MethodConnect, URL: &url.URL{Opaque: t.String()}, Host: t.String(), Header: http.Header{},
	}
	if user != nil {
		password, _ := user.Password()
		credentials := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		request.Header.Set("Proxy-Authorization", "Basic "+credentials)
	}
	_ = conn.SetDeadline(time.Now().Add(dialPatience))
	if err := request.Write(conn); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(byteByByte{conn}), request)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("your proxy answered %s", response.Status)
	}
	return conn.SetDeadline(time.Time{})
}

// byteByByte keeps a buffer from taking the first words of a server that speaks first.
type byteByByte struct{ from io.Reader }

func (b byteByByte) Read(p []byte) (int, error) { return b.from.Read(p[:min(len(p), 1)]) }
