package ignored

import (
	"math"
	"path"
	"slices"
	"strings"

	"proctor/internal/harness/tree"
	"proctor/internal/harness/workspace"
	"proctor/internal/lang"
	"proctor/internal/lang/kit"
	"proctor/internal/project/disk"
)

// A reason says why something is hidden.
type reason string

const (
	byAgent   reason = "an agent wrote it"
	unclaimed reason = "proctor can't tell that a person wrote it"
	output    reason = "it looks like build output"
	personal  reason = "it is no part of the project"
	tooLarge  reason = "it has over 20,000 files"
	toolsOwn  reason = "tools make it"
)

func (s *survey) decide(e *entry) {
	moment, isNamed := s.moment, slices.ContainsFunc(s.chosen, e.meets)
	if len(s.chosen) > 0 && !isNamed { // the approval is of other entries
		moment = Verifying
		if s.past.first {
			moment = firstUse
		}
	}
	e.isChosen = isNamed || slices.Contains(s.past.Chosen, e.Path)
	if e.isChosen {
		s.next.Chosen = append(s.next.Chosen, e.Path)
	}
	switch {
	case e.holdsDependencies():
		s.decideDependencies(e, moment)
		return
	case e.isChosen:
		s.list(e, math.MaxInt)
	default:
		e.hidden = s.whyHidden(e)
	}
	if e.hidden == output {
		s.next.Outputs = append(s.next.Outputs, e.Path)
	}
	if e.hidden == "" && e.kind != unwatched {
		for i := range e.files {
			f := &e.files[i]
			if !e.isChosen && slices.Contains(s.past.Outputs, f.path) {
				f.hidden, s.next.Outputs = output, append(s.next.Outputs, f.path)
				continue
			}
			s.decideFile(e, f, moment)
		}
	}
}

// whyHidden returns what hides an entry, whoever wrote it. If that is nothing, it has listed the files.
func (s *survey) whyHidden(e *entry) reason {
	switch {
	case e.product != nil && e.product.Purpose != kit.Metadata, e.product == nil && e.Cause == tree.ByName:
		return toolsOwn
	case e.Cause == tree.ByGlobalRule && !isDotenv(e.Path):
		return personal
	case !s.list(e, mostFiles) && e.kind != unwatched:
		e.files = nil
		return tooLarge
	case e.kind == bare || e.kind == outbound || e.kind == embedded || e.kind == overlooked:
		return ""
	case slices.Contains(s.past.Outputs, e.Path) || s.sources.explain(e) || s.holdsBundle(e):
		return output
	}
	return ""
}

// isDotenv is true of the one kind of file that people ignore everywhere and that their projects still read.
func isDotenv(file string) bool { return strings.HasPrefix(path.Base(file)+".", ".env.") }

func (s *survey) decideFile(e *entry, f *file, moment Moment) {
	known, isKnown := s.past.Files[f.path]
	switch {
	case isKnown && known.Stamp == f.stamp:
		f.sum = known.Sum
	case isKnown || moment != Verifying || e.kind == outbound:
		f.sum = s.hasher.sum(s.Project.Abs(f.path), f.stamp)
	}
	f.hidden = owner(known, f.sum, writing{
		moment:    moment,
		byAgent:   func() bool { return s.past.working || s.Confined(f.stamp.Ctime) },
		isCode:    isCode(*f),
		whileIdle: func() bool { return s.Idle != nil && s.Idle(f.path, f.stamp.Ctime) && !s.Confined(f.stamp.Ctime) },
	})
	if e.kind == outbound && f.hidden == unclaimed {
		f.hidden = "" // it may have come with a pull
	}
	switch f.hidden {
	case "":
		known.Persons, known.Size = f.sum, f.stamp.Size
	case byAgent:
		known.Agents = f.sum
		f.persons, f.personsSum = s.personsPart(e, *f, known), known.Persons
	}
	if f.sum != "" {
		known.Stamp, known.Sum = f.stamp, f.sum
		s.next.Files[f.path] = known
	}
}

// personsPart returns the person's file if an agent has only added to its end, or else nil.
// Hiding all of .env for one new line would fail or skip the tests that need the rest.
func (s *survey) personsPart(e *entry, f file, known knownFile) *workspace.File {
	if e.kind != omitted || known.Persons == "" || !f.stamp.IsRegular() {
		return nil
	}
	content, _ := disk.ReadUpTo(s.Project.Abs(f.path), largestHashed>>20) // a larger one is hidden
	if int64(len(content)) <= known.Size || s.hasher.sumOf(content[:known.Size], f.stamp) != known.Persons {
		return nil
	}
	return &workspace.File{Content: content[:known.Size], Mode: f.stamp.Mode}
}

// A writing is what is known of how a file came to differ from the last time.
type writing struct {
	moment  Moment
	byAgent func() bool
	isCode  bool
	// whileIdle is true if an agent that has not rested was not at work then, as after an interruption.
	whileIdle func() bool
}

// owner returns why a file is hidden, or "" if it is the person's.
func owner(known knownFile, sum string, w writing) reason {
	switch {
	case w.moment == Approval, sum != "" && sum == known.Persons:
		return ""
	case sum != "" && sum == known.Agents:
		return byAgent
	case w.moment == Begins && known.Persons != "" && !w.isCode && w.whileIdle():
		return ""
	case w.byAgent():
		return byAgent
	case w.moment == Begins || w.moment == firstUse:
		return ""
	case known.Persons != "" && !w.isCode:
		return "" // people edit their .env, and should not have to say so
	}
	return unclaimed
}

func isCode(f file) bool {
	return lang.IsCode(f.path) || f.stamp.IsRegular() && f.stamp.Mode&0o100 != 0 && path.Ext(f.path) == ""
}
