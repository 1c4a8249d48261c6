package node

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"proctor/internal/lang/kit"
)

// parseSource takes two steps. esbuild reads TypeScript and JSX but shows no tree, so it turns the text into
// plain JavaScript, which tdewolff/parse then reads. A source map leads back to the text.
// So the tree has no types, JSX is calls, and constants such as "a" + "b" may be folded.
func parseSource(file, text string) (*kit.Node, error) {
	options := api.TransformOptions{
		Loader:           api.LoaderJSX,
		Sourcemap:        api.SourceMapExternal,
		SourcesContent:   api.SourcesContentExclude,
		MinifyWhitespace: true,
		LegalComments:    api.LegalCommentsNone,
		Charset:          api.CharsetUTF8,
		Supported:        map[string]bool{"decorators": false, "using": false, "hashbang": false},
		TsconfigRaw:      `{"compilerOptions": {"verbatimModuleSyntax": true, "experimentalDecorators": true}}`,
	}
	switch path.Ext(file) {
	case ".ts", ".mts", ".cts":
		options.Loader = api.LoaderTS
	case ".tsx":
		options.Loader = api.LoaderTSX
	case ".vue", ".svelte":
		return nil, errors.New("proctor has no parser for components")
	}
	// esbuild would follow a comment that names the text's own source map.
	plain := api.Transform(strings.ReplaceAll(text, " sourceMappingURL=data:", " sourceMappingURL=none:"), options)
	if len(plain.Errors) > 0 {
		first := plain.Errors[0]
		if first.Location == nil {
			return nil, errors.New(first.Text)
		}
		return nil, fmt.Errorf("line %d: %s", first.Location.Line, first.Text)
	}
	output := string(plain.Code)
	places, err := readSourceMap(plain.Map, output, text)
	if err != nil {
		return nil, err
	}
	program, err := js.Parse(parse.NewInputString(output), js.Options{})
	if problem, ok := errors.AsType[*parse.Error](err); ok {
		return nil, errors.New(problem.Message)
	}
	if err != nil {
		return nil, err
	}
	c := &converter{cursor{output: output, source: text, places: places}, path.Dir(file)}
	root := &kit.Node{Kind: kit.File, Children: c.statements(program.List), Line: 1, End: len(text)}
	for n := range root.All() {
		for _, child := range n.Children {
			if child.Line == 0 {
				child.Line, child.Start, child.End = n.Line, n.Start, n.Start
			}
		}
	}
	return root, nil
}

// A converter turns the parser's tree into kit's. It must visit the parts of a node in the order written.
type converter struct {
	cursor
	dir string
}

// newNode leaves out the children that are nil, and spans the rest.
func newNode(kind kit.Kind, text string, children ...*kit.Node) *kit.Node {
	n := &kit.Node{Kind: kind, Text: text}
	for _, child := range children {
		if child != nil {
			n.Children = append(n.Children, child)
			stretch(n, span{place{offset: child.Start, line: child.Line}, child.End})
		}
	}
	return n
}

// stretch widens a node's range to hold some tokens.
func stretch(n *kit.Node, tokens ...span) *kit.Node {
	for _, token := range tokens {
		if token.line == 0 {
			continue
		}
		if n.Line == 0 || token.offset < n.Start {
			n.Line, n.Start = token.line, token.offset
		}
		n.End = max(n.End, token.end)
	}
	return n
}

// between converts the parts that follow one token, and that another ends unless it is "".
func (c *converter) between(first, last string, parts func() *kit.Node) *kit.Node {
	opening := c.take(first)
	n := parts()
	return stretch(n, opening, c.take(last))
}

func (c *converter) statements(list []js.IStmt) (nodes []*kit.Node) {
	for _, statement := range list {
		switch n := statement.(type) {
		case *js.EmptyStmt, *js.Comment:
		case *js.VarDecl:
			nodes = append(nodes, c.variables(n)...)
		default:
			nodes = append(nodes, c.statement(n))
		}
	}
	return nodes
}

// block gives a body the same shape with braces and without.
func (c *converter) block(body js.IStmt) *kit.Node {
	list := []js.IStmt{body}
	if braced, ok := body.(*js.BlockStmt); ok && braced != nil {
		list = braced.List
	} else if ok || body == nil {
		return nil
	}
	convert := func() *kit.Node { return newNode(kit.Block, "", c.statements(list)...) }
	if c.sees("{") {
		return c.between("{", "}", convert)
	}
	return convert()
}

