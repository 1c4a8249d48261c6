// Package journal tells the trail's recent entries in a line each, for the handoff and the memory.
package journal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"proctor/internal/cost"
	"proctor/internal/harness/session"
	"proctor/internal/harness/tree"
	"proctor/internal/ledger"
)

// The entries of the memory and of agents' hooks.
const (
	TypeConsolidated = "memory.consolidated"
	TypePrompt       = "agent.prompt"
	TypeDenied       = "agent.denied"
	TypeAlert        = "agent.alert"
	TypeStop         = "agent.stop"
)

// The entries of a run that the journal tells of.
const (
	TypeAttempt  = "run.attempt"
	TypeRunEnded = "run.ended"
)

// A Consolidation says how far the trail has been made into pages.
type Consolidation struct {
	Slug    string `json:"slug"`
	LastSeq int64  `json:"last_seq"`
}

// An Event is one entry that tells of the work.
type Event struct {
	Seq      int64       `json:"seq"`
	Entry    ledger.Hash `json:"entry"`
	At       string      `json:"time"`
	Worktree string      `json:"worktree,omitempty"`
	Text     string      `json:"text"`
	Type     string      `json:"type"`
	Tone     string      `json:"tone,omitempty"` // good or bad, if it is a verdict

	Prompt   ledger.Hash `json:"prompt,omitempty"`   // a blob, which Describe quotes
	Unquoted string      `json:"unquoted,omitempty"` // set if Text has a reviewing model's words

	// Of a verifier's run: its tree, and that of its run before.
	Verifier string      `json:"verifier,omitempty"`
	Tree     ledger.Hash `json:"tree,omitempty"`
	Earlier  ledger.Hash `json:"earlier,omitempty"`
}

// A Journal holds the newest events, oldest first.
type Journal struct {
	Events       []Event         `json:"events"`
	Consolidated int64           `json:"consolidated"`
	Page         string          `json:"page"`    // the last that was made
	Stopped      map[string]Stop `json:"stopped"` // why each worktree's last run ended red
	Dropped      int             `json:"dropped"` // events that left it before a page had them

	changes map[[2]ledger.Hash]string
}

// A Stop is the end of a run that was not green.
type Stop struct {
	Text      string      `json:"text"`
	LastWords ledger.Hash `json:"last_words,omitempty"` // a blob
}

// Describe is empty for the zero Stop.
func (s Stop) Describe(l *ledger.Ledger) (string, error) {
	said, _, err := l.Text(s.LastWords)
	return WithLastWords(s.Text, said), err
}

// WithLastWords adds what an agent said, if anything, to why it stopped.
func WithLastWords(why, said string) string {
	if said == "" {
		return why
	}
	return why + "; it said " + said
}

const mostEvents = 500

var fold = ledger.Fold[Journal]{
	Name:    "journal",
	Version: 4,
	Apply:   (*Journal).apply,
	Types: []string{
		TypeConsolidated, TypePrompt, TypeDenied, TypeAlert, TypeStop, TypeAttempt, TypeRunEnded,
		"verifier.run", "integrity.inspected", "gate.evaluated", "phase.transition", "human.",
		"attempt.blocked", "changes.approved", "command.exec", "audit.finished",
	},
}

// Load returns the journal as it stands.
func Load(l *ledger.Ledger) (*Journal, error) { return fold.Load(l) }

// body has the few fields that the lines need, of every type.
type body struct {
	Consolidation
	Worktree, Verifier, Status, Phase, Decision, To, Reason, Subject, Text, Agent, Verdict, Run, Model, Detail, Method string

	Green   bool
	Attempt int

	Tree      ledger.Hash `json:"workspace_hash"`
	Prompt    ledger.Hash
	LastWords ledger.Hash `json:"last_words"`
	Failed    []string
	Findings  []string
	Error     *struct{ Message string }
	Gate      *struct {
		Passed bool
		Hold   string
	}
	ChildExit  int `json:"child_exit"`
	Violations []struct{ Path string }
}

func (j *Journal) apply(entry ledger.Entry) error {
	var b body
	_ = entry.Decode(&b) // whatever fits will do
	if entry.Type == TypeConsolidated {
		j.Consolidated, j.Page, j.Dropped = b.LastSeq, b.Slug, 0
		return nil
	}
	if j.Stopped == nil {
		j.Stopped = map[string]Stop{}
	}
	if entry.Type == TypeRunEnded && !b.Green {
		j.Stopped[b.Worktree] = Stop{fmt.Sprintf("%.16sZ %s", entry.Time, b.line(entry)), b.LastWords}
	} else if entry.Type == TypeRunEnded || entry.Type == TypeAttempt {
		delete(j.Stopped, b.Worktree)
	}
	e := Event{Seq: entry.Seq, Entry: entry.Ref.Hash, At: entry.Time, Type: entry.Type, Tone: b.tone(entry.Type), Worktree: b.Worktree, Text: strings.Join(strings.Fields(b.line(entry)), " ")}
	if e.Text == "" {
		return nil
	}
	if entry.Type == TypePrompt && b.Prompt != "" {
		e.Text, e.Prompt = "asked something that was pruned", b.Prompt
	} else if entry.Type == "verifier.run" {
		e.Verifier, e.Tree = b.Verifier, b.Tree
		if b.Method != "" {
			b.Failed = nil
			e.Unquoted = b.line(entry)
		}
		for _, old := range j.Events {
			if old.Verifier == e.Verifier && old.Worktree == e.Worktree {
				e.Earlier = old.Tree
			}
		}
	}
	if j.Events = append(j.Events, e); len(j.Events) > mostEvents {
		if j.Events[0].Seq > j.Consolidated {
			j.Dropped++
		}
		j.Events = j.Events[1:]
	}
	return nil
}

