package cli

import (
	"os"

	"github.com/spf13/cobra"

	"proctor/internal/adapter/ci"
	"proctor/internal/harness"
	"proctor/internal/harness/gate"
	"proctor/internal/report"
)

func (a *app) ciCommand() *cobra.Command {
	var (
		options harness.CIOptions
		base    string
	)
	cmd := &cobra.Command{
		Use:   "ci",
		Short: "Verify, evaluate the gate and advance, in one step",
		Long:  "Run the gate's verifiers, evaluate the gate, and advance if there is a phase.\nWith --json there is always a report. Exits 2 on a red gate.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			run := &harness.CIRun{Attempt: 1}
			var h *harness.Harness
			if cmd.Flag("base").Changed {
				var done func()
				h, done, err = a.openAtBase(base)
				defer done()
				options.GateOnly = true
			} else {
				h, err = a.openHarness()
				options.GateOnly = options.GateOnly || a.isDriven()
			}
			var agents []string
			if err == nil {
				agents = h.Boundary.IDs()
				ctx, stop := a.interruptible()
				defer stop()
				run, err = h.CI(ctx, options)
			}
			if err == nil {
				err = a.vouchAfter(h, redUnless(run.Passed))
			}
			out := ci.NewReport(version(), run, a.conditions(), agents, exitCode(err), exitCode(err) != exitCompromised)
			if err != nil && !is[exitWith](err) {
				out.Error = err.Error()
			}
			a.show(out, func() { a.printCI(run) })
			if run.Gate != nil && a.caller == nil {
				a.tellGitHub(run.Gate, h.Project.InRepo())
			}
			return err
		},
	}
	cmd.Flags().StringVar(&base, "base", "", "read .proctor/ from this `revision`, and compare with it; it moves no phase")
	cmd.Flags().BoolVar(&options.GateOnly, "gate-only", false, "evaluate the gate, but don't move the phase")
	cmd.Flags().BoolVar(&options.SkipVerify, "skip-verify", false, "run nothing; judge the evidence that is already sealed")
	return cmd
}

// tellGitHub annotates the change, and adds to the job's summary.
func (a *app) tellGitHub(g *gate.Result, root string) {
	g = report.WithoutReviews(g)
	say := a.printf
	if a.json {
		say = a.notef
	}
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		for _, line := range ci.Annotations(g, root) {
			say("%s", line)
		}
	}
	if summary := os.Getenv("GITHUB_STEP_SUMMARY"); summary != "" {
		if err := writeReport(summary, os.O_APPEND, report.GateSummary(g)); err != nil {
			a.notef("proctor: cannot write the job summary: %v", err)
		}
	}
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
	} else {
		a.printHold(run.Hold)
	}
	if run.Passed && run.Advance != nil && run.Advance.To != nil {
		a.printf("Only that phase was judged. The work is not done until the last one passes.")
	}
}
