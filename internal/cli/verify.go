package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"proctor/internal/harness"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/gate"
)

func (a *app) verifyCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "verify [ID...]",
		Short: "Run the current gate's verifiers and seal the evidence",
		Long:  "Run the named verifiers, or those of the current gate, and seal the evidence.\nExits 2 if one fails, none ran, or an integrity check blocks. Thresholds are the gate's: see `status`, `advance` and `ci`.",
		RunE: func(_ *cobra.Command, ids []string) error {
			if all && len(ids) > 0 {
				return errors.New("give verifiers' ids or --all, not both")
			}
			h, err := a.openHarness()
			if err != nil {
				return err
			}
			ctx, stop := a.interruptible()
			defer stop()
			v, err := h.Verify(ctx, ids, all)
			if err != nil {
				return err
			}
			a.show(v, func() {
				a.printVerification(v)
				if v.Passed || !v.Gate.Sound() {
					a.printGate(v.Gate, false)
				} else {
					a.printf("%s", gate.WayOut)
				}
			})
			return redUnless(v.Passed)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "run every verifier in the contract")
	return cmd
}

func (a *app) printVerification(v *harness.Verification) {
	for _, e := range v.Ran {
		mark := map[string]string{evidence.OK: "ok  ", evidence.Error: "FAIL", evidence.Skipped: "skip"}[e.Status]
		a.printf("%s %s  %v  %s", mark, e.Verifier, (time.Duration(e.DurationMS) * time.Millisecond).Round(10*time.Millisecond), headline(e))
		if e.Error != nil {
			a.printf("       %s: %s", e.Error.Reason, oneLine(e.Error.Message))
			a.printFailed(e.Failed)
		}
		for _, warning := range e.Warnings {
			a.printf("       warning: %s", oneLine(warning))
		}
		a.printNotes(e.Sight.Notes(e.Status))
		if e.Status == evidence.Error && e.HasOutput() {
			a.printf("       output: proctor ledger show %s --logs", e.ID.Short())
		}
	}
	if !v.Passed && len(v.Ran) > 0 && !slices.ContainsFunc(v.Ran, func(e evidence.Evidence) bool { return e.Status == evidence.Error }) {
		a.printf("Every verifier was skipped, so nothing was checked; correct applies_when_exists.")
	}
}

// headline picks the few metrics that a person looks for.
func headline(e evidence.Evidence) string {
	var parts []string
	if e.Method != "" {
		parts = append(parts, e.Method)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Metrics)) {
		value := e.Metrics[name]
		minor := strings.HasSuffix(name, ".total") || strings.HasSuffix(name, ".covered") || strings.HasSuffix(name, "statements.pct") || strings.Contains(name, ".unsuppressed.")
		if len(e.Metrics) == 1 || !minor && (value != 0 || strings.HasSuffix(name, ".pct")) {
			parts = append(parts, fmt.Sprintf("%s=%s", name, gate.Number(value)))
		}
	}
	const most = 6
	if len(parts) > most {
		parts = append(parts[:most], "...")
	}
	return strings.Join(parts, " ")
}
