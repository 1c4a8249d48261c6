package boundary

import (
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/lang"
	"proctor/internal/project/disk"
)

// The names of rules, which but for OutsideWrite are psh's.
const (
	InstallDir     = "install-dir"
	DenyAlways     = "deny-always"
	UnknownAgent   = "unknown-agent"
	AgentDeny      = "agent-deny"
	AgentWrite     = "agent-write"
	NoMatch        = "no-match"
	OutsideWrite   = "outside-write"
	OutsideProject = "outside-project"
)

// A Rule decides the paths under Base that its Segments match.
type Rule struct {
	Name     string   `json:"name"`
	Base     string   `json:"base"`
	Segments []string `json:"segments"`
	Glob     string   `json:"glob,omitempty"` // as it was written
}

// Allows reports whether the rule lets a write happen.
func (r Rule) Allows() bool { return r.Name == AgentWrite || r.Name == OutsideWrite }

// Fixed returns the longest path that all of the rule's matches start with.
func (r Rule) Fixed() string {
	end := slices.IndexFunc(r.Segments, func(segment string) bool { return !isLiteral(segment) })
	if end < 0 {
		end = len(r.Segments)
	}
	return filepath.Join(r.Base, filepath.Join(r.Segments[:end]...))
}

func (r Rule) follow(path string) (matches, goesOn bool) {
	rel, ok := disk.Below(r.Base, path)
	if !ok {
		return false, disk.Within(r.Base, path)
	}
	if r.Name == DenyAlways {
		rel = strings.ToLower(rel) // some file systems take .GIT for .git
	}
	return follow(r.Segments, rel)
}

// A Policy is one agent's rules; the first that matches decides. Its methods
// take absolute paths whose links are resolved. The zero Policy has no rule.
type Policy struct {
	Root  string `json:"root"`
	Top   string `json:"top,omitempty"` // of the checkout that holds the root
	Git   string `json:"git,omitempty"` // the folder that all the repository's worktrees share
	Rules []Rule `json:"rules"`
}

// Check returns the rule that decides a write to path.
func (p Policy) Check(path string) Rule {
	for _, r := range p.Rules {
		if matches, _ := r.follow(path); matches {
			return r
		}
	}
	return Rule{Name: OutsideProject}
}

// CheckFolder is Check for making or removing an empty folder, which is also
// allowed where it could hold an allowed file.
func (p Policy) CheckFolder(path string) Rule {
	rule := p.Check(path)
	if rule.Name != NoMatch && rule.Name != OutsideProject {
		return rule
	}
	for _, r := range p.Rules {
		matches, goesOn := r.follow(path)
		if r.Allows() && goesOn {
			return r
		} else if matches && r.Name == NoMatch {
			break
		}
	}
	return rule
}

// CheckEntry is Check for putting anything but an empty folder at path, or moving
// it away. Above a path that is denied by name, either would redirect that path.
func (p Policy) CheckEntry(path string) Rule {
	rule := p.Check(path)
	if !rule.Allows() {
		return rule
	}
	for _, r := range p.Rules {
		if r.Name == DenyAlways || r.Name == InstallDir || r.Name == AgentDeny {
			if _, goesOn := r.follow(path); goesOn && disk.Within(strings.ToLower(r.Fixed()), strings.ToLower(path)) {
				return r
			}
		}
	}
	return rule
}

// MayDenyBelow reports whether some path beneath dir could be forbidden.
func (p Policy) MayDenyBelow(dir string) bool {
	for _, r := range p.Rules {
		matches, goesOn := r.follow(dir)
		if !r.Allows() && (matches || goesOn) {
			return true
		} else if matches && r.Segments[len(r.Segments)-1] == anyDepth {
			return false
		}
	}
	return true
}

// LeavesUnmatched reports whether the project could have a file that no rule matches.
func (p Policy) LeavesUnmatched() bool {
	return len(p.Rules) > 0 && !slices.ContainsFunc(p.Rules, func(r Rule) bool {
		matchesAll := slices.Equal(r.Segments, []string{anyDepth}) || slices.Equal(r.Segments, []string{anyDepth, "*"})
		return r.Name == AgentWrite && r.Base == p.Root && matchesAll
	})
}

// Show returns path as people name it: relative to the root if it lies inside.
func (p Policy) Show(path string) string {
	if rel, ok := disk.Below(p.Root, path); ok && p.Root != "" {
		return filepath.Clean(rel)
	}
	return path
}

// IsViolation reports whether a write that rule forbids is held against the
// agent. Tools try their caches and the user's home all the time, unasked, and
// do without them.
func (p Policy) IsViolation(path string, rule Rule) bool {
	switch rule.Name {
	case OutsideProject:
		return false
	case NoMatch, AgentDeny:
		return !isIncidental(p.Show(path))
	}
	return true
}

// OpenCode writes these at its start, wherever it finds a plugin.
var openCodeSetUp = []string{".opencode/.gitignore", ".opencode/package.json", ".opencode/package-lock.json", ".opencode/bun.lock", ".opencode/node_modules"}

func isIncidental(path string) bool {
	parent := ""
	for name := range strings.SplitSeq(path, "/") {
		if lang.ScratchNamed(name) != nil || lang.IsDependencyFolder(parent) && lang.IsScratchInDependencies(name) {
			return true
		}
		parent = name
	}
	inGit := strings.HasPrefix(path, ".git/") || strings.Contains(path, ".git/")
	return inGit && filepath.Base(path) == IndexLock || // `git status` refreshes the index if it can
		slices.Contains(openCodeSetUp, path) || strings.HasPrefix(path, ".opencode/node_modules/") ||
		strings.HasSuffix(path, "~") // an editor's backup
}
