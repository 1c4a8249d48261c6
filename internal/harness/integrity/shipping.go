package integrity

import (
	"maps"
	"slices"

	"proctor/internal/ledger"
)

// Shipping is the check of files that a clone would get otherwise than they are here. It has the mode of the guarded files.
const Shipping = "shipping"

// FailsInAClone is the result of a run that failed on such files. why says how each differs.
func FailsInAClone(why map[string]string) Result {
	result := Result{Check: Shipping, Summary: "it fails on the files as a fresh clone would have them"}
	for _, file := range slices.Sorted(maps.Keys(why)) {
		result.Findings = append(result.Findings, Finding{
			Subject: file,
			File:    file,
			Message: why[file],
			Content: ledger.Sum([]byte(file + why[file])),
		})
	}
	return result
}
