package cli

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"proctor/internal/adapter/client"
	"proctor/internal/adapter/hook"
	"proctor/internal/ledger"
)

// An installer puts proctor's hooks into one program.
type installer interface {
	Installation(client.Place, client.Timing) ([]client.Edit, error)
	Removal(client.Place) ([]client.Edit, error)
	Status(client.Place) client.Status
	Contract() client.Contract
	Advice() string
}

func (a *app) adapterCommand() *cobra.Command {
	of := func(name string, in installer, hook *cobra.Command) *cobra.Command {
		return group(name, "Hooks for "+name, a.installCommand(name, in), a.uninstallCommand(name, in), a.adapterStatusCommand(in), a.contractCommand(in), hook)
	}
	adapters := group("adapter", "Install proctor's hooks in a coding agent, or in git", hidden(a.ciCommand()), of("git", client.Git{}, a.gitHookCommand()))
	for _, c := range client.All() {
		adapters.AddCommand(of(c.Name, c, a.hookCommand(c)))
	}
	return adapters
}

type editsOutput struct {
	Client  string   `json:"client"`
	Changed []string `json:"changed"`
	Diff    string   `json:"diff"`
	DryRun  bool     `json:"dry_run"`
}

func (a *app) applyEdits(l *ledger.Ledger, entryType, name string, edits []client.Edit, dryRun bool, apply func(client.Edit) error) error {
	out := editsOutput{Client: name, Changed: []string{}, DryRun: dryRun}
	for _, e := range edits {
		if !e.Changes() {
			continue
		} else if !dryRun {
			if err := apply(e); err != nil {
				return err
			}
		}
		out.Changed, out.Diff = append(out.Changed, e.Name), out.Diff+e.Diff()
	}
	a.show(out, func() {
		switch {
		case len(out.Changed) == 0:
			a.printf("There is nothing to change.")
		case dryRun:
			a.printf("%sNothing was written.", strings.ReplaceAll(out.Diff, "\r\n", "\n"))
		default:
			a.printf("Changed %s.", strings.Join(out.Changed, " and "))
		}
	})
	if dryRun || len(out.Changed) == 0 {
		return nil
	}
	_, err := l.Append(ledger.Record{Type: entryType, Body: struct {
		Client string `json:"client"`
	}{name}})
	return err
}

func (a *app) installCommand(name string, in installer) *cobra.Command {
	var (
		dryRun          bool
		timeout, budget uint16
	)
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Add the hooks to this project, beside any that it has; exits 1 if they can't run",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if timeout == 0 || budget == 0 {
				return errors.New("--timeout and --budget must be 1 or more")
			}
			p, l, err := a.open()
			if err != nil {
				return err
			}
			at := client.Place{Project: p, Getenv: os.Getenv}
			timing := client.Timing{Timeout: time.Duration(timeout) * time.Second, Budget: time.Duration(budget) * time.Second}
			edits, err := in.Installation(at, timing)
			if err != nil {
				return err
			}
			err = a.applyEdits(l, "adapter.installed", name, edits, dryRun, client.Edit.Install)
			if err != nil || dryRun {
				return err
			}
			return a.checkInstalled(in, at)
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the change, and write nothing")
	cmd.Flags().Uint16Var(&timeout, "timeout", 30, "the `seconds` that the client gives a hook")
	registerBudget(cmd, &budget)
	return cmd
}

// checkInstalled fails if the hooks are in their file and still can't run.
func (a *app) checkInstalled(in installer, at client.Place) error {
	s := in.Status(at)
	if !s.Active {
		a.notef("The hooks for %s will not run yet:\n  %s", s.Client, strings.Join(s.Problems, "\n  "))
	}
	if !s.Active && !s.Awaits {
		return exitWith(exitError)
	}
	if in.Advice() != "" {
		a.notef("%s", in.Advice())
	}
	return nil
}

func registerBudget(cmd *cobra.Command, budget *uint16) {
	cmd.Flags().Uint16Var(budget, "budget", uint16(hook.DefaultBudget.Seconds()), "the `seconds` for which a hook may run verifiers")
}

func (a *app) uninstallCommand(name string, in installer) *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Take the hooks out again",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if a.isAgent() && !dryRun {
				return errForPeople
			}
			// A compromised ledger must not keep hooks in place that deny every edit.
			p, l, err := a.openUnchecked()
			if err != nil {
				return err
			}
			edits, err := in.Removal(client.Place{Project: p, Getenv: os.Getenv})
			if err != nil {
				return err
			}
			return a.applyEdits(l, "adapter.uninstalled", name, edits, dryRun, client.Edit.Remove)
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the change, and write nothing")
	return cmd
}

func (a *app) adapterStatusCommand(in installer) *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Say whether the hooks would run; exits 1 if they are missing, switched off or unapproved",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			p, err := a.findProject()
			if err != nil {
				return err
			}
			s := in.Status(client.Place{Project: p, Getenv: os.Getenv})
			a.show(s, func() {
				if s.Active {
					a.printf("The hooks for %s are installed, and will run.", s.Client)
					return
				}
				a.printf("The hooks for %s will not all run:", s.Client)
				for _, problem := range s.Problems {
					a.printf("  %s", problem)
				}
			})
			if !s.Active {
				return exitWith(exitError)
			}
			return nil
		},
	}
}

func (a *app) contractCommand(in installer) *cobra.Command {
	return &cobra.Command{
		Use:   "contract",
		Short: "Check proctor's assumptions against the installed client; exits 3 if one fails",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			c := in.Contract()
			a.show(c, func() {
				if c.Program != "" {
					a.printf("%s is version %s. The hooks were tested with %s.", c.Program, cmp.Or(c.Version, "unknown"), c.Tested)
				}
				if len(c.Missing) > 0 {
					a.printf("Not found: %s. Install version %s, and until then rely on `proctor ci`.", strings.Join(c.Missing, ", "), c.Tested)
				} else if c.Checked > 0 {
					a.printf("It has all %d names of events, fields and tools that proctor relies on.", c.Checked)
				}
			})
			if len(c.Missing) > 0 {
				return exitWith(exitRefused)
			}
			return nil
		},
	}
}
