package inspect

import (
	"io"
	"slices"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/measure"
	"proctor/internal/lang"
	"proctor/internal/lang/kit"
	"proctor/internal/project/disk"
)

// thorough returns a verifier that goes on after a file fails to load, or a test fails.
func thorough(v contract.Verifier) contract.Verifier {
	runner := v.TestRunner()
	if runner == nil || runner.Thorough == nil {
		return v
	}
	return v.WithCommand(runner.Thorough(v.Command()))
}

// part returns a verifier that runs only those of some tests which changes to these files can affect, and says
// which those are. It gives the verifier itself where they could affect any. With none to run, some is false.
func (x *examination) part(v contract.Verifier, tests []measure.Test, files []string) (
	_ contract.Verifier, covers func(name string) bool, some bool,
) {
	all := func(string) bool { return true }
	runner, language := v.TestRunner(), v.TestLanguage()
	isShared := func(file string) bool { return !integrity.HoldsTests(file) || lang.NameOf(file) != language }
	if runner == nil || runner.Part == nil || slices.ContainsFunc(files, isShared) {
		return v, all, true
	}
	part, ok := runner.Part(v.Command(), x.site(&v, tests), files)
	if !ok {
		return v, all, true
	}
	return v.WithCommand(part.Command), part.Covers, !part.IsEmpty
}

// site describes the tree to a verifier's runner.
func (x *examination) site(v *contract.Verifier, tests []measure.Test) kit.Site {
	s := kit.Site{Read: x.readSource, Mentions: integrity.Mentions, HoldsTests: integrity.HoldsTests}
	s.Files = x.listing.Files("")
	s.Sources = sourcesIn(v.TestLanguage(), s.Files)
	for _, c := range x.changes {
		s.Changed = append(s.Changed, c.Path)
	}
	for _, test := range tests {
		s.Tests = append(s.Tests, kit.Test{Name: test.Name, Passed: test.Outcome == measure.Passed})
	}
	return s
}

func sourcesIn(language string, files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return lang.NameOf(file) != language || integrity.IsForeign(file)
	})
}

// readSource returns a file of the tree, or "" if it can't be read.
func (x *examination) readSource(file string) string {
	const longest = 64 << 20
	f, _, err := disk.OpenRegular(x.Project.Abs(file))
	if err != nil {
		return ""
	}
	defer f.Close()
	text, _ := io.ReadAll(io.LimitReader(f, longest))
	return string(text)
}
