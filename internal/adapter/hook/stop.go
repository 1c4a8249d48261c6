package hook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"proctor/internal/harness"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/handoff"
	"proctor/internal/harness/journal"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
	"proctor/internal/project/phrase"
)

const (
	// mostSendingsBack is for one turn. Not every client has a cap of its own.
	mostSendingsBack = 3
	sentBackOpening  = "proctor: the gate is red, so the work is not done."
	// unjudged is the failure of a gate that can't be judged at all.
	unjudged = "the contract"
)

// A ruling is what a stop makes of one checkout. The zero ruling says nothing.
type ruling struct {
	refusal string // for the agent, which is sent back
	why     string // for the person, if it is let go
	green   bool
	pending bool // it is let go only to wait, so a later stop must judge the work
}

func (p Policy) stop(ctx context.Context, e Event, s *session) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, p.Budget)
	defer cancel()
	if !e.Visiting {
		c := p.here(e).note(s)
		c.Touched = true
		c.Working = c.Working || !s.Prompted // it has worked, although no hook told of a prompt
	}
	var refusals, notices []string
	var seals []func() error
	err := p.each(s, func(at Policy, c *checkout) error {
		if !c.Touched {
			return nil
		}
		harness.AgentActs(at.Project, harness.Act{})
		tree := harness.TreeHash(at.Options) // first, so that what changes during the run is left for the next stop
		r, err := at.rule(ctx, e, s, c, tree)
		if err != nil {
			return err
		}
		place := ""
		if c.Root != s.Root {
			place = "in " + c.Root + ", "
		}
		if r.refusal != "" && place != "" {
			r.refusal = "In " + c.Root + " (run proctor's commands there):\n" + r.refusal
		}
		if r.refusal != "" {
			refusals = append(refusals, r.refusal)
			return nil
		}
		if r.green {
			r.why += at.testsLeftBehind(s)
		}
		if r.why != "" {
			notices = append(notices, "proctor: "+place+r.why)
		}
		seals = append(seals, func() error { return at.letGo(e, r, tree) })
		return nil
	})
	s.Edited = false
	if len(refusals) > 0 {
		s.SentBack++
		return Reply{Refusal: sentBackOpening + "\n" + strings.Join(refusals, "") + gate.WayOut}, nil
	}
	if err != nil {
		return Reply{}, err
	}
	s.SentBack = 0
	for _, seal := range seals {
		err = errors.Join(err, seal())
	}
	if e.Tasks == (Tasks{}) {
		err = errors.Join(err, p.each(s, Policy.rest))
	}
	return Reply{Notice: strings.Join(notices, "\n")}, err
}

// testsLeftBehind names the person's tests that a worktree lacks, since they were never committed.
func (p Policy) testsLeftBehind(s *session) string {
	if s.Root == "" || s.Root == p.Project.Root {
		return ""
	}
	first, err := project.At(s.Root)
	if err != nil {
		return "" // it is gone, and its tests with it
	}
	lacking := slices.DeleteFunc(harness.HandedOver(p.in(first).Options), func(file string) bool {
		content, _ := os.ReadFile(first.Abs(file))
		return disk.HasContent(p.Project.Abs(file), bytes.NewReader(content))
	})
	if len(lacking) == 0 {
		return ""
	}
	return "; not run: your version of " + phrase.OneLine(strings.Join(lacking, ", "), 300) + " in " + s.Root
}

func (p Policy) letGo(e Event, r ruling, tree ledger.Hash) error {
	if !r.pending {
		p.setJudged(tree)
	}
	if r.why == "" {
		return nil
	}
	return p.seal(journal.TypeStop, e, note{Text: r.why, Green: r.green && p.Usage != nil})
}

func (p Policy) rule(ctx context.Context, e Event, s *session, c *checkout, tree ledger.Hash) (ruling, error) {
	if tree == p.lastJudged() {
		if _, err := p.noteStale(c); err != nil {
			return ruling{}, err
		}
	}
	block, err := harness.BlockedSince(p.Options, s.TurnBegan)
	switch {
	case err != nil:
		return ruling{}, err
	case block != nil && block.Holds:
		return ruling{why: "the gate is red. The agent gave up: " + phrase.OneLine(block.Reason, 600)}, nil
	case s.SentBack == 0 && tree != "" && tree == p.lastJudged():
		return ruling{}, nil
	case e.Tasks.Agents > 0:
		return ruling{why: "the work is not judged yet, since other agents are still at it", pending: true}, nil
	}
	if c.Working {
		if err := harness.AgentWorksOn(p.Options); err != nil {
			return ruling{}, err
		}
	}
	v, err := p.verdict(ctx, c)
	switch {
	case err != nil || v == nil:
		return ruling{}, err
	case v.green:
		return ruling{why: v.summary, green: true}, nil
	case len(v.failures) == 0:
		return ruling{why: "the gate is red, and waits for a person: " + v.summary}, nil
	case e.MustStop:
		return ruling{why: "the gate is red: " + v.summary}, nil
	case e.Tasks.Commands > 0 && !s.Edited:
		return ruling{why: "the gate is red while the agent waits for a task: " + v.summary, pending: true}, nil
	case s.SentBack >= mostSendingsBack:
		why := fmt.Sprintf("the gate is red, and the agent was sent back %d times: %s", s.SentBack, v.summary)
		return ruling{why: why}, nil
	case isSubset(v.failures, c.Reminded):
		return ruling{why: "the gate is red, with failures that were there before the agent began: " + v.summary}, nil
	case isSubset(v.failures, c.Old):
		c.Reminded = append(c.Reminded, v.failures...)
		const advice = "These failed before you began. Fix them if that is your task; otherwise say so and stop.\n"
		return ruling{refusal: v.details + advice}, nil
	}
	return ruling{refusal: cmp.Or(v.details, v.summary+"\n")}, nil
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
func (p Policy) verdict(ctx context.Context, c *checkout) (*verdict, error) {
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
	case v.green:
		v.summary = status.Gate.Qualify("the gate is green")
	case status.Hold != "":
		v.failures, v.summary = nil, "the phase is "+status.Hold
	case ctx.Err() != nil:
		const late = "The verifiers did not finish in the %v that a stop may take. Run `proctor verify` yourself.\n%s"
		v.details = fmt.Sprintf(late, p.Budget, v.details)
	default:
		err = c.learnOldFailures(ctx, h, status)
	}
	return v, err
}

// learnOldFailures runs a red verifier on the commit at which the session came, if it had no fresh evidence then.
func (c *checkout) learnOldFailures(ctx context.Context, h *harness.Harness, status *harness.Status) error {
	var unknown []string
	for _, e := range status.Evidence {
		red := slices.ContainsFunc(status.Gate.Checks, func(check gate.Outcome) bool {
			return !check.Passed && check.EvidenceID != nil && *check.EvidenceID == e.ID
		})
		if red && !slices.Contains(c.Judged, e.Verifier) {
			unknown = append(unknown, e.Verifier)
		}
	}
	if len(unknown) == 0 || c.Commit == "" {
		return nil
	}
	then, err := h.GateAtCommit(ctx, c.Commit, unknown)
	then.Checks = slices.DeleteFunc(then.Checks, func(check gate.Outcome) bool { return check.Pending })
	c.Old = append(c.Old, handoff.Failures(then)...)
	c.Judged = append(c.Judged, unknown...)
	return err
}
