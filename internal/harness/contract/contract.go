// Package contract reads workflow.yaml or workflow.json: the verifiers that
// produce evidence, and the gates that the evidence must open.
//
// The native format is a superset of psh's. Parse returns a contract with its
// defaults filled in and its references checked, or all of its faults.
package contract

import (
	"cmp"
	"slices"

	"proctor/internal/harness/boundary"
	"proctor/internal/ledger/share"
	"proctor/internal/project/config"
	"proctor/schema"
)

// A Contract is a valid workflow file.
type Contract struct {
	Type           string         `json:"_type"`
	Profile        string         `json:"profile"`
	Jobs           int            `json:"jobs"`
	RequireSandbox string         `json:"require_sandbox"`
	Verifiers      []Verifier     `json:"verifiers"`
	Gate           *Gate          `json:"gate"` // the standing gate, if one is written
	Integrity      Integrity      `json:"integrity"`
	Approvers      []string       `json:"approvers"` // SSH public keys
	Budget         Budget         `json:"budget"`
	Assistant      *Assistant     `json:"assistant"`
	Ledger         share.Settings `json:"ledger"`
	Entry          string         `json:"entry"`
	Phases         []Phase        `json:"phases"`
	Protocol       struct {
		Classes map[string]FailureClass `json:"classes"`
	} `json:"failure_protocol"`
}

// HasGate is false of a contract that only says how the ledger is shared.
func (c *Contract) HasGate() bool {
	return len(c.Verifiers)+len(c.Phases) > 0 || c.Gate != nil || c.Ledger.Name == "" && len(c.Ledger.Parties()) == 0
}

// Gate types.
const (
	AllOf  = "all-of"
	AnyOf  = "any-of"
	NoGate = "none"
)

// Actions on a failed gate.
const (
	Block   = "block"
	Rework  = "rework"
	Restart = "restart"
)

// What happens when a phase's retries are spent, besides Block.
const (
	Escalate = "escalate"
	Halt     = "halt"
)

// A Gate is a set of checks.
type Gate struct {
	Type   string  `json:"type"`
	Checks []Check `json:"checks"`
	OnFail struct {
		Action     string `json:"action"`
		LoopbackTo string `json:"loopback_to"`
		Message    string `json:"message"`
	} `json:"on_fail"`
}

// Kinds of check.
const (
	CheckMetric   = "verifier"
	CheckStatus   = "verifier-status"
	CheckReview   = "review-score"
	CheckPresence = "presence"
	CheckApproval = "user-approval"
)

// ChecksVerifier reports whether a kind of check looks at a verifier's evidence.
func ChecksVerifier(kind string) bool { return kind == CheckStatus || kind == CheckMetric }

// A Check is one condition. Its kind says which fields are in use.
type Check struct {
	Kind     string   `json:"kind"`
	Verifier string   `json:"verifier"`
	Metric   string   `json:"metric"`
	Min      *float64 `json:"min"`
	Max      *float64 `json:"max"`
	File     string   `json:"file"`
	Target   string   `json:"target"`
	MinLines int64    `json:"min_lines"`
	MinBytes int64    `json:"min_bytes"`
	Subject  string   `json:"subject"`
	Message  string   `json:"message"`
}

// A Phase is a stage of work.
type Phase struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Owner       string `json:"owner"`
	Description string `json:"description"`
	Agent       string `json:"agent"`
	boundary.Ladder
	Terminal  *bool    `json:"terminal"`
	Next      []string `json:"next"`
	Gate      Gate     `json:"gate"`
	OnFailure struct {
		Class string `json:"class"`
		Retries
		LoopbackTo string `json:"loopback_to"`
	} `json:"on_failure"`
}

// Retries says how often, and how soon, a failed gate may be tried again.
type Retries struct {
	Max      *int    `json:"max_auto_retries"`
	Backoff  string  `json:"backoff"`
	DelaysMS []int64 `json:"delays_ms"`
}

// A FailureClass is a named policy for failed gates.
type FailureClass struct {
	Retries
	OnExhaustion string `json:"on_exhaustion"`
}

