package gate

import (
	"fmt"
	"slices"
	"strings"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/integrity"
	"proctor/internal/project/phrase"
)

// Colour is "green" or "red", with the caveats of a green.
func (r Result) Colour() string {
	if !r.Green() {
		return "red"
	}
	return r.Qualify("green")
}

// Qualify adds the caveats to a text which says that the gate is green.
func (r Result) Qualify(text string) string {
	return strings.Join(append([]string{text}, r.Caveats...), "; ")
}

// limits says where a passing run shows less than it seems to.
func (v Verifier) limits() []string {
	var limits []string
	if v.ExitCodeOnly {
		limits = append(limits, "exit code only")
	}
	total := countTests(v.Evidence, "total")
	for _, kind := range []string{"skipped", "flaky"} {
		switch n := countTests(v.Evidence, kind); {
		case n == 1:
			limits = append(limits, fmt.Sprintf("1 of %d tests was %s", total, kind))
		case n > 1:
			limits = append(limits, fmt.Sprintf("%d of %d tests were %s", n, total, kind))
		}
	}
	return limits
}

// countTests adds up one count of all the test reports. A named report has its name before its metrics'.
func countTests(e *evidence.Evidence, kind string) int {
	sum := 0
	for name, value := range e.Metrics {
		if strings.HasSuffix("."+name, ".tests."+kind) {
			sum += int(value)
		}
	}
	return sum
}

// caveats lists where proctor could check less than usual of the verifiers that passed.
func caveats(checks []contract.Check, facts Facts) []string {
	var ids []string
	for _, check := range checks {
		if contract.ChecksVerifier(check.Kind) {
			ids = append(ids, check.Verifier)
			ids = append(ids, facts.Verifiers[check.Verifier].Needs...)
		}
	}
	slices.Sort(ids)
	var all []string
	for _, id := range slices.Compact(ids) {
		v := facts.Verifiers[id]
		if !facts.IsFresh(id) || v.Evidence.Status != evidence.OK {
			continue
		}
		limits := v.limits()
		if code := v.Evidence.ReadCode; len(code) > 0 {
			limits = append(limits, "may rest on what git won't ship ("+strings.Join(code, ", ")+")")
		}
		if len(v.Unchecked) > 0 {
			limits = append(limits, "no "+either(v.Unchecked))
		}
		if len(limits) > 0 {
			all = append(all, id+": "+strings.Join(limits, ", "))
		}
	}
	for _, s := range facts.Integrity {
		if s.Check == integrity.FailedBefore {
			all = append(all, s.Verifier+": "+phrase.Count(len(s.Findings), "test")+" went quiet after failing")
		}
		if s.Check == integrity.Imports {
			all = append(all, s.Summary)
		}
		isAdvisory := func(f integrity.Finding) bool { return f.Advisory }
		if s.Check == contract.Tripwire && slices.ContainsFunc(s.Findings, isAdvisory) {
			all = append(all, s.Verifier+": no tripwire")
		}
	}
	return all
}

// either lists checks by their keys, as in "census, replay or guarded files".
func either(checks []string) string {
	last := len(checks) - 1
	text := checks[last]
	if last > 0 {
		text = strings.Join(checks[:last], ", ") + " or " + text
	}
	return strings.ReplaceAll(text, "_", " ")
}
