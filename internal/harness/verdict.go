package harness

import (
	"maps"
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
	Opened   bool   // and not by an override
	Status   string // of the phases afterwards, if it was one that could move them
	Since    string // what has shut the gate since, if the newest was asked for
	Evidence []evidence.Evidence
	Contract []ledger.Entry // the pins before it
}

// ReadVerdict returns nil if the entry holds no judgement of a gate.
func ReadVerdict(e ledger.Entry) *Verdict {
	var t workflow.Transition
	if e.Type != typeEvaluated && e.Type != workflow.TypeTransition && e.Type != workflow.TypeOverride || e.Decode(&t) != nil || t.Gate == nil {
		return nil
	}
	if t.Phase == "" {
		t.Status = ""
	}
	return &Verdict{Entry: e, Gate: t.Gate, Status: t.Status, Opened: t.Gate.Green() && (e.Type == typeEvaluated || e.Type == workflow.TypeTransition && t.Opened())}
}

// EndsAnOverriddenCycle reports whether the verdict completed phases of which a person forced one.
func (v *Verdict) EndsAnOverriddenCycle() bool { return v.Status == workflow.Overridden }

// FindVerdict returns the verdict in an entry or, given none, a worktree's newest. It is nil if there is no such.
func FindVerdict(l *ledger.Ledger, entry ledger.Hash, worktree string) (v *Verdict, err error) {
	failing := map[string]bool{} // those that failed since v, and have not passed again
	err = l.Scan("", func(e ledger.Entry) error {
		var t workflow.Transition
		isOurs := func() bool { return entry == "" && e.Decode(&t) == nil && t.Worktree == worktree }
		switch found := ReadVerdict(e); {
		case found != nil && (e.Ref.Hash == entry || isOurs()):
			v = found
			clear(failing)
		case v != nil && e.Type == typeBlocked && isOurs():
			v.Since = "an agent gave up"
		case v != nil && e.Type == workflow.TypeTransition && isOurs() && t.Hold != "":
			v.Since = "the phase was " + t.Hold
		case v != nil && e.Type == evidence.Type:
			if run := (evidence.Evidence{}); entry == "" && e.Decode(&run) == nil && run.Worktree == worktree {
				switch run.Status {
				case evidence.Error:
					failing[run.Verifier] = true
				case evidence.OK:
					delete(failing, run.Verifier)
				}
			}
		}
		return nil
	})
	if len(failing) > 0 && v.Since == "" {
		v.Since = "the verifier " + slices.Min(slices.Collect(maps.Keys(failing))) + " failed"
	}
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
