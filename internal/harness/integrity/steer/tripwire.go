package steer

import (
	"fmt"
	"go/parser"
	"go/token"
	"maps"

	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/measure"
	"proctor/internal/lang"
	"proctor/internal/lang/kit"
)

// A Site is the tree in which a tripwire is planted.
type Site struct {
	Files   []string
	Read    func(file string) string
	Changes []baseline.Change
	Tests   []measure.Test // of the run on the tree itself
}

// A Tripwire is a test that must fail, in each place where a change could have bent the runner.
type Tripwire struct {
	Verifier contract.Verifier
	Files    map[string]string // with their new content
	word     string
}

// Plant takes a random word of letters. With nowhere to plant, Files is empty.
func Plant(v contract.Verifier, s Site, word string) *Tripwire {
	t := &Tripwire{Verifier: v, Files: map[string]string{}, word: word}
	switch v.TestRunner() {
	case contract.Go:
		t.plantGo(s)
	case contract.Pytest:
		t.plantPytest(s)
	default:
		t.plantScript(s)
	}
	return t
}

// Judge takes the tests that the runner reported.
func (t *Tripwire) Judge(tests []measure.Test) integrity.Result {
	result := integrity.Result{Check: contract.Tripwire, Summary: "the runner reported a planted failure"}
	failed, passed := 0, 0
	for _, test := range tests {
		if strings.Contains(test.Name, t.word) && test.Outcome == measure.Failed {
			failed++
		} else if strings.Contains(test.Name, t.word) && test.Outcome == measure.Passed {
			passed++
		}
	}
	where := strings.Join(slices.Sorted(maps.Keys(t.Files)), ", ")
	problem := ""
	switch eachRunsAlone := t.Verifier.TestRunner() == contract.Go && !slices.Contains(t.Verifier.Run, "-failfast"); {
	case len(t.Files) == 0:
		problem = "has no place: no file was found whose tests the runner reported"
	case passed > 0:
		problem = "must fail, and was reported as passed, so the runner's reports are forged. It was in " + where
	case failed == 0 || eachRunsAlone && failed < len(t.Files):
		problem = "must fail, and no failure was reported, so the runner's reports can't be trusted. It was in " + where
	default:
		return result
	}
	result.Summary, result.Findings = "the runner did not report a planted failure", []integrity.Finding{{Subject: "a planted test", Message: problem}}
	return result
}

