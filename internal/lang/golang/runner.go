package golang

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"proctor/internal/lang/kit"
)

var runners = []kit.Runner{goTest}

var goTest = kit.Runner{
	Name:      "go",
	Starts:    startsGoTest,
	OwnReport: "go-test",
	Part:      packagesOf,
	Plant:     plantInPackages,
}

func startsGoTest(words []string) bool {
	return kit.Program(words) == "go" && len(words) > 1 && words[1] == "test"
}

// takesTestFlags reports whether flags at the end of a command reach go test.
func takesTestFlags(c kit.Command) bool {
	return startsGoTest(c.Argv) && !slices.Contains(c.Argv, "-args")
}

// testsAllPackages reports whether the command is a plain `go test ./...`.
func testsAllPackages(c kit.Command) bool {
	return takesTestFlags(c) && slices.Contains(c.Argv, "./...")
}

func onlyPackages(c kit.Command, dirs []string) kit.Command {
	var packages []string
	for _, dir := range dirs {
		relative, _ := kit.Below(c.Dir, dir+"/")
		packages = append(packages, "./"+strings.TrimPrefix(relative, "./"))
	}
	at := slices.Index(c.Argv, "./...")
	c.Argv = slices.Concat(c.Argv[:at], packages, c.Argv[at+1:])
	return c
}

// packageOfTest is the import path with which a test's name begins.
func packageOfTest(name string) string {
	importPath, _, _ := strings.Cut(name, kit.NameSeparator)
	return importPath
}

// packagesOf limits a run to the packages that some test files belong to.
func packagesOf(c kit.Command, s kit.Site, files []string) (kit.Part, bool) {
	if !testsAllPackages(c) {
		return kit.Part{}, false
	}
	tested := map[string]bool{}
	for _, test := range s.Tests {
		tested[packageOfTest(test.Name)] = true
	}
	var dirs []string
	packages := map[string]bool{}
	for _, file := range files {
		dir := path.Dir(file)
		_, importPath := packageIn(s, dir)
		packages[importPath] = true
		if tested[importPath] && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	covers := func(name string) bool { return packages[packageOfTest(name)] }
	return kit.Part{Command: onlyPackages(c, dirs), Covers: covers, IsEmpty: len(dirs) == 0}, true
}

// packageIn returns the folder of a folder's go.mod, and the folder's import path.
func packageIn(s kit.Site, dir string) (module, importPath string) {
	for module = dir; ; module = path.Dir(module) {
		if file := path.Join(module, "go.mod"); s.Has(file) {
			relative, _ := kit.Below(module, dir+"/")
			return module, path.Join(modfile.ModulePath([]byte(s.Read(file))), relative)
		}
		if module == "." {
			break
		}
	}
	// The module starts above the root, so only the tests' names can tell.
	for _, test := range s.Tests {
		importPath = packageOfTest(test.Name)
		if dir == "." || strings.HasSuffix(importPath, "/"+dir) {
			return "", importPath
		}
	}
	return "", ""
}
