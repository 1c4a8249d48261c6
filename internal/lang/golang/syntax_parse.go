package golang

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"proctor/internal/lang/kit"
)

// A converter turns go/parser's tree into kit's.
type converter struct {
	file     *token.File
	comments []*ast.CommentGroup
}

func parseSource(file, text string) (*kit.Node, error) {
	positions := token.NewFileSet()
	source, err := parser.ParseFile(positions, file, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	c := converter{positions.File(source.Pos()), source.Comments}
	root := &kit.Node{Kind: kit.File, Text: source.Name.Name, Line: 1, End: len(text)}
	for _, declaration := range source.Decls {
		root.Children = append(root.Children, c.declarations(declaration)...)
	}
	return root, nil
}

// node leaves out the children that are nil.
func (c converter) node(at ast.Node, kind kit.Kind, text string, children ...*kit.Node) *kit.Node {
	return &kit.Node{
		Kind:     kind,
		Text:     text,
		Children: slices.DeleteFunc(children, func(child *kit.Node) bool { return child == nil }),
		Line:     c.file.PositionFor(at.Pos(), false).Line,
		Start:    c.file.Offset(at.Pos()),
		End:      c.file.Offset(at.End()),
	}
}

func convertAll[N ast.Node](c converter, list []N) (nodes []*kit.Node) {
	for _, n := range list {
		nodes = append(nodes, c.convert(n))
	}
	return nodes
}

func (c converter) declarations(declaration ast.Decl) (nodes []*kit.Node) {
	group, ok := declaration.(*ast.GenDecl)
	if !ok {
		return []*kit.Node{c.convert(declaration)}
	}
	for i, spec := range group.Specs {
		n := c.convert(spec)
		if group.Tok == token.IMPORT && !group.Lparen.IsValid() {
			n.Start = c.file.Offset(group.Pos())
		}
		if value, ok := spec.(*ast.ValueSpec); ok {
			n.Children = append(n.Children, c.directives(group.Doc)...)
			n.Children = append(n.Children, c.directives(value.Doc)...)
			usesIota := n.Has(func(inner *kit.Node) bool { return inner.Kind == kit.Name && inner.Text == "iota" })
			if group.Tok == token.CONST && (usesIota || len(value.Values) == 0) {
				// Its value depends on its place in the group.
				n.Children[1].Children = append(n.Children[1].Children, c.node(spec, kit.Literal, strconv.Itoa(i)))
			}
		}
		nodes = append(nodes, n)
	}
	return nodes
}

// directives are the comments that the compiler reads, such as go:embed.
func (c converter) directives(doc *ast.CommentGroup) (nodes []*kit.Node) {
	if doc == nil {
		return nil
	}
	for _, comment := range doc.List {
		if strings.HasPrefix(comment.Text, "//go:") {
			text := c.node(comment, kit.String, strings.TrimSpace(comment.Text))
			nodes = append(nodes, c.node(comment, kit.Decorator, "", text))
		}
	}
	return nodes
}

func (c converter) convert(from ast.Node) *kit.Node {
	switch n := from.(type) {
	case nil:
		return nil
	case *ast.ImportSpec:
		return c.importOf(n)
	case *ast.TypeSpec:
		return c.class(n)
	case *ast.ValueSpec:
		names := c.node(n, kit.List, "", convertAll(c, n.Names)...)
		return c.node(n, kit.Define, "", names, c.node(n, kit.List, "", convertAll(c, n.Values)...), c.typeOf(n.Type))
	case *ast.FuncDecl:
		return c.declaredFunction(n)
	case ast.Stmt:
		return c.statement(n)
	default:
		return c.expression(n)
	}
}

func (c converter) importOf(n *ast.ImportSpec) *kit.Node {
	module, _ := strconv.Unquote(n.Path.Value)
	// A package's name is not in its path, but by convention it is the last part before any version.
	local := path.Base(module)
	if _, err := strconv.Atoi(strings.TrimPrefix(local, "v")); err == nil {
		local = path.Base(path.Dir(module))
	}
	local, _, _ = strings.Cut(strings.TrimPrefix(local, "go-"), ".")
	if n.Name != nil {
		local = n.Name.Name
	}
	switch local {
	case "_":
		return c.node(n, kit.Import, module)
	case ".":
		local = "*"
	}
	return c.node(n, kit.Import, module, c.node(n, kit.Binding, local))
}

func (c converter) class(n *ast.TypeSpec) *kit.Node {
	bases := c.node(n, kit.List, "")
	if n.TypeParams != nil {
		bases.Children = c.fields(n.TypeParams, kit.Param)
	}
	if n.Assign.IsValid() {
		bases.Text = "alias"
	}
	body := c.node(n.Type, kit.Block, "")
	switch shape := n.Type.(type) {
	case *ast.StructType:
		body.Children = c.fields(shape.Fields, kit.Field)
	case *ast.InterfaceType:
		body.Children = c.fields(shape.Methods, kit.Field)
	default:
		bases.Children = append(bases.Children, c.convert(shape))
	}
	return c.node(n, kit.Class, n.Name.Name, bases, body)
}

func (c converter) typeOf(n ast.Expr) *kit.Node {
	if n == nil {
		return nil
	}
	return c.node(n, kit.Type, "", c.convert(n))
}

// fields gives each name of `a, b int` a node of its own.
func (c converter) fields(list *ast.FieldList, kind kit.Kind) (nodes []*kit.Node) {
	for _, field := range list.List {
		names := field.Names
		if len(names) == 0 {
			names = []*ast.Ident{{}}
		}
		for _, name := range names {
			var rest, tag *kit.Node
			if _, ok := field.Type.(*ast.Ellipsis); ok {
				rest = c.node(field.Type, kit.Rest, "...")
			}
			if field.Tag != nil {
				tag = c.convert(field.Tag)
			}
			nodes = append(nodes, c.node(field, kind, name.Name, rest, c.typeOf(field.Type), tag))
		}
	}
	return nodes
}

func (c converter) function(at ast.Node, name string, signature *ast.FuncType, body *ast.BlockStmt) *kit.Node {
	params := c.node(signature.Params, kit.Params, "", c.fields(signature.Params, kit.Param)...)
	n := c.node(at, kit.Function, name, params)
	if signature.Results != nil {
		results := c.node(signature.Results, kit.Results, "")
		var names []*kit.Node
		for _, result := range c.fields(signature.Results, kit.Param) {
			results.Children = append(results.Children, result.Child(kit.Type))
			if result.Text != "" {
				names = append(names, c.node(signature.Results, kit.Name, result.Text))
			}
		}
		n.Children = append(n.Children, results)
		if names != nil {
			// The body can read and set them, as it does its own variables.
			variables, values := c.node(at, kit.List, "", names...), c.node(at, kit.List, "")
			defined := c.node(at, kit.Define, "", variables, values)
			n.Children = append(n.Children, c.node(at, kit.Other, "results", defined))
		}
	}
	if signature.TypeParams != nil {
		n.Children = append(n.Children, c.node(at, kit.Other, "generics", c.fields(signature.TypeParams, kit.Param)...))
	}
	if body != nil {
		n.Children = append(n.Children, c.convert(body))
	}
	return n
}

func (c converter) declaredFunction(from *ast.FuncDecl) *kit.Node {
	n := c.function(from, from.Name.Name, from.Type, from.Body)
	if from.Recv != nil && len(from.Recv.List) > 0 {
		field := from.Recv.List[0]
		receiver := c.node(field, kit.Receiver, "", convertAll(c, field.Names)...)
		for part := range c.convert(field.Type).All() {
			if part.Kind == kit.Name && receiver.Text == "" {
				receiver.Text = part.Text
			}
		}
		if _, isPointer := ast.Unparen(field.Type).(*ast.StarExpr); isPointer {
			n.Children = slices.Insert(n.Children, 1, c.node(field, kit.Other, "pointer receiver"))
		}
		n.Children = slices.Insert(n.Children, 0, receiver)
	}
	if body := n.Child(kit.Block); body != nil && strings.HasPrefix(n.Text, "Example") {
		body.Children = append(body.Children, c.expectedOutput(from.Body)...)
	}
	return n
}

// expectedOutput reads the last comment of an example, which is its assertion.
func (c converter) expectedOutput(body *ast.BlockStmt) []*kit.Node {
	for _, group := range slices.Backward(c.comments) {
		if group.Pos() < body.Pos() || group.End() > body.End() {
			continue
		}
		text := strings.TrimSpace(group.Text())
		if strings.HasPrefix(strings.TrimPrefix(strings.ToLower(text), "unordered "), "output:") {
			return []*kit.Node{c.node(group, kit.Assert, text)}
		}
		break
	}
	return nil
}

func (c converter) statement(from ast.Stmt) *kit.Node {
	switch n := from.(type) {
	case *ast.ExprStmt:
		return c.convert(n.X)
	case *ast.BlockStmt:
		return c.node(n, kit.Block, "", convertAll(c, n.List)...)
	case *ast.DeclStmt:
		declared := c.declarations(n.Decl)
		if len(declared) == 1 {
			return declared[0]
		}
		return c.node(n, kit.Block, "", declared...)
	case *ast.AssignStmt:
		targets := c.node(n, kit.List, "", convertAll(c, n.Lhs)...)
		values := c.node(n, kit.List, "", convertAll(c, n.Rhs)...)
		if n.Tok == token.DEFINE {
			return c.node(n, kit.Define, "", targets, values)
		}
		return c.node(n, kit.Assign, n.Tok.String(), targets, values)
	case *ast.IncDecStmt:
		return c.node(n, kit.Assign, n.Tok.String(), c.node(n, kit.List, "", c.convert(n.X)), c.node(n, kit.List, ""))
	case *ast.IfStmt:
		branch := c.node(n, kit.If, "", c.convert(n.Cond), c.convert(n.Body), c.convert(n.Else))
		if n.Init == nil {
			return branch
		}
		return c.node(n, kit.Block, "", c.convert(n.Init), branch)
	case *ast.SwitchStmt:
		head := c.node(n, kit.List, "", c.slot(n, n.Init), c.convert(n.Tag))
		for _, clause := range n.Body.List {
			head.Children = append(head.Children, convertAll(c, clause.(*ast.CaseClause).List)...)
		}
		return c.node(n, kit.Switch, "", head, c.convert(n.Body))
	case *ast.CaseClause:
		values := c.node(n, kit.List, "", convertAll(c, n.List)...)
		return c.node(n, kit.Other, "case", values, c.node(n, kit.Block, "", convertAll(c, n.Body)...))
	case *ast.CommClause:
		return c.node(n, kit.Other, "case", c.slot(n, n.Comm), c.node(n, kit.Block, "", convertAll(c, n.Body)...))
	case *ast.ForStmt:
		return c.node(n, kit.Loop, "for", c.slot(n, n.Init), c.slot(n, n.Cond), c.slot(n, n.Post), c.convert(n.Body))
	case *ast.RangeStmt:
		variables := c.node(n, kit.List, "", c.convert(n.Key), c.convert(n.Value))
		head := c.node(n, kit.Define, "", variables, c.node(n.X, kit.List, "", c.convert(n.X)))
		if n.Tok == token.ASSIGN {
			head.Kind, head.Text = kit.Assign, "="
		}
		return c.node(n, kit.Loop, "range", head, c.convert(n.Body))
	case *ast.ReturnStmt:
		return c.node(n, kit.Return, "", convertAll(c, n.Results)...)
	case *ast.BranchStmt:
		return c.other(n, n.Tok.String())
	default:
		return c.other(n, "")
	}
}

// slot keeps the place of a part that may be missing.
func (c converter) slot(in, part ast.Node) *kit.Node {
	return c.node(in, kit.List, "", c.convert(part))
}

func (c converter) expression(from ast.Node) *kit.Node {
	switch n := from.(type) {
	case *ast.ParenExpr:
		return c.convert(n.X)
	case *ast.Ident:
		if n.Name == "true" || n.Name == "false" || n.Name == "nil" {
			return c.node(n, kit.Literal, n.Name)
		}
		return c.node(n, kit.Name, n.Name)
	case *ast.BasicLit:
		if text, err := strconv.Unquote(n.Value); err == nil && n.Kind == token.STRING {
			return c.node(n, kit.String, text)
		}
		return c.node(n, kit.Literal, n.Value)
	case *ast.SelectorExpr:
		return c.node(n, kit.Member, n.Sel.Name, c.convert(n.X))
	case *ast.CallExpr:
		call := c.node(n, kit.Call, "", convertAll(c, append([]ast.Expr{n.Fun}, n.Args...))...)
		if last := len(call.Children) - 1; n.Ellipsis.IsValid() {
			call.Children[last] = c.node(n.Args[last-1], kit.Operator, "...", call.Children[last])
		}
		return call
	case *ast.FuncLit:
		return c.function(n, "", n.Type, n.Body)
	case *ast.CompositeLit:
		return c.node(n, kit.Record, "", append([]*kit.Node{c.typeOf(n.Type)}, convertAll(c, n.Elts)...)...)
	case *ast.KeyValueExpr:
		if key, ok := n.Key.(*ast.Ident); ok {
			return c.node(n, kit.Pair, key.Name, c.convert(n.Value))
		}
		return c.other(n, "")
	case *ast.StructType:
		return c.node(n, kit.Other, "struct", c.fields(n.Fields, kit.Field)...)
	case *ast.ChanType:
		return c.other(n, fmt.Sprint("chan ", n.Dir))
	case *ast.IndexExpr:
		return c.node(n, kit.Index, "", c.convert(n.X), c.convert(n.Index))
	case *ast.SliceExpr:
		return c.node(n, kit.Index, "", c.convert(n.X), c.slot(n, n.Low), c.slot(n, n.High), c.slot(n, n.Max))
	case *ast.BinaryExpr:
		return c.node(n, kit.Operator, n.Op.String(), c.convert(n.X), c.convert(n.Y))
	case *ast.UnaryExpr:
		return c.node(n, kit.Operator, n.Op.String(), c.convert(n.X))
	case *ast.StarExpr:
		return c.node(n, kit.Operator, "*", c.convert(n.X))
	default:
		return c.other(n, "")
	}
}

// other converts a node for which kit has no kind. Its name is its type's, unless one is given.
func (c converter) other(from ast.Node, name string) *kit.Node {
	if name == "" {
		name = strings.TrimPrefix(fmt.Sprintf("%T", from), "*ast.")
	}
	n := c.node(from, kit.Other, name)
	ast.Inspect(from, func(part ast.Node) bool {
		if _, isComment := part.(*ast.CommentGroup); part != nil && part != from && !isComment {
			n.Children = append(n.Children, c.convert(part))
		}
		return part == from
	})
	return n
}
