package gate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/tree"
	"proctor/internal/ledger"
)

// mostChanges bounds the list in an outcome, which may be sealed.
const mostChanges = 100

func judge(c contract.Check, facts Facts) Outcome {
	o := Outcome{Kind: c.Kind}
	switch c.Kind {
	case contract.CheckStatus, contract.CheckMetric:
		if o.verifier(c, facts); o.Passed {
			o.needs(c.Verifier, facts)
		}
	case contract.CheckPresence:
		o.presence(c, facts.Files[c.File])
	case contract.CheckReview:
		o.review(c, facts.Reviews[c.File], facts.Files[c.Target])
	case contract.CheckApproval:
		o.approval(c, facts.Approvals[c.Subject])
	}
	return o
}

func (o *Outcome) wait(next, format string, args ...any) {
	o.Pending, o.Next, o.Reason = true, next, fmt.Sprintf(format, args...)
}

func (o *Outcome) verifier(c contract.Check, facts Facts) {
	o.Label, o.Expected = c.Verifier, evidence.OK
	if c.Kind == contract.CheckMetric {
		o.Label, o.Expected = strings.TrimSpace(c.Verifier+" "+c.Metric), bounds(c)
	}
	v := facts.Verifiers[c.Verifier]
	if !o.fresh(c.Verifier, v, facts) {
		return
	}
	e := v.Evidence
	o.EvidenceID, o.Notes = &e.ID, e.Notes()
	if o.Unstable = v.Green > 0 && v.Red > 0; o.Unstable {
		o.Notes = append([]string{fmt.Sprintf("this same tree gave both results: %d green and %d red runs", v.Green, v.Red)}, o.Notes...)
	}
	value, measured := e.Metrics[c.Metric]
	if c.Metric == "" && e.Value != nil {
		value, measured = *e.Value, true
	}
	switch {
	case e.Status != evidence.OK:
		o.Observed, o.Reason, o.FailedTests = e.Status, e.Error.Reason+": "+e.Error.Message, e.Failed
		o.Next = "fix the cause, then `proctor verify`"
		if e.AuditRun != "" {
			o.Next = "see `proctor audit show`, " + o.Next
		} else if e.HasOutput() {
			o.Next = "see `proctor ledger show " + e.ID.Short() + " --logs`, " + o.Next
		}
	case c.Kind == contract.CheckStatus:
		o.Observed, o.Passed, o.Reason = e.Status, true, "passed on this tree"
	case !measured:
		o.Reason, o.Next = "the run measured no "+cmp.Or(c.Metric, "value"), "have the tool report it, then `proctor verify`"
	default:
		o.compare(value, c)
		if !o.Passed {
			o.FailedTests, o.Next = e.Failed, "improve it, then `proctor verify`"
		}
	}
	if o.Passed && c.Kind == contract.CheckStatus {
		o.Reason = strings.Join(append([]string{o.Reason}, v.limits()...), "; ")
	}
	if o.Method = e.Method; o.Method != "" {
		o.Reason += " (" + o.Method + ")"
	}
}

// needs takes a pass back unless all that the verifier rests on passes too.
func (o *Outcome) needs(id string, facts Facts) {
	for _, name := range facts.Verifiers[id].Needs {
		need := Outcome{Kind: o.Kind}
		if need.verifier(contract.Check{Kind: contract.CheckStatus, Verifier: name}, facts); !need.Passed {
			need.Label, need.Expected, need.Reason = o.Label, o.Expected, "it needs "+name+": "+need.Reason
			need.Next = strings.Replace(need.Next, "verify "+name, "verify "+id, 1)
			*o = need
			return
		}
	}
}

// fresh reports whether the evidence speaks for the present, and if not, says why.
func (o *Outcome) fresh(id string, v Verifier, facts Facts) bool {
	e, next := v.Evidence, "run `proctor verify "+id+"`"
	switch {
	case v.Unreadable != nil:
		o.wait(next, "the tree has no hash: %v", v.Unreadable)
		return false
	case e == nil:
		o.wait(next, "not run yet")
		return false
	case e.Interrupted():
		o.wait(next, "its last run was interrupted")
		return false
	case e.Definition != v.Definition:
		o.wait(next, "stale: the verifier's definition changed since it ran")
		if len(v.Changed) > 0 {
			o.Reason += ", and so did " + tree.Describe(v.Changed)
		}
	case e.Tree != v.Tree:
		o.wait(next, "stale: the tree changed since it ran: %s", tree.Describe(v.Changed))
	case len(v.Changed) > 0:
		o.wait(next, "stale: what it could see besides the tree changed since it ran: %s", tree.Describe(v.Changed))
	case facts.Scope.Phase != "" && e.Scope != facts.Scope:
		o.wait(next, "stale: not run yet in this attempt at this phase")
	case e.ValidUntil != "" && e.ValidUntil <= ledger.Timestamp(facts.Now):
		o.wait(next, "stale: expired at %s, by max_age or an acceptance that it relied on", e.ValidUntil)
	default:
		return true
	}
	o.Stale, o.Changed = true, v.Changed[:min(len(v.Changed), mostChanges)]
	return false
}

