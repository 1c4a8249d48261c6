package inspect

import (
	"io"
	"slices"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/measure"
	"proctor/internal/harness/verify"
)

func (x *examination) replay() error {
	var plans []plan
	for _, s := range x.wanting(contract.Replay) {
		v, covers, some := *s.verifier, func(string) bool { return true }, len(s.suite.Changes) > 0 && x.hadTests(s)
		// A red run may have stopped early, so its roll can't say which files have tests.
		tests := integrity.OnePerHolder(s.roll.Tests)
		unknown := slices.ContainsFunc(s.suite.Changes, func(c baseline.Change) bool {
			return c.Before != nil && !slices.ContainsFunc(tests, func(t measure.Test) bool { return integrity.Mentions(t.Name, c.Path) })
		})
		if some && s.roll.Broken == "" && len(s.roll.Tests) > 0 && (s.past.Status == evidence.OK || !unknown) {
			v, covers, some = x.part(v, s.roll.Tests, s.changedFiles())
		}
		if !some {
			s.note(contract.Replay, "not needed: nothing changed that the baseline's tests depend on but the code")
			continue
		}
		plans = append(plans, plan{s, v, func(e *evidence.Evidence) integrity.Result {
			return integrity.Replay(s.roll.Only(covers), e.Seen.Tests, s.evidence.Seen.Tests, trouble(e), s.suite)
		}})
	}
	if len(plans) == 0 {
		return nil
	}
	return x.carryOut(verify.Trial{Name: contract.Replay, Overlay: x.undo(x.isReplayed)}, "replaying the baseline's tests", plans, io.Discard)
}
