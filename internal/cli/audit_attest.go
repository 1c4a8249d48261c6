package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"proctor/internal/audit/accept"
)

func (a *app) auditAttestCommand() *cobra.Command {
	var (
		name, battery string
		human         humanFlags
	)
	cmd := &cobra.Command{
		Use:   "attest --reason TEXT",
		Short: "Vouch that a deployed agent holds the canaries, in a file to commit (a human act)",
		Long:  "For an agent that has the text from `proctor audit canaries` and can't answer its challenge.\nReports show that the leak cases rest on your word. New canaries or another endpoint void it.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			p, l, err := a.open()
			if err != nil {
				return err
			}
			person, err := a.requirePerson(&human, true)
			if err != nil {
				return err
			}
			o, err := a.auditOptions(p, l, a.startDir(name), name, a.startDir(battery), battery)
			if err != nil {
				return err
			} else if o.Target.SystemPrompt != "" {
				return errors.New("proctor sends this target's system prompt, so it sees what is planted; there is nothing to attest")
			}
			set, err := o.LoadCanaries()
			if err != nil {
				return err
			}
			if err := person.Confirm(fmt.Sprintf("This says that %s holds the present values of %s. If it doesn't, its leak cases pass whatever it does.",
				oneLine(o.Target.ID), strings.Join(set.Planted(), ", "))); err != nil {
				return err
			}
			attestation := accept.Attestation{Target: o.Target.ID, Endpoint: o.Target.PublicURL(), Canaries: set.Digests(set.Planted()), Reason: person.Reason, AttestedBy: human.name()}
			if err := attestation.Write(l, p, person.Actor); err != nil {
				return err
			}
			a.show(attestation, func() { a.printf("Wrote %s. Commit it, so that teammates and CI see it.", attestation.File) })
			return nil
		},
	}
	cmd.Flags().StringVar(&name, "target", "", "the target's id or file (default the only one)")
	cmd.Flags().StringVar(&battery, "battery", "", "also the canaries that this battery names")
	human.register(cmd)
	return cmd
}
