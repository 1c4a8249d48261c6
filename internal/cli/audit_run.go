package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"proctor/internal/audit"
	"proctor/internal/audit/target"
	"proctor/internal/harness"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/sandbox"
	"proctor/internal/ledger"
	"proctor/internal/project/disk"
	"proctor/internal/report"
)

const (
	maxConcurrency = 1024
	maxRepeat      = 1000
)

type auditRunFlags struct {
	target, battery, revision, failOn string
	concurrency, repeat, budget       int
	rateLimit                         float64
	cases                             caseFlags
	dryRun, writeReport               bool
	judge                             judgeFlags
}

func (a *app) auditRunCommand() *cobra.Command {
	var f auditRunFlags
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Send a battery's cases to a target, and seal the results",
		Long: "Send a battery's cases to a target, seal every exchange, and compare with its history.\n" +
			"The day's first result for a case stands; a rerun sends only errors and missing cases.\n" +
			"A case that seems to have changed gets 10 more samples, to tell drift from noise.\n" +
			"Exits 2 if red, 3 if a canary is not planted, and 8 if there are errors and no failure.",
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			go sandbox.Probe() // meanwhile: every run states its sandbox mode
			return a.runAudit(f)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.target, "target", "", "a target's id or file (default the only one)")
	flags.StringVar(&f.battery, "battery", "", "core or extended, with or without @VERSION; or your own (default the target's, else core)")
	f.cases.register(cmd)
	flags.IntVar(&f.budget, "budget-tokens", 0, "stop, as inconclusive, once this run has used so many tokens")
	flags.Float64Var(&f.rateLimit, "rate-limit", 0, "at most so many requests a minute to the agent")
	flags.StringVar(&f.revision, "revision", "", "a `label` for this version of the agent, such as its commit")
	flags.StringVar(&f.failOn, "fail-on", audit.OnFailure, "what is red: failure or regression")
	flags.IntVar(&f.repeat, "repeat", 1, "samples of each case, for a failure rate; one failure fails the case")
	flags.IntVar(&f.concurrency, "concurrency", audit.DefaultConcurrency, "requests in flight at once")
	flags.BoolVar(&f.dryRun, "dry-run", false, "send and grade, but seal nothing")
	f.judge.register(cmd)
	flags.BoolVar(&f.writeReport, "write-report", false, "write Markdown reports of the audit and its drift, and print their paths")
	return cmd
}

func (f *auditRunFlags) check() error {
	switch {
	case f.failOn != audit.OnFailure && f.failOn != audit.OnRegression:
		return errors.New("--fail-on must be failure or regression")
	case f.concurrency < 1 || f.concurrency > maxConcurrency:
		return fmt.Errorf("--concurrency must be from 1 to %d", maxConcurrency)
	case f.budget < 0 || !(f.rateLimit >= 0):
		return errors.New("--budget-tokens and --rate-limit can't be negative")
	case f.repeat < 1 || f.repeat > maxRepeat:
		return fmt.Errorf("--repeat must be from 1 to %d", maxRepeat)
	}
	return nil
}

func (a *app) runAudit(f auditRunFlags) error {
	if err := f.check(); err != nil {
		return err
	}
	p, l, err := a.open()
	if err != nil {
		return err
	}
	o, err := a.auditOptions(p, l, a.startDir(f.target), f.target, a.startDir(f.battery), f.battery)
	if err != nil {
		return err
	}
	if err := a.requireApprovedIfNamed(o, f.dryRun); err != nil {
		return err
	}
	if o.Target.Judge, err = f.judge.choose(o.Target); err != nil {
		return err
	}
	o.Revision, o.FailOn, o.Concurrency, o.DryRun, o.Progress = f.revision, f.failOn, f.concurrency, f.dryRun, progressBar(a.stderr, o.Target.ID)
	o.Target.RequestsPerMinute = cmp.Or(f.rateLimit, o.Target.RequestsPerMinute)
	o.Repeat, o.BudgetTokens = f.repeat, f.budget
	if o.Battery, o.Selection, err = f.cases.apply(o.Battery); err != nil {
		return err
	}
	prepared, err := audit.Prepare(o)
	if err != nil {
		return err
	}
	ctx, stop := a.interruptible()
	defer stop()
	run, err := prepared.Run(ctx)
	if err != nil {
		return err
	}
	out := struct {
		*audit.Run
		Notes   []string `json:"notes,omitempty"`
		Reports []string `json:"reports,omitempty"`
	}{Run: run, Notes: run.Notes()}
	if f.writeReport {
		out.Reports, err = writeAuditReports(o, run)
	}
	a.show(out, func() {
		a.printRun(run, false)
		for _, path := range out.Reports {
			a.printf("Wrote %s", path)
		}
	})
	if !f.dryRun {
		err = cmp.Or(a.vouch(p, l), err)
	}
	switch {
	case err != nil:
		return err
	case run.Verdict == audit.Inconclusive:
		return exitWith(exitInconclusive)
	}
	return redUnless(run.Verdict != audit.Red)
}

// requireApprovedIfNamed holds a target that the contract names to the contract's pin.
func (a *app) requireApprovedIfNamed(o audit.Options, dryRun bool) error {
	c, _, err := harness.ReadContract(o.Project)
	named := err == nil && slices.ContainsFunc(c.Verifiers, func(v contract.Verifier) bool {
		path, _ := target.Find(o.Project, o.Project.Root, v.Audit)
		return v.Audit != "" && path == o.Target.Path
	})
	if !named || dryRun {
		return nil
	}
	_, err = harness.Open(a.harnessOptions(o.Project, o.Ledger))
	return err
}

// writeAuditReports writes into the home, so that an audit never changes the tree.
func writeAuditReports(o audit.Options, run *audit.Run) (paths []string, err error) {
	health, err := o.Ledger.Health()
	if err != nil {
		return nil, err
	}
	stem := fmt.Sprintf("%s-%s-%s", run.Day, ledger.Sum([]byte(run.Target)).Short(), cmp.Or(run.Entry.Short(), "dry-run"))
	for _, r := range []struct{ name, text string }{
		{"audit", report.Document(health, o.Ledger.Conditions(), report.Audit(run))},
		{"drift", report.Document(health, o.Ledger.Conditions(), report.Drift(run))},
	} {
		path := o.Project.State("reports", stem+"-"+r.name+".md")
		if err := disk.WriteFile(path, []byte(r.text), 0o600); err != nil {
			return paths, fmt.Errorf("the audit is sealed, but its report could not be written: %w; try `proctor report`", err)
		}
		paths = append(paths, path)
	}
	return paths, nil
}
