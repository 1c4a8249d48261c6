// Package handover remembers the tests that are newer than the baseline: those that a person
// had in place when an agent began, and those that proctor saw fail.
//
// Time alternates between an agent's turns and a person's. What changes between an agent's rest
// and the next beginning is the person's, and all else is the agent's. Both kinds of memory are
// moments, with which package inspect compares the tree as it does with the baseline.
//
// [State] and its methods decide, and touch nothing. [Book] keeps a state for each branch in the ledger.
package handover

import (
	"slices"

	"proctor/internal/harness/baseline"
	"proctor/internal/ledger"
)

// mostHandovers bounds the trials of one verification.
const mostHandovers = 3

// A State is what is remembered of one branch. Its methods return copies.
type State struct {
	Left      baseline.Moment `json:"left,omitempty"`      // the tree when an agent last rested
	Handovers []Handover      `json:"handovers,omitempty"` // the oldest first
	Failures  []Failure       `json:"failures,omitempty"`
	Requests  []Request       `json:"requests,omitempty"`
	Dormant   []Dormant       `json:"dormant,omitempty"`
}

// A Handover is the tree as a person left it to an agent.
//
// There is usually one. An older one stays only for the files that an agent has changed since,
// so that the person's next edit does not make that change their own.
type Handover struct {
	Tree baseline.Moment `json:"tree"`
	// Files are those of the tests that the person wrote, each as it was before they did.
	Files baseline.Moment `json:"files"`
	// OnlyAdds is set if the agent had not rested. Some of the edits may then be its own,
	// so the baseline and the older handovers hold as they did.
	OnlyAdds bool `json:"only_adds,omitempty"`
}

// Owns reports whether the person wrote in a file.
func (h Handover) Owns(path string) bool {
	_, found := h.Files.Find(path)
	return found
}

// giveUp leaves data or a helper that a person has rewritten to a later handover. This one takes it as it finds it.
func (h Handover) giveUp(now baseline.Delta) Handover {
	now.Kept = false
	h.Tree = h.Tree.With(now)
	h.Files = h.Files.Without(func(f baseline.Delta) bool { return f.Path == now.Path })
	return h
}

// ID tells one handover from another.
func (h Handover) ID() ledger.Hash { return ledger.SumJSON([]baseline.Moment{h.Tree, h.Files}) }

// A Request is a test of the baseline that a person changed so that it failed, and then handed over.
// Their version takes the place of the baseline's.
type Request struct {
	Verifier string `json:"verifier"`
	Test     string `json:"test"`
	File     string `json:"file"`
}

// A View is the tree as it is now.
type View struct {
	Now        baseline.Moment
	Baseline   func(path string) string // the hash of the baseline's file, or ""
	Protected  func(path string) bool   // whether a file belongs to the tests, or configures them
	HoldsTests func(path string) bool   // whether a file has tests of its own, each with its author
	// SameWords reports whether two versions differ only in white space. It may be nil.
	SameWords func(a, b baseline.Delta) bool
}

// At returns a file as it was at a moment.
func (v View) At(m baseline.Moment, path string) baseline.Delta {
	if delta, found := m.Find(path); found {
		return delta
	}
	return baseline.Delta{Path: path, Sum: v.Baseline(path), Over: v.Baseline(path)}
}

func (v View) differ(a, b baseline.Moment, path string) bool {
	return v.At(a, path).Sum != v.At(b, path).Sum
}

// isWritten reports whether the tree has content of its own in a file.
func (v View) isWritten(path string) bool {
	now := v.At(v.Now, path)
	return now.Sum != "" && now.Sum != now.Over
}