func (o *Outcome) compare(value float64, c contract.Check) {
	o.Observed = value
	switch {
	case c.Min != nil && value < *c.Min:
		o.Reason = fmt.Sprintf("%s is below the minimum of %s", near(value, *c.Min), exact(*c.Min))
	case c.Max != nil && value > *c.Max:
		o.Reason = fmt.Sprintf("%s is above the maximum of %s", near(value, *c.Max), exact(*c.Max))
	default:
		o.Passed, o.Reason = true, fmt.Sprintf("%s (needs %s)", Number(value), bounds(c))
	}
}

func exact(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// Number formats a metric for people, to two decimals at most.
func Number(value float64) string {
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(value, 'f', 2, 64), "0"), ".")
}

// near keeps a value that misses its bound from being rounded onto it.
func near(value, bound float64) string {
	if Number(value) == Number(bound) {
		return exact(value)
	}
	return Number(value)
}

func bounds(c contract.Check) string {
	var parts []string
	if c.Min != nil {
		parts = append(parts, ">= "+exact(*c.Min))
	}
	if c.Max != nil {
		parts = append(parts, "<= "+exact(*c.Max))
	}
	return strings.Join(parts, " and ")
}

func (o *Outcome) presence(c contract.Check, f File) {
	o.Label, o.Expected = c.File, "exists"
	if c.MinLines > 0 {
		o.Expected += fmt.Sprintf(", %d lines", c.MinLines)
	}
	if c.MinBytes > 0 {
		o.Expected += fmt.Sprintf(", %d bytes", c.MinBytes)
	}
	switch {
	case f.Err != nil:
		o.Reason = unreadable(f.Err)
	case f.Lines < c.MinLines:
		o.Observed, o.Reason = f.Lines, fmt.Sprintf("has %d non-blank lines, and needs %d", f.Lines, c.MinLines)
	case f.Bytes < c.MinBytes:
		o.Observed, o.Reason = f.Bytes, fmt.Sprintf("has %d bytes, and needs %d", f.Bytes, c.MinBytes)
	default:
		o.Observed, o.Passed, o.Reason = f.Lines, true, "is present"
		return
	}
	o.Next = "write " + c.File
}

func unreadable(err error) string {
	if errors.Is(err, fs.ErrNotExist) {
		return "is missing"
	}
	return "cannot be read: " + err.Error()
}

func (o *Outcome) review(c contract.Check, r Review, target File) {
	o.Label, o.Expected, o.SelfDeclared = "review of "+c.Target, bounds(c), true
	next := "have " + c.Target + " reviewed, into " + c.File
	switch {
	case r.Missing:
		o.wait(next, "%s is missing", c.File)
	case r.Err != nil:
		o.Reason, o.Next = "the review is invalid: "+r.Err.Error(), next
	case r.Target != c.Target:
		o.Reason, o.Next = fmt.Sprintf("%s reviews %q instead", c.File, r.Target), next
	case target.Err != nil:
		o.Reason, o.Next = c.Target+" "+unreadable(target.Err), "write "+c.Target
	case r.TargetSHA256 != target.Digest:
		o.wait(next, "stale: %s changed since the review", c.Target)
		o.Stale = true
	default:
		o.compare(r.Score, c)
		if o.Reason += "; the score is self-declared"; !o.Passed {
			o.Next = "improve it, then " + next
		}
	}
}

func (o *Outcome) approval(c contract.Check, a Approval) {
	o.Label, o.Expected = "approval of "+c.Subject, "approved"
	if a.Entry != "" {
		o.Observed, o.Passed, o.Reason, o.EvidenceID = "approved", true, "approved by a person", &a.Entry
		return
	}
	o.wait("have a person run `proctor approve "+shellWord(c.Subject)+"`", "%s", cmp.Or(a.Lapsed, c.Message, "not approved yet"))
	o.Stale = a.Lapsed != ""
}

// shellWord keeps a subject text when the advice is pasted into a shell.
func shellWord(text string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._/:-"
	if strings.Trim(text, safe) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
