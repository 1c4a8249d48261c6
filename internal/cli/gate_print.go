package cli

import (
	"slices"
	"strings"

	"proctor/internal/harness"
	"proctor/internal/harness/gate"
)

// printGate lists the checks that failed, and the others too if all is set.
func (a *app) printGate(g *gate.Result, all bool) {
	if g.Green() {
		a.printf("Gate     %s", g.Qualify("green ("+g.Type+")"))
	} else {
		a.printf("Gate     red (%s)", g.Type)
	}
	if g.Hold != "" {
		a.printf("  FAIL the phase is %s", g.Hold)
	}
	if g.Baseline != nil {
		a.printf("  baseline %s", g.Baseline)
	}
	if g.Block != nil && !g.Block.Holds {
		a.printf("  At %s the agent gave up, and the tree has changed since: %s", g.Block.At, oneLine(g.Block.Reason))
	}
	var previous gate.Outcome
	shownEdits := map[string]bool{}
	for _, c := range g.Checks {
		mark := "FAIL"
		switch {
		case c.Passed && (len(c.Findings) > 0 || c.Pending):
			mark = "note"
		case c.Passed && !all && !c.Unstable:
			continue
		case c.Passed:
			mark = "pass"
		case c.Pending:
			mark = "wait"
		}
		// Several checks of one verifier share its trouble.
		repeated := !c.Passed && c.Reason == previous.Reason && c.Next == previous.Next && slices.Equal(c.FailedTests, previous.FailedTests) && len(c.Reason) > 40 && c.Mode == ""
		if previous = c; repeated {
			a.printf("  %s %s: the same", mark, oneLine(c.Label))
			continue
		}
		a.printf("  %s %s: %s", mark, oneLine(c.Label), oneLine(c.Reason))
		if all {
			a.printFailed(c.FailedTests)
		}
		a.printFindings(c, shownEdits)
		if c.Unstable {
			a.noted = nil // that is said of each verifier, in the same words
		}
		a.printNotes(c.Notes)
		if c.Next != "" && !g.Passed {
			a.printf("       next: %s", oneLine(c.Next))
		}
	}
	if g.Message != "" {
		a.printf("  %s", g.Message)
	}
	if g.WayOut != "" {
		a.printf("%s", g.WayOut)
	}
}

// printNotes says each once, although it goes with every verifier's result and with its checks.
func (a *app) printNotes(notes []string) {
	for _, note := range notes {
		if !slices.Contains(a.noted, note) {
			a.noted = append(a.noted, note)
			a.printf("       note: %s", oneLine(note))
		}
	}
}

func (a *app) printFindings(c gate.Outcome, shownEdits map[string]bool) {
	const most = 20
	for _, f := range c.Findings[:min(most, len(c.Findings))] {
		if f.Message == c.Reason {
			continue
		} else if f.Approved != "" {
			f.Message += " (" + f.Approved + ")"
		}
		a.printf("         %s", oneLine(f.String()))
		if f.Approved == "" && !shownEdits[f.Edit] {
			shownEdits[f.Edit] = true
			for line := range strings.Lines(f.Edit) {
				a.printf("           %s", strings.TrimSuffix(line, "\n"))
			}
		}
	}
	if total, _ := c.Observed.(int); c.Mode != "" && total > most {
		a.printf("         and %d more", total-most)
	}
}

func (a *app) printHold(hold string) {
	if hold != "" {
		a.printf("The phase is %s: %s.", hold, harness.HoldAdvice)
	}
}

func (a *app) printFailed(names []string) {
	const most = 10
	for _, name := range names[:min(most, len(names))] {
		a.printf("         %s", oneLine(name))
	}
	if len(names) > most {
		a.printf("         and more")
	}
}
