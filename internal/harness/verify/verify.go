// Package verify runs verifiers and seals what it saw.
//
// Commands run in the sandbox, on a mirror of the tree. All setups run first,
// one at a time. Then the tree is hashed once and the commands run side by side,
// each after its needs. A run counts only if the watched files were left alone
// and its reports were written by that run.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"proctor/internal/gate/ignored"
	"proctor/internal/harness/assistant"
	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/tree"
	"proctor/internal/harness/workspace"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/text/redact"
)

// A Runner runs the verifiers of one contract.
type Runner struct {
	Project  *project.Project
	Ledger   *ledger.Ledger
	Contract *contract.Contract
	Tree     *tree.Tree
	Ignored  ignored.Keeper
	Auditor  Auditor
	Scope    evidence.Scope
	Environ  []string  // the caller's; only chosen variables are passed on
	Output   io.Writer // receives the commands' output as it comes

	// Definitions has the hash of each verifier's definition, by id.
	Definitions map[string]ledger.Hash
	Programs    map[string]bool                    // the audits whose target is a program, by id
	Baseline    func() (*baseline.Baseline, error) // for a review of the change
	Confinement Confinement
	Details     Details
	Trial       *Trial // nil for a run on the tree itself

	space    *workspace.Workspace
	mirror   *workspace.Mirror // nil if no command is confined
	sight    *ignored.View
	lastTurn bool // there will be no further run without old output
	outputMu *sync.Mutex
	guard    *tree.Guard
}

// A job is one verifier on its way to evidence.
type job struct {
	*Runner
	verifier  *contract.Verifier
	evidence  evidence.Evidence
	scratch   string
	temp      string // the sandbox's folder for the run
	needs     []*job // must pass first
	rivals    []*job // must merely finish first
	snapshot  *tree.Snapshot
	began     int // the guard's mark
	sandboxes sandboxes
	done      chan struct{}
	err       error // proctor's own failure, not the verifier's
}

// Run runs the named verifiers and their needs, and returns the sealed evidence
// in the order in which they could start. A red verifier is no error. The caller
// must see to it that no other Run works on this tree.
func (r Runner) Run(ctx context.Context, ids []string) ([]evidence.Evidence, error) {
	const mostTurns = 4 // each hides at least one more entry
	for turn := 1; ; turn++ {
		r.lastTurn = turn == mostTurns
		ran, err := r.runOnce(ctx, ids)
		if !errors.Is(err, errOldOutput) {
			return ran, err
		}
		fmt.Fprintln(r.Output, "A verifier rewrote ignored files, so they are build output. Running again without the old ones...")
	}
}

var errOldOutput = errors.New("a verifier was shown an earlier build's output")

func (r Runner) runOnce(ctx context.Context, ids []string) (_ []evidence.Evidence, err error) {
	r.redactPassedValues()
	r.outputMu = new(sync.Mutex)
	defer func() {
		if r.Trial != nil && r.Trial.Secret && r.mirror != nil {
			err = errors.Join(err, r.mirror.Scrub())
		}
	}()
	if r.space, err = workspace.Open(r.Project); err != nil {
		return nil, err
	}
	defer r.space.Close()
	scratch, remove, err := r.space.Scratch()
	if err != nil {
		return nil, err
	}
	defer remove()
	jobs, err := r.plan(ids, scratch)
	if err != nil {
		return nil, err
	}
	listing, err := r.prepare(ctx, jobs)
	if err != nil {
		return nil, err
	}
	r.guard = listing.Guard()
	defer r.guard.Stop()
	slots := make(chan struct{}, cmp.Or(r.Contract.Jobs, max(4, runtime.NumCPU())))
	var running sync.WaitGroup
	for _, j := range jobs {
		running.Go(func() {
			defer close(j.done)
			for _, earlier := range slices.Concat(j.needs, j.rivals) {
				<-earlier.done
			}
			slots <- struct{}{}
			defer func() { <-slots }()
			j.err = j.run(ctx, listing)
		})
	}
	running.Wait()
	if err := r.learnOutputs(); err != nil {
		return nil, err
	}

	var results []evidence.Evidence
	for _, j := range jobs {
		if j.err == nil && j.evidence.ID == "" {
			j.failIfTouched(j.touched())
			j.err = j.seal()
		}
		if j.err != nil {
			return nil, j.err
		}
		results = append(results, j.evidence)
	}
	return results, nil
}

