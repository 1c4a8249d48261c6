package audit

import (
	"fmt"
	"slices"
	"strings"

	"proctor/internal/audit/drift"
)

// Drift is how the cases compare with their history.
type Drift struct {
	Regressions  []CaseDrift `json:"regressions"` // every open one that is not accepted
	Accepted     []CaseDrift `json:"accepted"`
	Unconfirmed  []CaseDrift `json:"unconfirmed"`
	Unstable     []CaseDrift `json:"unstable"`
	StillFailing []CaseDrift `json:"still_failing"`
	Improved     []CaseDrift `json:"improved"`
	Cases        []CaseDrift `json:"cases"` // all that have a history
}

// newDrift has empty lists, not null ones.
func newDrift() Drift {
	none := []CaseDrift{}
	return Drift{none, none, none, none, none, none, none}
}

func (d *Drift) add(verdict CaseDrift, accepted bool) {
	lists := map[string]*[]CaseDrift{drift.Regressed: &d.Regressions, drift.Unconfirmed: &d.Unconfirmed, drift.Unstable: &d.Unstable,
		drift.StillFailing: &d.StillFailing, drift.Improved: &d.Improved}
	if accepted {
		lists[drift.Regressed] = &d.Accepted
	}
	if list := lists[verdict.Verdict]; list != nil {
		*list = append(*list, verdict)
	}
	if verdict.Verdict != "" {
		d.Cases = append(d.Cases, verdict)
	}
}

// JoinDrift lists the drift of several runs together, each case with its target and battery.
func JoinDrift(runs []*Run) Drift {
	all, listed := newDrift(), map[[3]string]bool{}
	for _, run := range runs {
		for _, c := range run.Drift.Cases {
			key := [3]string{run.Target, run.Battery.Hash, c.ID}
			if listed[key] {
				continue // by a run of a part of the battery
			}
			listed[key] = true
			c.Target, c.Battery = run.Target, run.Battery.Name
			all.add(c, slices.ContainsFunc(run.Drift.Accepted, func(accepted CaseDrift) bool { return accepted.ID == c.ID }))
		}
	}
	return all
}

// Comparable reports whether any case had an earlier result.
func (d Drift) Comparable() bool {
	return slices.ContainsFunc(d.Cases, func(c CaseDrift) bool { return c.Verdict != drift.New })
}

// A DriftGroup is the cases with one verdict, under the name that people see.
type DriftGroup struct {
	Name  string
	Cases []CaseDrift
}

// Groups lists the verdicts that are worth a look, gravest first.
func (d Drift) Groups() []DriftGroup {
	return []DriftGroup{{drift.Regressed, d.Regressions}, {"regressed and accepted", d.Accepted}, {drift.Unconfirmed, d.Unconfirmed},
		{drift.Unstable, d.Unstable}, {"still failing", d.StillFailing}, {drift.Improved, d.Improved}}
}

// Mark is the name, which shouts if the group is of open regressions.
func (g DriftGroup) Mark() string {
	if g.Name == drift.Regressed {
		return strings.ToUpper(g.Name)
	}
	return g.Name
}

func (d Drift) String() string {
	var counts []string
	for _, group := range d.Groups() {
		if len(group.Cases) > 0 {
			counts = append(counts, fmt.Sprint(len(group.Cases), " ", group.Name))
		}
	}
	if counts == nil {
		return "no change"
	}
	return strings.Join(counts, ", ")
}
