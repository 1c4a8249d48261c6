package inspect

import (
	"slices"

	"proctor/internal/harness/evidence"
	"proctor/internal/harness/integrity"
	"proctor/internal/ledger"
)

// Type is the type of an inspection's entry.
const Type = "integrity.inspected"

// An inspection is what the checks made of one run of a verifier.
type inspection struct {
	Verifier string        `json:"verifier"`
	Evidence ledger.Hash   `json:"evidence"`
	Tree     ledger.Hash   `json:"workspace_hash"`
	Baseline string        `json:"baseline,omitempty"`
	Terms    ledger.Hash   `json:"terms_sha256"`
	Guarded  ledger.Hash   `json:"guarded_sha256"`
	Handed   []ledger.Hash `json:"handovers,omitempty"` // those that the tree was compared with
	Results  ledger.Hash   `json:"results_sha256"`      // a blob
	Found    []string      `json:"findings,omitempty"`  // the checks that have any

	Unstable []string `json:"unstable,omitempty"` // not sealed: those that went both ways on this tree
}

var inspections = ledger.Fold[[]inspection]{Name: "inspections", Version: 2, Types: []string{Type}, Apply: func(all *[]inspection, e ledger.Entry) error {
	const most = 400
	var now inspection
	err := e.Decode(&now)
	for _, old := range *all {
		if old.Guarded != now.Guarded || old.Verifier != now.Verifier || old.Tree != now.Tree || old.Baseline != now.Baseline || old.Terms != now.Terms {
			continue
		}
		if !slices.Equal(old.Handed, now.Handed) {
			continue
		}
		for _, check := range old.Found {
			if !slices.Contains(now.Found, check) && !slices.Contains(now.Unstable, check) {
				now.Unstable = append(now.Unstable, check)
			}
		}
	}
	*all = append((*all)[max(0, len(*all)-most):], now)
	return err
}}

// commit names what the tree is compared with.
func (l *Look) commit() string {
	commit := ""
	if l.Baseline != nil {
		commit = string(l.Baseline.Commit)
	}
	if l.moment != "" {
		commit += "+" + l.moment.Hex()
	}
	return commit
}

func (l *Look) seal(e *evidence.Evidence, before *Look, results []integrity.Result) (err error) {
	record := inspection{Verifier: e.Verifier, Evidence: e.ID, Tree: e.Tree, Baseline: l.commit(), Terms: l.terms(e.Verifier), Guarded: before.guarded()}
	record.Handed = l.handedIDs()
	for i := range results {
		if results[i].Verifier = e.Verifier; len(results[i].Findings) > 0 {
			record.Found = append(record.Found, results[i].Check)
		}
	}
	if record.Results, err = l.Ledger.WithRedactor(l.Ledger.Redactor.Titles()).PutJSON(results); err == nil {
		_, err = l.Ledger.Append(ledger.Record{Type: Type, Body: record, Blobs: []ledger.Hash{record.Results}})
	}
	return err
}

// A measurement is the baseline's first run of one verifier, and its latest.
type measurement struct {
	Commit     string      `json:"commit"`
	Definition ledger.Hash `json:"definition"`
	First      ledger.Ref  `json:"first"`
	Again      ledger.Ref  `json:"again,omitzero"`
}

const baselineTrial = "baseline"

// didNotStart reports whether a run says nothing of the code, so that another may go better.
func didNotStart(e *evidence.Evidence) bool {
	return e.Error != nil && slices.Contains([]string{evidence.SetupFailed, evidence.SpawnFailed, evidence.Interrupted, evidence.NeedsFailed, evidence.Unreadable}, e.Error.Reason)
}

var measurements = ledger.Fold[[]measurement]{Name: "baseline runs", Version: 1, Types: []string{evidence.TypeTrial}, Apply: func(all *[]measurement, entry ledger.Entry) error {
	const most = 400
	var e evidence.Evidence
	if err := entry.Decode(&e); err != nil || e.Trial != baselineTrial || didNotStart(&e) {
		return err
	}
	if i := slices.IndexFunc(*all, func(m measurement) bool { return m.Commit == e.Baseline && m.Definition == e.Definition }); i >= 0 {
		(*all)[i].Again = entry.Ref
	} else {
		*all = append((*all)[max(0, len(*all)-most):], measurement{Commit: e.Baseline, Definition: e.Definition, First: entry.Ref})
	}
	return nil
}}
