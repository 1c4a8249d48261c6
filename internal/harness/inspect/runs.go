package inspect

import (
	"io"
	"slices"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/verify"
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
