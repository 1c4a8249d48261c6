// Package evidence is the sealed record of a verifier's run, and the index
// that finds the record which speaks for a tree.
package evidence

import (
	"slices"
	"time"

	"proctor/internal/ledger"
)

// The types of an evidence entry: for a run on the tree, and for one on a changed copy.
const (
	Type      = "verifier.run"
	TypeTrial = "verifier.trial"
)

// Statuses. Only OK is a pass.
const (
	OK      = "ok"
	Error   = "error"
	Skipped = "skipped"
)

// Reasons why a run is not OK.
const (
	SpawnFailed      = "spawn-failed"
	SetupFailed      = "setup-failed"
	NeedsFailed      = "needs-failed"
	Timeout          = "timeout"
	Signal           = "signal"
	Interrupted      = "interrupted" // proctor was, which says nothing of the code
	CommandFailed    = "command-failed"
	ReportMissing    = "report-missing"
	ParseFailed      = "parse-failed"
	NoMatch          = "extractor-no-match"
	NoCandidates     = "no-candidates"
	NoTests          = "no-tests"
	Contradiction    = "contradicts-exit-code"
	Mutated          = "workspace-mutated-during-run"
	Unreadable       = "unreadable-file"
	NotApplicable    = "not-applicable"
	ConfigError      = "config-error"
	AuditFailed      = "audit-failed"
	AuditUnfinished  = "audit-inconclusive"
	ReviewFailed     = "review-failed"
	ReviewUnfinished = "review-inconclusive"
)

// A Scope is the attempt at a phase in which a run was made. It is zero, but
// for the worktree, under the standing gate.
type Scope struct {
	Worktree string `json:"worktree,omitempty"`
	Cycle    int    `json:"cycle,omitempty"`
	Phase    string `json:"phase,omitempty"`
	Attempt  int    `json:"attempt,omitempty"`
}

// Evidence is what proctor saw when it ran a verifier.
type Evidence struct {
	ID       ledger.Hash `json:"id,omitempty"` // the entry's hash; not in the sealed body
	Verifier string      `json:"verifier"`
	Scope
	Status   string             `json:"status"`
	Error    *Problem           `json:"error"`
	Value    *float64           `json:"value"`
	Metrics  map[string]float64 `json:"metrics,omitempty"`
	Failed   []string           `json:"failed,omitempty"` // the first few tests, findings or cases
	Warnings []string           `json:"warnings,omitempty"`

	Definition  ledger.Hash `json:"definition_sha256"`
	Tree        ledger.Hash `json:"workspace_hash,omitempty"` // also names the manifest's blob
	Files       int         `json:"candidates_examined"`
	Enumeration string      `json:"enumeration,omitempty"`
	Sight
	Rewrote []string `json:"rewrote,omitempty"` // watched files that were written in the verifiers' copy
	Altered []string `json:"altered,omitempty"` // those of them that were left with other content

	Command      []string    `json:"command,omitempty"`
	Executable   *Executable `json:"executable,omitempty"`
	PassedEnv    []string    `json:"passed_env,omitempty"` // names only
	RefusedHosts []string    `json:"refused_hosts,omitempty"`
	Stacks       []string    `json:"stacks,omitempty"`
	ExitCode     *int        `json:"exit_code"`
	Signal       string      `json:"signal,omitempty"`
	StartedAt    string      `json:"started_at"`
	DurationMS   int64       `json:"duration_ms"`
	ValidUntil   string      `json:"valid_until,omitempty"`

	Stdout   ledger.Hash `json:"stdout_sha256,omitempty"`
	Stderr   ledger.Hash `json:"stderr_sha256,omitempty"`
	SetupLog ledger.Hash `json:"setup_sha256,omitempty"`
	Reports  []Report    `json:"reports,omitempty"`
	AuditRun ledger.Hash `json:"audit_run,omitempty"` // the entry of the audit behind it
	Review   ledger.Hash `json:"review,omitempty"`    // the entry with the score and findings
	Method   string      `json:"method,omitempty"`    // model-assisted, for a review
	Tests    ledger.Hash `json:"tests_sha256,omitempty"`

	Trial    string `json:"trial,omitempty"` // the check that it serves, or "baseline"
	Baseline string `json:"baseline,omitempty"`
	Broken   string `json:"broken,omitempty"` // what went wrong outside any test
	Seen     Seen   `json:"-"`
}

// A Problem says why a run is not OK.
type Problem struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// An Executable is the program that a command's first word meant.
type Executable struct {
	Path   string      `json:"path"`
	SHA256 ledger.Hash `json:"sha256"`
}

