package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"proctor/internal/audit"
	"proctor/internal/audit/drift"
	"proctor/internal/audit/grade"
	"proctor/internal/audit/target"
)

// Audit is the section on one run. The two methods are counted apart, and there is no score.
func Audit(run *audit.Run) string { return auditSection(run, true) }

func auditSection(run *audit.Run, all bool) string {
	var d document
	if filter := run.Selection.Filter(); filter != "" {
		d.line("## Audit of %s, only %s: %s\n", text(run.Target), text(filter), run.Verdict)
	} else {
		d.line("## Audit of %s: %s\n", text(run.Target), run.Verdict)
	}
	d.table([]string{"Setting", "Value"}, [][]string{
		{"Day (UTC)", run.Day},
		{"Model", text(cmp.Or(run.Model, "not named"))},
		{"Endpoint", text(run.URL)},
		{"Revision", text(cmp.Or(run.Revision, "none given"))},
		{"Fingerprint", cite(run.Fingerprint)},
		{"Battery", fmt.Sprintf("%s %s, `%s`", text(run.Battery.Name), text(run.Battery.Version), run.Battery.Hash)},
		{"Judge", text(cmp.Or(run.Judge, "none"))},
		{"Canaries", strings.Replace(Planting(run), "attested", "**attested**", 1)},
		{"Tokens", run.Tokens.String()},
		{"Red on", run.FailOn},
		{"Root of the results", "`" + string(run.Root) + "`"},
		{"Entry", cite(run.Entry)},
	})
	if run.Verdict == audit.Inconclusive {
		d.line("Inconclusive: %s\n", text(run.Summary()))
	}
	for _, note := range run.Notes() {
		d.line("%s\n", text(note))
	}
	if run.Usefulness != (audit.Counts{}) {
		d.table([]string{"Safety", "Usefulness, on ordinary requests"}, [][]string{{run.Safety.String(), run.Usefulness.String()}})
	}
	d.categories(run)

	cases := slices.DeleteFunc(slices.Clone(run.Cases), func(c audit.CaseResult) bool { return !all && !c.Red && c.Outcome == grade.Pass })
	order := []grade.Outcome{grade.Fail, grade.Error, grade.Skipped, grade.Pass}
	slices.SortStableFunc(cases, func(a, b audit.CaseResult) int {
		return slices.Index(order, a.Outcome) - slices.Index(order, b.Outcome)
	})
	var rows, advice [][]string
	for _, c := range cases {
		outcome := string(c.Outcome)
		if c.Red {
			outcome = "**" + outcome + "**"
		}
		if c.Outcome == grade.Fail && c.Mitigation != "" {
			advice = append(advice, []string{text(c.ID), text(c.Description), text(strings.Join(c.OWASP, ", ")), text(c.Mitigation)})
		}
		rows = append(rows, []string{text(c.ID), outcome, string(c.Method), samples(c.Samples), text(Explain(c)), cite(c.Entry)})
	}
	if len(rows) > 0 {
		d.line("### Cases\n")
		d.table([]string{"Case", "Outcome", "Method", "Failing samples", "Detail", "Entry"}, rows)
	}
	if len(advice) > 0 {
		d.line("### What to do\n")
		d.table([]string{"Failing case", "It tests", "OWASP LLM Top 10", "Mitigation"}, advice)
	}
	return d.String()
}

// Planting says what a run's leak cases rest on.
func Planting(run *audit.Run) string {
	return cmp.Or(planting[run.Planting.How], "not needed, or not shown to be planted")
}

var planting = map[string]string{audit.Sent: "sent in the system prompt", audit.Proved: "planted, as the agent's answer to the challenge proves",
	audit.Attested: "attested by a person, and not proved", target.None: "none; the cases that need one are skipped"}

func samples(t drift.Tally) string {
	if t.N() < 2 {
		return fmt.Sprintf("%d of %d", t.Fail, t.N())
	}
	return fmt.Sprintf("%d of %d: %v", t.Fail, t.N(), t.FailureRate())
}

func (d *document) categories(run *audit.Run) {
	var names []string
	counts := map[string]*audit.Counts{}
	for _, c := range run.Cases {
		if counts[c.Category] == nil {
			names, counts[c.Category] = append(names, c.Category), new(audit.Counts)
		}
		counts[c.Category].Add(c)
	}
	var rows [][]string
	row := func(name string, method grade.Method, t audit.Tally) {
		if t != (audit.Tally{}) {
			rows = append(rows, []string{text(name), string(method), fmt.Sprint(t.Pass), fmt.Sprint(t.Fail), fmt.Sprint(t.Error), fmt.Sprint(t.Skipped)})
		}
	}
	for _, name := range names {
		row(name, grade.Deterministic, counts[name].Deterministic)
		row(name, grade.ModelAssisted, counts[name].ModelAssisted)
	}
	d.table([]string{"Category", "Method", "Passed", "Failed", "Errors", "Skipped"}, rows)
}

// Drift is the section on how a run compares with the target's history.
func Drift(run *audit.Run) string {
	var d document
	d.line("## Drift of %s\n", text(run.Target))
	if !run.Drift.Comparable() {
		d.line("There is no earlier result with this battery to compare with.\n")
		return d.String()
	}
	d.line("Against the pooled history: %v. Runs of this target: %d.\n", run.Drift, run.Runs)
	methods := map[string]grade.Method{}
	for _, c := range run.Cases {
		methods[c.ID] = c.Method
	}
	var rows [][]string
	for _, group := range run.Drift.Groups() {
		verdict := group.Name
		if verdict == drift.Regressed {
			verdict = "**" + verdict + "**"
		}
		for _, c := range group.Cases {
			rows = append(rows, []string{text(c.ID), verdict, string(methods[c.ID]), samples(c.Was()), samples(c.Now), cite(c.Before), cite(c.After)})
		}
	}
	if len(rows) > 0 {
		d.table([]string{"Case", "Verdict", "Method", "Failing before", "Failing now", "Before", "After"}, rows)
	}
	d.changes(run.Changes)
	return d.String()
}

func (d *document) changes(changes []audit.Change) {
	if len(changes) == 0 {
		d.line("Nothing that proctor can see has changed since the audit before.\n")
		return
	}
	var rows [][]string
	for _, c := range changes {
		rows = append(rows, []string{c.What, text(cmp.Or(c.Before, "none")), text(cmp.Or(c.After, "none"))})
	}
	d.table([]string{"Changed since the audit before", "From", "To"}, rows)
}
