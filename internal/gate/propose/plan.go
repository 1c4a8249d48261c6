package propose

import (
	"fmt"
	"slices"
	"strings"

	"proctor/internal/harness/measure"
	"proctor/internal/lang/survey"
)

// A Plan is all that init would write, and what it decided against.
type Plan struct {
	Profile string `json:"profile,omitempty"`
	*survey.Plan
	// Integrity has each check's mode, and Unchecked the verifiers that one can't serve.
	Integrity map[string]string `json:"integrity"`
	Unchecked []string          `json:"unchecked,omitempty"`
	// Documents are the phase documents that the project does not have yet.
	Documents []Document `json:"documents"`
}

func measuresCoverage(v *survey.Verifier) bool {
	return slices.ContainsFunc(v.Reports, func(r survey.Report) bool { return measure.IsCoverage(r.Kind) })
}

// assignIDs names each verifier by directory and purpose. The stack is added where two
// share a directory, and a number where that is still not enough.
func (p *Plan) assignIDs() {
	claims := map[[2]string]int{}
	for _, v := range p.Verifiers {
		claims[[2]string{v.Dir, v.Name}]++
	}
	taken := map[string]bool{}
	for _, v := range p.Verifiers {
		name := v.Name
		if claims[[2]string{v.Dir, v.Name}] > 1 {
			name = v.Stack + " " + name
		}
		base := slug(v.Dir + " " + name)
		v.ID = base
		for n := 2; taken[v.ID]; n++ {
			v.ID = fmt.Sprintf("%s-%d", base, n)
		}
		taken[v.ID] = true
	}
}

func slug(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "-")
}
