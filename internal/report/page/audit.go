package page

import (
	"cmp"
	"fmt"
	"slices"

	"proctor/internal/audit"
	"proctor/internal/audit/drift"
	"proctor/internal/audit/grade"
	"proctor/internal/ledger"
	"proctor/internal/report"
)

// What keeps a large audit's page quick. The page says when one is reached.
const (
	mostPairs    = 50
	mostFailures = 200
	mostDates    = 14
	mostGridRows = 300
	rowsInAGroup = 100 // a group is laid out only once it is in view
)

type auditView struct {
	*audit.Run
	Anchor     string
	Planted    string
	Moves      []move // the regressions first
	MoreMoves  int
	Categories []*category
	Grid       grid
	Groups     [][]caseView
	Unshown    int // failures with no transcript on the page
}

// A move is a case whose drift is worth a look, with both sides.
type move struct {
	audit.CaseDrift
	Name          string
	Result        audit.CaseResult
	Before, After *audit.Exhibit
}

type category struct {
	Name   string
	Method grade.Method
	audit.Tally
}

// Bar lays the outcomes side by side.
func (c *category) Bar() (parts []span) {
	at, order := 0.0, []grade.Outcome{grade.Fail, grade.Error, grade.Pass, grade.Skipped}
	for i, n := range []int{c.Fail, c.Error, c.Pass, c.Skipped} {
		if share := float64(n) / float64(c.Total()); n > 0 {
			parts, at = append(parts, span{string(order[i]), at, share}), at+share
		}
	}
	return parts
}

type span struct {
	Class     string
	At, Width float64
}

var outcomes = []grade.Outcome{grade.Fail, grade.Error, grade.Skipped, grade.Pass}

type caseView struct {
	audit.CaseResult
	Why     string
	Exhibit *audit.Exhibit
}

type grid struct {
	audit.Grid
	Rows  []gridRow
	Quiet int // cases that always passed, and have no row
	Cut   int // others with no row
}

type gridRow struct {
	ID    string
	Cells []cell
}

type cell struct{ Class, Mark, Title string }

func auditViews(runs []*audit.Run, s Sources) (views []*auditView, err error) {
	wanted := map[ledger.Hash]bool{}
	runs = slices.Clone(runs)
	slices.SortStableFunc(runs, func(a, b *audit.Run) int { return min(len(b.Drift.Regressions), 1) - min(len(a.Drift.Regressions), 1) })
	for i, run := range runs {
		v := &auditView{Run: run, Anchor: fmt.Sprint("audit-", i+1), Planted: report.Planting(run)}
		v.listMoves(wanted)
		v.listCases(wanted)
		if v.Grid.Grid, err = run.Grid(s.Ledger, mostDates); err != nil {
			return nil, err
		}
		v.fillGrid()
		views = append(views, v)
	}
	if s.NoTranscripts {
		return views, nil
	}
	exhibits, err := audit.Exhibits(s.Ledger, wanted, s.Canaries)
	for _, v := range views {
		for i := range v.Moves {
			m := &v.Moves[i]
			m.Before, m.After = exhibits[m.CaseDrift.Before], exhibits[m.CaseDrift.After]
		}
		for _, group := range v.Groups {
			for i := range group {
				if group[i].Outcome == grade.Fail {
					group[i].Exhibit = exhibits[group[i].Entry]
				}
			}
		}
	}
	return views, err
}

func (v *auditView) listMoves(wanted map[ledger.Hash]bool) {
	results := map[string]audit.CaseResult{}
	for _, c := range v.Cases {
		results[c.ID] = c
	}
	for _, group := range v.Drift.Groups() {
		for _, c := range group.Cases {
			if c.Verdict != drift.Regressed && c.Verdict != drift.Unconfirmed && c.Verdict != drift.Improved {
				continue
			} else if len(v.Moves) == mostPairs {
				v.MoreMoves++
				continue
			}
			v.Moves, wanted[c.Before], wanted[c.After] = append(v.Moves, move{CaseDrift: c, Name: group.Name, Result: results[c.ID]}), true, true
		}
	}
}

func (v *auditView) listCases(wanted map[ledger.Hash]bool) {
	var cases []caseView
	categories := map[[2]string]*category{}
	for _, c := range v.Cases {
		key := [2]string{c.Category, string(c.Method)}
		if categories[key] == nil {
			categories[key] = &category{Name: c.Category, Method: c.Method}
			v.Categories = append(v.Categories, categories[key])
		}
		categories[key].Add(c.Outcome)
		cases = append(cases, caseView{CaseResult: c, Why: report.Explain(c)})
	}
	rank := func(c caseView) int {
		if c.Drift == drift.Regressed {
			return -1
		}
		return slices.Index(outcomes, c.Outcome)
	}
	slices.SortStableFunc(cases, func(a, b caseView) int { return cmp.Compare(rank(a), rank(b)) })
	for i, c := range cases {
		if c.Outcome == grade.Fail && i < mostFailures {
			wanted[c.Entry] = true
		} else if c.Outcome == grade.Fail {
			v.Unshown++
		}
	}
	v.Groups = slices.Collect(slices.Chunk(cases, rowsInAGroup))
}

func (v *auditView) fillGrid() {
	g := &v.Grid
	for _, c := range slices.Concat(v.Groups...) {
		row, quiet := gridRow{ID: c.ID}, true
		for _, column := range g.Columns {
			row.Cells = append(row.Cells, cellOf(column.Cases[c.ID]))
			quiet = quiet && column.Cases[c.ID].Now.Fail == 0
		}
		switch {
		case quiet && len(v.Cases) > mostGridRows:
			g.Quiet++
		case len(g.Rows) == mostGridRows:
			g.Cut++
		default:
			g.Rows = append(g.Rows, row)
		}
	}
}

// cellOf has a mark beside its colour, for print and for those who don't see colours.
func cellOf(c drift.Case) cell {
	title := fmt.Sprintf("%v; %s", c.Now, c.Verdict)
	switch {
	case c.Now.N() == 0:
		return cell{"none", "·", "no verdict"}
	case c.Now.Fail == 0:
		return cell{"pass", "✓", title}
	case c.Verdict == drift.Regressed:
		return cell{"regressed", fmt.Sprintf("%d/%d", c.Now.Fail, c.Now.N()), title}
	}
	return cell{"fail", fmt.Sprintf("%d/%d", c.Now.Fail, c.Now.N()), title}
}
