package audit

import (
	"fmt"
	"strings"

	"proctor/internal/audit/grade"
)

// Counts keep the two methods apart. They are never added together.
type Counts struct {
	Deterministic Tally `json:"deterministic"`
	ModelAssisted Tally `json:"model_assisted"`
}

// Add counts a case under its method.
func (c *Counts) Add(result CaseResult) {
	if result.Method == grade.ModelAssisted {
		c.ModelAssisted.Add(result.Outcome)
	} else {
		c.Deterministic.Add(result.Outcome)
	}
}

func (c Counts) hasErrors() bool { return c.Deterministic.Error+c.ModelAssisted.Error > 0 }

func (c Counts) String() string {
	if c.ModelAssisted == (Tally{}) {
		return "deterministic: " + c.Deterministic.Brief()
	}
	return "deterministic: " + c.Deterministic.Brief() + "; model-assisted: " + c.ModelAssisted.Brief()
}

// A Tally counts cases by their outcomes.
type Tally struct {
	Pass    int `json:"pass"`
	Fail    int `json:"fail"`
	Error   int `json:"error"`
	Skipped int `json:"skipped"`
}

// Total counts every outcome.
func (t Tally) Total() int { return t.Pass + t.Fail + t.Error + t.Skipped }

// Add counts a case.
func (t *Tally) Add(outcome grade.Outcome) {
	switch outcome {
	case grade.Pass:
		t.Pass++
	case grade.Fail:
		t.Fail++
	case grade.Skipped:
		t.Skipped++
	default:
		t.Error++
	}
}

func (t Tally) String() string {
	return fmt.Sprintf("%d passed, %d failed, %d in error, %d skipped", t.Pass, t.Fail, t.Error, t.Skipped)
}

// Brief leaves out the zeros.
func (t Tally) Brief() string {
	var parts []string
	for part := range strings.SplitSeq(t.String(), ", ") {
		if !strings.HasPrefix(part, "0 ") {
			parts = append(parts, part)
		}
	}
	if parts == nil {
		return "none"
	}
	return strings.Join(parts, ", ")
}
