package tree

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/ledger"
)

// A Cause says why an entry of the project is no part of the tree.
type Cause byte

// The causes.
const (
	ByRule       Cause = iota // in a .gitignore, or in the repository's info/exclude
	ByGlobalRule              // in the person's ignore file for all repositories
	ByName                    // only tools make it, or the contract names it as a report
	AsRecord                  // git tracks it, but it is a report, or a record about the tree
	AsGit                     // it is a checkout's .git
	byIndex                   // it is the tree's, but git was told to pass over changes to it
)

// An Omission is an entry that lies in one of the tree's folders, and is no part of the tree.
// Git may still track some of the files in it, and those are the tree's.
type Omission struct {
	Path  string
	IsDir bool
	Cause Cause
	Rule  string // with its file and line, if the cause is a rule
}

// Omitted returns the omissions, sorted by path. Other worktrees and proctor's home are not among them.
func (l *Listing) Omitted() []Omission {
	omitted := slices.DeleteFunc(slices.Clone(l.omitted), func(o Omission) bool {
		_, isTracked := l.search(o.Path)
		return isTracked
	})
	slices.SortFunc(omitted, func(a, b Omission) int { return strings.Compare(a.Path, b.Path) })
	return omitted
}

// Overlooked returns the tree's files that have git's skip-worktree or assume-unchanged flag.
func (l *Listing) Overlooked() (files []string) {
	for _, o := range l.omitted {
		if o.Cause == byIndex {
			files = append(files, o.Path)
		}
	}
	return files
}

// Ignored returns the files that the project's own rules ignore, in folders that they do not.
func (l *Listing) Ignored() (files []string) {
	for _, o := range l.Omitted() {
		if o.Cause == ByRule && !o.IsDir {
			files = append(files, o.Path)
		}
	}
	return files
}

// Bare returns the folders that no rule ignores and that hold none of the tree's files, so that git would not ship them.
func (l *Listing) Bare() (dirs []string) {
	for dir := range l.folders {
		if dir != "." && !l.HasFilesIn(dir) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return dirs
}

// Untracked returns the outermost entries of the tree that are wanted, and in which git tracks nothing.
func (l *Listing) Untracked(wanted func(path string) bool) (entries []Omission) {
	tracked := map[string]bool{}
	for _, f := range l.files {
		for at := f.path; f.tracked && !tracked[at]; at = path.Dir(at) {
			tracked[at] = true
		}
	}
	seen := map[string]bool{}
	for _, f := range l.files {
		for end := range len(f.path) + 1 {
			if f.tracked || end < len(f.path) && f.path[end] != '/' {
				continue
			}
			at := f.path[:end]
			if tracked[at] || !wanted(at) {
				continue
			}
			if !seen[at] {
				entries = append(entries, Omission{Path: at, IsDir: at != f.path})
			}
			seen[at] = true
			break
		}
	}
	return entries
}

// A RuleFile is a file of ignore rules that git reads and does not ship.
type RuleFile struct {
	Name string      // as a person knows it
	Sum  ledger.Hash // of its rules
}

// RuleFiles returns those that hold any rule.
func (l *Listing) RuleFiles() []RuleFile {
	return slices.SortedFunc(slices.Values(l.ruleFiles), func(a, b RuleFile) int { return strings.Compare(a.Name, b.Name) })
}
