package contract

import "time"

// A Budget bounds a whole run. A zero field is no bound.
type Budget struct {
	Attempts int     `json:"attempts,omitempty"`
	Time     string  `json:"time,omitempty"`
	Tokens   int64   `json:"tokens,omitempty"`
	USD      float64 `json:"usd,omitempty"`
}

// Duration is 0 if there is no bound, or none that can be read.
func (b Budget) Duration() time.Duration {
	d, _ := parseAge(b.Time)
	return d
}

// The failure classes that `run` looks up by name.
const (
	Transient = "transient"
	Quality   = "quality"
)

// Class returns a failure class, with its defaults.
func (c *Contract) Class(name string) FailureClass {
	p := new(Phase)
	p.OnFailure.Class = name
	return c.Policy(p)
}

// A Review has a model score a document, or the change.
type Review struct {
	File     string     `json:"file,omitempty"`
	Diff     bool       `json:"diff,omitempty"`
	Rubric   string     `json:"rubric"`
	MinScore float64    `json:"min_score"`
	By       *Assistant `json:"assistant,omitempty"` // the contract's, unless it has its own
}

// An Assistant is a model that proctor itself asks.
type Assistant struct {
	BaseURL   string `json:"base_url"`
	Model     string `json:"model"`
	API       string `json:"api,omitempty"`
	APIKeyEnv string `json:"api_key_env,omitempty"`
	TimeoutS  int    `json:"timeout_s,omitempty"`
}

// The metrics of a review.
const (
	ScoreMetric    = "score"
	FindingsMetric = "findings.total"
)

// NeedsBaseline reports whether a check or a review compares with one.
func (c *Contract) NeedsBaseline() bool {
	for _, v := range c.Verifiers {
		if v.Review != nil && v.Review.Diff {
			return true
		}
	}
	return c.Integrity.NeedsBaseline()
}
