package llm

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"strings"

	"proctor/internal/llm/wire"
)

const maxRedirects = 3

// A call is one HTTP request, and how to read its response.
type call struct {
	method string
	url    *url.URL
	header http.Header
	encode func(wire.Adaptation) ([]byte, error)
	read   func(body []byte) wire.Reading

	jar http.CookieJar // may be nil
	// ends, if set, finds the end of a stream that its server may leave open.
	ends func(body []byte) (ended bool, scanned int)
	// stateful says that the agent remembers the request, so it must not get it twice.
	stateful bool
	// browses follows a 302 or 303 with a GET, as a login form expects. A turn would lose its prompt so.
	browses bool
}

// exchange makes attempts until one gives a reply or another is useless. It
// retries temporary failures, follows redirects that stay on the host, and
// adapts to an endpoint that rejects a parameter.
func (c *Client) exchange(ctx context.Context, call call) (x Exchange) {
	adapted := wire.Adaptation(c.learned.Load())
	var spent retries
	for redirects := 0; ; {
		body, err := call.encode(adapted)
		if err != nil {
			return unwritable(err)
		}
		res, reply, f := c.attempt(ctx, call, body)
		x.Attempts, x.Reply = append(x.Attempts, c.record(res)), reply
		if res.status != 0 {
			c.down.Store(false)
		}
		if res.succeeded() {
			c.learned.Or(uint32(adapted))
		}
		if f == nil {
			return x
		}

		if next := res.redirect(); next != nil && call.follows(res.status, next) && redirects < maxRedirects {
			next.User = call.url.User
			call.url = next
			if redirects++; call.browses && (res.status == http.StatusFound || res.status == http.StatusSeeOther) {
				call.method, call.encode = http.MethodGet, func(wire.Adaptation) ([]byte, error) { return nil, nil }
			}
			continue
		}
		if more := call.changedBy(body, adapted, f.rejected); more != 0 {
			adapted |= more
			continue
		}
		if reply.Silent() && ctx.Err() == nil && c.awaitRetry(ctx, call, res, f, &spent) {
			continue
		}
		if f.unreachable {
			c.down.Store(true)
		}
		x.Err = c.settle(ctx, f)
		return x
	}
}

// settle makes a failure fit to leave the package.
func (c *Client) settle(ctx context.Context, f *failure) error {
	f.message, f.quote, f.cause = c.redact(f.message), c.redact(f.quote), ctx.Err()
	return f
}

// attempt waits for the limiter, sends once, and tells the limiter how it went.
func (c *Client) attempt(ctx context.Context, call call, body []byte) (response, Reply, *failure) {
	ticket, err := c.limiter.Acquire(ctx)
	if err != nil {
		return unsent(call.url, body, err), Reply{}, c.transportFailure(err)
	}
	res := c.send(ctx, call, body)
	reply, f := c.read(res, call.read)
	c.report(ticket, res, f)
	return res, reply, f
}

// read turns a response into a reply, and says why it is not a complete one.
func (c *Client) read(res response, parse func([]byte) wire.Reading) (Reply, *failure) {
	if res.status == 0 {
		return Reply{}, c.transportFailure(res.err)
	}
	if !res.succeeded() {
		return Reply{}, c.statusFailure(res)
	}
	reading := parse(res.body)
	if res.err != nil {
		return reading.Reply, c.transportFailure(res.err)
	}
	return reading.Reply, c.readingFailure(res.status, reading)
}

// changedBy returns those of the wanted adaptations that would change the body.
func (call call) changedBy(body []byte, made, wanted wire.Adaptation) (useful wire.Adaptation) {
	for ; wanted != 0; wanted &= wanted - 1 {
		one := wanted & -wanted
		if other, err := call.encode(made | one); err == nil && !bytes.Equal(other, body) {
			useful |= one
		}
	}
	return useful
}

// follows never lets a header reach another host. Only 307 and 308 promise that
// the server did not act on the request.
func (call call) follows(status int, next *url.URL) bool {
	return staysOnHost(call.url, next) && (!call.stateful || status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect)
}

// staysOnHost allows a redirect within one origin, or its upgrade to https.
func staysOnHost(from, to *url.URL) bool {
	if !strings.EqualFold(from.Hostname(), to.Hostname()) {
		return false
	}
	if from.Scheme == to.Scheme {
		return from.Port() == to.Port()
	}
	return to.Scheme == "https" && from.Port() == "" && to.Port() == ""
}
