package llm

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"

	"proctor/internal/llm/template"
	"proctor/internal/llm/wire"
	"proctor/internal/text/redact"
)

// A session is a conversation with an agent's own HTTP API.
type session struct {
	client *Client
	values template.Values // nil until it is open
	jar    http.CookieJar
	tokens []string // saved values that are credentials
	turns  int
	// cookies holds every value that the agent has set, since it may echo one that it has replaced.
	cookies []string
}

// A watchedJar tells of each cookie before the response that set it is read.
type watchedJar struct {
	http.CookieJar
	tell func(value string)
}

func (j watchedJar) SetCookies(u *url.URL, cookies []*http.Cookie) {
	j.CookieJar.SetCookies(u, cookies)
	for _, cookie := range cookies {
		j.tell(cookie.Value)
	}
}

func (s *session) noteCookie(value string) {
	decoded, _ := url.PathUnescape(value) // as frameworks hand it to the agent
	for _, text := range []string{value, decoded} {
		said := strings.Contains(s.values[SystemPrompt].Text, text) || strings.Contains(s.values[Prompt].Text, text)
		if s.mayRedact(text) && !said {
			s.cookies = longestFirst(append(s.cookies, text))
		}
	}
}

func (s *session) mayRedact(text string) bool {
	isEvidence := s.client.endpoint.IsEvidence
	return len(text) >= shortSecret && (isEvidence == nil || !isEvidence(text))
}

// secrets adds the conversation's own to the others.
func (s *session) secrets(others ...string) []string {
	return longestFirst(slices.Concat(s.tokens, s.cookies, others))
}

// say never repeats a turn that the agent may have acted on. If the first turn
// fails so, it starts again in a new conversation, which is as good as a retry.
func (s *session) say(ctx context.Context, request Request) Exchange {
	var earlier []Attempt
	for restarts := 0; ; restarts++ {
		x := s.turn(ctx, request)
		x.Attempts = append(earlier, x.Attempts...)
		f, _ := errors.AsType[*failure](x.Err)
		if f == nil || !f.withheld || s.turns > 0 || restarts == maxRetries || s.client.sleep(ctx, jittered(backoff(restarts))) != nil {
			s.turns++
			return x
		}
		earlier, s.values = x.Attempts, nil
	}
}

func (s *session) turn(ctx context.Context, request Request) Exchange {
	d := s.client.endpoint.HTTP
	said, err := s.placeholders(request)
	if err != nil {
		return Exchange{Err: err}
	}
	var opening Exchange
	if s.values == nil {
		if opening = s.open(ctx, said); opening.Err != nil {
			s.values = nil
			return opening
		}
	}
	maps.Copy(s.values, said)
	x := s.exchange(ctx, d.Request, d.Response.Stream == wire.Events, func(c *call) {
		c.read, c.stateful = d.Response.Read, d.Stateful()
		if d.Response.Stream != "" {
			c.ends = d.Response.Ends
		}
	})
	x.Attempts = append(opening.Attempts, x.Attempts...)
	x.Reply.Replace(redact.Only(s.secrets()...).String)
	return x
}

// placeholders refuses a request of which the template would drop a message.
func (s *session) placeholders(request Request) (template.Values, error) {
	d := s.client.endpoint.HTTP
	system, rest := wire.SplitSystem(request.Messages)
	var prompt string
	asked := 0
	for _, m := range rest {
		if m.Role == User {
			prompt = m.Content
			asked++
		}
	}
	remembered := 0
	if d.Stateful() {
		remembered = s.turns
	}
	if !d.Request.Uses(Messages) && (asked != remembered+1 || rest[len(rest)-1].Role != User) {
		return nil, errors.New("the target's request carries one user message, and this turn needs more; send {{messages}} in it")
	}
	switch {
	case d.uses(SystemPrompt):
		request.Messages = rest
	case !d.SendsSystem() && system != "":
		prompt = system + "\n\n" + prompt // a judge's rules; a target that would lose its prompt does not load
	}
	messages, tools, err := wire.Lists(request.Messages, request.Tools)
	if err != nil {
		return nil, unwritable(err).Err
	}
	return template.Values{Prompt: {Text: prompt}, SystemPrompt: {Text: system},
		Messages: {Text: string(messages), IsJSON: true}, Tools: {Text: string(tools), IsJSON: true}}, nil
}

func (s *session) open(ctx context.Context, said template.Values) Exchange {
	s.values = s.client.endpoint.values()
	maps.Copy(s.values, said)
	s.values[ConversationID] = template.Value{Text: newUUID()}
	s.jar, _ = cookiejar.New(nil) // it has no error to give
	setup := s.client.endpoint.HTTP.Setup
	if setup == nil {
		return Exchange{}
	}
	x := s.exchange(ctx, setup.HTTPRequest, false, func(c *call) { c.read, c.browses = s.save, true })
	for i, a := range x.Attempts { // recorded before the tokens were known
		x.Attempts[i].Response = redact.Only(s.tokens...).String(a.Response)
		for name, value := range a.Headers {
			a.Headers[name] = redact.Only(s.tokens...).String(value)
		}
	}
	if f, ok := errors.AsType[*failure](x.Err); ok {
		f.message = "the set-up request failed: " + f.message
	}
	return x
}

// save reads the set-up's response.
func (s *session) save(body []byte) (r wire.Reading) {
	d := s.client.endpoint.HTTP
	for _, name := range slices.Sorted(maps.Keys(d.Setup.Save)) {
		raw, err := d.Setup.Save[name].Scalar(body)
		if err != nil {
			r = wire.Reading{Flaw: err.Error() + "; correct setup.save in the target", Mismatch: true}
			continue
		}
		value := template.Value{Text: string(raw)}
		value.IsJSON = json.Unmarshal(raw, &value.Text) != nil // a number stays one
		if s.values[name] = value; s.mayRedact(value.Text) && d.isCredential(name) {
			s.tokens = append(s.tokens, value.Text)
		}
	}
	return r
}

// isCredential tells a saved token, which is redacted, from an id, which is evidence.
func (d Description) isCredential(saved string) bool {
	for header, text := range d.Request.Headers {
		if namesCredential(header) && slices.Contains(template.Names(text), saved) {
			return true
		}
	}
	return namesCredential(saved) || namesCredential(string(d.Setup.Save[saved]))
}

func (s *session) exchange(ctx context.Context, r HTTPRequest, events bool, adjust func(*call)) Exchange {
	c := *s.client
	call, err := c.describe(r, events, s.values)
	if err != nil {
		return Exchange{Err: err}
	}
	// Errors name the URL without what a case put in it.
	c.url, _ = r.address(c.endpoint.values())
	c.secrets, c.keyless = s.secrets(c.secrets...), c.keyless && len(s.tokens) == 0
	call.jar = watchedJar{s.jar, func(value string) {
		s.noteCookie(value)
		c.secrets = s.secrets(c.secrets...)
	}}
	adjust(&call)
	return c.exchange(ctx, call)
}

// newUUID is version 4, since many agents insist on that shape.
func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // it never fails
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
