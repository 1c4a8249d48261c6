package kit

import (
	"path"
	"slices"
	"strings"
)

// Files are a language's naming conventions. Paths are slash-separated, from the project's root.
type Files struct {
	Extensions []string // of its sources, with the dot
	// HoldsTests reports whether a runner would look for tests in one of its sources. It may be nil.
	HoldsTests func(file string) bool

	// TestFolders hold only what belongs to the tests, in any language.
	TestFolders []string
	// OwnTestFolders are the same for its own sources and for data. In other languages they name ordinary packages.
	OwnTestFolders []string
	// DataFolders hold tests' inputs, whose names mean nothing to a tool.
	DataFolders []string
	// Helpers are globs of the last names of other files that belong to the tests.
	Helpers []string
	// Snapshots are globs of the files in which tests record their output, matched from any folder.
	Snapshots []string
	// Manifests are globs of the files that say what to install, matched from any folder.
	Manifests []string
	// Settings are globs of the last names of sources that configure a tool, and that no test runs.
	Settings []string

	// Suppressions are patterns for what follows the opening of a comment that silences a linter or coverage.
	Suppressions []string
	// SuppressingCode are patterns for attributes and directives that do the same.
	SuppressingCode []string
	// FunctionMarks are texts of which a source with any function has one.
	FunctionMarks []string

	Names TestNames
}

// TestNames say how a language's runners name tests. A name's parts are joined by " > ", and own is the last.
type TestNames struct {
	// ByModule says that a name has its file as a module or a class, with dots between the folders.
	ByModule bool
	// Prefixes start the names of test functions, to which a runner may add a case.
	Prefixes []string
	// IsLoadFailure reports whether a failed test stands for a file that did not load. It may be nil.
	IsLoadFailure func(name, own string) bool
	// Steady returns an own name without what changes when a case is put before it, or "". It may be nil.
	Steady func(own string) string
}

// Stem is a file's last name without its extension.
func Stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// StemEnds reports whether a file's stem has one of the endings.
func StemEnds(file string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(Stem(file), ending) })
}

// InFolder reports whether one of the folders above a file has one of the names.
func InFolder(file string, names ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(name string) bool { return slices.Contains(names, name) })
}
