package rust

import (
	"slices"

	"proctor/internal/lang/kit"
)

// A shaper gives a token tree the outlines of items, statements and calls. It is no full parser:
// what it does not know stays a row of tokens, in a node of kind Other, so nothing is lost.
type shaper struct {
	docs map[*kit.Node]int
}

func parseSource(_, text string) (*kit.Node, error) {
	l := newLexer(text)
	tokens, err := l.trees("", 0)
	if err != nil {
		return nil, err
	}
	return &kit.Node{Kind: kit.File, Children: shaper{l.docs}.statements(tokens), Line: 1, End: len(text)}, nil
}

// over makes a node that spans some tokens, of which there is at least one. It leaves out children that are nil.
func over(tokens []*kit.Node, kind kit.Kind, text string, children ...*kit.Node) *kit.Node {
	children = slices.DeleteFunc(slices.Clone(children), func(n *kit.Node) bool { return n == nil })
	first, last := tokens[0], tokens[len(tokens)-1]
	return &kit.Node{Kind: kind, Text: text, Children: children, Line: first.Line, Start: first.Start, End: last.End}
}

// is reports whether the token at a position is one of some words, signs or opening brackets.
func is(tokens []*kit.Node, at int, texts ...string) bool {
	return at >= 0 && at < len(tokens) && tokens[at].Kind != kit.String && slices.Contains(texts, tokens[at].Text)
}

// find returns the position of the first such token outside the angle brackets of a type, or len(tokens).
func find(tokens []*kit.Node, inType bool, texts ...string) int {
	depth := 0
	for i := range tokens {
		switch {
		case depth == 0 && is(tokens, i, texts...):
			return i
		case is(tokens, i, "<") && (inType || depth > 0 || is(tokens, i-1, "::")):
			depth++
		case is(tokens, i, ">") && depth > 0:
			depth--
		}
	}
	return len(tokens)
}

func splitAtCommas(tokens []*kit.Node, inType bool) (parts [][]*kit.Node) {
	for len(tokens) > 0 {
		end := find(tokens, inType, ",")
		if end > 0 {
			parts = append(parts, tokens[:end])
		}
		tokens = tokens[min(end+1, len(tokens)):]
	}
	return parts
}

func (s shaper) block(braces *kit.Node) *kit.Node {
	return over([]*kit.Node{braces}, kit.Block, "", s.statements(braces.Children)...)
}

// attributes takes the leading #[...] off some tokens.
func (s shaper) attributes(tokens []*kit.Node) (found, rest []*kit.Node) {
	for is(tokens, 0, "#") && is(tokens, 1, "[") {
		found = append(found, over(tokens[:2], kit.Decorator, "", s.expression(tokens[1].Children, tokens[1])))
		tokens = tokens[2:]
	}
	return found, tokens
}

// keywordAt skips the words that may stand before an item's keyword.
func keywordAt(tokens []*kit.Node) int {
	at := 0
	for {
		switch {
		case is(tokens, at, "pub") && is(tokens, at+1, "("):
			at += 2
		case is(tokens, at, "extern") && at+1 < len(tokens) && tokens[at+1].Kind == kit.String:
			at += 2
		case is(tokens, at, "pub", "async", "unsafe", "default", "extern"):
			at++
		case is(tokens, at, "const") && is(tokens, at+1, "fn", "unsafe", "async", "extern"):
			at++
		default:
			return at
		}
	}
}

// statementLength counts up to a semicolon, or to the braces that end an item or a block.
func statementLength(tokens []*kit.Node) int {
	at := keywordAt(tokens)
	macroEnd := at
	for is(tokens, macroEnd+1, "::") {
		macroEnd += 2
	}
	endsInBraces := is(tokens, macroEnd+1, "!") && is(tokens, macroEnd+2, "{") ||
		is(tokens, at, "fn", "mod", "impl", "trait", "struct", "enum", "union", "macro_rules") ||
		is(tokens, at, "if", "for", "while", "loop", "match", "{")
	for i := range tokens {
		if is(tokens, i, ";") || endsInBraces && is(tokens, i, "{") && !is(tokens, i+1, "else", ".", "?", ";", "=") {
			return i + 1
		}
	}
	return len(tokens)
}

