package node

import (
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

var syntax = kit.Syntax{
	Parse:       parseSource,
	Tests:       func(root *kit.Node) []kit.SourceTest { return declaredTests(root, nil) },
	Asserts:     asserts,
	BuildErrors: buildErrors,
	Omit:        func(*kit.Node) string { return ";" },
	Constructor: "constructor",
}

// declaredTests finds calls such as it("...", f) and test.each(rows)("...", f), at any depth.
func declaredTests(n *kit.Node, groups []string) (tests []kit.SourceTest) {
	first, _, _ := strings.Cut(n.Dotted(), ".")
	if n.Kind == kit.Call && len(n.Children) > 2 && n.Children[1].Kind == kit.String {
		title := n.Children[1].Text
		switch {
		case slices.Contains([]string{"describe", "suite", "context"}, first) || n.Dotted() == "test.describe":
			groups = append(slices.Clip(groups), title)
		case slices.Contains([]string{"it", "test", "specify"}, first) || n.Dotted() == "t.test":
			body := n.Child(kit.Function).Child(kit.Block)
			tests = append(tests, kit.SourceTest{Title: title, Groups: groups, Node: n, Body: body})
			groups = append(slices.Clip(groups), title)
		}
	}
	for _, child := range n.Children {
		tests = append(tests, declaredTests(child, groups)...)
	}
	return tests
}

func asserts(n *kit.Node) bool {
	if n.Kind == kit.Member && n.Text == "should" {
		return true
	}
	if n.Kind != kit.Call {
		return n.Kind == kit.Throw
	}
	// AVA, tap and tape hand their assertions to the test as t.
	first, _, _ := strings.Cut(n.Dotted(), ".")
	return strings.HasPrefix(first, "assert") || strings.HasPrefix(first, "expect") || first == "t"
}

// buildErrors finds the errors of Node's loader, of a bundler and of TypeScript.
func buildErrors(output string) (found []string) {
	signs := []string{
		"SyntaxError", "ReferenceError", "TypeError", "Cannot find ", "Failed to load", "Failed to resolve", "error TS",
	}
	for line := range strings.Lines(output) {
		isError := slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(line, sign) })
		if isError && !strings.HasPrefix(line, "{") {
			found = append(found, strings.Trim(line, "# \t\r\n"))
		}
	}
	return found
}
