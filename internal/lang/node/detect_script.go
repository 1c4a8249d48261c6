package node

import (
	"slices"
	"strings"

	sh "mvdan.cc/sh/v3/syntax"

	"proctor/internal/lang/launch"
)

// A script is a package.json script, read as far as init needs: which programs it
// runs, and which of them would receive further arguments.
type script struct {
	commands []command
	// final is the last statement, or nil if there is none or the script is no valid shell.
	final      *sh.Stmt
	statements int
	isInvalid  bool
}

// A command is one simple command of a script.
type command struct {
	env   []string // NAME=value
	words []string // From the program on, after any wrappers.
	// wrapped is true if a coverage tool, such as nyc, starts this one.
	wrapped bool
}

func parseScript(text string) script {
	file, err := sh.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return script{isInvalid: true}
	}
	s := script{statements: len(file.Stmts)}
	for node := range sh.Preorder(file) {
		if call, ok := node.(*sh.CallExpr); ok && len(call.Args) > 0 {
			s.commands = append(s.commands, newCommand(call))
		}
	}
	if len(file.Stmts) > 0 {
		s.final = file.Stmts[len(file.Stmts)-1]
	}
	return s
}

func newCommand(call *sh.CallExpr) command {
	var c command
	for _, assignment := range call.Assigns {
		if assignment.Value != nil {
			c.env = append(c.env, assignment.Name.Value+"="+launch.Value(assignment.Value))
		}
	}
	for _, word := range call.Args {
		c.words = append(c.words, launch.Value(word))
	}
	for len(c.words) > 1 {
		first, skipped := c.words[0], 1
		switch name, _, assigns := strings.Cut(first, "="); {
		case assigns && sh.ValidName(name):
			c.env = append(c.env, first)
		case first == "env":
		case isManager(first) && c.words[1] != "exec":
			return c // it may call a script, which only the package's scripts can tell
		default:
			skipped = wrapperOf(c.words, nil)
		}
		if skipped == 0 {
			break
		}
		c.wrapped = c.wrapped || first == "c8" || first == "nyc" || first == "istanbul"
		c.words = c.words[skipped:]
	}
	return c
}

func (c command) program() string { return programOf(c.words) }

func (c command) hasFlag(flags ...string) bool { return hasFlag(c.words, flags...) }

// runner names the test runner that the command starts, if init knows it.
func (c command) runner() string {
	for _, runner := range runners {
		if runner.Starts(c.words) {
			return runner.Name
		}
	}
	return ""
}

// calls names the script that the command hands over to, if any.
func (c command) calls(scripts map[string]string) string {
	name, _ := calledScript(c.words, scripts)
	return name
}

// idle reports whether the command does nothing but print or exit.
func (c command) idle() bool {
	return slices.Contains([]string{"echo", "exit", "true", ":", "printf"}, c.words[0])
}

// testsNothing is true of an empty script and of npm's "no test specified".
func (s script) testsNothing() bool {
	return !s.isInvalid && !slices.ContainsFunc(s.commands, func(c command) bool { return !c.idle() })
}

// hidesFailure is true of a script that ends like "jest || true" or "jest; exit 0".
func (s script) hidesFailure() bool {
	if len(s.commands) < 2 {
		return false
	}
	end := s.final
	if either, ok := end.Cmd.(*sh.BinaryCmd); ok && either.Op == sh.OrStmt {
		end = either.Y
	} else if s.statements == 1 {
		return false
	}
	call, ok := end.Cmd.(*sh.CallExpr)
	if !ok || len(call.Args) == 0 {
		return false
	}
	last := newCommand(call)
	return last.idle() && (last.words[0] != "exit" || slices.Equal(last.words, []string{"exit", "0"}))
}

// last returns the command that receives further arguments, if that command is sure to run
// whenever the script succeeds.
func (s script) last() (command, bool) {
	end := s.final
	if end == nil {
		return command{}, false
	}
	if both, ok := end.Cmd.(*sh.BinaryCmd); ok && both.Op == sh.AndStmt {
		end = both.Y
	}
	call, ok := end.Cmd.(*sh.CallExpr)
	if !ok || len(call.Args) == 0 || len(end.Redirs) > 0 || s.final.Background || s.final.Semicolon.IsValid() {
		return command{}, false
	}
	return newCommand(call), true
}
