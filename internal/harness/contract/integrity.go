package contract

import (
	"cmp"
	"slices"

	"proctor/internal/harness/measure"
)

// What an integrity check does with its findings, besides Block.
const (
	Advise = "report"
	Off    = "off"
)

// The integrity checks, by their keys.
const (
	Census          = "census"
	GuardedFiles    = "guarded_files"
	Replay          = "replay"
	RedGreen        = "red_green"
	Tripwire        = "tripwire"
	HeldOut         = "held_out"
	ChangedCoverage = "changed_coverage"
	Ratchets        = "ratchets"
)

// IntegrityChecks lists them.
func IntegrityChecks() []string {
	return []string{Census, GuardedFiles, Replay, RedGreen, Tripwire, HeldOut, ChangedCoverage, Ratchets}
}

// Integrity says how a gamed suite is caught.
type Integrity struct {
	Census          string `json:"census"`
	GuardedFiles    string `json:"guarded_files"`
	Replay          string `json:"replay"`
	RedGreen        string `json:"red_green"`
	Tripwire        string `json:"tripwire"`
	HeldOut         string `json:"held_out"`
	ChangedCoverage string `json:"changed_coverage"`
	Ratchets        string `json:"ratchets"`

	Guard              []string  `json:"guard"`
	TestFiles          []string  `json:"test_files"`
	Exempt             []string  `json:"exempt"`
	MinChangedCoverage *float64  `json:"min_changed_coverage"`
	Metrics            []Ratchet `json:"metrics"`
}

// A Ratchet is a metric that may not get worse than the baseline's.
type Ratchet struct {
	Verifier string  `json:"verifier"`
	Metric   string  `json:"metric"`
	Better   string  `json:"better"` // higher or lower
	Slack    float64 `json:"slack"`
}

// Mode is Block, Advise or Off. A check that was given something to work on blocks unless it is told otherwise.
func (i *Integrity) Mode(check string) string {
	given := map[string]bool{HeldOut: true, GuardedFiles: len(i.Guard) > 0, ChangedCoverage: i.MinChangedCoverage != nil, Ratchets: len(i.Metrics) > 0}
	written := map[string]string{Census: i.Census, GuardedFiles: i.GuardedFiles, Replay: i.Replay, RedGreen: i.RedGreen, Tripwire: i.Tripwire,
		HeldOut: i.HeldOut, ChangedCoverage: i.ChangedCoverage, Ratchets: i.Ratchets}
	if given[check] {
		return cmp.Or(written[check], Block)
	}
	return cmp.Or(written[check], Off)
}

// NeedsBaseline reports whether some check compares with one.
func (i *Integrity) NeedsBaseline() bool {
	return slices.ContainsFunc(IntegrityChecks(), func(check string) bool { return check != HeldOut && i.Mode(check) != Off })
}

// ChecksOf lists the checks that are on and that look at a verifier's runs. Held-out tests are not among them.
func (i *Integrity) ChecksOf(v *Verifier) []string {
	can := map[string]bool{
		Census:          v.NamesTests(),
		Replay:          v.JudgesEachTest(),
		RedGreen:        v.JudgesEachTest(),
		Tripwire:        v.TakesTripwire(),
		ChangedCoverage: v.MeasuresCoverage(),
		Ratchets:        slices.ContainsFunc(i.Metrics, func(r Ratchet) bool { return r.Verifier == v.ID }),
	}
	return slices.DeleteFunc([]string{Census, Replay, RedGreen, Tripwire, ChangedCoverage, Ratchets}, func(check string) bool { return !can[check] || i.Mode(check) == Off })
}

// NamesTests reports whether a report of the verifier's lists tests.
func (v *Verifier) NamesTests() bool {
	return slices.ContainsFunc(v.AllReports(), func(r Report) bool { return measure.NamesTests(r.Kind) })
}

// MeasuresCoverage reports whether a report of the verifier's is of coverage.
func (v *Verifier) MeasuresCoverage() bool {
	return slices.ContainsFunc(v.AllReports(), func(r Report) bool { return measure.IsCoverage(r.Kind) })
}

// NeedsBaseline reports whether a check or a review compares with one.
func (c *Contract) NeedsBaseline() bool {
	for _, v := range c.Verifiers {
		if v.Review != nil && v.Review.Diff {
			return true
		}
	}
	return c.Integrity.NeedsBaseline()
}