func (b body) opened() bool { return b.Gate != nil && b.Gate.Passed && b.Gate.Hold == "" }

func (b body) tone(entryType string) string {
	good := b.Green || b.Verdict == "green" || b.Status == "ok" || b.opened()
	switch entryType {
	case "verifier.run", "gate.evaluated", "audit.finished", TypeRunEnded, TypeDenied, "attempt.blocked", "human.override":
		if good && entryType != "human.override" {
			return "good"
		}
		return "bad"
	case "phase.transition":
		return map[string]string{"passed": "good", "failed": "bad", "blocked": "bad", "escalated": "bad"}[b.Verdict]
	}
	if len(b.Violations) > 0 {
		return "bad"
	}
	return ""
}

// quote marks other people's words as such.
func quote(text string) string {
	const most = 200
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > most {
		runes = append(runes[:most], '…')
	}
	return fmt.Sprintf("%q", string(runes))
}

func (b body) line(e ledger.Entry) string {
	switch e.Type {
	case TypePrompt:
		return "asked: " + quote(b.Text)
	case TypeDenied:
		return "denied: " + quote(b.Text)
	case TypeAlert:
		return "destructive command: " + quote(b.Text)
	case TypeStop:
		return "the agent stopped: " + b.Text
	case TypeAttempt:
		return fmt.Sprintf("attempt %d of run %s began, by %s %s", b.Attempt, b.Run, b.Agent, b.Model)
	case TypeRunEnded:
		return fmt.Sprintf("run %s ended (%s): %s", b.Run, b.Reason, quote(b.Detail))
	case "verifier.run":
		if b.Method != "" {
			b.Verifier += " (" + b.Method + ")"
		}
		if b.Error == nil {
			return b.Verifier + " passed"
		}
		return b.Verifier + " did not pass: " + quote(cmp.Or(strings.Join(b.Failed, ", "), b.Error.Message))
	case "integrity.inspected":
		if len(b.Findings) == 0 {
			return ""
		}
		return b.Verifier + " had findings of " + strings.Join(b.Findings, ", ")
	case "gate.evaluated":
		if b.opened() {
			return "the gate was green"
		}
		return "the gate was red"
	case "attempt.blocked":
		return "the agent gave up: " + quote(b.Reason)
	case "changes.approved", "human.approval":
		return e.Actor + " approved " + quote(cmp.Or(b.Subject, "changes to the tests"))
	case "command.exec":
		return fmt.Sprintf("agent %s ran confined, and exited %d with %d violations", b.Agent, b.ChildExit, len(b.Violations))
	case "audit.finished":
		return "an audit ended " + b.Verdict
	case "run.attempted": // the fold takes it for a TypeAttempt
		return ""
	}
	if b.Phase == "" {
		return "the standing gate: " + b.Decision
	}
	return fmt.Sprintf("phase %s: %s, to %s", b.Phase, b.Decision, cmp.Or(b.To, "the end"))
}

// HoldsPrompt reports whether an entry has a prompt or a task in its body, where 0.1.0 sealed them.
func HoldsPrompt(e ledger.Entry) bool {
	var b struct {
		Text, Task string
		ReportedBy string `json:"reported_by"`
		Command    []string
	}
	_ = e.Decode(&b) // whatever fits will do
	switch e.Type {
	case TypePrompt:
		return b.Text != ""
	case session.Type:
		return slices.ContainsFunc(b.Command, session.MayBePrompt)
	case cost.Type:
		return b.Task != "" && b.ReportedBy == cost.ByClient
	}
	return strings.HasPrefix(e.Type, "run.") && b.Task != ""
}

// Unconsolidated returns the events that no page has yet.
func (j *Journal) Unconsolidated() []Event {
	return slices.DeleteFunc(slices.Clone(j.Events), func(e Event) bool { return e.Seq <= j.Consolidated })
}

// Describe quotes a prompt, and adds to a verifier's run the files that changed since its last.
func (j *Journal) Describe(l *ledger.Ledger, e Event) (string, error) {
	prompt, found, err := l.Text(e.Prompt)
	if found || err != nil {
		return "asked: " + quote(prompt), err
	}
	if e.Earlier == "" || e.Tree == "" || e.Earlier == e.Tree {
		return e.Text, nil
	}
	key := [2]ledger.Hash{e.Earlier, e.Tree}
	if _, known := j.changes[key]; !known {
		before, err := l.Blob(e.Earlier)
		after, otherErr := l.Blob(e.Tree)
		if err = cmp.Or(err, otherErr); err != nil {
			return "", err
		} else if j.changes == nil {
			j.changes = map[[2]ledger.Hash]string{}
		}
		j.changes[key] = tree.Describe(tree.Diff(before, after))
	}
	return e.Text + ", after " + j.changes[key], nil
}
