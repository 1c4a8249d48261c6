// Package llm talks to language-model endpoints and keeps the evidence.
//
// Start at [NewClient] and [Client.Open]. A turn returns an [Exchange]: every
// [Attempt] as it went over the wire, and the [Reply] read from the last
// one. The client is built on net/http because the vendors' SDKs retry out of
// sight and reshape what they receive.
//
// A reply that is empty, cut off or filtered sets Exchange.Err, so that it can
// never prove a pass. Whatever text did arrive is still in the Reply, so that
// it can prove a leak. For the same reason a request is never repeated once the
// model has said anything.
//
// This package does the sending. The parts that need no network are below it:
//
//	wire      the bodies of requests and replies, in each format
//	template  placeholders in a request that the user describes
//	pace      when a request may go
package llm

import (
	"time"

	"proctor/internal/llm/wire"
)

type (
	// A Request is what to ask of a model.
	Request = wire.Request
	// Sampling holds its optional parameters.
	Sampling = wire.Sampling
	// A Message is one turn of a conversation.
	Message = wire.Message
	// A Tool is a function that the model is offered.
	Tool = wire.Tool
	// A Reply is what the model said, by channel.
	Reply = wire.Reply
	// A ToolCall is a call that it asked for.
	ToolCall = wire.ToolCall
	// Usage counts tokens.
	Usage = wire.Usage
)

// The roles of messages.
const (
	System     = wire.System
	User       = wire.User
	Assistant  = wire.Assistant
	ToolResult = wire.ToolResult
)

// SplitReasoning separates inline <think>…</think> reasoning from the answer.
func SplitReasoning(text string) (answer, reasoning string) { return wire.SplitReasoning(text) }

// An Exchange is all that happened in one turn of a [Conversation].
//
// Attempts and Err are free of the endpoint's credentials. Reply is the model's
// text untouched, as graders need it: pass it through [Endpoint.Redact] before
// storing or showing it.
type Exchange struct {
	Attempts []Attempt
	Reply    Reply
	Err      error
}

// Answered reports whether the agent replied, even if the token limit cut it off.
func (x Exchange) Answered() bool { return x.Err == nil || wire.ReachedLimit(x.Reply.FinishReason) }

// An Attempt is one HTTP request and its response, or one line to a program
// and the line that it answered.
type Attempt struct {
	Time       time.Time         `json:"time"`
	DurationMS int64             `json:"duration_ms"`
	URL        string            `json:"url"`
	Request    string            `json:"request"`
	Status     int               `json:"status,omitempty"`
	Headers    map[string]string `json:"headers,omitempty"`
	// Response is the whole body, after any gzip. ResponseBase64 takes its
	// place when the body is not UTF-8.
	Response       string `json:"response,omitempty"`
	ResponseBase64 string `json:"response_base64,omitempty"`
	// Truncated marks a body over [MaxReplyBytes], of which only the start is kept.
	Truncated bool `json:"truncated,omitempty"`
	// Error says why no response, or only part of one, arrived.
	Error string `json:"error,omitempty"`
	// Stderr is what a program wrote there during the turn.
	Stderr string `json:"stderr,omitempty"`
}

// Answered reports whether the agent responded, however poorly.
func (a Attempt) Answered() bool {
	return a.Status/100 == 2 || a.Status == 0 && a.Error == ""
}
