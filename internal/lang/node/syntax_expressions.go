package node

import (
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"proctor/internal/lang/kit"
)

// name converts an identifier, and undoes esbuild's renaming of one that shadows another.
func (c *converter) name(written []byte) *kit.Node {
	token := c.take(string(written))
	n := stretch(newNode(kit.Name, string(written)), token)
	if token.name != "" && strings.HasPrefix(n.Text, token.name) {
		n.Text = token.name
	}
	return n
}

func (c *converter) literal(n js.LiteralExpr) *kit.Node {
	text := string(n.Data)
	switch {
	case n.TokenType == js.StringToken:
		return stretch(newNode(kit.String, unquote(text)), c.take(text))
	case text == "this" || text == "super" || text == "import":
		return c.name(n.Data)
	default:
		return stretch(newNode(kit.Literal, text), c.take(text))
	}
}

func (c *converter) expression(from js.IExpr) *kit.Node {
	switch n := from.(type) {
	case nil:
		return nil
	case *js.Var:
		return c.name(n.Name())
	case js.LiteralExpr:
		return c.literal(n)
	case *js.LiteralExpr:
		return c.literal(*n)
	case *js.GroupExpr:
		return c.between("(", ")", func() *kit.Node { return c.expression(n.X) })
	case *js.DotExpr:
		object := optional(n.Optional, c.expression(n.X))
		return stretch(newNode(kit.Member, n.Y.String(), object), c.take(n.Y.String()))
	case *js.IndexExpr:
		return stretch(newNode(kit.Index, "", optional(n.Optional, c.expression(n.X)), c.expression(n.Y)), c.take("]"))
	case *js.CallExpr:
		return c.call("", optional(n.Optional, c.expression(n.X)), &n.Args)
	case *js.NewExpr:
		return c.between("new", "", func() *kit.Node { return c.call("new", c.expression(n.X), n.Args) })
	case *js.ArrayExpr:
		return c.between("[", "]", func() *kit.Node { return c.array(n) })
	case *js.ObjectExpr:
		return c.between("{", "}", func() *kit.Node { return c.object(n) })
	case *js.TemplateExpr:
		return c.template(n)
	case *js.UnaryExpr:
		return c.unary(n)
	case *js.BinaryExpr:
		left := c.expression(n.X)
		operator := n.Op.String()
		c.take(operator)
		right := c.expression(n.Y)
		if js.EqToken == n.Op || strings.HasSuffix(operator, "=") && !isComparison(operator) {
			return newNode(kit.Assign, operator, newNode(kit.List, "", left), newNode(kit.List, "", right))
		}
		return newNode(kit.Operator, operator, left, right)
	case *js.CondExpr:
		return newNode(kit.If, "", c.expression(n.Cond), c.expression(n.X), c.expression(n.Y))
	case *js.CommaExpr:
		var parts []*kit.Node
		for _, part := range n.List {
			parts = append(parts, c.expression(part))
		}
		return newNode(kit.Operator, ",", parts...)
	case *js.YieldExpr:
		keyword := "yield"
		if n.Generator {
			keyword = "yield*"
		}
		return c.between("yield", "", func() *kit.Node { return newNode(kit.Other, keyword, c.expression(n.X)) })
	case *js.VarDecl:
		return newNode(kit.Block, "", c.variables(n)...)
	case *js.FuncDecl:
		marks := []*kit.Node{c.modifier(n.Async, "async")}
		keyword := c.take("function")
		marks = append(marks, c.modifier(n.Generator, "*"))
		return stretch(c.function(marks, c.optionalName(n.Name), n.Params, &n.Body), keyword)
	case *js.ArrowFunc:
		return c.arrow(n)
	case *js.MethodDecl:
		return c.method(n)
	case *js.ClassDecl:
		return c.between("class", "}", func() *kit.Node { return c.class(n) })
	default:
		text := strings.Trim(from.String(), "()") // import.meta or new.target
		return stretch(newNode(kit.Other, text), c.take(text))
	}
}

func isComparison(operator string) bool {
	switch operator {
	case "==", "===", "!=", "!==", "<=", ">=":
		return true
	default:
		return false
	}
}

func (c *converter) unary(n *js.UnaryExpr) *kit.Node {
	operator := n.Op.String()
	if n.Op == js.PostIncrToken || n.Op == js.PostDecrToken {
		return stretch(step("then "+operator, c.expression(n.X)), c.take(operator))
	}
	token := c.take(operator)
	operand := c.expression(n.X)
	switch {
	case operator == "await":
		return stretch(newNode(kit.Unwrap, operator, operand), token)
	case operator == "++" || operator == "--":
		return stretch(step(operator, operand), token)
	case operator == "void" && operand.Kind == kit.Literal:
		return stretch(newNode(kit.Literal, "undefined"), token)
	default:
		return stretch(newNode(kit.Operator, operator, operand), token)
	}
}

