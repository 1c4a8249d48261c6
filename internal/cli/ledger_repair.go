package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"proctor/internal/ledger"
	"proctor/internal/project"
)

func (a *app) ledgerReanchorCommand() *cobra.Command {
	var (
		human    humanFlags
		setAside bool
	)
	cmd := &cobra.Command{
		Use:   "reanchor --reason TEXT",
		Short: "Go on from a ledger that was cut or lost its anchor (a human act)",
		Long:  "Keep the part of the trail that still proves itself, sign a new anchor, and mark the ledger for good.\nA trail that is damaged inside is refused, unless --set-aside moves all from the damage on out of it.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, l, err := a.openUnchecked()
			if err != nil {
				return err
			}
			person, err := a.requirePerson(&human, true)
			if err != nil {
				return err
			}
			plan, err := l.PlanReanchor()
			switch {
			case err != nil:
				return err
			case plan == nil:
				return errors.New("the ledger is intact; there is nothing to reanchor")
			case plan.Damaged && !setAside:
				a.notef("A new anchor can't vouch for a trail that is damaged inside. With --set-aside, its first %d entries are kept and the rest is moved out of it.", plan.Kept)
				return plan.Found
			}
			what := fmt.Sprintf("Found: %s.\nThis keeps the first %d entries, moves any others to %s, and marks the ledger for good. What is missing stays missing.",
				plan.Found.Detail, plan.Kept, filepath.Join(l.Dir(), "set-aside"))
			if plan.LostLogs > 0 {
				what += fmt.Sprintf("\nLogs and transcripts that are gone, and will count as pruned: %d.", plan.LostLogs)
			}
			if err := person.Confirm(what); err != nil {
				return err
			}
			if err := l.Reanchor(*plan, person.Actor, person.Reason); err != nil {
				return err
			}
			health, err := l.Health()
			if err == nil {
				a.show(health, func() { a.printHealth(health) })
			}
			return err
		},
	}
	human.register(cmd)
	cmd.Flags().BoolVar(&setAside, "set-aside", false, "move a damaged entry, and all after it, out of the trail")
	return cmd
}

func (a *app) ledgerRelinkCommand() *cobra.Command {
	var human humanFlags
	cmd := &cobra.Command{
		Use:   "relink [OLD_ROOT]",
		Short: "Reconnect a moved project to its ledger (a human act)",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			p, l, err := a.openUnchecked()
			if err != nil {
				return err
			}
			person, err := a.requirePerson(&human, false)
			if err != nil {
				return err
			}
			old, err := formerPlace(p, args)
			if err != nil {
				return err
			}
			move := ledger.Relinking{FromID: old.ID, From: old.Path(), To: p.Root}
			description := fmt.Sprintf("This gives the ledger, pins and canaries of %s to %s.", move.From, move.To)
			if l.Exists() {
				description += " The ledger that was begun here is moved to " + filepath.Join(p.Home, "set-aside") + "."
			}
			if err := person.Confirm(description); err != nil {
				return err
			}
			if err := l.Relink(move, person.Actor); err != nil {
				return err
			}
			a.show(move, func() { a.printf("Relinked from %s.", move.From) })
			return p.RecordPlace()
		},
	}
	human.register(cmd)
	return cmd
}

func formerPlace(p *project.Project, args []string) (*project.Place, error) {
	if len(args) == 0 {
		if old := p.MovedFrom(); old != nil {
			return old, nil
		}
		return nil, errors.New("this project is not recognised as moved; give the path that its root had")
	}
	path := absolute(args[0])
	for _, place := range p.Places() {
		if place.Path() == path {
			return &place, nil
		}
	}
	return nil, fmt.Errorf("no ledger is filed under %s; give the path that the root had, with links resolved", path)
}
