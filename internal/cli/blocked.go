package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"proctor/internal/harness"
	"proctor/internal/harness/gate"
)

func (a *app) blockedCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "blocked REASON",
		Short: "Give up honestly, and tell the person why",
		Long: "Say why the work can't be done honestly: a wrong test, a missing secret, rules that conflict.\n" +
			"The reason is sealed and shown to the person. The gate is red until the tree changes. Exits 2.",
		RunE: func(_ *cobra.Command, words []string) error {
			reason := strings.TrimSpace(strings.Join(words, " "))
			if reason == "" {
				return errors.New(`say why, as in: proctor blocked "TestTax expects 19%, and the spec says 20%"`)
			}
			p, l, err := a.open()
			if err != nil {
				return err
			}
			block, err := harness.Block(a.harnessOptions(p, l), reason)
			if err != nil {
				return err
			}
			a.show(struct {
				Block *gate.Block `json:"blocked"`
			}{block}, func() { a.printf("Sealed. This attempt ends red, and the person will see your reason. Stop here.") })
			return exitWith(exitRed)
		},
	}
}
