package clients

import (
	"bufio"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

type codexHook struct{ Key, CurrentHash, TrustStatus string }

// codexHooks asks Codex what it makes of the project's hooks.
func codexHooks(p *rig.Project) []codexHook {
	p.T.Helper()
	server := p.Program("timeout", "-k", "5", "120", "codex", "app-server")
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		p.T.Fatal(err)
	}
	defer func() { _, _ = in.Close(), server.Wait() }()
	fmt.Fprintln(in, text(object{"id": 1, "method": "initialize", "params": object{"clientInfo": object{"name": "test", "version": "1"}}}))
	for lines := bufio.NewScanner(out); lines.Scan(); {
		var reply struct {
			ID     int
			Result struct{ Data []struct{ Hooks []codexHook } }
		}
		switch _ = json.Unmarshal(lines.Bytes(), &reply); {
		case reply.ID == 1:
			fmt.Fprintln(in, text(object{"method": "initialized"}))
			fmt.Fprintln(in, text(object{"id": 2, "method": "hooks/list", "params": object{"cwds": []string{p.Dir}}}))
		case reply.ID == 2 && len(reply.Result.Data) == 1 && len(reply.Result.Data[0].Hooks) > 0:
			return reply.Result.Data[0].Hooks
		case reply.ID == 2:
			p.T.Fatalf("Codex lists no hook: %s", lines.Bytes())
		}
	}
	p.T.Fatal("Codex did not answer")
	return nil
}

func approveInCodex(p *rig.Project) {
	p.T.Helper()
	const file = "../user/.codex/config.toml"
	settings, _, _ := strings.Cut(p.Read(file), "[hooks.state.")
	for _, h := range codexHooks(p) {
		settings += fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = %q\n", h.Key, h.CurrentHash)
	}
	p.Write(file, settings)
}

// statusAgreesWithCodex checks both against what is expected.
func statusAgreesWithCodex(p *rig.Project, approved bool) {
	p.T.Helper()
	hooks := codexHooks(p)
	if slices.ContainsFunc(hooks, func(h codexHook) bool { return h.TrustStatus != "trusted" }) == approved {
		p.T.Fatalf("Codex has %+v", hooks)
	} else if status := p.Run("adapter", "codex", "status"); approved {
		status.Want(0)
	} else {
		status.Want(1, "unapproved")
	}
}

func TestStatusKnowsWhichHooksCodexHasApproved(t *testing.T) {
	p := project(t)
	m := newModel(t, []step{{}})
	p = codex.hooked(p, m.url)
	statusAgreesWithCodex(p, false)
	approveInCodex(p)
	statusAgreesWithCodex(p, true)
	if out, err := p.Program("timeout", "-k", "5", "400", "codex", "exec", "--json", "Do the errand").CombinedOutput(); err != nil || len(m.requests) != 1 {
		t.Fatalf("%v\n%s", err, out)
	}
	holds(t, "the request", m.requests[0], "pineapple")

	for _, edit := range [][2]string{
		{`"timeout": 330`, `"timeout": 331`},
		{`"timeout": 331`, `"timeout": 331, "statusMessage": "Judging <the> gate"`},
		{`"PreToolUse": [` + "\n      {", `"PreToolUse": [{"matcher": "*", `},
	} {
		p.Replace(".codex/hooks.json", edit[0], edit[1])
		statusAgreesWithCodex(p, false)
		approveInCodex(p)
		statusAgreesWithCodex(p, true)
	}
	p.Sh(`sed -i 's/^      {$/{"matcher": "*",/' .codex/hooks.json`)
	approveInCodex(p)
	statusAgreesWithCodex(p, true)
}

func TestStatusKnowsWhichHooksCodexHasApprovedInAWorktree(t *testing.T) {
	p := codex.hooked(project(t), newModel(t, nil).url)
	p.Sh("git worktree add -q ../second")
	p = p.At(p.Path("../second"))
	statusAgreesWithCodex(p, false)
	approveInCodex(p)
	statusAgreesWithCodex(p, true)
	p.Sh(`rm "../my project/.codex/hooks.json"`)
	p.Run("adapter", "codex", "status").Want(1, "main checkout")
}
