package rust

import (
	"slices"
	"unicode"

	"proctor/internal/lang/kit"
)

// expression shapes a row of tokens. If there are none, it returns an empty node at the token near.
func (s shaper) expression(tokens []*kit.Node, near *kit.Node) *kit.Node {
	if len(tokens) == 0 {
		return over([]*kit.Node{near}, kit.Other, "tokens")
	}
	if n := s.control(tokens); n != nil {
		return n
	}
	for _, operators := range [][]string{{"=", "+=", "-=", "*=", "/="}, {"||"}, {"&&"}} {
		at := find(tokens, false, operators...)
		// At the start, or after another sign, these belong to a closure, a borrow or a comparison.
		if at == 0 || at == len(tokens) || tokens[at-1].Kind == punctuation || is(tokens, at-1, "move") {
			continue
		}
		left, right := s.expression(tokens[:at], near), s.expression(tokens[at+1:], near)
		if len(operators) == 1 {
			return over(tokens, kit.Operator, operators[0], left, right)
		}
		targets, values := over(tokens, kit.List, "", left), over(tokens, kit.List, "", right)
		return over(tokens, kit.Assign, tokens[at].Text, targets, values)
	}
	var parts []*kit.Node
	for rest := tokens; len(rest) > 0; {
		var part *kit.Node
		part, rest = s.operand(rest)
		parts = append(parts, part)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return over(tokens, kit.Other, "tokens", parts...)
}

// control shapes what starts with return, if, match or a loop's keyword. Of anything else it returns nil.
func (s shaper) control(tokens []*kit.Node) *kit.Node {
	if is(tokens, 0, "return") {
		if len(tokens) == 1 {
			return over(tokens, kit.Return, "")
		}
		return over(tokens, kit.Return, "", s.expression(tokens[1:], tokens[0]))
	}
	if !is(tokens, 0, "if", "match", "for", "while", "loop") {
		return nil
	}
	last := len(tokens) - 1
	if is(tokens, 0, "if") {
		last = find(tokens, false, "else") - 1
	}
	if last < 1 || !is(tokens, last, "{") {
		return nil
	}
	head, body := s.expression(tokens[1:last], tokens[0]), tokens[last]
	switch keyword := tokens[0].Text; {
	case keyword == "match":
		return over(tokens, kit.Switch, "", append([]*kit.Node{head}, s.elements(body)...)...)
	case keyword != "if":
		if in := find(tokens[:last], false, "in"); in < last {
			variables := over(tokens, kit.List, "", s.expression(tokens[1:in], body))
			values := over(tokens, kit.List, "", s.expression(tokens[in+1:last], body))
			head = over(tokens[:last], kit.Define, "", variables, values)
		}
		return over(tokens, kit.Loop, keyword, head, s.block(body))
	case last+1 < len(tokens):
		return over(tokens, kit.If, "", head, s.block(body), s.expression(tokens[last+2:], body))
	default:
		return over(tokens, kit.If, "", head, s.block(body))
	}
}

func (s shaper) elements(list *kit.Node) (nodes []*kit.Node) {
	for _, part := range splitAtCommas(list.Children, false) {
		nodes = append(nodes, s.expression(part, list))
	}
	return nodes
}

// operand reads one token, with the paths, calls and indexes that follow it.
func (s shaper) operand(tokens []*kit.Node) (n *kit.Node, rest []*kit.Node) {
	n = s.atom(tokens[0])
	isKeyword := is(tokens, 0, "mut", "in", "as", "move", "let", "if", "match", "else", "return")
	if tokens[0].Kind == punctuation || isKeyword {
		return n, tokens[1:]
	}
	at := 1
	for at < len(tokens) {
		token := tokens[at]
		isPath := n.Kind == kit.Name || n.Kind == kit.Member
		hasNext := at+1 < len(tokens)
		isBeforeWord := hasNext && (tokens[at+1].Kind == kit.Name || tokens[at+1].Kind == kit.Literal)
		switch {
		case is(tokens, at, ".") && is(tokens, at+1, "await"):
			at += 2
			n = over(tokens[:at], kit.Unwrap, "await", n)
		case is(tokens, at, ".", "::") && isBeforeWord:
			at += 2
			n = over(tokens[:at], kit.Member, tokens[at-1].Text, n)
		case is(tokens, at, "?"):
			at++
			n = over(tokens[:at], kit.Unwrap, "?", n)
		case is(tokens, at, "!") && isPath && hasNext && tokens[at+1].Kind == group:
			at += 2
			n.Text += "!"
			arguments := s.elements(tokens[at-1])
			if is(tokens, at-1, "{") {
				arguments = []*kit.Node{s.block(tokens[at-1])}
			}
			n = over(tokens[:at], kit.Call, "", slices.Insert(arguments, 0, n)...)
		case is(tokens, at, "("):
			at++
			n = unwrapped(over(tokens[:at], kit.Call, "", slices.Insert(s.elements(token), 0, n)...))
		case is(tokens, at, "["):
			at++
			n = over(tokens[:at], kit.Index, "", n, s.expression(token.Children, token))
		case is(tokens, at, "{") && isPath && unicode.IsUpper(rune(n.Text[0])):
			at++
			name := over(tokens[:at-1], kit.Type, "", n)
			n = over(tokens[:at], kit.Record, "", slices.Insert(s.pairs(token), 0, name)...)
		default:
			return n, tokens[at:]
		}
	}
	return n, nil
}

// unwrapped turns x.unwrap() and x.expect("...") into what they are, and leaves other calls alone.
func unwrapped(call *kit.Node) *kit.Node {
	callee := call.Children[0]
	isUnwrap := callee.Text == "unwrap" && len(call.Children) == 1
	isExpect := callee.Text == "expect" && len(call.Children) == 2 && call.Children[1].Kind == kit.String
	if callee.Kind == kit.Member && (isUnwrap || isExpect) {
		return over([]*kit.Node{call}, kit.Unwrap, "unwrap", callee.Children[0])
	}
	return call
}

func (s shaper) atom(token *kit.Node) *kit.Node {
	whole := []*kit.Node{token}
	switch {
	case token.Kind == punctuation:
		return over(whole, kit.Operator, token.Text)
	case token.Kind != group:
		return over(whole, token.Kind, token.Text)
	case token.Text == "{":
		return s.block(token)
	case token.Text == "[":
		return over(whole, kit.List, "", s.elements(token)...)
	case len(token.Children) > 0 && find(token.Children, false, ",") == len(token.Children):
		return s.expression(token.Children, token)
	default:
		return over(whole, kit.List, "tuple", s.elements(token)...)
	}
}

// pairs reads the fields of a struct's value.
func (s shaper) pairs(braces *kit.Node) (nodes []*kit.Node) {
	for _, part := range splitAtCommas(braces.Children, false) {
		switch {
		case part[0].Kind == kit.Name && is(part, 1, ":"):
			nodes = append(nodes, over(part, kit.Pair, part[0].Text, s.expression(part[2:], braces)))
		case part[0].Kind == kit.Name && len(part) == 1:
			nodes = append(nodes, over(part, kit.Pair, part[0].Text, s.expression(part, braces)))
		default:
			nodes = append(nodes, s.expression(part, braces))
		}
	}
	return nodes
}
