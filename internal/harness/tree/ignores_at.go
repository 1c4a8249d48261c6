package tree

import (
	"path"
	"strings"

	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// Excludes returns the rules of the person's global ignore file and of info/exclude, as one file.
func Excludes(repo *project.Repo) string {
	var rules strings.Builder
	files := repo.Excludes()
	for _, file := range []string{files.Global, files.Local} {
		text, _ := disk.ReadUpTo(file, 4) // git passes over one that it can't read
		for _, rule := range parseIgnores(string(text)) {
			rules.WriteString(rule.text + "\n")
		}
	}
	return rules.String()
}

// IgnoredBy returns a test of whether the person's git would pass over a root-relative file, were it
// not tracked. read gives a .gitignore by its path from the repository's top, so that it may be a commit's.
func IgnoredBy(p *project.Project, excludes string, read func(file string) []byte) func(file string) bool {
	outer := &ignores{rules: parseIgnores(excludes)}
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
