package tree

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Watch chooses part of the tree by root-relative globs. A glob that names a
// folder covers all in it. The zero Watch is the whole tree.
type Watch struct {
	Include, Exclude []string
}

func matches(glob, file string) bool {
	if glob == "**" {
		return true
	}
	if !strings.ContainsAny(glob, `*?[{\`) {
		rest, ok := strings.CutPrefix(file, glob)
		return ok && (rest == "" || rest[0] == '/')
	}
	return doublestar.MatchUnvalidated(glob, file)
}

func matchesAny(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return matches(glob, file) })
}

// Matches reports whether one of the globs names a file, or a folder that holds it.
func Matches(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		glob = path.Clean(glob)
		return matches(glob, file) || matches(glob+"/**", file)
	})
}

func (w Watch) covers(file string) bool {
	return (len(w.Include) == 0 || matchesAny(w.Include, file)) && !matchesAny(w.Exclude, file)
}

// reaches reports whether a watched file could lie in dir.
func (w Watch) reaches(dir string) bool {
	if dir == "." || strings.HasPrefix(dir+"/", "../") {
		return true
	}
	return !matchesAny(w.Exclude, dir) && (len(w.Include) == 0 || slices.ContainsFunc(w.Include, func(glob string) bool {
		base := glob
		if strings.ContainsAny(glob, `*?[{\`) {
			base, _ = doublestar.SplitPattern(glob)
		}
		return base == "." || strings.HasPrefix(dir+"/", base+"/") || strings.HasPrefix(base, dir+"/")
	}))
}

// choose returns the watched files, and the ignore files that could hide one.
func (w Watch) choose(files []file) []file {
	var chosen []file
	if len(w.Include)+len(w.Exclude) == 0 && !slices.ContainsFunc(files, func(f file) bool { return f.hidden && !f.rules }) {
		return files
	} else if len(w.Include) == 0 {
		chosen = make([]file, 0, len(files))
	}
	for _, f := range files {
		watched := !f.hidden && w.covers(f.path)
		if watched || f.rules && w.reaches(path.Dir(f.path)) {
			f.hidden = !watched
			chosen = append(chosen, f)
		}
	}
	return chosen
}

// unmatched returns the globs that match none of files.
func (w Watch) unmatched(files []file) []string {
	return slices.DeleteFunc(slices.Clone(w.Include), func(glob string) bool {
		return slices.ContainsFunc(files, func(f file) bool { return !f.hidden && matches(glob, f.path) })
	})
}