// changedBetween lists the files that differ between two moments.
func (v View) changedBetween(a, b baseline.Moment) []string {
	var paths []string
	for _, delta := range slices.Concat(a, b) {
		if v.differ(a, b, delta.Path) {
			paths = append(paths, delta.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Owns reports whether some handover has a file.
func (s State) Owns(path string) bool {
	return slices.ContainsFunc(s.Handovers, func(h Handover) bool { return h.Owns(path) })
}

// Follow takes all that has changed since the last rest for a person's work.
// If that touches the tests, the tree becomes the newest handover, and handed is true.
func (s State) Follow(v View) (_ State, handed bool) {
	edited := slices.DeleteFunc(v.changedBetween(s.Left, v.Now), func(path string) bool {
		return !s.Owns(path) && !v.Protected(path) || s.isOnlyReformatted(v, path)
	})
	if len(edited) == 0 {
		return s, false
	}
	s.Dormant = slices.Concat(s.Dormant, s.withdrawn(v))
	s.Dormant = s.Dormant[max(0, len(s.Dormant)-mostDormant):]
	// Each file as it was before the person wrote in it. The oldest handover that passes it on knows best.
	before := map[string]baseline.Delta{}
	for _, path := range edited {
		before[path] = v.At(s.Left, path)
	}
	s.Handovers = slices.Clone(s.Handovers)
	for i, h := range slices.Backward(s.Handovers) {
		var passedOn baseline.Moment
		s.Handovers[i], passedOn = h.split(v, s.Left, edited)
		for _, f := range passedOn {
			before[f.Path] = f
		}
	}
	newest := Handover{Tree: v.Now}
	for _, delta := range v.Now {
		if f, found := before[delta.Path]; found && v.isWritten(delta.Path) {
			newest.Files = append(newest.Files, f)
		}
	}
	s.Handovers = append(s.Handovers, newest)
	return s.tidy(), len(newest.Files) > 0
}

// isOnlyReformatted reports whether an agent changed some data of the person's, and all that followed was a formatter.
func (s State) isOnlyReformatted(v View, path string) bool {
	agentChanged := slices.ContainsFunc(s.Handovers, func(h Handover) bool { return v.differ(h.Tree, s.Left, path) })
	return agentChanged && !v.HoldsTests(path) && v.SameWords != nil && v.SameWords(v.At(s.Left, path), v.At(v.Now, path))
}

// split keeps the files on which an agent's change bears, and passes the others on to a newer handover.
// left is the tree as the agent left it, and edited are the files that a person has changed since, sorted.
func (h Handover) split(v View, left baseline.Moment, edited []string) (kept Handover, passedOn baseline.Moment) {
	isEdited := func(path string) bool {
		_, found := slices.BinarySearch(edited, path)
		return found
	}
	agentChanged := func(path string) bool { return v.differ(h.Tree, left, path) && v.differ(h.Tree, v.Now, path) }
	// Data and helpers may bear on any test.
	bearsOnAll := slices.ContainsFunc(v.changedBetween(h.Tree, left), func(path string) bool {
		existed := v.At(h.Tree, path).Sum != ""
		return existed && !isEdited(path) && !v.HoldsTests(path) && v.Protected(path)
	})
	kept = Handover{Tree: h.Tree, OnlyAdds: h.OnlyAdds}
	for _, f := range h.Files {
		switch {
		case isEdited(f.Path) && !v.isWritten(f.Path): // the person has withdrawn it
		case agentChanged(f.Path) || bearsOnAll || h.OnlyAdds:
			kept.Files = append(kept.Files, f)
		default:
			passedOn = append(passedOn, f)
		}
	}
	for _, path := range edited {
		if len(kept.Files) > 0 && !v.HoldsTests(path) {
			kept = kept.giveUp(v.At(v.Now, path))
		}
	}
	return kept, passedOn
}

// tidy drops what has nothing left to protect, and joins the oldest handovers where there are too many.
func (s State) tidy() State {
	s.Handovers = slices.DeleteFunc(slices.Clone(s.Handovers), func(h Handover) bool { return len(h.Files) == 0 })
	for len(s.Handovers) > mostHandovers {
		for _, f := range s.Handovers[0].Files {
			s.Handovers[1].Files = s.Handovers[1].Files.With(f)
		}
		s.Handovers = s.Handovers[1:]
	}
	s.Requests = slices.DeleteFunc(slices.Clone(s.Requests), func(r Request) bool { return !s.Owns(r.File) })
	s.Failures = slices.DeleteFunc(slices.Clone(s.Failures), func(f Failure) bool {
		return len(f.Tests) == 0 || len(f.Tree) == 0
	})
	return s
}

// Begin is Follow for an agent that starts now. It also forgets failures of tests that the person has rewritten.
func (s State) Begin(v View) (_ State, handed bool) {
	s.Failures = slices.DeleteFunc(slices.Clone(s.Failures), func(f Failure) bool {
		return !f.AgentEdited && f.isEdited(v)
	})
	return s.Follow(v)
}

// Add hands over the tests that a person wrote although the agent had not rested, as after an interruption.
func (s State) Add(v View, byPerson func(path string) bool) (_ State, handed bool) {
	added := Handover{Tree: v.Now, OnlyAdds: true}
	for _, now := range v.Now {
		before := s.lastKnown(v, now.Path)
		if v.isWritten(now.Path) && before.Sum != now.Sum && byPerson(now.Path) && v.Protected(now.Path) {
			added.Files = append(added.Files, before)
		}
	}
	if len(added.Files) == 0 {
		return s, false
	}
	s.Handovers = append(slices.Clone(s.Handovers), added)
	return s.tidy(), true
}

// lastKnown returns a file as it was last handed over, or else as an agent last left it.
func (s State) lastKnown(v View, path string) baseline.Delta {
	for _, h := range slices.Backward(s.Handovers) {
		if h.Owns(path) {
			return v.At(h.Tree, path)
		}
	}
	return v.At(s.Left, path)
}

// Rest notes the tree that an agent leaves.
func (s State) Rest(v View) State {
	s.Left = v.Now
	s.Failures = slices.Clone(s.Failures)
	for i, f := range s.Failures {
		s.Failures[i].AgentEdited = f.isEdited(v)
	}
	return s
}

// Settle accepts the tree as it is, on a person's word. What is left of their files stays protected.
func (s State) Settle(v View) State {
	settled := Handover{Tree: v.Now}
	for _, h := range slices.Backward(s.Handovers) {
		for _, f := range h.Files {
			if v.isWritten(f.Path) {
				settled.Files = settled.Files.With(f)
			}
		}
	}
	return State{Left: v.Now, Handovers: []Handover{settled}, Requests: s.Requests}.tidy()
}

// How the baseline has moved since a state was sealed.
type movement int

const (
	stayed   movement = iota
	appeared          // there was none before
	advanced
	merged // it took in the work
)

// hasLanded reports whether the tree is the baseline's, and that has some of the work which an agent left.
func (s State) hasLanded(v View) bool {
	return len(v.Now) == 0 && slices.ContainsFunc(s.Left, func(d baseline.Delta) bool {
		return d.Sum == v.Baseline(d.Path)
	})
}

// rebase carries a state over to the present baseline. Where that has another version of a file, its own counts.
func (s State) rebase(v View, how movement) State {
	if how == stayed {
		return s
	}
	carry := func(m baseline.Moment) baseline.Moment {
		var kept baseline.Moment
		for _, delta := range m {
			over := v.Baseline(delta.Path)
			if delta.Sum != over && (delta.Over == over || how == appeared) {
				delta.Over = over
				kept = append(kept, delta)
			}
		}
		return kept
	}
	isAsBaseline := func(delta baseline.Delta) bool { return !v.differ(nil, v.Now, delta.Path) }
	s.Handovers = slices.Clone(s.Handovers)
	for i, h := range s.Handovers {
		tree := carry(h.Tree)
		s.Handovers[i] = Handover{Tree: tree, OnlyAdds: h.OnlyAdds, Files: h.Files.Without(func(f baseline.Delta) bool {
			return !v.differ(nil, tree, f.Path) || how == merged && isAsBaseline(f)
		})}
	}
	s.Dormant = slices.Clone(s.Dormant)
	for i, d := range s.Dormant {
		s.Dormant[i].Handover.Tree = carry(d.Handover.Tree)
	}
	s.Dormant = slices.DeleteFunc(s.Dormant, func(d Dormant) bool { return !v.differ(nil, d.Handover.Tree, d.Left.Path) })
	s.Failures = slices.Clone(s.Failures)
	for i, f := range s.Failures {
		s.Failures[i].Tree = carry(f.Tree).Without(isAsBaseline)
	}
	return s.tidy()
}

// moments lists all whose content may be read.
func (s State) moments() []baseline.Moment {
	all := []baseline.Moment{s.Left}
	for _, h := range s.Handovers {
		all = append(all, h.Tree, h.Files)
	}
	for _, d := range s.Dormant {
		all = append(all, d.Handover.Tree, d.Handover.Files, baseline.Moment{d.Left})
	}
	for _, f := range s.Failures {
		all = append(all, f.Tree)
	}
	return all
}
