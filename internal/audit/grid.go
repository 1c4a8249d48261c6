package audit

import (
	"slices"

	"proctor/internal/audit/drift"
	"proctor/internal/ledger"
)

// A Grid is a run's series: each case's samples on each date, for each version of the agent.
type Grid struct {
	Columns []Column
	Earlier int // columns that were left out
}

// A Column is one day and one version.
type Column struct {
	Day, Revision string
	Cases         map[string]drift.Case

	agent string
}

// Grid takes the newest columns of all writers.
func (run *Run) Grid(l *ledger.Ledger, most int) (g Grid, err error) {
	shown := map[ledger.Hash]string{}   // the column in which a result first stood
	graders := map[ledger.Hash]string{} // of each result
	err = l.ScanJoined(typeDrift, func(e ledger.Entry) error {
		var body driftBody
		if err := e.Decode(&body); err != nil || body.Target != run.Target || body.Battery != run.Battery.Hash || body.Generation != run.Generation {
			return err
		}
		i := slices.IndexFunc(g.Columns, func(c Column) bool { return c.Day == body.Day && c.agent == body.agent() })
		if i < 0 {
			if len(g.Columns) == most {
				g.Columns, g.Earlier = g.Columns[1:], g.Earlier+1
			}
			i, g.Columns = len(g.Columns), append(g.Columns, Column{body.Day, body.Revision, map[string]drift.Case{}, body.agent()})
		}
		for _, v := range body.Verdicts {
			if cell := g.Columns[i].Cases[v.ID]; cell.Now.Fail > v.Now.Fail && graders[cell.Entry] == body.Graders {
				continue // its writer had not pulled those failures
			}
			// A case with no sample that day shows its old verdict again.
			if first, known := shown[v.Entry]; v.CaseHash != "" && (!known || first == body.Day+body.agent()) {
				shown[v.Entry], graders[v.Entry] = body.Day+body.agent(), body.Graders
				g.Columns[i].Cases[v.ID] = drift.Case{Verdict: v.Verdict, Now: v.Now, Entry: v.Entry}
			}
		}
		return nil
	})
	return g, err
}
