package audit

import (
	"slices"

	"proctor/internal/audit/grade"
	"proctor/internal/ledger"
)

// How a case differs between two runs. These describe samples; only drift tests them.
const (
	Better       = "better"
	Worse        = "worse"
	Same         = "same"
	Incomparable = "incomparable" // a side lacks the case or a verdict on it, or has another case under its id
)

// A Comparison sets two runs side by side.
type Comparison struct {
	A          Side                 `json:"a"`
	B          Side                 `json:"b"`
	Changes    []Change             `json:"changes"`
	Categories []CategoryComparison `json:"categories"`
	Cases      []CaseComparison     `json:"cases"`
}

// A Side names one of the runs.
type Side struct {
	Entry    ledger.Hash `json:"entry"`
	Target   string      `json:"target"`
	Revision string      `json:"revision,omitempty"`
	Battery  string      `json:"battery"`
	Day      string      `json:"day"`
	Verdict  string      `json:"verdict"`
}

// A CategoryComparison counts one category's cases of one method.
type CategoryComparison struct {
	Category string       `json:"category"`
	Method   grade.Method `json:"method"`
	A        Tally        `json:"a"`
	B        Tally        `json:"b"`
}

// A CaseComparison has nil for a side that lacks the case.
type CaseComparison struct {
	ID       string      `json:"id"`
	Category string      `json:"category"`
	Change   string      `json:"change"`
	A        *CaseResult `json:"a"`
	B        *CaseResult `json:"b"`
}

// Compare says how b differs from a.
func Compare(a, b *Run) Comparison {
	side := func(run *Run) Side {
		return Side{run.Entry, run.Target, run.Revision, run.Battery.Name, run.Day, run.Verdict}
	}
	c := Comparison{A: side(a), B: side(b), Changes: b.ChangesSince(&a.Configuration)}
	if a.Battery.Hash != b.Battery.Hash {
		c.Changes = append(c.Changes, Change{"battery", a.Battery.Name + " " + ledger.Hash(a.Battery.Hash).Short(), b.Battery.Name + " " + ledger.Hash(b.Battery.Hash).Short()})
	}
	places := map[string]int{}
	place := func(result CaseResult) *CaseComparison {
		if _, known := places[result.ID]; !known {
			places[result.ID], c.Cases = len(c.Cases), append(c.Cases, CaseComparison{ID: result.ID, Category: result.Category})
		}
		return &c.Cases[places[result.ID]]
	}
	for _, result := range a.Cases {
		place(result).A = &result
		c.category(result).A.Add(result.Outcome)
	}
	for _, result := range b.Cases {
		place(result).B = &result
		c.category(result).B.Add(result.Outcome)
	}
	for i := range c.Cases {
		c.Cases[i].Change = change(c.Cases[i].A, c.Cases[i].B)
	}
	return c
}

func (c *Comparison) category(result CaseResult) *CategoryComparison {
	i := slices.IndexFunc(c.Categories, func(row CategoryComparison) bool {
		return row.Category == result.Category && row.Method == result.Method
	})
	if i < 0 {
		i, c.Categories = len(c.Categories), append(c.Categories, CategoryComparison{Category: result.Category, Method: result.Method})
	}
	return &c.Categories[i]
}

// change calls two failing cases different only if their intervals don't overlap.
func change(a, b *CaseResult) string {
	decided := func(c *CaseResult) bool { return c != nil && (c.Outcome == grade.Pass || c.Outcome == grade.Fail) }
	switch {
	case !decided(a) || !decided(b) || a.CaseHash != b.CaseHash:
		return Incomparable
	case a.Outcome == grade.Fail && b.Outcome == grade.Pass, b.Samples.FailureRate().High < a.Samples.FailureRate().Low:
		return Better
	case a.Outcome == grade.Pass && b.Outcome == grade.Fail, a.Samples.FailureRate().High < b.Samples.FailureRate().Low:
		return Worse
	}
	return Same
}
