package guard

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/integrity"
	"proctor/internal/lang"
	"proctor/internal/lang/kit"
	"proctor/internal/lang/shell"
	"proctor/internal/lang/shell/reach"
)

// A walk sorts the scripts that one command reaches. Each is a test, code under test, or part of the harness
// that runs the tests and passes their result on. Only the harness is guarded.
type walk struct {
	side
	reach.Result
	harness []string
	leads   map[string]bool // the files that start tests, or a script that does; "" is the command itself
}

func newWalk(s side, r reach.Result) *walk {
	w := &walk{side: s, Result: r, leads: map[string]bool{}}
	for _, c := range r.Commands {
		w.leads[c.File] = w.leads[c.File] || startsTests(c)
	}
	for grown := true; grown; {
		grown = false
		for _, call := range r.Calls {
			// A test that calls the tests' helpers starts nothing.
			isHelper := call.Sourced || integrity.HoldsTests(call.From)
			leads := w.leads[call.Script] || integrity.HoldsTests(call.Script) || isTest(call.Script) && !isHelper
			if leads && !w.leads[call.From] {
				w.leads[call.From], grown = true, true
			}
		}
	}
	for grown := true; grown; {
		grown = false
		for _, call := range r.Calls {
			if !w.isOutside(call.From) && w.isOutside(call.Script) && w.isHarness(call) {
				w.harness, grown = append(w.harness, call.Script), true
			}
		}
	}
	return w
}

// isOutside reports whether a file is a script that is not known to be part of the harness.
func (w *walk) isOutside(file string) bool {
	return slices.Contains(w.Scripts, file) && !slices.Contains(w.harness, file)
}

// startsTests reports whether a command is a test runner, or runs files of the tests that only a run could list.
func startsTests(c reach.Command) bool {
	program := c.Program()
	if program == "echo" || program == "printf" {
		return false
	}
	if lang.RunnerIn(c.Words) != nil && !c.Followed || program == "bats" || program == "prove" {
		return true
	}
	script := c.Words[0]
	if reach.StartsScripts(program) && len(c.Words) > 1 {
		script = c.Words[len(c.Words)-1]
	}
	return strings.Contains(script, "*") && isTest(reach.Resolve(c.Dir, script))
}

func (w *walk) isShell(file string) bool {
	return lang.NameOf(file) == "sh" || lang.Of(file) == nil && reach.IsShellScript(w.text(file))
}

// isHarness decides on a script that the harness calls.
func (w *walk) isHarness(call reach.Call) bool {
	file, isDirect := call.Script, call.From == ""
	switch {
	case w.leads[file] || baseline.IsConfiguration(file):
		return true
	case integrity.HoldsTests(file) || isTest(file) && !isDirect && !call.Sourced:
		return false // the checks of tests see to it
	case namesHarness(file) && (isDirect || !isProduct(file)):
		return true
	case w.compares(call.From) && (!call.Sourced || !w.leads[call.From]):
		return false // its caller is a test, and checks what it does
	case isDirect && (call.IsProgram || w.isShell(file)):
		return true
	case isProduct(file):
		return false
	default:
		return w.isShell(file) || isTooling(file)
	}
}

// compares reports whether a file's own commands check a result.
func (w *walk) compares(file string) bool {
	checks := func(c reach.Command) bool { return c.File == file && shell.Compares(c.Words) }
	return slices.ContainsFunc(w.Commands, checks) || slices.Contains(w.Scripts, file) && shell.HasComparison(w.text(file))
}

func namesHarness(file string) bool {
	words := strings.FieldsFunc(strings.ToLower(kit.Stem(file)), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return strings.HasPrefix(word, "test") || strings.HasPrefix(word, "runtest") ||
			slices.Contains([]string{"check", "checks", "lint", "verify", "ci", "coverage", "suite"}, word)
	})
}

func isProduct(file string) bool {
	return !isTooling(file) && !isTest(file) &&
		kit.InFolder(file, "src", "lib", "libexec", "bin", "app", "cmd", "examples")
}

func isTooling(file string) bool {
	return kit.InFolder(file, "scripts", "script", "tools", "hack", "ci", ".ci", ".github", "dev") ||
		path.Dir(file) == "build"
}
