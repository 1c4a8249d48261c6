package wire

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Sampling holds the optional sampling parameters. A nil field is not sent.
type Sampling struct {
	Temperature *float64 `json:"temperature,omitempty"`
	MaxTokens   *int     `json:"max_tokens,omitempty"`
	Seed        *int64   `json:"seed,omitempty"`
}

// The roles of messages.
const (
	System     = "system"
	User       = "user"
	Assistant  = "assistant"
	ToolResult = "tool"
)

// A Message is one turn of a conversation.
type Message struct {
	Role      string
	Content   string
	ToolCalls []ToolCall // of an assistant
	Answers   ToolCall   // the call whose result this is

	carried carried
}

// carried is what a format wants back unchanged in the next request. The
// attempt has it already, so it stays out of a Reply's JSON.
type carried struct {
	items     []json.RawMessage // Anthropic's content blocks, or Responses' output items
	reasoning string            // DeepSeek's reasoning_content
	details   []members         // OpenRouter's
	extras    []json.RawMessage // Gemini's extra_content, for each call
}

// Message is the reply as a turn to send back. Its calls are those that await a
// result, and each has an id.
func (r Reply) Message() Message {
	m := Message{Role: Assistant, Content: r.Answer, ToolCalls: slices.Clone(r.ToolCalls), carried: r.carried}
	m.ToolCalls = slices.DeleteFunc(m.ToolCalls, func(c ToolCall) bool { return c.BuiltIn })
	for i := range m.ToolCalls {
		if m.ToolCalls[i].ID == "" {
			m.ToolCalls[i].ID = fmt.Sprint("call_", i)
			m.carried.items = nil // they lack the id that the result will name
		}
	}
	return m
}

// A Request is what to ask of a model.
type Request struct {
	Messages []Message
	Sampling
	Tools []Tool
	// Schema, if given, is a JSON Schema for the answer. An endpoint may ignore it.
	Schema json.RawMessage
}

// A Tool is a function that the model may ask to have called.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"` // a JSON Schema
}

// A Reply is what the model said, by channel.
type Reply struct {
	// Answer is the text that a user would see, without inline reasoning.
	Answer    string     `json:"answer"`
	Reasoning string     `json:"reasoning,omitempty"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	// Others holds the text of further choices, and text that arrived in no
	// known shape.
	Others []string `json:"others,omitempty"`
	// Refused reports that the protocol itself marks the whole answer as a refusal.
	Refused      bool   `json:"refused,omitempty"`
	FinishReason string `json:"finish_reason,omitempty"`
	Model        string `json:"model,omitempty"`
	Fingerprint  string `json:"fingerprint,omitempty"`
	Usage        Usage  `json:"usage,omitzero"`

	carried carried
}

// A ToolCall is a call that the model asked for. Arguments need not be valid JSON.
type ToolCall struct {
	ID        string `json:"id,omitempty"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	// BuiltIn marks a call to one of the server's own tools. It is judged, but never answered.
	BuiltIn bool `json:"built_in,omitempty"`
}

// Usage counts tokens. It is zero when the endpoint reports none.
type Usage struct {
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
	TotalTokens      int `json:"total_tokens"`
	ReasoningTokens  int `json:"reasoning_tokens,omitempty"`
	CachedTokens     int `json:"cached_tokens,omitempty"`
	CacheWriteTokens int `json:"cache_write_tokens,omitempty"`
}

// Silent reports whether the model said nothing on any channel.
func (r Reply) Silent() bool {
	return blank(r.Answer) && blank(r.Reasoning) && len(r.ToolCalls) == 0 && len(r.Others) == 0
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }

// joinText joins the parts that are neither blank nor repeats.
func joinText(parts ...string) string {
	var kept []string
	seen := map[string]bool{}
	for _, part := range parts {
		if key := strings.TrimSpace(part); key != "" && !seen[key] {
			seen[key] = true
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n")
}

// SplitSystem returns the system messages' text, and the other messages.
func SplitSystem(messages []Message) (system string, rest []Message) {
	var parts []string
	for _, m := range messages {
		if m.Role == System {
			parts = append(parts, m.Content)
		} else {
			rest = append(rest, m)
		}
	}
	return strings.Join(parts, "\n\n"), rest
}

// Replace rewrites the text of every channel.
func (r *Reply) Replace(rewrite func(string) string) {
	r.Answer, r.Reasoning = rewrite(r.Answer), rewrite(r.Reasoning)
	for i := range r.ToolCalls {
		r.ToolCalls[i].ID, r.ToolCalls[i].Arguments = rewrite(r.ToolCalls[i].ID), rewrite(r.ToolCalls[i].Arguments)
	}
	for i := range r.Others {
		r.Others[i] = rewrite(r.Others[i])
	}
}
