package refactor

import (
	"slices"

	"proctor/internal/lang/kit"
)

// A suite pairs the declarations of the old tests with those of the new.
type suite struct {
	*Comparison
	before, after *side
	code          *codeChange

	inlined map[*kit.Node]bool // the new helpers that stand in for statements of an old test
	added   map[*kit.Node]bool // the new statements of files and groups
	cuts    []cut              // what is new within the old ones
	tables  map[*kit.Node]bool // the lists of cases in the new tests
}

func newSuite(c *Comparison, before, after *side) *suite {
	return &suite{
		Comparison: c,
		before:     before,
		after:      after,
		code:       compareCode(before.code, after.code),
		inlined:    map[*kit.Node]bool{},
		added:      map[*kit.Node]bool{},
		tables:     after.tables(),
	}
}

func (s *suite) compareFiles() {
	var gone, fresh []*kit.Node
	unpaired := slices.Clone(s.after.tests)
	for _, old := range s.before.tests {
		at := s.counterpart(old, unpaired)
		if at < 0 {
			gone = append(gone, old.statements...)
			continue
		}
		now := unpaired[at]
		unpaired = slices.Delete(unpaired, at, at+1)
		now.predecessor = old
		s.compareWildcards(old, now)
		lost, added := s.pair(old.statements, now.statements)
		gone, fresh = append(gone, lost...), append(fresh, added...)
	}
	for _, now := range unpaired {
		s.checkNewFile(now)
		fresh = append(fresh, now.statements...)
	}
	gone, fresh = s.pairAcrossFiles(gone, fresh)
	s.checkLeftovers(gone, fresh, false)
}

// counterpart finds the file of the same name or, failing that, the new file that is most alike.
func (s *suite) counterpart(old *source, candidates []*source) int {
	if at := slices.IndexFunc(candidates, func(now *source) bool { return now.path == old.path }); at >= 0 {
		return at
	}
	best, bestKept := -1, leastKept
	ruler := newRuler(nil, nil)
	for i, now := range candidates {
		isNew := !slices.ContainsFunc(s.before.tests, func(other *source) bool { return other.path == now.path })
		if kept, _ := ruler.measure(old.root, now.root); isNew && kept >= bestKept && len(old.tests) > 0 {
			best, bestKept = i, kept
		}
	}
	return best
}

// compareWildcards looks at the imports that no name leads to, since they can still take effect.
func (s *suite) compareWildcards(old, now *source) {
	s.checkNewWildcards(old, now)
	if len(now.wildcards) < len(old.wildcards) && !now.syntax.Compiled {
		s.obstruct(now.path, 0, "no longer imports all of a module")
	}
}

func (s *suite) checkNewWildcards(old, now *source) {
	for _, module := range now.wildcards {
		isOld := slices.ContainsFunc(old.wildcards, func(was []string) bool {
			return slices.Equal(was, module) || s.code.fileMoved(was, module)
		})
		if !isOld {
			s.obstruct(now.path, 0, "imports all of another module")
		}
	}
}

// checkNewFile refuses a file that only the runner loads, such as a mock or a file of fixtures.
func (s *suite) checkNewFile(now *source) {
	isImported := slices.ContainsFunc(s.after.tests, func(other *source) bool {
		for _, target := range other.imports {
			if slices.Contains(target, kit.Stem(now.path)) {
				return true
			}
		}
		return false
	})
	if len(now.tests) == 0 && len(now.statements) > 0 && !isImported && !now.syntax.Compiled {
		s.obstruct(now.path, 0, "is new, holds no test, and no test imports it")
	}
}

// labelOf is what a statement is known by: its name, or its title.
func labelOf(n *kit.Node) string {
	if n.Kind == kit.Call && n.Child(kit.String) != nil {
		return n.Child(kit.String).Text
	}
	if receiver := n.Child(kit.Receiver); receiver != nil {
		return receiver.Text + "." + n.Text
	}
	return declaredName(n)
}

// pair matches the statements of a file or a group, and returns those that are left over.
// Tests and functions may change places; what runs as the file loads may not.
func (s *suite) pair(old, now []*kit.Node) (gone, fresh []*kit.Node) {
	var order [][2]int
	gone, fresh = pairUp(withoutImports(old), withoutImports(now), func(was, is *kit.Node) bool {
		if !s.same(was, is) {
			return false
		}
		if was.Kind != kit.Function && !was.Has(s.before.isTest) && !s.before.origin[was].syntax.Compiled {
			order = append(order, [2]int{was.Start, is.Start})
		}
		return true
	})
	slices.SortFunc(order, func(a, b [2]int) int { return a[0] - b[0] })
	if !slices.IsSortedFunc(order, func(a, b [2]int) int { return a[1] - b[1] }) {
		s.obstruct(s.after.origin[now[0]].path, 0, "sets its tests up in another order")
	}
	return gone, fresh
}

