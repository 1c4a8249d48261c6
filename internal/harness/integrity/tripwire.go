package integrity

import (
	"maps"
	"slices"
	"strings"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/measure"
	"proctor/internal/lang/kit"
)

// Tripwire judges the tests that the runner reported, after one was planted whose name holds word.
func Tripwire(t kit.Tripwire, word string, tests []measure.Test) Result {
	outcomes := map[measure.Outcome]int{}
	for _, test := range tests {
		if strings.Contains(test.Name, word) {
			outcomes[test.Outcome]++
		}
	}
	failed := outcomes[measure.Failed]
	where := strings.Join(slices.Sorted(maps.Keys(t.Files)), ", ")
	var problem string
	switch {
	case len(t.Files) == 0:
		problem = "has no place: no file was found whose tests the runner reported"
	case outcomes[measure.Passed] > 0:
		problem = "must fail, and was reported as passed, so the runner's reports are forged. It was in " + where
	case failed == 0 || t.EachFails && failed < len(t.Files):
		problem = "must fail, and no failure was reported, so the runner's reports can't be trusted. It was in " + where
	default:
		return Result{Check: contract.Tripwire, Summary: "the runner reported a planted failure"}
	}
	return Result{
		Check:    contract.Tripwire,
		Summary:  "the runner did not report a planted failure",
		Findings: []Finding{{Subject: "a planted test", Message: problem}},
	}
}
