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
	}
}

// isHelper reports whether a statement declares something that has no effect until it is named.
func (s *side) isHelper(n *kit.Node) bool {
	value := valueOf(n)
	isPlumbing := s.origin[n].syntax.IsPlumbing
	isInert := value.Kind == kit.Function || !n.Has(isCall) || isPlumbing != nil && isPlumbing(value)
	if n.Kind == kit.Class {
		isInert = !slices.ContainsFunc(n.Parts(kit.Block), func(member *kit.Node) bool {
			return member.Kind != kit.Function && member.Has(isCall)
		})
	}
	isMarked := n.Child(kit.Decorator) != nil && !s.origin[n].syntax.Compiled
	return declaredName(n) != "" && isInert && !isMarked && !s.runsUnasked(n)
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
	case s.reachesOut(n, map[*kit.Node]bool{}) || n.Has(patches):
		return "adds code that changes what other tests share"
	case takesTitle:
		return "adds a test with the name of an old one"
	case s.after.isTest(n) || s.after.groupBody(n) != nil:
		return ""
	case !s.after.isHelper(n) || isMember && !s.inlined[n]:
		return "adds to the tests' setup"
	case isTaken && n.Child(kit.Receiver) == nil:
		return "declares " + name + ", which meant something else before"
	default:
		return ""
	}
}

// reachesOut reports whether new code assigns to a variable that is not its own, itself or through
// a new function of the code. It could then set the stage for an old test.
func (s *suite) reachesOut(n *kit.Node, seen map[*kit.Node]bool) bool {
	seen[n] = true
	own := variablesOf(n)
	own["this"], own["_"] = true, true
	return n.Has(func(inner *kit.Node) bool {
		switch inner.Kind {
		case kit.Assign:
			return slices.ContainsFunc(inner.Children[0].Children, func(target *kit.Node) bool {
				return !own[rootOf(target)]
			})
		case kit.Call:
			return slices.ContainsFunc(s.code.fresh, func(d *declaration) bool {
				isCallee := d.kind == kit.Function && d.name == inner.Children[0].Text
				return isCallee && !seen[d.node] && s.reachesOut(d.node, seen)
			})
		default:
			return inner.Kind == kit.Global
		}
	})
}

// rootOf is the variable at the start of a.b[c].d.
func rootOf(n *kit.Node) string {
	for inner := range n.All() {
		if inner.Kind == kit.Name {
			return inner.Text
		}
	}
	return ""
}

// patches spots a call that puts a double in the place of real code, which may outlast the test that makes it.
func patches(n *kit.Node) bool {
	return n.Kind == kit.Call && hasWord(n.Dotted(), "mock", "patch", "setattr", "spy", "stub")
}
