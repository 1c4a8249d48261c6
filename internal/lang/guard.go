package lang

import (
	"path"
	"slices"

	"proctor/internal/lang/kit"
)

// GuardedFile returns the kind of guarded file that a path is, or nil.
func GuardedFile(file string) *kit.GuardedFile {
	for _, language := range All {
		for i, kind := range language.Guard.Files {
			if matchesAnywhere(kind.Globs, file) && (kind.Where == nil || kind.Where(file)) {
				return &language.Guard.Files[i]
			}
		}
	}
	return nil
}

// LoaderOf returns the guard of the language whose runner a file tells what to load, or nil.
func LoaderOf(file string) *kit.Guard {
	name := path.Base(file)
	matches := func(glob string) bool {
		matched, _ := path.Match(glob, name) // the globs are ours
		return matched
	}
	for _, language := range All {
		if slices.ContainsFunc(language.Guard.Loaders, matches) {
			return &language.Guard
		}
	}
	return nil
}
