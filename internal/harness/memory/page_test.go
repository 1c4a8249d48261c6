package memory

import (
	"strings"
	"testing"
)

func TestFrontMatterIsReadAsEditorsSaveIt(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r", "  \n", "\t\r\n"} {
		p, err := decode("slug", strings.ReplaceAll("---\ntitle: Nightly\npinned: true\n---\nText", "\n", end))
		if err != nil || p.Title != "Nightly" || !p.Pinned || p.Body != "Text" {
			t.Errorf("with %q: %+v, %v", end, p, err)
		}
	}
}

func TestNestedFrontMatterIsKeptAndNotRead(t *testing.T) {
	for _, block := range []string{"notes: |\n  one\n\n  title: other\n  two\n", "source:\n  url: x\n  title: other\n", "tags:\n  - a\n"} {
		p, err := decode("slug", "---\ntitle: Mine\n"+block+"\npinned: true\n---\nBody\n")
		if err != nil || p.Title != "Mine" || !p.Pinned || !strings.Contains(string(p.encode()), "\n"+block+"---\n") {
			t.Errorf("%q became %+v: %v", block, p, err)
		}
	}
}

func FuzzAPageSurvivesBeingSaved(f *testing.F) {
	f.Add("---\r\nkind: fact\r\ntitle: A: b\r\npinned: true\r\ntags: a, b\r\nfiles: [{\"path\": \"a\"}]\r\n---\r\n\r\nText\r\n---\r\n")
	f.Add("# Plain\ntext")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := decode("slug", text)
		if err != nil {
			return
		}
		again, err := decode("slug", string(p.encode()))
		if err != nil || again.Body != p.Body || again.Pinned != p.Pinned || again.ByPerson() != p.ByPerson() || !isSlug(slugOf(p.Title)) {
			t.Errorf("%+v became %+v: %v", p, again, err)
		}
	})
}

func isSlug(name string) bool {
	return name != "" && len(name) <= longestSlug && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == "" && name[0] != '-'
}
