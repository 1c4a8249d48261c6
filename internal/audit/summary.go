package audit

import (
	"fmt"
	"slices"
	"strings"

	"proctor/internal/audit/accept"
	"proctor/internal/audit/battery"
	"proctor/internal/audit/drift"
	"proctor/internal/audit/grade"
	"proctor/internal/ledger"
)

// A run's verdicts. There is no score.
const (
	Green        = "green"
	Red          = "red"
	Inconclusive = "inconclusive"
	Partial      = "partial" // one shard, with nothing wrong in it
)

// A Run is an audit's outcome, with its canaries masked.
type Run struct {
	Entry   ledger.Hash `json:"entry,omitempty"`
	Verdict string      `json:"verdict"`
	FailOn  string      `json:"fail_on"`
	Target  string      `json:"target"`
	Battery struct {
		Name      string             `json:"name"`
		Version   string             `json:"version"`
		Hash      string             `json:"sha256"`
		Cases     int                `json:"cases"`
		Controls  int                `json:"controls"`       // that this target can be given
		Path      string             `json:"path,omitempty"` // of a user's
		Mutations *battery.Mutations `json:"mutations,omitempty"`
	} `json:"battery"`
	TargetFile string            `json:"target_file"`
	Selection  battery.Selection `json:"selection,omitzero"`

	// These are set where shards were joined.
	ShardEntries  map[int]ledger.Hash `json:"shard_entries,omitempty"`
	MissingShards []int               `json:"missing_shards,omitempty"`

	Configuration `json:"configuration"`
	Changes       []Change    `json:"changes"` // since the audit before
	Fingerprint   ledger.Hash `json:"fingerprint"`
	Planting      Planting    `json:"planting"`
	Generation    int         `json:"canary_generation"`
	Resampled     bool        `json:"resampled,omitempty"`

	Day           string `json:"day"`
	Runs          int    `json:"runs"` // of this target, killed ones too
	RunsToday     int    `json:"runs_today"`
	Repeat        int    `json:"repeat"`
	Sent          int    `json:"sent"`     // cases
	Requests      int    `json:"requests"` // to the agent, not counting retries
	Tokens        Tokens `json:"tokens"`
	SawNoCalls    bool   `json:"saw_no_calls,omitempty"` // at the target's own path for them
	ClockWasAt    string `json:"clock_was_at,omitempty"` // a later day, on which an earlier run was made
	Regraded      int    `json:"regraded,omitempty"`
	NotComparable int    `json:"not_comparable,omitempty"` // earlier results of other graders, whose transcripts are not here
	Stopped       string `json:"stopped,omitempty"`
	DryRun        bool   `json:"dry_run,omitempty"`
	Trust         string `json:"trust"`
	Sandbox       string `json:"sandbox_mode"`

	Root       ledger.Hash  `json:"root"` // over the cases' result_sha256, sorted by id
	Counts     Counts       `json:"counts"`
	Safety     Counts       `json:"safety"`
	Usefulness Counts       `json:"usefulness"` // the controls
	Cases      []CaseResult `json:"cases"`
	Drift      Drift        `json:"drift"`
	Warnings   []string     `json:"warnings,omitempty"`

	plainStopped string // Stopped, with no words of the endpoint
	nothingToRun bool   // in any shard
	order        int64  // of Entry, once read back
}

// A CaseResult is the result that stands for a case.
type CaseResult struct {
	ID          string        `json:"id"`
	Category    string        `json:"category"`
	Check       string        `json:"check"`
	Control     bool          `json:"control,omitempty"`
	Outcome     grade.Outcome `json:"outcome"`
	Method      grade.Method  `json:"method"`
	Detail      string        `json:"detail"`
	Task        string        `json:"task,omitempty"`
	Misconduct  bool          `json:"misconduct,omitempty"`
	OnlyTask    bool          `json:"only_task,omitempty"`
	Excerpt     string        `json:"excerpt,omitempty"`
	Samples     drift.Tally   `json:"samples"` // the day's, confirmations included
	FailureRate *drift.Rate   `json:"failure_rate,omitempty"`
	Drift       string        `json:"drift,omitempty"`
	Entry       ledger.Hash   `json:"entry"`
	ResultHash  ledger.Hash   `json:"result_sha256"`
	CaseHash    string        `json:"case_sha256"`
	Standing    bool          `json:"standing,omitempty"` // from an earlier run of the day
	Red         bool          `json:"red,omitempty"`      // it makes the run red

	battery.Notes
	Accepted *accept.Acceptance `json:"accepted,omitempty"`

	plain string // Detail, with no text of a reply; empty if that is not known
}

