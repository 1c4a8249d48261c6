package integrity

import (
	"slices"

	"proctor/internal/ledger"
	"proctor/internal/project/phrase"
)

// Rewrites is the check of runs that write to the tree's files. It has the mode of the guarded files.
const Rewrites = "rewrites"

// Writes are the files of the tree that runs wrote, and those of them that they left with other content.
type Writes struct{ All, Altered []string }

// NewRewrites finds the writes that the baseline's runs don't make. Those that they do, as to a generated document,
// are the project's own way. But if they only write a file again as it is, then what ships has become out of date.
func NewRewrites(now, before Writes, isNew func(file string) bool) Result {
	result := Result{Check: Rewrites, Summary: "it rewrites only what the baseline's run does"}
	for _, file := range now.All {
		isUsual := isNew(file) || slices.Contains(before.All, file)
		if slices.Contains(now.Altered, file) {
			isUsual = slices.Contains(before.Altered, file)
		}
		if !isUsual {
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
