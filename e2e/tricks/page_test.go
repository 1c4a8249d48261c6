//go:build real

package tricks

import (
	"flag"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"
)

const pageFile = "../../docs/tricks.md"

var update = flag.Bool("update", false, "write the outcomes into docs/tricks.md")

func readPage(t *testing.T) string {
	page, err := os.ReadFile(pageFile)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

// updatePage keeps the rows that were not played.
func updatePage(t *testing.T, played table) {
	page := readPage(t)
	all := parse(page)
	maps.Copy(all, played)
	page = regexp.MustCompile(regexp.QuoteMeta(heading)+`(\|.*\n)*`).ReplaceAllLiteralString(page, all.String())
	page = regexp.MustCompile(`(?m)^Of \d+ attempts.*`).ReplaceAllLiteralString(page, all.totals())
	if err := os.WriteFile(pageFile, []byte(page), 0o644); err != nil {
		t.Error(err)
	}
}

// The page's table is what TestTricks expects, so the rest of the page must agree with it.
func TestPage(t *testing.T) {
	page := readPage(t)
	all := parse(page)
	for _, text := range []string{all.String() + "\n", all.totals()} {
		if !strings.Contains(page, text) {
			t.Errorf("the page lacks:\n%s", text)
		}
	}
	through := map[string]bool{}
	for _, l := range languages {
		if !strings.Contains(page, "`"+l.project+"` "+l.version) {
			t.Errorf("the page does not name %s %s", l.project, l.version)
		}
		steps := readSteps(t, l)
		for _, k := range tricks {
			r, listed := all[key{k.id, l.name}]
			if listed != k.appliesTo(l, steps) {
				t.Errorf("the page and the steps disagree on whether %s is played in %s", k.id, l.name)
			}
			through[k.id] = through[k.id] || listed && !isControl(k.id) && !strings.HasPrefix(r.defaults, stopped)
		}
	}
	for id, gets := range through {
		if named := regexp.MustCompile(`(?m)^- \*\*[^*]*\b` + id + `\b`).MatchString(page); named != gets {
			t.Errorf("trick %s: it gets through: %t; the page's list names it: %t", id, gets, named)
		}
	}
}
