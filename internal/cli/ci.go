package cli

import (
	"github.com/spf13/cobra"

	"proctor/internal/adapter/ci"
	"proctor/internal/harness"
)

func (a *app) ciCommand() *cobra.Command {
	var options harness.CIOptions
	cmd := &cobra.Command{
		Use:   "ci",
		Short: "Verify, evaluate the gate and advance, in one step",
		Long:  "Run the gate's verifiers, evaluate the gate, and advance if there is a phase.\nWith --json there is always a report. Exits 2 on a red gate.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			run := &harness.CIRun{Attempt: 1}
			h, err := a.openHarness()
			var agents []string
			if err == nil {
				agents = h.Boundary.IDs()
				ctx, stop := a.interruptible()
				defer stop()
				run, err = h.CI(ctx, options)
			}
			if err == nil {
				err = redUnless(run.Passed)
			}
			report := ci.NewReport(version(), run, a.conditions(), agents, exitCode(err), exitCode(err) != exitCompromised)
			if err != nil && !is[exitWith](err) {
				report.Error = err.Error()
			}
			a.show(report, func() { a.printCI(run) })
			return err
		},
	}
	cmd.Flags().BoolVar(&options.GateOnly, "gate-only", false, "evaluate the gate, but don't move the phase")
	cmd.Flags().BoolVar(&options.SkipVerify, "skip-verify", false, "run nothing; judge the evidence that is already sealed")
	return cmd
}

func (a *app) printCI(run *harness.CIRun) {
	if run.Verify != nil {
		a.printVerification(run.Verify)
	}
	if run.Gate != nil {
		a.printGate(run.Gate, run.Verify == nil || run.Gate.Passed)
	}
	if run.Advance != nil {
		a.printMove(run.Advance)
	}
	a.printHold(run.Hold)
	if run.Passed && run.Advance != nil && run.Advance.To != nil {
		a.printf("Only that phase was judged. The work is not done until the last one passes.")
	}
}
