package sandbox

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"proctor/internal/harness/boundary"
	"proctor/internal/project/disk"
)

func TestSeatbeltExpressions(t *testing.T) {
	for _, c := range []struct {
		glob, path     string
		anyCase, match bool
	}{
		{"src/**", "src", false, true}, {"src/**", "src/a/b", false, true}, {"src/**", "srcs/a", false, false},
		{"**/*_test.go", "a_test.go", false, true}, {"**/*_test.go", "a/b_test.go", false, true}, {"*.md", "a/b.md", false, false},
		{"a.b", "aXb", false, false}, {"[!a]?", "bc", false, true}, {"[!a]?", "ac", false, false}, {`\*`, "x", false, false},
		{"Makefile", "makeFILE", true, true},
		{".git/config", ".GIT/Config", true, true}, {".git/config", ".GIT/Config", false, false},
	} {
		if got := regexp.MustCompile(expression("/my (p)", strings.Split(c.glob, "/"), c.anyCase)).MatchString("/my (p)/" + c.path); got != c.match {
			t.Errorf("%s on %s: %v", c.glob, c.path, got)
		}
	}
}

var (
	profileRule   = regexp.MustCompile(`(?m)^\((allow|deny) ([^()]+)(.*)\)$`)
	profileFilter = regexp.MustCompile(`\((subpath|literal|regex|vnode-type) ("(?:[^"\\]|\\.)*"|\w+)\)`)
)

// allows reads a profile's rules for files as macOS is documented to: the last that matches decides.
func allows(t *testing.T, profile, operation, kind, path string) bool {
	allowed := true
	for _, rule := range profileRule.FindAllStringSubmatch(profile, -1) {
		if !slices.Contains(strings.Fields(rule[2]), operation) {
			continue
		}
		matches := true
		for _, filter := range profileFilter.FindAllStringSubmatch(rule[3], -1) {
			value, err := strconv.Unquote(filter[2])
			switch {
			case filter[1] == "vnode-type":
				matches = matches && filter[2] == kind
			case err != nil:
				t.Fatalf("%s: %v", rule[0], err)
			case filter[1] == "subpath":
				matches = matches && disk.Within(path, value)
			case filter[1] == "literal":
				matches = matches && path == value
			default:
				matches = matches && regexp.MustCompile(value).MatchString(path)
			}
		}
		if matches {
			allowed = rule[1] == "allow"
		}
	}
	return allowed
}

func TestWhatASeatbeltProfileAllows(t *testing.T) {
	const (
		home, root           = "/Users/u", `/Users/u/src/a "p"`
		write, create        = "file-write*", "file-write-create"
		move, read, hardLink = "file-write-unlink", "file-read-data", "file-link"
	)
	rule := func(name, base, glob string) boundary.Rule {
		return boundary.Rule{Name: name, Base: base, Segments: strings.Split(glob, "/")}
	}
	verifier := Spec{Root: root, Hide: []string{home + "/.ssh", "/private/tmp/x/state"},
		Write: []string{home, "/private/tmp/x/state/out"}}
	verifier.Env = map[string]string{"HOME": home}
	agent := verifier
	agent.Policy.Rules = []boundary.Rule{
		rule(boundary.DenyAlways, root+"/.git", "config/**"),
		rule(boundary.DenyAlways, home+"/.claude", "settings.json/**"),
		rule(boundary.AgentDeny, root, "**/*_test.go"), rule(boundary.AgentWrite, root, "**"),
		rule(boundary.OutsideWrite, home+"/.claude", "**"), rule(boundary.OutsideWrite, home, ".claude.json*"),
	}
	profiles := map[string]string{"agent": agent.seatbeltProfile(nil), "verifier": verifier.seatbeltProfile(nil)}
	for _, c := range []struct {
		who, operation, kind, path string
		allowed                    bool
	}{
		{"agent", write, "", root + "/a.go", true},
		{"agent", move, "", root + "/a.go", true},
		{"agent", create, "DIRECTORY", home + "/.claude", true},
		{"agent", write, "", home + "/Library/Keychains/login.keychain-db", true},
		{"agent", create, "", "/private/tmp/new", true},
		{"agent", create, "", root + "/A_TEST.go", false},
		{"agent", hardLink, "", root + "/a_test.go", false},
		{"agent", write, "", root + "/.git/config", false},
		{"agent", write, "", home + "/.claude/settings.json", false},
		{"agent", move, "", root, false},
		{"agent", move, "", home + "/src", false},
		{"agent", move, "", root + "/.git", false},
		{"agent", move, "", home + "/.claude", false},
		{"agent", create, "SYMLINK", home + "/.claude", false},
		{"agent", write, "", "/private/tmp/x/beside", false},
		{"verifier", write, "", home + "/notes", true},
		{"verifier", read, "", "/private/tmp/x/state/out/report", true},
		{"verifier", write, "", root + "/a.go", false},
		{"verifier", read, "", home + "/.ssh/id", false},
		{"verifier", hardLink, "", home + "/.ssh/id", false},
		{"verifier", read, "", home + "/Library/Keychains/login.keychain-db", false},
		{"verifier", move, "", "/private/tmp/x", false},
		{"verifier", write, "", "/etc/hosts", false},
	} {
		if got := allows(t, profiles[c.who], c.operation, c.kind, c.path); got != c.allowed {
			t.Errorf("the %s's %s of %s is allowed: %v", c.who, c.operation, c.path, got)
		}
	}
}

func TestOnlyASeatbeltProfileWithTheNetworkLooksUpNames(t *testing.T) {
	for _, network := range []bool{false, true} {
		text := (&Spec{Root: "/p", Network: network}).seatbeltProfile(nil)
		looksUp, isOffline := strings.Contains(text, "mDNSResponder"), strings.Contains(text, `(remote ip "*:*")`)
		if looksUp != network || isOffline == network {
			t.Errorf("with network %v:\n%s", network, text)
		}
		if strings.Count(text, "(") != strings.Count(text, ")") {
			t.Errorf("its parentheses don't pair:\n%s", text)
		}
	}
}
