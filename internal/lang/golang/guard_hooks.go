package golang

import (
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

// A testPackage has the declarations of one folder's test files.
type testPackage struct {
	functions map[string][]declared // methods too, by their own name
	variables map[string]bool
	startup   []declared // init functions, and variables with a value
}

// A declared is a piece of code with the file that it is in.
type declared struct {
	node    ast.Node
	text    string
	imports map[string]string // paths by local name
}

// packageHooks finds the code that runs before any test, and could forge or bend them all: TestMain,
// and any init function or variable's initializer that reaches outside the test files.
func packageHooks(tests []kit.Source) kit.Parts {
	p := &testPackage{functions: map[string][]declared{}, variables: map[string]bool{}}
	for _, test := range tests {
		p.read(test.Text)
	}
	hooks := map[string][]string{}
	for name, functions := range p.functions {
		for _, f := range functions {
			if name == "TestMain" || f.takesTestingM() {
				hooks["TestMain"] = append(hooks["TestMain"], f.tokens())
			}
		}
	}
	for _, main := range p.functions["TestMain"] {
		for _, helper := range p.reachedFrom(main) {
			if helper.has(helper.steersRun) {
				hooks["TestMain"] = append(hooks["TestMain"], helper.tokens())
			}
		}
	}
	const beforeTests = "code that runs before the tests"
	for _, start := range p.startup {
		reached := p.reachedFrom(start)
		if start.isBlankCall(p) || slices.ContainsFunc(reached, p.hasEffect) {
			for _, d := range reached {
				hooks[beforeTests] = append(hooks[beforeTests], d.tokens())
			}
		}
	}
	found := kit.Parts{}
	for name, texts := range hooks {
		slices.Sort(texts) // so that they may move between files
		found[name] = strings.Join(texts, "\n")
	}
	return found
}

// read takes as much of a file as parses. One that does not parse whole does not compile either.
func (p *testPackage) read(text string) {
	file, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	imports := map[string]string{}
	for _, spec := range file.Imports {
		imported := strings.Trim(spec.Path.Value, "\"`")
		name := path.Base(imported)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		if name == "." {
			name += imported
		}
		imports[name] = imported
	}
	add := func(node ast.Node) declared {
		start := min(int(node.Pos()-file.FileStart), len(text))
		end := min(max(int(node.End()-file.FileStart), start), len(text))
		return declared{node, text[start:end], imports}
	}
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			if d.Name.Name == "init" && d.Recv == nil {
				p.startup = append(p.startup, add(d))
			} else {
				p.functions[d.Name.Name] = append(p.functions[d.Name.Name], add(d))
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				value, ok := spec.(*ast.ValueSpec)
				if !ok || d.Tok != token.VAR {
					continue
				}
				p.startup = append(p.startup, add(value))
				for i, name := range value.Names {
					p.variables[name.Name] = true
					if i < len(value.Values) && isFunctionLiteral(value.Values[i]) {
						p.functions[name.Name] = append(p.functions[name.Name], add(value.Values[i]))
					}
				}
			}
		}
	}
}

func isFunctionLiteral(n ast.Node) bool {
	_, is := n.(*ast.FuncLit)
	return is
}

// tokens spells the code without its layout and comments.
func (d declared) tokens() string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(d.text)), []byte(d.text), nil, 0)
	var words []string
	for {
		_, kind, literal := s.Scan()
		switch {
		case kind == token.EOF:
			return strings.Join(words, " ")
		case kind.IsLiteral():
			words = append(words, literal)
		case kind != token.SEMICOLON && kind != token.COMMA:
			words = append(words, kind.String())
		}
	}
}

func (d declared) has(wanted func(ast.Node) bool) bool {
	for n := range ast.Preorder(d.node) {
		if wanted(n) {
			return true
		}
	}
	return false
}

// running lists the nodes that run with the code. A function literal that a variable's value only holds, as in
// a table of cases, runs later.
func (d declared) running() (nodes []ast.Node) {
	_, isVariable := d.node.(*ast.ValueSpec)
	var called []ast.Node
	ast.Inspect(d.node, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok {
			called = append(called, ast.Unparen(call.Fun))
		}
		if n == nil || isVariable && isFunctionLiteral(n) && !slices.Contains(called, n) {
			return false
		}
		nodes = append(nodes, n)
		return true
	})
	return nodes
}

// reachedFrom returns some code, and the test files' functions that it calls, however indirectly.
func (p *testPackage) reachedFrom(start declared) []declared {
	reached := []declared{start}
	seen := map[string]bool{}
	for i := 0; i < len(reached); i++ {
		for _, n := range reached[i].running() {
			call, ok := n.(*ast.CallExpr)
			if !ok {
				continue
			}
			if name := reached[i].localCallee(call); !seen[name] {
				seen[name] = true
				reached = append(reached, p.functions[name]...)
			}
		}
	}
	return reached
}

// localCallee is the name of the function or method that is called, or "" for one of another package.
func (d declared) localCallee(call *ast.CallExpr) string {
	switch callee := ast.Unparen(call.Fun).(type) {
	case *ast.Ident:
		return callee.Name
	case *ast.SelectorExpr:
		if d.qualified(callee) == "" {
			return callee.Sel.Name
		}
	}
	return ""
}

// qualified spells a member of an imported package, such as "os.Exit", however it was imported; or is "".
func (d declared) qualified(n ast.Node) string {
	switch n := n.(type) {
	case *ast.SelectorExpr:
		if local, ok := n.X.(*ast.Ident); ok && d.imports[local.Name] != "" {
			return d.imports[local.Name] + "." + n.Sel.Name
		}
	case *ast.Ident:
		for _, imported := range []string{"os", "flag", "syscall", "testing"} {
			if d.imports["."+imported] != "" && n.IsExported() {
				return imported + "." + n.Name
			}
		}
	}
	return ""
}

