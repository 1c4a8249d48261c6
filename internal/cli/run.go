package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"proctor/internal/adapter/client"
	"proctor/internal/cost"
	"proctor/internal/harness"
	"proctor/internal/harness/drive"
	"proctor/internal/harness/socket"
	"proctor/internal/project"
	"proctor/internal/project/config"
	"proctor/internal/project/disk"
	"proctor/internal/project/phrase"
	"proctor/internal/report"
)

func (a *app) runCommand() *cobra.Command {
	var (
		choices                drive.Choices
		resume, show, worktree bool
		restore                int
	)
	cmd := &cobra.Command{
		Use:   "run [--agent ID] TASK",
		Short: "Drive an agent until the gate opens, or its budget ends",
		Long: "Start an agent confined, verify when it exits, and start it again while the gate is red.\n" +
			"Exits 0 only on a green gate, and 2 on any other end. A TASK of - is read from standard input.\n" +
			"With --resume, --show or --restore, give a run's id in place of TASK; the default is the newest.",
		RunE: func(cmd *cobra.Command, words []string) error {
			if err := checkChoices(cmd, choices); err != nil {
				return err
			}
			a.driving = true
			o, err := a.driveOptions()
			if err != nil {
				return err
			} else if !resume && !show && !cmd.Flag("restore").Changed {
				return a.beginRun(o, words, choices, worktree)
			}
			r, err := drive.Find(o.Ledger, strings.Join(words, " "), o.Project.Worktree())
			if err != nil {
				return err
			} else if show {
				a.printReceipt(r, o.Prices, nil)
				return nil
			} else if o, err = a.optionsOfRun(o, r); err != nil {
				return err
			} else if !resume {
				return a.restoreAttempt(o, r, restore)
			}
			return a.resumeRun(o, r.ID, choices)
		},
	}
	f := cmd.Flags()
	f.StringVar(&choices.Agent, "agent", "", "the agent's `id` in the boundary file, for phases that name none")
	f.StringVar(&choices.Client, "client", "", "start this `client` as the agent: claude-code, codex, gemini or opencode")
	f.StringArrayVar(&choices.Models, "model", nil, "a `model`; repeat it for a ladder, the cheapest first")
	f.IntVar(&choices.StepUpAfter, "step-up-after", 0, "red `gates` on one model before the next is tried (default 1)")
	f.IntVar(&choices.Budget.Attempts, "budget-attempts", 0, "start an agent at most this many `times`")
	f.StringVar(&choices.Budget.Time, "budget-time", "", "stop after this `time`, such as 90m")
	f.Int64Var(&choices.Budget.Tokens, "budget-tokens", 0, "stop once agents have used this many `tokens`, cached ones too")
	f.Float64Var(&choices.Budget.USD, "budget-usd", 0, "stop once agents have cost this many US `dollars`")
	f.BoolVar(&worktree, "worktree", false, "work beside the repository, on a branch of its own")
	f.BoolVar(&resume, "resume", false, "go on with a run")
	f.BoolVar(&show, "show", false, "print a run's receipt")
	f.IntVar(&restore, "restore", 0, "put a run's files as they were after this `attempt`; 0 is its start")
	cmd.MarkFlagsMutuallyExclusive("worktree", "resume", "show", "restore")
	return cmd
}

func checkChoices(cmd *cobra.Command, c drive.Choices) error {
	b := c.Budget
	for name, valid := range map[string]bool{"step-up-after": c.StepUpAfter > 0, "budget-attempts": b.Attempts > 0, "budget-tokens": b.Tokens > 0, "budget-usd": b.USD > 0 && !math.IsInf(b.USD, 0)} {
		if cmd.Flag(name).Changed && !valid {
			return fmt.Errorf("--%s must be a number above 0", name)
		}
	}
	if cmd.Flag("budget-time").Changed && b.Duration() == 0 {
		return fmt.Errorf("--budget-time %q is not a length of time; write a number and a unit, such as 90m", b.Time)
	} else if c.Client != "" && client.Named(c.Client) == nil {
		var names []string
		for _, known := range client.All() {
			names = append(names, known.Name)
		}
		return fmt.Errorf("there is no client %q; %s", c.Client, config.Choose(c.Client, names))
	}
	return nil
}

func (a *app) driveOptions() (drive.Options, error) {
	p, _, err := a.open()
	if err != nil {
		return drive.Options{}, err
	}
	return a.driveOptionsAt(p)
}

