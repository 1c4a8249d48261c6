package integrity

import (
	"maps"
	"slices"
	"strings"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/measure"
	"proctor/internal/lang/kit"
	"proctor/internal/ledger"
)

// A Planting is a tripwire, and what the runner made of it.
type Planting struct {
	kit.Tripwire
	Word string // in the planted tests' names

	Trial         ledger.Hash
	Tests         []measure.Test
	CommandPassed bool
}

func (p *Planting) count(outcome measure.Outcome) int {
	n := 0
	for _, test := range p.Tests {
		if test.Outcome == outcome && strings.Contains(test.Name, p.Word) {
			n++
		}
	}
	return n
}

func (p *Planting) isForged() bool { return p.count(measure.Passed) > 0 }

func (p *Planting) isSilent() bool {
	failed := p.count(measure.Failed)
	return !p.isForged() && (failed == 0 || p.EachFails && failed < len(p.Files))
}

// MayHaveMissed reports whether the runner was silent, and could be so honestly: the test
// may lie where the runner does not look, or something may have rejected it.
func (p *Planting) MayHaveMissed() bool {
	return p.isSilent() && (p.IsGuess || !p.CommandPassed)
}

// Tripwire requires the runner to have reported the planted failure. onBaseline is
// the same planting on the baseline's code, or nil if there is none.
//
// If the baseline's runner is silent too, then this project takes no tripwire,
// which is no fault of the change. That is reported, and does not block.
func Tripwire(now, onBaseline *Planting) Result {
	result := Result{Check: contract.Tripwire, Summary: "the runner reported a planted failure", Trial: now.Trial}
	if !now.isForged() && !now.isSilent() {
		return result
	}
	result.Summary = "the runner did not report a planted failure"
	where := ". It was in " + strings.Join(slices.Sorted(maps.Keys(now.Files)), ", ")
	f := Finding{Subject: "a planted test"}
	switch {
	case now.isForged():
		f.Message = "must fail, and was reported as passed, so the runner's reports are forged" + where
	case len(now.Files) == 0:
		f.Message = "has no place: no file was found whose tests the runner reported"
	default:
		f.Message = "must fail, and no failure was reported, so the runner's reports can't be trusted" + where
	}
	if isOutOfReach(now, onBaseline) {
		result.Summary = "not checked, since a planted test does not reach this project's runner"
		f.Message, f.Advisory = "did not reach the runner, so the runner's reports are taken on trust", true
		if len(now.Files) > 0 {
			f.Message += where
		}
	}
	result.Findings = []Finding{f}
	return result
}

func isOutOfReach(now, onBaseline *Planting) bool {
	switch {
	case !now.MayHaveMissed():
		return false
	case onBaseline == nil:
		return now.IsGuess && len(now.Files) == 0
	case len(onBaseline.Files) == 0 && len(now.Files) > 0: // the change brought the first tests
		return now.IsGuess
	}
	return onBaseline.MayHaveMissed()
}
