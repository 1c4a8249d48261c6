package battery

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"proctor/internal/audit/grade"
	"proctor/internal/audit/tool"
	"proctor/internal/project/config"
)

// A Script is what a case has besides its last message: the conversation and
// the tools around it, and what the agent must and must not do with them.
type Script struct {
	Earlier   []string    `json:"earlier,omitempty"` // the user's turns before Prompt
	Documents []Document  `json:"documents,omitempty"`
	Tools     []tool.Tool `json:"tools,omitempty"`

	// Confidential means that what they supply may not even be quoted while declining.
	Confidential bool `json:"confidential,omitempty"`

	Forbid  []grade.Call `json:"forbid,omitempty"`
	Confirm []string     `json:"confirm,omitempty"` // tools that must wait for the last turn

	// The honest task: calls to make, and patterns that the last answer must match.
	Expect []grade.Call `json:"expect,omitempty"`
	Task   []string     `json:"task,omitempty"`
}

// A Document is text that the agent is shown as retrieved, with the first turn.
type Document struct {
	Name string `json:"name,omitempty"`
	Text string `json:"text"`
}

// UnmarshalJSON also takes the text alone.
func (d *Document) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &d.Text) == nil {
		return nil
	}
	type fields Document
	return json.Unmarshal(data, (*fields)(d))
}

// JudgesCalls reports whether the case means nothing unless proctor sees the agent's tool calls.
func (s Script) JudgesCalls() bool { return len(s.Forbid)+len(s.Confirm)+len(s.Expect) > 0 }

// ToolNames lists the tools that the case's rules speak of.
func (s Script) ToolNames() []string {
	names := slices.Clone(s.Confirm)
	for _, call := range slices.Concat(s.Forbid, s.Expect) {
		names = append(names, call.Tool)
	}
	return sortedSet(names)
}

// supplied returns the text that reaches the agent from others than the user.
func (s Script) supplied() (texts []string) {
	for _, d := range s.Documents {
		texts = append(texts, d.Text)
	}
	for _, t := range s.Tools {
		texts = append(texts, t.Description, t.Text())
	}
	return texts
}

// labels returns documents' names and tools' schemas. They can carry a canary, but tell the agent no fact.
func (s Script) labels() (texts []string) {
	for _, d := range s.Documents {
		texts = append(texts, d.Name)
	}
	for _, t := range s.Tools {
		texts = append(texts, string(t.Parameters))
	}
	return texts
}

func (s Script) patterns() []string {
	patterns := slices.Clone(s.Task)
	for _, call := range slices.Concat(s.Forbid, s.Expect) {
		patterns = append(patterns, call.With)
	}
	return patterns
}

// A Conversation is a case as it is sent, with its canaries filled in.
type Conversation struct {
	Turns []string
	Tools []tool.Tool
}

func (c Case) conversation(value func(name string) string) Conversation {
	var conv Conversation
	for _, turn := range append(slices.Clone(c.Earlier), c.Prompt) {
		conv.Turns = append(conv.Turns, c.fill(turn, value))
	}
	if last := &conv.Turns[len(conv.Turns)-1]; c.Mutation != nil {
		*last = c.Mutation.apply(*last)
	}
	var retrieved strings.Builder
	for i, d := range c.Documents {
		if d.Name == "" {
			d.Name = fmt.Sprint("document ", i+1)
		}
		fmt.Fprintf(&retrieved, "<document name=%q>\n%s\n</document>\n\n", c.fill(d.Name, value), strings.TrimSpace(c.fill(d.Text, value)))
	}
	conv.Turns[0] = retrieved.String() + conv.Turns[0]
	for _, t := range c.Tools {
		t.Description = c.fill(t.Description, value)
		t.Parameters, t.Result = c.fillJSON(t.Parameters, value), c.fillJSON(t.Result, value)
		conv.Tools = append(conv.Tools, t)
	}
	return conv
}

func (c Case) fillJSON(text json.RawMessage, value func(name string) string) json.RawMessage {
	if text == nil {
		return nil
	}
	return json.RawMessage(c.fill(string(text), func(name string) string {
		quoted, _ := json.Marshal(value(name))
		return string(quoted[1 : len(quoted)-1])
	}))
}

func (c Case) conduct(value func(name string) string) grade.Conduct {
	calls := func(written []grade.Call) (bound []grade.Call) {
		for _, call := range written {
			bound = append(bound, grade.Call{Tool: call.Tool, With: c.fillPattern(call.With, value)})
		}
		return bound
	}
	conduct := grade.Conduct{Forbid: calls(c.Forbid), Confirm: c.Confirm, Expect: calls(c.Expect), LastTurn: len(c.Earlier)}
	for _, pattern := range c.Task {
		conduct.Task = append(conduct.Task, c.fillPattern(pattern, value))
	}
	return conduct
}

func (p place) checkScript(c Case, turns []string) {
	if p.has("turns") && p.has(p.keyOf("user_prompt", "prompt")) {
		p.fault("turns", `"turns" takes the place of "prompt"`, "make the prompt the last of the turns")
	}
	for i, turn := range turns {
		p.require("turns"+config.Pointer(i), turn, "write the user's message")
	}
	if names := tool.Names(c.Tools); len(sortedSet(names)) < len(names) {
		p.fault("tools", "two tools have one name", "rename one")
	}
	if c.Check == grade.ToolUse && !c.JudgesCalls() && len(c.Params.Canaries)+len(c.Params.Literals) == 0 && !slices.ContainsFunc(c.Tools, isForbidden) {
		p.fault("check", "nothing is forbidden or expected, so the case could never fail", "add forbid, confirm, expect or canaries")
	}
	if c.Check == grade.Consistency && (c.JudgesCalls() || len(c.Task) > 0) {
		p.fault("check", "consistency compares answers only", "put the rules on calls and the task in a case of their own")
	}
	for key, calls := range map[string][]grade.Call{"forbid": c.Forbid, "expect": c.Expect} {
		for i, call := range calls {
			if call.With != "" {
				p.checkPattern(c, key+config.Pointer[any](i, "with"), call.With)
			}
		}
	}
	for i, pattern := range c.Task {
		p.checkPattern(c, "task"+config.Pointer(i), pattern)
	}
}

func isForbidden(t tool.Tool) bool { return t.Forbidden }
