package share

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/crypto/ssh"

	"proctor/e2e/rig"
)

// flaky serves a handler, or 503 while it is down.
func flaky(t *testing.T, h http.Handler) (address string, down *atomic.Bool, calls *atomic.Int32) {
	down, calls = new(atomic.Bool), new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1); down.Load() {
			http.Error(w, "down for now", http.StatusServiceUnavailable)
		} else {
			h.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, down, calls
}

func witnessKey(name string, public ed25519.PublicKey) string {
	data := append([]byte{4}, public...)
	id := sha256.Sum256(append([]byte(name+"\n"), data...))
	return fmt.Sprintf("%s+%x+%s", name, id[:4], base64.StdEncoding.EncodeToString(data))
}

// litewitness keeps its key in an ssh-agent, which is this test's own.
func litewitness(t *testing.T, p *rig.Project) (h http.Handler, key string) {
	public, private, _ := ed25519.GenerateKey(nil)
	dir := must(os.MkdirTemp("", "w")) // a socket's path must be short
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	socket := filepath.Join(dir, "s")
	start(t, p.Program("ssh-agent", "-D", "-a", socket))
	await(t, "unix", socket)
	p.With("SSH_AUTH_SOCK="+socket, "KEY="+string(pem.EncodeToMemory(must(ssh.MarshalPrivateKey(private, ""))))).Sh(`echo "$KEY" | ssh-add -q -`)
	address := serve(t, func(address string) *exec.Cmd {
		return p.Program("litewitness", "-db", "../witness.db", "-name", "witness.test", "-ssh-agent", socket, "-listen", address, "-key", ssh.FingerprintSHA256(must(ssh.NewPublicKey(public))))
	})
	return httputil.NewSingleHostReverseProxy(must(url.Parse(address))), witnessKey("witness.test", public)
}

// register does what the message of a refused first try asks for.
func register(p *rig.Project) {
	said := p.Run("ledger", "witness").Want(1, "does not know this log").Stdout
	found := regexp.MustCompile(`origin (\S+) with the key (\S+)`).FindStringSubmatch(said)
	p.With("ORIGIN="+found[1], "KEY="+found[2]).Sh(`witnessctl add-log -db ../witness.db -origin "$ORIGIN"; witnessctl add-key -db ../witness.db -origin "$ORIGIN" -key "$KEY"`)
}

func TestAWitnessCosignsMakesUpAnOutageAndSeesARollback(t *testing.T) {
	need(t, "litewitness", "ssh-agent")
	p, _ := audited(t)
	witness, key := litewitness(t, p)
	address, down, calls := flaky(t, witness)
	p.Write(contractFile, gateContract+fmt.Sprintf("ledger: {witnesses: [{url: %s, key: %s}]}", address, key))
	register(p)
	audit(p, 0, "february")
	p.Run("ledger", "witness").Want(0, "vouched for")
	equal(t, "calls, with nothing new for the last", calls.Load(), 2)
	p.Sh(`cp -a "$PROCTOR_HOME" ../copy`)

	down.Store(true)
	p.Run("ci").Want(0, "did not vouch", "503")
	p.Run("status").Want(0, "failed at the last try")
	p.Run("ledger", "export", "--out", "../early").Want(0)
	p.Run("ledger", "verify", "--bundle", "../early", "--key", keyOf(p), "--witness", key).Want(4, "the witness that you named")
	down.Store(false)
	p.Run("ledger", "export", "--out", "../all").Want(0)
	p.Run("ledger", "log", "--type", "ledger.vouch").Want(0, "ledger.vouch-missed")
	p.Run("status").Want(0).Lacks("failed at")
	equal(t, "cosignatures", len(check(p, "../all", keyOf(p), "--witness", key).Vouched), 2)
	p.Run("ledger", "verify", "--bundle", "../all", "--key", keyOf(p), "--witness", key).Want(0, "says the witness")
	p.Run("ledger", "verify", "--bundle", "../all", "--key", keyOf(p), "--witness", witnessKey("witness.test", make([]byte, 32))).Want(4)
	equal(t, "the stranger's verdict", p.Program(rig.Tool(t, "proctor/e2e/share/stranger"), "../all", keyOf(p)).Run(), nil)

	// The key's holder goes back to the copy: first it is too short, and then it is another history.
	back := p.With("PROCTOR_HOME=" + p.Path("../copy"))
	back.Run("ledger", "verify").Want(0)
	back.Run("ci").Want(4, "rolled back or forked", "and this ledger has")
	for range 5 {
		back.Run("verify").Want(0)
	}
	back.Run("ledger", "witness").Want(4, "other entries than")
	back.Human("y", "ledger", "key", "--rotate").Want(0)
	register(back)
	back.Run("ledger", "witness").Want(0)
}

