package golang

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"proctor/internal/lang/kit"
)

var guard = kit.Guard{
	Files: []kit.GuardedFile{
		{Globs: []string{"go.mod", "go.work"}, Read: moduleParts},
		{Globs: []string{".golangci.{yml,yaml,toml,json}", "staticcheck.conf", ".testcoverage.yml"}},
	},
	Package:  packageHooks,
	Checkers: []string{"golangci"},
}

var assertionLibraries = []string{"testify", "gomega", "ginkgo", "go-cmp", "gotest.tools", "check.v1", "quicktest"}

// moduleParts are the replacements of a library that decides whether a test fails.
func moduleParts(s kit.Source) (kit.Parts, error) {
	replacements, err := replacementsIn(s)
	found := kit.Parts{}
	for _, r := range replacements {
		if slices.ContainsFunc(assertionLibraries, func(name string) bool { return strings.Contains(r.Old.Path, name) }) {
			found.Add("the source of "+r.Old.Path, r.Old.Version+" => "+r.New.String())
		}
	}
	return found, err
}

func replacementsIn(s kit.Source) ([]*modfile.Replace, error) {
	anyVersion := func(_, version string) (string, error) { return version, nil }
	if path.Base(s.Path) == "go.work" {
		work, err := modfile.ParseWork(s.Path, []byte(s.Text), anyVersion)
		if err != nil {
			return nil, err
		}
		return work.Replace, nil
	}
	module, err := modfile.Parse(s.Path, []byte(s.Text), anyVersion)
	if err != nil {
		return nil, err
	}
	return module.Replace, nil
}
