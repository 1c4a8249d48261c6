package integrity

import (
	"slices"

	"proctor/internal/ledger"
	"proctor/internal/project/phrase"
)

// Rewrites is the check of runs that write to the tree's files. It has the mode of the guarded files.
const Rewrites = "rewrites"

// NewRewrites finds the files that a run rewrote, and that the baseline's runs leave alone.
// What those rewrite too, such as a generated document, is the project's own way.
func NewRewrites(now, before []string) Result {
	result := Result{Check: Rewrites, Summary: "it rewrites only what the baseline's run does"}
	for _, file := range now {
		if !slices.Contains(before, file) {
			result.Findings = append(result.Findings, Finding{
				Subject: file,
				File:    file,
				Message: "was changed or removed by a verifier, which the baseline's run does not do",
				Content: ledger.Sum([]byte(file)),
			})
		}
	}
	if len(result.Findings) > 0 {
		result.Summary = "the run rewrote " + phrase.Count(len(result.Findings), "file") + " of the tree"
	}
	return result
}
