package boundary

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestFollowAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(words ...string) string {
		var parts []string
		for range 1 + random.IntN(4) {
			parts = append(parts, words[random.IntN(len(words))])
		}
		return strings.Join(parts, "/")
	}
	matched := 0
	for range 20_000 {
		glob, path := draw("a", "b", "*", "**", "*.go", "[ab]", "?", "a*"), draw("a", "b", "a.go", "ab", ".x")
		if isLiteral(glob) || strings.HasSuffix(glob, anyDepth) { // these also match the folder itself
			continue
		}
		got, _ := follow(alternatives(glob)[0], path)
		if want := doublestar.MatchUnvalidated(glob, path); got != want {
			t.Fatalf("%s on %s: %v, want %v", glob, path, got, want)
		} else if got {
			matched++
		}
		for i, c := range path {
			if _, goesOn := follow(alternatives(glob)[0], path[:i]); c == '/' && got && !goesOn {
				t.Fatalf("%s matches %s, and gives up at %s", glob, path, path[:i])
			}
		}
	}
	if matched < 500 {
		t.Fatalf("only %d matched", matched)
	}
}

func TestBracesAreSpelledOut(t *testing.T) {
	for glob, want := range map[string][]string{
		"{a,b/c}/*.{x,y}": {"a/*.x", "a/*.y", "b/c/*.x", "b/c/*.y"},
		"{a,{b,c}}":       {"a", "b", "c"},
		`\{a,b}`:          {`\{a,b}`},
		"[{]a,b}":         {"[{]a,b}"},
	} {
		if got := expandBraces(glob); !slices.Equal(got, want) {
			t.Errorf("%s: %q, want %q", glob, got, want)
		}
	}
}
