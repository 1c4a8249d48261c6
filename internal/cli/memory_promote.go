package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"proctor/internal/harness"
	"proctor/internal/harness/boundary"
	"proctor/internal/harness/memory"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

func (a *app) promoteCommand() *cobra.Command {
	var (
		to            string
		force, dryRun bool
	)
	cmd := &cobra.Command{
		Use: "promote SLUG", Short: "Copy a page into the repository, as a document to commit", Args: cobra.ExactArgs(1),
		RunE: a.withMemory(func(s memory.Store, args []string) error {
			p, err := s.Get(args[0])
			if err != nil {
				return err
			}
			folder := "docs/decisions"
			if filepath.Base(s.Project.Config) == project.PshDir {
				folder = "docs/decisoes"
			}
			path := disk.Resolve(s.Project.Abs(cmp.Or(to, filepath.Join(folder, p.Slug+".md"))))
			if err := a.mayPromoteTo(s, path); err != nil {
				return err
			}
			if p.PromotedTo = s.Project.Rel(path); disk.Exists(path) && !force {
				return fmt.Errorf("%s exists; give --force to replace it, or another --to", p.PromotedTo)
			} else if dryRun {
				a.show(p, func() { a.printf("This would be %s:\n\n%s", p.PromotedTo, p.Document()) })
				return nil
			}
			if err := writeReport(path, os.O_TRUNC, p.Document()); err != nil {
				return fmt.Errorf("cannot write the document: %w; choose another --to", err)
			} else if err := s.Promoted(p, p.PromotedTo); err != nil {
				return err
			}
			a.show(p, func() { a.printf("Wrote %s", p.PromotedTo) })
			return nil
		}),
	}
	cmd.Flags().StringVar(&to, "to", "", "the `file`, from the root (default docs/decisions/SLUG.md)")
	cmd.Flags().BoolVar(&force, "force", false, "replace a file that is there")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the document, and write nothing")
	return cmd
}

// mayPromoteTo holds an agent to its boundary, and anyone else to the project's ordinary files.
func (a *app) mayPromoteTo(s memory.Store, path string) error {
	h, err := harness.LoadBoundary(a.harnessOptions(s.Project, s.Ledger))
	if err != nil {
		return err
	}
	agent := boundary.DefaultAgent
	if !a.isAgent() {
		h.Boundary = boundary.Default()
	} else if agent, err = h.ChooseAgent(""); err != nil {
		return err
	}
	if rule := h.Policy(agent, "").CheckEntry(path); rule.Name != boundary.AgentWrite || !disk.Within(path, s.Project.Root) || disk.Within(path, s.Project.Abs(".git")) {
		return violationError(fmt.Sprintf("%s is no place for a page (%s); choose another --to", s.Project.Rel(path), rule.Name))
	}
	return nil
}