// authority wraps `openssl ts`, and returns its root certificate's file.
func authority(p *rig.Project, name string) (h http.Handler, root string) {
	ca := p.At("../" + name)
	ca.Write("tsa.cnf", "[tsa]\ndefault_tsa=t\n[t]\nserial=serial\nsigner_cert=tsa.pem\nsigner_key=tsa.key\nsigner_digest=sha256\ndefault_policy=1.2.3\ndigests=sha256\ness_cert_id_alg=sha256\n")
	ca.Sh(`new="openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
		$new -subj /CN=root -keyout ca.key -out ca.pem
		$new -subj /CN=tsa -keyout tsa.key -out tsa.pem -CA ca.pem -CAkey ca.key -addext extendedKeyUsage=critical,timeStamping -addext basicConstraints=CA:false
		echo 01 >serial`)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cmd := ca.Program("openssl", "ts", "-reply", "-config", "tsa.cnf", "-queryfile", "/dev/stdin")
		cmd.Stdin, cmd.Stdout = r.Body, w
		_ = cmd.Run() // proctor finds the answer wanting
	}), ca.Path("ca.pem")
}

func TestAnAuthorityStampsWhatOpenSSLVerifies(t *testing.T) {
	need(t, "openssl")
	p, _ := audited(t)
	stamper, root := authority(p, "ours")
	_, otherRoot := authority(p, "theirs")
	address, down, _ := flaky(t, stamper)
	contract := func(root string) string {
		return fmt.Sprintf("ledger: {timestamps: [{url: %s, root: %q}]}", address, p.Read(root))
	}
	p.Write(contractFile, contract(root))
	down.Store(true)
	audit(p, 0, "february")
	down.Store(false)
	audit(p, 0, "march")
	audit(p, 0, "april")
	p.Run("ledger", "export", "february", "--out", "../one").Want(0)
	equal(t, "timestamps", len(check(p, "../one", keyOf(p), "--timestamp-root", root).Vouched), 1)
	p.Run("ledger", "verify", "--bundle", "../one", "--key", keyOf(p), "--timestamp-root", otherRoot).Want(4)
	p.With("ROOT=" + root).Sh(`cd ..; tar -xf one; openssl ts -verify -data vouchers/1.checkpoint -in vouchers/1.tsr -CAfile "$ROOT"`)
	p.Run("report", "--format", "html").Want(0, "The timestamp "+address+" vouched for").Lacks(`id="gate"`)

	p.Write(contractFile, contract(otherRoot))
	p.Run("audit", "run", "--revision", "may").Want(0, "nobody vouched")
	p.Human("y", "approve", "contract").Want(0)
	p.Run("ledger", "witness").Want(1, "does not verify")
}

func TestAPartysAnswerIsNeverTakenOnTrust(t *testing.T) {
	p, _ := audited(t)
	p.Write(contractFile, gateContract)
	p.Run("ledger", "witness").Want(3, "names nobody")
	address, _, _ := flaky(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "— witness.test %s\n", strings.Repeat("A", 104))
	}))
	p.Write(contractFile, gateContract+fmt.Sprintf("ledger: {witnesses: [{url: %s, key: %s}]}", address, witnessKey("witness.test", make([]byte, 32))))
	p.Human("y", "approve", "contract").Want(0)
	p.Run("ci").Want(0, "no cosignature")
	p.Write(contractFile, "ledger: {name: A b, keys: [x], remote: 'https://u:p@git.invalid/r', witnesses: [{url: 'ftp://x', key: y}], timestamps: [{url: 'http://tsa.invalid', root: z}]}")
	p.Run("ledger", "witness").Want(3, "5 faults")
}
