package refactor

import (
	"fmt"
	"slices"

	"proctor/internal/lang/kit"
)

// These end the expansion of a helper that calls itself.
const (
	deepestHelper  = 8
	mostExpansions = 1000
)

// standsFor returns what a new variable, constant or helper stands for, or nil if the node is none of these.
func (m *matcher) standsFor(old, now *kit.Node) *kit.Node {
	if t := m.temporaries[now.Text]; now.Kind == kit.Name && t.value != nil {
		if t.hasExtras && !m.returnsMore(old, t.value) {
			return nil
		}
		return m.useTemporary(now)
	}
	if now.Kind == kit.Name {
		if constant := m.newHelper(now); constant != nil && constant.Kind == kit.Define && !m.isHelperName(old) {
			return valueOf(constant)
		}
	}
	if now.Kind == kit.Call && (old.Kind != kit.Call || !m.isRenamedHelper(old, now)) {
		if body, ok := m.inline(now); ok && len(body) == 1 && body[0].Kind == kit.Return && len(body[0].Children) == 1 {
			return body[0].Children[0]
		}
	}
	return nil
}

func (m *matcher) isHelperName(old *kit.Node) bool {
	return old.Kind == kit.Name && slices.Contains(m.suite.before.resolve(old, m.locals), inTests)
}

func (m *matcher) isRenamedHelper(old, now *kit.Node) bool {
	return m.isHelperName(old.Children[0]) && m.helperNames(old.Children[0].Text, now.Children[0].Text)
}

// newHelper returns the declaration that a name leads to, if the new tests have it once and the old ones never.
func (m *matcher) newHelper(name *kit.Node) *kit.Node {
	declared := m.suite.after.helpers[name.Text]
	if len(declared) != 1 || len(m.suite.before.helpers[name.Text]) > 0 || !m.suite.after.isHelper(declared[0]) {
		return nil
	}
	isMethod := name.Kind == kit.Member && name.Children[0].Kind == kit.Name && name.Children[0].Text == "self"
	if !isMethod && !slices.Equal(m.suite.after.resolve(name, m.oldNames), []string{inTests, name.Text}) {
		return nil
	}
	if _, isHidden := m.temporaries[name.Text]; isHidden {
		return nil
	}
	return declared[0]
}

// expand replaces a statement that calls a new helper with the helper's statements.
func (m *matcher) expand(statement *kit.Node) ([]*kit.Node, bool) {
	call := valueOf(statement)
	if statement.Kind == kit.Return && len(statement.Children) == 1 {
		call = statement.Children[0]
	}
	if call.Kind != kit.Call {
		return nil, false
	}
	body, ok := m.inline(call)
	last := len(body) - 1
	if !ok || last < 0 || body[last].Kind != kit.Return {
		return body, ok && (call == statement || statement.Kind == kit.Return)
	}
	switch {
	case statement.Kind == kit.Return:
		return body, true
	case call == statement:
		return append(body[:last], body[last].Children...), true
	default:
		assignment := *statement
		assignment.Children = slices.Clone(statement.Children)
		assignment.Children[1] = &kit.Node{Kind: kit.List, Children: body[last].Children}
		return append(body[:last], &assignment), true
	}
}

// inline returns the body of a new helper, with a call's arguments in place of its parameters.
func (m *matcher) inline(call *kit.Node) ([]*kit.Node, bool) {
	declaration := m.newHelper(call.Children[0])
	if declaration == nil {
		return nil, false
	}
	helper := valueOf(declaration)
	body := flatten(helper.Parts(kit.Block))
	if helper.Kind != kit.Function || helper.Child(kit.Decorator) != nil || returnsEarly(body) {
		return nil, false
	}
	params := withoutSelf(helper.Parts(kit.Params))
	arguments, ok := bindArguments(call.Children[1:], params)
	if !ok {
		return nil, false
	}
	values := map[string]*kit.Node{}
	// Its own variables get names that nothing else has.
	for n := range helper.All() {
		if n.Kind == kit.Define {
			for _, target := range targetsOf(n) {
				values[target.Text] = &kit.Node{Kind: kit.Name, Text: fmt.Sprint(target.Text, "#", len(m.inlined))}
			}
		}
	}
	delete(values, "_")
	for _, param := range params {
		at := slices.IndexFunc(arguments, func(a argument) bool { return a.name == param.Text })
		if values[param.Text] != nil || param.Child(kit.Rest) != nil || at < 0 && param.Child(kit.Default) == nil {
			return nil, false
		}
		if at < 0 {
			values[param.Text] = param.Parts(kit.Default)[0]
			continue
		}
		// An argument that the helper drops would escape the comparison.
		if arguments[at].value.Has(isCall) && !m.isCompared(helper.Child(kit.Block), param.Text) {
			return nil, false
		}
		values[param.Text] = arguments[at].value
	}
	m.inlined = append(m.inlined, declaration)
	body = slices.DeleteFunc(slices.Clone(body), m.isPlumbing)
	for i := range body {
		body[i] = substitute(body[i], values)
	}
	return body, true
}

// isCompared reports whether a name is used outside the messages of a body.
func (m *matcher) isCompared(n *kit.Node, name string) bool {
	var words []*kit.Node
	if m.syntax.Messages != nil {
		words = m.syntax.Messages(n)
	}
	return n.Kind == kit.Name && n.Text == name || slices.ContainsFunc(n.Children, func(child *kit.Node) bool {
		return !slices.Contains(words, child) && m.isCompared(child, name)
	})
}

// returnsEarly spots a return that would leave the helper, where in the old test it left the test.
func returnsEarly(body []*kit.Node) bool {
	for i, statement := range body {
		if (i < len(body)-1 || statement.Kind != kit.Return) && hasOwnReturn(statement) {
			return true
		}
	}
	return false
}

func hasOwnReturn(n *kit.Node) bool {
	return n.Kind == kit.Return || n.Kind != kit.Function && slices.ContainsFunc(n.Children, hasOwnReturn)
}

// substitute copies a tree. It keeps the leaves, by which a name's file is known.
func substitute(n *kit.Node, values map[string]*kit.Node) *kit.Node {
	if n.Kind == kit.Name && values[n.Text] != nil {
		return values[n.Text]
	}
	if len(n.Children) == 0 {
		return n
	}
	copied := *n
	copied.Children = nil
	for _, child := range n.Children {
		copied.Children = append(copied.Children, substitute(child, values))
	}
	return &copied
}
