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
