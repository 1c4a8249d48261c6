package rust

import (
	"strings"

	"proctor/internal/lang/kit"
)

// doctests lists the items whose documentation has examples. The title is the one that a cargo-test report gives.
func doctests(body *kit.Node, text string) (found []kit.Doctest) {
	for _, n := range body.Children {
		item := strings.TrimSuffix(n.Text, "!")
		if n.Kind == kit.Define {
			item = firstName(n)
		}
		if examples := examplesOf(n.Source(text)); examples != "" && item != "" {
			test := kit.SourceTest{Title: "doc test of " + item, Node: tokensOf(examples)}
			found = append(found, kit.Doctest{Item: item, Test: test})
		}
		if (n.Kind == kit.Module || n.Kind == kit.Class) && n.Child(kit.Block) != nil {
			found = append(found, doctests(n.Child(kit.Block), text)...)
		}
	}
	return found
}

// examplesOf returns the fenced lines of the comments at an item's start, with the fences and their options.
func examplesOf(item string) string {
	var examples strings.Builder
	isInside := false
	for line := range strings.Lines(item) {
		line = strings.TrimSpace(line)
		comment, isDoc := strings.CutPrefix(line, "///")
		if !isDoc && !strings.HasPrefix(line, "#") {
			break
		}
		isFence := strings.HasPrefix(strings.TrimSpace(comment), "```")
		if isDoc && (isInside || isFence) {
			examples.WriteString(comment + "\n")
		}
		if isFence {
			isInside = !isInside
		}
	}
	return examples.String()
}

// tokensOf returns a token tree or, for a text that is no Rust, one string.
func tokensOf(text string) *kit.Node {
	tokens, err := newLexer(text).trees("", 0)
	if err != nil {
		return &kit.Node{Kind: kit.String, Text: text}
	}
	return &kit.Node{Kind: kit.Other, Children: tokens}
}
