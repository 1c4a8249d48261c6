package contract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"proctor/internal/harness/measure"
	"proctor/internal/project/config"
)

func (r *rules) verifier(at string, c *Contract, v *Verifier) {
	switch {
	case v.Review != nil:
		r.forbid(at, "on a review", "run", "runner", "cwd", "setup", "setup_cwd", "env", "pass_env", "reports", "extract", "success_exit_codes", "audit", "battery", "fail_on", "network", "outside", "confine")
		if r.review(at+"/review", v.Review); v.Review.File != "" {
			r.forbid(at, "on the review of a file", "watch", "watch_exclude")
		}
	case r.doc.Has(at + "/audit"):
		r.forbid(at, "on an audit", "run", "cwd", "setup", "setup_cwd", "env", "pass_env", "reports", "extract", "success_exit_codes")
	default:
		r.require(at, "the command as a list, such as [go, test, ./...]; or give audit or review instead", "run")
		r.forbid(at, "without audit", "battery", "fail_on")
	}
	if len(v.Run) > 0 && v.Run[0] == "" {
		r.add(at+"/run/0", "the program's name is empty", "name the program")
	}
	if r.doc.Has(at+"/setup/0") && len(v.Setup) == 0 {
		r.add(at+"/setup", "mixes words and lists", "write one command as a list, or a list of such lists")
	}
	if _, err := parseAge(v.MaxAge); err != nil && r.doc.Has(at+"/max_age") {
		r.add(at+"/max_age", fmt.Sprintf("%q is %v", v.MaxAge, err), "write a number and a unit, such as 90m, 24h or 7d")
	}
	for name := range v.Env {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			r.add(at+"/env"+config.Pointer(name), "is not a variable's name", "write NAME: value")
		}
	}
	for i, name := range v.PassEnv {
		if name == "PROCTOR_SIGNING_KEY" || name == "PROCTOR_CANARIES" {
			r.add(fmt.Sprint(at, "/pass_env/", i), "the code under test must never see "+name, "remove it")
		}
	}
	v.Network.Check(func(i int, problem, fix string) { r.add(fmt.Sprint(at, "/network/", i), problem, fix) })
	if len(v.Network.Hosts) > 0 && !v.Confined() {
		r.add(at+"/network", "only the sandbox can enforce a list of hosts", "remove the list, or remove confine")
	}
	r.globs(at+"/watch", v.Watch)
	r.globs(at+"/watch_exclude", v.WatchExclude)
	r.needs(at, c, v)
	r.reports(at, v)
}

func (r *rules) globs(at string, globs []string) {
	for i, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			r.add(fmt.Sprint(at, "/", i), fmt.Sprintf("%q is not a valid glob", glob), `balance its [] and {}, or escape them with \`)
		} else if strings.HasPrefix(glob, "!") {
			r.add(fmt.Sprint(at, "/", i), "a glob can't be negated here", `list it under watch_exclude without the !, or write \! for a name that starts with one`)
		}
	}
}

func (r *rules) needs(at string, c *Contract, v *Verifier) {
	for i, need := range v.Needs {
		r.refer(fmt.Sprint(at, "/needs/", i), "verifier", need, c.VerifierIDs())
	}
	if slices.Contains(c.WithNeeds(v.Needs), v) {
		r.add(at+"/needs", fmt.Sprintf("verifier %q needs itself, in a cycle", v.ID), "remove one of the needs")
	}
	for i, word := range v.Run {
		for _, rest := range strings.Split(word, "${OUT:")[1:] {
			if id, _, _ := strings.Cut(rest, "}"); slices.Contains(c.VerifierIDs(), id) && !slices.Contains(v.Needs, id) {
				r.add(fmt.Sprint(at, "/run/", i), fmt.Sprintf("uses the output of %q without waiting for it", id), "add it to needs")
			}
		}
	}
}

func (r *rules) reports(at string, v *Verifier) {
	var earlier []Report
	check := func(at string, report Report) {
		if !slices.Contains(measure.Kinds(), report.Kind) {
			return
		}
		switch {
		case report.FromRunner():
			r.runnerReport(at, v, report)
		case report.FromStdout():
			r.forbid(at, "with from: stdout", "file")
		default:
			r.require(at, "the report's path; or give from: stdout", "file")
		}
		if report.Kind == jsonKind {
			r.require(at, "where the number is, such as /totals/high", "pointer")
			r.forbid(at, "on a json report", "metric")
		} else {
			r.forbid(at, "except on a json report", "pointer")
		}
		if !measure.IsCoverage(report.Kind) {
			r.forbid(at, "except on a coverage report", "paths")
		}
		for _, other := range earlier {
			if !report.Joins(other) && slices.ContainsFunc(report.metricNames(), func(name string) bool { return slices.Contains(other.metricNames(), name) }) {
				r.add(at+"/name", "this report's metrics have the same names as an earlier one's", "give it a name of its own")
			}
		}
		earlier = append(earlier, report)
	}
	if e := v.Extract; e != nil {
		check(at+"/extract", e.Report)
		switch {
		case e.Kind == exitCodeKind:
			r.forbid(at+"/extract", "with kind exit-code", "file", "from", "pointer", "metric")
		case e.Kind != jsonKind && slices.Contains(measure.Kinds(), e.Kind):
			r.require(at+"/extract", "which number is the verifier's value, such as lines.pct", "metric")
			// psh loads a coverage metric that the kind lacks, and fails when it runs.
			r.refer(at+"/extract/metric", "metric", e.Metric, append(e.metricNames(), "functions.pct", "branches.pct"))
		}
	}
	for i, report := range v.Reports {
		check(fmt.Sprint(at, "/reports/", i), report)
	}
}

func (r *rules) runnerReport(at string, v *Verifier, report Report) {
	r.forbid(at, "with from: runner", "file")
	switch runner := v.TestRunner(); {
	case runner == nil:
		r.add(at+"/from", "the command names no test runner that proctor knows", "give the verifier a runner key")
	case runner.Reporter.Kind == "":
		r.add(at+"/from", "proctor can't ask "+runner.Name+" for a report", "have the command write one, and give its file")
	case runner.Reporter.Kind != report.Kind:
		r.add(at+"/kind", runner.Name+" is asked for another kind of report", "write kind: "+runner.Reporter.Kind)
	}
}
