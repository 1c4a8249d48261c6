package integrity

import (
	"slices"
	"strings"

	"proctor/internal/harness/baseline"
	"proctor/internal/project/phrase"
)

// TestFiles is the check of a suite that is judged by its exit code. It has the mode of the guarded files.
const TestFiles = "test_files"

// OldFiles returns the changes to files that were there before.
func (s Suite) OldFiles() []baseline.Change {
	return slices.DeleteFunc(slices.Clone(s.Changes), func(c baseline.Change) bool { return c.Before == nil })
}

// isLost reports whether a file that may hold tests was removed or emptied, and has not merely moved.
func (s Suite) isLost(c baseline.Change) bool {
	isEmpty := func(v *baseline.Version) bool { return strings.TrimSpace(v.Text()) == "" }
	hasMoved := slices.ContainsFunc(s.Changes, func(other baseline.Change) bool {
		return other.Before == nil && other.After.Sum == c.Before.Sum
	})
	return isEmpty(c.After) && !isEmpty(c.Before) && !hasMoved
}

// ByExitCode judges the changes to a suite that names no tests. oldFilesPass says how it ended with them taken back.
// An edit that the old files survive is only reported. A lost file blocks even so: nothing shows what went with it.
func ByExitCode(s Suite, oldFilesPass bool) Result {
	old := s.OldFiles()
	result := Result{Check: TestFiles, Summary: "none was changed or removed"}
	for _, c := range old {
		f := boundTo([]baseline.Change{c})
		f.Subject, f.File = c.Path, c.Path
		switch {
		case s.isLost(c):
			f.Message = "is gone, and with no test report nothing shows which tests went with it"
		case oldFilesPass:
			f.Message, f.Advisory = "was "+c.How()+"; the suite also passes with the old version", true
		default:
			f.Message = "was " + c.How() + ", and the suite fails with the tests' files as they were"
		}
		result.Findings = append(result.Findings, f)
	}
	if len(old) > 0 {
		result.Summary = phrase.Count(len(old), "file") + " changed; exit code only"
	}
	return result
}

// HiddenByNewTests adds the finding for a suite that passes with its new tests, and fails as it was.
func HiddenByNewTests(result Result, s Suite) Result {
	const message = "fail without the new ones, and run in a loop that may keep only its last result"
	f := s.wholeFinding("the old tests", message)
	f.Next = "make the old tests pass; a person can add `|| exit 1` to the loop, so that it shows each failure"
	result.Findings = append(result.Findings, f)
	result.Summary = "the suite fails without its new tests; exit code only"
	return result
}
