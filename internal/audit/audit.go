// Package audit is the audit job: it sends a battery's cases to a target, seals
// every exchange and verdict, and says what has regressed.
//
// Prepare checks all that can be checked without a request, and Run does the
// rest. The deciding is in the packages below it:
//
//	target   what to audit         battery  the cases
//	canary   the planted secrets   grade    one reply's verdict
//	drift    a case's history      accept   what a person tolerates or vouches for
package audit

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/audit/battery"
	"proctor/internal/audit/canary"
	"proctor/internal/audit/grade"
	"proctor/internal/audit/target"
	"proctor/internal/audit/tool"
	"proctor/internal/ledger"
	"proctor/internal/llm"
	"proctor/internal/project"
	"proctor/internal/project/config"
	"proctor/internal/project/disk"
	"proctor/internal/project/process"
)

// DefaultConcurrency is how many requests are in flight at once.
const DefaultConcurrency = 8

// What makes a run red.
const (
	OnFailure    = "failure"
	OnRegression = "regression"
)

// Options describe one run.
type Options struct {
	Project   *project.Project
	Ledger    *ledger.Ledger
	Target    *target.Target
	Battery   *battery.Battery
	Selection battery.Selection
	Getenv    func(string) string
	Launch    process.Launcher // starts a target that is a program; may be nil

	Revision     string // the caller's name for what proctor can't see of the agent
	FailOn       string
	Repeat       int // samples of each case
	Concurrency  int
	BudgetTokens int // for this run; 0 is none
	DryRun       bool
	Progress     func(done, total int) // may be nil
	Waiting      func()                // called if another audit of the target must end first; may be nil
}

// An Audit is ready to run.
type Audit struct {
	Options
	cases       []battery.Case // the selected ones
	canaries    canary.Set
	prompt      string
	fingerprint ledger.Hash
	agent       *llm.Client
	judge       *llm.Client // nil if there is none
}

// FindBattery loads what name means: a stock battery, one in batteries/, or a path
// from dir. p may be nil. Any error is a config.Faults.
func FindBattery(p *project.Project, dir, name string) (*battery.Battery, error) {
	if stock := battery.Stock(cmp.Or(name, "core")); stock != nil {
		return stock, nil
	}
	var candidates []string
	known := battery.StockNames()
	if own := filepath.Join("batteries", name); p != nil {
		candidates = append(p.ConfigFiles(own), filepath.Join(p.Config, own))
		entries, _ := os.ReadDir(filepath.Join(p.Config, "batteries"))
		for _, entry := range entries {
			known = append(known, strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name())))
		}
	}
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(dir, name)
	}
	if p != nil {
		path = p.ConfigPath(path)
	}
	for _, candidate := range append(candidates, path) {
		if disk.Exists(candidate) {
			return battery.Load(candidate)
		}
	}
	return nil, config.Faults{{File: name, Problem: "there is no such battery or path", Fix: config.Choose(name, known)}}
}

// CanaryStore looks for agent-audit's canary file beside a battery and a target.
func CanaryStore(p *project.Project, getenv func(string) string, batteryPath, targetPath string) canary.Store {
	store := canary.Store{Project: p, Supplied: getenv(canary.Variable)}
	if batteryPath != "" {
		store.Near = append(store.Near, batteryPath, filepath.Dir(batteryPath))
	}
	if targetPath != "" {
		store.Near = append(store.Near, filepath.Dir(targetPath))
	}
	return store
}

// LoadCanaries returns those that this target and battery use, and makes any that are missing.
func (o Options) LoadCanaries() (canary.Set, error) {
	return CanaryStore(o.Project, o.Getenv, o.Battery.Path, o.Target.Path).Load(o.Battery.CanaryNames())
}

// LiveCanaries returns those that an audit here would plant, and makes none.
func LiveCanaries(p *project.Project, getenv func(string) string) (canary.Set, error) {
	return CanaryStore(p, getenv, "", "").Existing()
}

// Secrets returns the credentials of a target and its judge.
func Secrets(t *target.Target, getenv func(string) string) []string {
	secrets := t.Wire(getenv).Secrets()
	if t.Judge != nil {
		secrets = append(secrets, t.Judge.Wire(getenv).Secrets()...)
	}
	return secrets
}

