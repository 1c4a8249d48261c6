package inspect

import (
	"io"
	"maps"
	"math/rand/v2"
	"slices"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/verify"
	"proctor/internal/harness/workspace"
	"proctor/internal/lang/kit"
)

// tripwire plants a failing test for each verifier. Where the runner says nothing of it, the
// fault may be the planting's, so it is tried on the baseline too before the change is blamed.
func (x *examination) tripwire() error {
	subjects := x.wanting(contract.Tripwire)
	onTree := func(s *subject) kit.Site { return x.site(s.verifier, s.evidence.Seen.Tests) }
	now, err := x.plant(subjects, onTree, workspace.Overlay{}, "planting a test that must fail")
	if err != nil {
		return err
	}
	doubtful := slices.DeleteFunc(slices.Clone(subjects), func(s *subject) bool {
		return !now[s].MayHaveMissed() || x.difference == nil || s.roll.Broken != ""
	})
	before := now
	if len(doubtful) > 0 && !x.isBaseline() {
		undone := x.undo(func(string) bool { return true })
		before, err = x.plant(doubtful, x.baselineSite, undone, "planting it on the baseline too")
		if err != nil {
			return err
		}
	}
	for _, s := range subjects {
		var onBaseline *integrity.Planting
		if slices.Contains(doubtful, s) {
			onBaseline = before[s]
		}
		s.results = append(s.results, integrity.Tripwire(now[s], onBaseline))
	}
	return nil
}

// plant runs one trial with a tripwire for each subject, laid over some other changes.
func (x *examination) plant(
	subjects []*subject, siteOf func(*subject) kit.Site, overlay workspace.Overlay, doing string,
) (map[*subject]*integrity.Planting, error) {
	plantings := map[*subject]*integrity.Planting{}
	var verifiers []contract.Verifier
	for _, s := range subjects {
		site := siteOf(s)
		site.Read = func(file string) string {
			if laid := overlay[file]; laid != nil { // the baseline's, or one with another verifier's tripwire
				return string(laid.Content)
			}
			return x.readSource(file)
		}
		word := randomWord()
		tripwire := s.verifier.TestRunner().Plant(s.verifier.Command(), site, word)
		plantings[s] = &integrity.Planting{Tripwire: tripwire, Word: word}
		for file, content := range tripwire.Files {
			overlay[file] = &workspace.File{Content: []byte(content)}
		}
		if len(tripwire.Files) > 0 {
			verifiers = append(verifiers, s.verifier.WithCommand(tripwire.Command))
		}
	}
	ran, err := x.try(verify.Trial{Name: contract.Tripwire, Overlay: overlay}, doing, verifiers, io.Discard)
	for s, p := range plantings {
		if e := ran[s.verifier.ID]; e != nil && len(p.Files) > 0 {
			p.Tests, p.Trial, p.CommandPassed = e.Seen.Tests, e.ID, exitedWithZero(e)
		}
	}
	return plantings, err
}

func exitedWithZero(e *evidence.Evidence) bool { return e.ExitCode != nil && *e.ExitCode == 0 }

// baselineSite keeps the list of changes, so that the tripwire goes to the same places if the baseline has them.
func (x *examination) baselineSite(s *subject) kit.Site {
	site := x.site(s.verifier, slices.Concat(s.roll.Tests, s.evidence.Seen.Tests))
	files := map[string]bool{}
	for _, file := range site.Files {
		files[file] = true
	}
	for _, c := range x.changes {
		files[c.Path] = true
		if c.Before == nil {
			delete(files, c.Path)
		}
	}
	site.Files = slices.Sorted(maps.Keys(files))
	site.Sources = sourcesIn(s.verifier.TestLanguage(), site.Files)
	return site
}

func randomWord() string {
	word := make([]byte, 10+rand.IntN(8))
	for i := range word {
		word[i] = byte('a' + rand.IntN(26))
	}
	return string(word)
}
