package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"proctor/internal/confine/kept"
	"proctor/internal/harness/drive"
	"proctor/internal/harness/session"
	"proctor/internal/ledger"
)

func (a *app) ledgerPruneCommand() *cobra.Command {
	var (
		before string
		dryRun bool
		human  humanFlags
	)
	cmd := &cobra.Command{
		Use:   "prune --before DAY",
		Short: "Delete old logs, transcripts and copies of files; every proof still holds (a human act)",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			day, err := time.Parse(time.DateOnly, before)
			if err != nil {
				return errors.New("give the first day to keep, in UTC, as in: --before 2026-06-01")
			}
			return a.prune(day, dryRun, &human)
		},
	}
	cmd.Flags().StringVar(&before, "before", "", "the first `day` to keep, in UTC")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say how much it would free")
	human.register(cmd)
	return cmd
}

// A pruning is of the ledger's logs, and of the copies beside it.
type pruning struct {
	*ledger.Pruning
	*kept.OldCopies
}

func (p pruning) describe(day time.Time) string {
	what := fmt.Sprint(p.Blobs, " logs and transcripts")
	if p.Blobs == 1 {
		what = "1 log or transcript"
	}
	if p.Copies == 1 {
		what += " and 1 copy of a file"
	} else if p.Copies > 1 {
		what += fmt.Sprint(" and ", p.Copies, " copies of files")
	}
	return fmt.Sprintf("%s from before %s, of %.1f MiB", what, day.Format(time.DateOnly), float64(p.Bytes+p.CopyBytes)/(1<<20))
}

func (a *app) prune(day time.Time, dryRun bool, human *humanFlags) error {
	p, l, err := a.open()
	if err != nil {
		return err
	}
	logs, err := l.PlanPruning(day)
	if err != nil {
		return err
	}
	plan := pruning{logs, kept.FindOld(p, day, append(session.CopyFolders(p), drive.CopyFolders(p)...))}
	what := plan.describe(day)
	if dryRun || plan.Blobs+plan.Copies == 0 {
		verb := "are"
		if plan.Blobs == 1 && plan.Copies == 0 {
			verb = "is"
		}
		a.show(plan, func() { a.printf("There %s %s.", verb, what) })
		return nil
	}
	person, err := a.requirePerson(human, false)
	if err != nil {
		return err
	}
	warning := "This deletes " + what + ", for good. Their results stand, and can't be graded again."
	if plan.Copies > 0 {
		warning += " What agents removed or replaced before that day can no longer be restored."
	}
	if err := person.Confirm(warning); err != nil {
		return err
	}
	if err := l.Prune(logs, person.Actor, person.Reason); err != nil {
		return err
	}
	if err := plan.Delete(); err != nil {
		return err
	}
	a.show(plan, func() { a.printf("Deleted %s.", what) })
	return nil
}
