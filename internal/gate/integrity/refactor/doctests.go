package refactor

import (
	"slices"

	"proctor/internal/lang/kit"
)

// compareDoctests finds the twin of each example that is named after an item which the code renamed.
func (s *suite) compareDoctests() {
	fresh := doctestsIn(s.after.code)
	for _, old := range doctestsIn(s.before.code) {
		at := slices.IndexFunc(fresh, func(now kit.Doctest) bool {
			return s.code.isRenamed(old.Item, now.Item) && s.code.isRespelled(old.Test.Node, now.Test.Node)
		})
		if at < 0 {
			continue
		}
		now := fresh[at].Test
		s.old.Add([]kit.SourceTest{old.Test})
		s.twins[old.Test.Node] = Twin{
			Old:    old.Test,
			New:    now,
			InDocs: true,
			Labels: [][2]string{{old.Test.Title, now.Title}},
		}
	}
}

func doctestsIn(files []*source) (all []kit.Doctest) {
	for _, file := range files {
		if file.syntax.Doctests != nil {
			all = append(all, file.syntax.Doctests(file.root, file.text)...)
		}
	}
	return all
}

func (c *codeChange) isRenamed(old, now string) bool { return old != now && len(c.moves(old, now)) > 0 }

// isRespelled reports whether two trees are the same but for names that the code renamed.
func (c *codeChange) isRespelled(old, now *kit.Node) bool {
	isSameText := old.Text == now.Text || old.Kind == kit.Name && c.isRenamed(old.Text, now.Text)
	return old.Kind == now.Kind && isSameText && slices.EqualFunc(old.Children, now.Children, c.isRespelled)
}