// step is an increment or a decrement.
func step(operator string, operand *kit.Node) *kit.Node {
	return newNode(kit.Assign, operator, newNode(kit.List, "", operand), newNode(kit.List, ""))
}

// optional marks what stands before ?. in a chain.
func optional(is bool, n *kit.Node) *kit.Node {
	if is {
		return newNode(kit.Operator, "?.", n)
	}
	return n
}

func spread(is bool, n *kit.Node) *kit.Node {
	if is {
		return newNode(kit.Operator, "...", n)
	}
	return n
}

func (c *converter) call(text string, callee *kit.Node, arguments *js.Args) *kit.Node {
	if arguments == nil && !strings.HasPrefix(c.output[c.at:], "()") {
		return newNode(kit.Call, text, callee)
	}
	return c.between("(", ")", func() *kit.Node {
		parts := []*kit.Node{callee}
		if arguments != nil {
			for _, argument := range arguments.List {
				parts = append(parts, spread(argument.Rest, c.expression(argument.Value)))
			}
		}
		return newNode(kit.Call, text, parts...)
	})
}

func (c *converter) array(n *js.ArrayExpr) *kit.Node {
	var elements []*kit.Node
	for _, element := range n.List {
		if element.Value == nil {
			elements = append(elements, newNode(kit.Other, "hole"))
			continue
		}
		elements = append(elements, spread(element.Spread, c.expression(element.Value)))
	}
	return newNode(kit.List, "", elements...)
}

// keyed converts one property. A shorthand such as {a} has one token for its key and its value.
func (c *converter) keyed(key *js.PropertyName, value func() *kit.Node) *kit.Node {
	if key.IsComputed() {
		computed := c.between("[", "]", func() *kit.Node { return c.expression(key.Computed) })
		return newNode(kit.Other, "entry", computed, value())
	}
	text, before := string(key.Literal.Data), c.at
	token := c.take(text)
	if !strings.HasPrefix(strings.TrimLeft(c.output[c.at:], `"'`), ":") {
		c.at = before
	}
	if key.Literal.TokenType == js.StringToken {
		text = unquote(text)
	}
	return stretch(newNode(kit.Pair, text, value()), token)
}

func (c *converter) object(n *js.ObjectExpr) *kit.Node {
	var properties []*kit.Node
	for _, property := range n.List {
		value := func() *kit.Node { return withDefault(c.expression(property.Value), c.expression(property.Init)) }
		if property.Name == nil {
			properties = append(properties, spread(property.Spread, value()))
		} else {
			properties = append(properties, c.keyed(property.Name, value))
		}
	}
	return newNode(kit.Record, "", properties...)
}

func (c *converter) template(n *js.TemplateExpr) *kit.Node {
	tag := c.expression(n.Tag)
	if tag == nil && len(n.List) == 0 {
		return stretch(newNode(kit.String, unquote(string(n.Tail))), c.take(string(n.Tail)))
	}
	piece := func(text []byte) *kit.Node { return stretch(newNode(kit.String, string(text)), c.take(string(text))) }
	var parts []*kit.Node
	for _, part := range n.List {
		parts = append(parts, piece(part.Value), c.expression(part.Expr))
	}
	template := newNode(kit.Other, "template", append(parts, piece(n.Tail))...)
	if tag != nil {
		return newNode(kit.Call, "", tag, template)
	}
	return template
}

func withDefault(target, value *kit.Node) *kit.Node {
	if value == nil {
		return target
	}
	return newNode(kit.Other, "default", target, value)
}

// pattern converts what a declaration binds: a name, or the shape of a list or record.
func (c *converter) pattern(from js.IBinding) *kit.Node {
	element := func(e js.BindingElement) *kit.Node {
		if e.Binding == nil {
			return newNode(kit.Name, "_")
		}
		return withDefault(c.pattern(e.Binding), c.expression(e.Default))
	}
	var parts []*kit.Node
	switch n := from.(type) {
	case *js.Var:
		return c.name(n.Name())
	case *js.BindingArray:
		return c.between("[", "]", func() *kit.Node {
			for _, e := range n.List {
				parts = append(parts, element(e))
			}
			return newNode(kit.List, "", append(parts, spread(n.Rest != nil, c.pattern(n.Rest)))...)
		})
	case *js.BindingObject:
		return c.between("{", "}", func() *kit.Node {
			for _, item := range n.List {
				parts = append(parts, c.keyed(item.Key, func() *kit.Node { return element(item.Value) }))
			}
			return newNode(kit.Record, "", append(parts, spread(n.Rest != nil, c.optionalName(n.Rest)))...)
		})
	default:
		return nil
	}
}