func (c *converter) statement(from js.IStmt) *kit.Node {
	// after converts what follows a keyword. Go evaluates the arguments in order, so the keyword is taken first.
	after := func(keyword span, kind kit.Kind, text string, parts ...*kit.Node) *kit.Node {
		return stretch(newNode(kind, text, parts...), keyword)
	}
	switch n := from.(type) {
	case *js.ExprStmt:
		return c.expression(n.Value)
	case *js.BlockStmt:
		return c.block(n)
	case *js.IfStmt:
		keyword, condition, then := c.take("if"), c.expression(n.Cond), c.block(n.Body)
		if n.Else != nil {
			c.take("else")
		}
		return after(keyword, kit.If, "", condition, then, c.block(n.Else))
	case *js.ReturnStmt:
		return after(c.take("return"), kit.Return, "", c.expression(n.Value))
	case *js.ThrowStmt:
		return after(c.take("throw"), kit.Throw, "", c.expression(n.Value))
	case *js.WhileStmt:
		return after(c.take("while"), kit.Loop, "while", c.expression(n.Cond), c.block(n.Body))
	case *js.DoWhileStmt:
		return after(c.take("do"), kit.Loop, "do", c.block(n.Body), c.expression(n.Cond))
	case *js.ForStmt:
		slot := func(part js.IExpr) *kit.Node { return newNode(kit.List, "", c.expression(part)) }
		return after(c.take("for"), kit.Loop, "for", slot(n.Init), slot(n.Cond), slot(n.Post), c.block(n.Body))
	case *js.ForInStmt:
		return after(c.take("for"), kit.Loop, "in", c.loopHead(n.Init, n.Value), c.block(n.Body))
	case *js.ForOfStmt:
		keyword := "of"
		if n.Await {
			keyword = "await of"
		}
		return after(c.take("for"), kit.Loop, keyword, c.loopHead(n.Init, n.Value), c.block(n.Body))
	case *js.SwitchStmt:
		return c.between("switch", "}", func() *kit.Node { return c.cases(n) })
	case *js.TryStmt:
		keyword, body := c.take("try"), c.block(n.Body)
		var catch, finally *kit.Node
		if n.Catch != nil {
			catch = after(c.take("catch"), kit.Other, "catch", c.pattern(n.Binding), c.block(n.Catch))
		}
		if n.Finally != nil {
			finally = after(c.take("finally"), kit.Other, "finally", c.block(n.Finally))
		}
		return after(keyword, kit.Try, "", body, catch, finally)
	case *js.BranchStmt:
		return after(c.take(n.Type.String()), kit.Other, strings.TrimSpace(n.Type.String()+" "+string(n.Label)))
	case *js.LabelledStmt:
		return after(c.take(string(n.Label)), kit.Other, "label "+string(n.Label), c.block(n.Value))
	case *js.WithStmt:
		return after(c.take("with"), kit.Other, "with", c.expression(n.Cond), c.block(n.Body))
	case *js.DirectivePrologueStmt:
		return after(c.take(string(n.Value)), kit.Pragma, unquote(string(n.Value)))
	case *js.ImportStmt:
		return c.between("import", "", func() *kit.Node { return c.imports(n.Default, n.List, n.Module) })
	case *js.ExportStmt:
		exported := c.between("export", "", func() *kit.Node { return c.exports(n) })
		// Before a declaration, the source map has no place for the keyword.
		before := strings.TrimRight(c.source[:min(exported.Start, len(c.source))], " \t")
		if rest, isBefore := strings.CutSuffix(before, "export"); isBefore {
			exported.Start = len(rest)
		}
		return exported
	case js.IExpr:
		return c.expression(n)
	default:
		return newNode(kit.Other, from.String())
	}
}

func (c *converter) cases(n *js.SwitchStmt) *kit.Node {
	parts := []*kit.Node{c.expression(n.Init)}
	for _, clause := range n.List {
		value := newNode(kit.List, "", c.expression(clause.Cond))
		c.take(":")
		parts = append(parts, newNode(kit.Other, "case", value, newNode(kit.Block, "", c.statements(clause.List)...)))
	}
	return newNode(kit.Switch, "", parts...)
}

func (c *converter) loopHead(variable, values js.IExpr) *kit.Node {
	kind, text := kit.Assign, "="
	var target, scope *kit.Node
	if declared, ok := variable.(*js.VarDecl); ok {
		kind, text = kit.Define, ""
		target, scope = c.pattern(declared.List[0].Binding), scopeOf(declared)
	} else {
		target = c.expression(variable)
	}
	return newNode(kind, text, newNode(kit.List, "", target), newNode(kit.List, "", c.expression(values)), scope)
}

