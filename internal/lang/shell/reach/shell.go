package reach

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A shell is the state of one script as it is read from top to bottom.
type shell struct {
	*walker
	at scope
	// args are $0, $1 and so on.
	args      []string
	variables map[string]string
	functions map[string]*syntax.Stmt
	// pushed has the directories that popd goes back to.
	pushed []string
}

func (w *walker) shell(at scope, text string, args []string) {
	if len(args) == 0 {
		args = []string{"sh"}
	}
	s := &shell{walker: w, at: at, args: args, variables: map[string]string{}, functions: map[string]*syntax.Stmt{}}
	s.run(text)
}

// run reads as far as the text parses, which is as far as a shell would run it.
func (s *shell) run(text string) {
	s.ShellTexts = append(s.ShellTexts, text)
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
		if err != nil {
			return
		}
		syntax.Walk(statement, s.visit)
	}
}

// subshell reads statements whose variables and directory end with them.
func (s *shell) subshell(statements []*syntax.Stmt) {
	inner := *s
	inner.variables = maps.Clone(s.variables)
	for _, statement := range statements {
		syntax.Walk(statement, inner.visit)
	}
}

func (s *shell) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.FuncDecl:
		if node.Name != nil {
			s.functions[node.Name.Value] = node.Body
		}
	case *syntax.Subshell:
		s.subshell(node.Stmts)
	case *syntax.CmdSubst:
		s.subshell(node.Stmts)
	case *syntax.DeclClause:
		s.declare(node)
	case *syntax.ForClause:
		s.loop(node)
	case *syntax.CallExpr:
		s.call(node)
	default:
		return s.steps <= maxSteps
	}
	return false
}

func (s *shell) loop(loop *syntax.ForClause) {
	name, values := "", []string{Unknown}
	if items, ok := loop.Loop.(*syntax.WordIter); ok {
		name = items.Name.Value
		if listed := s.fields(items.Items); len(listed) > 0 {
			values = listed
		}
	}
	for _, value := range values {
		if s.exhausted() {
			return
		}
		s.variables[name] = value
		for _, statement := range loop.Do {
			syntax.Walk(statement, s.visit)
		}
	}
}

func (s *shell) declare(declaration *syntax.DeclClause) {
	for _, assignment := range declaration.Args {
		if assignment.Name == nil {
			continue
		}
		if !assignment.Naked {
			s.assign(assignment)
		}
		name := assignment.Name.Value
		if value, set := s.lookup(name); set && declaration.Variant.Value == "export" {
			s.at = s.at.with(name, value)
		}
	}
}

func (s *shell) assign(assignment *syntax.Assign) {
	name, value := assignment.Name.Value, s.text(assignment.Value)
	if assignment.Array != nil {
		var items []string
		for _, element := range assignment.Array.Elems {
			items = append(items, s.text(element.Value))
		}
		value = " " + strings.Join(items, " ")
	}
	if old, _ := s.lookup(name); assignment.Append {
		value = old + value
	}
	if len(value) > maxWord {
		value = Unknown
	}
	s.variables[name] = value
	if _, exported := s.at.env[name]; exported {
		s.at = s.at.with(name, value)
	}
}

func (s *shell) call(call *syntax.CallExpr) {
	words := s.fields(call.Args)
	at := s.at
	for _, assignment := range call.Assigns {
		if len(call.Args) == 0 {
			s.assign(assignment)
		} else {
			at = at.with(assignment.Name.Value, s.text(assignment.Value))
		}
	}
	if len(words) == 0 || s.exhausted() {
		return
	}
	switch name, last := words[0], words[len(words)-1]; {
	case s.functions[name] != nil:
		s.within(s.at.file, name, words[1:], func() { syntax.Walk(s.functions[name], s.visit) })
	case name == "cd" || name == "pushd":
		s.pushed = append(slices.Clip(s.pushed), s.at.dir)
		if last == "-" && len(s.pushed) > 1 {
			s.at.dir = s.pushed[len(s.pushed)-2]
		} else {
			s.at.dir = Resolve(s.at.dir, last)
		}
	case name == "popd" && len(s.pushed) > 0:
		s.at.dir = s.pushed[len(s.pushed)-1]
		s.pushed = s.pushed[:len(s.pushed)-1]
	case name == "shift" && len(s.args) > 1:
		s.args = slices.Concat(s.args[:1], s.args[2:])
	case name == "eval":
		s.within(s.at.file, "eval", s.args[1:], func() { s.run(strings.Join(words[1:], " ")) })
	case (name == "." || name == "source") && len(words) > 1:
		if file, text := s.first(s.at.dir, words[1]); file != "" {
			s.addCall(Call{From: s.at.file, Script: file, Sourced: true})
			s.within(file, "", s.args[1:], func() { s.run(text) })
		}
	default:
		s.command(at, words)
	}
}

// within reads a function or a sourced file, which shares the caller's variables.
func (s *shell) within(file, name string, args []string, read func()) {
	outer, outerArgs := s.at, s.args
	inner, ok := s.at.enter(file, "shell "+name)
	if !ok {
		return
	}
	s.at, s.args = inner, slices.Concat(s.args[:1], args)
	read()
	s.at.file, s.at.callers, s.args = outer.file, outer.callers, outerArgs
}

func (s *shell) lookup(name string) (string, bool) {
	if n, err := strconv.Atoi(name); err == nil && n >= 0 {
		if n < len(s.args) {
			return s.args[n], true
		}
		return "", true
	}
	switch name {
	case "@", "*":
		return strings.Join(s.args[1:], " "), true
	case "PWD":
		return path.Join(Root, s.at.dir), true
	case "GITHUB_WORKSPACE", "CI_PROJECT_DIR":
		return Root, true
	case "BASH_SOURCE":
		return path.Join(Root, s.at.file), true
	}
	if value, ok := s.variables[name]; ok {
		return value, true
	}
	value, ok := s.at.env[name]
	return value, ok
}
