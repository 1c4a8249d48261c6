package cli

import (
	"context"
	"os"

	"proctor/internal/audit"
	"proctor/internal/audit/accept"
	"proctor/internal/audit/grade"
	"proctor/internal/audit/target"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/verify"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/config"
	"proctor/internal/project/process"
)

// An auditor joins the two jobs: it lets an audit be a gate's verifier.
type auditor struct {
	*app
	project *project.Project
	ledger  *ledger.Ledger
}

// auditOptions loads a target and a battery, and lists the faults of both.
func (a *app) auditOptions(p *project.Project, l *ledger.Ledger, targetDir, targetName, batteryDir, batteryName string) (audit.Options, error) {
	o := audit.Options{Project: p, Ledger: l, Getenv: os.Getenv, Waiting: func() { a.notef("Waiting for another audit of this target to end...") }}
	path, targetErr := target.Find(p, targetDir, targetName)
	if targetErr == nil {
		o.Target, targetErr = target.Load(p, path)
	}
	if batteryName == "" && targetErr == nil && o.Target.Battery != "" {
		batteryDir, batteryName = p.Root, o.Target.Battery
	}
	var batteryErr error
	o.Battery, batteryErr = audit.FindBattery(p, batteryDir, batteryName)
	return o, config.Join(targetErr, batteryErr)
}

func (j auditor) options(v *contract.Verifier) (audit.Options, error) {
	return j.auditOptions(j.project, j.ledger, j.project.Root, v.Audit, j.project.Root, v.Battery)
}

func (j auditor) Describe(v *contract.Verifier) (verify.AuditDefinition, error) {
	o, err := j.options(v)
	if err != nil {
		return verify.AuditDefinition{}, err
	}
	digest := ledger.SumJSON(struct {
		Target    *target.Target  `json:"target"`
		Battery   string          `json:"battery"`
		Decisions []accept.Source `json:"decisions"`
	}{o.Target, o.Battery.Hash, accept.Files(j.project, o.Target.ID)})
	return verify.AuditDefinition{Target: o.Target.Path, Battery: o.Battery.Path, Digest: digest, Program: len(o.Target.Run) > 0, Secrets: audit.Secrets(o.Target, os.Getenv)}, nil
}

func (j auditor) Audit(ctx context.Context, v *contract.Verifier, revision string, launch process.Launcher) (result verify.AuditResult, err error) {
	o, err := j.options(v)
	if err != nil {
		return result, err
	}
	o.Launch = launch
	o.Revision, o.FailOn, o.Progress = revision, v.FailOn, progressBar(j.stderr, "["+v.ID+"]")
	prepared, err := audit.Prepare(o)
	if err != nil {
		return result, err
	}
	run, err := prepared.Run(ctx)
	if err != nil {
		return result, err
	}
	run = run.WithoutReplies() // evidence reaches CI summaries and coding agents
	result = verify.AuditResult{Run: run.Entry, Red: run.Verdict == audit.Red, Inconclusive: run.Verdict == audit.Inconclusive,
		Summary: run.Summary(), Warnings: run.Caveats(), Metrics: map[string]float64{"regressions.open": float64(len(run.Drift.Regressions))}}
	for method, t := range map[grade.Method]audit.Tally{grade.Deterministic: run.Counts.Deterministic, grade.ModelAssisted: run.Counts.ModelAssisted} {
		for name, n := range map[string]int{"passed": t.Pass, "failed": t.Fail, "errors": t.Error, "skipped": t.Skipped} {
			result.Metrics[string(method)+"."+name] = float64(n)
		}
	}
	for _, c := range run.Cases {
		if c.Red {
			result.Failed = append(result.Failed, c.ID+": "+c.Detail)
		} else if c.Accepted != nil && (result.ValidUntil.IsZero() || c.Accepted.End().Before(result.ValidUntil)) {
			result.ValidUntil = c.Accepted.End()
		}
	}
	return result, nil
}
