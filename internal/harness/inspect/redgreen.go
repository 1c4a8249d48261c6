package inspect

import (
	"io"
	"path"
	"slices"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/verify"
)

func (x *examination) redGreen() error {
	isCode := func(file string) bool { return !x.layout().IsTest(file) && !integrity.IsManifest(file) }
	codeChanged := slices.ContainsFunc(x.changes, func(c baseline.Change) bool {
		return isCode(c.Path) && path.Ext(c.Path) != ".md"
	})
	var plans []plan
	for _, s := range x.wanting(contract.RedGreen) {
		fresh := integrity.NewTests(s.roll, s.evidence.Seen.Tests, s.suite)
		if s.compared != nil {
			fresh = integrity.WithoutRenamed(fresh, s.roll, s.evidence.Seen.Tests, s.compared)
		}
		switch {
		case len(fresh) == 0 || didNotStart(s.past):
			s.note(contract.RedGreen, "no new test")
		case !codeChanged:
			s.results = append(s.results, integrity.RedGreen(fresh, fresh, s.suite))
		default:
			v, _, some := x.part(*s.verifier, fresh, s.changedFiles())
			if !some {
				v = *s.verifier
			}
			plans = append(plans, plan{s, v, func(e *evidence.Evidence) integrity.Result {
				return integrity.RedGreen(fresh, e.Seen.Tests, s.suite)
			}})
		}
	}
	if len(plans) == 0 {
		return nil
	}
	overlay := x.undo(isCode)
	for _, c := range x.changes {
		if x.changesInlineTests(c) && c.Before != nil {
			overlay[c.Path] = withTestsOf(c.Path, c.Before, c.After)
		}
	}
	trial := verify.Trial{Name: contract.RedGreen, Overlay: overlay}
	return x.carryOut(trial, "running the new tests on the baseline's code", plans, io.Discard)
}
