// Package agents tests hooks, MCP and the memory through the real binary, with the payloads that clients send.
// Package clients has the real clients.
package agents

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"proctor/e2e/rig"
	_ "proctor/internal/cli" // so that a change to the binary's code voids go test's cached pass
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	contractFile = ".proctor/workflow.yaml"
	boundaryFile = ".proctor/boundary.yaml"
	// Each line of src/results is a TAP point.
	contract = `verifiers:
  - {id: tests, watch: [src], run: [sh, -c, "echo 1..$(wc -l <src/results); cat src/results; ! grep -q not src/results"], reports: [{kind: tap, from: stdout}]}
  - {id: docs, watch: [README.md], run: [cat, README.md]}
`
	green = "ok - a\nok - b\n"
	red   = "ok - a\nnot ok - b\n"
)

func project(t *testing.T) *rig.Project {
	t.Helper()
	t.Parallel()
	p := rig.New(t)
	p.Write(contractFile, contract)
	p.Write(boundaryFile, "agents: {dev: {write: ['src/**', '*.md', .git], deny: ['**/*_test.go'], outside: {write: [~/notes]}}}")
	p.Write("src/results", green)
	p.Write("src/a_test.go", "")
	p.Write("Makefile", "")
	p.Write("README.md", "")
	p.Commit()
	return p
}

type fields map[string]any

// An answer is what a hook said.
type answer struct {
	code                            int
	stdout, stderr                  string
	Decision, Reason, SystemMessage string
	HookSpecificOutput              struct{ HookEventName, PermissionDecision, PermissionDecisionReason, AdditionalContext string }
}

func payload(p *rig.Project, event string, more fields) string {
	all := fields{"hook_event_name": event, "session_id": "one", "cwd": p.Dir}
	for key, value := range more {
		all[key] = value
	}
	text, _ := json.Marshal(all)
	return string(text)
}

func send(p *rig.Project, text string, args ...string) (a answer) {
	p.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd := p.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(text), &stdout, &stderr
	_ = cmd.Run()
	a.code, a.stdout, a.stderr = cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()
	if err := json.Unmarshal(stdout.Bytes(), &a); err != nil && a.stdout != "" {
		p.T.Fatalf("%v: %s", err, a.stdout)
	}
	return a
}

// claude sends an event as Claude Code does, and requires exit 0.
func claude(p *rig.Project, event string, more fields, flags ...string) answer {
	p.T.Helper()
	a := send(p, payload(p, event, more), append([]string{"adapter", "claude-code", "hook"}, flags...)...)
	if a.code != 0 || a.stderr != "" {
		p.T.Fatalf("%s: exit %d: %s", event, a.code, a.stderr)
	}
	return a
}

func bash(command string) fields {
	return fields{"tool_name": "Bash", "tool_input": fields{"command": command}}
}
func write(file string) fields {
	return fields{"tool_name": "Write", "tool_input": fields{"file_path": file, "content": "x"}}
}

func holds(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, part := range wanted {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == negated {
			t.Fatalf("wanted %q in:\n%s", part, text)
		}
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

func trail(p *rig.Project, prefix string) string {
	p.T.Helper()
	return p.Run("ledger", "log", "--json", "--n", "0", "--type", prefix).Want(0).Stdout
}
