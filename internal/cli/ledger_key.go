package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"proctor/internal/ledger"
	"proctor/internal/ledger/share"
	"proctor/internal/project"
)

func (a *app) ledgerKeyCommand() *cobra.Command {
	var (
		rotate, asPEM bool
		human         humanFlags
	)
	cmd := &cobra.Command{
		Use:   "key",
		Short: "Print the public key that verifies checkpoints, creating the pair if need be",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			home, err := project.Home()
			if err != nil {
				return err
			}
			l := a.openLedger(home, "")
			if rotate {
				return a.rotateKey(l, &human)
			}
			key, err := l.PublicKey()
			if err != nil {
				return err
			}
			text := key
			if asPEM {
				text = strings.TrimSpace(share.PEM(key))
			}
			a.show(struct {
				Key string `json:"key"`
				PEM string `json:"pem"`
			}{key, share.PEM(key)}, func() { a.printf("%s", text) })
			return nil
		},
	}
	cmd.Flags().BoolVar(&rotate, "rotate", false, "replace the key, for every project of this home (a human act)")
	cmd.Flags().BoolVar(&asPEM, "pem", false, "print it as PEM, for cosign and OpenSSL")
	human.register(cmd)
	return cmd
}

func (a *app) rotateKey(l *ledger.Ledger, human *humanFlags) error {
	person, err := a.requirePerson(human, false)
	if err != nil {
		return err
	} else if err := person.Confirm("This replaces the signing key in " + l.Home + ", and has the new one sign every ledger there.\n" +
		"Old bundles still verify with the old key. Teammates and witnesses must be given the new one."); err != nil {
		return err
	}
	r, err := l.RotateKey(person.Actor, person.Reason)
	if err != nil {
		return err
	}
	a.show(r, func() {
		a.printf("The key is now %s\nIt has signed %d ledgers, and retires %s", r.Key, r.Ledgers, r.Retired)
	})
	for id, why := range r.Left {
		a.notef("The ledger of project %s was left as it is, since %s.", id, why)
	}
	return nil
}
