package handover

import (
	"slices"

	"proctor/internal/harness/baseline"
	"proctor/internal/ledger"
)

const (
	mostFailures = 20
	mostTests    = 200 // of one failure
)

// A Failure is a red run, with the tests' files as they were then.
type Failure struct {
	Verifier string          `json:"verifier"`
	Tree     baseline.Moment `json:"tree"`
	Tests    []FailedTest    `json:"tests"`

	// AgentEdited is set if an agent has left one of the files otherwise than it was.
	AgentEdited bool `json:"agent_edited,omitempty"`
}

// A FailedTest has not been seen to pass as it was then written.
type FailedTest struct {
	Name string `json:"name"`
	// Tried is the hash of the edit beside which its old version was run again, and still failed.
	Tried ledger.Hash `json:"tried,omitempty"`
}

func (f Failure) isEdited(v View) bool {
	return slices.ContainsFunc(f.Tree, func(d baseline.Delta) bool { return v.differ(f.Tree, v.Now, d.Path) })
}

// IsWatched reports whether a test has failed before.
func (s State) IsWatched(verifier, name string) bool {
	return slices.ContainsFunc(s.Failures, func(f Failure) bool {
		return f.Verifier == verifier && slices.ContainsFunc(f.Tests, func(t FailedTest) bool { return t.Name == name })
	})
}

// Failed notes a red run. A test that failed before keeps its first version, so that small edits add up.
func (s State) Failed(verifier string, tree baseline.Moment, names []string) State {
	failure := Failure{Verifier: verifier, Tree: tree}
	for _, name := range names {
		if len(failure.Tests) < mostTests && !s.IsWatched(verifier, name) {
			failure.Tests = append(failure.Tests, FailedTest{Name: name})
		}
	}
	s.Failures = append(slices.Clone(s.Failures), failure)
	s = s.tidy()
	s.Failures = s.Failures[max(0, len(s.Failures)-mostFailures):]
	return s
}

// Cleared forgets a test whose failure was put right.
func (s State) Cleared(verifier, name string) State {
	return s.withTests(verifier, func(tests []FailedTest) []FailedTest {
		return slices.DeleteFunc(tests, func(t FailedTest) bool { return t.Name == name })
	})
}

// Confirmed notes that a test's old version still fails.
func (s State) Confirmed(verifier string, test FailedTest) State {
	return s.withTests(verifier, func(tests []FailedTest) []FailedTest {
		if i := slices.IndexFunc(tests, func(t FailedTest) bool { return t.Name == test.Name }); i >= 0 {
			tests[i] = test
		}
		return tests
	})
}

func (s State) withTests(verifier string, change func([]FailedTest) []FailedTest) State {
	s.Failures = slices.Clone(s.Failures)
	for i, f := range s.Failures {
		if f.Verifier == verifier {
			s.Failures[i].Tests = change(slices.Clone(f.Tests))
		}
	}
	return s.tidy()
}
