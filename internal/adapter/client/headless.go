package client

import (
	"cmp"
	"io"
	"slices"

	"proctor/internal/cost"
)

// Headless returns how to run the client on a prompt from standard input. It asks no question, so it needs a sandbox around it.
func (c *Client) Headless(model string, more []string) (argv, env []string) {
	argv = slices.Concat([]string{c.Program}, c.headless, more)
	if model != "" {
		argv = append(argv, "--model="+model)
	}
	return argv, c.headlessEnv
}

// Spent reads what a headless client has printed so far, and returns its session with that session's tokens.
func (c *Client) Spent(getenv func(string) string, output io.Reader) (session string, used cost.Models) {
	type line struct {
		Session  string   `json:"session_id"`
		Thread   string   `json:"thread_id"`
		OpenCode string   `json:"sessionID"`
		Stats    struct { // Gemini CLI's last line, which alone has its side calls
			Models map[string]struct {
				Input, Cached int64
				Total         int64 `json:"total_tokens"`
			}
		}
	}
	totals := cost.Models{}
	eachLine(output, "{", func(l line) bool {
		session = cmp.Or(session, l.Session, l.Thread, l.OpenCode)
		for model, t := range l.Stats.Models {
			totals[model] = cost.Tokens{Input: t.Input, CacheRead: t.Cached, Output: t.Total - t.Input - t.Cached}
		}
		return session == "" || c.printsTotals
	})
	used = c.Usage(getenv, session)
	used.TopUp(totals)
	return session, used
}
