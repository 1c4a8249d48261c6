// Package gate decides whether checks pass. It is pure: the caller gathers the
// Facts, from sealed entries and the tree's content, and Evaluate judges them.
package gate

import (
	"slices"
	"time"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/tree"
	"proctor/internal/ledger"
)

// Facts hold an item for each verifier, file and subject that the checks name.
type Facts struct {
	Now       time.Time
	Scope     evidence.Scope
	Verifiers map[string]Verifier
	Files     map[string]File
	Reviews   map[string]Review
	Approvals map[string]Approval

	Baseline  *baseline.Baseline
	Integrity []Standing
	Block     *Block
}

// IsFresh reports whether a verifier's evidence speaks for the present.
func (f Facts) IsFresh(id string) bool { return new(Outcome).fresh(id, f.Verifiers[id], f) }

// A Verifier holds the facts that compare its evidence with the present.
type Verifier struct {
	Definition ledger.Hash
	Tree       ledger.Hash
	Unreadable error              // why Tree is unknown
	Evidence   *evidence.Evidence // on this tree if there is any, else the newest, else nil
	Changed    []tree.Change      // since that evidence
	Green, Red int                // runs on the evidence's tree
	Needs      []string           // all that it rests on, which must be green too

	ExitCodeOnly bool     // it runs tests, and no report names them
	Unchecked    []string // the checks against a gamed suite that do not cover it
}

// A File is the state of a document.
type File struct {
	Err          error // why it can't be read
	Digest       ledger.Hash
	Bytes, Lines int64 // Lines leaves out blank ones
}

// A Review is a review file in psh's format. Nothing shows who wrote it.
type Review struct {
	Missing      bool        `json:"-"`
	Err          error       `json:"-"`
	Target       string      `json:"target"`
	TargetSHA256 ledger.Hash `json:"target_sha256"`
	Score        float64     `json:"score"`
}

// An Approval says whether a person approved a subject as it is now.
type Approval struct {
	Entry  ledger.Hash // empty if not
	IsFile bool
	Lapsed string // why an earlier approval no longer holds
}

// A Result is a gate's verdict, in the shape of psh's CI report.
type Result struct {
	Phase       *string            `json:"phase"` // nil for the standing gate
	Attempt     int                `json:"attempt"`
	Type        string             `json:"type"`
	Passed      bool               `json:"passed"`
	Checks      []Outcome          `json:"checks"`
	EvidenceIDs []ledger.Hash      `json:"evidence_ids"`
	Message     string             `json:"message,omitempty"` // the contract's words for a failure
	Baseline    *baseline.Baseline `json:"baseline,omitempty"`
	Block       *Block             `json:"blocked,omitempty"`
	WayOut      string             `json:"way_out,omitempty"`

	// Caveats say where proctor could check less than usual. They go wherever a green is shown.
	Caveats []string `json:"caveats,omitempty"`

	// Failed means that something was tried and found wanting. A gate that has
	// neither passed nor failed was only asked too early.
	Failed bool `json:"failed"`

	// Hold is escalated or halted if the gate stays shut until a person acts, whatever its checks say.
	Hold string `json:"hold,omitempty"`
}

// Green reports whether the gate would open.
func (r Result) Green() bool { return r.Passed && r.Hold == "" }

// An Outcome is one check's verdict.
type Outcome struct {
	Kind       string       `json:"kind"`
	Label      string       `json:"label"`
	Passed     bool         `json:"passed"`
	Observed   any          `json:"observed"` // a number, a word or nil
	Expected   string       `json:"expected"`
	Reason     string       `json:"reason"`
	EvidenceID *ledger.Hash `json:"evidence_id"`

	Pending      bool          `json:"pending,omitempty"` // waits for a run, a review or a person
	Stale        bool          `json:"stale,omitempty"`
	Changed      []tree.Change `json:"changed,omitempty"`
	FailedTests  []string      `json:"failed_tests,omitempty"`
	SelfDeclared bool          `json:"self_declared,omitempty"`
	Method       string        `json:"method,omitempty"`   // model-assisted, for a review
	Unstable     bool          `json:"unstable,omitempty"` // this tree gave both a red and a green run
	Notes        []string      `json:"notes,omitempty"`
	Next         string        `json:"next,omitempty"`

	// Of an integrity check: block or report, and the first findings.
	Mode     string              `json:"mode,omitempty"`
	Findings []integrity.Finding `json:"findings,omitempty"`
}

// Details lists the failed tests and the findings.
func (o Outcome) Details() []string {
	details := slices.Clone(o.FailedTests)
	for _, f := range o.Findings {
		details = append(details, f.String())
	}
	return details
}

// Evaluate judges a gate, and besides it the checks in always, all of which
// must pass whatever the gate's type. With no phase, nothing checked is red.
func Evaluate(g contract.Gate, always []contract.Check, facts Facts) Result {
	result := Result{Attempt: max(facts.Scope.Attempt, 1), Type: g.Type, Checks: []Outcome{}, EvidenceIDs: []ledger.Hash{}}
	if facts.Scope.Phase != "" {
		result.Phase = &facts.Scope.Phase
	}
	for _, check := range slices.Concat(g.Checks, always) {
		o := judge(check, facts)
		if o.EvidenceID != nil && !slices.Contains(result.EvidenceIDs, *o.EvidenceID) {
			result.EvidenceIDs = append(result.EvidenceIDs, *o.EvidenceID)
		}
		result.Checks = append(result.Checks, o)
	}
	for _, s := range facts.Integrity {
		result.Checks = append(result.Checks, s.outcome())
	}
	if result.Baseline, result.Block = facts.Baseline, facts.Block; facts.Block != nil && facts.Block.Holds {
		result.Checks = append(result.Checks, facts.Block.outcome())
	}
	own, required := result.Checks[:len(g.Checks)], result.Checks
	result.Passed = true
	if g.Type == contract.AnyOf {
		required = result.Checks[len(own):]
		result.Passed = slices.ContainsFunc(own, func(o Outcome) bool { return o.Passed })
		result.Failed = !result.Passed && !slices.ContainsFunc(own, func(o Outcome) bool { return o.Pending })
	}
	for _, o := range required {
		result.Passed = result.Passed && o.Passed
		result.Failed = result.Failed || !o.Passed && !o.Pending
	}
	if len(result.Checks) == 0 && result.Phase == nil {
		result.Passed, result.Message = false, "nothing was checked: no verifier applies and the gate has no check. Add one to the contract"
	} else if !result.Passed {
		result.Message = g.OnFail.Message
	}
	if !result.Passed && (facts.Block == nil || !facts.Block.Holds) {
		result.WayOut = WayOut
	}
	if result.Passed {
		result.Caveats = caveats(slices.Concat(g.Checks, always), facts)
	}
	return result
}

// Sound reports whether no integrity check has a finding that blocks.
func (r Result) Sound() bool {
	return !slices.ContainsFunc(r.Checks, func(o Outcome) bool { return !o.Passed && len(o.Findings) > 0 })
}

// Brief returns the result without its long lists, which the evidence already holds.
func (r Result) Brief() *Result {
	r.Checks = slices.Clone(r.Checks)
	for i := range r.Checks {
		r.Checks[i].Changed, r.Checks[i].FailedTests = nil, nil
		r.Checks[i].Findings = slices.Clone(r.Checks[i].Findings[:min(len(r.Checks[i].Findings), 5)])
		for j := range r.Checks[i].Findings {
			r.Checks[i].Findings[j].Related = nil
			if j > 0 {
				r.Checks[i].Findings[j].Edit = ""
			}
		}
	}
	r.WayOut = ""
	return &r
}