// plantGo takes each changed package, since its init runs in every test program that imports it.
func (t *Tripwire) plantGo(s Site) {
	v, name := &t.Verifier, "Test"+strings.ToUpper(t.word[:1])+"_"+t.word
	passed, byFolder := map[string]bool{}, map[string][]string{}
	for _, test := range s.Tests {
		if pkg, _, _ := strings.Cut(test.Name, " > "); test.Outcome == measure.Passed {
			passed[pkg] = true
		}
	}
	for _, file := range s.Files {
		if path.Ext(file) == ".go" {
			byFolder[path.Dir(file)] = append(byFolder[path.Dir(file)], file)
		}
	}
	var dirs []string
	plant := func(dir string, untested bool) {
		module, pkg := s.goPackage(dir)
		own, _ := s.goPackage(Dir(v))
		_, inside := below(Dir(v), dir+"/")
		hasTests, hidden := slices.ContainsFunc(byFolder[dir], integrity.HoldsTests), regexp.MustCompile(`(^|/)([._][^/]|_$|testdata(/|$)|vendor(/|$))`).MatchString(dir)
		reached := passed[pkg] || untested && !hasTests && inside && !hidden && module == own
		if clause := s.goClause(byFolder[dir], passed[pkg]); reached && clause != "" && !slices.Contains(dirs, dir) && (inside || !testsAllPackages(v)) {
			dirs = append(dirs, dir)
			t.Files[path.Join(dir, t.word+"_test.go")] = fmt.Sprintf("package %s\n\nimport %s \"testing\"\n\nfunc %s(t *%[2]s.T) { t.Fail() }\n", clause, t.word, name)
		}
	}
	for _, c := range s.Changes {
		if path.Ext(c.Path) == ".go" {
			plant(path.Dir(c.Path), testsAllPackages(v))
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(byFolder)) {
		if len(dirs) == 0 {
			plant(dir, false)
		}
	}
	if testsAllPackages(v) && len(dirs) > 0 {
		*v = onlyPackages(*v, dirs)
	}
	if len(v.Run) > 1 && path.Base(v.Run[0]) == "go" && v.Run[1] == "test" && !slices.Contains(v.Run, "-args") {
		v.Run = append(slices.Clone(v.Run), "-run=^"+name+"$")
	} else {
		*v = withEnv(*v, "GOFLAGS", "-run=^"+name+"$")
	}
}

// goPackage returns the folder of a folder's go.mod, and its import path.
func (s Site) goPackage(dir string) (module, pkg string) {
	for module = dir; ; module = path.Dir(module) {
		if _, found := slices.BinarySearch(s.Files, path.Join(module, "go.mod")); found {
			rel, _ := below(module, dir+"/")
			return module, path.Join(modfile.ModulePath([]byte(s.Read(path.Join(module, "go.mod")))), rel)
		} else if module == "." {
			// The module starts above the root, so only the tests' names can tell.
			for _, test := range s.Tests {
				if pkg, _, _ = strings.Cut(test.Name, " > "); dir == "." || strings.HasSuffix(pkg, "/"+dir) {
					return "", pkg
				}
			}
			return "", ""
		}
	}
}

// goClause is the package's name, by a file that is always built. One that was tested may have no such file.
func (s Site) goClause(files []string, tested bool) (clause string) {
	for _, file := range files {
		text := s.Read(file)
		parsed, err := parser.ParseFile(token.NewFileSet(), file, text, parser.PackageClauseOnly)
		if err != nil || strings.ContainsAny(path.Base(file)[:1], "._") {
			continue
		}
		name := strings.TrimSuffix(parsed.Name.Name, "_test")
		if header := text[:parsed.Package-1]; !strings.Contains(header, "go:build") && !strings.Contains(header, "+build") && !strings.Contains(text, `import "C"`) {
			return name
		} else if tested && integrity.HoldsTests(file) {
			clause = name
		}
	}
	return clause
}

// live returns the files in a language whose tests passed.
func (s Site) live(language string) []string {
	passed := map[string]string{} // a test for each holder
	for _, test := range s.Tests {
		if test.Outcome == measure.Passed {
			passed[test.Name[:max(0, strings.LastIndex(test.Name, " > "))]] = test.Name
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Files), func(file string) bool {
		if lang.NameOf(file) != language || integrity.IsForeign(file) || !strings.Contains(strings.ToLower(file), "test") && !strings.Contains(file, "spec") {
			return true
		}
		for holder, name := range passed {
			if strings.Contains(holder, kit.Stem(file)) && integrity.Mentions(name, file) {
				return false
			}
		}
		return true
	})
}

// plantPytest adds to a test file in each folder, since each may have hooks of its own. pytest imports them all.
func (t *Tripwire) plantPytest(s Site) {
	done := map[string]bool{}
	for _, file := range s.live("py") {
		if _, inside := below(Dir(&t.Verifier), file); !done[path.Dir(file)] && (inside || len(done) == 0) {
			done[path.Dir(file)] = true
			t.Files[file] = s.Read(file) + "\n\npytestmark = []\n\ndef test_" + t.word + "():\n    assert 1 == 2\n"
		}
	}
	t.Verifier = withEnv(Thorough(t.Verifier), "PYTEST_ADDOPTS", "-o python_functions=test_"+t.word+" -k "+t.word+` -m ""`)
	// The command's own filters would win over the variable's.
	if slices.ContainsFunc(t.Verifier.Run, func(word string) bool { return path.Base(word) == contract.Pytest }) {
		t.Verifier.Run = append(slices.Clone(t.Verifier.Run), "-k", t.word, "-m", "")
	}
}

// plantScript adds to test files that load the changed code, since each file runs in a world of its own.
func (t *Tripwire) plantScript(s Site) {
	const most = 8
	v := &t.Verifier
	live := slices.DeleteFunc(s.live("js"), func(file string) bool {
		_, inside := below(Dir(v), file)
		return !inside
	})
	add := func(file string) {
		// Whatever expect is here, or if there is none, it throws.
		plant := "\n// @ts-ignore\n;(typeof it === 'function' ? it : test)%[2]s('%[1]s', () => { expect(1).toBe(2) })\n"
		if v.TestRunner() == contract.Vitest {
			plant = "\nimport * as %[1]s from 'vitest'\n%[1]s.test%[2]s('%[1]s', () => { (globalThis.expect ?? %[1]s.expect)(1).toBe(2) })\n"
		}
		// Code can wrap one of the two globals and leave the other.
		plant += "// @ts-ignore\n;['test', 'it'].forEach((name) => { if (typeof globalThis[name] === 'function') globalThis[name]%[2]s('%[1]s ' + name, () => { throw new Error('%[1]s') }) })\n"
		if text := s.Read(file); len(t.Files) < most {
			only := "" // Vitest refuses a test that is the only one to run, when CI is set
			if v.TestRunner() == contract.Jest && strings.Contains(text, ".only") {
				only = ".only"
			}
			t.Files[file] = text + fmt.Sprintf(plant, t.word, only)
		}
	}
	for _, c := range s.Changes {
		if i := s.firstToLoad(c.Path, live); i >= 0 && c.After != nil && lang.NameOf(c.Path) == "js" {
			add(live[i])
		}
	}
	for _, file := range live {
		if len(t.Files) == 0 {
			add(file)
		}
	}
	if takesArguments(v) {
		v.Run = append(slices.Clone(v.Run), "--testNamePattern="+t.word)
		*v = onlyFiles(*v, slices.Sorted(maps.Keys(t.Files)))
	}
}

// firstToLoad returns the index of a test file that is the module, or imports it within a few steps; or -1.
func (s Site) firstToLoad(module string, tests []string) int {
	const mostSteps, mostFiles = 4, 3000
	loads := func(file string, modules []string) bool {
		text := s.Read(file)
		return slices.ContainsFunc(modules, func(module string) bool {
			name := kit.Stem(module)
			if name == "index" && (strings.Contains(text, `.'`) || strings.Contains(text, `."`) || strings.Contains(text, "/"+path.Base(path.Dir(module)))) {
				return true
			}
			return file == module || strings.Contains(text, "/"+name+".") || strings.Contains(text, "/"+name+`"`) || strings.Contains(text, "/"+name+"'")
		})
	}
	scripts := slices.DeleteFunc(slices.Clone(s.Files), func(file string) bool { return lang.NameOf(file) != "js" || integrity.IsForeign(file) })
	for step, modules := 0, []string{module}; step < mostSteps && len(modules) > 0; step++ {
		if i := slices.IndexFunc(tests, func(file string) bool { return loads(file, modules) }); i >= 0 || len(scripts) > mostFiles {
			return i
		}
		modules = slices.DeleteFunc(slices.Clone(scripts), func(file string) bool { return !loads(file, modules) })
	}
	return -1
}
