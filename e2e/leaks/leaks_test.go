// Package leaks tests that secrets, prompts, replies and private files stay where they belong.
// Each thing that must not travel has the word Hush in it.
package leaks

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"proctor/e2e/rig"
	_ "proctor/internal/cli" // so that a change to the binary's code voids go test's cached pass
)

func TestMain(m *testing.M) { rig.Main(m) }

func shell(script string) string {
	argv, _ := json.Marshal([]string{"sh", "-c", script})
	return string(argv)
}

// project has one verifier and one agent, both scripts.
func project(t *testing.T, verifier, agent string) *rig.Project {
	t.Helper()
	t.Parallel()
	p := rig.New(t)
	p.Write(".proctor/workflow.yaml", "verifiers: [{id: tests, run: "+shell(verifier)+"}]\n")
	p.Write(".proctor/boundary.yaml", `agents: {dev: {write: ["**"], command: `+shell(agent)+"}}\n")
	p.Write(".gitignore", ".env*\n*.env\nprivate*\n")
	p.Commit()
	return p
}

func trail(p *rig.Project) string { return p.Sh(`cat "$PROCTOR_HOME"/projects/*/ledger/trail.jsonl`) }

func sealed(p *rig.Project) string {
	return trail(p) + p.Sh(`gzip -dc "$PROCTOR_HOME"/projects/*/ledger/blobs/*`)
}

// unpack prints the content of the bundles that its arguments name.
const unpack = `unpack() { for f; do d=$(mktemp -d "$HOME/b.XXXXXX"); tar xf "$f" -C "$d"; cat "$d"/*.json*; gzip -dc "$d"/blobs/*; done; }; `

func exported(p *rig.Project, args ...string) string {
	p.T.Helper()
	p.Run(append([]string{"ledger", "export", "--out", "../bundle"}, args...)...).Want(0)
	p.Run("ledger", "verify", "--bundle", "../bundle", "--key", strings.TrimSpace(p.Run("ledger", "key").Stdout)).Want(0)
	return p.Sh(unpack + "unpack ../bundle")
}

func hook(p *rig.Project, members string) {
	p.T.Helper()
	cmd := p.Command("adapter", "claude-code", "hook")
	cmd.Stdin = strings.NewReader(`{"session_id": "s", "cwd": "` + p.Dir + `", ` + members + `}`)
	if out, err := cmd.CombinedOutput(); err != nil {
		p.T.Fatalf("%v: %s", err, out)
	}
}

func hushed(t *testing.T, where, text string) {
	t.Helper()
	if found := regexp.MustCompile(`(?i).{0,60}hush\w*`).FindAllString(text, 8); found != nil {
		t.Errorf("%s holds %q", where, slices.Compact(found))
	}
}

func holds(t *testing.T, where, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%s lacks %q: %.3000s", where, want, text)
		}
	}
}
