//go:build linux

// Package faults breaks the ledger's writes in every way that a machine can. Whatever happens,
// no acknowledged entry may be lost, and nothing may be taken for tampering.
package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"proctor/e2e/rig"
	_ "proctor/internal/cli" // so that a change to the binary's code voids go test's cached pass
	"proctor/internal/ledger"
)

func TestMain(m *testing.M) { rig.Main(m) }

var all = flag.Bool("all", false, "fail every call, not every tenth, and kill the binary 1,000 times, not 40")

func someOrAll(some, full int) int {
	if *all {
		return full
	}
	return some
}

// requireSound also requires that the ledger takes another entry.
func requireSound(t *testing.T, what, home string, acknowledged []string) {
	t.Helper()
	l := ledger.Open(ledger.Options{Home: home, Project: "p"})
	_, err := l.Verify()
	if err == nil {
		_, err = l.Append(ledger.Record{Type: "test.later"})
	}
	if err == nil {
		_, err = l.Verify()
	}
	var found []string
	if err == nil {
		err = l.Scan("test.note", func(e ledger.Entry) error {
			found = append(found, strings.Trim(string(e.Body), `"`))
			return nil
		})
	}
	if err != nil || slices.ContainsFunc(acknowledged, func(n string) bool { return !slices.Contains(found, n) }) {
		t.Fatalf("%s: %v; %q were acknowledged, and it has %q", what, err, acknowledged, found)
	}
}

// traced runs the writer under strace, and returns the trace and what was acknowledged.
func traced(t *testing.T, home string, options ...string) (trace string, acknowledged []string) {
	t.Helper()
	if os.Getenv("PROCTOR_TEST_STACKS") != "1" {
		t.Skip("needs strace: run .ci/toolchains and set PROCTOR_TEST_STACKS=1")
	}
	p := rig.New(t)
	out, _ := p.Program("timeout", slices.Concat([]string{"-s", "KILL", "60", "strace", "-o", "trace"}, options, []string{rig.Tool(t, "proctor/e2e/faults/writer"), home, "1", "2"})...).Output() // it may fail
	return p.Read("trace"), strings.Fields(string(out))
}

func TestEachFileOperationFailsInTurn(t *testing.T) {
	t.Parallel()
	t.Run("a new ledger", func(t *testing.T) { failEachCall(t, func() string { return filepath.Join(t.TempDir(), "home") }) })
	t.Run("after a crash", func(t *testing.T) {
		failEachCall(t, func() string {
			l := ledger.Open(ledger.Options{Home: filepath.Join(t.TempDir(), "home"), Project: "p"})
			if _, err := l.Append(ledger.Record{Type: "test.earlier"}); err != nil {
				t.Fatal(err)
			}
			rig.New(t).With("TRAIL=" + l.Dir() + "/trail.jsonl").Sh(`printf '{"seq":4,"ti' >>"$TRAIL"`)
			return l.Home
		})
	})
}

func TestAHomeNeedsNoHardLinks(t *testing.T) {
	t.Parallel()
	home := filepath.Join(t.TempDir(), "home")
	trace, acknowledged := traced(t, home, "-e", "trace=linkat", "-e", "inject=linkat:error=EPERM")
	if requireSound(t, "with no links", home, acknowledged); len(acknowledged) != 2 || !strings.Contains(trace, "INJECTED") {
		t.Errorf("%q were acknowledged:\n%s", acknowledged, trace)
	}
}

func failEachCall(t *testing.T, newHome func() string) {
	const calls = "openat,write,pwrite64,fsync,fchmod,renameat,linkat,unlinkat,mkdirat,flock,close,read,pread64,newfstatat,ftruncate"
	home, counts, seen, failed := newHome(), map[string]int{}, 0, 0
	clean, _ := traced(t, home, "-y", "-e", "trace="+calls)
	for line := range strings.Lines(clean) {
		call, _, _ := strings.Cut(line, "(")
		if counts[call]++; !strings.Contains(line, home) {
			continue // the runtime's own
		} else if seen++; seen%someOrAll(10, 1) != 0 {
			continue
		}
		// A call that only looks fails once. Any other also goes on failing.
		for _, lasting := range map[bool][]string{true: {""}, false: {"", "+"}}[call == "read" || call == "pread64" || call == "close" || call == "newfstatat"] {
			home, what := newHome(), fmt.Sprintf("inject=%s:error=EIO:when=%d%s", call, counts[call], lasting)
			trace, acknowledged := traced(t, home, "-e", "trace="+call, "-e", what)
			failed += min(strings.Count(trace, "INJECTED"), 1)
			requireSound(t, what, home, acknowledged)
		}
	}
	if t.Logf("%d failures", failed); failed < someOrAll(10, 100) {
		t.Error("too few calls were failed; see whether the writer has left its thread")
	}
}

