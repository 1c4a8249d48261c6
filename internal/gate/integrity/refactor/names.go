package refactor

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

// inTests starts the path of what the tests declare themselves.
const inTests = "<tests>"

func isReference(n *kit.Node) bool { return n.Kind == kit.Name || n.Kind == kit.Member }

// resolve spells out where a name or a chain of members leads, through the file's imports.
// It is nil if the chain starts at a local variable or at another expression.
func (s *side) resolve(n *kit.Node, locals map[string]string) []string {
	if n.Kind == kit.Member {
		owner := s.resolve(n.Children[0], locals)
		if owner == nil {
			return nil
		}
		return s.redirect(append(slices.Clip(owner), n.Text))
	}
	file := s.origin[n]
	if _, isLocal := locals[n.Text]; isLocal || n.Kind != kit.Name || file == nil {
		return nil
	}
	imported, isImported := file.imports[n.Text]
	seesNeighbours := !isImported && (file.syntax.Compiled || len(file.wildcards) > 0)
	isHelper := slices.ContainsFunc(s.helpers[n.Text], func(helper *kit.Node) bool {
		home := s.origin[helper]
		isNeighbour := path.Dir(home.path) == path.Dir(file.path) && seesNeighbours
		return helper.Child(kit.Receiver) == nil && (home == file || isNeighbour)
	})
	switch {
	case isHelper:
		return []string{inTests, n.Text}
	case isImported:
		return s.redirect(append([]string{}, imported...))
	default:
		return []string{n.Text}
	}
}

// redirect gives a helper that is imported from a changed file of tests the path that it has in that file.
func (s *side) redirect(target []string) []string {
	last := len(target) - 1
	if last < 1 {
		return target
	}
	for _, helper := range s.helpers[target[last]] {
		if kit.Stem(s.origin[helper].path) == target[last-1] && s.origin[helper].syntax.Inline == nil {
			return []string{inTests, target[last]}
		}
	}
	return target
}

// references compares two names, or chains of members.
func (m *matcher) references(old, now *kit.Node) bool {
	was, is := m.suite.before.resolve(old, m.locals), m.suite.after.resolve(now, m.oldNames)
	if _, isTemporary := m.temporaries[rootOf(now)]; was != nil && is != nil && !isTemporary {
		return m.paths(was, is, m.suite.after.origin[firstName(now)])
	}
	if old.Kind == kit.Member && now.Kind == kit.Member {
		return m.match(old.Children[0], now.Children[0]) && m.names(old.Text, now.Text)
	}
	renamed, isLocal := m.locals[old.Text]
	return old.Kind == now.Kind && isLocal && renamed == now.Text
}

func firstName(chain *kit.Node) *kit.Node {
	for chain.Kind == kit.Member {
		chain = chain.Children[0]
	}
	return chain
}

// paths reports whether two paths lead to the same thing. from is the new file that spells the second.
func (m *matcher) paths(old, now []string, from *source) bool {
	if slices.Equal(old, now) {
		return len(now) != 1 || !m.suite.code.shadows(now[0], from)
	}
	if m.suite.code.fileMoved(old, now) {
		m.adapt(strings.Join(old, "/") + " is now " + strings.Join(now, "/"))
		return true
	}
	if len(old) == 0 || len(now) == 0 {
		return false
	}
	oldOwner, oldName := old[:len(old)-1], old[len(old)-1]
	newOwner, newName := now[:len(now)-1], now[len(now)-1]
	if slices.Equal(oldOwner, []string{inTests}) || slices.Equal(newOwner, []string{inTests}) {
		return slices.Equal(oldOwner, newOwner) && m.helperNames(oldName, newName)
	}
	if m.attempt(func() bool { return m.paths(oldOwner, newOwner, from) && m.names(oldName, newName) }) {
		return true
	}
	for _, move := range m.suite.code.moves(oldName, newName) {
		to := move.now.file
		isInSight := len(newOwner) == 0 && (path.Dir(to.path) == path.Dir(from.path) && from.syntax.Compiled ||
			slices.ContainsFunc(from.wildcards, to.isNamedBy))
		isHigherUp := len(newOwner) > 0 && len(newOwner) < len(oldOwner) &&
			slices.Equal(newOwner, oldOwner[:len(newOwner)])
		if move.old.file.path != to.path && (to.isNamedBy(newOwner) || isInSight || isHigherUp) {
			m.adapt(oldName + " is now " + newName + " in " + to.path)
			return true
		}
	}
	return false
}

// names reports whether two names are the same, or the code renamed one to the other.
func (m *matcher) names(old, now string) bool {
	if old == now {
		return true
	}
	if len(m.suite.code.moves(old, now)) == 0 {
		return false
	}
	m.adapt(old + " is now " + now)
	return true
}

// helperNames reports whether two names are the same, or the tests renamed a helper and left it as it was.
func (m *matcher) helperNames(old, now string) bool {
	before, after := m.suite.before.helpers, m.suite.after.helpers
	if old == now {
		return true
	}
	isReplaced := len(before[old]) == 1 && len(after[now]) == 1 && len(after[old])+len(before[now]) == 0
	if !isReplaced || m.depth >= deepestHelper {
		return false
	}
	was, is := valueOf(before[old][0]), valueOf(after[now][0])
	inner := m.suite.newMatcher(is)
	inner.test, inner.depth = was, m.depth+1
	var same bool
	if was.Kind == kit.Function || was.Kind == kit.Class {
		same = inner.retitled(was, is)
	} else {
		same = inner.match(was, is)
	}
	if same {
		m.adaptations = append(m.adaptations, inner.adaptations...)
		m.cuts = append(m.cuts, inner.cuts...)
	}
	return same
}

func (m *matcher) adapt(what string) { m.adaptations = append(m.adaptations, what) }

// bind pairs an old variable with a new one, unless either is paired with another.
func (m *matcher) bind(old, now *kit.Node) bool {
	if old.Text == "_" || now.Text == "_" {
		return old.Text == now.Text
	}
	renamed, isOldBound := m.locals[old.Text]
	_, isNewBound := m.oldNames[now.Text]
	if (isOldBound || isNewBound) && renamed != now.Text {
		return false
	}
	m.locals[old.Text], m.oldNames[now.Text] = now.Text, old.Text
	delete(m.temporaries, now.Text)
	delete(m.extras, now.Text)
	return true
}

// bindPattern pairs the variables that two declarations make.
func (m *matcher) bindPattern(old, now *kit.Node) bool {
	switch {
	case old.Kind != now.Kind:
		return false
	case old.Kind == kit.Name:
		return m.bind(old, now)
	case old.Kind == kit.Pair:
		return m.names(old.Text, now.Text) && slices.EqualFunc(old.Children, now.Children, m.bindPattern)
	case old.Kind == kit.List || old.Kind == kit.Record:
		return slices.EqualFunc(old.Children, now.Children, m.bindPattern)
	default:
		return m.match(old, now)
	}
}
