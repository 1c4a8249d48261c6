package cli

import (
	"fmt"
	"path/filepath"
	"runtime/debug"

	"github.com/spf13/cobra"

	"proctor/internal/harness"
	"proctor/internal/harness/sandbox"
	"proctor/internal/harness/workflow"
	"proctor/internal/ledger"
	"proctor/internal/ledger/share/vouch"
	"proctor/internal/project/disk"
	"proctor/internal/project/phrase"
)

type statusOutput struct {
	*harness.Status
	Ledger  ledger.Health `json:"ledger"`
	AuditOK bool          `json:"audit_ok"` // psh's name for an intact ledger

	Vouchers []vouch.Standing `json:"vouchers,omitempty"`
}

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show the phase, the gate and the freshness of its evidence",
		Long:  "Show the phase, the gate, the freshness of its evidence, the sandbox and the ledger.\nIt runs nothing and trusts file metadata, so it only advises. Exits 2 on a red gate.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			go sandbox.Probe() // meanwhile
			if a.caller == nil {
				debug.SetGCPercent(400) // nearly all that it reads is in use until it exits
			}
			h, err := a.openHarness()
			if err != nil {
				return err
			}
			s, err := h.Status(true)
			if err != nil {
				return err
			}
			health, err := h.Ledger.Health()
			if err != nil {
				return err
			}
			var vouchers []vouch.Standing
			if len(h.Contract.Ledger.Parties()) > 0 {
				if vouchers, err = vouch.Standings(h.Ledger); err != nil {
					return err
				}
			}
			a.show(statusOutput{s, health, true, vouchers}, func() { a.printStatus(s, health); a.printVouchers(vouchers) })
			if s.Phase != nil && len(s.History) == 0 && disk.Exists(filepath.Join(h.Project.Config, "state.json")) {
				a.notef("state.json is not read: only sealed entries decide, so the phases start at the entry.")
			}
			return redUnless(s.Green)
		},
	}
}

func (a *app) printStatus(s *harness.Status, health ledger.Health) {
	if s.Phase != nil {
		line := fmt.Sprintf("Phase    %s", *s.Phase)
		if s.PhaseName != "" && s.PhaseName != *s.Phase {
			line += " (" + oneLine(s.PhaseName) + ")"
		}
		if s.Owner != "" {
			line += ", owned by " + oneLine(s.Owner)
		}
		a.printf("%s: %s; cycle %d, attempt %d, %s used", line, s.Status, s.Cycle, s.Attempt, phrase.Count(s.RetriesUsed, "retry"))
	} else if len(s.History) > 0 {
		a.printf("Phases   %s in cycle %d; the standing gate applies", s.Status, s.Cycle)
	}
	for _, o := range s.Overrides {
		a.printf("Override %s %s in cycle %d, by %s: %s", o.Phase, workflow.Overridden, o.Cycle, oneLine(o.Actor), oneLine(o.Reason))
	}
	a.printGate(&s.Gate, true)
	a.printHold(s.Hold)
	a.printf("Sandbox  %s; trust level %s", s.Sandbox, s.Trust)
	for _, gap := range s.Gaps {
		a.printf("         weaker: %s", sandbox.Explain(gap))
	}
	a.printHealth(health)
}

func (a *app) printHealth(health ledger.Health) {
	a.printf("Ledger   intact; %d entries", health.Entries)
	for _, r := range health.Reanchorings {
		a.printf("         reanchored at entry %d by %s, after %s: %s", r.Seq, oneLine(r.Actor), r.Problem, oneLine(r.Reason))
	}
	if health.TornBytes > 0 {
		a.printf("         %d bytes at its end were never signed; they count for nothing, and the next write sets them aside", health.TornBytes)
	}
}
