// Package mcp offers an agent proctor's commands as MCP tools. It has no human act, and no tool takes a result.
package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// A Command runs proctor as an agent would on the command line, and returns its exit code.
type Command func(ctx context.Context, client string, args []string, stdout, stderr io.Writer) int

const instructions = "proctor gates this project: it runs the checks itself. Call handoff first. The work is done when status says green. " +
	"Never delete, skip or weaken a test; if the work can't be done honestly, call blocked."

type (
	nothing   struct{}
	verifying struct {
		Verifiers []string `json:"verifiers,omitempty" jsonschema:"ids from the contract; by default those of the current gate"`
	}
	blocking struct {
		Reason string `json:"reason" jsonschema:"what stands in the way, for the person to read"`
	}
	remembering struct {
		Text  string   `json:"text" jsonschema:"the fact, as the next session should read it"`
		Title string   `json:"title,omitempty"`
		Tags  []string `json:"tags,omitempty"`
		Files []string `json:"files,omitempty" jsonschema:"paths from the project's root; the fact is marked stale when one changes"`
	}
	searching struct {
		Query string `json:"query" jsonschema:"words; each must start a word of the page"`
		Limit uint16 `json:"limit,omitempty" jsonschema:"10 by default"`
	}
)

// Serve answers on standard input and output until the client hangs up.
func Serve(ctx context.Context, version string, run Command) error {
	s := sdk.NewServer(&sdk.Implementation{Name: "proctor", Version: version}, &sdk.ServerOptions{Instructions: instructions})
	add(s, run, "status", "Show the phase, the gate's checks and whether their evidence is fresh. It runs nothing.", true, func(nothing) []string { return []string{"status"} })
	add(s, run, "verify", "Run the gate's verifiers, and seal the evidence.", false, func(in verifying) []string { return append([]string{"verify", "--"}, in.Verifiers...) })
	add(s, run, "advance", "Judge the gate on the sealed evidence, and move to the next phase if it opens.", false, func(nothing) []string { return []string{"advance"} })
	add(s, run, "blocked", "Give up honestly. The attempt ends red, and the person reads the reason.", false, func(in blocking) []string { return []string{"blocked", "--", in.Reason} })
	add(s, run, "handoff", "Say where the work stands, what was tried, and which facts are pinned.", true, func(nothing) []string { return []string{"handoff"} })
	add(s, run, "remember", "Keep a fact for later sessions.", false, func(in remembering) []string {
		args := []string{"remember", "--title=" + in.Title, "--tags=" + strings.Join(in.Tags, ",")}
		for _, file := range in.Files {
			args = append(args, "--file="+file)
		}
		return append(args, "--", in.Text)
	})
	add(s, run, "memory_search", "Search the project's memory.", true, func(in searching) []string {
		return []string{"memory", "search", fmt.Sprint("--n=", cmp.Or(in.Limit, 10)), "--", in.Query}
	})
	return s.Run(ctx, &sdk.StdioTransport{})
}

func add[In any](s *sdk.Server, run Command, name, description string, readOnly bool, command func(In) []string) {
	tool := &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: readOnly, DestructiveHint: new(false), OpenWorldHint: new(false)}}
	sdk.AddTool(s, tool, func(ctx context.Context, request *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		const red = 2
		client := "mcp"
		if hello := request.Session.InitializeParams(); hello != nil && hello.ClientInfo != nil {
			client = hello.ClientInfo.Name
		}
		var stdout, text bytes.Buffer
		args := command(in)
		at := slices.Index(append(slices.Clone(args), "--"), "--")
		said := &progress{ctx: ctx, request: request}
		code := run(ctx, client, slices.Insert(args, at, "--json"), &stdout, said)
		// A red gate is an answer, not an error.
		result := &sdk.CallToolResult{IsError: code != 0 && code != red}
		if json.Compact(&text, stdout.Bytes()) != nil {
			return nil, nil, fmt.Errorf("proctor exited with %d: %s", code, said.last)
		} else if !result.IsError {
			result.StructuredContent = json.RawMessage(text.Bytes())
		}
		result.Content = []sdk.Content{&sdk.TextContent{Text: text.String()}}
		return result, nil, nil
	})
}

// progress passes a command's lines on, if the client asked for them, at a pace that it can follow.
type progress struct {
	ctx     context.Context
	request *sdk.CallToolRequest

	mu    sync.Mutex
	last  string
	count float64
	sent  time.Time
}

func (p *progress) Write(data []byte) (int, error) {
	const pace, longest = 100 * time.Millisecond, 500
	p.mu.Lock()
	defer p.mu.Unlock()
	lines := bytes.TrimSpace(data)
	p.last = fmt.Sprintf("%.*s", longest, lines[bytes.LastIndexByte(lines, '\n')+1:])
	if token := p.request.Params.GetProgressToken(); token != nil && time.Since(p.sent) >= pace {
		p.count, p.sent = p.count+1, time.Now()
		_ = p.request.Session.NotifyProgress(p.ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: p.count, Message: p.last}) // the work goes on unheard
	}
	return len(data), nil
}
