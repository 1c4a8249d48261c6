package hook

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"proctor/internal/harness"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/handoff"
	"proctor/internal/harness/journal"
	"proctor/internal/harness/memory"
	"proctor/internal/ledger"
	"proctor/internal/project/phrase"
)

const (
	typeStarted = "agent.started"
	typeEnded   = "agent.ended"
)

func (p Policy) store() memory.Store { return memory.Store{Project: p.Project, Ledger: p.Ledger} }

// status has a problem where the gate can't be judged, and an error only where the ledger fails.
func (p Policy) status() (s *harness.Status, problem, err error) {
	h, problem := harness.Open(p.Options)
	if problem == nil {
		s, problem = h.Status(true)
	}
	if errors.As(problem, new(*ledger.CompromisedError)) {
		return nil, nil, problem
	}
	return s, problem, nil
}

func (p Policy) start(e Event, s *session) (Reply, error) {
	if s.TurnBegan == "" {
		if err := p.beginTurn(s); err != nil {
			return Reply{}, err
		}
		// The agent waits for its first prompt, and what changes until then is the person's.
		if err := p.rest(p.note(s)); err != nil {
			return Reply{}, err
		}
	}
	status, problem, err := p.status()
	if err != nil {
		return Reply{}, err
	}
	told, err := handoff.Build(p.store(), status, problem, handoff.Options{Budget: handoff.DefaultBudget, Recent: 5})
	if err != nil {
		return Reply{}, err
	}
	text := handoff.Rules(nil)
	if h, err := harness.LoadBoundary(p.Options); err == nil && h.BoundaryFile() != "" {
		if id, err := h.ChooseAgent(p.Agent); err == nil {
			text = handoff.Rules(new(h.Boundary.Agents[id]))
		}
	}
	return Reply{Context: text + "\n" + told.Text}, p.seal(typeStarted, e, note{})
}

func (p Policy) beginTurn(s *session) error {
	s.TurnBegan = ledger.Timestamp(p.Ledger.Now())
	s.SentBack = 0
	s.Phase = harness.CurrentPhase(p.Options)
	c, err := p.arrive(s)
	if err != nil {
		return err
	}
	c.Touched = true
	return nil
}

func (p Policy) prompt(e Event, s *session) error {
	// Gemini CLI submits our own refusal as the next prompt.
	if s.SentBack > 0 && strings.Contains(e.Prompt, sentBackOpening) {
		return nil
	}
	if !e.Automatic {
		if err := p.beginTurn(s); err != nil {
			return err
		}
		harness.AgentActs(p.Project, harness.Act{Untold: true})
		s.Prompted = true
		s.Task = cmp.Or(s.Task, phrase.OneLine(p.Ledger.Redactor.String(e.Prompt), 120))
	}
	prompt, err := p.Ledger.PutLog(strings.NewReader(e.Prompt))
	if err != nil {
		return err
	}
	return p.seal(journal.TypePrompt, e, note{Prompt: prompt})
}

func (p Policy) afterTool(e Event, s *session) (Reply, error) {
	if e.Tool.BeginsPlan || e.Tool.EndsPlan {
		s.Planning = e.Tool.BeginsPlan
		return Reply{}, nil
	}
	r := p.reachOf(e, e.Effects(p.Getenv("HOME")))
	for _, at := range r.worked {
		if c := s.checkout(at.Root); c != nil && c.Working && harness.HasRested(at) {
			// Another session rested while this tool ran.
			if err := harness.AgentWorksOn(p.in(at).Options); err != nil {
				return Reply{}, err
			}
		}
	}
	r.noteActivity(nil, false)
	if r.edits && !e.Subagent && !e.Tool.Background {
		s.Edited = true
	}
	for _, at := range r.named {
		c := p.in(at).note(s)
		if c.Touched || c.Seen != harness.TreeHash(p.in(at).Options) {
			r.worked = append(r.worked, at)
		}
	}
	var stale []string
	for _, at := range r.worked {
		c := p.in(at).note(s)
		c.Touched = true
		lines, err := p.in(at).noteStale(c)
		if err != nil {
			return Reply{}, err
		}
		stale = append(stale, lines...)
	}
	if len(stale) == 0 {
		return Reply{}, nil
	}
	const advice = ". Run `proctor verify` before you call the work done."
	return Reply{Context: "proctor: evidence went stale. " + strings.Join(stale, "; ") + advice}, nil
}

// noteStale returns what has newly gone stale. If the tree is still the one that was judged, something else that
// verifiers read has changed, such as an ignored file. The next stop must judge that too.
func (p Policy) noteStale(c *checkout) ([]string, error) {
	status, _, err := p.status()
	if status == nil {
		return nil, err
	}
	lines := c.newlyStale(status)
	if len(lines) > 0 && harness.QuickHash(p.Options) == p.lastJudged() {
		p.forgetJudged()
	}
	return lines, nil
}

// newlyStale names each verifier once for each run of it.
func (c *checkout) newlyStale(status *harness.Status) (lines []string) {
	const remembered = 200
	for _, e := range status.Evidence {
		i := slices.IndexFunc(status.Gate.Checks, func(check gate.Outcome) bool {
			return check.Stale && strings.HasPrefix(check.Label+" ", e.Verifier+" ")
		})
		if i >= 0 && !slices.Contains(c.Told, string(e.ID)) {
			c.Told = append(c.Told[max(0, len(c.Told)-remembered):], string(e.ID))
			reason := strings.TrimPrefix(status.Gate.Checks[i].Reason, "stale: ")
			lines = append(lines, e.Verifier+": "+phrase.OneLine(reason, 300))
		}
	}
	return lines
}

func (p Policy) end(e Event, s *session) error {
	if err := p.each(s, Policy.rest); err != nil {
		return err
	}
	if err := p.seal(typeEnded, e, note{}); err != nil {
		return err
	}
	_, err := p.store().Consolidate(false)
	return err
}

func (p Policy) settings(e Event) Reply {
	if e.HooksGone == "" {
		return Reply{}
	}
	_ = p.seal(journal.TypeDenied, e, note{Text: "a change of settings: " + e.HooksGone}) // it is refused either way
	return Reply{Refusal: "proctor: this change is not taken up in this session, since " + e.HooksGone}
}
