package tree

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// This file lists what tools leave behind in a project. Counting it would turn
// a run red for having run, in every project whose .gitignore misses a name.
// A tracked file counts wherever it lies.

var toolFolders = []string{"node_modules", ".venv", "__pycache__", ".tox", ".nox", ".hypothesis", ".nyc_output", ".benchmarks", "htmlcov"}

// isToolFolder is given the names beside the folder, since "target" is an
// ordinary name unless a build file stands next to it.
func isToolFolder(name string, siblings []string) bool {
	return slices.Contains(toolFolders, name) || strings.HasSuffix(name, ".egg-info") ||
		name == "target" && (slices.Contains(siblings, "Cargo.toml") || slices.Contains(siblings, "pom.xml"))
}

func isToolFile(name string) bool {
	return name == ".coverage" || strings.HasPrefix(name, ".coverage.") || name == ".DS_Store"
}

// isCache recognises the likes of .pytest_cache, which ignore all that they hold.
func isCache(name string, rules []ignoreRule) bool {
	return strings.HasPrefix(name, ".") && len(rules) == 1 && rules[0].pattern == "*" && !rules[0].negated && !rules[0].dirOnly
}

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
