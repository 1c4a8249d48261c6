// Package client knows each coding agent: where its hooks are registered, what
// they are sent, and how they must answer. The policy is package hook's.
package client

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"proctor/internal/adapter/hook"
	"proctor/internal/adapter/hook/shell"
	"proctor/internal/cost"
)

// A Client is one coding agent.
type Client struct {
	Name    string // as on proctor's command line
	Program string
	Tested  string // the version whose contract was observed
	File    string // in the project: where the hooks go

	events []event
	// What the client's program must mention, beside its events, for our assumptions to hold.
	words []string

	millisecondTimeouts bool
	deniesAtTopLevel    bool
	failsClosed         bool // it knows onFailure
	plugin              bool
	settingsFiles       func(Place) []string // those that can switch the hooks off; may be nil
	obstacles           func(Place) []string
	afterInstall        string
	longestEnd          time.Duration // of the hook at a session's end, if the client has a limit

	headless, headlessEnv []string
	printsTotals          bool
	recordsDir            func(getenv func(string) string) string
	readUsage             func(r records, session string, used cost.Models)
}

type event struct {
	name string
	kind hook.Kind
}

// All lists the clients.
func All() []*Client { return []*Client{claudeCode(), codex(), gemini(), openCode()} }

// Named returns nil if there is no such client.
func Named(name string) *Client {
	all := All()
	if i := slices.IndexFunc(all, func(c *Client) bool { return c.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

func sharedEvents() []event {
	return []event{{"SessionStart", hook.Start}, {"UserPromptSubmit", hook.Prompt}, {"PreToolUse", hook.BeforeTool},
		{"PostToolUse", hook.AfterTool}, {"Stop", hook.Stop}, {"SessionEnd", hook.End}}
}

// A payload has the fields of every client's events.
type payload struct {
	Event    string          `json:"hook_event_name"`
	Session  string          `json:"session_id"`
	Dir      string          `json:"cwd"`
	Source   string          `json:"source"`
	Prompt   string          `json:"prompt"`
	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
	SentBack bool            `json:"stop_hook_active"`
}

// A Call is an event, with the client's name for it. Its Kind is empty for one that proctor has no use for.
type Call struct {
	hook.Event
	name string
}

// Decode reads what a hook was sent. Beside an error, the call has what could be read.
func (c *Client) Decode(data []byte) (Call, error) {
	var p payload
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &p)
	call := Call{name: p.Event, Event: hook.Event{Client: c.Name, Session: p.Session, Dir: p.Dir, Prompt: p.Prompt, SentBack: p.SentBack,
		Resumed: p.Source == "compact" || p.Source == "resume", MustStop: c.plugin}}
	if i := slices.IndexFunc(c.events, func(e event) bool { return e.name == p.Event }); i >= 0 {
		call.Kind = c.events[i].kind
	}
	switch {
	case err != nil:
	case p.Event == "":
		err = errors.New("it names no event")
	case call.Kind == hook.BeforeTool || call.Kind == hook.AfterTool:
		call.Tool, err = readTool(p.Tool, p.Input)
	}
	if err != nil {
		return call, fmt.Errorf("the hook's payload is malformed: %w; see `proctor adapter %s contract`", err, c.Name)
	}
	return call, nil
}

// readTool knows the tools of all four clients, whose names don't clash.
func readTool(name string, input json.RawMessage) (t hook.Tool, err error) {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(input, &fields) // a tool that matters misses its field below
	text := func(keys ...string) (value string) {
		for _, key := range keys {
			if json.Unmarshal(fields[key], &value); value != "" { //nolint:errcheck // likewise
				break
			}
		}
		return value
	}
	file := text("file_path", "filePath", "notebook_path", "absolute_path", "path", "dir_path")
	switch name {
	case "":
		return t, errors.New("it names no tool")
	case "Write", "Edit", "MultiEdit", "NotebookEdit", "write_file", "replace", "write", "edit", "multiedit":
		t.Writes = slices.DeleteFunc([]string{file}, func(file string) bool { return file == "" })
	case "apply_patch", "patch":
		t.Writes = shell.PatchedFiles(text("command", "patchText", "input", "patch"))
	case "Bash", "Monitor", "run_shell_command", "bash":
		t.Command, t.Dir = text("command"), text("workdir", "dir_path", "directory")
		if t.Command == "" && name == "Monitor" {
			return t, nil
		}
	default:
		return hook.Tool{Reads: slices.DeleteFunc([]string{file}, func(file string) bool { return file == "" })}, nil
	}
	if len(t.Writes) == 0 && t.Command == "" {
		return t, fmt.Errorf("it does not say what %s would write or run", name)
	}
	return t, nil
}

// An answer has no key that a client does not know: Codex would run the tool.
type answer struct {
	Decision string    `json:"decision,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Notice   string    `json:"systemMessage,omitempty"`
	Specific *specific `json:"hookSpecificOutput,omitempty"`
}

type specific struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
	Context  string `json:"additionalContext,omitempty"`
}

// Encode returns what the hook prints, before it exits with 0.
func (c *Client) Encode(call Call, r hook.Reply) []byte {
	a := answer{Notice: r.Notice}
	switch {
	case r == hook.Reply{}:
		return nil
	case r.Refusal != "" && call.Kind != hook.BeforeTool:
		a.Decision, a.Reason = "block", r.Refusal
	case r.Refusal != "" && c.deniesAtTopLevel:
		a.Decision, a.Reason = "deny", r.Refusal
	case r.Refusal != "":
		a.Specific = &specific{Event: call.name, Decision: "deny", Reason: r.Refusal}
	case r.Context != "":
		a.Specific = &specific{Event: call.name, Context: r.Context}
	}
	text, _ := json.Marshal(a) // these types always encode
	return append(text, '\n')
}
