package refactor

import (
	"slices"

	"proctor/internal/lang/kit"
)

// checkLeftovers allows new tests, and helpers that come or go without touching an old test.
func (s *suite) checkLeftovers(gone, fresh []*kit.Node, areMembers bool) {
	for _, n := range gone {
		if s.Obstacle != nil {
			return
		}
		name, file := declaredName(n), s.before.origin[n]
		at := slices.IndexFunc(fresh, func(is *kit.Node) bool { return labelOf(n) != "" && labelOf(is) == labelOf(n) })
		switch {
		case at >= 0:
			s.obstruct(s.after.origin[fresh[at]].path, fresh[at].Line, "changes "+labelOf(n))
		case n.Has(s.before.isTest):
			s.obstruct(file.path, 0, "no longer has "+labelOf(n)+" as it was")
		case !s.before.isHelper(n) || areMembers || declares(s.code.now, name) || len(s.after.helpers[name]) > 0:
			s.obstruct(file.path, 0, "has lost or changed some of its setup")
		}
	}
	for _, n := range fresh {
		if reason := s.objection(n, areMembers); reason != "" {
			s.obstruct(s.after.origin[n].path, n.Line, reason)
		}
		s.added[n] = true
	}
}

// isHelper reports whether a statement declares something that has no effect until it is named.
func (s *side) isHelper(n *kit.Node) bool {
	value := valueOf(n)
	isPlumbing := s.origin[n].syntax.IsPlumbing
	isDeclaredOnly := s.origin[n].syntax.Compiled && (n.Kind == kit.Function || n.Kind == kit.Class)
	isInert := isDeclaredOnly || !callsAtOnce(n) || isPlumbing != nil && isPlumbing(value)
	return declaredName(n) != "" && isInert && !s.isDecorated(n) && !s.runsUnasked(n)
}

// callsAtOnce reports whether a declaration makes a call outside the bodies of its functions.
func callsAtOnce(n *kit.Node) bool {
	return isCall(n) || slices.ContainsFunc(n.Children, func(child *kit.Node) bool {
		isBody := n.Kind == kit.Function && child.Kind == kit.Block
		return !isBody && callsAtOnce(child)
	})
}

// isDecorated reports whether a declaration is handed to a function as it is made. A keyword such as async is none.
func (s *side) isDecorated(n *kit.Node) bool {
	return !s.origin[n].syntax.Compiled && slices.ContainsFunc(n.Children, func(child *kit.Node) bool {
		return child.Kind == kit.Decorator && child.Children[0].Kind != kit.Literal
	})
}

// objection says what is wrong with a new statement among the tests, or is "".
func (s *suite) objection(n *kit.Node, isMember bool) string {
	name := declaredName(n)
	if receiver := n.Child(kit.Receiver); receiver != nil {
		isMember = len(s.after.helpers[receiver.Text]) == 0 || len(s.before.helpers[receiver.Text]) > 0
	}
	isTaken := s.before.mentioned[name] || len(s.before.helpers[name]) > 0 ||
		declares(s.code.old, name) || declares(s.code.now, name)
	takesTitle := n.Has(func(inner *kit.Node) bool {
		return s.after.isTest(inner) && s.before.titles[s.after.testAt[inner].Title]
	})
	switch {
	case takesTitle:
		return "adds a test with the name of an old one"
	case s.after.isTest(n) || s.after.groupBody(n) != nil:
		return ""
	case !s.after.isHelper(n) || isMember && !s.inlined[n]:
		return "adds to the tests' setup"
	case name == "_" && s.after.origin[n].syntax.Compiled:
		return "" // it declares no name
	case isTaken && n.Child(kit.Receiver) == nil:
		return "declares " + name + ", which meant something else before"
	default:
		return ""
	}
}
