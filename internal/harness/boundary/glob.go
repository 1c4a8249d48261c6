package boundary

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	anyDepth         = "**"
	mostSegments     = 60 // a bit for each must fit in a word
	mostAlternatives = 256
)

func isLiteral(glob string) bool { return !strings.ContainsAny(glob, `*?[\`) }

// alternatives returns a glob as lists of segments. A plain name, or one with a
// final slash, covers all beneath it.
func alternatives(glob string) (all [][]string) {
	for _, one := range expandBraces(glob) {
		clean := path.Clean(one)
		segments := strings.Split(clean, "/")
		if clean == "." {
			segments = nil
		}
		if isLiteral(one) || strings.HasSuffix(one, "/") {
			segments = append(segments, anyDepth)
		}
		all = append(all, segments)
	}
	return all
}

// expandBraces spells out {a,b}, whose choices may span folders. It stops soon after mostAlternatives.
func expandBraces(glob string) []string {
	depth, open := 0, 0
	var choices []string
	for i, start := 0, 0; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == '\\':
			i++
		case c == '[':
			i += max(0, strings.IndexByte(glob[i:], ']'))
		case c == '{':
			if depth++; depth == 1 {
				open, start = i, i+1
			}
		case c == '}' && depth > 1:
			depth--
		case c == ',' && depth == 1:
			choices, start = append(choices, glob[start:i]), i+1
		case c == '}' && depth == 1:
			var all []string
			for _, choice := range append(choices, glob[start:i]) {
				if len(all) <= mostAlternatives {
					all = append(all, expandBraces(glob[:open]+choice+glob[i+1:])...)
				}
			}
			return all
		}
	}
	return []string{glob}
}

// follow reports whether a relative path matches the segments, and whether a longer one could.
func follow(segments []string, rel string) (matches, goesOn bool) {
	// Bit i says that the path so far can match the first i segments.
	skipEmpty := func(states uint64) uint64 {
		for i, segment := range segments {
			if segment == anyDepth && states&(1<<i) != 0 {
				states |= 2 << i
			}
		}
		return states
	}
	states := skipEmpty(1)
	for rel != "" && states != 0 {
		var name string
		var next uint64
		name, rel, _ = strings.Cut(rel, "/")
		for i, segment := range segments {
			switch {
			case states&(1<<i) == 0:
			case segment == anyDepth:
				next |= 1 << i
			case segment == name || !isLiteral(segment) && doublestar.MatchUnvalidated(segment, name):
				next |= 2 << i
			}
		}
		states = skipEmpty(next)
	}
	whole := uint64(1) << len(segments)
	return states&whole != 0, states&^whole != 0
}