// A Report names what was read: the hash is over its files' bytes, in order.
type Report struct {
	Kind   string      `json:"kind"`
	Source string      `json:"source"`
	Files  int         `json:"files"`
	SHA256 ledger.Hash `json:"sha256"`
}

// Fail records the first thing that went wrong.
func (e *Evidence) Fail(reason, message string) {
	if e.Error == nil {
		e.Status, e.Error = Error, &Problem{reason, message}
	}
}

// Interrupted reports whether proctor was stopped before the run could end.
func (e *Evidence) Interrupted() bool { return e.Error != nil && e.Error.Reason == Interrupted }

// ReachedTests reports whether the verifier's own work began and was let finish, so that the run speaks of the code.
func (e *Evidence) ReachedTests() bool {
	stoppedBefore := []string{SetupFailed, SpawnFailed, NeedsFailed, Interrupted, Unreadable, NoCandidates, NotApplicable}
	return e.Error == nil || !slices.Contains(stoppedBefore, e.Error.Reason)
}

// HasOutput reports whether any of the run's output is sealed.
func (e *Evidence) HasOutput() bool { return e.Stdout+e.Stderr+e.SetupLog != "" }

// ExpireBy shortens the evidence's life to end at t.
func (e *Evidence) ExpireBy(t time.Time) {
	if until := ledger.Timestamp(t); e.ValidUntil == "" || until < e.ValidUntil {
		e.ValidUntil = until
	}
}

// Record is the evidence as the ledger takes it.
func (e *Evidence) Record() ledger.Record {
	r := ledger.Record{Type: Type, Body: e, Blobs: []ledger.Hash{e.Tree, e.Stdout, e.Stderr, e.SetupLog, e.Inputs, e.Tests}}
	if e.Trial != "" {
		r.Type = TypeTrial
	}
	return r
}

// Read returns the evidence that an entry holds.
func Read(l *ledger.Ledger, ref ledger.Ref) (*Evidence, error) {
	entry, err := l.Get(ref)
	if err != nil {
		return nil, err
	}
	e := &Evidence{ID: ref.Hash}
	return e, entry.Decode(e)
}

// remembered is how many trees a verifier's evidence is found for. It keeps
// the index small; an older tree is simply verified again.
const remembered = 32

// A Run is the index's note of the newest evidence for one definition and tree.
type Run struct {
	Definition ledger.Hash `json:"definition"`
	Tree       ledger.Hash `json:"tree"`
	Inputs     ledger.Hash `json:"inputs,omitempty"` // those besides the tree that it read
	Ref        ledger.Ref  `json:"ref"`
	Green      int         `json:"green"` // counts of all runs on this tree
	Red        int         `json:"red"`
}

// An Index holds each worktree's and verifier's runs, oldest first.
type Index map[string][]Run

// Runs is the fold that builds the Index.
var Runs = ledger.Fold[Index]{Name: "evidence", Version: 3, Types: []string{Type}, Apply: (*Index).apply}

func key(worktree, verifier string) string { return verifier + "/" + worktree }

func (ix *Index) apply(entry ledger.Entry) error {
	var e Evidence
	if err := entry.Decode(&e); err != nil {
		return err
	}
	if *ix == nil {
		*ix = Index{}
	}
	runs := (*ix)[key(e.Worktree, e.Verifier)]
	run := Run{Definition: e.Definition, Tree: e.Tree}
	if i := find(runs, e.Definition, e.Tree); i >= 0 {
		run, runs = runs[i], slices.Delete(slices.Clone(runs), i, i+1)
	}
	if run.Inputs != e.InputsRead && e.ReachedTests() {
		run.Inputs, run.Green, run.Red = e.InputsRead, 0, 0 // another .env may well give another result
	}
	run.Ref = entry.Ref
	if e.Status == OK {
		run.Green++
	} else if e.Status == Error && e.ReachedTests() {
		run.Red++
	}
	(*ix)[key(e.Worktree, e.Verifier)] = append(runs[max(0, len(runs)-remembered+1):], run)
	return nil
}

func find(runs []Run, definition, tree ledger.Hash) int {
	return slices.IndexFunc(runs, func(r Run) bool { return r.Definition == definition && r.Tree == tree })
}

// Find returns the run on this definition and tree; failing that, the
// verifier's newest run, to explain what changed; failing that, nil.
func (ix Index) Find(worktree, verifier string, definition, tree ledger.Hash) *Run {
	runs := ix[key(worktree, verifier)]
	if i := find(runs, definition, tree); i >= 0 {
		return &runs[i]
	} else if len(runs) > 0 {
		return &runs[len(runs)-1]
	}
	return nil
}
