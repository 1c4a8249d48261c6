package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"proctor/internal/harness"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/workflow"
	"proctor/internal/project/phrase"
)

type advanceOutput struct {
	*harness.Move
	Gate *gate.Result `json:"gate"`
}

func (a *app) advanceCommand() *cobra.Command {
	var (
		force bool
		to    string
		human humanFlags
	)
	cmd := &cobra.Command{
		Use:   "advance",
		Short: "Evaluate the gate on sealed evidence, and move on if it opens",
		Long:  "Evaluate the gate on sealed evidence and the tree's content, and act on the result.\nAsking before the evidence exists spends no retry. Exits 2 unless the gate opens.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			h, err := a.openHarness()
			if err != nil {
				return err
			}
			var out advanceOutput
			switch {
			case force:
				var person harness.Human
				if person, err = a.requirePerson(&human, true); err == nil {
					out.Move, out.Gate, err = h.Force(to, person)
				}
			case human.reason != "":
				err = errors.New("--reason goes with --force")
			case a.isDriven():
				err = errors.New("`proctor run` moves the phase once you have exited; `proctor ci` shows whether the gate would open")
			default:
				out.Move, out.Gate, err = h.Advance(to)
			}
			if err != nil {
				return err
			}
			a.show(out, func() {
				a.printGate(out.Gate, true)
				a.printMove(out.Move)
			})
			return a.vouchAfter(h, redUnless(out.Opened))
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "a human act: pass the phase without its gate, marked for good")
	cmd.Flags().StringVar(&to, "to", "", "which of the phase's next to move to (default the first)")
	human.register(cmd)
	return cmd
}

func (a *app) printMove(m *harness.Move) {
	switch {
	case m.From == nil && m.Opened:
		a.printf("The gate is open.")
	case m.From == nil:
		a.printf("The gate stays shut.")
	case m.Opened && m.To == nil:
		a.printf("Phase %s %s. The workflow ends as %s, and the standing gate now applies.", *m.From, m.Verdict, m.Status)
	case m.Opened:
		a.printf("Phase %s %s. Now at %s.", *m.From, m.Verdict, *m.To)
	case m.Decision == workflow.Escalated || m.Decision == workflow.Halted:
		a.printHold(m.Decision)
	case m.Decision == contract.Rework || m.Decision == contract.Restart:
		a.printf("Phase %s failed, with %s used: %s at %s.", *m.From, phrase.Count(m.RetriesUsed, "retry"), m.Decision, *m.To)
	case m.RetrySpent:
		a.printf("Phase %s failed and is blocked, with %s used.", *m.From, phrase.Count(m.RetriesUsed, "retry"))
	default:
		a.printf("Phase %s is not ready, so it is blocked. No retry was spent.", *m.From)
	}
}
