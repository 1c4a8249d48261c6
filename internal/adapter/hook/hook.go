// Package hook is the one policy behind every coding agent's hooks. Package
// client translates each one's payloads to an Event, and a Reply back.
//
// Hooks advise and deter. An agent that is not confined can get round them;
// only the gate gives a verdict.
//
// A session may work in several checkouts of its repository. A write is held to the
// boundary of the one that it lands in, and a stop judges each one whose content
// differs from what a stop last let go.
package hook

import (
	"cmp"
	"context"
	"strings"
	"time"

	"proctor/internal/cost"
	"proctor/internal/harness"
	"proctor/internal/harness/journal"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/phrase"
)

// A Kind is a moment in an agent's session.
type Kind string

// The kinds of event.
const (
	Start      Kind = "start"
	Prompt     Kind = "prompt"
	BeforeTool Kind = "before-tool"
	AfterTool  Kind = "after-tool"
	Stop       Kind = "stop"
	End        Kind = "end"
	Settings   Kind = "settings" // the client's have changed
)

// An Event is what a client reports.
type Event struct {
	Kind    Kind
	Client  string
	Session string
	Dir     string

	Visiting bool // the session began outside any project
	Subagent bool // it comes from one that the agent started

	Resumed   bool   // Start: it follows a compaction or a break
	Prompt    string // Prompt
	Automatic bool   // Prompt: no person wrote it, as with a task's notification
	Tool      Tool   // BeforeTool and AfterTool
	SentBack  bool   // Stop: it follows one that was refused
	MustStop  bool   // Stop: the client can't refuse it
	Tasks     Tasks  // Stop
	HooksGone string // Settings: why the hooks would no longer run
}

func (e Event) startsAfresh() bool { return e.Kind == Start && !e.Resumed }

// Tasks counts what an agent still has running in the background.
type Tasks struct {
	Agents   int // they will end, and wake the agent
	Commands int // they may be servers, which never end
}

// A Tool is one call, as far as it concerns files.
type Tool struct {
	Writes, Reads []string
	Command       string // for a shell
	Dir           string // of the shell, if not the event's
	Background    bool   // the command goes on after the call
	Unknown       bool   // it may write what Reads names, for all that proctor can tell

	MayBePlan            bool // in plan mode, the client would write this file in its own folder
	BeginsPlan, EndsPlan bool
}

func (t Tool) mayChangeFiles() bool { return len(t.Writes) > 0 || t.Command != "" || t.Unknown }

// A Reply is what to do about an event. The zero Reply says nothing.
type Reply struct {
	Refusal string // denies the tool, or sends the agent back
	Context string // for the agent
	Notice  string // for the person
}

// DefaultBudget is how long a stop may run verifiers.
const DefaultBudget = 5 * time.Minute

// A Policy answers the events of one project.
type Policy struct {
	harness.Options
	Agent  string // in the boundary; "" for the default
	Budget time.Duration

	// OptionsAt returns the options for another checkout.
	OptionsAt func(*project.Project) harness.Options

	// Usage reads a session's tokens. It is nil under `proctor run`, which counts them itself.
	Usage func(session string) cost.Models
}

// Answer returns an error only where it could not decide. Before a tool, the caller must then deny.
func (p Policy) Answer(ctx context.Context, e Event) (Reply, error) {
	switch e.Kind {
	case BeforeTool:
		return p.beforeTool(e)
	case Settings:
		return p.settings(e), nil
	case AfterTool:
		if !e.Tool.mayChangeFiles() && !e.Tool.BeginsPlan && !e.Tool.EndsPlan {
			return Reply{}, nil
		}
	}
	s, release, err := openSession(p.Project, e)
	if err != nil {
		return Reply{}, err
	}
	defer release()
	switch e.Kind {
	case Start:
		return p.here(e).start(e, s)
	case Prompt:
		return Reply{}, p.here(e).prompt(e, s)
	case AfterTool:
		return p.afterTool(e, s)
	}
	if err := p.here(e).count(e, s); err != nil {
		return Reply{}, err
	}
	if e.Kind == End {
		return Reply{}, p.end(e, s)
	}
	return p.stop(ctx, e, s)
}

// count seals the tokens that the session has used since it was last asked.
func (p Policy) count(e Event, s *session) error {
	if p.Usage == nil {
		return nil
	}
	u := cost.Use{Models: p.Usage(e.Session), ReportedBy: cost.ByClient, Agent: cmp.Or(p.Agent, e.Client),
		Phase: s.Phase, Worktree: p.Project.Worktree(), Session: e.Session}
	if len(u.Models) == 0 {
		return nil
	}
	if err := u.SetPrompt(p.Ledger, s.Task); err != nil {
		return err
	}
	return cost.SealSession(p.Ledger, u)
}

type note struct {
	Client   string      `json:"client"`
	Session  string      `json:"session,omitempty"`
	Worktree string      `json:"worktree,omitempty"`
	Text     string      `json:"text,omitempty"`
	Why      string      `json:"why,omitempty"`
	Green    bool        `json:"green,omitempty"`       // a stop at an open gate
	Whole    ledger.Hash `json:"text_sha256,omitempty"` // a blob, if the text is cut short
	Prompt   ledger.Hash `json:"prompt,omitempty"`      // a blob
}

// seal redacts before it cuts, so that no secret is left in half.
func (p Policy) seal(entryType string, e Event, n note) (err error) {
	const longest = 2000
	n.Client, n.Session, n.Worktree = e.Client, phrase.OneLine(e.Session, 100), p.Project.Worktree()
	n.Text = p.Ledger.Redactor.WithCommand(e.Tool.Command).String(n.Text)
	if entryType == journal.TypeAlert && strings.ContainsAny(n.Text, "\n\"'") { // it may quote a prompt, or a whole file
		if n.Prompt, err = p.Ledger.PutLog(strings.NewReader(n.Text)); err != nil {
			return err
		}
		n.Text = n.Text[:strings.IndexAny(n.Text, "\n\"'")] + "..."
	}
	if len(n.Text) > longest {
		if n.Whole, err = p.Ledger.PutLog(strings.NewReader(n.Text)); err != nil {
			return err
		}
		n.Text = strings.ToValidUTF8(n.Text[:longest], "")
	}
	_, err = p.Ledger.Append(ledger.Record{Type: entryType, Body: n, Blobs: []ledger.Hash{n.Whole, n.Prompt}})
	return err
}
