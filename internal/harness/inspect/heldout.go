package inspect

import (
	"os"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/heldout"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/verify"
	"proctor/internal/harness/workspace"
)

func (x *examination) heldOut() error {
	var plans []plan
	overlay := workspace.Overlay{}
	for _, s := range x.wanting(contract.HeldOut) {
		replaces, err := x.layHeldOut(s, overlay)
		if err != nil {
			findings := []integrity.Finding{{Subject: "the held-out tests", Message: err.Error()}}
			s.results = append(s.results, integrity.Result{Check: contract.HeldOut, Summary: "not run", Findings: findings})
			continue
		}
		plans = append(plans, plan{s, *s.verifier, func(e *evidence.Evidence) integrity.Result {
			if !s.verifier.NamesTests() {
				return integrity.HeldOutByExit(e.Status == evidence.OK)
			}
			return integrity.HeldOut(s.evidence.Seen.Tests, e.Seen.Tests, trouble(e) != "", replaces)
		}})
	}
	if len(plans) == 0 {
		return nil
	}
	log, err := os.OpenFile(heldout.Log(x.Project), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	return x.carryOut(verify.Trial{Name: contract.HeldOut, Overlay: overlay, Secret: true}, "running the held-out tests", plans, log)
}

// layHeldOut reports whether a file takes the place of one of the tree's.
func (x *examination) layHeldOut(s *subject, overlay workspace.Overlay) (replaces bool, err error) {
	for _, f := range x.held.Of(s.verifier.ID) {
		laid := new(workspace.File)
		if f.Executable {
			laid.Mode = 0o755
		}
		if laid.Content, err = f.Read(x.Project); err != nil {
			return false, err
		}
		overlay[f.Path], replaces = laid, replaces || x.listing.Has(f.Path)
	}
	return replaces, nil
}
