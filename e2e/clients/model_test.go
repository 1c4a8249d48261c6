package clients

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

type object = map[string]any

// A step is one reply of the model: a call of a tool, or with no tool, its last words.
type step struct {
	tool     string
	input    object
	freeform string // Codex's apply_patch takes plain text
}

// A model answers each request that offers tools with its next step, in the format that the path asks for.
type model struct {
	url string

	mu       sync.Mutex
	steps    []step
	requests []string
	served   int // replies, to side calls too
}

// Each reply uses these.
const input, output, cacheRead, cacheWrite = 100, 20, 3000, 400

func newModel(t *testing.T, steps []step) *model {
	m := &model{steps: steps}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

// next leaves the script alone for a side call, such as for a title.
func (m *model) next(path string, body []byte) (s step, id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var request struct{ Tools []json.RawMessage }
	if json.Unmarshal(body, &request) == nil && len(request.Tools) > 0 {
		if n := len(m.requests); n < len(m.steps) {
			s = m.steps[n]
		}
		m.requests = append(m.requests, path+" "+string(body))
	}
	m.served++
	return s, fmt.Sprint("call_", m.served)
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var events []object
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/messages"):
		events = anthropic(m.next(path, body))
	case strings.HasSuffix(path, "/responses"):
		events = responses(m.next(path, body))
	case strings.HasSuffix(path, ":streamGenerateContent"):
		events = gemini(m.next(path, body))
	default:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, named := event["type"]; named {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", text(event))
	}
}

func text(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

const lastWords = "All tests pass."

func anthropic(s step, id string) []object {
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": lastWords}, "end_turn"
	if s.tool != "" {
		block, delta, reason = object{"type": "tool_use", "id": id, "name": s.tool, "input": object{}}, object{"type": "input_json_delta", "partial_json": text(s.input)}, "tool_use"
	}
	return []object{
		{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "mock", "content": []object{}, "usage": object{"input_tokens": input, "output_tokens": 1,
			"cache_read_input_tokens": cacheRead, "cache_creation_input_tokens": cacheWrite}}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": object{"output_tokens": output}},
		{"type": "message_stop"},
	}
}

func responses(s step, id string) []object {
	item := object{"type": "message", "role": "assistant", "id": "msg_" + id, "content": []object{{"type": "output_text", "text": lastWords}}}
	if s.freeform != "" {
		item = object{"type": "custom_tool_call", "call_id": id, "name": s.tool, "input": s.freeform}
	} else if s.tool != "" {
		item = object{"type": "function_call", "call_id": id, "name": s.tool, "arguments": text(s.input)}
	}
	return []object{
		{"type": "response.created", "response": object{"id": id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": id, "usage": object{"input_tokens": input + cacheRead, "output_tokens": output, "total_tokens": input + cacheRead + output,
			"input_tokens_details": object{"cached_tokens": cacheRead}, "output_tokens_details": object{"reasoning_tokens": 3}}}},
	}
}

func gemini(s step, _ string) []object {
	part := object{"text": lastWords}
	if s.tool != "" {
		part = object{"functionCall": object{"name": s.tool, "args": s.input}}
	}
	return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": input + cacheRead, "cachedContentTokenCount": cacheRead, "candidatesTokenCount": output - 3, "thoughtsTokenCount": 3, "totalTokenCount": input + cacheRead + output}}}
}