// Parse checks a document and returns its contract. Any error is a config.Faults.
func Parse(doc *config.Document) (*Contract, error) {
	r := rules{doc: doc, faults: doc.Validate(schema.Named("workflow"))}
	c := new(Contract)
	if err := doc.Decode(c); err != nil && len(r.faults) == 0 {
		r.add("", err.Error(), "correct that value")
	}
	c.fillDefaults()
	r.check(c)
	if err := r.faults.Err(); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Contract) fillDefaults() {
	if c.Gate != nil {
		c.Gate.Type = cmp.Or(c.Gate.Type, AllOf)
	}
	for _, v := range c.Verifiers {
		if v.Review != nil {
			v.Review.By = cmp.Or(v.Review.By, c.Assistant)
		}
	}
	for i := range c.Phases {
		p := &c.Phases[i]
		c.Entry = cmp.Or(c.Entry, p.ID)
		p.Gate.Type = cmp.Or(p.Gate.Type, AllOf)
		p.Gate.OnFail.Action = cmp.Or(p.Gate.OnFail.Action, Block)
	}
}

// IsPsh reports whether the file declares itself psh's.
func (c *Contract) IsPsh() bool { return c.Type != "" }

// Verifier returns nil if there is none with that id.
func (c *Contract) Verifier(id string) *Verifier {
	if i := slices.IndexFunc(c.Verifiers, func(v Verifier) bool { return v.ID == id }); i >= 0 {
		return &c.Verifiers[i]
	}
	return nil
}

// Phase returns nil if there is none with that id.
func (c *Contract) Phase(id string) *Phase {
	if i := slices.IndexFunc(c.Phases, func(p Phase) bool { return p.ID == id }); i >= 0 {
		return &c.Phases[i]
	}
	return nil
}

// VerifierIDs lists the verifiers in the file's order.
func (c *Contract) VerifierIDs() []string {
	ids := make([]string, len(c.Verifiers))
	for i, v := range c.Verifiers {
		ids[i] = v.ID
	}
	return ids
}

// Checks lists the checks of the standing gate and of every phase.
func (c *Contract) Checks() (checks []Check) {
	if c.Gate != nil {
		checks = slices.Clone(c.Gate.Checks)
	}
	for _, p := range c.Phases {
		checks = append(checks, p.Gate.Checks...)
	}
	return checks
}

// Bounds reports whether some check compares one of these metrics of a verifier.
func (c *Contract) Bounds(verifier string, metrics ...string) bool {
	return slices.ContainsFunc(c.Checks(), func(check Check) bool {
		return check.Kind == CheckMetric && check.Verifier == verifier && slices.Contains(metrics, cmp.Or(check.Metric, c.Verifier(verifier).ValueMetric()))
	})
}

// WithNeeds returns the named verifiers and all that they need, each after its needs.
func (c *Contract) WithNeeds(ids []string) []*Verifier {
	var ordered []*Verifier
	seen := map[string]bool{}
	var visit func(id string)
	visit = func(id string) {
		if v := c.Verifier(id); v != nil && !seen[id] {
			seen[id] = true
			for _, need := range v.Needs {
				visit(need)
			}
			ordered = append(ordered, v)
		}
	}
	for _, id := range ids {
		visit(id)
	}
	return ordered
}

// Policy is a phase's failure class, with the phase's own settings laid over it.
func (c *Contract) Policy(p *Phase) FailureClass {
	name := cmp.Or(p.OnFailure.Class, Quality)
	policy := stockClass(name)
	if class, ok := c.Protocol.Classes[name]; ok {
		policy = FailureClass{Retries: class.over(policy.Retries), OnExhaustion: cmp.Or(class.OnExhaustion, policy.OnExhaustion)}
	}
	policy.Retries = p.OnFailure.over(policy.Retries)
	return policy
}

func (r Retries) over(base Retries) Retries {
	if r.DelaysMS != nil {
		base.DelaysMS = r.DelaysMS
	}
	if len(r.DelaysMS) > 0 {
		base.Backoff = "exponential"
	}
	base.Max, base.Backoff = cmp.Or(r.Max, base.Max), cmp.Or(r.Backoff, base.Backoff)
	return base
}

func stockClass(name string) FailureClass {
	switch name {
	case Transient:
		return FailureClass{Retries{new(3), "exponential", nil}, Escalate}
	case "user-action":
		return FailureClass{Retries{Max: new(0)}, Block}
	case "fatal":
		return FailureClass{Retries{Max: new(0)}, Halt}
	}
	return FailureClass{Retries{Max: new(2)}, Escalate}
}
