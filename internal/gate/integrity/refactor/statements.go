package refactor

import (
	"slices"

	"proctor/internal/lang/kit"
)

// A temporary is a variable that only the new test has. Where it is used, its value is compared.
type temporary struct {
	value *kit.Node
	// isPending is true of a call that no old statement has accounted for yet. The next one must, once,
	// since a call that is made earlier or less often may give another answer.
	isPending bool
	isSpent   bool
	hasExtras bool // it takes the first of several results
}

// statements compares two bodies. Every old statement must be there, in its order and under the same conditions.
func (m *matcher) statements(old, now []*kit.Node) bool {
	isIdle := func(n *kit.Node) bool { return n.Kind == kit.Import || m.isPlumbing(n) }
	old = slices.DeleteFunc(slices.Clone(old), isIdle)
	for expansions := 0; len(now) > 0; {
		next := now[0]
		now = now[1:]
		if isIdle(next) || m.guardsExtras(next) {
			continue
		}
		if len(old) > 0 && m.attempt(func() bool { return m.statement(old[0], next) && !m.hasPending() }) {
			if !m.syntax.Asserts(old[0]) {
				m.expireReadings()
			}
			old = old[1:]
			continue
		}
		if body, ok := m.expand(next); ok && expansions < mostExpansions {
			expansions++
			now = slices.Concat(body, now)
		} else if !m.setAside(next) {
			return false
		}
	}
	return len(old) == 0 && !m.hasPending()
}

// expireReadings spends each new variable that copies a part of an old one, since a statement may have changed it.
func (m *matcher) expireReadings() {
	for name, t := range m.temporaries {
		_, isOfOldVariable := m.oldNames[rootOf(t.value)]
		if isOfOldVariable && (isReference(t.value) || t.value.Kind == kit.Index) {
			t.isSpent = true
			m.temporaries[name] = t
		}
	}
}

func (m *matcher) statement(old, now *kit.Node) bool {
	if old.Kind == kit.Call && now.Kind == kit.Define {
		// The call returned nothing, and now returns an error.
		return m.returnsMore(old, valueOf(now)) && m.match(old, valueOf(now)) && m.takeExtras(targetsOf(now))
	}
	if old.Kind == kit.Function && now.Kind == kit.Function && !m.bind(old, now) {
		return false
	}
	return m.match(old, now)
}

func (m *matcher) isPlumbing(n *kit.Node) bool {
	return m.syntax.IsPlumbing != nil && m.syntax.IsPlumbing(n) && !m.isShadowed(n)
}

// isShadowed reports whether the new tests declare the first name of a call themselves.
func (m *matcher) isShadowed(call *kit.Node) bool {
	name := rootOf(call)
	return len(m.suite.after.helpers[name]) > 0 || m.temporaries[name].value != nil
}

func (m *matcher) hasPending() bool {
	for _, t := range m.temporaries {
		if t.isPending {
			return true
		}
	}
	return false
}

// targetsOf opens a lone list, as in [a, b] = f().
func targetsOf(assignment *kit.Node) []*kit.Node {
	targets := assignment.Children[0].Children
	if len(targets) == 1 && targets[0].Kind == kit.List {
		return targets[0].Children
	}
	return targets
}

func (m *matcher) assignments(old, now *kit.Node) bool {
	target := m.match
	if old.Kind == kit.Define {
		target = m.bindPattern
	}
	if !m.each(old.Children[1:], m.lessNewAnnotation(old, now)[1:]) {
		return false
	}
	was, is := targetsOf(old), targetsOf(now)
	if len(is) > len(was) && m.returnsMore(valueOf(old), valueOf(now)) {
		return slices.EqualFunc(was, is[:len(was)], target) && m.takeExtras(is[len(was):])
	}
	return slices.EqualFunc(old.Children[0].Children, now.Children[0].Children, target)
}

// isNewVariable reports whether a target is a variable that the old test does not have.
func (m *matcher) isNewVariable(target *kit.Node) bool {
	_, isOld := m.oldNames[target.Text]
	return target.Kind == kit.Name && !isOld
}

