// Package steer knows four test runners well enough to plant a failing test, and to have them run a part of a suite.
package steer

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/measure"
	"proctor/internal/lang"
)

func withEnv(v contract.Verifier, name, more string) contract.Verifier {
	env := map[string]string{}
	maps.Copy(env, v.Env)
	env[name], v.Env = strings.TrimSpace(env[name]+" "+more), env
	return v
}

// Thorough returns a verifier that goes on after a file fails to load, or a test fails.
func Thorough(v contract.Verifier) contract.Verifier {
	if v.TestRunner() != contract.Pytest {
		return v
	}
	v.Run = slices.DeleteFunc(slices.Clone(v.Run), func(word string) bool { return word == "--exitfirst" || strings.HasPrefix(word, "--maxfail=") })
	return withEnv(v, "PYTEST_ADDOPTS", "--continue-on-collection-errors --maxfail=0")
}

// Dir is where a verifier runs, from the root.
func Dir(v *contract.Verifier) string { return path.Clean(v.Cwd) }

func below(dir, file string) (string, bool) {
	if dir == "." {
		return file, true
	}
	return strings.CutPrefix(file, dir+"/")
}

// testsAllPackages reports whether the command is a plain `go test ./...`.
func testsAllPackages(v *contract.Verifier) bool {
	return len(v.Run) > 2 && path.Base(v.Run[0]) == "go" && v.Run[1] == "test" && slices.Contains(v.Run, "./...") && !slices.Contains(v.Run, "-args")
}

func onlyPackages(v contract.Verifier, dirs []string) contract.Verifier {
	var packages []string
	for _, dir := range dirs {
		rel, _ := below(Dir(&v), dir+"/")
		packages = append(packages, "./"+strings.TrimPrefix(rel, "./"))
	}
	at := slices.Index(v.Run, "./...")
	v.Run = slices.Concat(v.Run[:at], packages, v.Run[at+1:])
	return v
}

// takesArguments reports whether words added to the command reach Jest or Vitest.
func takesArguments(v *contract.Verifier) bool {
	program := path.Base(v.Run[0])
	names := slices.ContainsFunc(v.Run, func(word string) bool { return word == "--" || path.Base(word) == v.TestRunner() })
	flagged := slices.ContainsFunc(v.Run, func(word string) bool { return strings.HasPrefix(word, "--outputFile") })
	return (names || flagged) && program != "sh" && program != "bash" && program != "make"
}

// Part returns a verifier that runs only the tests which changes to these files can affect, and says which those are.
// It gives the verifier itself where they could affect any. With none to run, some is false.
func Part(v contract.Verifier, s Site, files []string) (part contract.Verifier, covers func(name string) bool, some bool) {
	language := map[string]string{contract.Go: "go", contract.Jest: "js", contract.Vitest: "js"}[v.TestRunner()]
	apart := !slices.ContainsFunc(files, func(file string) bool { return !integrity.HoldsTests(file) || lang.NameOf(file) != language })
	if !apart || language == "" || language == "go" && !testsAllPackages(&v) || language == "js" && !takesArguments(&v) {
		return v, func(string) bool { return true }, true
	}
	var places, packages []string
	tests := integrity.OnePerHolder(s.Tests)
	for _, file := range files {
		holds := func(t measure.Test) bool { return integrity.Mentions(t.Name, file) }
		if language == "go" {
			_, pkg := s.goPackage(path.Dir(file))
			file, packages = path.Dir(file), append(packages, pkg)
			holds = func(t measure.Test) bool { return strings.HasPrefix(t.Name, pkg+" > ") }
		}
		if !slices.Contains(places, file) && slices.ContainsFunc(tests, holds) {
			places = append(places, file)
		}
	}
	if language == "go" {
		return onlyPackages(v, places), func(name string) bool {
			pkg, _, _ := strings.Cut(name, " > ")
			return slices.Contains(packages, pkg)
		}, len(places) > 0
	}
	return onlyFiles(v, places), integrity.InFiles(places), len(places) > 0
}

// onlyFiles adds filters for Jest or Vitest. The flag before them ends any list that an earlier one takes.
func onlyFiles(v contract.Verifier, files []string) contract.Verifier {
	if !slices.ContainsFunc(v.Run, func(word string) bool { return strings.HasPrefix(word, "--testNamePattern") }) {
		v.Run = append(slices.Clone(v.Run), map[string]string{contract.Jest: "--noStackTrace=false", contract.Vitest: "--clearScreen=false"}[v.TestRunner()])
	}
	for _, file := range files {
		name := path.Base(file)
		if v.TestRunner() == contract.Jest {
			name = regexp.QuoteMeta(name)
		}
		v.Run = append(slices.Clone(v.Run), strings.TrimLeft(name, "-"))
	}
	return v
}
