// Package e2e tests proctor as its users run it: the real binary, real git and
// real servers on the loopback interface.
package e2e

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proctor/e2e/rig"
	_ "proctor/internal/cli" // so that a change to the binary's code voids go test's cached pass
)

func TestMain(m *testing.M) { rig.Main(m) }

const contractFile = ".proctor/workflow.yaml"

// gated returns a committed project with a contract and one source file.
func gated(t *testing.T, contract string) *rig.Project {
	t.Helper()
	t.Parallel()
	return gatedNow(t, contract)
}

// gatedNow is gated for a test that makes several projects.
func gatedNow(t *testing.T, contract string) *rig.Project {
	t.Helper()
	p := rig.New(t)
	p.Write(contractFile, contract)
	p.Write("src/answer", "42")
	p.Commit()
	return p
}

// answerContract is green while src/answer holds 42.
const answerContract = `verifiers:
  - id: tests
    run: [grep, -qx, "42", src/answer]
gate:
  checks:
    - {kind: verifier-status, verifier: tests}
`

// script is a contract whose one verifier is a shell script; extra lines belong to the verifier.
func script(text string, extra ...string) string {
	quoted, _ := json.Marshal(text)
	return "verifiers:\n  - id: tests\n    run: [sh, -c, " + string(quoted) + "]\n    " + strings.Join(extra, "\n    ") + "\n"
}

// unconfined is a line for a verifier that must act on the project itself, or see the machine's process ids.
const unconfined = "confine: false"

// withNotes gives verifiers a folder that outlasts their runs: ../notes, which is ~/notes too.
func withNotes(p *rig.Project) *rig.Project {
	p.Sh("mkdir ../notes; ln -s ../notes ~/notes")
	return p
}

const notes = "outside: {write: [~/notes]}"

type entry struct {
	Seq                         int
	Type, Actor, Trust, Sandbox string
	Body                        json.RawMessage
}

func trailPath(p *rig.Project) string {
	p.T.Helper()
	return filepath.Join(strings.TrimSpace(p.Run("ledger", "path").Want(0).Stdout), "trail.jsonl")
}

// sealed reads the trail's entries of one type, as jq would.
func sealed(p *rig.Project, entryType string) (entries []entry) {
	p.T.Helper()
	data, _ := os.ReadFile(trailPath(p))
	for line := range strings.Lines(string(data)) {
		var e entry
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			p.T.Fatal(err)
		}
		if e.Type == entryType {
			entries = append(entries, e)
		}
	}
	return entries
}

// stored returns all that is in proctor's home, with blobs unpacked.
func stored(p *rig.Project) string {
	p.T.Helper()
	var all strings.Builder
	err := filepath.WalkDir(p.Home, func(path string, d fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".gz") {
			all.WriteString(p.With("BLOB=" + path).Sh(`gzip -dc "$BLOB"`))
		} else if err == nil && d.Type().IsRegular() {
			all.WriteString(p.Read(path))
		}
		return err
	})
	if err != nil {
		p.T.Fatal(err)
	}
	return all.String()
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}
