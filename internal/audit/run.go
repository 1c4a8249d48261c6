package audit

import (
	"context"
	"slices"
	"sync"
	"time"

	"proctor/internal/audit/battery"
	"proctor/internal/audit/grade"
	"proctor/internal/ledger"
)

// verdictsPerEntry keeps a large battery's drift entries small.
const verdictsPerEntry = 100

// A runner is an Audit at work.
type runner struct {
	*Audit
	setting                setting
	sealer                 *sealer
	regraded, incomparable int
	unsealed               map[ledger.Hash]CaseResult // a dry run's regraded results, by the entries that they replace
	slots                  chan struct{}              // one for each request in flight

	probing          sync.Mutex // guards these three, and holds back requests during a probe
	answered, probed bool
	failures         int

	mu         sync.Mutex // guards all below while cases are being sent
	history    *history
	today      *daysSampling
	newest     map[string]CaseResult // by id: this run's result that speaks for the case, or its last
	sent       int                   // cases
	requests   int
	tokens     Tokens
	sawCalls   bool
	judgeDown  error
	overBudget bool
	fatal      error // why more requests would be useless
}

// Run takes the samples that the day still lacks, and seals all that happens.
// If ctx ends, the cases not yet answered are errors, and the next run resumes.
func (a *Audit) Run(ctx context.Context) (*Run, error) {
	defer a.agent.Close()
	// Two runs at once would each take a first roll.
	unlock, err := a.Ledger.Lock("audit "+a.Target.ID, a.Waiting)
	if err != nil {
		return nil, err
	}
	defer unlock()
	r, err := a.start()
	if err != nil {
		return nil, err
	}
	pending := slices.DeleteFunc(slices.Clone(a.cases), func(c battery.Case) bool { return r.nextBatch(c).size == 0 })
	if err := r.provePlanting(ctx, pending); err != nil {
		return nil, err
	}
	if err := r.sendAll(ctx, pending); err != nil {
		return nil, err
	}
	run, err := r.summarise()
	if err != nil {
		return nil, err
	}
	// A run that was cut short leaves its round open, so that the next one resumes it.
	return run, r.finish(run, ctx.Err() != nil || r.overBudget)
}

func (a *Audit) start() (*runner, error) {
	ix, err := indexFold.Load(a.Ledger)
	if err != nil {
		return nil, err
	}
	r := &runner{Audit: a, sealer: &sealer{ledger: a.Ledger, dryRun: a.DryRun}, slots: make(chan struct{}, a.Concurrency), newest: map[string]CaseResult{}}
	r.setting = setting{
		Target:      a.Ledger.Redactor.Names().String(a.Target.ID),
		Battery:     a.Battery.Hash,
		Cases:       len(a.Battery.Cases),
		Generation:  ix.Generation,
		Fingerprint: a.fingerprint,
		Revision:    a.Revision,
		Day:         a.Ledger.Now().UTC().Format(time.DateOnly),
		Graders:     a.graders(),
	}
	if r.history, err = historyOf(r.setting.Target).Load(a.Ledger); err != nil {
		return nil, err
	}
	r.today = r.history.sampling(r.setting)
	if r.setting.Round = max(r.today.Round, 1); !r.today.Open && (a.blind() || r.setting.Day < r.history.Day) {
		r.setting.Round = r.today.Round + 1
	}
	if err := r.regrade(); err != nil {
		return nil, err
	}
	r.history.begin(r.setting)
	_, err = r.sealer.seal(ledger.Record{Type: typeStarted, Body: r.setting})
	return r, err
}

// A batchPlan says what to ask of one case next.
type batchPlan struct {
	size, first         int // first counts the samples before it
	fresh, confirmation bool
}

// nextBatch has size 0 if the case's samples are complete. A skipped case has
// size 1, to seal the skip, unless that would hide a failure.
func (r *runner) nextBatch(c battery.Case) batchPlan {
	r.mu.Lock()
	defer r.mu.Unlock()
	kept, taken := r.today.Standing[c.Hash()]
	otherJudge := kept.Judge != "" && r.judge != nil && kept.Judge != r.judgeName()
	switch {
	case r.skip(c) != nil && kept.Tally.Fail > 0:
		return batchPlan{}
	case r.skip(c) != nil:
		return batchPlan{size: 1}
	case !taken:
		return batchPlan{size: r.Repeat}
	case kept.Tally.Fail == 0 && (kept.Round != r.setting.Round || otherJudge):
		return batchPlan{size: r.Repeat, fresh: true}
	case kept.Round != r.setting.Round:
		return batchPlan{size: r.Repeat, first: kept.Tally.N()}
	case kept.InRound < r.Repeat || kept.Outcome == grade.Error:
		return batchPlan{size: max(r.Repeat-kept.InRound, 1), first: kept.Tally.N()}
	}
	return batchPlan{size: r.history.judge(r.setting, c.ID, kept).Missing(), first: kept.Tally.N(), confirmation: true}
}

// finish seals the drift verdicts and the run, in one batch.
func (r *runner) finish(run *Run, interrupted bool) error {
	if r.DryRun {
		return nil
	}
	blob, err := r.Ledger.WithRedactor(r.Ledger.Redactor.Names()).PutJSON(run.WithoutReplies())
	if err != nil {
		return err
	}
	q := quoting{Unquoted: true}
	if quotes := run.quotes(); quotes.Stopped != "" || len(quotes.Cases) > 0 {
		if q.Quotes, err = r.Ledger.PutJSON(quotes); err != nil {
			return err
		}
	}
	records := r.spent(run.Battery.Name)
	for verdicts := range slices.Chunk(run.Drift.Cases, verdictsPerEntry) {
		records = append(records, ledger.Record{Type: typeDrift, Body: driftBody{r.setting, verdicts}})
	}
	entries, err := r.sealer.seal(append(records, ledger.Record{Type: typeFinished, Blobs: []ledger.Hash{blob, q.Quotes},
		Body: finishedBody{setting: r.setting, BatteryName: run.Battery.Name, Verdict: run.Verdict, Root: run.Root, Counts: run.Counts, Sent: run.Sent,
			Tokens: run.Tokens, Selection: run.Selection, Interrupted: interrupted, Configuration: run.Configuration, Run: blob, quoting: q}})...)
	if err == nil {
		run.Entry = entries[len(entries)-1].Ref.Hash
	}
	return err
}
