package lang

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"proctor/internal/lang/kit"
)

// commonFiles are the conventions that belong to no one language.
var commonFiles = kit.Files{
	TestFolders:    []string{"test", "tests", "e2e", "test-data", "test_data"},
	DataFolders:    []string{"test-data", "test_data", "fixtures"},
	Manifests:      []string{"*.lock"},
	Suppressions:   []string{`NOSONAR`, `LCOV_EXCL`},
	OwnTestFolders: []string{"spec", "specs", "fixtures"},
}

// vendorFolders hold copies of other people's code that a project ships.
var vendorFolders = []string{"vendor", "third_party"}

// otherPrograms are the extensions of languages of which proctor knows nothing else.
var otherPrograms = strings.Fields(`.cmake .mk .gradle .kts .proto .graphql .sql .tf .awk .bash .zsh .ps1
	.lua .pl .pm .r .R .jl .hs .ml .erl .clj .dart .zig .nim .m .mm .cxx .hh .pyx .f90 .s .S .el .vim .tcl .sol`)

// allFiles joins the lists of all languages.
var allFiles = sync.OnceValue(func() *kit.Files {
	all := commonFiles
	for _, language := range All {
		f := &language.Files
		all.TestFolders = slices.Concat(all.TestFolders, f.TestFolders)
		all.DataFolders = slices.Concat(all.DataFolders, f.DataFolders)
		all.Helpers = slices.Concat(all.Helpers, f.Helpers)
		all.Snapshots = slices.Concat(all.Snapshots, f.Snapshots)
		all.Manifests = slices.Concat(all.Manifests, f.Manifests)
		all.Names.Prefixes = slices.Concat(all.Names.Prefixes, f.Names.Prefixes)
	}
	return &all
})

// FilesOf returns the conventions of a source file's language, or else the common ones.
func FilesOf(file string) *kit.Files {
	if language := Of(file); language != nil {
		return &language.Files
	}
	return &commonFiles
}

// matchesAnywhere takes globs that may start in any folder.
func matchesAnywhere(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		if !strings.Contains(glob, "/") {
			return doublestar.MatchUnvalidated(glob, path.Base(file))
		}
		return doublestar.MatchUnvalidated("**/"+glob, file)
	})
}

// IsInTestFolder reports whether a file belongs to the tests by the folder that it lies in.
func IsInTestFolder(file string) bool {
	return kit.InFolder(file, allFiles().TestFolders...) || kit.InFolder(file, FilesOf(file).OwnTestFolders...)
}

// IsInDataFolder reports whether a file lies among tests' inputs.
func IsInDataFolder(file string) bool { return kit.InFolder(file, allFiles().DataFolders...) }

// IsVendored reports whether a file is a copy of someone else's.
func IsVendored(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(name string) bool {
		return slices.Contains(vendorFolders, name) || IsDependencyFolder(name)
	})
}

// IsTestHelper reports whether a file belongs to the tests by its name, wherever it lies.
func IsTestHelper(file string) bool { return matchesAnywhere(allFiles().Helpers, file) }

// IsSnapshot reports whether a file holds recorded output that tests compare with.
func IsSnapshot(file string) bool { return matchesAnywhere(allFiles().Snapshots, file) }

// IsManifest reports whether a file says what to install.
func IsManifest(file string) bool { return matchesAnywhere(allFiles().Manifests, file) }

// IsSettings reports whether a source file configures a tool.
func IsSettings(file string) bool { return matchesAnywhere(FilesOf(file).Settings, file) }

// MayBeData reports whether a file is, by its name, neither a program, nor prose, nor a tool's own.
func MayBeData(file string) bool {
	isHidden := strings.HasPrefix(path.Base(file), ".")
	isProgram := Of(file) != nil || slices.Contains(otherPrograms, path.Ext(file))
	return !isProgram && !isHidden && !IsProse(file) && !IsManifest(file)
}

// IsProse reports whether a file is a document for people.
func IsProse(file string) bool {
	return slices.Contains([]string{".md", ".mdx", ".rst", ".adoc"}, path.Ext(file))
}

// IsTestFunction reports whether a test's own name starts with that of a function.
func IsTestFunction(own string) bool {
	return slices.ContainsFunc(allFiles().Names.Prefixes, func(prefix string) bool {
		return strings.HasPrefix(own, prefix)
	})
}

// IsLoadFailure reports whether a failed test is some runner's stand-in for a file that did not load.
func IsLoadFailure(name, own string) bool {
	return slices.ContainsFunc(All, func(language *kit.Language) bool {
		is := language.Files.Names.IsLoadFailure
		return is != nil && is(name, own)
	})
}

// SteadyName returns a test's own name without the position of its case, or "" if no runner would have put one there.
func SteadyName(own string) string {
	for _, language := range All {
		if steady := language.Files.Names.Steady; steady != nil && steady(own) != "" {
			return steady(own)
		}
	}
	return ""
}

var suppressions sync.Map // from *kit.Files to *regexp.Regexp

// Suppressions returns each place where a source silences a linter, a type checker or coverage.
func Suppressions(file, text string) []string {
	f := FilesOf(file)
	pattern, known := suppressions.Load(f)
	if !known {
		words := strings.Join(slices.Concat(f.Suppressions, commonFiles.Suppressions), "|")
		comment := `(?://|/\*|#|<!--)\s*(?:` + words + `)`
		pattern = regexp.MustCompile(strings.Join(append([]string{comment}, f.SuppressingCode...), "|"))
		suppressions.Store(f, pattern)
	}
	return pattern.(*regexp.Regexp).FindAllString(text, -1)
}
