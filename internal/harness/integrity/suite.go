package integrity

import (
	"fmt"
	"path"
	"slices"
	"sync"

	"proctor/internal/harness/baseline"
	"proctor/internal/lang"
)

// A Suite is the changes to the tests' files. It is for one goroutine.
type Suite struct {
	Changes []baseline.Change

	before, after func() *concordance
	mentioned     map[string][]int   // the files that a holder names
	bound         map[string]Finding // by a test's own files, since all the tests in them share one diff
}

// NewSuite reads no file until a check needs it.
func NewSuite(changes []baseline.Change) Suite {
	of := func(version func(baseline.Change) *baseline.Version) func() *concordance {
		return sync.OnceValue(func() *concordance { return newConcordance(changes, version) })
	}
	return Suite{
		Changes:   changes,
		before:    of(func(c baseline.Change) *baseline.Version { return c.Before }),
		after:     of(func(c baseline.Change) *baseline.Version { return c.After }),
		mentioned: map[string][]int{},
		bound:     map[string]Finding{},
	}
}

// ownFiles returns the positions of the changes whose files hold a test, or held it.
func (s Suite) ownFiles(name string) []int {
	mentioned, known := s.mentioned[holder(name)]
	if !known {
		for file, c := range s.Changes {
			if Mentions(name, c.Path) {
				mentioned = append(mentioned, file)
			}
		}
		s.mentioned[holder(name)] = mentioned
	}
	own := slices.Clone(mentioned)
	for _, version := range []*concordance{s.before(), s.after()} {
		for file := range version.declarations(name) {
			if lang.NameOf(s.Changes[file].Path) != "" {
				own = append(own, file)
			}
		}
	}
	slices.Sort(own)
	return slices.Compact(own)
}

// declares reports whether a changed file spells a test out, as the baseline has it.
func (s Suite) declares(name string) bool { return len(s.before().declarations(name)) > 0 }

// finding binds a test to the changes that could bear on it.
func (s Suite) finding(name, message string) Finding {
	own := s.ownFiles(name)
	key := fmt.Sprint(own)
	f, known := s.bound[key]
	if !known {
		f = boundTo(s.bearingOn(own))
		s.bound[key] = f
	}
	if f.Subject, f.Message = name, message; len(own) > 0 {
		f.File, f.Line = s.Changes[own[0]].Path, s.after().declarations(name)[own[0]]
	}
	return f
}

// bearingOn returns the changes of a test's own files, and of all that is not plainly another's.
func (s Suite) bearingOn(own []int) []baseline.Change {
	if len(own) == 0 {
		return s.Changes
	}
	var its, shared, helpers []baseline.Change
	for file, c := range s.Changes {
		switch {
		case slices.Contains(own, file):
			its = append(its, c)
		case !HoldsTests(c.Path):
			if c.Before != nil || lang.NameOf(c.Path) != "" {
				shared = append(shared, c)
			}
		case lang.NameOf(c.Path) == "go" && path.Dir(c.Path) == path.Dir(s.Changes[own[0]].Path):
			helpers = append(helpers, c) // Go's lie in the package's other test files
		}
	}
	return slices.Concat(its, shared, helpers)
}

func (s Suite) wholeFinding(subject, message string) Finding {
	f := boundTo(s.Changes)
	f.Subject, f.Message = subject, message
	return f
}

func boundTo(changes []baseline.Change) Finding {
	const most = 50
	f := Finding{Content: baseline.Identity(changes...)}
	for _, c := range changes[:min(len(changes), most)] {
		f.Related = append(f.Related, c.Path)
	}
	f.Related = slices.Clip(f.Related) // findings share it
	return f
}
