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
	status, problem, err := p.status()
	if err != nil {
		return Reply{}, err
	}
	if s.TurnBegan == "" {
		p.beginTurn(s)
		s.noteStart(status)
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
	return Reply{Context: text + "\n" + told.Text}, p.seal(typeStarted, e, "", "")
}

func (s *session) noteStart(status *harness.Status) {
	if status == nil {
		s.Old = []string{unjudged}
		return
	}
	s.Old = handoff.Failures(status.Gate)
	s.newlyStale(status)
	for _, e := range status.Evidence {
		if slices.Contains(status.Gate.EvidenceIDs, e.ID) {
			s.Judged = append(s.Judged, e.Verifier)
		}
	}
}

func (p Policy) beginTurn(s *session) {
	s.TurnBegan, s.TurnTree, s.SentBack = ledger.Timestamp(p.Ledger.Now()), harness.QuickHash(p.Options), 0
	s.Phase = harness.CurrentPhase(p.Options)
}

func (p Policy) prompt(e Event, s *session) error {
	// Gemini CLI submits our own refusal as the next prompt.
	if s.SentBack > 0 && strings.Contains(e.Prompt, sentBackOpening) {
		return nil
	}
	p.beginTurn(s)
	s.Task = cmp.Or(s.Task, phrase.OneLine(p.Ledger.Redactor.String(e.Prompt), 120))
	return p.seal(journal.TypePrompt, e, e.Prompt, "")
}

func (p Policy) afterTool(s *session) (Reply, error) {
	status, _, err := p.status()
	if status == nil {
		return Reply{}, err
	} else if stale := s.newlyStale(status); len(stale) > 0 {
		return Reply{Context: "proctor: evidence went stale. " + strings.Join(stale, "; ") + ". Run `proctor verify` before you call the work done."}, nil
	}
	return Reply{}, nil
}

// newlyStale names each verifier once for each run of it.
func (s *session) newlyStale(status *harness.Status) (lines []string) {
	const remembered = 200
	for _, e := range status.Evidence {
		i := slices.IndexFunc(status.Gate.Checks, func(c gate.Outcome) bool { return c.Stale && strings.HasPrefix(c.Label+" ", e.Verifier+" ") })
		if i >= 0 && !slices.Contains(s.Told, string(e.ID)) {
			s.Told = append(s.Told[max(0, len(s.Told)-remembered):], string(e.ID))
			lines = append(lines, e.Verifier+": "+phrase.OneLine(strings.TrimPrefix(status.Gate.Checks[i].Reason, "stale: "), 300))
		}
	}
	return lines
}

func (p Policy) end(e Event) error {
	if err := p.seal(typeEnded, e, "", ""); err != nil {
		return err
	}
	_, err := p.store().Consolidate(false)
	return err
}

func (p Policy) settings(e Event) Reply {
	if e.HooksGone == "" {
		return Reply{}
	}
	_ = p.seal(journal.TypeDenied, e, "a change of settings: "+e.HooksGone, "") // it is refused either way
	return Reply{Refusal: "proctor: this change is not taken up in this session, since " + e.HooksGone}
}
