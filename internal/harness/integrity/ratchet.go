package integrity

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/lang"
	"proctor/internal/ledger"
	"proctor/internal/project/phrase"
)

var suppression = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?://|/\*|#|<!--)\s*(?:(?:ruff|flake8):\s*)?(?:(?i:noqa)|nolint|lint:(?:file-)?ignore|#?nosec|revive:disable|(?:type|pyright|ty):\s*ignore|mypy:\s*(?:ignore-errors|disable-error-code)|` +
		`pylint:\s*(?:disable|skip-file)|(?i:pragma:?\s*no\s*cover)|(?:eslint|oxlint|tslint)[-:]disable|@ts-(?:ignore|nocheck|expect-error)|biome-ignore|(?:istanbul|c8|v8) ignore|` +
		`node:coverage (?:disable|ignore)|(?:rubocop|standard):\s*(?:disable|todo)|:nocov:|NOSONAR|NOPMD|NOLINT|LCOV_EXCL|CHECKSTYLE:OFF|shellcheck disable|pragma warning disable)|` +
		`#!?\[(?:allow|expect|coverage)\(|@Suppress(?:Warnings|FBWarnings)?\(`)
})

// Suppressions counts the comments that silence a linter, a type checker or coverage.
func Suppressions(changes []baseline.Change) Result {
	result, more := Result{Check: contract.Ratchets}, 0
	moved := map[string]int{} // lines that one file lost may be those that another gained
	count := func(text string) int { return len(suppression().FindAllStringIndex(withoutNULs(text), -1)) }
	changes = slices.DeleteFunc(slices.Clone(changes), func(c baseline.Change) bool { return lang.NameOf(c.Path) == "" || IsForeign(c.Path) || IsData(c.Path) })
	for _, c := range changes {
		more += count(c.After.Text()) - count(c.Before.Text())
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
			if moved[text]--; moved[text] < 0 && count(text) > 0 {
				result.Findings = append(result.Findings, Finding{Subject: c.Path, Message: fmt.Sprintf("line %d adds %s", line.Number, suppression().FindString(withoutNULs(text))),
					File: c.Path, Line: line.Number, Content: ledger.Sum([]byte(text)), Related: []string{c.Path}})
			}
		}
	}
	return result
}

// withoutNULs is enough to find a suppression in UTF-16.
func withoutNULs(text string) string { return strings.ReplaceAll(text, "\x00", "") }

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
