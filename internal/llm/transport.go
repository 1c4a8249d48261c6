package llm

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"proctor/internal/llm/pace"
)

// MaxReplyBytes is the size of the largest response body, after decompression.
const MaxReplyBytes = 32 << 20

// keptOfOversized is how much of a refused body stays as evidence.
const keptOfOversized = 64 << 10

// lingering is how long a stream is read after its declared end, for its usage.
const lingering = 250 * time.Millisecond

var (
	errTooLarge = errors.New("the reply is larger than 32 MiB")
	errTimeout  = errors.New("the request timed out")
)

// A response is one attempt before redaction. Its status is 0 if none arrived.
type response struct {
	url      *url.URL
	request  []byte
	start    time.Time
	duration time.Duration
	status   int
	header   http.Header
	body     []byte
	err      error
}

func (r response) succeeded() bool { return r.status/100 == 2 }

// redirect returns where the response points, or nil.
func (r response) redirect() *url.URL {
	location := r.header.Get("Location")
	if r.status/100 != 3 || location == "" {
		return nil
	}
	next, err := r.url.Parse(location)
	if err != nil {
		return nil
	}
	return next
}

// unsent is an attempt that the limiter never let go.
func unsent(target *url.URL, body []byte, err error) response {
	return response{url: target, request: body, start: time.Now(), err: fmt.Errorf("not sent: %w", err)}
}

func (c *Client) send(ctx context.Context, call call, body []byte) response {
	deadline, cancel := context.WithTimeout(ctx, c.endpoint.Timeout)
	defer cancel()
	res := response{url: call.url, request: body, start: time.Now()}
	res.err = c.roundTrip(deadline, call, &res)
	res.duration = time.Since(res.start)

	// A url.Error repeats the URL, with its credentials.
	if wrapped, ok := errors.AsType[*url.Error](res.err); ok {
		res.err = wrapped.Err
	}
	if res.err != nil && deadline.Err() != nil && ctx.Err() == nil {
		res.err = errTimeout
	}
	return res
}

func (c *Client) roundTrip(ctx context.Context, call call, res *response) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	req, err := http.NewRequestWithContext(ctx, call.method, res.url.String(), bytes.NewReader(res.request))
	if err != nil {
		return err
	}
	req.Header = call.header.Clone()
	client := *c.http
	client.Jar = call.jar
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	res.status, res.header = resp.StatusCode, resp.Header
	if resp.ContentLength > MaxReplyBytes {
		return errTooLarge
	}
	res.body, err = readBody(io.LimitReader(resp.Body, MaxReplyBytes+1), call.ends, hangUp)
	if len(res.body) > MaxReplyBytes {
		res.body = bytes.Clone(res.body[:keptOfOversized])
		return errTooLarge
	}
	return err
}

// readBody reads to the end of the body, or hangs up shortly after a stream's declared end.
func readBody(r io.Reader, ends func([]byte) (bool, int), hangUp func()) ([]byte, error) {
	if ends == nil {
		return io.ReadAll(r)
	}
	var body []byte
	part := make([]byte, 32<<10)
	for scanned := 0; ; {
		n, err := r.Read(part)
		body = append(body, part[:n]...)
		if errors.Is(err, io.EOF) {
			return body, nil
		}
		if bytes.ContainsAny(part[:n], "\r\n") {
			ended, more := ends(body[scanned:])
			if scanned += more; ended {
				break
			}
		}
		if err != nil {
			return body, err
		}
	}
	defer time.AfterFunc(lingering, hangUp).Stop()
	rest, _ := io.ReadAll(r) // the reply is whole, however this ends
	return append(body, rest...), nil
}

// record turns a response into evidence, without credentials.
func (c *Client) record(res response) Attempt {
	a := Attempt{
		Time:       res.start.UTC(),
		DurationMS: res.duration.Milliseconds(),
		URL:        c.display(res.url),
		Request:    c.redact(string(res.request)),
		Status:     res.status,
		Truncated:  errors.Is(res.err, errTooLarge),
	}
	for name, values := range res.header {
		if name = strings.ToLower(name); isUsefulHeader(name) {
			if a.Headers == nil {
				a.Headers = map[string]string{}
			}
			a.Headers[name] = c.redact(strings.Join(values, ", "))
		}
	}
	if body := c.redact(string(res.body)); utf8.ValidString(body) {
		a.Response = body
	} else {
		a.ResponseBase64 = base64.StdEncoding.EncodeToString([]byte(body))
	}
	if res.err != nil {
		a.Error = c.redact(res.err.Error())
	}
	return a
}

func (c *Client) display(u *url.URL) string {
	if u == nil {
		return c.endpoint.Address()
	}
	public := *u
	public.User = nil
	return c.redact(public.String())
}

// isUsefulHeader lists what to keep, since cookies and the like are credentials.
func isUsefulHeader(name string) bool {
	switch name {
	case "content-type", "content-encoding", "date", "location", "server", "retry-after", "retry-after-ms",
		"x-should-retry", "openai-model", "openai-version", "openai-processing-ms":
		return true
	}
	return strings.HasSuffix(name, "request-id") || strings.HasPrefix(name, "x-ratelimit-")
}

func (c *Client) transportFailure(err error) *failure {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, errTooLarge):
		return &failure{message: errTooLarge.Error() + "; set max_tokens, or check the base URL"}
	case errors.Is(err, pace.ErrExhausted):
		return &failure{fatal: true, message: pace.ErrExhausted.Error() + " (HTTP 429); set requests_per_minute, or run again later"}
	case errors.Is(err, errTimeout):
		return &failure{message: fmt.Sprintf("the request timed out: no complete reply within %s; raise the timeout or lower the concurrency", c.endpoint.Timeout)}
	case errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) && op == nil:
		return &failure{message: "the request was interrupted; run again to send it"}
	case untrusted:
		return &failure{fatal: true, message: fmt.Sprintf("can't trust %s: %v; check the host name, or name its authority's certificate in ca_file", c.url.Host, err)}
	case errors.Is(err, http.ErrSchemeMismatch):
		return &failure{fatal: true, message: c.url.Host + " does not speak https; start the base URL with http://"}
	case errors.Is(err, errTunnel):
		return &failure{message: fmt.Sprintf("can't reach %s: %v; check proxy, and its user and password", c.url.Host, err), fatal: errors.Is(err, errProxyLogin), temporary: true, unreachable: true}
	case op != nil && op.Op == "proxyconnect":
		return &failure{message: fmt.Sprintf("can't reach the proxy: %v; check proxy, or HTTPS_PROXY and HTTP_PROXY", op.Err), temporary: !op.Timeout(), unreachable: true}
	case op != nil && op.Op == "dial":
		return &failure{
			message:     fmt.Sprintf("can't reach %s: %v; check that the server is running and the base URL is right", c.url.Host, op.Err),
			temporary:   !op.Timeout(),
			unreachable: true,
		}
	}
	said := fmt.Sprintf("broke: %v", err) // which quotes a response that is not HTTP
	return &failure{temporary: true, quote: said, standIn: "broke",
		message: "the connection to " + c.url.Host + " " + said + "; check the server's log and run again"}
}
