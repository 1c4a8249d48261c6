package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"proctor/internal/harness/handoff"
	"proctor/internal/harness/memory"
)

func (a *app) handoffCommand() *cobra.Command {
	var budget, recent uint32
	cmd := &cobra.Command{
		Use:   "handoff",
		Short: "Say where the work stands, for the next session",
		Long:  "Print the phase, the failing checks, stale evidence, what was tried, any blocked reason and the pinned facts.",
		Args:  cobra.NoArgs,
		RunE: a.withMemory(func(s memory.Store, _ []string) error {
			if budget < handoff.LeastBudget {
				return fmt.Errorf("--budget must be %d or more", handoff.LeastBudget)
			}
			status, problem := a.gateStatus()
			if exitCode(problem) == exitCompromised {
				return problem
			}
			h, err := handoff.Build(s, status, problem, handoff.Options{Budget: int(budget), Recent: int(recent)})
			if err == nil {
				a.show(h, func() { fmt.Fprint(a.stdout, printable(h.Text)) })
			}
			return err
		}),
	}
	cmd.Flags().Uint32Var(&budget, "budget", handoff.DefaultBudget, "the most `bytes` of text")
	cmd.Flags().Uint32Var(&recent, "n", 5, "how many recent pages to name")
	return cmd
}
