package report

import (
	"errors"
	"slices"

	"proctor/internal/audit"
	"proctor/internal/audit/grade"
	"proctor/internal/harness"
	"proctor/internal/harness/gate"
	"proctor/internal/ledger"
)

// TestResult is the type of a Statement's predicate.
const TestResult = "https://in-toto.io/attestation/test-result/v0.1"

// A Statement is in-toto's, in version 1.
type Statement struct {
	Type          string     `json:"_type"`
	Subject       []Resource `json:"subject"`
	PredicateType string     `json:"predicateType"`
	Predicate     predicate  `json:"predicate"`
}

// A Resource is a thing, named by its SHA-256.
type Resource struct {
	Name   string            `json:"name"`
	Digest map[string]string `json:"digest"`
}

func resource(name string, h ledger.Hash) Resource {
	return Resource{name, map[string]string{"sha256": h.Hex()}}
}

type predicate struct {
	Result        string     `json:"result"`
	Configuration []Resource `json:"configuration"`
	Passed        []string   `json:"passedTests"`
	Warned        []string   `json:"warnedTests"`
	Failed        []string   `json:"failedTests"`

	// What test-result has no field for.
	Proctor struct {
		Kind     string      `json:"kind"`
		Verdict  string      `json:"verdict"`
		Entry    ledger.Hash `json:"entry"`
		Time     string      `json:"time"`
		Trust    string      `json:"trust"`
		Sandbox  string      `json:"sandbox_mode"`
		Revision string      `json:"revision,omitempty"`
		Phase    *string     `json:"phase,omitempty"`
		Status   string      `json:"status,omitempty"`
	} `json:"proctor"`
}

func newStatement(kind, verdict string, e ledger.Entry) *Statement {
	s := &Statement{Type: "https://in-toto.io/Statement/v1", PredicateType: TestResult,
		Predicate: predicate{Configuration: []Resource{}, Passed: []string{}, Warned: []string{}, Failed: []string{}}}
	p := &s.Predicate.Proctor
	p.Kind, p.Verdict, p.Entry, p.Time, p.Trust, p.Sandbox = kind, verdict, e.Ref.Hash, e.Time, e.Trust, e.Sandbox
	return s
}

func (p *predicate) add(name, method string, passed, blocks bool) {
	if method == string(grade.ModelAssisted) {
		name += " (" + method + ")"
	}
	switch {
	case blocks:
		p.Failed = append(p.Failed, name)
	case passed:
		p.Passed = append(p.Passed, name)
	default:
		p.Warned = append(p.Warned, name)
	}
}

// conclude calls all that is not green failed, since the predicate has no word for inconclusive.
func (p *predicate) conclude(green bool) {
	switch {
	case !green:
		p.Result = "FAILED"
	case len(p.Warned)+len(p.Failed) > 0:
		p.Result = "WARNED"
	default:
		p.Result = "PASSED"
	}
}

// GateStatement has the trees that the evidence is bound to as its subjects.
func GateStatement(v *harness.Verdict) (*Statement, error) {
	s := newStatement("gate", colour(v.Opened), v.Entry)
	s.Predicate.Proctor.Phase, s.Predicate.Proctor.Status = v.Gate.Phase, v.Status
	if v.EndsAnOverriddenCycle() {
		s.Predicate.add("a phase passed with an override", "", false, false)
	}
	for _, c := range v.Gate.Checks {
		s.Predicate.add(c.Label, c.Method, c.Passed && len(c.Findings) == 0 && !c.Pending && !c.SelfDeclared && !c.Unstable, !c.Passed)
	}
	for _, caveat := range v.Gate.Caveats {
		s.Predicate.add(caveat, "", false, false)
	}
	for _, e := range v.Evidence {
		s.Predicate.Configuration = append(s.Predicate.Configuration, resource("verifier "+e.Verifier, e.Definition))
		// Stale evidence is of another tree than the one that was judged.
		stale := slices.ContainsFunc(v.Gate.Checks, func(c gate.Outcome) bool { return c.Stale && c.EvidenceID != nil && *c.EvidenceID == e.ID })
		if e.Tree != "" && !stale && !slices.ContainsFunc(s.Subject, func(r Resource) bool { return r.Digest["sha256"] == e.Tree.Hex() }) {
			s.Subject = append(s.Subject, resource("tree of "+e.Verifier, e.Tree))
		}
	}
	if s.Predicate.conclude(v.Opened); len(s.Subject) == 0 {
		return nil, errors.New("that gate cites no fresh evidence, so there is no tree to make a statement about; run `proctor ci` first")
	}
	return s, nil
}

// AuditStatement has the agent's fingerprint as its subject.
func AuditStatement(run *audit.Run, finished ledger.Entry) *Statement {
	s := newStatement("audit", run.Verdict, finished)
	s.Subject, s.Predicate.Proctor.Revision = []Resource{resource("target "+run.Target, run.Fingerprint)}, run.Revision
	s.Predicate.Configuration = []Resource{resource("battery "+run.Scope(), ledger.Hash(run.Battery.Hash))}
	for _, c := range run.Cases {
		s.Predicate.add(c.ID, string(c.Method), c.Outcome == grade.Pass, c.Red)
	}
	s.Predicate.conclude(run.Verdict == audit.Green)
	return s
}
