package cli

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"proctor/internal/cost"
	"proctor/internal/project/config"
	"proctor/internal/project/phrase"
)

func (a *app) costCommand() *cobra.Command {
	var (
		q      cost.Query
		format string
	)
	cmd := &cobra.Command{
		Use:   "cost",
		Short: "Show the tokens that agents, audits and judges used, and what they cost",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := checkCostFlags(q, format); err != nil {
				return err
			}
			p, l, err := a.open()
			if err != nil {
				return err
			}
			prices, err := cost.LoadPrices(p)
			if err != nil {
				return err
			}
			s, err := cost.State(l, prices, q)
			if err != nil {
				return err
			}
			a.json = a.json || format == "json"
			a.show(s, func() {
				if format == "csv" {
					err = a.printCostCSV(s)
				} else {
					a.printCost(s)
				}
			})
			return err
		},
	}
	cmd.Flags().StringSliceVar(&q.By, "by", []string{"day", "model"}, "group by some of "+strings.Join(cost.Groupings(), ", ")+"; or by gate alone")
	cmd.Flags().StringVar(&q.Since, "since", "", "the first `day`, as 2026-12-01, in UTC")
	cmd.Flags().StringVar(&q.Until, "until", "", "the last `day`")
	cmd.Flags().StringVar(&format, "format", "table", "table, json or csv")
	return cmd
}

func byGate(by []string) bool { return slices.Equal(by, []string{"gate"}) }

func checkCostFlags(q cost.Query, format string) error {
	if formats := []string{"table", "json", "csv"}; !slices.Contains(formats, format) {
		return fmt.Errorf("there is no format %q; %s", format, config.Choose(format, formats))
	}
	for _, name := range append(slices.Clone(q.By), "")[:max(len(q.By), 1)] {
		if !slices.Contains(cost.Groupings(), name) && !byGate(q.By) {
			return fmt.Errorf("cannot group by %q; give gate alone, or some of %s", name, strings.Join(cost.Groupings(), ", "))
		}
	}
	for _, day := range []string{q.Since, q.Until} {
		if _, err := time.Parse(time.DateOnly, day); err != nil && day != "" {
			return fmt.Errorf("%q is no day; write it as 2026-12-01", day)
		}
	}
	return nil
}

// costRows returns a heading, then a line for each group or opened gate.
func costRows(s *cost.Statement, gates bool, label func(string) string, money func(cost.Spend) string) [][]string {
	heading := s.By
	if gates {
		heading = []string{"opened", "phase", "task", "entry"}
	}
	lines := [][]string{slices.Concat(heading, []string{"input", "output", "cache_read", "cache_write", "usd", "reported_by"})}
	add := func(r cost.Row, labels ...string) {
		for i := range labels {
			labels[i] = label(labels[i])
		}
		lines = append(lines, append(labels, fmt.Sprint(r.Input), fmt.Sprint(r.Output), fmt.Sprint(r.CacheRead), fmt.Sprint(r.CacheWrite), money(r.Spend), strings.Join(r.ReportedBy, " ")))
	}
	if gates {
		for _, g := range s.Gates {
			add(g.Row, g.Time, g.Phase, g.Task, g.Entry.Short())
		}
		return lines
	}
	for _, r := range s.Rows {
		var labels []string
		for _, name := range s.By {
			labels = append(labels, r.Group[name])
		}
		add(r, labels...)
	}
	return lines
}

func (a *app) printCost(s *cost.Statement) {
	if len(s.Rows)+len(s.Gates) == 0 {
		a.printf("No tokens are on record. They come from `proctor run`, agents' hooks, audits and reviews.")
		return
	}
	table := func(gates bool) {
		w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
		for _, line := range costRows(s, gates, func(text string) string { return printable(cmp.Or(phrase.OneLine(text, 50), "-")) }, cost.Spend.Money) {
			fmt.Fprintln(w, strings.Join(line, "\t"))
		}
		fmt.Fprintln(w)
		_ = w.Flush() // like all that is printed
	}
	if table(byGate(s.By)); !byGate(s.By) && len(s.Gates) > 0 {
		const most = 10
		if len(s.Gates) > most {
			a.printf("The last %d of %d opened gates; --by gate has all.", most, len(s.Gates))
		}
		s.Gates = s.Gates[max(0, len(s.Gates)-most):]
		table(true)
	}
	a.printf("Total: %v.\nPrices: %v.", s.Total.Spend, s.Prices)
	if len(s.Total.Unpriced) > 0 {
		a.printf("There is no price for %s; add it to .proctor/prices.yaml.", oneLine(strings.Join(s.Total.Unpriced, ", ")))
	}
	if slices.Contains(s.Total.ReportedBy, cost.ByClient) {
		a.printf("What is reported by the client comes from files that the agent could have edited.")
	}
}

func (a *app) printCostCSV(s *cost.Statement) error {
	asText := func(cell string) string {
		// A spreadsheet would run it as a formula.
		if cell = printable(oneLine(cell)); cell != "" && strings.ContainsRune("=+-@", rune(cell[0])) {
			return "'" + cell
		}
		return cell
	}
	return csv.NewWriter(a.stdout).WriteAll(costRows(s, byGate(s.By), asText, func(s cost.Spend) string {
		if s.USD == nil {
			return "unknown"
		}
		return strconv.FormatFloat(*s.USD, 'f', -1, 64)
	}))
}
