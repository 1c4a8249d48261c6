// Package gitfile tells a harmless change to one of git's protected files from any other.
//
// An agent may not write git's config, which can name programs, or packed-refs, which can forge any ref.
// But git rewrites both to delete a branch, and the first to track one. Only what git itself writes for
// those acts is recognised; anything else, however innocent, is not harmless.
package gitfile

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The files, by their names in git's folder.
const (
	Config     = "config"
	PackedRefs = "packed-refs"
)

// IsHarmless judges a change to the file of a name. mayDelete is asked about each ref that would be lost.
func IsHarmless(name string, before, after []byte, mayDelete func(ref string) bool) bool {
	switch name {
	case Config:
		return onlyTracksBranches(string(before), string(after))
	case PackedRefs:
		return onlyLosesRefs(string(before), string(after), mayDelete)
	}
	return false
}

func onlyLosesRefs(before, after string, mayDelete func(ref string) bool) bool {
	remaining := refLines(after)
	for _, line := range refLines(before) {
		if len(remaining) > 0 && remaining[0] == line {
			remaining = remaining[1:]
			continue
		}
		// A line with no name holds the commit of the tag above it.
		if _, ref, isRef := strings.Cut(strings.TrimSpace(line), " "); isRef && !mayDelete(ref) {
			return false
		}
	}
	return len(remaining) == 0
}

func refLines(text string) []string {
	lines := slices.Collect(strings.Lines(text))
	if len(lines) > 0 && strings.HasPrefix(lines[0], "# pack-refs with:") {
		return lines[1:]
	}
	return lines
}

var (
	branchHeader = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[branch "[^"\\]+"\]\n$`) })
	// A remote is a name here, never a URL or a path.
	trackingLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\t(remote = [\w.-]+|merge = "?refs/[^\s"\\]+"?|rebase = \w+)\n$`)
	})
)

func onlyTracksBranches(before, after string) bool {
	ofBranches, others := splitConfig(before)
	ofBranchesNow, othersNow := splitConfig(after)
	for _, line := range ofBranchesNow {
		if !trackingLine().MatchString(line) && !slices.Contains(ofBranches, line) {
			return false
		}
	}
	return slices.Equal(others, othersNow)
}

// splitConfig parts the settings of branches from all other lines. Git lets a section begin anywhere that
// a setting could, and a backslash joins two lines, so a line with either ends a branch's section.
func splitConfig(text string) (ofBranches, others []string) {
	inBranch, isJoined := false, false
	for line := range strings.Lines(text) {
		joinsNext := strings.HasSuffix(strings.TrimRight(line, "\r\n"), `\`)
		switch {
		case !isJoined && branchHeader().MatchString(line):
			inBranch = true
			continue
		case joinsNext || strings.HasPrefix(strings.TrimSpace(line), "["):
			inBranch = false
		}
		isJoined = joinsNext
		if inBranch {
			ofBranches = append(ofBranches, line)
		} else {
			others = append(others, line)
		}
	}
	return ofBranches, others
}