func gated(t *testing.T) *rig.Project {
	t.Parallel()
	p := rig.New(t)
	p.Write(".proctor/workflow.yaml", `verifiers: [{id: tests, run: [head, -c, "3000", /dev/urandom]}]`)
	return p
}

func requireEntries(p *rig.Project, printed []string) {
	p.T.Helper()
	p.Run("ledger", "verify").Want(0)
	log := p.Run("ledger", "log", "--json", "--n", "0").Want(0).Stdout
	for _, out := range printed {
		_, rest, _ := strings.Cut(out, `"event_id": "`)
		if _, evidence, ok := strings.Cut(out, `"evidence_id": "`); ok {
			rest = evidence
		}
		if len(rest) < 71 || !strings.Contains(log, `"hash": "`+rest[:71]) {
			p.T.Fatalf("the ledger lacks what was acknowledged: %s", out)
		}
	}
}

// Every 50th run has a new home, so that first writes are hit too.
func TestTheBinaryIsKilledAtRandomMoments(t *testing.T) {
	first, random := gated(t), rand.New(rand.NewPCG(10, 10))
	rig.Binary(t)
	for killed := 0; killed < someOrAll(40, 1000); {
		p, began := first.With("PROCTOR_HOME="+t.TempDir()+"/home"), time.Now()
		first.Run("ci").Want(0)
		whole, printed := time.Since(began), []string{}
		for range 50 {
			var out strings.Builder
			cmd := p.Command("ci", "--json")
			if cmd.Stdout = &out; cmd.Start() != nil {
				t.Fatal("cannot start proctor")
			}
			timer := time.AfterFunc(time.Duration(random.Float64()*1.1*float64(whole)), func() { _ = cmd.Process.Kill() })
			_, _ = cmd.Wait(), timer.Stop()
			switch code := cmd.ProcessState.ExitCode(); code {
			case -1:
				killed++
			case 0:
				printed = append(printed, out.String())
			default:
				t.Fatalf("after %d kills, exit %d: %s", killed, code, &out)
			}
		}
		requireEntries(p, append(printed, p.Run("ci", "--json").Want(0).Stdout))
	}
}

func Test32WritersAtOnce(t *testing.T) {
	p := gated(t)
	var writers sync.WaitGroup
	results := make([]rig.Result, 32)
	for i := range results {
		writers.Go(func() { results[i] = p.Run("ci", "--json") })
	}
	writers.Wait()
	var printed []string
	for _, result := range results {
		printed = append(printed, result.Want(0).Stdout)
	}
	requireEntries(p, printed)
}

// The home is on a small tmpfs, which gets one more free page at a time.
func TestTheDiskFillsAtEachPage(t *testing.T) {
	p := gated(t).With("PROCTOR=" + rig.Binary(t))
	p.Write(".proctor/workflow.yaml", `verifiers: [{id: tests, confine: false, run: [head, -c, "9000", /dev/urandom]}]`)
	if p.Program("unshare", "-Urm", "mount", "-t", "tmpfs", "none", p.Dir).Run() != nil {
		t.Skip("needs a user namespace, to mount a small disk in")
	}
	out, err := p.Program("unshare", "-Urm", "sh", "-c", `mkdir ../disk; mount -t tmpfs -o size=1m none ../disk; export PROCTOR_HOME=$PWD/../disk/home
		for pages in $(seq 0 16); do
			cat /dev/zero >../disk/ballast 2>/dev/null; truncate -s -$((pages * 4096)) ../disk/ballast
			"$PROCTOR" ci --json >../said-$pages 2>&1; echo $?
			rm ../disk/ballast
		done
		cp -a ../disk/home ../state`).Output()
	codes := strings.Fields(string(out))
	if err != nil || codes[0] != "1" || codes[16] != "0" {
		t.Fatalf("%v: %q", err, codes)
	}
	var printed []string
	for pages, code := range codes {
		if said := p.Read(fmt.Sprint("../said-", pages)); code == "0" {
			printed = append(printed, said)
		} else if code != "1" || !strings.Contains(said, "no space left") {
			t.Errorf("with %d pages free, exit %s: %s", pages, code, said)
		}
	}
	requireEntries(p, printed)
}
