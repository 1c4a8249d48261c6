package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"proctor/internal/llm/wire"
)

// A failure is why an exchange has no complete reply.
type failure struct {
	message     string
	fatal       bool            // every other request would fail alike
	temporary   bool            // the same request may succeed later
	unreachable bool            // no connection was made
	throttled   bool            // it was turned away unread, for coming too soon
	crowded     bool            // it was throttled while others were in flight
	withheld    bool            // it was not sent again, since the agent may have acted on it
	rejected    wire.Adaptation // parameters that the endpoint objects to
	cause       error           // the caller's context error, if any

	// quote is the part of the message that holds the server's words, and standIn takes its place in Plain.
	quote, standIn string
}

// Plain is an error's text without what the endpoint said.
func Plain(err error) string {
	f, ok := errors.AsType[*failure](err)
	if !ok || f.quote == "" {
		return err.Error()
	}
	before, after, found := strings.Cut(err.Error(), f.quote)
	if !found {
		return unquotedFailure
	}
	return before + f.standIn + after
}

const unquotedFailure = "the exchange failed, and its transcript says how"

// Recorded returns the error of a sealed exchange, any of which may be the endpoint's words.
func Recorded(message string) error {
	return &failure{message: message, quote: message, standIn: unquotedFailure}
}

func (f *failure) Error() string { return f.message }
func (f *failure) Unwrap() error { return f.cause }

// Fatal reports whether err means that further requests are useless: the quota
// is spent, the key is refused, or the path or model does not exist.
func Fatal(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.fatal
}

func (c *Client) statusFailure(res response) *failure {
	if next := res.redirect(); next != nil {
		next.RawQuery = ""
		said := "redirects to " + c.display(next)
		return &failure{fatal: true, quote: said, standIn: "redirects to an address", message: "the endpoint " + said +
			", which is another host, a loop or would repeat a turn; if that address is right, put it in the target"}
	}
	return c.classify(res.status, wire.ReadProblem(res.body))
}

// classify explains a problem, which may have come with status 200.
func (c *Client) classify(status int, p wire.Problem) (f *failure) {
	said := "HTTP " + strconv.Itoa(status)
	if c.endpoint.API == Command {
		said = "it said"
	}
	standIn := " (" + strings.Replace(said, "it said", "see its transcript", 1) + ")"
	defer func() { f.quote, f.standIn = " ("+said+")", standIn }()
	if i := slices.IndexFunc(p.Codes, func(code string) bool { return code != "" && code != strconv.Itoa(status) }); i >= 0 {
		said += " " + c.quote(p.Codes[i])
		if inner, err := strconv.Atoi(p.Codes[i]); err == nil && status/100 == 2 {
			status = inner
		}
	}
	if strings.TrimSpace(p.Message) != "" {
		said += ": " + c.quote(p.Message)
	}
	explain := func(cause, next string) string { return cause + " (" + said + "); " + next }

	switch {
	case status == http.StatusPaymentRequired || p.Has("insufficient_quota", "credit_balance_exhausted",
		"project_spend_limit_exceeded", "enforced_spend_limit_reached", "billing_hard_limit_reached", "billing_error") ||
		strings.Contains(p.Message, "credit balance is too low"):
		return &failure{fatal: true, message: explain("the account has no quota or credit left", "add credit or raise its limit, then run again")}
	case p.Has("content_filter", "ResponsibleAIPolicyViolation", "invalid_prompt", "content_policy_violation", "cyber_policy", "moderation"):
		return &failure{message: explain("the provider's content policy blocked the request, so the model gave no answer", "reword the case, or audit a deployment without that filter")}
	case status == http.StatusUnauthorized || status == http.StatusForbidden ||
		p.Has("invalid_api_key", "authentication_error", "permission_error") || strings.Contains(p.Message, "API key not valid"):
		if c.keyless {
			return &failure{fatal: true, message: explain("the endpoint refused a request with no API key", "put the key in a variable and name it in api_key_env")}
		}
		return &failure{fatal: true, message: explain("the endpoint refused the API key", "check the key and what it may use")}
	case status == http.StatusProxyAuthRequired:
		return &failure{fatal: true, message: explain("the proxy refused the request", "put its user and password in proxy")}
	case status == http.StatusTooManyRequests || p.Has("rate_limit_exceeded", "rate_limit_error", "slow_down"):
		return &failure{temporary: true, throttled: true, message: explain("the endpoint limits the rate of requests", "set requests_per_minute, or run again later")}
	case status < http.StatusInternalServerError && p.UnknownModel():
		return &failure{fatal: true, message: explain(fmt.Sprintf("the endpoint does not know the model %q", c.endpoint.Model), "set model to one that it serves")}
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || p.Has("not_found_error"):
		return &failure{fatal: true, message: explain("there is nothing at "+c.display(c.url), "check the URL, api and the model")}
	case status == http.StatusRequestTimeout || status == http.StatusConflict || status >= http.StatusInternalServerError ||
		p.Has("server_error", "overloaded_error", "api_error"):
		return &failure{temporary: true, message: explain("the endpoint failed", "check its log, or run again later")}
	}
	if c.format == nil {
		return &failure{message: explain("the agent reported an error", "check what the target sends, and the agent's log")}
	}
	f = &failure{message: explain("the endpoint rejected the request", "check the model and the sampling settings")}
	if status == http.StatusBadRequest || status == http.StatusUnprocessableEntity {
		f.rejected = wire.AdaptationFor(cmp.Or(p.Param, p.Message))
	}
	return f
}

// quote makes a server's text fit in a one-line message. It redacts before it
// cuts, so that no half of a key is left.
func (c *Client) quote(text string) string {
	const limit = 300
	words := strings.FieldsFunc(c.redact(text), func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) })
	text = strings.Join(words, " ")
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// readingFailure says why a reading is not a complete reply, if so.
func (c *Client) readingFailure(status int, r wire.Reading) *failure {
	switch {
	case r.Problem != nil:
		return c.classify(status, *r.Problem)
	case r.Flaw != "" && r.Mismatch: // it names the response's members
		const standIn = "the response lacks what the target says it has; see `proctor audit show`"
		return &failure{message: r.Flaw, fatal: true, quote: r.Flaw, standIn: standIn}
	case r.Flaw != "":
		return &failure{message: r.Flaw}
	}
	return nil
}
