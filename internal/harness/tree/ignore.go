package tree

import (
	"fmt"
	"strings"
)

const ignoreName = ".gitignore"

// An ignoreRule is one line of a .gitignore, as gitignore(5) defines it.
type ignoreRule struct {
	line     int
	text     string // as it is written
	pattern  string
	negated  bool
	dirOnly  bool
	anchored bool     // matched against the path, not only the last name
	parts    []string // nil if the pattern has no wildcard
}

// ignores is one .gitignore and, through parent, those above it. A rule sees a
// root-relative path with strip removed from its start and prefix added.
type ignores struct {
	rules         []ignoreRule
	source        string // the file, as a person knows it
	global        bool
	strip, prefix string
	parent        *ignores
}

func parseIgnores(text string) []ignoreRule {
	var rules []ignoreRule
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		number++
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
			line = line[:len(line)-1]
		}
		if line == "" || line[0] == '#' {
			continue
		}
		r := ignoreRule{line: number, text: line}
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.dirOnly = strings.CutSuffix(line, "/")
		r.anchored = strings.Contains(line, "/")
		r.pattern = strings.TrimPrefix(line, "/")
		if strings.ContainsAny(r.pattern, `*?[\`) {
			r.parts = strings.Split(strings.ReplaceAll(r.pattern, `\/`, "/"), "/")
		}
		rules = append(rules, r)
	}
	return rules
}

func ignoresAll(rules []ignoreRule) bool { return len(rules) == 1 && rules[0].text == "*" }

func (r *ignoreRule) matches(subject string) bool {
	if r.parts == nil {
		return subject == r.pattern
	}
	if suffix, ok := strings.CutPrefix(r.pattern, "*"); ok && !r.anchored && !strings.ContainsAny(suffix, `*?[\`) {
		return strings.HasSuffix(subject, suffix)
	}
	return matchPath(r.parts, subject)
}

// deciding returns the last matching rule of the nearest file that has one, and that file; or nil.
func (ig *ignores) deciding(path, name string, isDir bool) (*ignoreRule, *ignores) {
	for ; ig != nil; ig = ig.parent {
		seen := ig.prefix + path[len(ig.strip):]
		for i := len(ig.rules) - 1; i >= 0; i-- {
			r, subject := &ig.rules[i], name
			if r.anchored {
				subject = seen
			}
			if (isDir || !r.dirOnly) && r.matches(subject) {
				return r, ig
			}
		}
	}
	return nil, nil
}

func (ig *ignores) ignored(path, name string, isDir bool) bool {
	r, _ := ig.deciding(path, name, isDir)
	return r != nil && !r.negated
}

// omission describes an entry that the rules ignore.
func (ig *ignores) omission(path, name string, isDir bool) Omission {
	r, file := ig.deciding(path, name, isDir)
	o := Omission{Path: path, IsDir: isDir, Cause: ByRule}
	o.Rule = fmt.Sprintf("`%.200s` in line %d of %s", r.text, r.line, file.source)
	if file.global {
		o.Cause = ByGlobalRule
	}
	return o
}