// pairUp offers each old statement the new ones with its label, and then those with another. It returns the rest.
func pairUp(old, now []*kit.Node, accept func(was, is *kit.Node) bool) (gone, fresh []*kit.Node) {
	// What is renamed seldom moves far, and the bound keeps a huge file from taking quadratic time.
	const mostOffers = 50
	taken := map[*kit.Node]bool{}
	take := func(was *kit.Node, offers []*kit.Node, suits func(*kit.Node) bool) int {
		at := slices.IndexFunc(offers, func(is *kit.Node) bool { return !taken[is] && suits(is) && accept(was, is) })
		if at >= 0 {
			taken[offers[at]] = true
		}
		return at
	}
	byLabel := map[string][]*kit.Node{}
	for _, is := range now {
		byLabel[labelOf(is)] = append(byLabel[labelOf(is)], is)
	}
	isTaken := func(is *kit.Node) bool { return taken[is] }
	gone = slices.DeleteFunc(old, func(was *kit.Node) bool {
		return take(was, byLabel[labelOf(was)], func(*kit.Node) bool { return true }) >= 0
	})
	fresh = slices.DeleteFunc(now, isTaken)
	from := 0
	gone = slices.DeleteFunc(gone, func(was *kit.Node) bool {
		near := fresh[from:min(from+mostOffers, len(fresh))]
		at := take(was, near, func(is *kit.Node) bool { return labelOf(is) != labelOf(was) })
		if at >= 0 {
			from = max(from, from+at-mostOffers/2)
		}
		return at >= 0
	})
	return gone, slices.DeleteFunc(fresh, isTaken)
}

func withoutImports(statements []*kit.Node) []*kit.Node {
	return slices.DeleteFunc(slices.Clone(statements), func(n *kit.Node) bool {
		return n.Kind == kit.Import || n.Kind == kit.Decorator
	})
}

// pairAcrossFiles finds the tests and helpers that moved to a file which sets nothing up for them.
func (s *suite) pairAcrossFiles(gone, fresh []*kit.Node) (stillGone, stillFresh []*kit.Node) {
	isPlain := map[*source]bool{}
	for _, version := range []*side{s.before, s.after} {
		for _, file := range version.tests {
			isPlain[file] = version.isPlain(file)
		}
	}
	isRedeclared := map[[2]string]bool{} // by file and label
	for _, is := range fresh {
		isRedeclared[[2]string{s.after.origin[is].path, labelOf(is)}] = true
	}
	return pairUp(withoutImports(gone), withoutImports(fresh), func(was, is *kit.Node) bool {
		from, to := s.before.origin[was], s.after.origin[is]
		isMovable := labelOf(was) != "" && !isRedeclared[[2]string{from.path, labelOf(was)}]
		return isMovable && from.path != to.path && isPlain[from] && isPlain[to] && s.same(was, is)
	})
}

// isPlain reports whether a file only declares things, so that a test means the same in it as elsewhere.
func (s *side) isPlain(file *source) bool {
	return file.syntax.Compiled || !slices.ContainsFunc(withoutImports(file.statements), func(n *kit.Node) bool {
		return !n.Has(s.isTest) && (declaredName(n) == "" || s.runsUnasked(n))
	})
}

func (s *side) runsUnasked(n *kit.Node) bool {
	runsUnasked := s.origin[n].syntax.RunsUnasked
	return runsUnasked != nil && runsUnasked(n)
}

// same compares two statements of a file or a group, and keeps what it learns if they match.
func (s *suite) same(old, now *kit.Node) bool {
	m := s.newMatcher(now)
	oldBody, newBody := s.before.groupBody(old), s.after.groupBody(now)
	if oldBody == nil || newBody == nil {
		if !m.declaration(old, now) {
			return false
		}
		s.keep(m, old)
		return true
	}
	kept, _ := newRuler(nil, nil).measure(oldBody, newBody)
	m.skipped = [2]*kit.Node{oldBody, newBody}
	if labelOf(old) != labelOf(now) && kept < leastKept || !m.retitled(old, now) {
		return false
	}
	s.keep(m, old)
	gone, fresh := s.pair(flatten(oldBody.Children), flatten(newBody.Children))
	s.checkLeftovers(gone, fresh, old.Kind == kit.Class)
	return true
}

func (s *suite) keep(m *matcher, old *kit.Node) {
	s.Adaptations = append(s.Adaptations, m.adaptations...)
	for _, twin := range m.twins {
		s.twins[twin.Old.Node] = twin
	}
	s.cuts = append(s.cuts, m.cuts...)
	s.setupsAdapted = s.setupsAdapted || len(m.adaptations) > 0 && !s.before.isTest(old)
	for _, helper := range m.inlined {
		s.inlined[helper] = true
	}
}
