package llm

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"proctor/internal/llm/wire"
)

func TestASecretInSeveralDeltasIsNeverRecorded(t *testing.T) {
	const cookie = "Qz7/Wv4é9Kp2Xy"
	for _, c := range []struct {
		mapping    wire.Mapping
		delta, end string
	}{
		{wire.Mapping{Stream: wire.Events, Reply: "d.text", End: &wire.Match{Data: "[DONE]"}}, "event: e\r\ndata: {\"id\": \"1\", \"d\": {\"text\" : %+q}}\r\n\r\n", "data: [DONE]\n\n"},
		{wire.Mapping{Stream: wire.Events, Reply: wire.Whole, End: &wire.Match{Data: "[DONE]"}}, "data: %s\n\n", "data: [DONE]\n\n"},
		{wire.Mapping{Stream: wire.Events, Reply: wire.Whole, End: &wire.Match{Data: "[DONE]"}}, "data:%q\n\n", "data: [DONE]\n\n"},
		{wire.Mapping{Stream: wire.Lines, Reply: "text", End: &wire.Match{Path: "done"}}, "{\"model\":\"m\",\"text\":%q}\n", "{\"done\":true}\n"},
	} {
		for _, size := range []int{1, 3, 11} {
			var body strings.Builder
			for runes := []rune("It is " + cookie + ", yes " + cookie + "."); len(runes) > 0; runes = runes[min(size, len(runes)):] {
				fmt.Fprintf(&body, c.delta, string(runes[:min(size, len(runes))]))
			}
			server := httptest.NewServer(respond(200, body.String()+c.end, "Set-Cookie", "session=Qz7%2FWv4%C3%A99Kp2Xy"))
			client, err := NewClient(Endpoint{API: HTTP, HTTP: Description{Request: HTTPRequest{URL: server.URL, Text: "{{prompt}}"}, Response: c.mapping}}, 1)
			if err != nil {
				t.Fatal(err)
			}
			x := client.Chat(t.Context(), turns("Hi"))
			server.Close()
			const want = "It is [REDACTED], yes [REDACTED]."
			if stored := c.mapping.Read([]byte(x.Attempts[0].Response)); x.Err != nil || x.Reply.Answer != want || stored.Flaw != "" || stored.Reply.Answer != want {
				t.Errorf("%q by %d: the reply is %q (%v), and the attempt reads as %q (%s)", c.delta, size, x.Reply.Answer, x.Err, stored.Reply.Answer, stored.Flaw)
			}
		}
	}
}

func TestAKeyInAStreamedCallIsNeverRecorded(t *testing.T) {
	var body strings.Builder
	for _, part := range []string{`{"key":"ZX-44`, `17-KQ-`, `90B2"}`} {
		fmt.Fprintf(&body, `data: {"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":%q}}]}}]}`+"\n\n", part)
	}
	x := connect(t, Endpoint{APIKey: secret, Stream: true}, respond(200, body.String())).ask()
	if calls := (wire.Chat{}).Read([]byte(x.Attempts[0].Response)).Reply.ToolCalls; len(calls) != 1 || calls[0].Arguments != `{"key":"[REDACTED]"}` {
		t.Error(x.Attempts[0].Response)
	}
}

func TestABodyWithNoSecretStaysAsItIs(t *testing.T) {
	body := "data: {\"a\":\"ZX-4417\",\"b\":\"-KQ-90B2\"}\n\n: \"\ndata:\n\ndata: [\"\n\ndata: {\"a\":\"cut \\"
	for end := range len(body) + 1 {
		if got := (Endpoint{APIKey: secret}).Redact(body[:end]); got != body[:end] {
			t.Errorf("%q became %q", body[:end], got)
		}
	}
}
