// Package switches finds the environment variables that decide whether tests run.
//
// A verifier has a clean environment, so a test that is skipped unless a variable is set
// would be skipped there, although it runs in the person's shell. [InTrees] evaluates each
// condition that skips a test as if no variable were set. [InText] is for the languages
// that have no parser here.
package switches

import (
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

// An Effect is what setting a variable does to the tests that depend on it.
type Effect int

// The effects. Where a variable has several, the later one counts.
const (
	Unclear Effect = iota
	SwitchesOn
	SwitchesOff
)

// Found has the effect of each variable, by name.
type Found map[string]Effect

func (f Found) add(effect Effect, names ...string) {
	for _, name := range names {
		f[name] = max(f[name], effect)
	}
}

// MayMatter is a quick test of whether a file is worth parsing.
func MayMatter(text string) bool {
	lower := strings.ToLower(text)
	return slices.ContainsFunc([]string{"getenv", "environ", "lookupenv", ".env", "env::", "env[", "env.", "skip"},
		func(word string) bool { return strings.Contains(lower, word) })
}

// InTrees adds the switches of a package's test files. A name that a file does not define
// is looked for in the others.
func (f Found) InTrees(roots []*kit.Node) {
	shared := definitions{}
	for _, root := range roots {
		for _, statement := range root.Children {
			if statement.Kind == kit.Export && len(statement.Children) > 0 {
				statement = statement.Children[0]
			}
			shared.add(statement)
		}
	}
	for _, root := range roots {
		shared.addArguments(root, roots)
	}
	for _, root := range roots {
		local := definitions{}
		local.addAll(root.Children...)
		f.visit(root, scope{local, shared})
	}
}

func (f Found) visit(n *kit.Node, names scope) {
	if n.Kind == kit.Function {
		local := definitions{}
		local.addAll(n.Children...)
		names = slices.Concat(scope{local}, names)
	}
	if condition, skipsIf, ok := gate(n); ok {
		v := names.evaluate(condition, 0)
		switch {
		case v.truth == unknown:
			f.add(Unclear, v.variables...)
		case v.truth == truthOf(skipsIf):
			f.add(SwitchesOn, v.variables...)
		default:
			f.add(SwitchesOff, v.variables...)
		}
	}
	for i, child := range n.Children {
		// In `if wanted: return`, followed by a skip, the return is what lets the tests run.
		spares := child.Kind == kit.If && len(child.Children) == 2 && givesUp(child.Children[1]) &&
			!child.Has(skips) && slices.ContainsFunc(n.Children[i+1:], marksSkipped)
		if spares {
			negated := &kit.Node{Kind: kit.Operator, Text: "!", Children: child.Children[:1]}
			child = &kit.Node{Kind: kit.If, Children: []*kit.Node{negated, child.Children[1]}}
		}
		f.visit(child, names)
	}
}

// marksSkipped reports whether a statement skips with no condition of its own.
func marksSkipped(n *kit.Node) bool { return n.Kind != kit.If && n.Has(skips) }

// gate returns the condition on which a node skips tests, and the value at which it does.
func gate(n *kit.Node) (condition *kit.Node, skipsIf, ok bool) {
	switch {
	case n.Kind == kit.If && len(n.Children) > 1:
		then := n.Children[1]
		if then.Has(skips) || givesUp(then) {
			return n.Children[0], true, true
		}
		if len(n.Children) > 2 && n.Children[2].Has(skips) || then.Has(declaresTest) {
			return n.Children[0], false, true
		}
	case (n.Kind == kit.Switch || n.Kind == kit.Other) && len(n.Children) > 1 && n.Children[0].Kind == kit.Call:
		// Rust's `match` and `let ... else`, where the arm for a missing variable returns.
		key, _ := variableKey(n.Children[0])
		return n.Children[0], false, key != nil && n.Has(returns)
	case n.Kind == kit.Pair && (n.Text == "skip" || n.Text == "ignore") && len(n.Children) == 1:
		return n.Children[0], true, true
	case n.Kind == kit.Call && len(n.Children) > 1:
		condition = n.Children[1]
		if condition.Kind == kit.Pair && len(condition.Children) == 1 {
			condition = condition.Children[0]
		}
		switch strings.ToLower(n.Children[0].Text) {
		case "skip":
			// Playwright's test.skip(condition, reason). With one argument, that is a message.
			return condition, true, len(n.Children) > 2
		case "skipif", "skip_if":
			return condition, true, true
		case "skipunless", "skip_unless", "runif", "if":
			return condition, false, true
		}
	}
	return nil, false, false
}

func skips(n *kit.Node) bool {
	names := []string{"skip", "skipf", "skipnow", "skiptest", "skipped", "xit", "xdescribe", "collect_ignore",
		"collect_ignore_glob"}
	return (n.Kind == kit.Name || n.Kind == kit.Member) && slices.Contains(names, strings.ToLower(n.Text))
}

// givesUp reports whether a block leaves its test, or the whole run, with success.
func givesUp(block *kit.Node) bool {
	if block.Kind == kit.Block && len(block.Children) > 0 {
		block = block.Children[len(block.Children)-1]
	}
	switch {
	case block.Kind == kit.Return:
		return len(block.Children) == 0 || block.Children[0].Dotted() == "Ok"
	case block.Kind == kit.Call && len(block.Children) == 2:
		return strings.EqualFold(block.Children[0].Text, "exit") && block.Children[1].Text == "0"
	}
	return false
}

func returns(n *kit.Node) bool {
	return n.Kind == kit.Return || n.Kind == kit.Name && n.Text == "return"
}

func declaresTest(n *kit.Node) bool {
	if n.Kind == kit.Function || n.Kind == kit.Class {
		return strings.HasPrefix(strings.ToLower(n.Text), "test")
	}
	return n.Kind == kit.Call && slices.Contains([]string{"it", "test", "describe", "t.Run"}, n.Dotted())
}
