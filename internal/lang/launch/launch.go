// Package launch adjusts a verifier's command on its way to the test runner.
//
// The runner is often out of an argument's reach: `npm test` may run
// `xo && c8 ava && tsd`, with more scripts before and after. [Adjust] follows
// the command through wrappers, `sh -c` and the project's scripts, and writes
// out the part of them that leads to the runner. All else stays as it was, so
// the result fails whenever the original would, unless a trial asks otherwise.
// The scripts are read anew for each run.
package launch

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"proctor/internal/lang/kit"
)

// maxDepth ends scripts that call each other for ever.
const maxDepth = 12

// scriptVariable carries a script's text past a wrapper, to the shell that runs it.
const scriptVariable = "PROCTOR_SCRIPT"

// Others says what becomes of the steps beside the runner.
type Others int

const (
	// Keep leaves them as they are.
	Keep Others = iota
	// OnlyBuilds lets no step but a build fail the run. Steps that are known to only check are left out.
	OnlyBuilds
	// Tolerate is OnlyBuilds where even a build may fail, since old output could do no harm.
	Tolerate
)

// A Request is a command, and what is wanted of it.
type Request struct {
	Command kit.Command
	// Runner is the one to look for. If it is nil, any of Candidates is.
	Runner     *kit.Runner
	Candidates []*kit.Runner
	Launchers  []kit.Launcher
	Read       func(file string) string // from the command's folder
	Others     Others
	// ReportDir is where each start of the runner is to write a report, or "" if none is wanted.
	ReportDir string
	// Offline leaves the scripts' audits out, since they would fail for want of a network.
	Offline bool
}

// A Result is the command to run.
type Result struct {
	Argv   []string
	Starts []*kit.Runner // one for each start of a runner that was found
	// LeftOutAudit is true if the command lacks an audit that the scripts have.
	LeftOutAudit bool
}

// Adjust returns the command itself if it has nothing to change, or can't find the runner.
func Adjust(request Request) Result {
	a := &adjuster{Request: request}
	argv := request.Command.Argv
	if kit.Program(argv) == "make" && request.Others == Tolerate {
		return Result{Argv: slices.Insert(slices.Clone(argv), 1, "-i")}
	}
	text, _ := a.script(quoteAll(argv), place{})
	if len(a.starts) == 0 && request.Runner != nil && request.Runner.Hosts != nil {
		a.takesHosts = true
		text, _ = a.script(quoteAll(argv), place{})
	}
	if a.edits > 0 {
		argv = []string{"sh", "-c", text}
	}
	return Result{Argv: argv, Starts: a.starts, LeftOutAudit: a.leftOutAudit}
}

type adjuster struct {
	Request
	starts []*kit.Runner
	edits  int
	// takesHosts is true once the runner's own program has been looked for in vain.
	takesHosts   bool
	leftOutAudit bool
}

// A place is where some shell text runs.
type place struct {
	depth int
	// inScript is true once a package manager has set up the scripts' environment.
	inScript bool
	// moved is true after a cd, where the scripts that Read finds are the wrong ones.
	moved bool
}

// script returns shell text adjusted, and whether it starts the runner.
func (a *adjuster) script(text string, at place) (string, bool) {
	file, err := parse(text)
	if err != nil || at.depth > maxDepth {
		return text, false
	}
	at.depth++
	edits := a.edits
	found := a.list(file.Stmts, &at)
	if a.edits == edits {
		return text, found
	}
	return spell(file), found
}

func (a *adjuster) list(statements []*syntax.Stmt, at *place) bool {
	first := -1
	for i, statement := range statements {
		if a.statement(statement, at) && first < 0 {
			first = i
		}
	}
	// Under `set -e` these could end the script. Those after the runner may pass on its exit code.
	for _, earlier := range statements[:max(0, first)] {
		a.setAside(earlier, *at)
	}
	return first >= 0
}

// statement does not enter loops, conditions or what follows ||, which may run the runner any number of times.
func (a *adjuster) statement(s *syntax.Stmt, at *place) bool {
	if s.Background || s.Negated {
		return false
	}
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		return a.call(s, c, at)
	case *syntax.Block:
		return a.list(c.Stmts, at)
	case *syntax.Subshell:
		inner := *at
		return a.list(c.Stmts, &inner)
	case *syntax.BinaryCmd:
		left := a.statement(c.X, at)
		if c.Op != syntax.AndStmt {
			return left
		}
		right := a.statement(c.Y, at)
		if left && !right {
			a.setAside(c.Y, *at)
		} else if right && !left {
			a.setAside(c.X, *at)
		}
		return left || right
	}
	return false
}