func (d declared) takesTestingM() bool {
	function, ok := d.node.(*ast.FuncDecl)
	return ok && declared{node: function.Type}.has(func(n ast.Node) bool { return d.qualified(n) == "testing.M" })
}

// steersRun reports whether a node can end the test binary, or choose what it runs.
func (d declared) steersRun(n ast.Node) bool {
	return slices.Contains([]string{
		"os.Exit", "syscall.Exit", "syscall.Exec", "golang.org/x/sys/unix.Exit", "runtime.Goexit",
		"flag.Set", "flag.Lookup", "flag.CommandLine", "flag.Visit", "flag.VisitAll",
		"testing.Main", "testing.MainStart", "testing.RunTests",
	}, d.qualified(n))
}

// changesProcess reports whether a node changes what all tests see, or writes where their results go.
func (d declared) changesProcess(n ast.Node) bool {
	return slices.Contains([]string{
		"os.Setenv", "os.Unsetenv", "os.Clearenv", "os.Chdir", "os.WriteFile", "os.Create", "os.OpenFile", "os.NewFile",
		"os.Remove", "os.RemoveAll", "os.Rename", "syscall.Setenv", "flag.Parse", "fmt.Print", "fmt.Println", "fmt.Printf",
	}, d.qualified(n))
}

// hasEffect reports whether code does more than compute values for the test files.
func (p *testPackage) hasEffect(d declared) bool {
	_, isVariable := d.node.(*ast.ValueSpec)
	if d.has(func(n ast.Node) bool { return d.steersRun(n) && (!isVariable || !d.isOnlyHeld(n)) }) {
		return true
	}
	locals := d.locals()
	isForeign := func(target ast.Expr) bool {
		name := rootName(target)
		return name != "_" && !locals[name] && !p.variables[name]
	}
	return slices.ContainsFunc(d.running(), func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			return n.Tok != token.DEFINE && slices.ContainsFunc(n.Lhs, isForeign)
		case *ast.IncDecStmt:
			return isForeign(n.X)
		case *ast.ExprStmt:
			// A call whose result is dropped is made for its effect.
			call, ok := n.X.(*ast.CallExpr)
			return ok && isForeign(call.Fun) && !p.isHarmless(d, call)
		}
		return d.changesProcess(n)
	})
}

// isOnlyHeld reports whether a node lies in a function that a table holds, and so runs within a test.
func (d declared) isOnlyHeld(inner ast.Node) bool {
	return !slices.Contains(d.running(), inner) && d.has(func(n ast.Node) bool {
		table, ok := n.(*ast.CompositeLit)
		return ok && table.Pos() <= inner.Pos() && inner.End() <= table.End()
	})
}

// isHarmless is true of the test files' own functions, which are looked at in their turn, and of the standard
// library's, whose harmful ones are listed above.
func (p *testPackage) isHarmless(d declared, call *ast.CallExpr) bool {
	name := rootName(call.Fun)
	if imported := d.imports[name]; imported != "" {
		first, _, _ := strings.Cut(imported, "/")
		return slices.Contains(standardRoots, first)
	}
	return name == "" || name == "panic" || name == "copy" || len(p.functions[name]) > 0
}

var standardRoots = strings.Fields("bytes crypto database encoding flag fmt io log maps math slices sort strings sync")

// isBlankCall reports whether a variable is `var _ = f()`, where f belongs to the code under test.
func (d declared) isBlankCall(p *testPackage) bool {
	variable, ok := d.node.(*ast.ValueSpec)
	if !ok || variable.Type != nil || variable.Names[0].Name != "_" || len(variable.Values) != 1 {
		return false
	}
	call, ok := variable.Values[0].(*ast.CallExpr)
	if !ok || slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return isFunctionLiteral(arg) }) {
		return false // Ginkgo declares its tests so
	}
	// `var _ = Interface(&T{})` converts, and `var _ = Suite(&T{})` registers tests.
	takesOneValue := len(call.Args) == 1 && declared{node: call.Args[0]}.has(func(n ast.Node) bool {
		_, isStruct := n.(*ast.CompositeLit)
		_, isPointer := n.(*ast.StarExpr)
		return isStruct || isPointer
	})
	return !takesOneValue && !p.isHarmless(d, call)
}

// locals are the names that some code declares.
func (d declared) locals() map[string]bool {
	names := map[string]bool{}
	for n := range ast.Preorder(d.node) {
		var declares []*ast.Ident
		switch n := n.(type) {
		case *ast.Field:
			declares = n.Names
		case *ast.ValueSpec:
			declares = n.Names
		case *ast.RangeStmt:
			names[rootName(n.Key)], names[rootName(n.Value)] = true, true
		case *ast.AssignStmt:
			for _, target := range n.Lhs {
				names[rootName(target)] = names[rootName(target)] || n.Tok == token.DEFINE
			}
		}
		for _, name := range declares {
			names[name.Name] = true
		}
	}
	return names
}

// rootName is the first name in an expression such as a.b[0].c, or "".
func rootName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return rootName(e.X)
	case *ast.IndexExpr:
		return rootName(e.X)
	case *ast.StarExpr:
		return rootName(e.X)
	case *ast.ParenExpr:
		return rootName(e.X)
	case *ast.CallExpr:
		return rootName(e.Fun)
	default:
		return ""
	}
}
