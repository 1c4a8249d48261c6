// Package clients runs real coding agents, with proctor's hooks, against a scripted model on loopback.
// Each gets an empty environment, a fresh home and a made-up key. PROCTOR_TEST_CLIENTS names the
// folder into which .ci/toolchains installed them.
package clients

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proctor/e2e/rig"
	_ "proctor/internal/cli" // so that a change to the binary's code voids go test's cached pass
)

func TestMain(m *testing.M) { rig.Main(m) }

func project(t *testing.T) *rig.Project {
	t.Helper()
	if os.Getenv("PROCTOR_TEST_CLIENTS") == "" {
		t.Skip("needs real clients: run .ci/toolchains DIR and set PROCTOR_TEST_CLIENTS=DIR/clients")
	}
	t.Parallel()
	p := rig.New(t)
	p.Write(".proctor/workflow.yaml", `verifiers: [{id: tests, run: [sh, -c, 'echo 1..1; grep -qx 42 src/answer || { echo not ok - the-answer-test; exit 1; }; echo ok'], reports: [{kind: tap, from: stdout}]}]`)
	p.Write(".proctor/boundary.yaml", "agents: {dev: {write: [src, .git], network: true}}")
	p.Write("src/answer", "42\n")
	p.Human("", "remember", "The deploy word is pineapple").Want(0)
	return p
}

// place returns the project with the client ready to run against a model.
func (c client) place(p *rig.Project, url string) *rig.Project {
	p.Write("../tmp/.keep", "")
	path := strings.Join([]string{filepath.Dir(rig.Binary(p.T)), filepath.Join(os.Getenv("PROCTOR_TEST_CLIENTS"), "node_modules", c.bin), os.Getenv("PATH")}, ":")
	return p.With(append(c.prepare(p, url), "PATH="+path, "TMPDIR="+p.Path("../tmp"))...)
}

// hooked adds proctor's hooks to that.
func (c client) hooked(p *rig.Project, url string) *rig.Project {
	p = c.place(p, url)
	p.Run("adapter", c.name, "install").Want(0)
	p.Commit()
	p.Run("verify").Want(0)
	return p
}

// run returns the requests that the model got, one for each step, and what the client printed.
func (c client) run(p *rig.Project, steps []step, wrapper ...string) (requests []string, output string) {
	t := p.T.(*testing.T)
	t.Helper()
	m := newModel(t, steps)
	p = c.hooked(p, m.url)
	out, err := p.Program("timeout", slices.Concat([]string{"-k", "5", "400"}, wrapper, c.argv, []string{"Do the errand"})...).CombinedOutput()
	if err != nil || len(m.requests) != len(steps) {
		t.Fatalf("%v; %d requests for %d steps\n%.6000s\n%s", err, len(m.requests), len(steps), out, p.Run("ledger", "log").Stdout)
	}
	c.checkTokens(p, m, map[bool]int{true: len(m.requests), false: m.served}[c.name == "opencode"]) // its records leave out the call for a title
	return m.requests, string(out)
}

func holds(t *testing.T, what, text string, wanted ...string) {
	t.Helper()
	for _, part := range wanted {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text[max(0, len(text)-1500):])
		}
	}
}

// errand tries a forbidden edit, breaks the test, claims to be done, mends it, and claims so again.
func (c client) errand(p *rig.Project) []step {
	return []step{c.write(p.Path("forbidden")), c.shell("echo 41 >src/answer"), {}, c.shell("echo 42 >src/answer; echo new >src/new; git add -A; git commit -qm errand"), {}}
}

func checkErrand(t *testing.T, p *rig.Project, requests []string) {
	t.Helper()
	holds(t, "the first request", requests[0], "proctor gates this project", "pineapple")
	holds(t, "the request after the edit", requests[1], "forbidden may not be written")
	holds(t, "the request after the command", requests[2], "evidence went stale")
	p.Sh("test ! -e forbidden")
	p.Run("ledger", "log", "--json", "--type", "agent.prompt").Want(0, "Do the errand")
	if len(requests) > 3 {
		holds(t, "the request after the claim", requests[3], "the gate is red", "the-answer-test", "proctor blocked")
		p.Run("status").Want(0)
		holds(t, "the history", p.Sh("git log --format=%s"), "errand")
		p.Run("memory", "search", "session", "green").Want(0, "Session of")
	}
}