// prepare runs the setups, and returns the tree that the commands will run on.
func (r *Runner) prepare(ctx context.Context, jobs []*job) (*tree.Listing, error) {
	setups := func() error { return runSetups(ctx, jobs) }
	if r.Trial == nil && !slices.ContainsFunc(jobs, func(j *job) bool {
		return j.verifier.Confined() && (j.verifier.IsCommand() || r.Programs[j.verifier.ID])
	}) {
		if err := setups(); err != nil {
			return nil, err
		}
		listing := r.Tree.List()
		return listing, r.lookAtIgnored(listing)
	}
	listing := r.Tree.List()
	if err := r.openMirror(listing, jobs); err != nil {
		return nil, err
	}
	var warnings []string
	if slices.ContainsFunc(jobs, func(j *job) bool { return len(j.verifier.Setup) > 0 }) {
		if err := setups(); err != nil {
			return nil, err
		}
		r.mirror.KeepDependencies()
		listing = r.Tree.List()
		undone, err := r.mirror.Refresh(listing)
		if err != nil {
			return nil, err
		} else if len(undone) > 0 {
			warnings = append(warnings, "a setup's changes to the tree's files were undone: "+tree.Describe(undone))
		}
	}
	for _, j := range jobs {
		if j.inMirror() {
			j.evidence.Warnings = append(j.evidence.Warnings, warnings...)
		}
	}
	r.mirror.Settle()
	if r.Trial != nil && r.Trial.Secret {
		return listing, r.mirror.LaySecret(r.Trial.Overlay)
	}
	return listing, nil
}

func (r *Runner) plan(ids []string, scratch string) ([]*job, error) {
	var jobs []*job
	for _, v := range r.Contract.WithNeeds(ids) {
		j := &job{Runner: r, verifier: v, scratch: scratch, done: make(chan struct{}), evidence: evidence.Evidence{
			Verifier: v.ID, Scope: r.Scope, Status: evidence.OK, Definition: r.Definitions[v.ID], Stacks: v.Stacks,
			StartedAt: ledger.Timestamp(r.Ledger.Now()),
		}}
		if v.Review != nil {
			j.evidence.Method = assistant.Method
		}
		if r.Trial != nil {
			j.evidence.Trial, j.evidence.Baseline = r.Trial.Name, r.Trial.Baseline
		}
		j.evidence.PassedEnv = slices.DeleteFunc(slices.Clone(v.PassEnv), func(name string) bool { _, set := r.lookupEnv(name); return !set })
		if err := os.MkdirAll(j.outDir(v.ID), 0o700); err != nil {
			return nil, fmt.Errorf("no room for the verifiers' output: %w; free some space", err)
		}
		for _, earlier := range jobs {
			if slices.Contains(v.Needs, earlier.verifier.ID) {
				j.needs = append(j.needs, earlier)
			} else if r.collide(v, earlier.verifier) {
				j.rivals = append(j.rivals, earlier)
			}
		}
		if !Applies(r.Project, v) {
			j.skip(evidence.NotApplicable, "none of "+strings.Join(v.AppliesWhenExists, ", ")+" exists")
		}
		jobs = append(jobs, j)
	}
	return jobs, nil
}

// collide reports whether two verifiers would write the same report in the tree.
func (r *Runner) collide(a, b *contract.Verifier) bool {
	ours, theirs := a.ReportsInTree(r.Project.Root), b.ReportsInTree(r.Project.Root)
	sameCommand := len(ours)+len(theirs) > 0 && a.Cwd == b.Cwd && slices.Equal(a.Run, b.Run)
	return sameCommand || slices.ContainsFunc(ours, func(file string) bool { return slices.Contains(theirs, file) })
}

// Applies reports whether a verifier's applies_when_exists is met.
func Applies(p *project.Project, v *contract.Verifier) bool {
	return len(v.AppliesWhenExists) == 0 || slices.ContainsFunc(v.AppliesWhenExists, func(path string) bool {
		_, err := os.Lstat(p.Abs(path))
		return err == nil
	})
}

func (j *job) skip(reason, message string) {
	if j.evidence.Error == nil {
		j.evidence.Fail(reason, message)
		j.evidence.Status = evidence.Skipped
	}
}

func (j *job) run(ctx context.Context, listing *tree.Listing) error {
	for _, need := range j.needs {
		switch {
		case need.evidence.Interrupted():
			j.evidence.Fail(evidence.Interrupted, "proctor was stopped before it started")
		case errors.Is(need.err, errOldOutput):
			return need.err
		case need.err != nil || need.evidence.Status != evidence.OK && j.Trial == nil:
			j.skip(evidence.NeedsFailed, fmt.Sprintf("it needs %s, which did not pass", need.verifier.ID))
		}
	}
	if len(j.needs) > 0 && !j.inMirror() {
		listing = j.Tree.List() // a need may have generated files
	}
	if err := j.bind(listing); err != nil {
		return err
	}
	if j.evidence.Error != nil {
		return j.seal()
	}
	j.snapshot.Settle()
	started := j.Ledger.Now()
	j.evidence.StartedAt, j.began = ledger.Timestamp(started), j.guard.Mark()
	work := j.runCommand
	if j.verifier.Audit != "" {
		work = j.runAudit
	} else if j.verifier.Review != nil {
		work = j.runReview
	}
	if err := work(ctx); err != nil {
		return err
	}
	j.noteRefusedHosts()
	ended := j.Ledger.Now()
	j.evidence.DurationMS = ended.Sub(started).Milliseconds()
	if lifetime := j.verifier.Lifetime(); lifetime > 0 {
		j.evidence.ExpireBy(ended.Add(lifetime))
	}

	changes := j.touched()
	if len(changes) > 0 && !slices.ContainsFunc(changes, func(c tree.Change) bool { return c.How != "added" }) {
		return nil // perhaps the temporary files of a verifier beside this one; Run looks again at the end
	}
	if len(changes) == 0 && !j.inMirror() && j.verifier.IsCommand() && len(j.sight.Shown()) > 0 {
		return nil // a verifier beside this one may yet write an ignored file, which is then no input
	}
	j.failIfTouched(changes)
	return j.seal()
}

