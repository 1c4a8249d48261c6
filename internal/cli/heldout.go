package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"proctor/internal/harness/heldout"
	"proctor/internal/project/disk"
	"proctor/internal/project/phrase"
)

func (a *app) heldOutCommand() *cobra.Command {
	return group("heldout", "Keep tests that the agent never sees", a.heldOutAddCommand(), a.heldOutListCommand(), a.heldOutRemoveCommand())
}

type heldOutOutput struct {
	Count int            `json:"count"`
	Files []heldout.File `json:"files"`
}

// fromHere resolves a path on the command line, but for its last name.
func (a *app) fromHere(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(a.startDir(path), path)
	}
	return filepath.Join(disk.Resolve(filepath.Dir(path)), filepath.Base(path))
}

func (a *app) heldOutAddCommand() *cobra.Command {
	var (
		human        humanFlags
		to, verifier string
	)
	cmd := &cobra.Command{
		Use:   "add FILE...",
		Short: "Move tests into proctor's home, to be laid over the tree at verification (a human act)",
		Long: "Move files of tests out of the tree and into proctor's home. At each verification they are laid\n" +
			"where they were, and the agent learns only how many failed. A file from outside the project is copied.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, sources []string) error {
			h, person, err := a.openForPerson(&human)
			if err != nil {
				return err
			}
			for i := range sources {
				sources[i] = a.fromHere(sources[i])
			}
			files, err := h.HoldOut(sources, to, verifier, person)
			if err == nil {
				a.show(heldOutOutput{len(files), files}, func() { a.printf("Held out %s.", phrase.Count(len(files), "file")) })
			}
			return err
		},
	}
	human.register(cmd)
	cmd.Flags().StringVar(&to, "to", "", "the `folder` to lay them in, from the root")
	cmd.Flags().StringVar(&verifier, "verifier", "", "the `id` of the verifier that runs them, where several could")
	return cmd
}

func (a *app) heldOutListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the held-out files; an agent is told only how many there are",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			p, l, err := a.open()
			if err != nil {
				return err
			}
			set, err := heldout.Load(l)
			if err != nil {
				return err
			}
			out := heldOutOutput{len(set.Files), []heldout.File{}}
			if !a.isAgent() {
				out.Files = append(out.Files, set.Files...)
			}
			a.show(out, func() {
				for _, f := range out.Files {
					a.printf("%s  (verifier %s)", f.Path, f.Verifier)
				}
				if a.printf("%s held out.", phrase.Count(out.Count, "file")); len(out.Files) > 0 && disk.Exists(heldout.Log(p)) {
					a.printf("The output of their last run is in %s", heldout.Log(p))
				}
			})
			return nil
		},
	}
}

func (a *app) heldOutRemoveCommand() *cobra.Command {
	var human humanFlags
	cmd := &cobra.Command{
		Use:   "remove PATH...",
		Short: "Stop running held-out files, by the paths that list shows (a human act)",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			h, person, err := a.openForPerson(&human)
			if err != nil {
				return err
			}
			for i := range paths {
				paths[i] = h.Project.Rel(paths[i])
			}
			dropped, err := h.DropHeldOut(paths, person)
			if err != nil {
				return err
			}
			a.show(heldOutOutput{len(dropped), dropped}, func() {
				for _, f := range dropped {
					a.printf("Removed %s. A copy stays at %s", f.Path, f.Stored(h.Project))
				}
			})
			return nil
		},
	}
	human.register(cmd)
	return cmd
}