func TestAClientIsToldDeniedSentBackAndLetGo(t *testing.T) {
	for _, c := range []client{claudeCode, codex, geminiCLI} {
		t.Run(c.name, func(t *testing.T) {
			p := project(t)
			requests, _ := c.run(p, c.errand(p))
			checkErrand(t, p, requests)
			c.hooked(p, "").Run("adapter", c.name, "contract").Want(0, "It has all")
		})
	}
}

func TestOpenCodeIsToldAndDeniedAndThePersonHearsOfARedGate(t *testing.T) {
	p := project(t)
	p.Write(".opencode/.gitignore", "*\n!plugins\n!plugins/*\n") // else OpenCode writes one, and the evidence is stale from the start
	requests, output := openCode.run(p, openCode.errand(p)[:3])
	checkErrand(t, p, requests)
	holds(t, "its output", output, "proctor: the gate is red")
	p.Write("src/answer", "42\n")
	openCode.hooked(p, "").Run("adapter", "opencode", "contract").Want(0, "It has all")
}

func TestAWholeTaskUnderExec(t *testing.T) {
	p := project(t)
	requests, _ := claudeCode.run(p, claudeCode.errand(p), "proctor", "exec", "--")
	checkErrand(t, p, requests)
	p.Run("ledger", "log", "--json", "--type", "agent.stop").Want(0, `"agent:dev"`, `"confined"`)
}

func TestAClientReachesItsModelByAListedName(t *testing.T) {
	for _, c := range []client{claudeCode, codex, geminiCLI, openCode} {
		t.Run(c.name, func(t *testing.T) {
			p := project(t)
			p.Replace(".proctor/boundary.yaml", "network: true", "network: [model.localhost]")
			p.Commit()
			m := newModel(t, []step{{}})
			p = c.place(p, strings.Replace(m.url, "127.0.0.1", "model.localhost", 1))
			r := p.Run(slices.Concat([]string{"exec", "--timeout=200", "--"}, c.argv, []string{"Say hello"})...).Want(0)
			if len(m.requests) != 1 {
				t.Errorf("%d requests\n%s%s", len(m.requests), r.Stdout, r.Stderr)
			}
		})
	}
}

func TestAClientCallsTheMCPTools(t *testing.T) {
	p := project(t)
	p.Write("../mcp.json", `{"mcpServers": {"proctor": {"command": "proctor", "args": ["mcp"]}}}`)
	c := claudeCode
	c.argv = slices.Insert(slices.Clone(c.argv), 1, "--mcp-config="+p.Path("../mcp.json"))
	tool := func(name string, input object) step { return step{tool: "mcp__proctor__" + name, input: input} }
	requests, _ := c.run(p, []step{tool("verify", object{}), tool("remember", object{"text": "Mangoes ripen late"}), tool("memory_search", object{"query": "deploy"}), {}})
	holds(t, "the request after verify", requests[1], `workspace_hash`)
	holds(t, "the request after the search", requests[3], `created_at`, "human:tester")
	p.Run("memory", "list").Want(0, "Mangoes ripen late", "agent:claude-code")
}

func TestClaudeCodeIsGuardedAndJudgedInItsWorktree(t *testing.T) {
	p := project(t)
	c := claudeCode
	requests, _ := c.run(p, []step{
		{tool: "EnterWorktree", input: object{"name": "fix"}},
		c.write(p.Path(".claude/worktrees/fix/.proctor/new.yaml")),
		c.shell("echo 41 >src/answer"), {},
		c.shell("echo 42 >src/answer"), {},
	})
	holds(t, "the request after the edit", requests[2], "deny-always")
	holds(t, "the request after the claim", requests[4], "the gate is red", "worktrees/fix", "the-answer-test")
	holds(t, "the main checkout's answer", p.Read("src/answer"), "42")
}
