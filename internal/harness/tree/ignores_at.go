package tree

import (
	"path"
	"strings"

	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// IgnoredBy returns a test of whether the person's git would pass over a root-relative file, were it
// not tracked. read gives a .gitignore by its path from the repository's top, so that it may be a commit's.
func IgnoredBy(p *project.Project, read func(file string) []byte) func(file string) bool {
	var outer *ignores
	excludes := p.Repo.Excludes()
	for _, file := range []string{excludes.Global, excludes.Local} {
		text, _ := disk.ReadUpTo(file, 4) // git passes over one that it can't read
		outer = &ignores{rules: parseIgnores(string(text)), parent: outer}
	}
	inFolder := map[string]*ignores{}
	ignored := func(file string, isDir bool) bool {
		ig, prefix := outer, ""
		for name := range strings.SplitSeq(file, "/") {
			if inFolder[prefix] == nil {
				inFolder[prefix] = &ignores{rules: parseIgnores(string(read(prefix + ignoreName))), strip: prefix, parent: ig}
			}
			ig = inFolder[prefix]
			if ig.ignored(prefix+name, name, isDir || prefix+name != file) {
				return true
			}
			prefix += name + "/"
		}
		return false
	}
	root := p.InRepo()
	if root != "." && ignored(root, true) { // then the project is not that repository's
		return func(string) bool { return false }
	}
	return func(file string) bool { return ignored(path.Join(root, file), false) }
}
