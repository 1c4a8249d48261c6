package client

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	_ "modernc.org/sqlite" // OpenCode's records

	"proctor/internal/cost"
	"proctor/internal/project/disk"
)

// Usage returns a session's tokens so far, from the client's own records. What can't be read counts as nothing.
func (c *Client) Usage(getenv func(string) string, session string) cost.Models {
	used := cost.Models{}
	if len(session) < 8 || strings.Trim(strings.ToLower(session), "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		return used
	}
	// The agent writes here, so no link may lead out.
	if root, err := os.OpenRoot(c.recordsDir(getenv)); err == nil {
		defer root.Close()
		c.readUsage(records{root}, session, used)
	}
	return used
}

type records struct{ *os.Root }

func (r records) glob(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		found, _ := fs.Glob(r.FS(), pattern)
		names = append(names, found...)
	}
	return names
}

// eachRecord visits the lines of a file that hold a word, until visit returns false.
func eachRecord[Line any](r records, name, word string, visit func(Line) bool) {
	if f, _, err := disk.Regular(r.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)); err == nil {
		defer f.Close()
		eachLine(f, word, visit)
	}
}

func eachLine[Line any](text io.Reader, word string, visit func(Line) bool) {
	const longest, mostBytes = 64 << 20, 4 << 30
	lines := bufio.NewScanner(io.LimitReader(text, mostBytes))
	lines.Buffer(nil, longest)
	for lines.Scan() {
		var line Line
		if bytes.Contains(lines.Bytes(), []byte(word)) && json.Unmarshal(lines.Bytes(), &line) == nil && !visit(line) {
			return
		}
	}
}

// messages keeps the last word on each, since a client repeats a message as it grows.
type messages map[string]message

type message struct {
	model  string
	tokens cost.Tokens
}

func (all messages) addTo(used cost.Models) {
	for _, m := range all {
		used.Add(m.model, m.tokens)
	}
}

type claudeLine struct {
	Type, RequestedModel, RequestRef string

	Message struct {
		ID, Model string
		Usage     struct {
			Input      int64 `json:"input_tokens"`
			Output     int64 `json:"output_tokens"`
			CacheRead  int64 `json:"cache_read_input_tokens"`
			CacheWrite int64 `json:"cache_creation_input_tokens"`
			Written    struct {
				Long int64 `json:"ephemeral_1h_input_tokens"`
			} `json:"cache_creation"`
		}
	}
	ModelUsage map[string]struct {
		InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens, CacheCreationEphemeral1hInputTokens int64
	}
}

func claudeUsage(r records, session string, used cost.Models) {
	all, totals := messages{}, cost.Models{}
	for _, file := range r.glob("projects/*/"+session+".jsonl", "projects/*/"+session+"/subagents/*.jsonl") {
		eachRecord(r, file, `sage"`, func(line claudeLine) bool {
			if u := line.Message.Usage; line.Type == "assistant" {
				all[line.Message.ID+line.RequestRef] = message{cmp.Or(line.RequestedModel, line.Message.Model),
					cost.Tokens{Input: u.Input, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, CacheWrite1h: u.Written.Long}}
			} else if line.Type == "cost-state" { // it has the side calls too, and comes only at the end
				totals = cost.Models{}
				for model, u := range line.ModelUsage {
					totals.Add(model, cost.Tokens{Input: u.InputTokens, Output: u.OutputTokens, CacheRead: u.CacheReadInputTokens,
						CacheWrite: u.CacheCreationInputTokens, CacheWrite1h: u.CacheCreationEphemeral1hInputTokens})
				}
			}
			return true
		})
	}
	all.addTo(used)
	used.TopUp(totals)
}

type codexTokens struct {
	Input      int64 `json:"input_tokens"` // with the cached ones
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cached_input_tokens"`
	CacheWrite int64 `json:"cache_write_input_tokens"`
}

func (t codexTokens) apart() cost.Tokens {
	return cost.Apart(t.Input, t.Output, t.CacheRead, t.CacheWrite)
}

type codexLine struct {
	Type    string
	Payload struct {
		Type, Model string
		Session     string `json:"session_id"`
		Thread      string `json:"thread_id"`
		Usage       codexTokens
		Info        *struct {
			Total codexTokens `json:"total_token_usage"`
		}
	}
}

func codexUsage(r records, session string, used cost.Models) {
	files := r.glob("sessions/*/*/*/rollout-*.jsonl") // in the order in which they began
	own := slices.IndexFunc(files, func(file string) bool { return strings.HasSuffix(file, session+".jsonl") })
	if own < 0 {
		return
	}
	model, counted := "", cost.Tokens{}
	eachRecord(r, files[own], `"type":"t`, func(line codexLine) bool {
		if p := line.Payload; line.Type == "turn_context" {
			model = p.Model
		} else if p.Type == "token_count" && p.Info != nil { // cumulative
			used.Add(model, p.Info.Total.apart().Beyond(counted))
			counted = p.Info.Total.apart()
		}
		return true
	})
	// A subagent has a file of its own, which may open with a copy of its parent's.
	for _, file := range files[own+1:] {
		eachRecord(r, file, `"session_id"`, func(line codexLine) bool {
			p := line.Payload
			if line.Type == "token_usage_record" && p.Thread != "" && strings.HasSuffix(file, p.Thread+".jsonl") {
				used.Add(p.Model, p.Usage.apart())
			}
			return line.Type != "session_meta" || p.Session == session
		})
	}
}

type geminiLine struct {
	ID, Type, Model string
	Tokens          struct{ Input, Output, Cached, Thoughts, Tool int64 }
}

func geminiUsage(r records, session string, used cost.Models) {
	all := messages{}
	for _, file := range r.glob("tmp/*/chats/session-*-"+session[:8]+".jsonl", path.Join("tmp/*/chats", session, "*.jsonl")) {
		eachRecord(r, file, `"tokens":{`, func(line geminiLine) bool {
			if t := line.Tokens; line.Type == "gemini" {
				all[line.ID] = message{line.Model, cost.Tokens{Input: t.Input - t.Cached + t.Tool, Output: t.Output + t.Thoughts, CacheRead: t.Cached}}
			}
			return true
		})
	}
	all.addTo(used)
}

func openCodeUsage(r records, session string, used cost.Models) {
	const name = "opencode.db"
	for _, file := range r.glob(name + "*") {
		if info, err := r.Lstat(file); err != nil || !info.Mode().IsRegular() {
			return
		}
	}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: filepath.Join(r.Name(), name), RawQuery: "mode=ro&_pragma=busy_timeout(2000)"}).String())
	if err != nil {
		return
	}
	defer db.Close() //nolint:errcheck // it was only read
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	rows, err := db.QueryContext(ctx, `WITH RECURSIVE family(id) AS (SELECT ? UNION SELECT s.id FROM session s JOIN family f ON s.parent_id = f.id)
		SELECT data FROM message WHERE session_id IN family`, session)
	if err != nil {
		return
	}
	defer rows.Close() //nolint:errcheck // likewise
	for rows.Next() {
		var data []byte
		var m struct {
			ModelID string
			Tokens  struct {
				Input, Output, Reasoning int64
				Cache                    struct{ Read, Write int64 }
			}
		}
		if rows.Scan(&data) == nil && json.Unmarshal(data, &m) == nil {
			used.Add(m.ModelID, cost.Tokens{Input: m.Tokens.Input, Output: m.Tokens.Output + m.Tokens.Reasoning, CacheRead: m.Tokens.Cache.Read, CacheWrite: m.Tokens.Cache.Write})
		}
	}
}
