package page

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"proctor/internal/cost"
	"proctor/internal/harness"
	"proctor/internal/harness/evidence"
	"proctor/internal/harness/journal"
	"proctor/internal/harness/session"
	"proctor/internal/ledger"
	"proctor/internal/report"
)

const (
	mostEvents     = 100
	mostPoints     = 60
	mostTrends     = 24
	mostViolations = 100
)

type gateView struct {
	*harness.Status
	Shut       string
	Timeline   []journal.Event // the newest first
	Trends     []*trend
	Violations []violation // likewise
	Violated   int
	Cost       *cost.Statement
}

type violation struct {
	Time, Actor, What, Rule string
	Entry                   ledger.Hash
}

// A trend is one metric over a verifier's newest runs.
type trend struct {
	Verifier, Metric, Method string
	Values                   []float64
}

func (t *trend) Last() float64 { return t.Values[len(t.Values)-1] }
func (t *trend) Low() float64  { return slices.Min(t.Values) }
func (t *trend) High() float64 { return slices.Max(t.Values) }

// rank puts the metrics that have moved first.
func (t *trend) rank() int {
	if t.Low() < t.High() {
		return 0
	}
	return 1
}

// Points draws it in a box of 100 by 30.
func (t *trend) Points() string {
	var points []string
	for i, value := range t.Values {
		height := 0.5
		if t.High() > t.Low() {
			height = (value - t.Low()) / (t.High() - t.Low())
		}
		points = append(points, fmt.Sprintf("%.1f,%.1f", 100*float64(i)/float64(max(len(t.Values)-1, 1)), 28-26*height))
	}
	return strings.Join(points, " ")
}

func newGateView(status *harness.Status, s Sources) (v *gateView, err error) {
	v = &gateView{Status: status, Shut: report.ShutBecause(status)}
	j, err := journal.Load(s.Ledger)
	if err != nil {
		return nil, err
	}
	for _, e := range slices.Backward(j.Events) {
		// What people typed to their agents is not for a customer.
		if e.Worktree == s.Worktree && e.Type != journal.TypePrompt && e.Type != journal.TypeAlert && len(v.Timeline) < mostEvents {
			if s.NoTranscripts && e.Unquoted != "" {
				e.Text = e.Unquoted
			}
			v.Timeline = append(v.Timeline, e)
		}
	}
	trends := map[string]*trend{}
	err = s.Ledger.Scan("", func(e ledger.Entry) error {
		switch e.Type {
		case evidence.Type:
			return addMetrics(trends, e, s.Worktree)
		case session.Type, journal.TypeDenied:
			return v.addViolations(e)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.Reverse(v.Violations)
	v.Trends = slices.SortedFunc(maps.Values(trends), func(a, b *trend) int {
		return cmp.Or(a.rank()-b.rank(), cmp.Compare(a.Verifier, b.Verifier), cmp.Compare(a.Metric, b.Metric))
	})
	v.Trends = v.Trends[:min(len(v.Trends), mostTrends)]
	v.Cost, err = cost.State(s.Ledger, s.Prices, cost.Query{By: []string{"phase", "agent", "model"}})
	return v, err
}

func addMetrics(trends map[string]*trend, entry ledger.Entry, worktree string) error {
	var e evidence.Evidence
	if err := entry.Decode(&e); err != nil || e.Worktree != worktree {
		return err
	}
	if len(e.Metrics) == 0 && e.Value != nil {
		e.Metrics = map[string]float64{"value": *e.Value}
	}
	for metric, value := range e.Metrics {
		key := e.Verifier + " " + metric
		if trends[key] == nil {
			trends[key] = &trend{Verifier: e.Verifier, Metric: metric, Method: e.Method}
		}
		t := trends[key]
		t.Values = append(t.Values[max(0, len(t.Values)-mostPoints+1):], value)
	}
	return nil
}

func (v *gateView) addViolations(e ledger.Entry) error {
	var body struct {
		session.Record
		Text string `json:"text"`
	}
	err := e.Decode(&body)
	add := func(actor, what, rule string) {
		v.Violated++
		v.Violations = append(v.Violations[max(0, len(v.Violations)-mostViolations+1):], violation{e.Time, actor, what, rule, e.Ref.Hash})
	}
	for _, event := range body.Violations {
		add("agent:"+body.Agent, event.Act+" "+event.Path, event.Rule)
	}
	if e.Type == journal.TypeDenied {
		add(e.Actor, body.Text, "denied by a hook")
	}
	return err
}
