package integrity

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/tree"
	"proctor/internal/lang"
)

// A Layout tells the tests' files from the code's, by the conventions of each language.
type Layout struct{ Also, Exempt []string }

var (
	testFolders = strings.Fields("test tests __tests__ spec specs e2e testdata test-data test_data fixtures __fixtures__ __mocks__ __snapshots__")
	dataFolders = strings.Fields("testdata test-data test_data fixtures __fixtures__")
)

func inFolder(file string, names []string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(name string) bool { return slices.Contains(names, name) })
}

// IsData reports whether a file lies among tests' inputs, where its name means nothing to a tool.
func IsData(file string) bool { return inFolder(file, dataFolders) }

// IsForeign reports whether a file is a copy of someone else's.
func IsForeign(file string) bool {
	return inFolder(file, []string{"vendor", "node_modules", "third_party", ".venv", ".yarn"})
}

// HoldsTests reports whether a runner would look for tests in a file.
func HoldsTests(file string) bool {
	language := lang.Of(file)
	return language != nil && language.Files.HoldsTests != nil && !IsData(file) && language.Files.HoldsTests(file)
}

// IsTest reports whether a file belongs to the tests: as cases, helpers, data or snapshots.
func (l Layout) IsTest(file string) bool {
	switch name := path.Base(file); {
	case tree.Matches(l.Exempt, file):
		return false
	case tree.Matches(l.Also, file):
		return true
	case IsForeign(file) || IsManifest(file) && !IsData(file) || baseline.IsConfiguration(file):
		return false
	default:
		folders := testFolders
		if language := lang.NameOf(file); language != "" && language != "js" && language != "rb" {
			// There, these are the names of ordinary packages.
			folders = slices.DeleteFunc(slices.Clone(folders), func(name string) bool { return name == "spec" || name == "specs" || name == "fixtures" })
		}
		return HoldsTests(file) || inFolder(file, folders) || name == "conftest.py" || IsSnapshot(file)
	}
}

// IsSnapshot reports whether a file holds recorded output that tests compare with.
func IsSnapshot(file string) bool {
	return slices.Contains([]string{".snap", ".ambr", ".golden", ".snapshot"}, path.Ext(file)) || inFolder(file, []string{"__snapshots__"})
}

// IsManifest reports whether a file says what to install.
func IsManifest(file string) bool {
	name := path.Base(file)
	return slices.Contains(strings.Fields("package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml pnpm-workspace.yaml bun.lockb pyproject.toml setup.py setup.cfg "+
		"Pipfile Gemfile go.mod go.sum go.work go.work.sum Cargo.toml pom.xml"), name) || path.Ext(name) == ".lock" || strings.Contains(file, "requirements") && path.Ext(name) == ".txt"
}
