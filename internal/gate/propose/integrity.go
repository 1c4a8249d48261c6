package propose

import (
	"cmp"
	"slices"
	"strings"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/measure"
	"proctor/internal/lang/kit"
	"proctor/internal/lang/survey"
)

func namesTests(v *survey.Verifier) bool {
	return slices.ContainsFunc(v.Reports, func(r survey.Report) bool { return measure.NamesTests(r.Kind) })
}

// runnerOf returns the verifier's test runner, which is empty if proctor knows none.
func runnerOf(v *survey.Verifier) *kit.Runner {
	written := contract.Verifier{Run: v.Run, Runner: v.Runner}
	return cmp.Or(written.TestRunner(), &kit.Runner{})
}

// chooseIntegrity switches on each check that some verifier can serve, and says where one can't.
func (p *Plan) chooseIntegrity() {
	p.Integrity = map[string]string{
		contract.GuardedFiles: contract.Block, contract.Ratchets: contract.Advise, contract.HeldOut: contract.Block,
	}
	for _, v := range p.Verifiers {
		if measuresCoverage(v) {
			p.Integrity[contract.ChangedCoverage] = contract.Advise
		}
		if namesTests(v) {
			p.Integrity[contract.Census] = contract.Block
		}
		if namesTests(v) && !runnerOf(v).OneVerdict {
			p.Integrity[contract.Replay] = contract.Block
			p.Integrity[contract.RedGreen] = contract.Advise
		}
		switch {
		case v.Role != survey.RoleTests || v.Problem != "":
		case !namesTests(v):
			p.Unchecked = append(p.Unchecked,
				v.ID+": no census, replay, red-green or tripwire, since its runner writes no test report")
		case runnerOf(v).Plant == nil:
			p.Unchecked = append(p.Unchecked, v.ID+": no tripwire, since proctor can't plant a test for its runner")
		default:
			p.Integrity[contract.Tripwire] = contract.Block
		}
	}
	for _, check := range contract.IntegrityChecks() {
		p.Integrity[check] = cmp.Or(p.Integrity[check], contract.Off)
	}
}

func (p *Plan) writeIntegrity(w *yamlWriter) {
	w.line(0, "# Against a gamed suite. Each check can block, report or be off.")
	for _, gap := range p.Unchecked {
		w.line(0, "# %s.", gap)
	}
	w.line(0, "integrity:")
	for _, check := range contract.IntegrityChecks() {
		w.line(1, "%s: %s", check, scalar(p.Integrity[check]))
	}
	w.line(0, "")
}

func (p *Plan) describeIntegrity() string {
	text := "Against a gamed suite:\n"
	for _, mode := range []string{contract.Block, contract.Advise, contract.Off} {
		hasOtherMode := func(check string) bool { return p.Integrity[check] != mode }
		checks := slices.DeleteFunc(contract.IntegrityChecks(), hasOtherMode)
		if len(checks) > 0 {
			text += "  " + mode + ": " + strings.Join(checks, ", ") + "\n"
		}
	}
	for _, gap := range p.Unchecked {
		text += "  " + gap + ".\n"
	}
	return text + "\n"
}
