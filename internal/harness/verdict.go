package harness

import (
	"slices"

	"proctor/internal/harness/evidence"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/pin"
	"proctor/internal/harness/workflow"
	"proctor/internal/ledger"
)

// A Verdict is a sealed judgement of the gate, with the evidence that it cites.
type Verdict struct {
	Entry    ledger.Entry
	Gate     *gate.Result
	Opened   bool // and not by an override
	Evidence []evidence.Evidence
	Contract []ledger.Entry // the pins before it
}

// ReadVerdict returns nil if the entry holds no judgement of a gate.
func ReadVerdict(e ledger.Entry) *Verdict {
	var t workflow.Transition
	if e.Type != typeEvaluated && e.Type != workflow.TypeTransition && e.Type != workflow.TypeOverride || e.Decode(&t) != nil || t.Gate == nil {
		return nil
	}
	return &Verdict{Entry: e, Gate: t.Gate, Opened: t.Gate.Passed && t.Hold == "" && (e.Type == typeEvaluated || e.Type == workflow.TypeTransition && t.Opened())}
}

// FindVerdict returns the verdict in an entry or, given none, a worktree's newest. It is nil if there is no such.
func FindVerdict(l *ledger.Ledger, entry ledger.Hash, worktree string) (v *Verdict, err error) {
	err = l.Scan("", func(e ledger.Entry) error {
		var scope evidence.Scope
		if found := ReadVerdict(e); found != nil && (e.Ref.Hash == entry || entry == "" && e.Decode(&scope) == nil && scope.Worktree == worktree) {
			v = found
		}
		return nil
	})
	if v == nil || err != nil {
		return nil, err
	}
	return v, l.Scan("", func(e ledger.Entry) error {
		if e.Type == pin.Type && e.Seq < v.Entry.Seq {
			v.Contract = append(v.Contract, e)
		} else if e.Type == evidence.Type && slices.Contains(v.Gate.EvidenceIDs, e.Ref.Hash) {
			v.Evidence = append(v.Evidence, evidence.Evidence{ID: e.Ref.Hash})
			return e.Decode(&v.Evidence[len(v.Evidence)-1])
		}
		return nil
	})
}

// Grounds lists the entries that the verdict rests on. An audit among them has more of its own.
func (v *Verdict) Grounds() []ledger.Hash {
	grounds := append([]ledger.Hash{v.Entry.Ref.Hash}, v.Gate.EvidenceIDs...)
	for _, e := range v.Contract {
		grounds = append(grounds, e.Ref.Hash)
	}
	for _, e := range v.Evidence {
		grounds = append(grounds, e.Review)
	}
	return grounds
}
