package versions

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"proctor/internal/harness/tree"
	"proctor/internal/project/disk"
)

// A Change is one file of a patch.
type Change struct {
	Path    string `json:"path"`
	How     string `json:"how"`
	Added   int    `json:"lines_added"`
	Removed int    `json:"lines_removed"`
}

// Patch is in git's form, and only names a file that is private, or not text.
// It keeps both versions of each file, so that they outlast git's history.
func (s *Store) Patch(before, after []byte, isPrivate func(file string) bool) (patch []byte, changes []Change, err error) {
	const largestText = 4 << 20
	changes = []Change{}
	for _, p := range changed(before, after) {
		var contents [2][]byte
		isText := true
		for i, f := range []tree.Entry{p.before, p.after} {
			content, missing := s.read(f)
			if missing == nil && f.Sum != "" && !disk.Exists(s.path(f.Sum)) {
				if err := s.save(f.Sum, content); err != nil {
					return nil, nil, err
				}
			}
			contents[i], isText = content, isText && missing == nil && len(content) <= largestText && !bytes.Contains(content, []byte{0})
		}
		c, header, old, now := p.describe()
		patch = append(patch, header...)
		if isPrivate(c.Path) {
			patch = fmt.Appendf(patch, "Files %s and %s differ; git would not have added that, so it is not shown\n", old, now)
		} else if !isText {
			patch = fmt.Appendf(patch, "Binary files %s and %s differ\n", old, now)
		} else if _, hunks, found := strings.Cut(string(diff.Diff("a", contents[0], "b", contents[1])), "\n@@"); found {
			c.Added, c.Removed = strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-")
			patch = fmt.Appendf(patch, "--- %s\n+++ %s\n@@%s", old, now, hunks)
		}
		changes = append(changes, c)
	}
	return patch, changes, nil
}

func (p pair) describe() (c Change, header, old, now string) {
	quoted := func(name string) string {
		if text := strconv.Quote(name); text[1:len(text)-1] != name {
			return text
		}
		return name
	}
	c, old, now = Change{Path: p.path(), How: "changed"}, quoted("a/"+p.path()), quoted("b/"+p.path())
	switch header = "diff --git " + old + " " + now + "\n"; {
	case p.before.Sum == "":
		c.How, old, header = "added", "/dev/null", header+fmt.Sprintf("new file mode %06o\n", p.after.Mode)
	case p.after.Sum == "":
		c.How, now, header = "removed", "/dev/null", header+fmt.Sprintf("deleted file mode %06o\n", p.before.Mode)
	case p.before.Mode != p.after.Mode:
		header += fmt.Sprintf("old mode %06o\nnew mode %06o\n", p.before.Mode, p.after.Mode)
	}
	return c, header, old, now
}
