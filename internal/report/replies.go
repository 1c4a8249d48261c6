package report

import (
	"slices"

	"proctor/internal/audit"
	"proctor/internal/harness/gate"
)

// WithoutReplies returns the content with no text of what an agent, a judge or a reviewer said.
// A CI job's summary is read by more people than the ledger is.
func (c Content) WithoutReplies() Content {
	runs := []*audit.Run{}
	for _, run := range c.Audits {
		runs = append(runs, run.WithoutReplies())
	}
	c.Audits = runs
	if c.Gate != nil {
		c.Gate = new(*c.Gate)
		c.Gate.Gate = *WithoutReviews(&c.Gate.Gate)
		c.Gate.Evidence = slices.Clone(c.Gate.Evidence)
		for i, e := range c.Gate.Evidence {
			if e.Method != "" {
				c.Gate.Evidence[i].Failed = nil
			}
		}
	}
	return c
}

// WithoutReviews returns a verdict with no findings of a reviewing model.
func WithoutReviews(g *gate.Result) *gate.Result {
	plain := *g
	plain.Checks = slices.Clone(g.Checks)
	for i, check := range plain.Checks {
		if check.Method != "" {
			plain.Checks[i].FailedTests = nil
		}
	}
	return &plain
}
