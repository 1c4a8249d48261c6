package refactor

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

// A cut takes some bytes out of a new file of tests.
type cut struct {
	file        *source
	start, end  int
	replacement string
}

// cutAdditions fills in WithoutAdditions.
func (s *suite) cutAdditions() {
	omitted, used := s.omissions()
	for _, file := range s.after.tests {
		isKept := func(n *kit.Node) bool { return !omitted[n] }
		statements := withoutImports(file.statements)
		isAllNew := file.predecessor == nil && len(statements) > 0 && !slices.ContainsFunc(statements, isKept)
		if isAllNew && !file.syntax.HasIdleItems {
			s.WithoutAdditions[file.path] = nil // some runners refuse a file with no test
			continue
		}
		cuts := slices.DeleteFunc(slices.Clone(s.cuts), func(c cut) bool { return c.file != file })
		for n := range omitted {
			if s.after.origin[n] == file {
				cuts = append(cuts, file.omit(n))
			}
		}
		if !file.syntax.HasIdleItems {
			s.checkWildcardsOfNewFile(file)
			cuts = append(cuts, file.idleImports(used[file])...)
		}
		if rest := applied(file.text, cuts); rest != file.text {
			s.WithoutAdditions[file.path] = &rest
		}
	}
}

// omissions returns the new statements that the old tests don't need, and the names that the rest of each file uses.
func (s *suite) omissions() (omitted map[*kit.Node]bool, used map[*source]map[string]bool) {
	omitted = maps.Clone(s.added)
	holdsTests := func(n *kit.Node) bool { return n.Has(s.after.isTest) }
	maps.DeleteFunc(omitted, func(n *kit.Node, _ bool) bool {
		return s.after.origin[n].syntax.HasIdleItems && !holdsTests(n)
	})
	for {
		used = map[*source]map[string]bool{}
		anywhere := map[string]bool{}
		for _, file := range s.after.tests {
			used[file] = s.namesUsed(file, omitted)
			maps.Copy(anywhere, used[file])
		}
		count := len(omitted)
		maps.DeleteFunc(omitted, func(n *kit.Node, _ bool) bool { return anywhere[usedBy(n)] && !holdsTests(n) })
		if len(omitted) == count {
			return omitted, used
		}
	}
}

// usedBy is the name whose use calls for a declaration. A method goes with its type.
func usedBy(n *kit.Node) string {
	if receiver := n.Child(kit.Receiver); receiver != nil {
		return receiver.Text
	}
	return declaredName(n)
}

// namesUsed leaves out what is omitted or cut, and the imports that can be cut.
func (s *suite) namesUsed(file *source, omitted map[*kit.Node]bool) map[string]bool {
	isCut := make([]bool, len(file.text)+1)
	for _, c := range s.cuts {
		for at := c.start; c.file == file && at < c.end; at++ {
			isCut[at] = true
		}
	}
	names := map[string]bool{}
	var visit func(n *kit.Node)
	visit = func(n *kit.Node) {
		if omitted[n] || n.Kind == kit.Import {
			return
		}
		if (isReference(n) || n.Kind == kit.Param) && !isCut[n.Start] {
			names[n.Text], names[n.Dotted()] = true, true
		}
		for _, child := range n.Children {
			visit(child)
		}
	}
	visit(file.root)
	delete(names, "")
	if file.syntax.Compiled {
		delete(names, "_")
	}
	// An import that stays must still find each of its names.
	for n := range file.root.All() {
		isUsed := func(binding *kit.Node) bool { return names[binding.Text] }
		if n.Kind != kit.Import || !slices.ContainsFunc(n.Children, isUsed) {
			continue
		}
		for _, binding := range n.Children {
			if imported := binding.Child(kit.Name); imported != nil && (isUsed(binding) || !file.syntax.LoadsByName) {
				names[imported.Text] = true
			}
		}
	}
	return names
}

// omit cuts out a statement, with the word export before it.
func (file *source) omit(n *kit.Node) cut {
	for _, outer := range file.root.Children {
		if outer.Kind == kit.Export && len(outer.Children) == 1 && outer.Children[0] == n {
			n = outer
		}
	}
	return cut{file, n.Start, n.End, file.syntax.Omit(n)}
}

// idleImports cuts out the new imports that the old tests don't use, since loading a module can change anything.
func (file *source) idleImports(used map[string]bool) (cuts []cut) {
	isIdle := func(binding *kit.Node) bool {
		local := binding.Text
		isOld := file.predecessor != nil && slices.Equal(file.predecessor.imports[local], file.imports[local])
		return !used[local] && !isOld && local != "*"
	}
	// Python's `import a, b` is several nodes in one place.
	statements, bindings := map[int]*kit.Node{}, map[int][]*kit.Node{}
	for n := range file.root.All() {
		if n.Kind == kit.Import {
			statements[n.Start] = n
			bindings[n.Start] = append(bindings[n.Start], n.Children...)
		}
	}
	for start, statement := range statements {
		var idle []bool
		for _, binding := range bindings[start] {
			idle = append(idle, isIdle(binding))
		}
		switch {
		case !slices.Contains(idle, true):
		case !slices.Contains(idle, false):
			cuts = append(cuts, file.omit(statement))
		case file.syntax.LoadsByName:
			cuts = append(cuts, cutsInList(file, bindings[start], idle)...)
		}
	}
	return cuts
}

// checkWildcardsOfNewFile refuses to let old tests move to a file that loads more than theirs did.
func (s *suite) checkWildcardsOfNewFile(file *source) {
	if file.predecessor != nil {
		return
	}
	all := &source{}
	for _, old := range s.before.tests {
		all.wildcards = append(all.wildcards, old.wildcards...)
	}
	s.checkNewWildcards(all, file)
}

// cutsInList takes some elements out of a list, each with a comma. At least one must stay.
func cutsInList(file *source, elements []*kit.Node, isCut []bool) (cuts []cut) {
	last := len(elements) - 1
	for isCut[last] {
		last--
	}
	for i, element := range elements {
		switch {
		case isCut[i] && i < last:
			cuts = append(cuts, cut{file: file, start: element.Start, end: elements[i+1].Start})
		case isCut[i]:
			cuts = append(cuts, cut{file: file, start: elements[i-1].End, end: element.End})
		}
	}
	return cuts
}

// applied passes over a cut that starts within another.
func applied(text string, cuts []cut) string {
	slices.SortFunc(cuts, func(a, b cut) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var rest strings.Builder
	done := 0
	for _, c := range cuts {
		if c.start >= done && c.end > c.start {
			rest.WriteString(text[done:c.start] + c.replacement)
			done = c.end
		}
	}
	return rest.String() + text[done:]
}
