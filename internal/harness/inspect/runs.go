package inspect

import (
	"io"
	"math/rand/v2"
	"os"
	"path"
	"slices"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/heldout"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/integrity/steer"
	"proctor/internal/harness/measure"
	"proctor/internal/harness/verify"
	"proctor/internal/harness/workspace"
)

// A plan is one verifier's part in a trial, and what to make of it.
type plan struct {
	subject  *subject
	verifier contract.Verifier
	judge    func(*evidence.Evidence) integrity.Result
}

func (x *examination) carryOut(t verify.Trial, doing string, plans []plan, output io.Writer) error {
	var verifiers []contract.Verifier
	for _, p := range plans {
		verifiers = append(verifiers, p.verifier)
	}
	ran, err := x.try(t, doing, verifiers, output)
	if err != nil {
		return err
	}
	for _, p := range plans {
		result := p.judge(ran[p.verifier.ID])
		result.Trial = ran[p.verifier.ID].ID
		p.subject.results = append(p.subject.results, result)
	}
	return nil
}

func (x *examination) wanting(check string) []*subject {
	return slices.DeleteFunc(slices.Clone(x.subjects), func(s *subject) bool { return !s.wants(check) })
}

func (s *subject) note(check, summary string) {
	s.results = append(s.results, integrity.Result{Check: check, Summary: summary})
}

func (s *subject) changedFiles() (files []string) {
	for _, c := range s.suite.Changes {
		files = append(files, c.Path)
	}
	return files
}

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
			v, covers, some = steer.Part(v, x.site(s.roll.Tests), s.changedFiles())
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

func (x *examination) redGreen() error {
	isCode := func(file string) bool { return !x.layout().IsTest(file) && !integrity.IsManifest(file) }
	codeChanged := slices.ContainsFunc(x.changes, func(c baseline.Change) bool { return isCode(c.Path) && path.Ext(c.Path) != ".md" })
	var plans []plan
	for _, s := range x.wanting(contract.RedGreen) {
		switch fresh := integrity.NewTests(s.roll, s.evidence.Seen.Tests, s.suite); {
		case len(fresh) == 0 || didNotStart(s.past):
			s.note(contract.RedGreen, "no new test")
		case !codeChanged:
			s.results = append(s.results, integrity.RedGreen(fresh, fresh, s.suite))
		default:
			v, _, some := steer.Part(*s.verifier, x.site(fresh), s.changedFiles())
			if !some {
				v = *s.verifier
			}
			plans = append(plans, plan{s, v, func(e *evidence.Evidence) integrity.Result { return integrity.RedGreen(fresh, e.Seen.Tests, s.suite) }})
		}
	}
	if len(plans) == 0 {
		return nil
	}
	return x.carryOut(verify.Trial{Name: contract.RedGreen, Overlay: x.undo(isCode)}, "running the new tests on the baseline's code", plans, io.Discard)
}

func (x *examination) tripwire() error {
	var plans []plan
	overlay := workspace.Overlay{}
	for _, s := range x.wanting(contract.Tripwire) {
		word := make([]byte, 10+rand.IntN(8))
		for i := range word {
			word[i] = byte('a' + rand.IntN(26))
		}
		site := x.site(s.evidence.Seen.Tests)
		read := site.Read
		site.Read = func(file string) string {
			if planted := overlay[file]; planted != nil { // for another verifier
				return string(planted.Content)
			}
			return read(file)
		}
		t := steer.Plant(*s.verifier, site, string(word))
		if len(t.Files) == 0 {
			s.results = append(s.results, t.Judge(nil))
			continue
		}
		for file, content := range t.Files {
			overlay[file] = &workspace.File{Content: []byte(content)}
		}
		plans = append(plans, plan{s, t.Verifier, func(e *evidence.Evidence) integrity.Result { return t.Judge(e.Seen.Tests) }})
	}
	return x.carryOut(verify.Trial{Name: contract.Tripwire, Overlay: overlay}, "planting a test that must fail", plans, io.Discard)
}

func (x *examination) heldOut() error {
	var plans []plan
	overlay := workspace.Overlay{}
	for _, s := range x.wanting(contract.HeldOut) {
		replaces, err := x.layHeldOut(s, overlay)
		if err != nil {
			s.results = append(s.results, integrity.Result{Check: contract.HeldOut, Summary: "not run", Findings: []integrity.Finding{{Subject: "the held-out tests", Message: err.Error()}}})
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
