package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"proctor/internal/harness"
	"proctor/internal/ledger"
	"proctor/internal/ledger/share/vouch"
	"proctor/internal/project"
)

func (a *app) ledgerWitnessCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "witness",
		Short: "Have the contract's witnesses and timestamp authorities vouch for what is new",
		Long: "Have the contract's witnesses and timestamp authorities vouch for what is new, as ci, advance, run,\n" +
			"audit run, ledger push and ledger export also do. Exits 1 if one fails to, and 4 if a witness knows another history.",
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			h, err := a.openHarness()
			if err != nil {
				return err
			} else if len(h.Contract.Ledger.Parties()) == 0 {
				return harness.RefusedError("the contract names nobody to ask; add ledger.witnesses or ledger.timestamps to it")
			}
			standings, err := a.askParties(h)
			if err != nil {
				return err
			}
			a.show(struct {
				Parties []vouch.Standing `json:"parties"`
			}{standings}, func() { a.printVouchers(standings) })
			if slices.ContainsFunc(standings, func(s vouch.Standing) bool { return s.Missing != "" }) {
				return exitWith(exitError)
			}
			return nil
		},
	}
}

func (a *app) askParties(h *harness.Harness) ([]vouch.Standing, error) {
	ctx, stop := a.interruptible()
	defer stop()
	return vouch.Ask(ctx, h.Ledger, h.Contract.Ledger.Parties())
}

func (a *app) printVouchers(standings []vouch.Standing) {
	for _, s := range standings {
		a.printf("Vouched  %s", oneLine(s.String()))
	}
}

// vouch is vouchAfter for a command that needs no contract.
func (a *app) vouch(p *project.Project, l *ledger.Ledger) error {
	if c, _, err := harness.ReadContract(p); err != nil || len(c.Ledger.Parties()) == 0 {
		return nil //nolint:nilerr // what is wrong with a contract is for the gate to say
	}
	h, err := harness.Open(a.harnessOptions(p, l))
	if err != nil {
		return a.notVouched(err)
	}
	return a.vouchAfter(h, nil)
}

// vouchAfter follows a verdict, and returns it. Only a witness that knows another history changes how the command ends.
func (a *app) vouchAfter(h *harness.Harness, verdict error) error {
	if len(h.Contract.Ledger.Parties()) == 0 {
		return verdict
	}
	standings, err := a.askParties(h)
	if err != nil {
		return cmp.Or(a.notVouched(err), verdict)
	}
	for _, s := range standings {
		if s.Missing != "" {
			a.notef("proctor: %s %s did not vouch for the ledger, and is asked again next time: %s", s.Kind, s.By, oneLine(s.Missing))
		}
	}
	return verdict
}

func (a *app) notVouched(err error) error {
	if is[*ledger.CompromisedError](err) {
		return err
	}
	a.notef("proctor: nobody vouched for the ledger: %v", err)
	return nil
}
