//go:build linux

package confinement

import (
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
)

// A site is a web server on loopback. Names under .localhost lead there with no name server.
type site struct {
	port   string
	visits atomic.Int32
}

func (w *world) site() *site {
	s := new(site)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "the page")
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.visits.Add(1)
		}
	}
	server.Start()
	w.t.Cleanup(server.Close)
	_, s.port, _ = net.SplitHostPort(server.Listener.Addr().String())
	return s
}

func (w *world) mayReach(list string) {
	w.put(boundaryFile, `agents: {dev: {write: ["**"], network: `+list+`}}`)
}

// triesHosts reaches two listed names and a server of its own, and then tries what is not listed.
func triesHosts(listed, other *site) string {
	return strings.NewReplacer("LISTED", listed.port, "OTHER", other.port).Replace(`
		"$TRY" ask API.localhost.:LISTED; "$TRY" ask a.b.wild.localhost.:LISTED
		"$TRY" echo tcp 127.0.0.1:0; "$TRY" echo tcp :0; (cd "$TMPDIR"; "$TRY" echo unix s)
		for host in data.localhost.:OTHER api.localhost.:OTHER 127.0.0.1:OTHER 0.0.0.0:OTHER; do
			if "$TRY" ask $host; then exit 9; fi
		done`)
}

func TestAnAgentReachesOnlyItsHosts(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		listed, other := w.site(), w.site()
		w.mayReach(`["api.localhost:` + listed.port + `", "*.wild.localhost"]`)
		refused := []string{"data.localhost", "api.localhost:" + other.port, "127.0.0.1:" + other.port}
		r := w.Run("exec", "--", "sh", "-ec", triesHosts(listed, other))
		r.Want(0, "the page", "agent dev was refused").Want(0, refused...)
		equal(t, "visits to the listed site", listed.visits.Load(), 2)
		equal(t, "visits to the other", other.visits.Load(), 0)
		sealed := fmt.Sprintf("%s", w.execs()[0].Refused)
		for _, host := range refused {
			event := `{"path":"` + host + `","act":"connect","rule":"host"}`
			equal(t, host+" is sealed", strings.Contains(sealed, event), true)
		}
		w.Run("boundary", "list").Want(0, "*.wild.localhost")
	}, brokered...)
}

func TestAVerifierReachesOnlyItsHosts(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		listed, other := w.site(), w.site()
		w.verifies(`touch made; chmod 600 made`+triesHosts(listed, other),
			`network: ["api.localhost:`+listed.port+`", "*.wild.localhost"]`)
		w.Run("verify").Want(0, "the page", "it was refused data.localhost")
		equal(t, "visits to the other site", other.visits.Load(), 0)
		sealed := string(w.sealed("verifier.run")[0].Body)
		equal(t, "the refusal is sealed", strings.Contains(sealed, `"refused_hosts":["data.localhost",`), true)
	}, brokered...)
}

func TestAListOfHostsIsRefusedWhereItCantHold(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.mayReach("[api.localhost]")
		w.verifies("true", "network: [api.localhost]")
		w.Run("exec", "--", "touch", "started").Want(3, "agent dev", "can't enforce", "network: true or false")
		w.Run("verify").Want(3, "verifier tests", "can't enforce")
		w.Run("doctor").Want(1, "can't enforce").Lacks("api.localhost")
		w.lacks("started")
	}, "landlock-unbrokered", "degraded")
}

func TestAListOfHostsIsRefusedWhereSocketsCantBeBorrowed(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.mayReach("[api.localhost]")
		w.Without("namespaces,pidfd").Run("exec", "--", "true").Want(3, "--cap-add SYS_PTRACE")
	}, "landlock")
}

func TestAListOfHostsThatMakesNoSense(t *testing.T) {
	t.Parallel()
	w := newWorld(t, setting{})
	w.mayReach(`[ok.localhost, "https://api.localhost/v1"]`)
	w.Run("exec", "--", "true").Want(3, "boundary.yaml:1", "is no host", "no scheme")
	w.mayReach("api.localhost")
	w.Run("exec", "--", "true").Want(3, "not boolean or array")
	w.mayReach("true")
	w.verifies("true", `network: ["*"]`, "confine: false")
	w.Run("verify").Want(3, "network: true", "only the sandbox can")
}

// The user's proxy stands for the internet: it leads every name to one server, whose certificate is for example.com.
func TestOrdinaryClientsReachAListedHost(t *testing.T) {
	const address = "https://example.com/"
	clients := map[string][]string{
		"curl":    {"-fsS", address},
		"python3": {"-c", "import urllib.request as r; print(r.urlopen('" + address + "').read())"},
		"node":    {"-e", "fetch('" + address + "').then(r => r.text()).then(console.log)"},
	}
	t.Parallel()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "the page")
	}))
	t.Cleanup(server.Close)
	proxy := httptest.NewServer(tunnelTo(server.Listener.Addr().String()))
	t.Cleanup(proxy.Close)
	for name, args := range clients {
		for _, mode := range brokered {
			t.Run(name+"/"+mode, func(t *testing.T) {
				if _, err := exec.LookPath(name); err != nil {
					t.Skip("needs " + name)
				}
				w := newWorld(t, setting{mode: mode})
				w.mayReach("[example.com]")
				ca := w.Path("ca.pem")
				w.put(ca, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
				p := w.With("HTTPS_PROXY="+proxy.URL, "SSL_CERT_FILE="+ca, "CURL_CA_BUNDLE="+ca,
					"NODE_EXTRA_CA_CERTS="+ca)
				p.Run(append([]string{"exec", "--", name}, args...)...).Want(0, "the page").Lacks("was refused")
			})
		}
	}
}

func tunnelTo(address string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		inner, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer inner.Close()
		outer, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		defer outer.Close()
		fmt.Fprint(inner, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(inner, outer) }()
		_, _ = io.Copy(outer, inner)
	}
}
