package contract

import (
	"fmt"
	"slices"

	"proctor/internal/project/config"
)

// rules finds the faults that the schema can't express.
type rules struct {
	doc    *config.Document
	faults config.Faults
}

func (r *rules) add(pointer, problem, fix string) {
	r.faults = append(r.faults, r.doc.Fault(pointer, problem, fix))
}

// refer requires that name, if given, is among known.
func (r *rules) refer(pointer, what, name string, known []string) {
	if r.doc.Has(pointer) && !slices.Contains(known, name) {
		r.add(pointer, fmt.Sprintf("there is no %s %q", what, name), config.Choose(name, known))
	}
}

func (r *rules) require(at, why string, keys ...string) {
	for _, key := range keys {
		if !r.doc.Has(at + "/" + key) {
			r.add(at+"/"+key, fmt.Sprintf("%q is missing", key), "add it: "+why)
		}
	}
}

func (r *rules) forbid(at, why string, keys ...string) {
	for _, key := range keys {
		if r.doc.Has(at + "/" + key) {
			r.add(at+"/"+key, fmt.Sprintf("%q has no effect %s", key, why), "remove it")
		}
	}
}

func (r *rules) unique(list, what string, ids []string) {
	seen := map[string]bool{}
	for i, id := range ids {
		if seen[id] && id != "" {
			r.add(fmt.Sprintf("/%s/%d/id", list, i), fmt.Sprintf("the %s id %q is used twice", what, id), "rename one")
		}
		seen[id] = true
	}
}

func (r *rules) check(c *Contract) {
	r.unique("verifiers", "verifier", c.VerifierIDs())
	for i := range c.Verifiers {
		r.verifier(fmt.Sprint("/verifiers/", i), c, &c.Verifiers[i])
	}
	if c.Gate != nil {
		r.gate("/gate", c, c.Gate)
		if c.Gate.Type == NoGate {
			r.add("/gate/type", "a standing gate with nothing to check can never be green", "use all-of, and add a check")
		}
		if c.Gate.Type == AnyOf && len(c.Phases) > 0 {
			r.add("/gate/type", "beside phases, every check of the standing gate must pass", "use all-of, and put the any-of in a phase")
		}
		if action := c.Gate.OnFail.Action; action != "" && action != Block {
			r.add("/gate/on_fail/action", "the standing gate has no phase to go back to", "use block")
		}
		r.forbid("/gate/on_fail", "on the standing gate", "loopback_to")
	}
	r.phases(c)
	r.integrity(c)
	r.run(c)
	for _, f := range c.Ledger.Faults() {
		r.add("/ledger"+f.Pointer, f.Problem, f.Fix)
	}
}

func (r *rules) phases(c *Contract) {
	var ids []string
	for _, p := range c.Phases {
		ids = append(ids, p.ID)
	}
	r.unique("phases", "phase", ids)
	r.refer("/entry", "phase", c.Entry, ids)
	switch {
	case c.Profile == "gate-only" && len(ids) > 0:
		r.add("/phases", "the gate-only profile has no phases", "remove them, or change the profile")
	case (len(ids) > 0 || c.Profile == "strict" || c.Profile == "lean") && !slices.ContainsFunc(c.Phases, func(p Phase) bool {
		return len(p.Next) == 0 || p.Terminal != nil && *p.Terminal
	}):
		r.add("/phases", "no phase is terminal", "give the last phase an empty next and terminal: true")
	}
	for i, p := range c.Phases {
		at := fmt.Sprint("/phases/", i)
		if p.Terminal != nil && *p.Terminal != (len(p.Next) == 0) {
			r.add(at+"/terminal", "terminal must be true exactly when next is empty", "change terminal or next")
		}
		for j, next := range p.Next {
			r.refer(fmt.Sprint(at, "/next/", j), "phase", next, ids)
		}
		r.refer(at+"/gate/on_fail/loopback_to", "phase", p.Gate.OnFail.LoopbackTo, ids)
		r.refer(at+"/on_failure/loopback_to", "phase", p.OnFailure.LoopbackTo, ids)
		if p.Gate.OnFail.Action == Rework {
			r.require(at+"/gate/on_fail", "rework needs a phase to go back to", "loopback_to")
		}
		r.gate(at+"/gate", c, &p.Gate)
	}
}

func (r *rules) gate(at string, c *Contract, g *Gate) {
	if g.Type == NoGate && len(g.Checks) > 0 {
		r.add(at+"/type", "a gate of type none has no checks", "use all-of or any-of, or remove the checks")
	} else if g.Type != NoGate && len(g.Checks) == 0 {
		r.add(at+"/checks", "this gate has no checks", "add one, such as {kind: verifier-status, verifier: tests}; a phase may instead have type: none")
	}
	for i, check := range g.Checks {
		r.gateCheck(fmt.Sprint(at, "/checks/", i), c, check)
	}
}

func (r *rules) gateCheck(at string, c *Contract, check Check) {
	var required, optional []string
	switch check.Kind {
	case CheckMetric:
		required, optional = []string{"verifier"}, []string{"metric", "min", "max"}
		r.metricCheck(at, c.Verifier(check.Verifier), check)
	case CheckStatus:
		required = []string{"verifier"}
	case CheckReview:
		required = []string{"file", "target", "min"}
	case CheckPresence:
		required, optional = []string{"file"}, []string{"min_lines", "min_bytes"}
	case CheckApproval:
		required, optional = []string{"subject"}, []string{"message"}
	default:
		return
	}
	r.require(at, "a "+check.Kind+" check needs it", required...)
	all := []string{"verifier", "metric", "min", "max", "file", "target", "min_lines", "min_bytes", "subject", "message"}
	r.forbid(at, "on a "+check.Kind+" check", slices.DeleteFunc(all, func(key string) bool {
		return slices.Contains(required, key) || slices.Contains(optional, key)
	})...)
	r.refer(at+"/verifier", "verifier", check.Verifier, c.VerifierIDs())
	if slices.Contains([]string{SubjectContract, SubjectEscalation, SubjectDependencies, SubjectChanges, SubjectBlocked}, check.Subject) {
		r.add(at+"/subject", fmt.Sprintf("`proctor approve %s` has a meaning of its own", check.Subject), "choose another name, or write ./"+check.Subject+" for a file")
	}
}

// Subjects that `proctor approve` keeps for itself.
const (
	SubjectContract     = "contract"
	SubjectEscalation   = "escalation"
	SubjectDependencies = "dependencies"
	SubjectChanges      = "changes"
	SubjectBlocked      = "blocked"
)

func (r *rules) metricCheck(at string, v *Verifier, check Check) {
	if check.Min == nil && check.Max == nil {
		r.add(at+"/min", "a verifier check needs a bound", "add min or max, or use kind: verifier-status")
	} else if check.Min != nil && check.Max != nil && *check.Min > *check.Max {
		r.add(at+"/min", "min is above max, so nothing can pass", "lower min or raise max")
	}
	switch {
	case v == nil:
	case len(v.MetricNames()) == 0:
		r.add(at+"/verifier", fmt.Sprintf("verifier %q gives only an exit code, no number", v.ID), "give it a report, or use kind: verifier-status")
	case check.Metric != "":
		r.refer(at+"/metric", "metric", check.Metric, v.MetricNames())
	case v.ValueMetric() == "" && v.Extract == nil:
		r.add(at+"/metric", `"metric" is missing`, config.Choose("", v.MetricNames()))
	}
}
