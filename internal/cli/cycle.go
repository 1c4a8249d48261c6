package cli

import "github.com/spf13/cobra"

func (a *app) cycleCommand() *cobra.Command {
	var human humanFlags
	cmd := &cobra.Command{
		Use:   "cycle",
		Short: "Start the phases again (a human act)",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			h, person, err := a.openForPerson(&human)
			if err != nil {
				return err
			}
			move, err := h.Cycle(person)
			if err == nil {
				a.show(move, func() { a.printf("A new cycle starts at phase %s.", *move.To) })
			}
			return err
		},
	}
	human.register(cmd)
	return cmd
}
