package refactor

import (
	"maps"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

// A matcher compares one old declaration with one new one.
type matcher struct {
	suite   *suite
	syntax  kit.Syntax
	skipped [2]*kit.Node // the bodies of two groups, which the suite compares
	test    *kit.Node    // the old declaration
	depth   int          // of helpers within helpers
	isInput bool         // the nearest call around the nodes is one of the changed code
	progress
}

// progress is what a matcher has learned. A failed attempt leaves it as it was.
type progress struct {
	locals      map[string]string    // the new name of each old variable
	oldNames    map[string]string    // the reverse
	temporaries map[string]temporary // variables that only the new test has
	extras      map[string]bool      // those that take a result which the function has gained

	adaptations []string
	labels      [][2]string
	twins       []Twin
	inlined     []*kit.Node
	cuts        []cut
}

func (s *suite) newMatcher(now *kit.Node) *matcher {
	return &matcher{suite: s, syntax: s.after.origin[now].syntax, progress: progress{
		locals:      map[string]string{},
		oldNames:    map[string]string{},
		temporaries: map[string]temporary{},
		extras:      map[string]bool{},
	}}
}

func (p progress) clone() progress {
	p.locals, p.oldNames = maps.Clone(p.locals), maps.Clone(p.oldNames)
	p.temporaries, p.extras = maps.Clone(p.temporaries), maps.Clone(p.extras)
	return p
}

// attempt takes back what was learned if the comparison fails.
func (m *matcher) attempt(compare func() bool) bool {
	saved := m.clone()
	if compare() {
		return true
	}
	m.progress = saved
	return false
}

// inScope forgets the variables that a comparison meets, and keeps the rest of what it learns.
func (m *matcher) inScope(compare func() bool) bool {
	outer := m.clone()
	same := compare()
	m.locals, m.oldNames, m.extras = outer.locals, outer.oldNames, outer.extras
	maps.DeleteFunc(m.temporaries, func(name string, _ temporary) bool { return outer.temporaries[name].value == nil })
	return same
}

func (m *matcher) declaration(old, now *kit.Node) bool {
	m.test = old
	return m.member(old, now)
}

// member compares two statements of a file or a class. Other code can name their variables, so those are no locals.
func (m *matcher) member(old, now *kit.Node) bool {
	if old.Kind != kit.Define || now.Kind != kit.Define {
		return m.match(old, now)
	}
	isSameName := old.Children[0].Equal(now.Children[0]) ||
		declaredName(old) != "" && m.suite.code.isRenamedField(declaredName(old), declaredName(now))
	return isSameName && m.each(old.Children[1:], m.lessNewAnnotation(old, now)[1:])
}

// classes compares all but their names.
func (m *matcher) classes(old, now *kit.Node) bool {
	return slices.EqualFunc(old.Children, now.Children, func(was, is *kit.Node) bool {
		if was.Kind != kit.Block || is.Kind != kit.Block || was == m.skipped[0] {
			return m.match(was, is)
		}
		return slices.EqualFunc(flatten(was.Children), flatten(is.Children), m.member)
	})
}

func (m *matcher) each(old, now []*kit.Node) bool { return slices.EqualFunc(old, now, m.match) }

// match reports whether a new node means what an old one did.
func (m *matcher) match(old, now *kit.Node) bool {
	switch {
	case old == m.skipped[0] || now == m.skipped[1]:
		return m.skipped == [2]*kit.Node{old, now}
	case m.suite.before.isTest(old) || m.suite.after.isTest(now):
		return m.tests(old, now)
	}
	if value := m.standsFor(old, now); value != nil {
		m.depth++
		defer func() { m.depth-- }()
		return m.depth < deepestHelper && m.match(old, value)
	}
	if isReference(old) && isReference(now) {
		return m.references(old, now)
	}
	return old.Kind == now.Kind && m.alike(old, now) || m.unwrapped(old, now)
}

// alike compares two nodes of one kind.
func (m *matcher) alike(old, now *kit.Node) bool {
	if m.suite.tables[now] && len(now.Children) > len(old.Children) {
		return old.Text == now.Text && m.rows(old.Children, now.Children)
	}
	switch old.Kind {
	case kit.Block:
		return m.statements(flatten(old.Children), flatten(now.Children))
	case kit.Class:
		return old.Text == now.Text && m.classes(old, now)
	case kit.Function:
		return m.names(old.Text, now.Text) && m.functions(old, now)
	case kit.Call:
		return old.Text == now.Text && m.calls(old, now)
	case kit.Define, kit.Assign:
		return old.Text == now.Text && m.assignments(old, now)
	case kit.Assert:
		return old.Text == now.Text && m.worded(old, now, 0)
	case kit.Record:
		return old.Text == now.Text && !m.changesKeys(old, now) && m.each(old.Children, now.Children)
	case kit.Pair:
		return m.names(old.Text, now.Text) && m.each(old.Children, now.Children)
	default:
		return old.Text == now.Text && m.each(old.Children, now.Children)
	}
}

// changesKeys reports whether a record that may be an expected value has another key.
// With no declared type, its keys are data: they are what the code hands to its users.
func (m *matcher) changesKeys(old, now *kit.Node) bool {
	if m.syntax.Compiled || m.isInput {
		return false
	}
	return !slices.EqualFunc(pairsOf(old), pairsOf(now), func(was, is *kit.Node) bool { return was.Text == is.Text })
}

func (m *matcher) tests(old, now *kit.Node) bool {
	twin := Twin{Old: m.suite.before.testAt[old], New: m.suite.after.testAt[now]}
	if twin.Old.Node == nil || twin.New.Node == nil {
		return false
	}
	adaptations, labels := len(m.adaptations), len(m.labels)
	if usesSnapshot(now) && twin.Old.Title != twin.New.Title || !m.retitled(old, now) {
		return false
	}
	twin.Labels = append([][2]string{{twin.Old.Title, twin.New.Title}}, m.labels[labels:]...)
	twin.Moved = m.suite.before.origin[old].path != m.suite.after.origin[now].path
	twin.adapted = len(m.adaptations) > adaptations
	m.twins = append(m.twins, twin)
	return true
}

// usesSnapshot matters since a snapshot is filed under its test's title, and under a new title is recorded anew.
func usesSnapshot(test *kit.Node) bool {
	return test.Has(func(n *kit.Node) bool { return strings.Contains(strings.ToLower(n.Dotted()), "snapshot") })
}

// retitled compares two tests or groups, whose names or titles may differ.
func (m *matcher) retitled(old, now *kit.Node) bool {
	switch {
	case old.Kind != now.Kind:
		return false
	case old.Kind == kit.Function:
		return m.functions(old, now)
	case old.Kind == kit.Class:
		return m.classes(old, now)
	case old.Kind == kit.Call && hasTitle(old) && hasTitle(now):
		return m.match(old.Children[0], now.Children[0]) && m.each(old.Children[2:], now.Children[2:])
	default:
		return m.each(old.Children, now.Children)
	}
}

func hasTitle(call *kit.Node) bool {
	return len(call.Children) > 2 && call.Children[1].Kind == kit.String
}

// functions compares all but their names. Parameters keep theirs, since a runner may fill them in by name.
func (m *matcher) functions(old, now *kit.Node) bool {
	return m.inScope(func() bool {
		return slices.EqualFunc(old.Children, m.lessNewAnnotation(old, now), func(was, is *kit.Node) bool {
			switch {
			case was.Kind != is.Kind:
				return false
			case was.Kind == kit.Receiver:
				return m.helperNames(was.Text, is.Text) && slices.EqualFunc(was.Children, is.Children, m.bind)
			case was.Kind == kit.Params:
				return m.parameters(was.Children, is.Children, now)
			default:
				return m.match(was, is)
			}
		})
	})
}

// parameters lets a fake follow its interface, by taking an argument that it does not use.
func (m *matcher) parameters(old, now []*kit.Node, function *kit.Node) bool {
	if len(now) > len(old) && m.syntax.Compiled && !m.suite.after.isTest(function) {
		now = slices.DeleteFunc(slices.Clone(now), func(param *kit.Node) bool {
			isOld := slices.ContainsFunc(old, func(was *kit.Node) bool { return was.Text == param.Text })
			return !isOld && !mentions(function.Child(kit.Block), param.Text)
		})
	}
	return slices.EqualFunc(old, now, func(was, is *kit.Node) bool {
		if was.Text == "" && len(was.Children) > 0 && was.Children[0].Kind != kit.Type {
			return was.Equal(is) && m.bindPattern(was.Children[0], is.Children[0])
		}
		return was.Text == is.Text && m.each(was.Children, m.lessNewAnnotation(was, is)) && m.bind(was, is)
	})
}

// worded compares the children of an assertion or a call from a position on. Its message may be reworded.
func (m *matcher) worded(old, now *kit.Node, from int) bool {
	var oldWords, newWords []*kit.Node
	if m.syntax.Messages != nil {
		oldWords, newWords = m.syntax.Messages(old), m.syntax.Messages(now)
	}
	without := func(n *kit.Node, words []*kit.Node) []*kit.Node {
		return slices.DeleteFunc(slices.Clone(n.Children[from:]), func(child *kit.Node) bool {
			return slices.Contains(words, child)
		})
	}
	if !m.each(without(old, oldWords), without(now, newWords)) {
		return false
	}
	if len(oldWords) > 0 && len(newWords) > 0 && oldWords[0].Kind == kit.String && newWords[0].Kind == kit.String {
		m.labels = append(m.labels, [2]string{oldWords[0].Text, newWords[0].Text})
	}
	// A call in a message could do anything, so it must be one that was there.
	return !slices.ContainsFunc(newWords, func(is *kit.Node) bool {
		return is.Has(isCall) && !slices.ContainsFunc(oldWords, func(was *kit.Node) bool {
			return m.attempt(func() bool { return m.match(was, is) })
		})
	})
}

// unwrapped allows f(x).unwrap() or f(x)[0] for f(x), where f now returns more.
func (m *matcher) unwrapped(old, now *kit.Node) bool {
	zero := &kit.Node{Kind: kit.Literal, Text: "0"}
	isFirst := now.Kind == kit.Index && len(now.Children) == 2 && now.Children[1].Equal(zero)
	if !isFirst && (now.Kind != kit.Unwrap || now.Text == "await") {
		return false
	}
	return m.returnsMore(old, now.Children[0]) && m.match(old, now.Children[0])
}
