package drive

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"proctor/internal/cost"
	"proctor/internal/harness"
	"proctor/internal/harness/boundary"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/journal"
	"proctor/internal/harness/versions"
	"proctor/internal/ledger"
	"proctor/internal/project"
)

const (
	typeStarted   = "run.started"
	typeResumed   = "run.resumed"
	typeAttempted = "run.attempted"
	typeJudged    = "run.judged"
	typeRestored  = "run.restored"
)

// Why a run ended. Only Green exits 0.
const (
	Green       = "green"
	Red         = "red"
	Blocked     = "blocked"
	Unchanged   = "unchanged"
	OverBudget  = "budget"
	NeedsPerson = "needs-person"
	Fault       = "fault"
	Interrupted = "interrupted"
	Failed      = "error" // proctor's own
)

// finished is how an attempt ends unless by Blocked, Fault, Interrupted or OverBudget.
const finished = "finished"

// Choices are the caller's, which go before the contract's and the boundary's.
type Choices struct {
	Agent  string `json:"agent,omitempty"`
	Client string `json:"client,omitempty"`
	boundary.Ladder
	Budget contract.Budget `json:"budget"`
}

func (c Choices) over(base Choices) Choices {
	if len(c.Models) == 0 {
		c.Models = base.Models
	}
	b := c.Budget
	return Choices{cmp.Or(c.Agent, base.Agent), cmp.Or(c.Client, base.Client), boundary.Ladder{Models: c.Models, StepUpAfter: cmp.Or(c.StepUpAfter, base.StepUpAfter)},
		contract.Budget{Attempts: cmp.Or(b.Attempts, base.Budget.Attempts), Time: cmp.Or(b.Time, base.Budget.Time), Tokens: cmp.Or(b.Tokens, base.Budget.Tokens), USD: cmp.Or(b.USD, base.Budget.USD)}}
}

// A Start is what a run was asked to do, and where.
type Start struct {
	Task   string `json:"task,omitempty"`
	Root   string `json:"root"`
	Branch string `json:"branch,omitempty"` // if it has a worktree of its own
	Choices
}

// A startBody has the task in a blob, which an export can leave out. Those of 0.1.0 have it in Start.
type startBody struct {
	heading
	Start
	Prompt ledger.Hash `json:"prompt"`

	// Excludes is a blob with the ignore rules that no commit has, before an agent could change them.
	Excludes ledger.Hash `json:"excludes,omitempty"`
}

// A Beginning is sealed before the agent starts.
type Beginning struct {
	Attempt int    `json:"attempt"`
	At      Place  `json:"at"`
	Agent   string `json:"agent"`
	Client  string `json:"client,omitempty"`
	Model   string `json:"model,omitempty"`
	Why     string `json:"model_reason"`

	Prompt ledger.Hash      `json:"prompt"`
	Before ledger.Hash      `json:"tree_before"`
	Commit project.ObjectID `json:"commit,omitempty"`
}

// A Place changes with every verdict on a phase.
type Place struct {
	evidence.Scope
	Retries int `json:"retries_used,omitempty"`
}

// A Result is what the agent did.
type Result struct {
	Outcome    string      `json:"outcome"`
	Exit       int         `json:"child_exit"`
	After      ledger.Hash `json:"tree_after"`
	Patch      ledger.Hash `json:"patch,omitempty"`
	Files      int         `json:"files_changed"`
	Output     ledger.Hash `json:"output"`
	Violations []string    `json:"violations,omitempty"` // the first few paths
	Usage      cost.Models `json:"usage"`

	// Files from before the run that it removed or replaced, and that git can't bring back.
	Kept      []string `json:"kept,omitempty"` // the first few
	KeptFiles int      `json:"kept_files,omitempty"`
	TooLarge  []string `json:"too_large,omitempty"` // to be sure of a copy; the first few
}

// A Verdict is the gate's, after an attempt or a person's act.
type Verdict struct {
	Phase      string       `json:"phase,omitempty"`
	Opened     bool         `json:"opened"`
	Waits      bool         `json:"waits,omitempty"`      // nothing failed that an agent could mend
	Idle       bool         `json:"idle,omitempty"`       // every check passed, but the run had changed nothing
	Overridden bool         `json:"overridden,omitempty"` // it ended a cycle in which a person forced a phase
	Summary    string       `json:"summary,omitempty"`
	Failures   string       `json:"failures,omitempty"`
	Gate       *gate.Result `json:"gate,omitempty"`

	Entry ledger.Hash `json:"entry,omitempty"` // not in the sealed body
}

func (v Verdict) isRed() bool { return !v.Opened && !v.Waits && !v.Idle }

// An Attempt is one start of an agent.
type Attempt struct {
	Beginning
	Result
	Verdict *Verdict `json:"verdict"`

	StartedAt string      `json:"started_at"`
	Entry     ledger.Hash `json:"entry,omitempty"` // of its result
}

// An End says why a run stopped.
type End struct {
	Green  bool   `json:"green"`
	Reason string `json:"reason"`
	Detail string `json:"detail"`
	Next   string `json:"next,omitempty"`

	Tree    ledger.Hash       `json:"workspace_hash,omitempty"`
	Changes []versions.Change `json:"changes"` // the first few, since the run began
	Files   int               `json:"files_changed"`

	// The agent's last words may repeat its prompt, so they lie in a blob, and join the Detail when it is read.
	LastWords ledger.Hash `json:"last_words,omitempty"`
	said      string
}

// A Run is a fold over its entries. It has no file of its own, so a crash can't leave one behind the trail.
type Run struct {
	ID string `json:"run"`
	Start
	End
	Attempts  []*Attempt `json:"attempts"`
	Verdicts  []*Verdict `json:"gates"`
	ElapsedMS int64      `json:"elapsed_ms"`
	ledger.Conditions
	Entry ledger.Hash `json:"entry"` // its newest

	worktree string
	prompt   ledger.Hash // the task
	excludes ledger.Hash
	// Since it was last started or resumed.
	reds, faults int
}

