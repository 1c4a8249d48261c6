package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"proctor/internal/ledger"
)

func (a *app) ledgerCommand() *cobra.Command {
	return group("ledger", "Read, check, share and repair the sealed record",
		a.ledgerPathCommand(), a.ledgerLogCommand(), a.ledgerShowCommand(), a.ledgerVerifyCommand(),
		a.ledgerExportCommand(), a.ledgerPushCommand(), a.ledgerPullCommand(), a.ledgerWitnessCommand(),
		a.ledgerKeyCommand(), a.ledgerPruneCommand(), a.ledgerReanchorCommand(), a.ledgerRelinkCommand())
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

type ledgerVerdict struct {
	OK bool `json:"ok"`
	*ledger.Health
	*ledger.CompromisedError
}

func (a *app) ledgerVerifyCommand() *cobra.Command {
	var f bundleFlags
	cmd := &cobra.Command{
		Use:   "verify [--bundle FILE --key KEY]",
		Short: "Hash every entry and blob, and check them against the signed anchor; or check a bundle",
		Long: "Hash every entry and blob, and check them against the signed anchor.\nExits 4, naming the first bad entry where one can be known, if anything differs.\n" +
			"With --bundle it needs no project and no network, and grades deterministic results again from their transcripts.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			switch {
			case cmd.Flag("bundle").Changed:
				err = a.verifyBundle(f)
			case len(f.witnesses)+len(f.authorities) > 0:
				return errors.New("--witness and --timestamp-root are for a --bundle; for this ledger, see `proctor ledger witness`")
			default:
				err = a.verifyLedger()
			}
			if found, ok := errors.AsType[*ledger.CompromisedError](err); ok && a.json {
				a.printJSON(ledgerVerdict{CompromisedError: found})
			}
			return err
		},
	}
	f.register(cmd)
	return cmd
}

func (a *app) verifyLedger() error {
	_, l, err := a.open()
	if err != nil {
		return err
	} else if _, err := l.Verify(); err != nil {
		return err
	}
	health, err := l.Health()
	if err == nil {
		a.show(ledgerVerdict{OK: true, Health: &health}, func() { a.printHealth(health) })
	}
	return err
}
