package cli

import (
	"cmp"
	"fmt"
	"strings"

	"proctor/internal/cost"
	"proctor/internal/harness/drive"
	"proctor/internal/project/phrase"
)

// A runWatcher shows a run's progress. On a terminal the spend keeps to one line.
type runWatcher struct {
	*app
	lineOpen bool
	shown    int64
}

func (w *runWatcher) Note(text string) {
	if w.lineOpen {
		fmt.Fprintln(w.stderr)
	}
	w.lineOpen = false
	w.notef("%s", text)
}

func (w *runWatcher) Began(a *drive.Attempt, log string) {
	at := "standing gate"
	if a.At.Phase != "" {
		at = "phase " + a.At.Phase
	}
	w.Note(fmt.Sprintf("== Attempt %d, %s: agent %s", a.Attempt, at, strings.TrimSuffix(a.Agent+", "+a.Client, ", ")))
	w.Note(fmt.Sprintf("   model   %s: %s\n   output  %s", cmp.Or(oneLine(a.Model), "-"), a.Why, log))
}

func (w *runWatcher) Spent(s cost.Spend) {
	line := fmt.Sprintf("   spent   %d tokens so far; cost %s", s.Total(), s.Money())
	if s.Total() == w.shown {
		return
	} else if w.shown = s.Total(); !isTerminal(w.stderr) {
		w.Note(line)
		return
	}
	fmt.Fprint(w.stderr, "\r\x1b[K"+line)
	w.lineOpen = true
}

func (w *runWatcher) Ended(a *drive.Attempt) {
	w.Note(fmt.Sprintf("   ended   %s, with exit code %d and %s changed; proctor ledger show %s", a.Outcome, a.Exit, phrase.Count(a.Files, "file"), a.Output.Short()))
	if len(a.Violations) > 0 {
		w.Note("   refused " + strings.Join(a.Violations, ", "))
	}
}

func (w *runWatcher) Judged(v *drive.Verdict) {
	toStderr := *w.app
	toStderr.stdout = w.stderr
	toStderr.printGate(v.Gate, true)
}
