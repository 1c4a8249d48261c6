package kit

import (
	"path"
	"slices"
	"strings"
)

// Files are a language's naming conventions. Paths are slash-separated, from the project's root.
type Files struct {
	Extensions []string // of its sources, with the dot
	// HoldsTests reports whether a runner would look for tests in one of its sources. It may be nil.
	HoldsTests func(file string) bool
}

// Stem is a file's last name without its extension.
func Stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// StemEnds reports whether a file's stem has one of the endings.
func StemEnds(file string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(Stem(file), ending) })
}

// InFolder reports whether one of the folders above a file has one of the names.
func InFolder(file string, names ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(name string) bool { return slices.Contains(names, name) })
}