// scopeOf marks a var, which outlives its block. It is nil for let and const, which mean the same in code that runs.
func scopeOf(n *js.VarDecl) *kit.Node {
	if n.TokenType != js.VarToken {
		return nil
	}
	return mark("var")
}

// variables gives each of `const a = 1, b = 2` a node. One that only requires a module is an import.
func (c *converter) variables(n *js.VarDecl) (nodes []*kit.Node) {
	for i, element := range n.List {
		var keyword span
		if i == 0 {
			keyword = c.take(n.TokenType.String())
		}
		target, value := c.pattern(element.Binding), c.expression(element.Default)
		defined := newNode(kit.Define, "", newNode(kit.List, "", target), newNode(kit.List, "", value), scopeOf(n))
		if bindings, module := required(target, value); bindings != nil {
			defined.Kind, defined.Text, defined.Children = kit.Import, c.resolve(module), bindings
		}
		nodes = append(nodes, stretch(defined, keyword))
	}
	return nodes
}

// required reads `name = require("m")` and `{a, b: c} = require("m")`. Of anything else it returns nil.
func required(target, value *kit.Node) (bindings []*kit.Node, module string) {
	if value == nil || value.Kind != kit.Call || len(value.Children) != 2 {
		return nil, ""
	}
	callee, argument := value.Children[0], value.Children[1]
	if callee.Kind != kit.Name || callee.Text != "require" || argument.Kind != kit.String {
		return nil, ""
	}
	if target.Kind == kit.Name {
		return []*kit.Node{newNode(kit.Binding, target.Text)}, argument.Text
	}
	for _, pair := range target.Children {
		if pair.Kind != kit.Pair || pair.Children[0].Kind != kit.Name {
			return nil, ""
		}
		bindings = append(bindings, newNode(kit.Binding, pair.Children[0].Text, newNode(kit.Name, pair.Text)))
	}
	return bindings, argument.Text
}

// resolve makes a relative module start at the project's root, so that it reads the same from any file.
func (c *converter) resolve(module string) string {
	if strings.HasPrefix(module, ".") {
		return "./" + path.Join(c.dir, module)
	}
	return module
}

func (c *converter) imports(byDefault []byte, aliases []js.Alias, module []byte) *kit.Node {
	if byDefault != nil {
		aliases = slices.Insert(slices.Clone(aliases), 0, js.Alias{Name: []byte("default"), Binding: byDefault})
	}
	var bindings []*kit.Node
	for _, alias := range aliases {
		if alias.Binding == nil {
			continue
		}
		local := c.name(alias.Binding)
		imported := newNode(kit.Name, string(alias.Name))
		if alias.Name == nil {
			imported.Text = string(alias.Binding)
		}
		local.Kind = kit.Binding
		if imported.Text != "*" {
			local.Children = []*kit.Node{imported}
		}
		bindings = append(bindings, local)
	}
	return stretch(newNode(kit.Import, c.resolve(unquote(string(module))), bindings...), c.take(string(module)))
}

func (c *converter) exports(n *js.ExportStmt) *kit.Node {
	if declared, ok := n.Decl.(*js.VarDecl); ok {
		return newNode(kit.Export, "", c.variables(declared)...)
	}
	switch {
	case n.Default:
		c.take("default")
		return newNode(kit.Export, "default", c.expression(n.Decl))
	case n.Decl != nil:
		return newNode(kit.Export, "", c.expression(n.Decl))
	case n.Module != nil:
		return newNode(kit.Export, "", c.imports(nil, n.List, n.Module))
	}
	return c.between("{", "}", func() *kit.Node {
		var pairs []*kit.Node
		for _, alias := range n.List {
			local := alias.Name
			if local == nil {
				local = alias.Binding
			}
			pairs = append(pairs, newNode(kit.Pair, string(alias.Binding), c.name(local)))
		}
		return newNode(kit.Export, "", newNode(kit.Record, "", pairs...))
	})
}

// unquote reads a string as esbuild writes it. Escapes that Go lacks stay as they are.
func unquote(quoted string) string {
	if len(quoted) < 2 {
		return quoted
	}
	var value strings.Builder
	for rest := quoted[1 : len(quoted)-1]; rest != ""; {
		letter, _, tail, err := strconv.UnquoteChar(rest, 0)
		if err != nil {
			letter, tail = '\\', rest[1:]
			if tail != "" && strings.ContainsRune("\"'`$", rune(tail[0])) {
				letter, tail = rune(tail[0]), tail[1:]
			}
		}
		value.WriteRune(letter)
		rest = tail
	}
	return value.String()
}
