package cli

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"proctor/internal/audit"
	"proctor/internal/harness"
	"proctor/internal/ledger/share"
	"proctor/internal/ledger/share/remote"
	"proctor/internal/project"
)

func (a *app) openHistory() (*project.Project, share.History, error) {
	const advice = "add ledger: {name: NAME, remote: origin} to .proctor/workflow.yaml, which needs nothing else"
	p, l, err := a.open()
	if err != nil {
		return nil, share.History{}, err
	} else if len(p.ConfigFiles("workflow")) == 0 {
		return nil, share.History{}, harness.RefusedError("there is no contract to name a remote; " + advice)
	}
	h, err := harness.Open(a.harnessOptions(p, l))
	if err != nil {
		return nil, share.History{}, err
	}
	history := share.History{Settings: h.Contract.Ledger, Ledger: l}
	if history.Remote = cmp.Or(history.Remote, "origin"); history.Name == "" {
		return nil, history, harness.RefusedError("the contract names no history; " + advice)
	}
	history.Store, err = remote.Open(remote.Options{Address: history.Remote, Name: history.Name, Root: p.Root, Cache: p.State("cache"), Environ: os.Environ()})
	return p, history, err
}

func (a *app) ledgerPushCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "push",
		Short: "Send this ledger's audits to the contract's remote, without their transcripts",
		Long:  "Send this ledger's new audits to the contract's remote, without their transcripts.\nExits 4 if the remote was rolled back or forked.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			p, history, err := a.openHistory()
			if err != nil {
				return err
			}
			canaries, err := audit.LiveCanaries(p, os.Getenv)
			if err = cmp.Or(err, a.vouch(p, history.Ledger)); err != nil {
				return err
			}
			ctx, stop := a.interruptible()
			defer stop()
			pushed, err := history.Push(ctx, share.Filter{Types: audit.SharedTypes(), IsSecret: canaries.AreIn, MayQuote: audit.MayQuote})
			if err != nil {
				return err
			}
			a.show(pushed, func() {
				if len(pushed.Files) == 0 {
					a.printf("The remote has all of this ledger's audits.")
				} else {
					a.printf("Pushed %d entries to log %s of %s.", pushed.Entries, pushed.Log, history.Name)
				}
			})
			if pushed.Withheld > 0 {
				a.notef("Warning: %d entries hold a canary, and stayed here. Other machines lack those results.", pushed.Withheld)
			}
			if pushed.Quoting > 0 {
				a.notef("Warning: %d entries of proctor 0.1.0 may quote replies, and stayed here. "+
					"Other machines lack those results until the next day's audit, or a new --revision.", pushed.Quoting)
			}
			if key, _ := history.Ledger.PublicKey(); !slices.Contains(history.Keys, key) && len(pushed.Files) > 0 {
				a.notef("Only homes with this same key will join it. For others, add %s to ledger.keys in the contract.", key)
			}
			return nil
		},
	}
}

func (a *app) ledgerPullCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "pull",
		Short: "Join the audits that trusted keys have pushed",
		Long:  "Join the audits that the contract's keys, and this home's own, have pushed.\nExits 4, and joins nothing, if the remote was rolled back, forked or edited.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, history, err := a.openHistory()
			if err != nil {
				return err
			}
			ctx, stop := a.interruptible()
			defer stop()
			pulled, err := history.Pull(ctx)
			if err != nil {
				return err
			}
			a.show(pulled, func() {
				a.printf("Pulled %d entries. Other writers' logs that are joined: %d.", pulled.Entries, pulled.Logs)
			})
			if n := len(pulled.Untrusted); n > 0 {
				a.notef("Warning: %d logs are left out, since ledger.keys lacks their keys: %s. A log's name starts with its key's ID.", n, strings.Join(pulled.Untrusted[:min(n, 5)], ", "))
			}
			if len(pulled.Dropped) > 0 {
				a.notef("%d files that were joined no longer count, by the contract.", len(pulled.Dropped))
			}
			if pulled.Withheld > 0 {
				a.notef("Warning: their writers kept back %d entries that held a canary or text of a reply, so some results are missing.", pulled.Withheld)
			}
			return nil
		},
	}
}
