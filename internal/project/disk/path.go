package disk

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Below returns path relative to dir, which is "" for dir itself. Both must be clean.
func Below(dir, path string) (rel string, ok bool) {
	rest, ok := strings.CutPrefix(path, dir)
	if !ok || rest == "" || dir == "/" {
		return rest, ok
	}
	return strings.CutPrefix(rest, "/")
}

// Within reports whether path is one of dirs, or lies below one.
func Within(path string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { _, ok := Below(dir, path); return ok })
}

// Holds reports whether dir is one of paths, or lies above one.
func Holds(dir string, paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return Within(path, dir) })
}

// Resolve returns where a write to an absolute path would land. Unlike
// filepath.EvalSymlinks, it follows a link whose target does not exist yet.
func Resolve(path string) string { return ResolveIn("/", path) }

// ResolveIn is Resolve for a path in a folder that is already resolved.
func ResolveIn(dir, path string) string {
	const mostLinks = 40
	resolved, rest := dir, strings.Split(strings.TrimPrefix(path, "/"), "/")
	for links := 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil || links == mostLinks {
			resolved = next
			continue
		}
		if links++; filepath.IsAbs(target) {
			resolved = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return resolved
}
