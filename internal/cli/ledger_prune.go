package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
)

func (a *app) ledgerPruneCommand() *cobra.Command {
	var (
		before string
		dryRun bool
		human  humanFlags
	)
	cmd := &cobra.Command{
		Use:   "prune --before DAY",
		Short: "Delete old logs and transcripts; every proof still holds (a human act)",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			day, err := time.Parse(time.DateOnly, before)
			if err != nil {
				return errors.New("give the first day to keep, in UTC, as in: --before 2026-06-01")
			}
			_, l, err := a.open()
			if err != nil {
				return err
			}
			plan, err := l.PlanPruning(day)
			if err != nil {
				return err
			}
			logs, verb := fmt.Sprint(plan.Blobs, " logs and transcripts"), "are"
			if plan.Blobs == 1 {
				logs, verb = "1 log or transcript", "is"
			}
			what := fmt.Sprintf("%s from before %s, of %.1f MiB", logs, before, float64(plan.Bytes)/(1<<20))
			if dryRun || plan.Blobs == 0 {
				a.show(plan, func() { a.printf("There %s %s.", verb, what) })
				return nil
			}
			person, err := a.requirePerson(&human, false)
			if err != nil {
				return err
			} else if err := person.Confirm("This deletes " + what + ", for good. Their results stand, and can't be graded again."); err != nil {
				return err
			} else if err := l.Prune(plan, person.Actor, person.Reason); err != nil {
				return err
			}
			a.show(plan, func() { a.printf("Deleted %s.", what) })
			return nil
		},
	}
	cmd.Flags().StringVar(&before, "before", "", "the first `day` to keep, in UTC")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say how much it would free")
	human.register(cmd)
	return cmd
}
