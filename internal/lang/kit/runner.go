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
	// Hosts reports whether a command runs test files that could load the runner as a library, as
	// `node test.js` does. It counts only for a verifier that names the runner and has no other start of it.
	Hosts func(words []string) bool
	// OwnReport is a kind of report that no other runner writes, and so gives it away.
	OwnReport string

	// Arguments adds to the words that start the runner. If it is nil, they go at the end.
	Arguments func(words, args []string) []string
	// Prepare is applied to every run whose tests are counted.
	Prepare func(Command, Folders) Command
	// StrictExit is true if, once it is prepared, a command that is the runner itself fails
	// unless each test passes in the end.
	StrictExit bool
	// OneVerdict is true if its report says which tests ran, but only the suite as a whole passes or fails.
	OneVerdict bool
	// Reporter serves a report with `from: runner`.
	Reporter Reporter

	// Thorough returns a command that goes on after a file fails to load, or a test fails.
	Thorough func(Command) Command
	// Part limits a run to the tests in some of the language's test files. It returns false if it can't.
	Part func(c Command, s Site, files []string) (Part, bool)
	// Plant adds a failing test whose name holds word, a random word of small letters.
	Plant func(c Command, s Site, word string) Tripwire
}

// WithArguments adds to the words that start the runner.
func (r *Runner) WithArguments(words, args []string) []string {
	if r.Arguments == nil {
		return slices.Concat(words, args)
	}
	return r.Arguments(words, args)
}

// A Reporter makes a runner write a report, wherever a command starts it.
type Reporter struct {
	Kind string // empty if it can't
	Ask  func(Command, Folders) Command
	// IsPrinted is true if the report is the runner's standard output, in TAP.
	IsPrinted bool
}

// Folders are those of one run, outside the tree.
type Folders struct {
	Reports string // each file in it is a part of the report
	Helpers string
}

// ReportFile stands, in a runner's argument, for a new file among the reports.
const ReportFile = "{report}"

// A Command is what a verifier runs. Its methods return changed copies.
type Command struct {
	Dir  string // from the project's root
	Argv []string
	Env  map[string]string
	// RunnerArgs are for each start of the runner, which may lie deep in the scripts that Argv runs.
	RunnerArgs []string
	// Helpers are files, by name, that the run needs in its folder of helpers.
	Helpers map[string]string
}

// WithRunnerArgs adds arguments for the runner.
func (c Command) WithRunnerArgs(args ...string) Command {
	c.RunnerArgs = slices.Concat(c.RunnerArgs, args)
	return c
}

// WithHelper adds a helper file.
func (c Command) WithHelper(name, content string) Command {
	c.Helpers = with(c.Helpers, name, content)
	return c
}

// WithPath adds a folder at the end of a variable that holds a search path.
func (c Command) WithPath(name, dir string) Command {
	c.Env = with(c.Env, name, strings.TrimPrefix(c.Env[name]+":"+dir, ":"))
	return c
}

func with(old map[string]string, key, value string) map[string]string {
	changed := map[string]string{}
	maps.Copy(changed, old)
	changed[key] = value
	return changed
}

// With adds arguments at the end.
func (c Command) With(args ...string) Command {
	c.Argv = slices.Concat(c.Argv, args)
	return c
}

// WithEnv adds words to a variable that holds a list of options.
func (c Command) WithEnv(name, more string) Command {
	c.Env = with(c.Env, name, strings.TrimSpace(c.Env[name]+" "+more))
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
	// IsGuess is true if nothing but a run can tell whether the runner will find the test.
	IsGuess bool
}