func (s shaper) statements(tokens []*kit.Node) (nodes []*kit.Node) {
	for len(tokens) > 0 {
		if is(tokens, 0, "#") && is(tokens, 1, "!") && is(tokens, 2, "[") {
			nodes = append(nodes, over(tokens[:3], kit.Decorator, "", s.expression(tokens[2].Children, tokens[2])))
			tokens = tokens[3:]
			continue
		}
		attributes, rest := s.attributes(tokens)
		length := statementLength(rest)
		whole := tokens[:len(tokens)-len(rest)+length]
		tokens, rest = rest[length:], rest[:length]
		if is(rest, length-1, ";") {
			rest = rest[:length-1]
		}
		if len(rest) == 0 {
			continue
		}
		n := s.statement(rest)
		switch {
		case n.Kind == kit.Function || n.Kind == kit.Class || n.Kind == kit.Module:
			n.Children = append(attributes, n.Children...)
		case n.Kind == kit.Define:
			n.Children = append(n.Children, attributes...)
		case len(attributes) > 0 && is(rest, keywordAt(rest), "use"):
			n = over(whole, kit.Block, "", append(attributes, n)...)
		case len(attributes) > 0:
			n = over(whole, kit.Other, "attributes", append(attributes, n)...)
		}
		n.Line, n.Start, n.End = whole[0].Line, whole[0].Start, whole[len(whole)-1].End
		if start, ok := s.docs[whole[0]]; ok {
			n.Start = start
		}
		nodes = append(nodes, n)
	}
	return nodes
}

func (s shaper) statement(tokens []*kit.Node) *kit.Node {
	at := keywordAt(tokens)
	if at+1 >= len(tokens) {
		return s.expression(tokens, tokens[0])
	}
	name, last := tokens[at+1].Text, len(tokens)-1
	var body *kit.Node
	switch {
	case is(tokens, at, "fn"):
		return s.function(tokens, at)
	case is(tokens, at, "macro_rules") && is(tokens, at+1, "!") && at+3 == last:
		return over(tokens, kit.Function, tokens[at+2].Text+"!", s.atom(tokens[last]))
	case is(tokens, at, "use"):
		return over(tokens, kit.Block, "", imports(tokens[at+1:], "")...)
	case is(tokens, at, "mod"):
		if is(tokens, last, "{") {
			body = s.block(tokens[last])
		}
		return over(tokens, kit.Module, name, body)
	case is(tokens, at, "impl", "trait") && is(tokens, last, "{"):
		return over(tokens, kit.Class, implemented(tokens[at:last]), s.row(tokens[at:last]), s.block(tokens[last]))
	case is(tokens, at, "struct", "enum") && is(tokens, last, "{"):
		body = over(tokens[last:], kit.Block, "", s.fields(tokens[last], kit.Field)...)
		return over(tokens, kit.Class, name, s.row(tokens[at:last]), body)
	case is(tokens, at, "struct", "type"):
		return over(tokens, kit.Class, name, s.row(tokens[at:]), over(tokens[last:], kit.Block, ""))
	case is(tokens, at, "let", "const", "static") && !is(tokens, at+1, "{"):
		n := s.variable(tokens, tokens[at+1:])
		if is(tokens, at, "static") {
			// A constant is made anew at each use, and a static is shared.
			n.Children = append(n.Children, over(tokens, kit.Decorator, "", over(tokens, kit.Literal, "static")))
		}
		return n
	default:
		return s.expression(tokens, tokens[0])
	}
}

func (s shaper) row(tokens []*kit.Node) *kit.Node {
	return over(tokens, kit.List, "", s.expression(tokens, tokens[0]))
}

// implemented names the trait of `trait T`, and the type of `impl<A> T for path::Type<A>`.
func implemented(head []*kit.Node) (name string) {
	depth := 0
	for i, token := range head[1:] {
		switch {
		case is(head, i+1, "<"):
			depth++
		case is(head, i+1, ">"):
			depth--
		case depth == 0 && is(head, i+1, "where", ":"):
			return name
		case depth == 0 && token.Kind == kit.Name:
			name = token.Text
		}
	}
	return name
}

