package lang

import (
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

// InlineTests returns the parts of a source file that exist only for tests, such as Rust's test modules.
func InlineTests(file, text string) ([]*kit.Node, error) {
	inline := SyntaxOf(file).Inline
	if inline == nil {
		return nil, nil
	}
	root, err := Parse(file, text)
	if err != nil {
		return nil, err
	}
	return inline(root), nil
}

// WithTestsOf returns one version of a source file, with the inline tests of another in place of its own.
func WithTestsOf(file, code, tests string) (string, error) {
	dropped, err := InlineTests(file, code)
	if err != nil {
		return "", err
	}
	laid, err := InlineTests(file, tests)
	if err != nil || len(dropped)+len(laid) == 0 {
		return code, err
	}
	// Both were parsed above.
	codeRoot, _ := Parse(file, code)
	testsRoot, _ := Parse(file, tests)
	type edit struct {
		start, end int
		text       string
	}
	var edits []edit
	for _, part := range dropped {
		// The lines stay where they were, for the compiler's messages.
		lineEnds := strings.Repeat("\n", strings.Count(part.Source(code), "\n"))
		edits = append(edits, edit{part.Start, part.End, lineEnds})
	}
	for _, part := range laid {
		at := len(code)
		if body := counterpart(testsRoot, codeRoot, part); body != nil && body != codeRoot {
			at = body.End - 1 // before the closing brace
		}
		edits = append(edits, edit{at, at, "\n" + part.Source(tests) + "\n"})
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return a.start - b.start })
	var merged strings.Builder
	done := 0
	for _, e := range edits {
		merged.WriteString(code[done:max(done, e.start)])
		merged.WriteString(e.text)
		done = max(done, e.end)
	}
	return merged.String() + code[done:], nil
}

// counterpart finds the body that holds part in one version, and returns the same body in the other, or nil.
func counterpart(from, to, part *kit.Node) *kit.Node {
	if slices.Contains(from.Children, part) {
		return to
	}
	for _, outer := range from.Children {
		if part.Start < outer.Start || part.End > outer.End || outer.Child(kit.Block) == nil {
			continue
		}
		for _, other := range to.Children {
			same := other.Kind == outer.Kind && other.Text == outer.Text &&
				other.Child(kit.List).Equal(outer.Child(kit.List))
			if same && other.Child(kit.Block) != nil {
				return counterpart(outer.Child(kit.Block), other.Child(kit.Block), part)
			}
		}
	}
	return nil
}
