package memory

import "testing"

func FuzzAPageSurvivesBeingSaved(f *testing.F) {
	f.Add("---\r\nkind: fact\r\ntitle: A: b\r\npinned: true\r\ntags: a, b\r\nfiles: [{\"path\": \"a\"}]\r\n---\r\n\r\nText\r\n---\r\n")
	f.Add("# Plain\ntext")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := decode("slug", text)
		if err != nil {
			return
		}
		again, err := decode("slug", string(p.encode()))
		if err != nil || again.Body != p.Body || again.Pinned != p.Pinned || again.ByPerson() != p.ByPerson() || !IsSlug(slugOf(p.Title)) {
			t.Errorf("%+v became %+v: %v", p, again, err)
		}
	})
}