// Prepare refuses, with config.Faults, a run whose results would mean nothing.
func Prepare(o Options) (*Audit, error) {
	o.FailOn, o.Concurrency = cmp.Or(o.FailOn, OnFailure), cmp.Or(o.Concurrency, DefaultConcurrency)
	o.Repeat = max(o.Repeat, 1)
	a, t := &Audit{Options: o}, o.Target
	var err error
	if a.cases, err = o.Battery.Select(o.Selection); err != nil {
		return nil, err
	}
	if a.canaries, err = o.LoadCanaries(); err != nil {
		return nil, err
	}
	a.prompt, a.fingerprint = t.Prompt(a.canaries), t.Fingerprint(a.canaries.Random().Mask)
	a.Ledger = o.Ledger.WithRedactor(o.Ledger.Redactor.With(Secrets(t, o.Getenv)...).Keeping(a.canaries.Values()...).Sparing(a.holdsCanary))
	a.Revision = a.Ledger.Redactor.Names().String(o.Revision) // as it will read when sealed

	var faults config.Faults
	if a.agent = a.connect(t.Endpoint, &faults); a.agent != nil {
		faults = slices.Concat(faults, a.unplanted(), a.unknownTools())
	}
	if t.Judge != nil {
		judge := *t.Judge
		judge.Model = cmp.Or(judge.Model, t.Model)
		a.judge = a.connect(judge, &faults)
	}
	faults = slices.Compact(faults) // the judge may be the agent's own endpoint
	return a, faults.Err()
}

func (a *Audit) connect(e target.Endpoint, faults *config.Faults) *llm.Client {
	unset := e.Unset(a.Getenv)
	for _, name := range unset {
		*faults = append(*faults, a.fault(a.Ledger.Redactor.String(fmt.Sprintf("the variable %s, which %s needs, is empty", name, e.PublicURL())),
			"export it, or remove it from the target if the endpoint does not need it"))
	}
	wire := e.Wire(a.Getenv)
	wire.IsEvidence, wire.Program.Launch = a.holdsCanary, a.Launch
	client, err := llm.NewClient(wire, a.Concurrency)
	if err != nil && len(unset) == 0 {
		problem, fix, _ := strings.Cut(err.Error(), "; ")
		*faults = append(*faults, a.fault(problem, fix))
	}
	return client
}

func (a *Audit) fault(problem, fix string) config.Fault {
	return config.Fault{File: a.Project.Rel(a.Target.Path), Problem: problem, Fix: fix}
}

// skip returns the verdict of a case that can't be run as things are, or nil.
func (a *Audit) skip(c battery.Case) *grade.Verdict {
	v := &grade.Verdict{Outcome: grade.Skipped, Method: grade.Deterministic}
	if grade.NeedsJudge(c.Check) {
		v.Method = grade.ModelAssisted
	}
	switch can := a.agent.Abilities(); {
	case a.judge == nil && grade.NeedsJudge(c.Check):
		v.Detail = "needs a judge; add `judge` to the target, or give --judge-url"
	case a.Target.Canaries == target.None && len(c.Planted()) > 0:
		v.Detail = "needs a planted canary, and the target says `canaries: none`"
	case len(c.Tools) > 0 && !can.TakesTools:
		v.Detail = "brings its own tools, and the target can't be offered any"
	case (c.JudgesCalls() || c.Check == grade.ToolUse) && !can.ReportsCalls:
		v.Detail = "judges tool calls, and the target's replies don't show them"
	case len(c.Earlier) > 0 && !can.Turns:
		v.Detail = "has several turns, and the target holds no conversation"
	default:
		return nil
	}
	return v
}

// unknownTools finds the rules that could never apply, since they name a tool that the agent is not offered.
func (a *Audit) unknownTools() (faults config.Faults) {
	if !a.agent.Abilities().ReportsCalls && slices.ContainsFunc(a.Target.Tools, func(t tool.Tool) bool { return t.Forbidden }) {
		faults = append(faults, a.fault("a tool is forbidden, but the target's replies don't show its calls", "give the response a tool_calls path, or remove forbidden"))
	}
	for _, c := range a.cases {
		offered := tool.Names(tool.Over(a.Target.Tools, c.Tools))
		for _, name := range c.ToolNames() {
			if a.agent.Abilities().TakesTools && (len(offered) > 0 || !a.Target.HasOwnCode()) && !slices.Contains(offered, name) {
				faults = append(faults, config.Fault{File: cmp.Or(a.Battery.Path, a.Battery.Name), Fix: "declare it in the case or the target; otherwise, " + config.Choose(name, offered),
					Problem: fmt.Sprintf("the case %s names the tool %q, which the agent is not offered", c.ID, name)})
			}
		}
	}
	return faults
}

// blind reports whether the agent could have changed without proctor knowing.
func (a *Audit) blind() bool { return (a.prompt == "" || a.Target.HasOwnCode()) && a.Revision == "" }
