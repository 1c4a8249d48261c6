package sandbox

import (
	"regexp"
	"strings"
	"testing"

	"proctor/internal/harness/boundary"
)

func TestSeatbeltExpressions(t *testing.T) {
	for _, c := range []struct {
		glob, path     string
		anyCase, match bool
	}{
		{"src/**", "src", false, true}, {"src/**", "src/a/b", false, true}, {"src/**", "srcs/a", false, false},
		{"**/*_test.go", "a_test.go", false, true}, {"**/*_test.go", "a/b_test.go", false, true}, {"*.md", "a/b.md", false, false},
		{"a.b", "aXb", false, false}, {"[!a]?", "bc", false, true}, {"[!a]?", "ac", false, false}, {`\*`, "x", false, false},
		{".git/config", ".GIT/Config", true, true}, {".git/config", ".GIT/Config", false, false},
	} {
		if got := regexp.MustCompile(expression("/my (p)", strings.Split(c.glob, "/"), c.anyCase)).MatchString("/my (p)/" + c.path); got != c.match {
			t.Errorf("%s on %s: %v", c.glob, c.path, got)
		}
	}
}

// In a profile the last match decides, and in a policy the first.
func TestSeatbeltProfileReversesThePolicy(t *testing.T) {
	s := Spec{Root: `/a "p"`, Hide: []string{"/home"}, Policy: boundary.Policy{Rules: []boundary.Rule{
		{Name: boundary.AgentDeny, Base: "/p", Segments: []string{"secret"}},
		{Name: boundary.AgentWrite, Base: "/p", Segments: []string{"**"}},
	}}}
	rest := s.seatbeltProfile(nil)
	for _, line := range []string{`(deny network-outbound (remote ip "*:*"))`, `(deny file-write* (subpath "/a \"p\""))`,
		`(allow file-write* (regex "^/p(/.+)?$"))`, `(deny file-write* (regex "^/p/secret$"))`, `(deny file-read-data file-write* (subpath "/home"))`} {
		var found bool
		if _, rest, found = strings.Cut(rest, line); !found {
			t.Fatalf("%s is missing or out of order in\n%s", line, s.seatbeltProfile(nil))
		}
	}
}
