package propose

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"proctor/internal/lang/survey"
)

// Contract returns the text of workflow.yaml.
func (p *Plan) Contract() []byte {
	var w yamlWriter
	w.line(0,
		"# Written by proctor init, and yours to edit. Once it is in use, a change needs: proctor approve contract")
	w.line(0, "# Commands run without a shell, in a clean environment. ${OUT} is a private, empty directory.")
	if p.Profile != "" {
		w.line(0, "profile: %s\n", p.Profile)
	}
	w.line(0, "verifiers:")
	for _, v := range p.Verifiers {
		writeVerifier(&w, v, p.Outputs)
		w.line(0, "")
	}
	p.writeIntegrity(&w)
	if p.phased() {
		writePhases(&w, p.phases())
	} else {
		p.writeGate(&w)
	}
	return []byte(w.String())
}

func writeVerifier(w *yamlWriter, v *survey.Verifier, outputs []string) {
	if v.Problem != "" {
		w.line(1, "# A stand-in that always fails, because %s.", printable(v.Problem))
	}
	for _, note := range v.Notes {
		w.line(1, "# %s", printable(note))
	}
	w.line(1, "- id: %s", scalar(v.ID))
	if v.Dir != "." {
		w.line(2, "cwd: %s", scalar(v.Dir))
	}
	if len(v.Setup) == 1 {
		w.list(2, "setup:", v.Setup[0])
	} else if len(v.Setup) > 1 {
		w.line(2, "setup:")
		for _, argv := range v.Setup {
			w.list(3, "-", argv)
		}
	}
	if len(v.Setup) > 0 && v.SetupDir != "" && v.SetupDir != v.Dir {
		w.line(2, "setup_cwd: %s", scalar(v.SetupDir))
	}
	w.list(2, "run:", v.Run)
	if v.Runner != "" {
		w.line(2, "runner: %s", v.Runner)
	}
	var needs []string
	for _, need := range v.Needs {
		if !slices.Contains(needs, need.ID) {
			needs = append(needs, need.ID)
		}
	}
	w.list(2, "needs:", needs)
	if len(v.Env) > 0 {
		w.line(2, "env:")
	}
	for _, name := range slices.Sorted(maps.Keys(v.Env)) {
		w.line(3, "%s: %s", scalar(name), scalar(v.Env[name]))
	}
	w.list(2, "pass_env:", v.PassEnv)
	w.list(2, "watch_exclude:", outputs)
	if len(v.SuccessCodes) > 0 {
		codes := make([]string, len(v.SuccessCodes))
		for i, code := range v.SuccessCodes {
			codes[i] = strconv.Itoa(code)
		}
		w.line(2, "success_exit_codes: [%s]", strings.Join(codes, ", "))
	}
	if v.Network {
		w.line(2, "network: true")
	}
	if v.MaxAge != "" {
		w.line(2, "max_age: %s", v.MaxAge)
	}
	if len(v.Reports) > 0 {
		w.line(2, "reports:")
	}
	for _, r := range v.Reports {
		w.line(3, "- %s", reportFields(r))
	}
}

func reportFields(r survey.Report) fields {
	f := fields{{"kind", r.Kind}, {"from", "stdout"}}
	if r.File != "" {
		f[1] = [2]string{"file", scalar(r.File)}
	} else if r.FromRunner {
		f[1] = [2]string{"from", "runner"}
	}
	if r.Pointer != "" {
		f = append(f, [2]string{"pointer", scalar(r.Pointer)})
	}
	if r.Name != "" {
		f = append(f, [2]string{"name", r.Name})
	}
	if len(r.Paths) > 0 {
		f = append(f, [2]string{"paths", sequence(r.Paths)})
	}
	return f
}

// checksOf returns the verifier's status check, followed by one for each limit.
func checksOf(v *survey.Verifier) []fields {
	checks := []fields{{{"kind", "verifier-status"}, {"verifier", scalar(v.ID)}}}
	for _, limit := range v.Limits {
		checks = append(checks, limitCheck(v, limit))
	}
	return checks
}

func limitCheck(v *survey.Verifier, limit survey.Limit) fields {
	return fields{{"kind", "verifier"}, {"verifier", scalar(v.ID)}, {"metric", limit.Metric},
		{limit.Bound, strconv.FormatFloat(limit.Value, 'f', -1, 64)}}
}

func (p *Plan) writeGate(w *yamlWriter) {
	w.line(0, "gate:")
	w.line(1, "checks:")
	for _, v := range p.Verifiers {
		if v.Ungated == "" {
			for _, check := range checksOf(v) {
				w.line(2, "- %s", check)
			}
		}
	}
	if i := slices.IndexFunc(p.Verifiers, func(v *survey.Verifier) bool {
		bounded := slices.ContainsFunc(v.Limits, func(l survey.Limit) bool { return l.Metric == survey.LineCoverage })
		return v.Ungated == "" && measuresCoverage(v) && !bounded
	}); i >= 0 {
		w.line(2, "# Coverage is measured. To require a level:")
		w.line(2, "# - %s", limitCheck(p.Verifiers[i], survey.AtLeast(survey.LineCoverage, 80)))
	}
	for _, v := range p.Verifiers {
		if v.Ungated != "" {
			w.line(2, "# Not in the gate: %s.", printable(v.Ungated))
			for _, check := range checksOf(v) {
				w.line(2, "# - %s", check)
			}
		}
	}
}

func writePhases(w *yamlWriter, phases []phase) {
	w.line(0, "phases:")
	for i, ph := range phases {
		w.line(1, "- id: %s", ph.id)
		w.line(2, "name: %s", ph.name)
		if i+1 < len(phases) {
			w.line(2, "terminal: false")
			w.line(2, "next: [%s]", phases[i+1].id)
		} else {
			w.line(2, "terminal: true")
			w.line(2, "next: []")
		}
		w.line(2, "gate:")
		w.line(3, "type: all-of")
		w.line(3, "checks:")
		for _, check := range ph.checks {
			w.line(4, "- %s", check)
		}
		if ph.asksPerson {
			w.line(3, "on_fail: {action: block, message: %s}", scalar(ph.message))
			w.line(2, "on_failure: {class: user-action, max_auto_retries: 0}\n")
		} else {
			w.line(3, "on_fail: {action: rework, loopback_to: %s, message: %s}", ph.id, scalar(ph.message))
			w.line(2, "on_failure: {class: quality, max_auto_retries: 2}\n")
		}
	}
	w.WriteString(`failure_protocol:
  classes:
    transient: {max_auto_retries: 3, backoff: exponential, delays_ms: [1000, 3000, 9000], on_exhaustion: escalate}
    quality: {max_auto_retries: 2, backoff: none, delays_ms: [], on_exhaustion: escalate}
    user-action: {max_auto_retries: 0, backoff: none, delays_ms: [], on_exhaustion: block}
    fatal: {max_auto_retries: 0, backoff: none, delays_ms: [], on_exhaustion: halt}
`)
}
