package cli

import (
	"cmp"
	"errors"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"proctor/internal/harness"
	"proctor/internal/harness/memory"
	"proctor/internal/project/disk"
	"proctor/internal/project/phrase"
)

func (a *app) withMemory(run func(s memory.Store, args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		p, l, err := a.open()
		if err != nil {
			return err
		}
		return run(memory.Store{Project: p, Ledger: l}, args)
	}
}

// author is a person only at a terminal, with no sign of an agent.
func (a *app) author() string {
	if !a.isAgent() && isTerminal(a.stdin) {
		return "human:" + new(humanFlags).name()
	}
	return a.actor()
}

func (a *app) rememberCommand() *cobra.Command {
	var (
		page  = memory.Page{Pinned: true}
		tags  string
		files []string
	)
	cmd := &cobra.Command{
		Use:   "remember TEXT",
		Short: "Pin a fact for later sessions",
		RunE: a.withMemory(func(s memory.Store, words []string) error {
			page.Body, page.Tags, page.Author = strings.Join(words, " "), memory.SplitTags(tags), a.author()
			for i, file := range files {
				if here := a.fromHere(file); disk.Exists(here) {
					files[i] = here
				}
			}
			page.Phase = harness.CurrentPhase(a.harnessOptions(s.Project, s.Ledger))
			p, err := s.Remember(page, files)
			if is[memory.KindError](err) {
				return harness.RefusedError(err.Error())
			} else if err == nil {
				a.show(p, func() { a.printf("Remembered as %s.", p.Slug) })
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&page.Title, "title", "", "the page's title (default its first line)")
	cmd.Flags().StringVar(&page.Kind, "kind", "fact", "one of "+strings.Join(memory.Kinds(), ", "))
	cmd.Flags().StringVar(&tags, "tags", "", "tags, with commas between")
	cmd.Flags().StringArrayVar(&files, "file", nil, "a `file` that it speaks of; it is marked stale when that changes")
	return cmd
}

func (a *app) memoryCommand() *cobra.Command {
	return group("memory", "List, search and keep the project's memory",
		a.findCommand("list", "List the pages: a person's first, then pinned ones, the newest first", 100, cobra.NoArgs),
		a.findCommand("search WORDS", "Find the pages in which each word starts one, whatever its accents", 10, cobra.MinimumNArgs(1)),
		a.getCommand(), a.promoteCommand(), a.consolidateCommand(), a.reindexCommand(), a.forgetCommand())
}

func (a *app) findCommand(use, short string, most uint32, args cobra.PositionalArgs) *cobra.Command {
	var pinned bool
	cmd := &cobra.Command{
		Use: use, Short: short, Args: args,
		RunE: a.withMemory(func(s memory.Store, words []string) error {
			q := memory.Query{Text: strings.Join(words, " "), Most: int(cmp.Or(most, math.MaxInt32))}
			if len(words) > 0 && q.Text == "" {
				q.Text = " "
			}
			if pinned {
				q.Pinned = &pinned
			}
			pages, faults, err := s.Find(q)
			if err != nil {
				return err
			}
			for _, fault := range faults {
				a.notef("proctor: %s", fault)
			}
			a.show(struct {
				Pages []*memory.Page `json:"pages"`
			}{pages}, func() {
				for _, p := range pages {
					a.printf("%s  %s  (%s)", oneLine(p.Slug), p.Title, aboutPage(p))
				}
				if len(pages) == 0 {
					a.notef("No page was found.")
				}
			})
			return nil
		}),
	}
	cmd.Flags().BoolVar(&pinned, "pinned", false, "only pinned pages")
	cmd.Flags().Uint32Var(&most, "n", most, "how many; 0 for all")
	return cmd
}

func aboutPage(p *memory.Page) string {
	text := p.Kind + " by " + p.Credit()
	if p.Pinned {
		text = "pinned " + text
	}
	if len(p.Stale) > 0 {
		text += "; stale: " + strings.Join(p.Stale, ", ") + " changed"
	}
	return oneLine(text)
}

func (a *app) printPage(p *memory.Page) {
	a.show(p, func() { a.printf("# %s\n(%s)\n\n%s", p.Title, aboutPage(p), strings.ReplaceAll(p.Body, "\r\n", "\n")) })
}

func (a *app) getCommand() *cobra.Command {
	return &cobra.Command{
		Use: "get SLUG", Short: "Print a page", Args: cobra.ExactArgs(1),
		RunE: a.withMemory(func(s memory.Store, args []string) error {
			p, err := s.Get(args[0])
			if err == nil {
				a.printPage(p)
			}
			return err
		}),
	}
}

func (a *app) reindexCommand() *cobra.Command {
	return &cobra.Command{
		Use: "reindex", Short: "Build the search index anew; exits 1 if a page can't be read", Args: cobra.NoArgs,
		RunE: a.withMemory(func(s memory.Store, _ []string) error {
			count, faults, err := s.Reindex()
			if err != nil {
				return err
			}
			a.show(struct {
				Pages  int      `json:"pages"`
				Faults []string `json:"faults"`
			}{count, append([]string{}, faults...)}, func() { a.printf("Indexed %s.", phrase.Count(count, "page")) })
			if len(faults) > 0 {
				return errors.New(strings.Join(faults, "\n"))
			}
			return nil
		}),
	}
}

func (a *app) forgetCommand() *cobra.Command {
	return &cobra.Command{
		Use: "forget SLUG", Short: "Take a page out of use; an agent can't do that to a person's", Args: cobra.ExactArgs(1),
		RunE: a.withMemory(func(s memory.Store, args []string) error {
			p, err := s.Get(args[0])
			if err != nil {
				return err
			} else if a.isAgent() && (p.ByPerson() || p.Author == "psh") {
				return errForPeople
			}
			if p.Path, err = s.Forget(p); err == nil {
				a.show(p, func() { a.printf("Forgot %s. A copy stays at %s", p.Slug, p.Path) })
			}
			return err
		}),
	}
}
