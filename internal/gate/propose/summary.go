package propose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"proctor/internal/lang/survey"
)

// Summary describes the plan to the person who is asked to accept it.
func (p *Plan) Summary() string {
	var b strings.Builder
	width := 0
	for _, v := range p.Verifiers {
		width = max(width, len(v.ID))
	}
	section := func(title string, belongs func(*survey.Verifier) bool) {
		if slices.ContainsFunc(p.Verifiers, belongs) {
			b.WriteString(title + "\n")
			for _, v := range p.Verifiers {
				if belongs(v) {
					label := v.ID
					for _, line := range describe(v) {
						fmt.Fprintf(&b, "  %-*s  %s\n", width, label, printable(line))
						label = ""
					}
				}
			}
			b.WriteString("\n")
		}
	}
	title := "In the gate:"
	if p.phased() {
		title = "In the gates of the " + p.Profile + " profile:"
	}
	section(title, func(v *survey.Verifier) bool { return v.Ungated == "" })
	section("Written, but not in the gate:", func(v *survey.Verifier) bool { return v.Ungated != "" })
	b.WriteString(p.describeIntegrity())
	if len(p.Outputs) > 0 {
		fmt.Fprintf(&b, "Not watched, since verifiers write them:\n  %s\n\n", printable(strings.Join(p.Outputs, "  ")))
	}
	if len(p.LeftOut) > 0 {
		b.WriteString("Left out:\n")
		for _, o := range p.LeftOut {
			what := o.What
			if o.Dir != "." {
				what += " in " + o.Dir
			}
			fmt.Fprintf(&b, "  %s\n", printable(what+": "+o.Why+". To get it, "+o.Fix+"."))
		}
		b.WriteString("\n")
	}
	return b.String()
}

func describe(v *survey.Verifier) []string {
	lines := []string{cmp.Or(v.Shown, commandLine(v.Run))}
	if v.Problem != "" {
		lines = []string{"always red, because " + v.Problem}
	}
	if v.Dir != "." {
		lines = append(lines, "in "+v.Dir)
	}
	if v.Ungated != "" {
		return append(lines, "why: "+v.Ungated)
	}
	for _, argv := range v.Setup {
		lines = append(lines, "after "+commandLine(argv))
	}
	if len(v.Switches) > 0 {
		lines = append(lines,
			"with your "+strings.Join(v.Switches, ", ")+"; some tests are skipped where that is not set")
	}
	if v.Network && v.Role == survey.RoleTests {
		lines = append(lines, "with the network")
	}
	for _, l := range v.Limits {
		sign := "<="
		if l.Bound == "min" {
			sign = ">="
		}
		lines = append(lines, fmt.Sprintf("%s %s %v", l.Metric, sign, l.Value))
	}
	if slices.Contains(v.Notes, survey.ExitCodeOnly) {
		lines = append(lines, "judged by its exit code alone")
	}
	return lines
}

func commandLine(argv []string) string {
	words := slices.Clone(argv)
	for i, word := range words {
		switch {
		case strings.Contains(word, "\n"):
			words[i] = "<script in the contract>"
		case strings.Contains(word, `"`) && !strings.Contains(word, "'"):
			words[i] = "'" + word + "'"
		case word == "" || strings.ContainsAny(word, " \t\"'"):
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

// HasStandIn reports whether a verifier always fails, in place of tests that cannot be run.
func (p *Plan) HasStandIn() bool {
	return slices.ContainsFunc(p.Verifiers, func(v *survey.Verifier) bool { return v.Problem != "" })
}