func (a *adjuster) call(s *syntax.Stmt, c *syntax.CallExpr, at *place) bool {
	words := wordsOf(c.Args)
	skipped := a.wrappers(words.values)
	program := words.values[skipped:]
	if name := kit.Program(program); name == "cd" || name == "pushd" {
		at.moved = true
	}
	if len(program) == 0 {
		return false
	}
	replace := func(with []string) { c.Args = slices.Concat(c.Args[:skipped], words.from(skipped).spell(with)) }

	if inner := inlineScript(program); inner > 0 {
		text, found := a.script(program[inner], *at)
		if text != program[inner] {
			replace(slices.Concat(program[:inner], []string{text}, program[inner+1:]))
		}
		if found {
			return true
		}
	}
	if runner := a.runnerOf(program); runner != nil {
		a.start(runner, s, program, replace)
		return true
	}
	script, ok := a.scriptOf(program)
	if !ok && a.Offline && at.inScript && a.audits(program) {
		s.Cmd = verbatim("true")
		a.leftOutAudit = true
		a.edits++
	}
	if !ok || at.moved {
		return false
	}
	inner, edits := *at, a.edits
	inner.inScript = at.inScript || script.Shell != nil
	text, found := a.script(compose(script, words), inner)
	switch {
	case a.edits == edits:
	case script.Shell != nil && !at.inScript:
		replace(script.Shell(text))
	case skipped > 0 || len(c.Assigns) > 0:
		// A wrapper may edit its arguments, as cross-env drops their quotes. None edits a variable.
		c.Assigns = append(c.Assigns, &syntax.Assign{
			Name:  &syntax.Lit{Value: scriptVariable},
			Value: verbatimWord(Quote(text)),
		})
		replace([]string{"sh", "-c", `eval "$` + scriptVariable + `"`})
	case strings.Contains(text, "\n"): // it may end with a here-document
		s.Cmd = verbatim("( " + text + "\n)")
	default:
		s.Cmd = verbatim("( " + text + " )")
	}
	return found
}

// start gives one start of the runner its arguments.
func (a *adjuster) start(runner *kit.Runner, s *syntax.Stmt, words []string, replace func([]string)) {
	a.starts = append(a.starts, runner)
	report := path.Join(a.ReportDir, fmt.Sprint(len(a.starts)))
	var args []string
	for _, arg := range a.Command.RunnerArgs {
		args = append(args, strings.ReplaceAll(arg, kit.ReportFile, report))
	}
	if len(args) > 0 {
		replace(runner.WithArguments(words, args))
		a.edits++
	}
	if a.ReportDir != "" && runner.Reporter.IsPrinted {
		// A pipe to tee would lose the exit code, and wait for any process that a test left behind.
		capture := "%s >%[2]s; code=$?; cat %[2]s"
		if a.takesHosts {
			capture += "; grep -q '^TAP version' %[2]s || rm %[2]s" // this file may be no test after all
		}
		s.Cmd = verbatim(fmt.Sprintf("( "+capture+"; exit $code )", spell(s.Cmd), Quote(report)))
		a.edits++
	}
}

func (a *adjuster) runnerOf(words []string) *kit.Runner {
	if a.Runner != nil {
		if a.Runner.Starts(words) || a.takesHosts && a.Runner.Hosts(words) {
			return a.Runner
		}
		return nil
	}
	for _, runner := range a.Candidates {
		if runner.Starts(words) {
			return runner
		}
	}
	return nil
}

// wrappers counts the words that only start the rest.
func (a *adjuster) wrappers(words []string) int {
	if len(words) < 2 {
		return 0
	}
	name, _, assigns := strings.Cut(words[0], "=")
	count := 0
	if assigns && syntax.ValidName(name) || slices.Contains([]string{"env", "exec", "time"}, words[0]) {
		count = 1
	}
	for _, launcher := range a.Launchers {
		if count == 0 && launcher.Wrapper != nil {
			count = launcher.Wrapper(words, a.Read)
		}
	}
	if count == 0 {
		return 0
	}
	return count + a.wrappers(words[count:])
}

func (a *adjuster) scriptOf(words []string) (kit.Script, bool) {
	for _, launcher := range a.Launchers {
		if launcher.Script == nil {
			continue
		}
		if script, ok := launcher.Script(words, a.Read); ok {
			return script, true
		}
	}
	return kit.Script{}, false
}

func (a *adjuster) audits(words []string) bool {
	return slices.ContainsFunc(a.Launchers, func(l kit.Launcher) bool { return l.Audits != nil && l.Audits(words) })
}

// inlineScript returns the position of TEXT in `sh -c TEXT`, or 0.
func inlineScript(words []string) int {
	if !slices.Contains([]string{"sh", "bash", "dash", "zsh"}, kit.Program(words)) {
		return 0
	}
	for i, word := range words[:len(words)-1] {
		if strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.Contains(word, "c") {
			return i + 1
		}
	}
	return 0
}

// compose joins a script's parts. Each has a shell of its own.
func compose(script kit.Script, caller words) string {
	main := strings.TrimSpace(script.Main)
	for _, arg := range caller.spell(script.Args) {
		main += " " + spell(arg)
	}
	if script.Before == "" && script.After == "" {
		return main
	}
	var parts []string
	for _, part := range []string{script.Before, main, script.After} {
		if strings.TrimSpace(part) != "" {
			parts = append(parts, "( "+part+"\n)")
		}
	}
	return strings.Join(parts, " && ")
}
