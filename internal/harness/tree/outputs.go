package tree

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// This file knows what is written about a tree. Counting it would turn a run red for having run.

// IsRecord reports whether path is a record about the tree. Writing one must
// not make the evidence stale.
func IsRecord(file string) bool {
	if rest, ok := strings.CutPrefix(file, ".harness/"); ok {
		first, _, _ := strings.Cut(rest, "/")
		return strings.HasPrefix(first, "harness.db") ||
			slices.Contains([]string{"evidence", "audit", "memory", "approvals", "reviews", "tmp", "state.json"}, first)
	}
	return strings.HasPrefix(file, ".proctor/approvals/")
}

// outputs are the reports that the contract declares.
type outputs struct {
	files   []string // left out even if tracked
	globs   []string
	folders []string // coverage/, where tools write more than the report
}

func newOutputs(reports []string) outputs {
	var o outputs
	for _, report := range reports {
		if strings.ContainsAny(report, "*?[{") {
			o.globs = append(o.globs, report)
		} else {
			o.files = append(o.files, report)
		}
		if dir := path.Dir(report); path.Base(dir) == "coverage" {
			o.folders = append(o.folders, dir)
		}
	}
	return o
}

func (o outputs) hasUntracked(file string) bool {
	return slices.Contains(o.folders, file) || slices.ContainsFunc(o.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) })
}
