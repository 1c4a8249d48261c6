package cli

import (
	"github.com/spf13/cobra"

	"proctor/internal/cost"
	"proctor/internal/harness"
	"proctor/internal/harness/assistant"
	"proctor/internal/harness/memory"
)

func (a *app) consolidateCommand() *cobra.Command {
	var dryRun, narrative bool
	cmd := &cobra.Command{
		Use: "consolidate", Short: "Make a page of what the trail has gained; each line cites its entry", Args: cobra.NoArgs,
		RunE: a.withMemory(func(s memory.Store, _ []string) (err error) {
			var out struct {
				Page     *memory.Page `json:"page"`
				Rejected string       `json:"narrative_rejected,omitempty"`
			}
			if narrative {
				out.Page, out.Rejected, err = a.narrate(s, dryRun)
			} else {
				out.Page, err = s.Consolidate(dryRun)
			}
			if err != nil {
				return err
			} else if out.Rejected != "" {
				a.notef("proctor: the plain page stands, since the narrative failed: %s", oneLine(out.Rejected))
			}
			a.show(out, func() {
				if out.Page == nil {
					a.printf("Nothing is new.")
				} else if a.printPage(out.Page); !dryRun {
					a.printf("\nSaved as %s.", out.Page.Slug)
				}
			})
			return nil
		}),
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the page, and write none")
	cmd.Flags().BoolVar(&narrative, "narrative", false, "have the contract's assistant retell the page, or the last one if nothing is new")
	return cmd
}

func (a *app) narrate(s memory.Store, dryRun bool) (p *memory.Page, rejected string, err error) {
	h, err := harness.Open(a.harnessOptions(s.Project, s.Ledger))
	if err != nil {
		return nil, "", err
	} else if h.Contract.Assistant == nil {
		return nil, "", harness.RefusedError("no model is named; add assistant: {base_url, model, api_key_env} to the contract")
	}
	if p, err = s.Consolidate(dryRun); p == nil && err == nil {
		p, err = s.NewestSession()
	}
	if p == nil || err != nil || p.Method != "" {
		return p, "", err
	}
	ctx, stop := a.interruptible()
	defer stop()
	model := assistant.Model{Assistant: *h.Contract.Assistant, Ledger: s.Ledger, Getenv: h.Getenv, Use: cost.Use{Agent: "narrative", Worktree: s.Project.Worktree()}}
	prose, transcript, problem := model.Narrate(ctx, p.Body)
	if exitCode(problem) == exitCompromised {
		return nil, "", problem
	} else if problem != nil {
		return p, problem.Error(), nil
	}
	return p, "", s.Narrated(p, prose, model.Model, transcript, dryRun)
}
