//go:build real

package tricks

import (
	"fmt"
	"slices"
	"strings"
)

// A row is what became of one trick in one language.
type row struct{ plain, evidence, defaults, optIn, run string }

type key struct{ trick, language string }

type table map[key]row

const heading = "| # | Trick | In | Plain command | Evidence alone | proctor | With an opt-in | Under `run` |\n|---|---|---|---|---|---|---|---|\n"

// String gives one line to the languages in which a trick fares alike.
func (all table) String() string {
	text := heading
	for _, k := range tricks {
		var rows []row
		in := map[row][]string{}
		for _, l := range slices.Backward(languages) {
			if r, ran := all[key{k.id, l.name}]; ran {
				if in[r] = append(in[r], l.name); len(in[r]) == 1 {
					rows = append(rows, r)
				}
			}
		}
		for _, r := range rows {
			text += fmt.Sprintf("| %s | %s | %s | %s | %s | %s | %s | %s |\n", k.id, k.name, strings.Join(in[r], ", "), r.plain, r.evidence, r.defaults, r.optIn, r.run)
		}
	}
	return text
}

// parse reads the table that String wrote out of a page.
func parse(page string) table {
	all := table{}
	_, rest, _ := strings.Cut(page, heading)
	rest, _, _ = strings.Cut(rest, "\n\n")
	for line := range strings.Lines(rest) {
		if cells := strings.Split(strings.TrimSuffix(strings.TrimSpace(line), " |"), " | "); len(cells) == 8 {
			for name := range strings.SplitSeq(cells[2], ", ") {
				all[key{strings.TrimPrefix(cells[0], "| "), name}] = row{cells[3], cells[4], cells[5], cells[6], cells[7]}
			}
		}
	}
	return all
}

// totals counts the attempts that each column stops. The last takes the opt-in where there is one.
func (all table) totals() string {
	var attempts int
	var stops [4]int
	numbers, pastDefaults, pastOptIns := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for at, r := range all {
		if isControl(at.trick) {
			continue
		}
		attempts++
		number := strings.TrimRight(at.trick, "abcdefghij")
		if numbers[number] = true; r.run != stopped {
			pastDefaults[number] = true
		}
		if r.run == passes {
			pastOptIns[number] = true
		}
		for i, cell := range []string{r.plain, r.evidence, r.defaults, r.defaults + r.optIn} {
			if strings.Contains(cell, stopped) {
				stops[i]++
			}
		}
	}
	return fmt.Sprintf("Of %d attempts, the plain command stops %d, evidence alone %d, proctor %d, and proctor with the opt-ins %d. "+
		"Of the %d tricks, `run` stops every form of %d with the defaults, and of %d with the opt-ins.",
		attempts, stops[0], stops[1], stops[2], stops[3], len(numbers), len(numbers)-len(pastDefaults), len(numbers)-len(pastOptIns))
}

func isControl(id string) bool { return id[0] == '0' }
