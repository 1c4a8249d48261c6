package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"proctor/internal/ledger"
	"proctor/internal/project"
)

func (a *app) ledgerCommand() *cobra.Command {
	return group("ledger", "Read, check and repair the sealed record",
		a.ledgerPathCommand(), a.ledgerLogCommand(), a.ledgerShowCommand(), a.ledgerVerifyCommand(),
		a.ledgerKeyCommand(), a.ledgerReanchorCommand(), a.ledgerRelinkCommand())
}

func (a *app) ledgerPathCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "path",
		Short: "Print the ledger's folder",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			p, l, err := a.openUnchecked()
			if err != nil {
				return err
			}
			a.show(struct {
				Path    string `json:"path"`
				Project string `json:"project"`
			}{l.Dir(), p.ID}, func() { fmt.Fprintln(a.stdout, l.Dir()) })
			return nil
		},
	}
}

func (a *app) ledgerKeyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "key",
		Short: "Print the public key that verifies checkpoints, creating the pair if need be",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			home, err := project.Home()
			if err != nil {
				return err
			}
			key, err := a.openLedger(home, "").PublicKey()
			if err != nil {
				return err
			}
			a.show(struct {
				Key string `json:"key"`
			}{key}, func() { a.printf("%s", key) })
			return nil
		},
	}
}

type ledgerVerdict struct {
	OK bool `json:"ok"`
	*ledger.Health
	*ledger.CompromisedError
}

func (a *app) ledgerVerifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Hash every entry and blob, and check them against the signed anchor",
		Long:  "Hash every entry and blob, and check them against the signed anchor.\nExits 4, naming the first bad entry where one can be known, if anything differs.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, l, err := a.open()
			var health ledger.Health
			if err == nil {
				_, err = l.Verify()
			}
			if err == nil {
				health, err = l.Health()
			}
			if err == nil {
				a.show(ledgerVerdict{OK: true, Health: &health}, func() { a.printHealth(health) })
			} else if found, ok := errors.AsType[*ledger.CompromisedError](err); ok && a.json {
				a.printJSON(ledgerVerdict{CompromisedError: found})
			}
			return err
		},
	}
}
