package inspect

import (
	"slices"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/integrity"
)

// judgesRewrites reports whether a run's writes to its copy of the tree can be compared with the baseline's.
func (l *Look) judgesRewrites() bool {
	return l.difference != nil && l.Problem == nil && l.mode(integrity.Rewrites) == contract.Block
}

// rewrites compares the runs as a whole, since verifiers share one copy of the tree and any may have written a file.
func (x *examination) rewrites() error {
	rewrote := func(s *subject) bool { return s.evidence.Status == evidence.OK && len(s.evidence.Rewrote) > 0 }
	if !slices.ContainsFunc(x.subjects, rewrote) {
		return nil
	}
	commands := slices.DeleteFunc(slices.Clone(x.subjects), func(s *subject) bool { return !s.verifier.IsCommand() })
	if err := x.measure(commands); err != nil {
		return err
	}
	var before integrity.Writes
	for _, s := range commands {
		before.All = append(before.All, s.past.Rewrote...)
		before.Altered = append(before.Altered, s.past.Altered...)
	}
	isNew := func(file string) bool { return x.difference.SumBefore(file) == "" }
	for _, s := range x.subjects {
		if rewrote(s) {
			now := integrity.Writes{All: s.evidence.Rewrote, Altered: s.evidence.Altered}
			s.results = append(s.results, integrity.NewRewrites(now, before, isNew))
		}
	}
	return nil
}
