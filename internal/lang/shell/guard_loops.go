package shell

import (
	"slices"

	sh "mvdan.cc/sh/v3/syntax"
)

// HasForgetfulLoop reports whether a script has a loop that may end with the result of its last turn alone,
// as `for t in a b; do sh $t; done` does. A passing test at the end of its list would hide the one before it.
func HasForgetfulLoop(text string) bool {
	script, err := parseScript(text)
	if err != nil {
		return false
	}
	for node := range sh.Preorder(script) {
		var body []*sh.Stmt
		switch loop := node.(type) {
		case *sh.ForClause:
			body = loop.Do
		case *sh.WhileClause:
			body = loop.Do
		}
		if len(body) > 0 && !remembersFailure(body, stopsOnFailure(text)) {
			return true
		}
	}
	return false
}

// remembersFailure reports whether a failure in one turn of a loop outlasts the next turn.
func remembersFailure(body []*sh.Stmt, stopsOnFailure bool) bool {
	last := body[len(body)-1]
	if chain, ok := last.Cmd.(*sh.BinaryCmd); ok && chain.Op == sh.AndStmt {
		return false // not even -e stops at the left side of &&
	}
	if stopsOnFailure {
		return true
	}
	handlers := 0
	assigned := map[string]int{}
	for _, statement := range body {
		if handlesFailure(statement) && leavesTrace(statement) {
			handlers++
		}
		for node := range sh.Preorder(statement) {
			if assignment, ok := node.(*sh.Assign); ok && assignment.Name != nil {
				assigned[assignment.Name.Value]++
			}
		}
	}
	for _, times := range assigned {
		if times > 1 {
			return false // a pass may set back what a failure set
		}
	}
	return handlers > 0 && endsInHandler(last)
}

// leavesTrace reports whether a statement can end the script, or set a variable.
func leavesTrace(statement *sh.Stmt) bool {
	for node := range sh.Preorder(statement) {
		switch node := node.(type) {
		case *sh.ArithmCmd, *sh.LetClause:
			return true
		case *sh.CallExpr:
			if len(node.Args) == 0 || slices.Contains([]string{"exit", "return"}, node.Args[0].Lit()) {
				return true
			}
		}
	}
	return false
}

// endsInHandler reports whether a statement's exit code is never that of a test, whichever branch it takes.
func endsInHandler(statement *sh.Stmt) bool {
	ends := func(body []*sh.Stmt) bool { return len(body) == 0 || endsInHandler(body[len(body)-1]) }
	switch command := statement.Cmd.(type) {
	case *sh.BinaryCmd:
		return command.Op == sh.OrStmt && endsInHandler(command.Y)
	case *sh.Block:
		return ends(command.Stmts)
	case *sh.IfClause:
		for branch := command; branch != nil; branch = branch.Else {
			if !ends(branch.Then) {
				return false
			}
		}
		return true
	case *sh.CallExpr:
		builtins := []string{"echo", "printf", "exit", "return", ":"}
		return len(command.Args) == 0 || slices.Contains(builtins, command.Args[0].Lit())
	default:
		return false
	}
}
