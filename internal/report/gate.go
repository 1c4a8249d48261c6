package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"proctor/internal/harness"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/workflow"
	"proctor/internal/ledger"
	"proctor/internal/project/phrase"
)

// gateSection has the gate's checks, their evidence, and the phases so far.
func gateSection(s *harness.Status) string {
	var d document
	d.line("## Gate: %s\n", text(s.Gate.Colour()))
	if s.Phase != nil {
		d.line("Phase %s is %s, in cycle %d and attempt %d, with %s used.\n", text(*s.Phase), s.Status, s.Cycle, s.Attempt, phrase.Count(s.RetriesUsed, "retry"))
	} else {
		d.line("The standing gate applies.\n")
	}
	d.checks(&s.Gate)

	var rows [][]string
	for _, e := range s.Evidence {
		var metrics []string
		for _, name := range slices.Sorted(maps.Keys(e.Metrics)) {
			metrics = append(metrics, name+" "+gate.Number(e.Metrics[name]))
		}
		rows = append(rows, []string{text(e.Verifier), e.Status, e.StartedAt, cite(e.Tree), text(strings.Join(metrics, ", ")), cite(e.ID)})
	}
	if len(rows) > 0 {
		d.line("### Evidence\n")
		d.table([]string{"Verifier", "Status", "Started", "Tree", "Metrics", "Entry"}, rows)
	}
	d.steps("Overrides", s.Overrides)
	d.steps("History", s.History)
	return d.String()
}

func overridden(o workflow.Step) string {
	return fmt.Sprintf("phase %s %s in cycle %d, by %s: %s", o.Phase, workflow.Overridden, o.Cycle, o.Actor, o.Reason)
}

// GateSummary is one verdict as Markdown, for a CI job's summary.
func GateSummary(g *gate.Result) string {
	var d document
	d.line("## proctor: the gate is %s\n", text(g.Colour()))
	d.checks(g)
	return fitSummary(d.String())
}

func (d *document) checks(g *gate.Result) {
	if g.Hold != "" {
		d.line("The phase is %s: %s.\n", g.Hold, harness.HoldAdvice)
	}
	if g.Message != "" {
		d.line("%s\n", text(g.Message))
	}
	if g.Baseline != nil {
		d.line("The baseline is %s.\n", text(g.Baseline.String()))
	}
	if g.Block != nil && !g.Block.Holds {
		d.line("At %s the agent gave up, and the tree has changed since: %s\n", g.Block.At, text(g.Block.Reason))
	}
	var rows, findings [][]string
	for _, c := range g.Checks {
		result, entry := "**fail**", ledger.Hash("")
		switch {
		case c.Passed && (len(c.Findings) > 0 || c.Pending):
			result = "note"
		case c.Passed:
			result = "pass"
		case c.Pending:
			result = "**waiting**"
		}
		if c.EvidenceID != nil {
			entry = *c.EvidenceID
		}
		rows = append(rows, []string{text(c.Label), result, text(strings.Join(slices.Concat([]string{c.Reason}, c.Notes, c.FailedTests), "; ")), cite(entry)})
		for _, f := range c.Findings {
			effect := "reported"
			if c.Mode == contract.Block && !f.Advisory {
				effect = "**blocks**"
			}
			findings = append(findings, []string{text(c.Label), text(f.Subject), text(f.Message), cmp.Or(text(f.Approved), effect)})
		}
	}
	d.table([]string{"Check (" + g.Type + ")", "Result", "Why", "Entry"}, rows)
	if len(findings) > 0 {
		d.line("### Findings\n")
		d.table([]string{"Check", "Subject", "What", "Effect"}, findings)
	}
	d.edits(g)
}

// edits shows what was done to tests, as indented code, which no content can break out of.
func (d *document) edits(g *gate.Result) {
	shown := map[string]bool{"": true}
	for _, c := range g.Checks {
		for _, f := range c.Findings {
			if shown[f.Edit] {
				continue
			}
			shown[f.Edit] = true
			d.line("The edit to %s:\n", text(f.Subject))
			for _, line := range strings.FieldsFunc(f.Edit, func(r rune) bool { return r == '\n' || r == '\r' }) {
				d.line("    %s", line)
			}
			d.line("")
		}
	}
}

func (d *document) steps(title string, steps []workflow.Step) {
	var rows [][]string
	for _, s := range steps {
		rows = append(rows, []string{s.At, fmt.Sprint(s.Cycle), text(s.Phase), fmt.Sprint(s.Attempt), s.Verdict, text(s.Actor), text(s.Reason), cite(s.EventID)})
	}
	if len(rows) > 0 {
		d.line("### %s\n", title)
		d.table([]string{"Time", "Cycle", "Phase", "Attempt", "Verdict", "By", "Reason", "Entry"}, rows)
	}
}
