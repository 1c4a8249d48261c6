package refactor

import (
	"maps"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

// This file finds what was put into an old test and can be cut out again: rows of cases, and type annotations.

// tables finds the lists that tests go through: in a loop, with a callback or a method, or by way of the runner.
func (s *side) tables() map[*kit.Node]bool {
	tables, names := map[*kit.Node]bool{}, map[string]bool{}
	var mark func(n *kit.Node)
	mark = func(n *kit.Node) {
		switch {
		case n.Kind == kit.List || n.Kind == kit.Record || isCall(n) && n.Dotted() == "vec!":
			tables[n] = true
		case n.Kind == kit.Define && valueOf(n) != n:
			mark(valueOf(n))
		case n.Kind != kit.Function && n.Kind != kit.Block:
			if isReference(n) {
				names[n.Text] = true
			}
			for _, child := range n.Children {
				mark(child)
			}
		}
	}
	for n := range s.origin {
		switch {
		case n.Kind == kit.Loop || n.Kind == kit.Decorator:
			mark(n)
		case isCall(n) && n.Child(kit.Function) != nil:
			mark(n.Children[0])
		case n.Kind == kit.Member && n.Children[0].Kind == kit.Record:
			mark(n.Children[0])
		}
	}
	isGoneThrough := maps.Clone(names)
	for n := range s.origin {
		if n.Kind == kit.Define && isGoneThrough[declaredName(n)] {
			mark(n)
		}
	}
	return tables
}

// rows reports whether a table still has each of its old rows, in their order.
func (m *matcher) rows(old, now []*kit.Node) bool {
	isNew := make([]bool, len(now))
	for i, row := range now {
		if len(old) > 0 && m.attempt(func() bool { return m.match(old[0], row) }) {
			old = old[1:]
			continue
		}
		// These are a struct's type and fields.
		if row.Kind == kit.Type || row.Kind == kit.Pair {
			return false
		}
		isNew[i] = true
	}
	if len(old) > 0 || !slices.Contains(isNew, false) {
		return false
	}
	m.cuts = append(m.cuts, cutsInList(m.suite.after.origin[now[0]], now, isNew)...)
	return true
}

// lessNewAnnotation returns the children of a function, parameter or variable, without a type that the old one lacks.
func (m *matcher) lessNewAnnotation(old, now *kit.Node) []*kit.Node {
	at := slices.IndexFunc(now.Children, func(n *kit.Node) bool {
		return (n.Kind == kit.Type || n.Kind == kit.Results) && old.Child(n.Kind) == nil
	})
	if at < 0 || m.suite.after.origin[now.Children[at]] == nil {
		return now.Children
	}
	annotation := now.Children[at]
	file := m.suite.after.origin[annotation]
	before := strings.TrimSpace(file.text[:annotation.Start])
	for _, sign := range []string{":", "->"} {
		if strings.HasSuffix(before, sign) {
			start := strings.LastIndex(file.text[:annotation.Start], sign)
			m.cuts = append(m.cuts, cut{file: file, start: start, end: annotation.End})
			return slices.Delete(slices.Clone(now.Children), at, at+1)
		}
	}
	return now.Children
}
