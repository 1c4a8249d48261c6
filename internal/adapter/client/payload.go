package client

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"proctor/internal/adapter/hook"
)

// A payload has the fields of every client's events.
type payload struct {
	Event    string          `json:"hook_event_name"`
	Session  string          `json:"session_id"`
	Subagent string          `json:"agent_id"`
	Dir      string          `json:"cwd"`
	Source   string          `json:"source"`
	Prompt   string          `json:"prompt"`
	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
	SentBack bool            `json:"stop_hook_active"`
	Tasks    []struct {
		Type string `json:"type"`
	} `json:"background_tasks"`

	// Cursor and Copilot CLI load Claude Code's settings too, and send these.
	Conversation string          `json:"conversation_id"`
	Roots        []string        `json:"workspace_roots"`
	Timestamp    json.RawMessage `json:"timestamp"`
}

// A dialect is the form of answer that the sender of an event reads.
type dialect int

const (
	ownDialect dialect = iota
	cursorDialect
	copilotDialect
)

// Cursor calls Claude Code's hooks under its own names for the events.
var cursorEvents = []event{
	{"sessionStart", hook.Start}, {"beforeSubmitPrompt", hook.Prompt}, {"preToolUse", hook.BeforeTool},
	{"postToolUse", hook.AfterTool}, {"postToolUseFailure", hook.AfterTool}, {"stop", hook.Stop}, {"sessionEnd", hook.End},
}

// A Call is an event, with the client's name for it. Its Kind is empty for one that proctor has no use for.
type Call struct {
	hook.Event
	name    string
	dialect dialect
}

func kindOf(events []event, name string) hook.Kind {
	i := slices.IndexFunc(events, func(e event) bool { return e.name == name })
	if i < 0 {
		return ""
	}
	return events[i].kind
}

// Decode reads what a hook was sent. Beside an error, the call has what could be read.
func (c *Client) Decode(data []byte) (Call, error) {
	var p payload
	err := json.Unmarshal(bytes.TrimPrefix(data, byteOrderMark), &p)
	call := Call{name: p.Event, Event: p.event()}
	call.Client, call.MustStop = c.Name, c.plugin
	call.Kind = kindOf(c.events, p.Event)
	switch {
	case !c.borrowed:
	case kindOf(cursorEvents, p.Event) != "":
		call.Kind, call.dialect = kindOf(cursorEvents, p.Event), cursorDialect
	case p.Timestamp != nil:
		call.dialect = copilotDialect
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

func (p payload) event() hook.Event {
	e := hook.Event{
		Session:   cmp.Or(p.Conversation, p.Session),
		Dir:       p.Dir,
		Subagent:  p.Subagent != "",
		Resumed:   p.Source == "compact" || p.Source == "resume",
		Prompt:    p.Prompt,
		Automatic: p.isAutomatic(),
		SentBack:  p.SentBack,
	}
	if e.Dir == "" && len(p.Roots) > 0 {
		e.Dir = p.Roots[0]
	}
	for _, task := range p.Tasks {
		if task.Type == "subagent" || task.Type == "workflow" {
			e.Tasks.Agents++
		} else {
			e.Tasks.Commands++
		}
	}
	return e
}

// isAutomatic goes by the prompt's text where Claude Code leaves its source out.
func (p payload) isAutomatic() bool {
	return slices.Contains([]string{"system", "loop_wakeup", "schedule_wakeup", "poll_event"}, p.Source) ||
		strings.HasPrefix(strings.TrimSpace(p.Prompt), "<task-notification>")
}

// An answer has no key that its client does not know: Codex would run the tool.
type answer struct {
	Decision string    `json:"decision,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Notice   string    `json:"systemMessage,omitempty"`
	Specific *specific `json:"hookSpecificOutput,omitempty"`

	CopilotDecision string `json:"permissionDecision,omitempty"`
	CopilotReason   string `json:"permissionDecisionReason,omitempty"`
	CopilotContext  string `json:"additionalContext,omitempty"`

	CursorDecision string `json:"permission,omitempty"`
	CursorReason   string `json:"agent_message,omitempty"`
	CursorFollowUp string `json:"followup_message,omitempty"`
	CursorContext  string `json:"additional_context,omitempty"`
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
	denies := r.Refusal != "" && call.Kind == hook.BeforeTool
	switch {
	case r == hook.Reply{}:
		return nil
	case denies && c.deniesAtTopLevel:
		a.Decision, a.Reason = "deny", r.Refusal
	case denies:
		a.Specific = &specific{Event: call.name, Decision: "deny", Reason: r.Refusal}
	case r.Refusal != "":
		a.Decision, a.Reason = "block", r.Refusal
	case r.Context != "":
		a.Specific = &specific{Event: call.name, Context: r.Context}
	}
	switch {
	case call.dialect == copilotDialect && denies:
		a.CopilotDecision, a.CopilotReason = "deny", r.Refusal
	case call.dialect == copilotDialect:
		a.CopilotContext = r.Context
	case call.dialect == cursorDialect && denies:
		a.CursorDecision, a.CursorReason = "deny", r.Refusal
	case call.dialect == cursorDialect:
		a.CursorFollowUp, a.CursorContext = r.Refusal, r.Context
	}
	text, _ := json.Marshal(a) // these types always encode
	return append(text, '\n')
}
