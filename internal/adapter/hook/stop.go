package hook

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"proctor/internal/harness"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/handoff"
	"proctor/internal/harness/journal"
	"proctor/internal/ledger"
	"proctor/internal/project/phrase"
)

const (
	// mostSendingsBack is for one turn. Not every client has a cap of its own.
	mostSendingsBack = 3
	sentBackOpening  = "proctor: the gate is red, so the work is not done."
	gateIsGreen      = "the gate is green"
	// unjudged is the failure of a gate that can't be judged at all.
	unjudged = "the contract"
)

func (p Policy) stop(ctx context.Context, e Event, s *session) (Reply, error) {
	letGo := func(why string) (Reply, error) {
		s.SentBack = 0
		return Reply{Notice: "proctor: " + why}, p.seal(journal.TypeStop, e, why, "")
	}
	if block, err := harness.BlockedSince(p.Options, s.TurnBegan); err != nil {
		return Reply{}, err
	} else if block != nil && block.Holds {
		return letGo("the gate is red. The agent gave up: " + phrase.OneLine(block.Reason, 600))
	}
	if s.SentBack == 0 && s.TurnTree != "" && s.TurnTree == harness.QuickHash(p.Options) {
		return Reply{}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, p.Budget)
	defer cancel()
	v, err := p.verdict(ctx, s)
	switch {
	case err != nil || v == nil:
		return Reply{}, err
	case v.green:
		return letGo(gateIsGreen)
	case len(v.failures) == 0:
		return letGo("the gate is red, and waits for a person: " + v.summary)
	case e.MustStop:
		return letGo("the gate is red: " + v.summary)
	case s.SentBack >= mostSendingsBack:
		return letGo(fmt.Sprintf("the gate is red, and the agent was sent back %d times: %s", s.SentBack, v.summary))
	case isSubset(v.failures, s.Reminded):
		return letGo("the gate is red, with failures that were there before the agent began: " + v.summary)
	}
	s.SentBack++
	text := sentBackOpening + "\n" + v.details
	if isSubset(v.failures, s.Old) {
		s.Reminded = append(s.Reminded, v.failures...)
		text += "These failed before you began. Fix them if that is your task; otherwise say so and stop.\n"
	}
	return Reply{Refusal: text + gate.WayOut}, nil
}

func isSubset(some, all []string) bool {
	sorted := slices.Sorted(slices.Values(all))
	return !slices.ContainsFunc(some, func(one string) bool {
		_, found := slices.BinarySearch(sorted, one)
		return !found
	})
}

type verdict struct {
	green            bool
	failures         []string // those that the agent can act on
	summary, details string
}

// verdict is nil in a project that has never had a contract.
func (p Policy) verdict(ctx context.Context, s *session) (*verdict, error) {
	if h, err := harness.LoadForAgent(p.Options); err == nil && h.Contract == nil && h.CheckApproved() == nil {
		return nil, nil
	}
	h, err := harness.Open(p.Options)
	var status *harness.Status
	if err == nil {
		status, err = h.Refresh(ctx)
	}
	if errors.As(err, new(*ledger.CompromisedError)) {
		return nil, err
	} else if err != nil {
		return &verdict{failures: []string{unjudged}, summary: phrase.OneLine(err.Error(), 300), details: fmt.Sprintf("%.3000s\n", err)}, nil
	}
	v := &verdict{green: status.Green, failures: handoff.Failures(status.Gate)}
	v.summary, v.details = handoff.Describe(status.Gate)
	switch {
	case status.Hold != "":
		v.failures, v.summary = nil, "the phase is "+status.Hold
	case ctx.Err() != nil && !v.green:
		v.details = fmt.Sprintf("The verifiers did not finish in the %v that a stop may take. Run `proctor verify` yourself.\n%s", p.Budget, v.details)
	case !v.green:
		err = s.learnOldFailures(ctx, h, status)
	}
	return v, err
}

// learnOldFailures runs a red verifier on the commit at which the session began, if it had no fresh evidence then.
func (s *session) learnOldFailures(ctx context.Context, h *harness.Harness, status *harness.Status) error {
	var unknown []string
	for _, e := range status.Evidence {
		red := slices.ContainsFunc(status.Gate.Checks, func(c gate.Outcome) bool { return !c.Passed && c.EvidenceID != nil && *c.EvidenceID == e.ID })
		if red && !slices.Contains(s.Judged, e.Verifier) {
			unknown = append(unknown, e.Verifier)
		}
	}
	if len(unknown) == 0 || s.Commit == "" {
		return nil
	}
	then, err := h.GateAtCommit(ctx, s.Commit, unknown)
	then.Checks = slices.DeleteFunc(then.Checks, func(c gate.Outcome) bool { return c.Pending })
	s.Old, s.Judged = append(s.Old, handoff.Failures(then)...), append(s.Judged, unknown...)
	return err
}