// imports gives each path of a use declaration a node. prefix is the path so far.
func imports(tokens []*kit.Node, prefix string) (nodes []*kit.Node) {
	join := func(last string) string {
		if prefix == "" {
			return last
		}
		return prefix + "::" + last
	}
	switch {
	case len(tokens) == 0:
		return nil
	case is(tokens, 0, "::"):
		return imports(tokens[1:], prefix)
	case is(tokens, 1, "::"):
		return imports(tokens[2:], join(tokens[0].Text))
	case is(tokens, 0, "{"):
		for _, part := range splitAtCommas(tokens[0].Children, false) {
			nodes = append(nodes, imports(part, prefix)...)
		}
		return nodes
	}
	binding := over(tokens, kit.Binding, tokens[len(tokens)-1].Text, over(tokens, kit.Name, tokens[0].Text))
	return []*kit.Node{over(tokens, kit.Import, prefix, binding)}
}

// fields reads `name: Type` pairs, of parameters or a struct, and the variants of an enum.
func (s shaper) fields(list *kit.Node, kind kit.Kind) (nodes []*kit.Node) {
	for _, whole := range splitAtCommas(list.Children, true) {
		parts, tokens := s.attributes(whole)
		colon := find(tokens, true, ":")
		pattern := withoutVisibility(tokens[:colon])
		if is(pattern, 0, "mut") {
			pattern = pattern[1:]
		}
		name := ""
		if at := slices.IndexFunc(pattern, isVariable); at >= 0 {
			name = pattern[at].Text
			pattern = slices.Delete(slices.Clone(pattern), at, at+1)
		}
		if len(pattern) > 0 {
			parts = append(parts, s.expression(pattern, list))
		}
		if colon+1 < len(tokens) {
			parts = append(parts, over(tokens[colon+1:], kit.Type, "", s.expression(tokens[colon+1:], list)))
		}
		nodes = append(nodes, over(whole, kind, name, parts...))
	}
	return nodes
}

func isVariable(token *kit.Node) bool { return token.Kind == kit.Name && token.Text != "mut" }

func withoutVisibility(tokens []*kit.Node) []*kit.Node {
	switch {
	case is(tokens, 0, "pub") && is(tokens, 1, "("):
		return tokens[2:]
	case is(tokens, 0, "pub"):
		return tokens[1:]
	default:
		return tokens
	}
}

func (s shaper) function(tokens []*kit.Node, keyword int) *kit.Node {
	n := over(tokens, kit.Function, tokens[keyword+1].Text)
	rest := tokens[keyword+1:]
	open := find(rest, true, "(")
	if open == len(rest) {
		return s.expression(tokens, tokens[0])
	}
	n.Children = append(n.Children, over(rest[open:open+1], kit.Params, "", s.fields(rest[open], kit.Param)...))
	qualifiers, generics := withoutVisibility(tokens[:keyword]), rest[1:max(open, 1)]
	rest = rest[open+1:]
	end := len(rest)
	if is(rest, end-1, "{") {
		end--
	}
	if is(rest, 0, "->") && end > 1 {
		result := over(rest[1:end], kit.Type, "", s.expression(rest[1:end], rest[0]))
		n.Children = append(n.Children, over(rest[:end], kit.Results, "", result))
	} else {
		generics = slices.Concat(generics, rest[:end]) // a where clause
	}
	for _, words := range [][]*kit.Node{qualifiers, generics} {
		if len(words) > 0 {
			n.Children = append(n.Children, over(words, kit.Other, "signature", s.expression(words, words[0])))
		}
	}
	if end < len(rest) {
		n.Children = append(n.Children, s.block(rest[end]))
	}
	return n
}

// variable reads what follows let, const or static.
func (s shaper) variable(whole, tokens []*kit.Node) *kit.Node {
	if is(tokens, 0, "mut") && len(tokens) > 1 {
		tokens = tokens[1:]
	}
	equals := find(tokens, true, "=")
	colon := find(tokens[:equals], true, ":")
	targets := over(whole, kit.List, "", s.expression(tokens[:colon], whole[0]))
	if pattern := targets.Children[0]; pattern.Kind == kit.List && pattern.Text == "tuple" {
		targets.Children = pattern.Children
	}
	values := over(whole, kit.List, "")
	if equals < len(tokens) {
		values.Children = []*kit.Node{s.expression(tokens[equals+1:], tokens[equals])}
	}
	var annotation *kit.Node
	if colon < equals {
		written := tokens[min(colon+1, equals-1):equals]
		annotation = over(written, kit.Type, "", s.expression(tokens[colon+1:equals], tokens[colon]))
	}
	return over(whole, kit.Define, "", targets, values, annotation)
}
