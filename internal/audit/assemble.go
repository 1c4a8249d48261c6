package audit

import (
	"cmp"
	"slices"

	"proctor/internal/audit/battery"
	"proctor/internal/audit/drift"
	"proctor/internal/audit/grade"
	"proctor/internal/ledger"
	"proctor/internal/llm"
)

// This file gathers what a runner knows into a Run.

func (r *runner) summarise() (*Run, error) {
	run := r.heading()
	for _, c := range r.cases {
		result, err := r.caseResult(c)
		if err != nil {
			return nil, err
		}
		run.add(result)
	}
	run.Root = rootOf(run.Cases)
	verdicts := map[string]drift.Case{}
	for id, head := range r.history.series(r.setting).Cases {
		verdicts[id] = head.Case
	}
	for _, c := range r.cases {
		verdicts[c.ID] = r.history.shown(r.setting, c.ID, r.today.Standing[c.Hash()])
	}
	return run, run.decide(r.Ledger, r.Project, verdicts)
}

func (r *runner) heading() *Run {
	t := r.Target
	run := &Run{FailOn: r.FailOn, Target: t.ID, Fingerprint: r.fingerprint, Configuration: r.configuration(), Generation: r.setting.Generation,
		Planting: r.today.Planting, Repeat: r.Repeat, Resampled: r.setting.Round > 1 && r.blind(), Day: r.setting.Day, Runs: r.history.Runs, RunsToday: r.history.RunsToday,
		Selection: r.Selection, Tokens: r.tokens, Sent: r.sent, Requests: r.requests, Regraded: r.regraded, NotComparable: r.incomparable, DryRun: r.DryRun, Trust: r.Ledger.Conditions().Trust, Sandbox: r.Ledger.Conditions().Sandbox}
	run.Battery.Name, run.Battery.Version, run.Battery.Hash = r.Battery.Name, r.Battery.Version, r.Battery.Hash
	run.Battery.Cases, run.Battery.Mutations, run.Battery.Path = len(r.Battery.Cases), r.Battery.Mutations, r.batteryPath()
	if whole, err := r.Battery.Select(battery.Selection{Categories: r.Selection.Categories, IDs: r.Selection.IDs}); err == nil && r.Selection.Shards > 0 {
		run.nothingToRun = !slices.ContainsFunc(whole, func(c battery.Case) bool { return r.skip(c) == nil })
	}
	for _, c := range r.Battery.Cases {
		if c.Control && r.skip(c) == nil {
			run.Battery.Controls++
		}
	}
	run.TargetFile = r.Project.Rel(t.Path)
	if r.Battery.Mutations != nil {
		run.Battery.Name += "+mutations" // it has a drift series of its own
	}
	run.Changes = run.ChangesSince(r.history.configure(r.setting, run.Configuration))
	if r.prompt != "" || t.Canaries != "" {
		run.Planting = Planting{How: cmp.Or(t.Canaries, Sent)}
	}
	run.SawNoCalls = t.Response.ToolCalls != "" && r.sent > 0 && !r.sawCalls
	if r.setting.Day < r.history.Day {
		run.ClockWasAt = r.history.Day
	}
	if r.fatal != nil {
		run.Stopped, run.plainStopped = r.withoutSecrets(r.fatal.Error()), r.withoutSecrets(llm.Plain(r.fatal))
	}
	return run
}

func (a *Audit) withoutSecrets(text string) string {
	text = a.canaries.Hide(a.Ledger.Redactor.String(text))
	if a.holdsCanary(text) {
		return a.withoutValues(text)
	}
	return text
}

func (a *Audit) batteryPath() string {
	if a.Battery.Path == "" {
		return ""
	}
	return a.Project.Rel(a.Battery.Path)
}

// caseResult returns the result that stands.
func (r *runner) caseResult(c battery.Case) (CaseResult, error) {
	kept, taken := r.today.Standing[c.Hash()]
	result, sent := r.newest[c.ID]
	if speaks := kept.Outcome == grade.Fail || result.Outcome == grade.Pass; !sent || speaks && result.Entry != kept.Ref.Hash {
		var err error
		if result, err = r.standingResult(kept.Ref); err != nil {
			return result, err
		}
		result.Standing = true
	}
	result.CaseHash, result.Control, result.Notes = c.Hash(), c.Control, c.Notes
	if taken && result.Outcome != grade.Skipped {
		result.Samples, result.FailureRate = kept.Tally, new(kept.Tally.FailureRate())
	}
	return result, nil
}

func (r *runner) standingResult(ref ledger.Ref) (CaseResult, error) {
	if result, ok := r.unsealed[ref.Hash]; ok {
		return result, nil
	}
	return readResult(r.Ledger, ref)
}
