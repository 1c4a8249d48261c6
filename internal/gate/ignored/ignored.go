// Package ignored accounts for what lies in a project and would not ship: ignored files,
// dependencies, empty folders, and what links lead to.
//
// Each such file is either shown to verifiers, and then hashed into their evidence, or hidden from
// them. It is shown only if it is a person's, and is no build output. So hiding never does worse
// than a fresh clone would, and nothing that an agent left unshipped can turn a gate green.
//
// A [Keeper] notes whose each file is at certain moments, and gives a [View] of the present.
package ignored

import (
	"maps"
	"slices"

	"proctor/internal/harness/tree"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// A Moment is an occasion for deciding whose the files are.
type Moment string

// The moments. At the first in a checkout, whatever it is, the files that are there count as the person's.
const (
	Begins    Moment = "agent-begins" // what is new is the person's, unless an agent was at work
	Rests     Moment = "agent-rests"  // what is new is the agent's
	Approval  Moment = "approval"     // all is the person's
	Verifying Moment = "verification" // what is new is nobody's

	firstUse Moment = "first-use"
	worksOn  Moment = "agent-works-on"
)

// A Keeper serves one checkout.
type Keeper struct {
	Project *project.Project
	Ledger  *ledger.Ledger

	Setups    []string               // the command lines that verifiers run first
	Unwatched func(path string) bool // nil if all of the tree is watched
	// Confined reports whether a file that changed at this time did so while a confined agent ran.
	Confined func(at int64) bool
	// Idle reports whether the hooks show that no agent changed a file at this time. It may be nil.
	Idle func(file string, at int64) bool
}

// A View is the project's entries that would not ship, each with what is shown of it.
type View struct {
	entries []*entry // sorted by path
	links   []Input  // the targets beyond the root
	rules   []tree.RuleFile

	project *project.Project
	listing *tree.Listing
	hasher  *hasher
	stamps  func() map[string]disk.Stamp
	stems   func() map[string]bool
	beside  func() []Input
}

// Look returns what a verifier would be shown now, and seals nothing. It may lack what is hidden.
func (k Keeper) Look(listing *tree.Listing) (*View, error) {
	past, err := k.recall()
	if err != nil {
		return nil, err
	}
	s := k.survey(listing, past, Verifying)
	s.shownOnly = s.moment == Verifying
	return s.view()
}

// Note decides whose the files are, and seals that.
func (k Keeper) Note(listing *tree.Listing, moment Moment) (*View, error) {
	return k.note(listing, moment, func(*survey) {}, record{})
}

// NoteOutputs is Note for a verification that has found out that it writes some of the entries which it was shown.
func (k Keeper) NoteOutputs(listing *tree.Listing, paths []string) (*View, error) {
	return k.note(listing, Verifying, func(s *survey) { s.past.Outputs = append(slices.Clone(s.past.Outputs), paths...) }, record{})
}

// Approve makes the files the person's as they are now. With paths, it takes only the entries that hold those,
// and shows them from now on even if they look like build output.
func (k Keeper) Approve(listing *tree.Listing, paths []string, actor, reason string) error {
	approve := func(s *survey) { s.chosen = paths }
	_, err := k.note(listing, Approval, approve, record{actor: actor, Reason: k.Ledger.Redactor.String(reason)})
	return err
}

func (k Keeper) note(listing *tree.Listing, moment Moment, adjust func(*survey), r record) (*View, error) {
	unlock, err := k.Ledger.Lock("ignored "+k.Project.Worktree(), nil)
	if err != nil {
		return nil, err
	}
	defer unlock()
	past, err := k.recall()
	if err != nil {
		return nil, err
	}
	s := k.survey(listing, past, moment)
	adjust(s)
	view, err := s.view()
	if err != nil {
		return nil, err
	}
	r.Moment, r.Working = s.moment, moment == Begins || moment != Rests && past.working
	if s.moment == Verifying {
		// Nobody has vouched for the files, so only what was learnt of the others is kept.
		s.next.Files = past.Files
		if maps.Equal(s.next.Dependencies, past.Dependencies) && slices.Equal(s.next.Outputs, past.Outputs) {
			return view, nil
		}
	}
	return view, k.seal(r, s.next)
}