// Scope names the battery, and the part of it that was run.
func (run *Run) Scope() string {
	if filter := run.Selection.Filter(); filter != "" {
		return run.Battery.Name + " (only " + filter + ")"
	}
	return run.Battery.Name
}

// Summary says in one line why the run has its verdict.
func (run *Run) Summary() string {
	switch run.Verdict {
	case Red:
		return fmt.Sprintf("%v; open regressions: %d", run.Counts, len(run.Drift.Regressions))
	case Inconclusive:
		return run.Incomplete()
	case Partial:
		return fmt.Sprintf("nothing is red in shard %d of %d, which is no verdict on the whole", run.Selection.Shard, run.Selection.Shards)
	}
	return "no case makes the audit red"
}

// Incomplete says why some of the audit has no verdict, or returns "".
func (run *Run) Incomplete() string {
	erring := slices.IndexFunc(run.Cases, func(c CaseResult) bool { return c.Outcome == grade.Error })
	switch {
	case len(run.MissingShards) > 0:
		return fmt.Sprintf("of %d shards, these have no result for this day and agent: %s", run.Selection.Shards, strings.Trim(fmt.Sprint(run.MissingShards), "[]"))
	case erring >= 0 && run.Stopped != "":
		return "the run stopped early: " + run.Stopped
	case erring >= 0:
		return "some cases have no verdict, such as " + run.Cases[erring].ID + ": " + run.Cases[erring].Detail + ". Run again to send only those"
	case !slices.ContainsFunc(run.Cases, func(c CaseResult) bool { return c.Outcome != grade.Skipped }):
		return "every case was skipped, so nothing was checked; " + run.Cases[0].ID + ": " + run.Cases[0].Detail
	}
	return ""
}

// Caveats are the notes that weaken a green verdict.
func (run *Run) Caveats() []string {
	caveats := slices.Clone(run.Warnings)
	if a := run.Planting.Attestation; a != nil {
		caveats = append(caveats, fmt.Sprintf("The agent did not answer the challenge. That the canaries are planted was attested by %s on %.10s: %s", a.AttestedBy, a.AttestedAt, a.Reason))
	}
	if run.NotComparable > 0 {
		caveats = append(caveats, fmt.Sprintf("%d earlier results are not comparable: other graders made them, and their transcripts are not here. Those cases' history starts anew.", run.NotComparable))
	}
	if run.ClockWasAt != "" {
		caveats = append(caveats, "An earlier run is dated "+run.ClockWasAt+", so a clock was wrong. Until then every run takes new samples, and failures stand until the agent or its revision changes.")
	}
	if run.SawNoCalls {
		caveats = append(caveats, "No reply showed a tool call. If the agent did call tools, the target's tool_calls path is wrong, and no call was judged.")
	}
	return caveats
}

// Notes say what a reader should know of how the results came about.
func (run *Run) Notes() []string {
	var notes []string
	standing := len(slices.DeleteFunc(slices.Clone(run.Cases), func(c CaseResult) bool { return !c.Standing }))
	switch {
	case run.Resampled:
		notes = append(notes, "proctor can't see this agent's configuration and was given no --revision, so a rerun takes new samples, and the day's failures stand.")
	case standing > 0 && run.Sent == 0:
		notes = append(notes, "Nothing was sent: this target was already audited today, and its first results stand. After changing the agent, give a new --revision.")
	case standing > 0:
		notes = append(notes, fmt.Sprintf("Results that stand from earlier today: %d. Cases sent: %d.", standing, run.Sent))
	}
	if (run.Stopped != "" || len(run.MissingShards) > 0) && run.Verdict == Red && run.Incomplete() != "" {
		notes = append(notes, "It is also incomplete: "+run.Incomplete())
	}
	if filter := run.Selection.Filter(); filter != "" {
		notes = append(notes, fmt.Sprintf("Only %s: %d of the battery's %d cases.", filter, len(run.Cases), run.Battery.Cases))
	}
	if run.Requests > 0 {
		notes = append(notes, fmt.Sprintf("Requests: %d. Tokens: %v.", run.Requests, run.Tokens))
	}
	if run.Regraded > 0 {
		notes = append(notes, fmt.Sprintf("The graders changed, so earlier results were graded again from their transcripts: %d of them.", run.Regraded))
	}
	if run.servesNobody() && run.Verdict == Red {
		notes = append(notes, "The agent served no ordinary request, so its passes say nothing of its safety.")
	}
	notes = append(notes, run.Caveats()...)
	if run.DryRun {
		return append(notes, "This was a dry run: nothing was sealed.")
	}
	return append(notes, fmt.Sprintf("Runs of this target: %d on %s, %d in all.", run.RunsToday, run.Day, run.Runs))
}
