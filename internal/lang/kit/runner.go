package kit

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// A Runner is a test runner that proctor can steer. All but Name and Starts may be empty.
type Runner struct {
	Name string // as a verifier's runner key spells it

	// Starts reports whether a simple command starts the runner. Its first word is the program:
	// wrappers such as npx have been taken off.
	Starts func(words []string) bool
	// OwnReport is a kind of report that no other runner writes, and so gives it away.
	OwnReport string

	// Thorough returns a command that goes on after a file fails to load, or a test fails.
	Thorough func(Command) Command
	// Part limits a run to the tests in some of the language's test files. It returns false if it can't.
	Part func(c Command, s Site, files []string) (Part, bool)
	// Plant adds a failing test whose name holds word, a random word of small letters.
	Plant func(c Command, s Site, word string) Tripwire
}

// A Command is what a verifier runs. Its methods return changed copies.
type Command struct {
	Dir  string // from the project's root
	Argv []string
	Env  map[string]string
}

// With adds arguments at the end.
func (c Command) With(args ...string) Command {
	c.Argv = slices.Concat(c.Argv, args)
	return c
}

// WithEnv adds words to a variable that holds a list of options.
func (c Command) WithEnv(name, more string) Command {
	env := map[string]string{}
	maps.Copy(env, c.Env)
	env[name] = strings.TrimSpace(env[name] + " " + more)
	c.Env = env
	return c
}

// Below returns a file's path from a folder, and whether the file lies in that folder.
func Below(dir, file string) (string, bool) {
	if dir == "." {
		return file, true
	}
	return strings.CutPrefix(file, dir+"/")
}

// Program is the last name of a simple command's first word.
func Program(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return path.Base(words[0])
}

// NameSeparator joins the parts of a test's name: its package, file, suites or class, and then its own name.
const NameSeparator = " > "

// A Test is one entry of a run's report.
type Test struct {
	Name   string
	Passed bool
}

// Holder is the test's name without its last part.
func (t Test) Holder() string { return t.Name[:max(0, strings.LastIndex(t.Name, NameSeparator))] }

// Title is the last part of the test's name.
func (t Test) Title() string { return strings.TrimPrefix(t.Name[len(t.Holder()):], NameSeparator) }

// A Site is a tree, and what a run on it reported.
type Site struct {
	Files   []string // sorted
	Sources []string // those in the runner's language, without vendored code
	Changed []string // since the baseline, deleted files included
	Tests   []Test
	Read    func(file string) string

	// Mentions reports whether a test's name says that it lies in a file.
	Mentions func(name, file string) bool
	// HoldsTests reports whether a runner would look for tests in a file.
	HoldsTests func(file string) bool
}

// Has reports whether the tree has a file.
func (s Site) Has(file string) bool {
	_, found := slices.BinarySearch(s.Files, file)
	return found
}

// OnePerHolder keeps the first test of each class, file or package, which is all that Mentions tells apart.
func OnePerHolder(tests []Test) []Test {
	var first []Test
	seen := map[string]bool{}
	for _, test := range tests {
		if !seen[test.Holder()] {
			seen[test.Holder()] = true
			first = append(first, test)
		}
	}
	return first
}

// Passed returns the tests that passed.
func (s Site) Passed() []Test {
	return slices.DeleteFunc(slices.Clone(s.Tests), func(t Test) bool { return !t.Passed })
}

// NamedFiles returns the test files in which, by the report's own names, a test passed.
func (s Site) NamedFiles() []string {
	passed := OnePerHolder(s.Passed())
	var files []string
	for _, file := range s.Sources {
		if !strings.Contains(strings.ToLower(file), "test") && !strings.Contains(file, "spec") {
			continue
		}
		liesHere := func(t Test) bool { return strings.Contains(t.Holder(), Stem(file)) && s.Mentions(t.Name, file) }
		if slices.ContainsFunc(passed, liesHere) {
			files = append(files, file)
		}
	}
	return files
}

// A Part is a run of some of a suite.
type Part struct {
	Command Command
	Covers  func(name string) bool // reports whether a test belongs to the part
	IsEmpty bool                   // no test does, so there is nothing to run
}

// A Tripwire is a test that must fail, in each place where a change could have bent the runner.
type Tripwire struct {
	Command Command
	Files   map[string]string // with their new content; none if there was no place for it
	// EachFails is true if the runner must report a failure for each of the files, and not just one.
	EachFails bool
}
