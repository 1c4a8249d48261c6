package report

import (
	"strings"
	"testing"

	"proctor/internal/harness/gate"
)

func TestTheGatesSummaryFitsGitHubsLimit(t *testing.T) {
	failed := gate.Outcome{Label: "tests", Reason: strings.Repeat("long ", 20)}
	var g gate.Result
	for range 20000 {
		g.Checks = append(g.Checks, failed)
	}
	summary := GateSummary(&g)
	if len(summary) > 1<<20 || !strings.Contains(summary, "the gate is red") || !strings.Contains(summary, "Cut short") {
		t.Errorf("it has %d bytes, and ends with %q", len(summary), summary[len(summary)-100:])
	}
}
