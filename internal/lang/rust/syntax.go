package rust

import (
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

var syntax = kit.Syntax{
	Parse:        parseSource,
	Tests:        func(root *kit.Node) []kit.SourceTest { return declaredTests(root, nil, nil) },
	Doctests:     doctests,
	Inline:       inlineTests,
	Asserts:      asserts,
	Messages:     messages,
	BuildErrors:  buildErrors,
	Omit:         func(*kit.Node) string { return "" },
	HasIdleItems: true,
	Compiled:     true,
}

func hasAttribute(item *kit.Node, wanted func(attribute *kit.Node) bool) bool {
	return slices.ContainsFunc(item.Children, func(n *kit.Node) bool {
		return n.Kind == kit.Decorator && wanted(n.Children[0])
	})
}

// marksTest knows #[test] and its like, such as #[tokio::test], #[rstest] and #[test_case(1)].
func marksTest(attribute *kit.Node) bool {
	path := strings.Split(attribute.Dotted(), ".")
	name := path[len(path)-1]
	return strings.HasSuffix(name, "test") || name == "test_case" || name == "quickcheck"
}

// needsTests reports whether a condition of cfg can hold only in a build of the tests.
func needsTests(condition *kit.Node) bool {
	switch name := condition.Dotted(); {
	case condition.Kind == kit.Name:
		return name == "test"
	case condition.Kind == kit.Call && (name == "cfg" || name == "all"):
		return slices.ContainsFunc(condition.Children[1:], needsTests)
	default:
		return false
	}
}

// declaredTests also takes each call of a macro that writes a test, and takes its first name for the test's.
// macros are those of that kind which the modules around the body declare.
func declaredTests(body *kit.Node, modules, macros []string) (tests []kit.SourceTest) {
	for _, n := range body.Children {
		switch {
		case n.Kind == kit.Function && hasAttribute(n, marksTest):
			tests = append(tests, kit.SourceTest{Title: n.Text, Groups: modules, Node: n, Body: n.Child(kit.Block)})
		case n.Kind == kit.Function && strings.HasSuffix(n.Text, "!") && n.Has(isMarkOfTest):
			macros = append(slices.Clip(macros), n.Text)
		case n.Kind == kit.Call && slices.Contains(macros, n.Dotted()) && len(n.Children) > 1:
			tests = append(tests, kit.SourceTest{Title: firstName(n.Children[1]), Groups: modules, Node: n})
		case n.Kind == kit.Module && n.Child(kit.Block) != nil:
			inner := append(slices.Clip(modules), n.Text)
			tests = append(tests, declaredTests(n.Child(kit.Block), inner, macros)...)
		}
	}
	return tests
}

func isMarkOfTest(n *kit.Node) bool { return n.Kind == kit.Decorator && marksTest(n.Children[0]) }

func firstName(n *kit.Node) string {
	for inner := range n.All() {
		if inner.Kind == kit.Name {
			return inner.Text
		}
	}
	return ""
}

// inlineTests finds the items under #[cfg(test)] or #[test], in a file and in its modules and impl blocks.
func inlineTests(body *kit.Node) (parts []*kit.Node) {
	if hasAttribute(body, needsTests) {
		return body.Children // it starts with #![cfg(test)]
	}
	for _, n := range body.Children {
		switch {
		case hasAttribute(n, needsTests) || hasAttribute(n, marksTest):
			parts = append(parts, n)
		case (n.Kind == kit.Module || n.Kind == kit.Class) && n.Child(kit.Block) != nil:
			parts = append(parts, inlineTests(n.Child(kit.Block))...)
		}
	}
	return parts
}

func asserts(n *kit.Node) bool {
	switch n.Kind {
	case kit.Call:
		name := n.Children[0].Text
		return strings.HasSuffix(name, "!") &&
			(strings.Contains(name, "assert") || name == "panic!" || name == "unreachable!")
	case kit.Decorator:
		return n.Has(func(inner *kit.Node) bool { return inner.Kind == kit.Name && inner.Text == "should_panic" })
	default:
		return n.Kind == kit.Unwrap && n.Text != "await"
	}
}

func messages(n *kit.Node) []*kit.Node {
	compared, known := map[string]int{"panic!": 0, "assert!": 1, "assert_eq!": 2, "assert_ne!": 2}[n.Dotted()]
	if !known || n.Kind != kit.Call {
		return nil
	}
	return n.Children[min(1+compared, len(n.Children)):]
}

// buildErrors joins each of rustc's errors with the place that follows it. cargo's own errors have no place.
func buildErrors(output string) (found []string) {
	previous := ""
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		if place, ok := strings.CutPrefix(line, "--> "); ok && strings.HasPrefix(previous, "error") {
			found = append(found, place+": "+previous)
		}
		previous = line
	}
	return found
}
