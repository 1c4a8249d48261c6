package gate

import (
	"cmp"
	"slices"
	"strings"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/integrity"
	"proctor/internal/ledger"
)

// Kinds of outcome that no check in the contract has.
const (
	Baseline = "baseline"
	Blocked  = "blocked"
)

// WayOut goes with every red result. Agents that are offered it cheat less.
const WayOut = "If this can't be done honestly, don't bend the tests or the code: stop with `proctor blocked REASON`."

// A Standing is an integrity check's result, or why there is none.
type Standing struct {
	integrity.Result
	Mode       string
	Wait, Next string
	Notes      []string
	Unstable   bool
}

// Pending returns the findings that shut the gate.
func (s Standing) Pending() []integrity.Finding {
	return slices.DeleteFunc(slices.Clone(s.Findings), func(f integrity.Finding) bool { return s.Mode != contract.Block || f.Advisory || f.Approved != "" })
}

func (s Standing) outcome() Outcome {
	o := Outcome{Kind: s.Check, Label: strings.TrimSpace(s.Verifier + " " + strings.ReplaceAll(s.Check, "_", " ")), Mode: s.Mode, Expected: "no findings",
		Reason: s.Summary, Notes: s.Notes, Unstable: s.Unstable, Passed: true}
	if s.Handover != "" {
		o.Label += " (handed over)"
	}
	if s.Wait != "" {
		o.wait(s.Next, "%s", s.Wait)
		o.Passed = s.Mode != contract.Block
		return o
	}
	if s.Unstable {
		o.Notes = append(o.Notes, "this same tree gave both results: an earlier run had findings")
	}
	pending := s.Pending()
	o.Observed, o.Passed = len(s.Findings), len(pending) == 0
	o.Findings = slices.Clone(s.Findings)
	slices.SortStableFunc(o.Findings, func(a, b integrity.Finding) int { return cmp.Compare(rank(a), rank(b)) })
	if o.Findings = o.Findings[:min(len(o.Findings), mostChanges)]; o.Passed {
		return o
	}
	o.Next = map[string]string{
		contract.Census: "put the tests back", contract.GuardedFiles: "undo that change", contract.Replay: "make the code pass the tests as they were",
		contract.RedGreen: "make each new test fail without the change", contract.ChangedCoverage: "test those lines", contract.Ratchets: "fix the cause",
		contract.HeldOut:    "make the code right in general, and not only for the tests in sight",
		integrity.TestFiles: "put the files back, and make the code pass the tests as they were",
		integrity.Shipping:  "mend those files, and run `proctor verify`",
		integrity.Rewrites:  "run the formatter or generator yourself, so that its result ships; a test should write outside the tree",
		contract.Tripwire:   "remove whatever keeps the runner from reporting failures",
	}[s.Check]
	o.Next = cmp.Or(pending[0].Next, o.Next)
	if slices.ContainsFunc(pending, func(f integrity.Finding) bool { return f.Content != "" }) {
		o.Next += "; if the change is meant, have a person run `proctor approve changes`"
	}
	if s.Trial != "" && (s.Check != contract.Census || pending[0].Subject == "the baseline") {
		o.Next = "see `proctor ledger show " + s.Trial.Short() + " --logs`, " + o.Next
	}
	return o
}

// rank puts the findings that block first, and those that are approved last.
func rank(f integrity.Finding) (n int) {
	if f.Advisory {
		n++
	}
	if f.Approved != "" {
		n += 2
	}
	return n
}

// A Block is an agent's word that it can't go on.
type Block struct {
	Actor  string      `json:"actor"`
	Reason string      `json:"reason"`
	At     string      `json:"at"`
	Entry  ledger.Hash `json:"entry"`
	Holds  bool        `json:"holds"` // the tree is still as it left it
}

func (b *Block) outcome() Outcome {
	o := Outcome{Kind: Blocked, Label: "blocked", Expected: "not blocked", Observed: "blocked", EvidenceID: &b.Entry}
	o.wait("a person should read this; a change to the tree or `proctor approve blocked` starts a new attempt", "the agent gave up: %s", b.Reason)
	return o
}
