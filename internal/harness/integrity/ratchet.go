package integrity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/lang"
	"proctor/internal/ledger"
	"proctor/internal/project/phrase"
)

// Suppressions counts the comments that silence a linter, a type checker or coverage.
func Suppressions(changes []baseline.Change) Result {
	result, more := Result{Check: contract.Ratchets}, 0
	moved := map[string]int{} // lines that one file lost may be those that another gained
	changes = slices.DeleteFunc(slices.Clone(changes), func(c baseline.Change) bool { return lang.NameOf(c.Path) == "" || IsForeign(c.Path) || IsData(c.Path) })
	for _, c := range changes {
		more += len(suppressionsIn(c.Path, c.After.Text())) - len(suppressionsIn(c.Path, c.Before.Text()))
		for _, line := range (baseline.Change{Before: c.After, After: c.Before}).Added() {
			moved[strings.TrimSpace(line.Text)]++
		}
	}
	if result.Summary = "no more suppression comments than the baseline has"; more <= 0 {
		return result
	}
	result.Summary = fmt.Sprintf("%s more than the baseline has", phrase.Count(more, "suppression comment"))
	for _, c := range changes {
		for _, line := range c.Added() {
			text := strings.TrimSpace(line.Text)
			moved[text]--
			if found := suppressionsIn(c.Path, text); moved[text] < 0 && len(found) > 0 {
				result.Findings = append(result.Findings, Finding{Subject: c.Path,
					Message: fmt.Sprintf("line %d adds %s", line.Number, found[0]),
					File:    c.Path, Line: line.Number, Content: ledger.Sum([]byte(text)), Related: []string{c.Path}})
			}
		}
	}
	return result
}

func suppressionsIn(file, text string) []string {
	return lang.Suppressions(file, strings.ReplaceAll(text, "\x00", "")) // which is enough to find one in UTF-16
}

// Metrics compares a verifier's figures with the baseline's.
func Metrics(ratchets []contract.Ratchet, before, now map[string]float64) Result {
	result := Result{Check: contract.Ratchets}
	var parts []string
	for _, r := range ratchets {
		was, known := before[r.Metric]
		is, measured := now[r.Metric]
		loss := was - is
		if r.Better == "lower" {
			loss = -loss
		}
		switch {
		case !known:
			parts = append(parts, "the baseline gave no "+r.Metric)
		case !measured:
			result.Findings = append(result.Findings, Finding{Subject: r.Metric, Message: fmt.Sprintf("was %.6g, and is no longer measured", was), Content: ledger.Sum(nil)})
		case loss > r.Slack+1e-9:
			result.Findings = append(result.Findings, Finding{Subject: r.Metric, Message: fmt.Sprintf("got worse, from %.6g to %.6g", was, is), Content: ledger.SumJSON(is)})
		}
		if known && measured {
			parts = append(parts, fmt.Sprintf("%s went from %.6g to %.6g", r.Metric, was, is))
		}
	}
	result.Summary = cmp.Or(strings.Join(parts, "; "), "a metric is missing")
	return result
}
