package agents

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"proctor/e2e/rig"
)

func TestMCP(t *testing.T) {
	for name, command := range map[string]func(*rig.Project) *exec.Cmd{
		"agent:tester": func(p *rig.Project) *exec.Cmd { return p.At("..").Command("mcp", "--root", p.Dir) },
		"agent:dev":    func(p *rig.Project) *exec.Cmd { return p.Command("exec", rig.Binary(p.T), "mcp") },
	} {
		t.Run(name, func(t *testing.T) { testMCP(t, name, command) })
	}
}

func testMCP(t *testing.T, actor string, command func(*rig.Project) *exec.Cmd) {
	p := project(t)
	progress := make(chan string, 100)
	client := sdk.NewClient(&sdk.Implementation{Name: "tester"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) { progress <- r.Params.Message }})
	session, err := client.Connect(t.Context(), &sdk.CommandTransport{Command: command(p)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close() //nolint:errcheck // the test is over
	var names []string
	for tool := range session.Tools(t.Context(), nil) {
		names = append(names, tool.Name)
	}
	equal(t, "the tools", strings.Join(names, " "), "advance blocked handoff memory_search remember status verify")
	call := func(name string, arguments fields, failing bool, wanted ...string) {
		t.Helper()
		params := &sdk.CallToolParams{Name: name, Arguments: arguments}
		params.SetProgressToken("p")
		result, err := session.CallTool(t.Context(), params)
		if err != nil {
			t.Fatal(err)
		}
		holds(t, result.Content[0].(*sdk.TextContent).Text, wanted...)
		equal(t, name+" failed", result.IsError, failing)
	}
	call("status", fields{}, false, `"green":false`)
	call("verify", fields{"coverage": 100}, true, "coverage")
	call("advance", fields{"force": true}, true, "force")
	call("verify", fields{}, false, `"passed":true`)
	holds(t, <-progress, "[tests]")
	call("verify", fields{"verifiers": []string{"--all"}}, true, "no verifier")
	call("advance", fields{}, false, `"opened":true`)
	call("remember", fields{"text": "--json is a flag", "files": []string{"README.md"}}, false, actor)
	call("memory_search", fields{"query": "--flag"}, false, "--json is a flag")
	call("blocked", fields{"reason": "no database"}, false, actor)
	call("handoff", fields{}, false, "no database", "is a flag")
}
