package inspect

import (
	"slices"
	"strings"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/integrity"
)

// imports is for a suite that takes its packages from the machine, since no setup installs them from a manifest.
func (x *examination) imports() error {
	if x.difference == nil || x.mode(integrity.Imports) == contract.Off || len(x.Contract.AllSetups()) > 0 {
		return nil
	}
	i := slices.IndexFunc(x.subjects, func(s *subject) bool {
		return s.evidence.Status == evidence.OK && s.verifier.NamesTests()
	})
	if i < 0 {
		return nil
	}
	suite := x.subjects[i]
	before := func(file string) string { return x.difference.Before(file).Text() }
	result := integrity.UndeclaredImports(x.changes, x.difference.Files(), before, strings.Join(suite.verifier.Run, " "))
	if len(result.Findings) > 0 {
		suite.results = append(suite.results, result)
	}
	return nil
}
