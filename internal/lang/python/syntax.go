package python

import (
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

var syntax = kit.Syntax{
	Parse:       parseSource,
	Tests:       func(root *kit.Node) []kit.SourceTest { return declaredTests(root, nil) },
	Asserts:     asserts,
	Messages:    messages,
	RunsUnasked: runsUnasked,
	BuildErrors: buildErrors,
	Packages:    packages,
	Omit:        func(*kit.Node) string { return `""` }, // a block can't be empty
	Constructor: "__init__",
	LoadsByName: true,
}

// declaredTests goes by the default prefix of pytest and unittest.
func declaredTests(body *kit.Node, classes []string) (tests []kit.SourceTest) {
	for _, n := range body.Children {
		switch {
		case n.Kind == kit.Function && strings.HasPrefix(n.Text, "test") && !isFixture(n):
			tests = append(tests, kit.SourceTest{Title: n.Text, Groups: classes, Node: n, Body: n.Child(kit.Block)})
		case n.Kind == kit.Class:
			tests = append(tests, declaredTests(n.Child(kit.Block), append(slices.Clip(classes), n.Text))...)
		case n.Kind == kit.If || n.Kind == kit.Try || n.Kind == kit.Block:
			tests = append(tests, declaredTests(n, classes)...)
		}
	}
	return tests
}

func isFixture(function *kit.Node) bool {
	return slices.ContainsFunc(function.Children, func(n *kit.Node) bool {
		return n.Kind == kit.Decorator && strings.HasSuffix(n.Children[0].Dotted(), "fixture")
	})
}

func asserts(n *kit.Node) bool {
	if n.Kind != kit.Call {
		return n.Kind == kit.Assert || n.Kind == kit.Throw
	}
	name := n.Children[0].Text
	return strings.HasPrefix(name, "assert") ||
		slices.Contains([]string{"raises", "warns", "deprecated_call", "fail"}, name)
}

func messages(n *kit.Node) []*kit.Node {
	if n.Kind == kit.Assert {
		return n.Children[1:]
	}
	return nil
}

// runsUnasked knows the names that pytest, unittest and Python itself look for, and fixtures with autouse.
func runsUnasked(n *kit.Node) bool {
	name := strings.ToLower(n.Text)
	if n.Kind == kit.Define {
		name = n.Children[0].Child(kit.Name).Dotted()
	}
	for _, prefix := range []string{"pytest", "setup", "teardown", "load_tests", "collect_ignore", "__"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return slices.ContainsFunc(n.Children, func(child *kit.Node) bool {
		isAutouse := func(inner *kit.Node) bool { return inner.Kind == kit.Pair && inner.Text == "autouse" }
		return child.Kind == kit.Decorator && child.Has(isAutouse)
	})
}

// buildErrors finds the last lines of tracebacks, before which pytest puts an E.
func buildErrors(output string) (found []string) {
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(strings.TrimPrefix(line, "E "))
		exception, _, ok := strings.Cut(line, ": ")
		isError := ok && strings.HasSuffix(exception, "Error") && !strings.Contains(exception, " ")
		if isError && exception != "AssertionError" {
			found = append(found, line)
		}
	}
	return found
}
