package refactor

import (
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

// isHarmless reports whether an added argument can neither hand the function its answer, nor switch off
// what the test checks. call is the old call.
func (m *matcher) isHarmless(added argument, call *kit.Node, callee succession) bool {
	value := added.value
	if constant := m.useTemporary(value); constant != nil {
		value = constant
	} else if constant := m.newHelper(value); constant != nil {
		value = valueOf(constant)
	}
	if m.isPlumbing(value) {
		return true
	}
	// If the old call is still good, the tests have no need of the argument, unless the default is wrong.
	if added.isOptional || added.name == "" || m.namesTests(value) || value.Has(looksFake) {
		return false
	}
	value = m.suite.code.constantOf(value)
	shipped := m.suite.code.shippedValues(callee, added.name)
	isShipped := len(shipped) > 0 && !slices.ContainsFunc(shipped, func(n *kit.Node) bool { return !n.Equal(value) })
	isContradicted := slices.ContainsFunc(shipped, func(n *kit.Node) bool { return isConstant(n) && !n.Equal(value) })
	use := traceUse(m.suite.code, callee.now, added.name)
	switch {
	case isContradicted && (value.Kind != kit.String || use.decides):
		return false
	case isLifted(value, callee) || isDefault(value) && len(shipped) == 0:
		return true
	case echoes(value, m.test, call):
		return false
	default:
		return isShipped || !use.decides && !value.Has(isSwitch)
	}
}

// makesUpForNumbers reports whether the function computes with other numbers than it did, those that became
// arguments aside. An added value could then be chosen to hide that from the test.
func (m *matcher) makesUpForNumbers(added []argument, callee succession) bool {
	var values []*kit.Node
	for _, a := range added {
		if !m.isPlumbing(a.value) {
			values = append(values, m.suite.code.constantOf(a.value))
		}
	}
	was, is := numbersIn(callee.old.node.Child(kit.Block)), numbersIn(callee.now.node.Child(kit.Block))
	given := numbersIn(values...)
	isLost := func(number string) bool { return !slices.Contains(is, number) && !slices.Contains(given, number) }
	isNew := func(number string) bool { return !slices.Contains(was, number) }
	return len(given) > 0 && (slices.ContainsFunc(was, isLost) || slices.ContainsFunc(is, isNew))
}

func numbersIn(nodes ...*kit.Node) (numbers []string) {
	for _, root := range nodes {
		if root == nil {
			continue
		}
		for n := range root.All() {
			if n.Kind == kit.Literal && n.Text != "" && n.Text[0] >= '0' && n.Text[0] <= '9' {
				numbers = append(numbers, n.Text)
			}
		}
	}
	return numbers
}

// namesTests reports whether a value holds a function, or a variable or a helper of the tests.
func (m *matcher) namesTests(value *kit.Node) bool {
	return value.Has(func(n *kit.Node) bool {
		if !isReference(n) {
			return n.Kind == kit.Function
		}
		target := m.suite.after.resolve(n, m.oldNames)
		isVariable := target == nil || m.temporaries[n.Text].value != nil || m.extras[n.Text]
		return slices.Contains(target, inTests) || n.Kind == kit.Name && isVariable
	})
}

func looksFake(n *kit.Node) bool {
	return isReference(n) && hasWord(n.Text, "mock", "fake", "stub", "jest", "sinon")
}

func hasWord(name string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(name), word) })
}

func isConstant(n *kit.Node) bool { return n.Kind == kit.Literal || n.Kind == kit.String }

func isSwitch(n *kit.Node) bool {
	return n.Kind == kit.Literal && (strings.EqualFold(n.Text, "true") || strings.EqualFold(n.Text, "false"))
}

// isDefault reports whether a value is a record with nothing set, which asks for no special treatment.
func isDefault(value *kit.Node) bool {
	value = withoutBorrow(value)
	return value.Kind == kit.Record && !slices.ContainsFunc(value.Children, func(n *kit.Node) bool {
		return n.Kind != kit.Type
	})
}

// isLifted reports whether a constant left the function's body to become this argument.
func isLifted(value *kit.Node, callee succession) bool {
	count := func(function *kit.Node) (found int) {
		for n := range function.Child(kit.Block).All() {
			if n.Equal(value) {
				found++
			}
		}
		return found
	}
	return isConstant(value) && !isSwitch(value) && count(callee.old.node) > count(callee.now.node)
}

// echoes reports whether a value repeats a constant that the test has outside a call, as its expected values are.
func echoes(value, test, call *kit.Node) bool {
	if test == nil || test == call {
		return false
	}
	if isConstant(test) && !slices.Contains([]string{"", "0", "nil", "None", "null"}, test.Text) {
		return value.Has(test.Equal)
	}
	return slices.ContainsFunc(test.Children, func(child *kit.Node) bool { return echoes(value, child, call) })
}

