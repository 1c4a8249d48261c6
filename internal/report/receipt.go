package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"proctor/internal/cost"
	"proctor/internal/harness/drive"
	"proctor/internal/project/phrase"
)

// Receipt is a run in a few lines of Markdown, for a pull request.
func Receipt(r *drive.Run, prices cost.Prices) string {
	var d document
	d.line("## proctor run %s: %s\n\n> %s\n", r.ID, runColour(r), text(phrase.OneLine(r.Task, 300)))
	if r.Reason == "" {
		d.line("It has not ended. If it was killed, `proctor run --resume %s` goes on.\n", r.ID)
	} else if !r.Green {
		d.line("**Stopped** (%s): %s\n", r.Reason, text(r.Detail))
		d.notesOfLastGate(r)
	}
	d.attempts(r, prices)
	if r.Reason != "" {
		d.filesChanged(r)
	}
	d.filesKept(r)
	for _, v := range r.Verdicts {
		if v.Opened && v.Gate != nil {
			d.opening(v)
		}
		if v.Overridden {
			d.line("**Override:** a person passed an earlier phase without its gate; `proctor status` says who, and why.\n")
		}
	}
	if spend := r.Spend(prices); spend.Total() > 0 {
		but := ""
		if n := r.Unreported(); n > 0 {
			but = ", but none for " + phrase.Count(n, "attempt")
		}
		d.line("**Spent:** %s. The agent's client reported the tokens%s. Prices: %s.\n", text(spend.String()), but, text(prices.String()))
	} else if len(r.Attempts) > 0 {
		d.line("**Spent:** unknown, since the agent reported no tokens.\n")
	}
	where := ""
	if r.Branch != "" {
		where = " on branch `" + r.Branch + "`"
	}
	d.line("It took %v%s. Trust level: %s. Sandbox mode: %s. Sealed as entry %s.", (time.Duration(r.ElapsedMS) * time.Millisecond).Round(100*time.Millisecond), where, r.Trust, r.Sandbox, cite(r.Entry))
	return d.String()
}

// runColour has the caveats of the gate that ended a green run.
func runColour(r *drive.Run) string {
	for _, v := range slices.Backward(r.Verdicts) {
		if r.Green && v.Gate != nil {
			return text(v.Gate.Qualify("green"))
		}
	}
	return colour(r.Green)
}

// notesOfLastGate names, among others, the ignored files that were hidden from a red run.
func (d *document) notesOfLastGate(r *drive.Run) {
	if len(r.Verdicts) == 0 || r.Verdicts[len(r.Verdicts)-1].Gate == nil {
		return
	}
	var notes []string
	for _, c := range r.Verdicts[len(r.Verdicts)-1].Gate.Checks {
		for _, note := range c.Notes {
			if !c.Passed && !slices.Contains(notes, note) {
				notes = append(notes, note)
				d.line("- Note: %s", text(note))
			}
		}
	}
	if len(notes) > 0 {
		d.line("")
	}
}

func (d *document) attempts(r *drive.Run, prices cost.Prices) {
	var rows [][]string
	for _, a := range r.Attempts {
		result, money := cmp.Or(a.Outcome, "not ended"), "unknown"
		if v := a.Verdict; v != nil {
			switch {
			case v.Waits:
				result = "waits"
			case v.Idle:
				result = "idle"
			default:
				result = colour(v.Opened)
			}
			result += strings.TrimSuffix(": "+phrase.OneLine(v.Summary, 120), ": ")
		}
		if a.Exit > 0 {
			result += fmt.Sprintf("; the agent exited with %d", a.Exit)
		}
		if len(a.Violations) > 0 {
			result += "; the boundary refused " + phrase.OneLine(strings.Join(a.Violations, ", "), 120)
		}
		if len(a.Usage) > 0 {
			money = prices.Of(a.Usage).Money()
		}
		rows = append(rows, []string{strings.TrimSuffix(fmt.Sprint(a.Attempt, ", ", text(a.At.Phase)), ", "), text(strings.TrimSuffix(a.Agent+", "+a.Model, ", ")),
			strings.TrimSpace(phrase.Count(a.Files, "file") + " " + cite(a.Patch)), text(result), text(money)})
	}
	if len(rows) > 0 {
		d.table([]string{"Attempt", "Agent", "Patch", "Result", "Cost"}, rows)
	}
}

func (d *document) filesChanged(r *drive.Run) {
	const most = 20
	if r.Files == 0 {
		d.line("**Changed:** nothing.\n")
		return
	}
	d.line("**Changed:** %s.\n", phrase.Count(r.Files, "file"))
	for _, c := range r.Changes[:min(len(r.Changes), most)] {
		d.line("- %s: %s, +%d -%d", text(c.Path), c.How, c.Added, c.Removed)
	}
	if r.Files > most {
		d.line("- and %d more", r.Files-most)
	}
	d.line("")
}

func (d *document) filesKept(r *drive.Run) {
	var named, tooLarge []string
	more := 0
	for _, a := range r.Attempts {
		named = append(named, a.Kept...)
		tooLarge = append(tooLarge, a.TooLarge...)
		more += a.KeptFiles - len(a.Kept)
	}
	if more > 0 {
		named = append(named, fmt.Sprint("and ", more, " more"))
	}
	if len(named) > 0 {
		d.line("**Kept aside:** the agent removed or replaced %s, which git can't bring back. `proctor run --restore 0 %s` does.\n",
			text(strings.Join(named, ", ")), r.ID)
	}
	slices.Sort(tooLarge)
	if len(tooLarge) > 0 {
		d.line("**Too large to be sure of a copy:** %s.\n", text(strings.Join(slices.Compact(tooLarge), ", ")))
	}
}

func (d *document) opening(v *drive.Verdict) {
	d.line("**The gate%s opened on:**\n", strings.TrimSuffix(" of "+text(v.Phase), " of "))
	var quiet []string
	for _, c := range v.Gate.Checks {
		switch {
		case !c.Passed:
		case c.Mode != "" && len(c.Findings) == 0 && !c.Pending:
			quiet = append(quiet, text(c.Label))
		case c.EvidenceID != nil:
			d.line("- %s: %s, entry %s", text(c.Label), text(strings.Join(append([]string{c.Reason}, c.Notes...), "; ")), cite(*c.EvidenceID))
		default:
			d.line("- %s: %s", text(c.Label), text(c.Reason))
		}
	}
	if len(quiet) > 0 {
		d.line("- No finding of %s", strings.Join(slices.Compact(quiet), ", "))
	} else if len(v.Gate.Checks) == 0 {
		d.line("- nothing: it has no check")
	}
	d.line("")
}
