package refactor

import (
	"slices"

	"proctor/internal/lang/kit"
)

// findMerged finds the old tests that live on within a new one, which was merged from several or renamed as it grew.
// That is no refactoring, since the other statements may set the stage: the old test must still pass by itself.
func (s *suite) findMerged() {
	isTwin := map[*kit.Node]bool{}
	for _, twin := range s.twins {
		isTwin[twin.New.Node] = true
	}
	var hosts []kit.SourceTest
	for _, file := range s.after.tests {
		for _, test := range file.tests {
			if test.Body != nil && !isTwin[test.Node] && !s.before.titles[test.Title] {
				hosts = append(hosts, test)
			}
		}
	}
	taken := map[*kit.Node]bool{}
	for _, file := range s.before.tests {
		for _, old := range file.tests {
			if _, hasTwin := s.twins[old.Node]; hasTwin || old.Body == nil || s.after.titles[old.Title] {
				continue
			}
			at := slices.IndexFunc(hosts, func(host kit.SourceTest) bool {
				return s.isSetUpAlike(old, host) && takeStatements(old.Body, host.Body, taken)
			})
			if at >= 0 {
				labels := [][2]string{{old.Title, hosts[at].Title}}
				s.twins[old.Node] = Twin{Old: old, New: hosts[at], Merged: true, Labels: labels}
			}
		}
	}
}

// isSetUpAlike reports whether two tests have the same surroundings, decorators and parameters.
func (s *suite) isSetUpAlike(old, now kit.SourceTest) bool {
	from, to := s.before.origin[old.Node], s.after.origin[now.Node]
	if from == nil || to == nil || !slices.Equal(old.Groups, now.Groups) || usesSnapshot(old.Node) {
		return false
	}
	m := s.newMatcher(now.Node)
	m.test, m.skipped = old.Node, [2]*kit.Node{old.Body, now.Body}
	return m.retitled(old.Node, now.Node) && (from.path == to.path || s.before.isPlain(from) && s.after.isPlain(to))
}

// takeStatements reports whether a body has each of an old one's statements, in order, with no new way out before them.
// If so, it marks them as taken, so that one copy does not stand for two tests.
func takeStatements(old, host *kit.Node, taken map[*kit.Node]bool) bool {
	wanted := flatten(old.Children)
	var found []*kit.Node
	for _, statement := range flatten(host.Children) {
		if len(found) == len(wanted) {
			break
		}
		if !taken[statement] && wanted[len(found)].Equal(statement) {
			found = append(found, statement)
		} else if mayReturn(statement) {
			return false
		}
	}
	if len(found) < len(wanted) || len(wanted) == 0 {
		return false
	}
	for _, statement := range found {
		taken[statement] = true
	}
	return true
}

func mayReturn(n *kit.Node) bool {
	return n.Kind == kit.Return || n.Kind != kit.Function && slices.ContainsFunc(n.Children, mayReturn)
}
