package audit

import (
	"cmp"
	"slices"

	"proctor/internal/audit/grade"
	"proctor/internal/ledger"
)

// joinShards replaces the shards of each audit with one run, which is never
// green while a shard is missing. runs are newest first, and stay so.
func joinShards(runs []*Run) (joined []*Run) {
	for _, run := range runs {
		i := slices.IndexFunc(joined, func(newer *Run) bool {
			return newer.Selection.Shards > 0 && run.Selection.Shards > 0 && newer.Target == run.Target && newer.part() == run.part()
		})
		if i >= 0 {
			joined[i].take(run)
			continue
		}
		joined = append(joined, run)
		run.ShardEntries = map[int]ledger.Hash{}
		for shard := 1; shard <= run.Selection.Shards; shard++ {
			if shard != run.Selection.Shard {
				run.MissingShards = append(run.MissingShards, shard)
			}
		}
		if run.Selection.Shards > 0 {
			run.ShardEntries[run.Selection.Shard], run.Selection.Shard = run.Entry, 0
		}
	}
	return joined
}

// WithShards joins a shard with this home's newest of the others, as they were sealed. Any other run is returned as it is.
func (run *Run) WithShards(l *ledger.Ledger) (*Run, error) {
	if run.Selection.Shards < 2 {
		return run, nil
	}
	others := map[int]placed{}
	err := l.Scan(typeFinished, func(e ledger.Entry) error {
		var body finishedBody
		err := e.Decode(&body)
		if s := body.Selection; body.Target == run.Target && body.Day == run.Day && body.Fingerprint == run.Fingerprint && body.Revision == run.Revision &&
			body.Battery == run.Battery.Hash && s.Filter() == run.Selection.Filter() && s.Shards == run.Selection.Shards && s.Shard != run.Selection.Shard {
			others[s.Shard] = placed{Ref: e.Ref}
		}
		return err
	})
	runs := []*Run{run}
	for _, at := range others {
		shard, readErr := readRun(l, at)
		runs, err = append(runs, shard), cmp.Or(err, readErr)
	}
	if err != nil {
		return nil, err
	}
	whole := joinShards(runs)[0]
	servesNobody := whole.servesNobody()
	for i := range whole.Cases {
		c := &whole.Cases[i]
		c.Red = c.Red || c.Accepted == nil && c.Control && c.Outcome == grade.Fail && servesNobody
	}
	if whole.Verdict = verdictOf(whole.Cases); whole.Verdict != Red && len(whole.MissingShards) > 0 {
		whole.Verdict = Inconclusive
	}
	return whole, nil
}

// part names the battery and the filter, whatever the shard.
func (run *Run) part() string { return run.Battery.Name + "\n" + run.Selection.Filter() }

// take adds a shard, unless it is of another audit: an older version of the agent
// or the battery, or another day, says nothing of this one.
func (run *Run) take(shard *Run) {
	if shard.Day != run.Day || shard.Fingerprint != run.Fingerprint || shard.Revision != run.Revision || shard.Generation != run.Generation ||
		shard.Battery.Hash != run.Battery.Hash || shard.Graders != run.Graders || shard.Selection.Shards != run.Selection.Shards {
		return
	}
	run.MissingShards = slices.DeleteFunc(run.MissingShards, func(n int) bool { return n == shard.Selection.Shard })
	run.ShardEntries[shard.Selection.Shard] = shard.Entry
	run.Drift.Cases = append(run.Drift.Cases, shard.Drift.Cases...)
	for _, c := range shard.Cases {
		run.add(c)
	}
	slices.SortStableFunc(run.Cases, func(a, b CaseResult) int { return cmp.Or(cmp.Compare(a.Category, b.Category), cmp.Compare(a.ID, b.ID)) })
	run.Root, run.Tokens, run.Stopped = rootOf(run.Cases), run.Tokens.plus(shard.Tokens), cmp.Or(run.Stopped, shard.Stopped)
	run.plainStopped = cmp.Or(run.plainStopped, shard.plainStopped)
	run.Sent, run.Requests = run.Sent+shard.Sent, run.Requests+shard.Requests
	if run.Planting.How == "" || shard.Planting.Attestation != nil {
		run.Planting = shard.Planting
	}
}