func (c *converter) optionalName(n *js.Var) *kit.Node {
	if n == nil {
		return nil
	}
	return c.name(n.Name())
}

// mark is a word such as var that stands before a declaration.
func mark(word string) *kit.Node { return newNode(kit.Decorator, "", newNode(kit.Literal, word)) }

// modifier converts a word such as async or static. It is nil if the word is not there.
func (c *converter) modifier(isThere bool, word string) *kit.Node {
	if !isThere {
		return nil
	}
	return stretch(mark(word), c.take(word))
}

// named gives a node the text and the range of its name, which may be nil.
func named(n, name *kit.Node) *kit.Node {
	if name != nil {
		n.Text = name.Text
		stretch(n, span{place{offset: name.Start, line: name.Line}, name.End})
	}
	return n
}

func (c *converter) parameters(from js.Params) *kit.Node {
	parameter := func(target, more *kit.Node) *kit.Node {
		if target.Kind == kit.Name {
			return named(newNode(kit.Param, "", more), target)
		}
		return newNode(kit.Param, "", target, more)
	}
	var all []*kit.Node
	for _, element := range from.List {
		target := c.pattern(element.Binding)
		var value *kit.Node
		if element.Default != nil {
			value = newNode(kit.Default, "", c.expression(element.Default))
		}
		all = append(all, parameter(target, value))
	}
	if from.Rest != nil {
		all = append(all, parameter(c.pattern(from.Rest), newNode(kit.Rest, "...")))
	}
	return newNode(kit.Params, "", all...)
}

func (c *converter) function(marks []*kit.Node, name *kit.Node, parameters js.Params, body *js.BlockStmt) *kit.Node {
	parts := slices.Concat(marks, []*kit.Node{c.parameters(parameters), c.block(body)})
	return named(newNode(kit.Function, "", parts...), name)
}

func (c *converter) arrow(n *js.ArrowFunc) *kit.Node {
	async, parameters := c.modifier(n.Async, "async"), c.parameters(n.Params)
	arrow := c.take("=>")
	var body, scope *kit.Node
	if strings.HasPrefix(c.output[c.at:], "{") {
		body = c.block(&n.Body)
	} else {
		// The parser has made up a return statement.
		value := c.expression(n.Body.List[0].(*js.ReturnStmt).Value)
		body = newNode(kit.Block, "", newNode(kit.Return, "", value))
	}
	// Only these names tell an arrow from another function.
	if body.Has(func(n *kit.Node) bool { return n.Kind == kit.Name && (n.Text == "this" || n.Text == "arguments") }) {
		scope = newNode(kit.Other, "arrow")
	}
	return stretch(newNode(kit.Function, "", async, parameters, scope, body), arrow)
}

// memberName returns the name of a class's member or, for a computed one, a decorator with its expression.
func (c *converter) memberName(n js.ClassElementName) (name, computed *kit.Node) {
	switch {
	case n.Private != nil:
		return c.name(n.Private.Name()), nil
	case n.IsComputed():
		return nil, c.between("[", "]", func() *kit.Node { return newNode(kit.Decorator, "", c.expression(n.Computed)) })
	default:
		return c.literal(n.Literal), nil
	}
}

func (c *converter) method(n *js.MethodDecl) *kit.Node {
	marks := []*kit.Node{
		c.modifier(n.Static, "static"),
		c.modifier(n.Async, "async"),
		c.modifier(n.Generator, "*"),
		c.modifier(n.Get, "get"),
		c.modifier(n.Set, "set"),
	}
	name, computed := c.memberName(n.Name)
	return c.function(append(marks, computed), name, n.Params, &n.Body)
}

func (c *converter) field(n js.Field) *kit.Node {
	static := c.modifier(n.Static, "static")
	name, computed := c.memberName(n.Name)
	var value *kit.Node
	if n.Init != nil {
		value = newNode(kit.Default, "", c.expression(n.Init))
	}
	return named(newNode(kit.Field, "", static, computed, value), name)
}

func (c *converter) class(n *js.ClassDecl) *kit.Node {
	name := c.optionalName(n.Name)
	bases := newNode(kit.List, "", c.expression(n.Extends))
	var members []*kit.Node
	for _, element := range n.List {
		switch {
		case element.Method != nil:
			members = append(members, c.method(element.Method))
		case element.StaticBlock != nil:
			members = append(members, newNode(kit.Other, "", c.modifier(true, "static"), c.block(element.StaticBlock)))
		default:
			members = append(members, c.field(element.Field))
		}
	}
	return named(newNode(kit.Class, "", bases, newNode(kit.Block, "", members...)), name)
}
