package launch

import (
	"mvdan.cc/sh/v3/syntax"

	"proctor/internal/lang/kit"
)

// setAside keeps a step beside the runner from failing a trial.
//
// A step that nobody knows still runs, since the tests may need what it does, and
// only its exit code is dropped. So knowing a linter by name saves time, and no more.
func (a *adjuster) setAside(s *syntax.Stmt, at place) {
	if a.Others == Keep || s.Background {
		return
	}
	if chain, ok := s.Cmd.(*syntax.BinaryCmd); ok && chain.Op == syntax.AndStmt {
		a.setAside(chain.X, at)
		a.setAside(chain.Y, at)
		return
	}
	step := a.stepOf(s, at)
	if step == kit.OnlyChecks {
		*s = syntax.Stmt{Cmd: verbatim("true")}
		a.edits++
		return
	}
	if a.setAsideInside(s, at) {
		return
	}
	if step != kit.Builds || a.Others == Tolerate {
		either := &syntax.BinaryCmd{Op: syntax.OrStmt, X: new(*s), Y: &syntax.Stmt{Cmd: verbatim("true")}}
		*s = syntax.Stmt{Cmd: &syntax.Block{Stmts: []*syntax.Stmt{{Cmd: either}}}}
		a.edits++
	}
}

// setAsideInside takes a group or a script apart, since a linter in it may come before a build.
func (a *adjuster) setAsideInside(s *syntax.Stmt, at place) bool {
	var inner []*syntax.Stmt
	switch c := s.Cmd.(type) {
	case *syntax.Block:
		inner = c.Stmts
	case *syntax.Subshell:
		inner = c.Stmts
	case *syntax.CallExpr:
		if len(c.Assigns) > 0 || !at.inScript {
			return false
		}
		inner = a.calledBy(wordsOf(c.Args), at)
		if len(inner) == 0 || !isChain(inner) {
			return false
		}
		s.Cmd = &syntax.Subshell{Stmts: inner}
	}
	at.depth++
	for _, statement := range inner {
		a.setAside(statement, at)
	}
	return len(inner) > 0
}

func isChain(statements []*syntax.Stmt) bool {
	chain, ok := statements[0].Cmd.(*syntax.BinaryCmd)
	return len(statements) > 1 || ok && chain.Op == syntax.AndStmt
}

// calledBy returns the statements of the project's script that a command runs, if it runs one.
func (a *adjuster) calledBy(command words, at place) []*syntax.Stmt {
	if at.moved || at.depth > maxDepth || len(command.values) == 0 {
		return nil
	}
	script, ok := a.scriptOf(command.values)
	if !ok {
		return nil
	}
	file, err := parse(compose(script, command))
	if err != nil {
		return nil
	}
	return file.Stmts
}

// stepOf returns the most needed of the steps in a statement.
func (a *adjuster) stepOf(s *syntax.Stmt, at place) kit.Step {
	var most kit.Step
	at.depth++
	for node := range syntax.Preorder(s) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		command := wordsOf(call.Args)
		command = command.from(a.wrappers(command.values))
		called := a.calledBy(command, at)
		for _, statement := range called {
			most = max(most, a.stepOf(statement, at))
		}
		if step := a.knownStep(command.values); len(called) == 0 || step == kit.Builds {
			most = max(most, step)
		}
	}
	if most == 0 || len(s.Redirs) > 0 && most == kit.OnlyChecks {
		return kit.UnknownStep // it sets a variable, or writes a file
	}
	return most
}

func (a *adjuster) knownStep(words []string) kit.Step {
	for _, launcher := range a.Launchers {
		if launcher.Step == nil || len(words) == 0 {
			continue
		}
		if step := launcher.Step(words); step != kit.UnknownStep {
			return step
		}
	}
	return kit.UnknownStep
}
