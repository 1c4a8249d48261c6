package golang

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"proctor/internal/lang/kit"
)

var syntax = kit.Syntax{
	Parse:       parseSource,
	Tests:       declaredTests,
	Asserts:     asserts,
	Messages:    messages,
	IsPlumbing:  isPlumbing,
	RunsUnasked: runsUnasked,
	BuildErrors: buildErrors,
	Omit:        omit,
	Compiled:    true,
}

func declaredTests(root *kit.Node) (tests []kit.SourceTest) {
	for _, n := range root.Children {
		if n.Kind == kit.Function && isTestName(n.Text) {
			test := kit.SourceTest{Title: n.Text, Node: n, Body: n.Child(kit.Block)}
			if suite := n.Child(kit.Receiver); suite != nil {
				test.Groups = []string{suite.Text}
			}
			tests = append(tests, test)
		}
	}
	return tests
}

// isTestName follows `go help testfunc`.
func isTestName(name string) bool {
	for _, prefix := range []string{"Test", "Example", "Fuzz", "Benchmark"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			first, _ := utf8.DecodeRuneInString(rest)
			return name != "TestMain" && !unicode.IsLower(first)
		}
	}
	return false
}

// testingMethod returns the method of a call such as t.Errorf(...), or "".
func testingMethod(n *kit.Node) string {
	if n.Kind != kit.Call {
		return ""
	}
	receiver, method, _ := strings.Cut(n.Dotted(), ".")
	if slices.Contains([]string{"t", "tb", "tt", "b", "f"}, receiver) {
		return method
	}
	return ""
}

func asserts(n *kit.Node) bool {
	if n.Kind != kit.Call {
		return n.Kind == kit.Assert
	}
	first, _, _ := strings.Cut(n.Dotted(), ".")
	return slices.Contains([]string{"assert", "require", "panic"}, first) ||
		slices.Contains([]string{"Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"}, testingMethod(n))
}

func messages(n *kit.Node) []*kit.Node {
	switch testingMethod(n) {
	case "Error", "Errorf", "Fatal", "Fatalf", "Log", "Logf":
		return n.Children[1:]
	case "Run":
		return n.Children[1:min(2, len(n.Children))]
	default:
		return nil
	}
}

func isPlumbing(n *kit.Node) bool {
	if n.Kind != kit.Call || len(n.Children) > 1 {
		return false
	}
	method := testingMethod(n)
	return method == "Helper" || method == "Context" ||
		n.Dotted() == "context.Background" || n.Dotted() == "context.TODO"
}

func runsUnasked(n *kit.Node) bool {
	return n.Kind == kit.Function && (n.Text == "init" || n.Text == "TestMain")
}

// omit leaves a blank name after the keyword of a type, a variable or a constant, which is no part of its node.
func omit(statement *kit.Node) string {
	switch statement.Kind {
	case kit.Class:
		return "_ int"
	case kit.Define:
		return "_ = 0"
	default:
		return ""
	}
}

// buildErrors reads the compiler's lines, which `go test -json` wraps in events since Go 1.24.
func buildErrors(output string) (found []string) {
	for line := range strings.Lines(output) {
		var event struct{ Action, Output string }
		if json.Unmarshal([]byte(line), &event) == nil && event.Action != "build-output" {
			continue
		}
		if event.Output != "" {
			line = event.Output
		}
		place, _, _ := strings.Cut(line, ": ")
		if strings.Contains(place, ".go:") && !strings.ContainsAny(place, " \t") {
			found = append(found, strings.TrimSpace(line))
		}
	}
	return found
}