// heading opens every entry of a run.
type heading struct {
	Run       string `json:"run"`
	Worktree  string `json:"worktree,omitempty"`
	ElapsedMS int64  `json:"elapsed_ms"`
}

// BeganIn reports whether a checkout is the run's, wherever it has been moved.
func (r *Run) BeganIn(p *project.Project) bool { return r.worktree == p.Worktree() }

func (r *Run) last() *Attempt {
	if len(r.Attempts) == 0 {
		return nil
	}
	return r.Attempts[len(r.Attempts)-1]
}

func (r *Run) apply(e ledger.Entry) error {
	var h heading
	if err := e.Decode(&h); err != nil || e.Type == cost.Type {
		return err
	}
	r.ID, r.worktree, r.ElapsedMS, r.Entry = h.Run, h.Worktree, h.ElapsedMS, e.Ref.Hash
	switch e.Type {
	case typeStarted, typeResumed:
		var body startBody
		err := e.Decode(&body)
		r.excludes = cmp.Or(r.excludes, body.Excludes)
		body.Task, r.prompt = cmp.Or(body.Task, r.Task), body.Prompt
		r.Start, r.End, r.reds, r.faults = body.Start, End{Changes: []versions.Change{}}, 0, 0
		r.Conditions = ledger.Conditions{Trust: e.Trust, Sandbox: e.Sandbox, Gaps: append([]string{}, e.Gaps...)}
		return err
	case journal.TypeAttempt:
		r.Attempts = append(r.Attempts, &Attempt{StartedAt: e.Time})
		return e.Decode(&r.last().Beginning)
	case typeAttempted:
		err := e.Decode(&r.last().Result)
		if r.last().Entry, r.faults = e.Ref.Hash, r.faults+1; r.last().Outcome != Fault {
			r.faults = 0
		}
		return err
	case typeJudged:
		v := &Verdict{Entry: e.Ref.Hash}
		err := e.Decode(v)
		if r.Verdicts = append(r.Verdicts, v); v.isRed() {
			r.reds++
		}
		if a := r.last(); a != nil && a.Outcome == finished && (a.Verdict == nil || a.Verdict.Waits) {
			a.Verdict = v
		}
		return err
	case journal.TypeRunEnded:
		return e.Decode(&r.End)
	}
	return nil
}

// Usage is all the tokens that the run's agents used.
func (r *Run) Usage() cost.Models {
	sum := cost.Models{}
	for _, a := range r.Attempts {
		sum = sum.Plus(a.Usage)
	}
	return sum
}

// Unreported counts the attempts that did their work and reported no tokens.
func (r *Run) Unreported() (n int) {
	for _, a := range r.Attempts {
		if len(a.Usage) == 0 && (a.Outcome == finished || a.Outcome == Blocked || a.Files > 0) {
			n++
		}
	}
	return n
}

// Spend prices the run's tokens. An agent that reports none is not free.
func (r *Run) Spend(prices cost.Prices) cost.Spend {
	spend := prices.Of(r.Usage())
	if r.Unreported() > 0 || spend.Total() == 0 && len(r.Attempts) > 0 {
		spend.USD = nil
	}
	return spend
}

// Find returns the run whose id starts so. With none, it is the newest of a worktree or, from the main one, of any.
func Find(l *ledger.Ledger, id, worktree string) (*Run, error) {
	var runs []*Run
	byID := map[string]*Run{}
	err := l.Scan("run.", func(e ledger.Entry) error {
		var h heading
		if err := e.Decode(&h); err != nil {
			return err
		} else if byID[h.Run] == nil {
			byID[h.Run] = newRun()
			runs = append(runs, byID[h.Run])
		}
		return byID[h.Run].apply(e)
	})
	runs = slices.DeleteFunc(runs, func(r *Run) bool {
		return !strings.HasPrefix(r.ID, id) || id == "" && worktree != "" && r.worktree != worktree
	})
	switch {
	case err != nil:
		return nil, err
	case len(runs) == 0 && id == "":
		return nil, errors.New("there is no run here yet; start one with `proctor run TASK`")
	case len(runs) == 0 || len(runs) > 1 && id != "":
		return nil, fmt.Errorf("%d runs have an id that starts with %.40q; see `proctor ledger log --type run.started`", len(runs), id)
	}
	r := runs[len(runs)-1]
	task, _, err := l.Text(r.prompt)
	said, _, otherErr := l.Text(r.LastWords)
	r.Task, r.Detail = cmp.Or(task, r.Task), journal.WithLastWords(r.Detail, said)
	return r, cmp.Or(err, otherErr)
}

func newRun() *Run { return &Run{Attempts: []*Attempt{}, Verdicts: []*Verdict{}} }

// Grounds returns the run's entries, and the gate's own entries for its verdicts.
func (r *Run) Grounds(l *ledger.Ledger) (own map[ledger.Hash]bool, verdicts []ledger.Hash, err error) {
	own = map[ledger.Hash]bool{}
	var newest ledger.Hash // verdict, in the run's worktree
	err = l.Scan("", func(e ledger.Entry) error {
		var h heading
		_ = e.Decode(&h) // other entries have no run, or another kind of one
		if harness.ReadVerdict(e) != nil && h.Worktree == r.worktree {
			newest = e.Ref.Hash
		} else if h.Run == r.ID {
			if own[e.Ref.Hash] = true; e.Type == typeJudged && newest != "" {
				verdicts = append(verdicts, newest)
			}
		}
		return nil
	})
	return own, verdicts, err
}