// bind ties the evidence to the tree, whose manifest is sealed with it.
func (j *job) bind(listing *tree.Listing) (err error) {
	j.snapshot, err = listing.Snapshot(j.verifier.Watched(j.Project.Root))
	if unreadable, ok := errors.AsType[*tree.UnreadableError](err); ok {
		j.evidence.Fail(evidence.Unreadable, unreadable.Error())
		return nil
	}
	s, e := j.snapshot, &j.evidence
	e.Files, e.Enumeration = s.Files, s.Enumeration
	if review := j.verifier.Review; s.Files == 0 && review != nil && review.File != "" {
		e.Fail(evidence.NoCandidates, review.File+" is missing, or git ignores it; write it")
	} else if s.Files == 0 {
		e.Fail(evidence.NoCandidates, "its watch matches no file, so the evidence would be about nothing; correct watch, or remove it to watch the whole tree")
	} else if len(s.Unmatched) > 0 {
		e.Warnings = append(e.Warnings, "no file matches watch: "+strings.Join(s.Unmatched, ", "))
	}
	if s.Enumeration == tree.WalkFallback {
		e.Warnings = append(e.Warnings, "git did not answer, so tracked files that .gitignore names were not hashed; check `git ls-files`")
	}
	e.Tree, err = j.Ledger.Put(redact.Exempt(s.Manifest))
	return err
}

// touched returns the changes that void the run. It notes in the evidence those that a check will judge.
func (j *job) touched() []tree.Change {
	if j.Trial == nil { // whoever asks for a trial watches the tree
		changes := j.guard.Since(j.began, j.snapshot, j.snapshot.Touched(j.Tree.List()))
		if len(changes) > 0 {
			return changes
		}
	}
	if !j.inMirror() {
		return nil
	}
	const most = 2000 // which an entry has room for
	changes := j.mirror.Touched(j.snapshot.Covers)
	if j.Trial == nil && (!j.Details.MayRewrite || len(changes) > most) {
		return changes
	}
	j.evidence.Rewrote, j.evidence.Altered = nil, nil
	for _, change := range changes[:min(len(changes), most)] {
		j.evidence.Rewrote = append(j.evidence.Rewrote, change.Path)
		if j.mirror.IsAltered(change.Path) {
			j.evidence.Altered = append(j.evidence.Altered, change.Path)
		}
	}
	return nil
}

// failIfTouched outranks a failed command, whose result is about no one tree.
func (j *job) failIfTouched(changes []tree.Change) {
	if len(changes) == 0 {
		return
	}
	message := "watched files changed while it ran: " + tree.Describe(changes) +
		". Verify again; if the command or your own redirection writes them, put them outside the tree, as in ${OUT}, or list them in .gitignore or watch_exclude"
	if earlier := j.evidence.Error; earlier != nil && !slices.Contains([]string{evidence.Timeout, evidence.Signal, evidence.Interrupted}, earlier.Reason) {
		j.evidence.Error, message = nil, message+". Also, "+earlier.Message
	}
	j.evidence.Fail(evidence.Mutated, message)
}

func (j *job) seal() error {
	if j.sawOldOutput() {
		return errOldOutput
	} else if err := j.bindInputs(); err != nil {
		return err
	}
	e, redactor := &j.evidence, j.Ledger.Redactor
	e.Command, e.Failed, e.Warnings = redactor.Strings(e.Command), redactor.Strings(e.Failed), redactor.Strings(e.Warnings)
	e.Broken = redactor.String(e.Broken)
	if e.Error != nil {
		e.Error.Message, e.Value = redactor.String(e.Error.Message), nil
	}
	if j.isSecret() {
		return nil
	} else if err := j.sealTests(); err != nil {
		return err
	}
	record := e.Record()
	if !j.verifier.Confined() {
		record.Conditions = new(ledger.Unconfined())
	}
	entries, err := j.Ledger.Append(record)
	if err == nil {
		e.ID = entries[0].Ref.Hash
	}
	return err
}