// shippedValues returns what the code's old callers of a function now pass for its new parameter.
func (c *codeChange) shippedValues(callee succession, name string) (values []*kit.Node) {
	for _, caller := range c.successions {
		if caller.old.kind != kit.Function || caller == callee {
			continue
		}
		for n := range caller.now.node.All() {
			isConstructed := n.Kind == kit.Call && n.Children[0].Text == callee.now.owner
			if n.Kind != kit.Call || n.Children[0].Text != callee.now.name && !isConstructed {
				continue
			}
			value := &kit.Node{Kind: kit.Other, Text: "left out"}
			arguments, _ := argumentsOf(n, callee.now)
			for _, a := range arguments {
				if a.name == name {
					value = a.value
				}
				for _, pair := range pairsOf(a.value) {
					if pair.Text == name {
						value = pair.Children[0]
					}
				}
			}
			values = append(values, c.constantOf(value))
		}
	}
	return values
}

// constantOf looks a name up among the code's constants.
func (c *codeChange) constantOf(value *kit.Node) *kit.Node {
	for _, d := range c.now {
		if isReference(value) && d.kind == kit.Define && d.name == value.Text && isConstant(d.node) {
			return d.node
		}
	}
	return value
}

// A use is what the changed code does with a new parameter, or with what is made from it.
type use struct {
	decides bool // it picks a branch, bounds a loop, selects an entry, is called, or is itself the result

	code *codeChange
	seen map[[2]any]bool // each function and name that was followed
}

// traceUse follows a parameter through variables, fields and calls. It goes by names, so it errs towards "decides".
func traceUse(code *codeChange, function *declaration, name string) use {
	u := use{code: code, seen: map[[2]any]bool{}}
	u.follow(function.node, name)
	isParameter := slices.ContainsFunc(function.node.Parts(kit.Params), func(param *kit.Node) bool {
		return param.Text == name
	})
	if !isParameter {
		u.followField(name)
	}
	return u
}

func (u *use) followField(name string) {
	for _, d := range u.code.now {
		if d.kind == kit.Function {
			u.follow(d.node, name)
		}
	}
}

func (u *use) follow(function *kit.Node, name string) {
	if u.seen[[2]any{function, name}] || name == "" || name == "_" {
		return
	}
	u.seen[[2]any{function, name}] = true
	is := func(n *kit.Node) bool { return (isReference(n) || n.Kind == kit.String) && n.Text == name }
	holds := func(n *kit.Node) bool { return n.Has(is) }
	for n := range function.All() {
		switch n.Kind {
		case kit.If, kit.Switch, kit.Assert:
			u.decides = u.decides || len(n.Children) > 0 && holds(n.Children[0])
		case kit.Loop:
			u.decides = u.decides || slices.ContainsFunc(n.Children, func(part *kit.Node) bool {
				return part.Kind != kit.Block && holds(part)
			})
		case kit.Operator:
			u.decides = u.decides || slices.Contains([]string{"&&", "||", "??"}, n.Text) && holds(n)
		case kit.Index:
			u.decides = u.decides || slices.ContainsFunc(n.Children[1:], holds)
		case kit.Return:
			u.decides = u.decides || slices.ContainsFunc(n.Children, is)
		case kit.Pair:
			if holds(n) {
				u.followField(n.Text)
			}
			if n.Text == name {
				u.follow(function, rootOf(n)) // a pattern that gives the field another name
			}
		case kit.Define, kit.Assign:
			if holds(n.Children[1]) {
				u.followTargets(function, n.Children[0])
			}
		case kit.Call:
			u.decides = u.decides || n.Children[0].Kind == kit.Name && is(n.Children[0])
			u.followCall(n, holds)
		}
	}
}

func (u *use) followTargets(function, targets *kit.Node) {
	for _, target := range targets.Children {
		if target.Kind == kit.Member || declares(u.code.now, target.Text) {
			u.followField(target.Text)
			continue
		}
		for variable := range target.All() {
			u.follow(function, variable.Text)
		}
	}
}

func (u *use) followCall(call *kit.Node, holds func(*kit.Node) bool) {
	if !slices.ContainsFunc(call.Children[1:], holds) {
		return
	}
	name := call.Children[0].Text
	for _, d := range u.code.now {
		if d.kind != kit.Function || d.name != name && (d.owner != name || d.name != d.file.syntax.Constructor) {
			continue
		}
		arguments, _ := argumentsOf(call, d)
		for _, a := range arguments {
			if holds(a.value) {
				u.follow(d.node, a.name)
			}
		}
	}
}
