package verify

import (
	"slices"

	"proctor/internal/gate/ignored"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/measure"
	"proctor/internal/harness/tree"
	"proctor/internal/project/disk"
)

// mostNamed bounds the lists of ignored files in an entry.
const mostNamed = 100

// lookAtIgnored decides which of the files that git won't ship the verifiers get to see.
func (r *Runner) lookAtIgnored(listing *tree.Listing) (err error) {
	if r.Trial != nil {
		r.sight, err = r.Ignored.Look(listing)
	} else {
		r.sight, err = r.Ignored.Note(listing, ignored.Verifying)
	}
	return err
}

// learnOutputs notes the ignored entries that the run has rewritten, so that they are hidden from now on.
func (r *Runner) learnOutputs() error {
	if r.mirror == nil || r.Trial != nil {
		return nil
	}
	paths, _ := r.sight.Outputs(r.mirror)
	if len(paths) == 0 {
		return nil
	}
	_, err := r.Ignored.NoteOutputs(r.Tree.List(), paths)
	return err
}

// sawOldOutput reports whether the job may have read what an earlier build left in the project, which would say nothing of this tree.
func (j *job) sawOldOutput() bool {
	if !j.inMirror() || j.Trial != nil || j.lastTurn {
		return false
	}
	_, wasRead := j.sight.Outputs(j.mirror)
	return wasRead
}

// bindInputs ties the evidence to all that the run could see besides the tree.
func (j *job) bindInputs() error {
	e := &j.evidence
	if j.Trial != nil || j.snapshot == nil || !j.verifier.IsCommand() && !j.Programs[j.verifier.ID] {
		return nil
	}
	if !j.inMirror() {
		e.Ignored = j.sight.All()
		e.Ignored = e.Ignored[:min(len(e.Ignored), mostNamed)]
		return e.PutInputs(j.Ledger, j.sight.Inputs(inProject{j}, j.snapshot.Covers))
	}
	e.Ignored = j.sight.Shown()
	e.Ignored = e.Ignored[:min(len(e.Ignored), mostNamed)]
	skipped := slices.ContainsFunc(e.Seen.Tests, func(t measure.Test) bool { return t.Outcome == measure.Skipped })
	hidden := slices.DeleteFunc(j.sight.Hidden(), func(h ignored.Hidden) bool {
		mayBeMissed := h.Unshipped || skipped && !h.Routine
		return e.Status != evidence.Error && !mayBeMissed
	})
	e.Hidden, e.MoreHidden = hidden[:min(len(hidden), mostNamed)], max(0, len(hidden)-mostNamed)
	return e.PutInputs(j.Ledger, j.sight.Inputs(j.mirror, j.snapshot.Covers))
}

// inProject is a run with no mirror. What changed meanwhile is its output, or an editor's, and any other file may have been read.
type inProject struct{ *job }

func (p inProject) MayHaveBeenRead(file string) bool { return !p.WasRewritten(file) }

func (p inProject) WasRewritten(file string) bool {
	now, _ := disk.OwnStamp(p.Project.Abs(file))
	return now != p.sight.Stamp(file)
}
