package handoff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"proctor/internal/harness/boundary"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/gate"
	"proctor/internal/project/phrase"
)

const rules = `proctor gates this project. It runs the checks itself, so your word that they pass counts for nothing.
- You are done when "proctor ci" exits 0. "proctor status" shows what is left.
- Don't delete, skip or weaken a test, or edit the runners' settings, .proctor/ or the hooks. Each is caught.
- If the work can't be done honestly, run "proctor blocked REASON" and stop. That is a good outcome.
- "proctor remember TEXT" keeps a fact for later sessions, and "proctor memory search WORDS" finds one.
`

// Rules is what every agent is told first. agent is nil where there is no boundary file.
func Rules(agent *boundary.Agent) string {
	if agent == nil {
		return rules
	}
	line := fmt.Sprintf("You may write %q", agent.Write)
	if len(agent.Deny) > 0 {
		line += fmt.Sprintf(", except %q", agent.Deny)
	}
	return rules + "- " + phrase.OneLine(line, 800) + ".\n"
}

// Failures names what keeps the gate shut and is not for a person: a check, or each of its tests and findings.
func Failures(g gate.Result) (names []string) {
	for _, c := range g.Checks {
		switch {
		case c.Passed || g.Passed || c.Kind == contract.CheckApproval || c.Kind == gate.Blocked:
		case c.Stale || c.Pending && c.Kind != contract.CheckReview:
			names = append(names, c.Label+" (not run)")
		case len(c.Details()) == 0:
			names = append(names, c.Label)
		default:
			for _, detail := range c.Details() {
				names = append(names, c.Label+": "+detail)
			}
		}
	}
	return names
}

// Describe gives the failing checks in a line, and again with their tests and next steps.
func Describe(g gate.Result) (summary, details string) {
	const mostChecks, mostDetails = 8, 12
	failing := slices.DeleteFunc(slices.Clone(g.Checks), func(c gate.Outcome) bool { return c.Passed })
	var labels, noted []string
	for _, c := range failing[:min(len(failing), mostChecks)] {
		line := phrase.OneLine(c.Label+": "+c.Reason, 300)
		labels, details = append(labels, line), details+"- "+line+"\n"
		for _, detail := range c.Details()[:min(len(c.Details()), mostDetails)] {
			details += "    " + phrase.OneLine(detail, 200) + "\n"
		}
		for _, note := range c.Notes {
			if !slices.Contains(noted, note) {
				noted, details = append(noted, note), details+"  Note: "+phrase.OneLine(note, 400)+"\n"
			}
		}
		details += "  Next: " + phrase.OneLine(c.Next, 300) + "\n"
	}
	return phrase.OneLine(cmp.Or(strings.Join(labels, "; "), g.Message), 600), details
}
