package integrity

import (
	"proctor/internal/harness/baseline"
	"proctor/internal/harness/tree"
	"proctor/internal/lang"
)

// A Layout tells the tests' files from the code's, by the conventions of each language and the contract's globs.
type Layout struct {
	Also, Exempt []string
	// IsExpected reports whether a file holds expected values, although it lies among the code. It may be nil.
	IsExpected func(file string) bool
}

// IsData reports whether a file lies among tests' inputs, where its name means nothing to a tool.
func IsData(file string) bool { return lang.IsInDataFolder(file) }

// IsForeign reports whether a file is a copy of someone else's.
func IsForeign(file string) bool { return lang.IsVendored(file) }

// IsSnapshot reports whether a file holds recorded output that tests compare with.
func IsSnapshot(file string) bool { return lang.IsSnapshot(file) }

// IsManifest reports whether a file says what to install.
func IsManifest(file string) bool { return lang.IsManifest(file) }

// HoldsTests reports whether a runner would look for tests in a file.
func HoldsTests(file string) bool {
	holds := lang.FilesOf(file).HoldsTests
	return holds != nil && !IsData(file) && holds(file)
}

// IsTest reports whether a file belongs to the tests: as cases, helpers, data or snapshots.
func (l Layout) IsTest(file string) bool {
	switch {
	case tree.Matches(l.Exempt, file):
		return false
	case tree.Matches(l.Also, file):
		return true
	case IsForeign(file) || IsManifest(file) && !IsData(file) || baseline.IsConfiguration(file):
		return false
	case HoldsTests(file) || lang.IsInTestFolder(file) || lang.IsTestHelper(file) || IsSnapshot(file):
		return true
	}
	return l.IsExpected != nil && lang.MayBeData(file) && l.IsExpected(file)
}
