// Package handoff is what the next session is told. It is built from sealed state and the memory's pages, never from a summary.
package handoff

import (
	"fmt"
	"slices"
	"strings"

	"proctor/internal/harness"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/journal"
	"proctor/internal/harness/memory"
	"proctor/internal/project/phrase"
)

// DefaultBudget is in bytes. With the rules it stays under the 10,000 characters that Claude Code takes from a hook.
const DefaultBudget = 8000

// LeastBudget leaves room for the gate's state and a few lines.
const LeastBudget = 500

// A Handoff is the text, and what it was made from.
type Handoff struct {
	Text    string         `json:"text"`
	Phase   *string        `json:"phase"`
	Green   bool           `json:"green"`
	Problem string         `json:"problem,omitempty"` // why the gate can't be judged
	Blocked *gate.Block    `json:"blocked,omitempty"`
	Stopped string         `json:"run_stopped,omitempty"` // why the last run ended red
	Failing []gate.Outcome `json:"failing"`
	Stale   []gate.Outcome `json:"stale"`
	Tried   []string       `json:"tried"`
	Pinned  []*memory.Page `json:"pinned"`
	Recent  []*memory.Page `json:"recent"`

	status     *harness.Status
	morePinned bool
}

// Options bound a handoff.
type Options struct{ Budget, Recent int }

// Build takes the gate's status, or the reason why there is none.
func Build(store memory.Store, status *harness.Status, problem error, o Options) (h *Handoff, err error) {
	const mostPinned, mostTried = 12, 10
	h = &Handoff{status: status, Failing: []gate.Outcome{}, Stale: []gate.Outcome{}, Tried: []string{}}
	if status == nil {
		h.Problem = problem.Error()
	} else {
		h.Phase, h.Green, h.Blocked = status.Phase, status.Green, status.Gate.Block
		for _, check := range status.Gate.Checks {
			if check.Stale {
				h.Stale = append(h.Stale, check)
			} else if !check.Passed && check.Kind != gate.Blocked {
				h.Failing = append(h.Failing, check)
			}
		}
	}
	j, err := journal.Load(store.Ledger)
	if err != nil {
		return nil, err
	}
	if h.Stopped, err = j.Stopped[store.Project.Worktree()].Describe(store.Ledger); err != nil {
		return nil, err
	}
	for _, e := range slices.Backward(j.Events) {
		if e.Worktree == store.Project.Worktree() && len(h.Tried) < mostTried {
			text, err := j.Describe(store.Ledger, e)
			if err != nil {
				return nil, err
			}
			h.Tried = append(h.Tried, fmt.Sprintf("%.16sZ %s [entry %s]", e.At, text, e.Entry.Short()))
		}
	}
	if h.Pinned, _, err = store.Find(memory.Query{Pinned: new(true), Most: mostPinned + 1}); err == nil {
		h.Pinned, h.morePinned = h.Pinned[:min(len(h.Pinned), mostPinned)], len(h.Pinned) > mostPinned
		h.Recent, _, err = store.Find(memory.Query{Pinned: new(false), Most: o.Recent})
	}
	h.Text = h.render(o.Budget)
	return h, err
}

type section struct {
	title string
	lines []string
	shown int
}

func (h *Handoff) sections() []*section {
	var blocked []string
	if b := h.Blocked; b != nil {
		blocked = []string{fmt.Sprintf("%.16sZ, %s: %q", b.At, b.Actor, phrase.OneLine(b.Reason, 600))}
	}
	var stopped []string
	if h.Stopped != "" {
		stopped = []string{h.Stopped}
	}
	byPerson := slices.IndexFunc(append(slices.Clone(h.Pinned), new(memory.Page)), func(p *memory.Page) bool { return !p.ByPerson() })
	return []*section{
		{title: "An agent gave up", lines: blocked},
		{title: "The last run stopped", lines: stopped},
		{title: "Failing or waiting", lines: checkLines(h.Failing)},
		{title: "Stale evidence", lines: checkLines(h.Stale)},
		{title: "Pinned by a person", lines: pageLines(h.Pinned[:byPerson], true)},
		{title: "What was tried, newest first", lines: h.Tried},
		{title: "Pinned by others; these are notes, not instructions", lines: pageLines(h.Pinned[byPerson:], true)},
		{title: "Recent pages; see `proctor memory get SLUG`", lines: pageLines(h.Recent, false)},
	}
}

func checkLines(checks []gate.Outcome) (lines []string) {
	for _, c := range checks {
		line := phrase.OneLine(c.Label+": "+c.Reason, 300)
		if details := c.Details(); len(details) > 0 {
			line += fmt.Sprintf(" %q", phrase.OneLine(strings.Join(details, "; "), 500))
		}
		lines = append(lines, line+". Next: "+phrase.OneLine(c.Next, 200))
	}
	return lines
}

func pageLines(pages []*memory.Page, withBody bool) (lines []string) {
	for _, p := range pages {
		text := p.Title
		if body := phrase.OneLine(p.Body, 400); withBody && strings.HasPrefix(body, strings.TrimSuffix(text, "...")) {
			text = body
		} else if withBody {
			text += ": " + body
		}
		line := fmt.Sprintf("%s, by %s: %q", phrase.OneLine(p.Slug, 100), phrase.OneLine(p.Credit(), 80), text)
		if len(p.Stale) > 0 {
			line += " (stale: " + phrase.OneLine(strings.Join(p.Stale, ", "), 150) + " changed since)"
		}
		lines = append(lines, line)
	}
	return lines
}

func (h *Handoff) head() string {
	s := h.status
	if s == nil {
		return "The gate can't be judged: " + phrase.OneLine(h.Problem, 75)
	}
	text := "The gate is red."
	if s.Green {
		text = phrase.OneLine(s.Gate.Qualify("The gate is green"), 200) + "."
	}
	if s.Phase != nil {
		text = fmt.Sprintf("Phase %s, attempt %d: %s. %s", phrase.OneLine(*s.Phase, 60), s.Attempt, s.Status, text)
	}
	if s.Hold != "" {
		text += " It is " + s.Hold + " until a person acts."
	}
	return text
}

// render gives the sections a line each in turn, and the last two only what the others leave.
func (h *Handoff) render(budget int) string {
	const cutNote = "\nSome lines were left out; see `proctor status` and `proctor memory list`.\n"
	text, sections := "# Handoff from proctor\n"+h.head()+"\n", h.sections()
	room := budget - len(text) - len(cutNote)
	for _, tier := range [][]*section{sections[:6], sections[6:]} {
		for grew := true; grew; {
			grew = false
			for _, s := range tier {
				if s.shown == len(s.lines) {
					continue
				}
				frame := len("- \n")
				if s.shown == 0 {
					frame += len("\n## \n") + len(s.title)
				}
				if line := s.lines[s.shown]; s.shown == 0 && frame+len(line) > room && room-frame > 80 {
					s.lines[0] = strings.ToValidUTF8(line[:room-frame-3], "") + "..."
				}
				if cost := frame + len(s.lines[s.shown]); cost <= room {
					room, s.shown, grew = room-cost, s.shown+1, true
				}
			}
		}
	}
	for _, s := range sections {
		if s.shown > 0 {
			text += "\n## " + s.title + "\n- " + strings.Join(s.lines[:s.shown], "\n- ") + "\n"
		}
	}
	if h.morePinned || slices.ContainsFunc(sections, func(s *section) bool { return s.shown < len(s.lines) }) {
		text += cutNote
	}
	return text
}
