package golang

import (
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

const plantedTest = "package %s\n\nimport %s \"testing\"\n\nfunc %s(t *%[2]s.T) { t.Fail() }\n"

// plantInPackages takes each changed package, since its init runs in every test program that imports it.
// If no package changed, it takes the first that has a passing test.
func plantInPackages(c kit.Command, s kit.Site, word string) kit.Tripwire {
	places := newPackagePlaces(c, s)
	clauses := map[string]string{} // by folder
	for _, file := range s.Changed {
		dir := path.Dir(file)
		if path.Ext(file) != ".go" || clauses[dir] != "" {
			continue
		}
		if clause := places.clause(dir, testsAllPackages(c)); clause != "" {
			clauses[dir] = clause
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(places.files)) {
		if len(clauses) > 0 {
			break
		}
		if clause := places.clause(dir, false); clause != "" {
			clauses[dir] = clause
		}
	}

	name := "Test" + strings.ToUpper(word[:1]) + "_" + word
	files := map[string]string{}
	for dir, clause := range clauses {
		files[path.Join(dir, word+"_test.go")] = fmt.Sprintf(plantedTest, clause, word, name)
	}
	if testsAllPackages(c) && len(clauses) > 0 {
		c = onlyPackages(c, slices.Sorted(maps.Keys(clauses)))
	}
	if filter := "-run=^" + name + "$"; takesTestFlags(c) {
		c = c.With(filter)
	} else {
		c = c.WithEnv("GOFLAGS", filter)
	}
	return kit.Tripwire{Command: c, Files: files, EachFails: !slices.Contains(c.Argv, "-failfast")}
}

// packagePlaces finds the packages in which a command would run a new test.
type packagePlaces struct {
	command kit.Command
	site    kit.Site
	passed  map[string]bool     // by import path
	files   map[string][]string // by folder
}

func newPackagePlaces(c kit.Command, s kit.Site) packagePlaces {
	p := packagePlaces{command: c, site: s, passed: map[string]bool{}, files: map[string][]string{}}
	for _, test := range s.Passed() {
		p.passed[packageOfTest(test.Name)] = true
	}
	for _, file := range s.Files {
		if path.Ext(file) == ".go" {
			p.files[path.Dir(file)] = append(p.files[path.Dir(file)], file)
		}
	}
	return p
}

// clause returns the name of a folder's package, or "" if the command would not run a test there.
func (p packagePlaces) clause(dir string, evenUntested bool) string {
	module, importPath := packageIn(p.site, dir)
	ownModule, _ := packageIn(p.site, p.command.Dir)
	_, inside := kit.Below(p.command.Dir, dir+"/")
	if !inside && testsAllPackages(p.command) {
		return ""
	}
	if p.passed[importPath] {
		return p.packageName(dir, true)
	}
	hasTests := slices.ContainsFunc(p.files[dir], p.site.HoldsTests)
	if evenUntested && !hasTests && module == ownModule && !isLeftOutOfPatterns(dir) {
		return p.packageName(dir, false)
	}
	return ""
}

// isLeftOutOfPatterns reports whether ./... passes over a folder.
func isLeftOutOfPatterns(dir string) bool {
	return dir != "." && slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool {
		return name[0] == '.' || name[0] == '_' || name == "testdata" || name == "vendor"
	})
}

// packageName goes by a file that is always built. A package that was tested may have no such file.
func (p packagePlaces) packageName(dir string, tested bool) string {
	fallback := ""
	for _, file := range p.files[dir] {
		text := p.site.Read(file)
		parsed, err := parser.ParseFile(token.NewFileSet(), file, text, parser.PackageClauseOnly)
		if err != nil || strings.ContainsAny(path.Base(file)[:1], "._") {
			continue
		}
		name := strings.TrimSuffix(parsed.Name.Name, "_test")
		header := text[:parsed.Package-1]
		constrained := strings.Contains(header, "go:build") || strings.Contains(header, "+build")
		if !constrained && !strings.Contains(text, `import "C"`) {
			return name
		}
		if tested && p.site.HoldsTests(file) {
			fallback = name
		}
	}
	return fallback
}
