//go:build linux

// Package speed sets proctor beside its peers: whole processes, taken in turn, as medians. Run it with .ci/speed.
package speed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"proctor/e2e/rig"
	"proctor/internal/ledger"
)

func TestMain(m *testing.M) { rig.Main(m) }

const contractFile = ".proctor/workflow.yaml"

// tapContract has the checks that init would give a runner with a report.
const tapContract = `verifiers: [{id: tests, run: [sh, -c, 'echo 1..1; echo ok 1 - it'], reports: [{kind: tap, from: stdout}]}]
integrity: {census: block, guarded_files: block, replay: block, ratchets: report}
`

// The tree is four copies of Go's src and one of src/cmd.
func BenchmarkATreeOf50000Files(b *testing.B) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	p := rig.New(b).With("SRC=" + filepath.Join(strings.TrimSpace(string(goroot)), "src"))
	p.Write(contractFile, tapContract)
	p.Sh(`for copy in a b c d; do cp -rL "$SRC" $copy; done; cp -rL "$SRC/cmd" e; chmod -R u+w .; git init -q -b main; git config gc.auto 0; git config maintenance.auto false`)
	p.Commit()
	p.Run("ci").Want(0)
	time.Sleep(2 * time.Second) // neither tool trusts the metadata of a file that is newer
	p.Sh("git status --porcelain; sync")
	b.Log("files:", p.Sh("git ls-files | wc -l"))

	b.Run("status beside git status", func(b *testing.B) {
		rig.Race(b, func() *exec.Cmd { return p.Command("status") }, func() *exec.Cmd { return p.Program("git", "status", "--porcelain") })
	})
	b.Run("hashing beside git add and write-tree", func(b *testing.B) {
		rig.Race(b, func() *exec.Cmd { return p.Command("ci", "--skip-verify") }, func() *exec.Cmd {
			return p.With("GIT_INDEX_FILE="+filepath.Join(b.TempDir(), "index")).Program("sh", "-c", "git add -A && git write-tree")
		})
	})
}

// withEntries returns a project whose ledger has that many verifiers' runs, after a green one of its own.
func withEntries(b *testing.B, n int) (p *rig.Project, trail string) {
	p = rig.New(b)
	p.Write(contractFile, tapContract)
	p.Write(".proctor/boundary.yaml", "agents: {dev: {write: [src]}}")
	p.Commit()
	p.Run("ci").Want(0)
	var place struct{ Path, Project string }
	p.Run("ledger", "path", "--json").Want(0).JSON(&place)
	l := ledger.Open(ledger.Options{Home: p.Home, Project: place.Project, Actor: "cli"})
	var run ledger.Entry
	err := l.Scan("verifier.run", func(e ledger.Entry) error { run = e; return nil })
	batch := make([]ledger.Record, min(n, 1000))
	for i := range batch {
		batch[i] = ledger.Record{Type: run.Type, Body: run.Body, Blobs: run.Blobs}
	}
	for done := 0; done < n && err == nil; done += len(batch) {
		_, err = l.Append(batch...)
	}
	if err != nil {
		b.Fatal(err)
	}
	p.Run("ci").Want(0)
	return p, filepath.Join(place.Path, "trail.jsonl")
}

func BenchmarkAMillionEntries(b *testing.B) {
	long, trail := withEntries(b, 1_000_000)
	short, _ := withEntries(b, 100)
	for name, command := range map[string]func(*rig.Project) *exec.Cmd{
		"status": func(p *rig.Project) *exec.Cmd { return p.Command("status") },
		"append": func(p *rig.Project) *exec.Cmd { return p.Command("ci", "--skip-verify") },
		"hook": func(p *rig.Project) *exec.Cmd {
			cmd := p.Command("adapter", "claude-code", "hook")
			cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": %q, "tool_name": "Write", "tool_input": {"file_path": "src/a"}}`, p.Dir))
			return cmd
		},
	} {
		b.Run(name+" beside 100 entries", func(b *testing.B) {
			rig.Race(b, func() *exec.Cmd { return command(long) }, func() *exec.Cmd { return command(short) })
		})
	}
	b.Run("verify beside sha256sum", func(b *testing.B) {
		rig.Race(b, func() *exec.Cmd { return long.Command("ledger", "verify") }, func() *exec.Cmd { return long.Program("sha256sum", trail) })
	})
}

// Each batch of 100 is on the disk, with its anchor, before the next begins.
func BenchmarkDurableAppends(b *testing.B) {
	const size = 100
	l := ledger.Open(ledger.Options{Home: b.TempDir(), Project: "p"})
	raw, err := os.Create(filepath.Join(b.TempDir(), "raw"))
	batch := make([]ledger.Record, size)
	for i := range batch {
		batch[i] = ledger.Record{Type: "test.note", Body: strings.Repeat("word ", 120)}
	}
	var ours, theirs time.Duration
	for b.Loop() && err == nil {
		began := time.Now()
		_, err = l.Append(batch...)
		ours, began = ours+time.Since(began), time.Now()
		if _, writeErr := raw.WriteString("a line\n"); writeErr != nil || raw.Sync() != nil {
			b.Fatal("cannot write a plain file")
		}
		theirs += time.Since(began)
	}
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(b.N*size)/ours.Seconds(), "entries/s")
	b.ReportMetric(float64(b.N)/theirs.Seconds(), "raw-syncs/s")
}