func (a *app) driveOptionsAt(p *project.Project) (drive.Options, error) {
	prices, err := cost.LoadPrices(p)
	return drive.Options{Options: a.harnessOptions(p, a.ledgerOf(p)), Prices: prices, Watcher: &runWatcher{app: a},
		MayRevert: a.mayRevert,
		Client:    func(name string) drive.Client { return client.Named(name) },
		Serve:     func(agent string) socket.Handler { return serveAgent(p.Root, agent, true) }}, err
}

// optionsOfRun moves to the worktree in which a run began.
func (a *app) optionsOfRun(o drive.Options, r *drive.Run) (drive.Options, error) {
	if r.BeganIn(o.Project) {
		return o, nil
	}
	p, err := project.At(r.Root)
	if err != nil || !disk.Exists(r.Root) || p.ID != o.Project.ID {
		return o, fmt.Errorf("run %s worked in %s, which is no longer a checkout of this project; start a new run", r.ID, r.Root)
	}
	return a.driveOptionsAt(p)
}

func (a *app) readTask(words []string) (string, error) {
	const longest = 100 << 10
	task := strings.Join(words, " ")
	if task == "-" {
		text, err := io.ReadAll(io.LimitReader(a.stdin, longest+1))
		if task = strings.TrimPrefix(string(text), "\ufeff"); err != nil {
			return "", fmt.Errorf("cannot read the task: %w; give it as an argument", err)
		}
	}
	if strings.TrimSpace(task) == "" {
		return "", errors.New(`give the task, as in: proctor run "Fix the failing test"`)
	} else if len(task) > longest {
		return "", errors.New("the task is over 100 KiB; keep it in a file of the project, and name that")
	}
	return task, nil
}

func (a *app) beginRun(o drive.Options, words []string, choices drive.Choices, inWorktree bool) (err error) {
	id, start := drive.NewID(), drive.Start{Choices: choices}
	if start.Task, err = a.readTask(words); err != nil {
		return err
	}
	release, err := harness.TakeTurn(o.Options)
	if err != nil {
		return err
	}
	defer release()
	ctx, stop := a.interruptible() // before the worktree, so that Ctrl-C leaves no stray branch
	defer stop()
	var r *drive.Run
	if inWorktree {
		w, err := drive.AddWorktree(ctx, o, id)
		if err != nil {
			return err
		}
		defer func() {
			if r == nil {
				w.Discard()
			}
		}()
		if o, err = a.driveOptionsAt(w.Project); err != nil {
			return err
		} else if start.Branch = w.Branch; w.LeftOut {
			a.notef("The run starts from HEAD, without the changes that are not committed.")
		}
	}
	r, err = drive.Begin(ctx, o, id, start)
	return a.finishRun(o, r, err)
}

func (a *app) resumeRun(o drive.Options, id string, choices drive.Choices) error {
	release, err := harness.TakeTurn(o.Options)
	if err != nil {
		return err
	}
	defer release()
	ctx, stop := a.interruptible()
	defer stop()
	r, err := drive.Resume(ctx, o, id, choices)
	return a.finishRun(o, r, err)
}

func (a *app) finishRun(o drive.Options, r *drive.Run, err error) error {
	if r == nil {
		return err
	}
	err = cmp.Or(a.vouch(o.Project, o.Ledger), err, redUnless(r.Green))
	if a.printReceipt(r, o.Prices, new(exitCode(err))); r.Branch != "" {
		a.notef("The worktree is %s; `git worktree remove` takes it away.", r.Root)
	}
	if r.Next != "" {
		a.notef("Next: %s.", r.Next)
	}
	return err
}

func (a *app) printReceipt(r *drive.Run, prices cost.Prices, code *int) {
	receipt, spend := report.Receipt(r, prices), r.Spend(prices)
	a.show(struct {
		*drive.Run
		Spend    cost.Spend `json:"spend"`
		Receipt  string     `json:"receipt"`
		ExitCode *int       `json:"exit_code,omitempty"`
	}{r, spend, receipt, code}, func() { fmt.Fprint(a.stdout, printable(receipt)) })
}

func (a *app) restoreAttempt(o drive.Options, r *drive.Run, n int) error {
	if a.isAgent() {
		return errForPeople // it writes with no boundary
	}
	done, err := drive.Restore(o, r, n)
	if done != nil {
		a.show(done, func() {
			if a.printf("Restored %s in %s.", phrase.Count(len(done.Files), "file"), o.Project.Root); done.Kept != "" {
				a.printf("What they held is kept in %s.", done.Kept)
			}
			for _, file := range done.Spared {
				a.printf("Left %s, which is ignored and may be yours; an attempt added it to git.", oneLine(file))
			}
		})
	}
	return err
}