func (m *matcher) takeExtras(targets []*kit.Node) bool {
	for _, target := range targets {
		// It must not hide a name that the old test uses, unless the old test declares that name later.
		if !m.isNewVariable(target) || target.Text != "_" && usesUndeclared(m.test, target.Text) {
			return false
		}
		m.extras[target.Text] = true
	}
	return true
}

func usesUndeclared(declaration *kit.Node, name string) bool {
	isUsed := declaration.Has(func(n *kit.Node) bool { return n.Kind == kit.Name && n.Text == name })
	return isUsed && !declaration.Has(func(n *kit.Node) bool {
		return n.Kind == kit.Define && mentions(n.Children[0], name)
	})
}

// setAside takes the making of a new variable, to compare its value where it is used.
func (m *matcher) setAside(n *kit.Node) bool {
	if n.Kind != kit.Define && (n.Kind != kit.Assign || n.Text != "=") || len(n.Children[1].Children) != 1 {
		return false
	}
	targets, value := targetsOf(n), valueOf(n)
	if len(targets) == 0 || !m.isNewVariable(targets[0]) || !m.takeExtras(targets[1:]) {
		return false
	}
	earlier := m.temporaries[targets[0].Text]
	if earlier.isPending || n.Kind == kit.Assign && earlier.value == nil {
		return false
	}
	m.temporaries[targets[0].Text] = temporary{
		value:     value,
		isPending: !m.isPlumbing(value) && value.Has(hasEffect),
		hasExtras: len(targets) > 1 || n.Children[0].Child(kit.List) != nil,
	}
	return true
}

func hasEffect(n *kit.Node) bool { return n.Kind == kit.Call || n.Kind == kit.Assign }

// useTemporary returns a new variable's value, or nil if the node is none or its value is spent.
func (m *matcher) useTemporary(n *kit.Node) *kit.Node {
	t := m.temporaries[n.Text]
	if n.Kind != kit.Name || t.value == nil || t.isSpent {
		return nil
	}
	// One list in the place of two would hide that the code changes its input.
	t.isSpent = t.isPending || t.value.Kind == kit.List
	t.isPending = false
	m.temporaries[n.Text] = t
	return t.value
}

// guardsExtras reports whether a new statement only fails the test over a result that a function has gained.
func (m *matcher) guardsExtras(n *kit.Node) bool {
	isExtra := func(inner *kit.Node) bool { return inner.Kind == kit.Name && m.extras[inner.Text] }
	onlyFails := func(statement *kit.Node) bool {
		return m.syntax.Asserts(statement) && !m.isShadowed(statement) &&
			!slices.ContainsFunc(statement.Children, func(part *kit.Node) bool { return part.Has(m.acts) })
	}
	if n.Kind != kit.If {
		return n.Has(isExtra) && onlyFails(n)
	}
	if len(n.Children) != 2 || !n.Children[0].Has(isExtra) || n.Children[0].Has(m.acts) {
		return false
	}
	return !slices.ContainsFunc(n.Children[1].Children, func(statement *kit.Node) bool { return !onlyFails(statement) })
}

// acts reports whether a node can have an effect other than to fail the test.
func (m *matcher) acts(n *kit.Node) bool {
	return n.Kind == kit.Function || n.Kind == kit.Assign || n.Kind == kit.Call && !m.syntax.Asserts(n)
}

// returnsMore reports whether two calls are of a function that has gained a result.
func (m *matcher) returnsMore(old, now *kit.Node) bool {
	if old.Kind != kit.Call || now.Kind != kit.Call {
		return false
	}
	for _, s := range m.callees(old, now) {
		was, is := s.old.node, s.now.node
		isWrapped := s.now.file.syntax.Compiled && !was.Child(kit.Results).Equal(is.Child(kit.Results))
		if resultCount(is) > resultCount(was) || isWrapped && resultCount(is) == resultCount(was) {
			m.adapt(s.now.name + " returns more")
			return true
		}
	}
	return false
}

func resultCount(function *kit.Node) int {
	count := len(function.Parts(kit.Results))
	for n := range function.All() {
		if n.Kind != kit.Return {
			continue
		}
		count = max(count, len(n.Children))
		if len(n.Children) == 1 && n.Children[0].Kind == kit.List {
			count = max(count, len(n.Children[0].Children))
		}
	}
	return count
}
