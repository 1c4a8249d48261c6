package refactor

import (
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

// An argument is a value, and the parameter or option that takes it.
type argument struct {
	name       string
	value      *kit.Node
	isOptional bool // a call without it would do too
}

// calls compares two calls. Their arguments may differ as the function's parameters do.
func (m *matcher) calls(old, now *kit.Node) bool {
	// No renaming in the code turns one assertion into another.
	if m.syntax.Asserts(old) && old.Children[0].Text != now.Children[0].Text {
		return false
	}
	callees := m.callees(old, now)
	wasInput := m.isInput
	m.isInput = len(callees) > 0
	defer func() { m.isInput = wasInput }()
	if len(callees) == 0 {
		return m.match(old.Children[0], now.Children[0]) && m.worded(old, now, 1)
	}
	if m.attempt(func() bool { return m.match(old.Children[0], now.Children[0]) && m.worded(old, now, 1) }) {
		return true
	}
	callees = slices.DeleteFunc(callees, func(s succession) bool {
		return s.old.node.Child(kit.Params).Equal(s.now.node.Child(kit.Params)) && s.old.owner == s.now.owner
	})
	// The call's type is unknown, so the arguments must do for each function that it can mean.
	start := m.clone()
	for _, callee := range callees {
		m.progress = start.clone()
		if !m.callFollows(old, now, callee) {
			return false
		}
	}
	return len(callees) > 0
}

func (m *matcher) callees(old, now *kit.Node) []succession {
	name := func(s *side, callee *kit.Node) string {
		target := s.resolve(callee, nil)
		if len(target) > 0 && callee.Kind == kit.Name && target[len(target)-1] != "default" {
			return target[len(target)-1]
		}
		return callee.Text
	}
	return m.suite.code.functions(name(m.suite.before, old.Children[0]), name(m.suite.after, now.Children[0]))
}

func withoutSelf(params []*kit.Node) []*kit.Node {
	if len(params) > 0 && (params[0].Text == "self" || params[0].Text == "cls") {
		return params[1:]
	}
	return params
}

// bindArguments fails if the arguments don't fit the parameters.
func bindArguments(values, params []*kit.Node) (bound []argument, ok bool) {
	next := 0
	for _, value := range values {
		at := next
		if value.Kind == kit.Pair {
			at = slices.IndexFunc(params, func(param *kit.Node) bool { return param.Text == value.Text })
			if at < 0 {
				bound = append(bound, argument{value.Text, value.Children[0], true})
				continue
			}
			value = value.Children[0]
		}
		if at >= len(params) {
			return nil, false
		}
		isRest := params[at].Child(kit.Rest) != nil
		if at == next && !isRest {
			next++
		}
		bound = append(bound, argument{params[at].Text, value, isRest || params[at].Child(kit.Default) != nil})
	}
	return bound, true
}

func argumentsOf(call *kit.Node, function *declaration) ([]argument, bool) {
	return bindArguments(call.Children[1:], withoutSelf(function.node.Parts(kit.Params)))
}

// callFollows reports whether a call still hands a function each input that it did, under the same name.
func (m *matcher) callFollows(old, now *kit.Node, callee succession) bool {
	was, wasBound := argumentsOf(old, callee.old)
	is, isBound := argumentsOf(now, callee.now)
	if !wasBound || !isBound {
		return false
	}
	oldCallee, newCallee := old.Children[0], now.Children[0]
	switch wasMethod, isMethod := callee.old.owner != "", callee.now.owner != ""; {
	case wasMethod == isMethod:
		if !m.match(oldCallee, newCallee) {
			return false
		}
	case len(m.suite.code.moves(callee.old.name, callee.now.name)) == 0:
		return false
	case isMethod && newCallee.Kind == kit.Member: // f(x) is now x.f()
		is = slices.Insert(is, 0, argument{name: "<receiver>", value: newCallee.Children[0]})
	case wasMethod && oldCallee.Kind == kit.Member:
		was = slices.Insert(was, 0, argument{name: "<receiver>", value: oldCallee.Children[0]})
	default:
		return false
	}
	added, ok := m.pairArguments(was, m.openOptions(is, callee), callee)
	if !ok || slices.ContainsFunc(added, func(a argument) bool { return !m.isHarmless(a, old, callee) }) {
		return false
	}
	if m.makesUpForNumbers(added, callee) {
		return false
	}
	// Swapped parameters look just like a bug with swapped arguments to match, unless the function is as it was.
	if isOnlyReordered(callee) && !callee.old.node.Child(kit.Block).Equal(callee.now.node.Child(kit.Block)) {
		return false
	}
	m.adapt(callee.now.name + " takes other parameters")
	return true
}

func parameterNames(function *declaration) (names []string) {
	for _, param := range function.node.Parts(kit.Params) {
		names = append(names, plainName(param.Text))
	}
	return names
}

func isOnlyReordered(callee succession) bool {
	was, is := parameterNames(callee.old), parameterNames(callee.now)
	return !slices.Equal(was, is) && slices.Equal(slices.Sorted(slices.Values(was)), slices.Sorted(slices.Values(is)))
}

// plainName makes max_size, maxSize and MaxSize one.
func plainName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// openOptions puts the fields of a new parameter's record in its place: Options{Rate: 5}, {rate: 5},
// Options(rate=5) and WithRate(5) all become the argument rate.
func (m *matcher) openOptions(arguments []argument, callee succession) (opened []argument) {
	oldNames := parameterNames(callee.old)
	for _, a := range arguments {
		if slices.Contains(oldNames, plainName(a.name)) {
			opened = append(opened, a)
			continue
		}
		if value := m.useTemporary(a.value); value != nil {
			a.value = value
		}
		opened = append(opened, m.optionsIn(a, withoutBorrow(a.value), oldNames)...)
	}
	return opened
}

// withoutBorrow takes the & off a value. In a token tree, that is the first of two parts.
func withoutBorrow(n *kit.Node) *kit.Node {
	switch {
	case n.Kind == kit.Operator && n.Text == "&" && len(n.Children) == 1:
		return n.Children[0]
	case n.Kind == kit.Other && len(n.Children) == 2 && n.Children[0].Kind == kit.Operator && n.Children[0].Text == "&":
		return n.Children[1]
	default:
		return n
	}
}

func (m *matcher) optionsIn(a argument, options *kit.Node, oldNames []string) (opened []argument) {
	fields := options.Children
	switch {
	case options.Kind == kit.Call && declares(m.suite.code.now, options.Children[0].Text):
		fields = fields[1:]
		name := strings.TrimPrefix(plainName(options.Children[0].Text), "with")
		if len(fields) == 1 && fields[0].Kind != kit.Pair && slices.Contains(oldNames, name) {
			return []argument{{name: name, value: fields[0]}}
		}
	case options.Kind != kit.Record || m.namesTests(options.Child(kit.Type)):
		return []argument{a}
	case options.Child(kit.Type) != nil:
		fields = fields[1:]
	}
	if len(fields) == 0 || slices.ContainsFunc(fields, func(n *kit.Node) bool { return n.Kind != kit.Pair }) {
		return []argument{a}
	}
	for _, field := range fields {
		opened = append(opened, argument{field.Text, field.Children[0], a.isOptional})
	}
	return opened
}

// pairArguments matches by name, and then the renamed ones in their order. It returns the new ones that are left.
func (m *matcher) pairArguments(old, now []argument, callee succession) (added []argument, ok bool) {
	var renamed []argument
	for _, was := range old {
		at := slices.IndexFunc(now, func(is argument) bool { return plainName(is.name) == plainName(was.name) })
		if at < 0 {
			renamed = append(renamed, was)
			continue
		}
		if !m.match(was.value, now[at].value) {
			return nil, false
		}
		now = slices.Delete(now, at, at+1)
	}
	oldNames, newNames := parameterNames(callee.old), parameterNames(callee.now)
	for _, was := range renamed {
		if slices.Contains(newNames, plainName(was.name)) {
			return nil, false // the parameter is still there, and has lost its input
		}
		at := slices.IndexFunc(now, func(is argument) bool {
			return !slices.Contains(oldNames, plainName(is.name)) &&
				m.attempt(func() bool { return m.match(was.value, is.value) })
		})
		isUnused := callee.old.node.Child(kit.Block) != nil && !mentions(callee.old.node.Child(kit.Block), was.name)
		switch {
		case at >= 0:
			added, now = append(added, now[:at]...), now[at+1:]
		case !slices.Contains(oldNames, plainName(was.name)) || was.name == "" || !isUnused && !m.isPlumbing(was.value):
			return nil, false
		}
	}
	added = append(added, now...)
	return added, !slices.ContainsFunc(added, func(a argument) bool {
		return slices.Contains(oldNames, plainName(a.name))
	})
}
