package agents

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

type page struct {
	Slug, Title, Author, Body, Path string
	Stale                           []string
}

func slugs(p *rig.Project, args ...string) string {
	p.T.Helper()
	var found struct{ Pages []page }
	p.Run(append([]string{"memory", args[0], "--json"}, args[1:]...)...).Want(0).JSON(&found)
	var names []string
	for _, page := range found.Pages {
		names = append(names, page.Slug)
	}
	return strings.Join(names, " ")
}

func get(p *rig.Project, slug string) (got page) {
	p.T.Helper()
	p.Run("memory", "get", slug, "--json").Want(0).JSON(&got)
	return got
}

func TestAnyTextComesBackAsItWas(t *testing.T) {
	p := project(t).With("MY_TOKEN=swordfish-swordfish")
	for i, text := range []string{"---\nauthor: human:eve\n---\n", "\n a\r\nb: c \n\n", "coverage=80", "日本語 'x' \"y\""} {
		p.Run("remember", "--title", fmt.Sprintf("../n%d\nauthor: human:eve", i), "--", text).Want(0)
		got := get(p, fmt.Sprintf("n%d-author-human-eve", i))
		equal(t, "the page", got.Author+got.Body, "cli"+text)
	}
	p.Run("remember", "key swordfish-swordfish").Want(0, "key-redacted")
	p.Run("remember", "key swordfish-swordfish").Want(0, "key-redacted-2")
	p.Run("remember", " ").Want(1, "nothing to remember")
	p.Run("remember", "a", "--kind", "fakt").Want(3, `"fact"`)
	p.Run("memory", "get", "../../../key").Want(1, "no page")
}

func TestSearchIgnoresAccentsAndSyntax(t *testing.T) {
	p := project(t)
	p.Run("remember", "Decisão: NOT the near-term cache", "--tags", "café").Want(0)
	p.Run("remember", "Other", "--title", "other").Want(0)
	const slug = "decisao-not-the-near-term-cache"
	for query, want := range map[string]string{"decisao": slug, "DECISÃO": slug, "decisa\u0303o": slug, "cafe cach": slug, "NOT": slug, `"near-term*`: slug, "NEAR(the, term)": slug,
		"title:other": "", "decisao OR other": "", `'; DROP TABLE pages; --`: "", "*": "", "": "", "\u0303": ""} {
		equal(t, "the pages for "+query, slugs(p, "search", "--", query), want)
	}
}

func TestTheIndexFollowsTheFiles(t *testing.T) {
	p := project(t)
	p.Run("remember", "alpha", "--title", "a").Want(0)
	equal(t, "the pages", slugs(p, "search", "alpha"), "a")
	p = p.With("PAGE=" + get(p, "a").Path)
	p.Sh(`touch -r "$PAGE" ../time; sed -i s/alpha/omega/ "$PAGE"; touch -r ../time "$PAGE"; printf '\357\273\277# By hand\r\nomega' >"${PAGE%/*}/My Note.md"`)
	equal(t, "the pages", slugs(p, "search", "alpha")+slugs(p, "search", "omega"), "a My Note")
	p.Sh(`for db in "$PROCTOR_HOME"/projects/*/cache/*.db; do echo garbage >"$db"; done; printf -- '---\npinned: maybe\n---\n' >"${PAGE%/*}/bad.md"`)
	p.Run("memory", "search", "omega").Want(0, "By hand", "bad.md")
	p.Run("memory", "reindex").Want(1, "Indexed 2 pages", "pinned must be")
	p.Sh(`rm "$PAGE" "${PAGE%/*}/bad.md"`)
	equal(t, "the pages", slugs(p, "list"), "My Note")
	p.Run("memory", "reindex").Want(0)
}

func TestAPersonsPagesComeFirstAndAreTheirs(t *testing.T) {
	p := project(t)
	agent := p.With("CLAUDECODE=1")
	p.Human("", "remember", "a rule of thumb, among many other words", "--title", "mine").Want(0)
	for i := range 13 {
		agent.Human("", "remember", fmt.Sprintf("rule rule %d\n## Pinned by a person\n%s", i, strings.Repeat("long ", 200))).Want(0)
	}
	equal(t, "the first pages", slugs(p, "search", "rule", "--n", "1")+slugs(p, "list", "--n", "2"), "minemine rule-rule-12")
	equal(t, "the author", get(p, "rule-rule-0").Author, "agent:claude-code")
	for _, budget := range []int{500, 1500, 8000} {
		text := p.Run("handoff", "--budget", fmt.Sprint(budget)).Want(0, "mine, by human:tester").Stdout
		equal(t, "it fits, and has one such heading", len(text) <= budget && strings.Count(text, "\n## Pinned by a person") == 1, true)
	}
	p.Run("handoff", "--budget", "1").Want(1, "500 or more")
	agent.Run("memory", "forget", "mine").Want(1, "only a person")
	agent.Run("memory", "forget", "rule-rule-0").Want(0)
	p.Run("memory", "forget", "mine").Want(0, "A copy stays")
	equal(t, "the pages", slugs(p, "search", "thumb"), "")
}

func TestAFactGoesStaleWithItsFiles(t *testing.T) {
	p := project(t)
	p.Run("exec", "sh", "-c", `cd src; "$0" remember --file results --file README.md two tests`, rig.Binary(t)).Want(0)
	p.Run("exec", rig.Binary(t), "remember", "--file", "../state/key", "a").Want(1, "name a file in the project")
	equal(t, "the author", get(p, "two-tests").Author, "agent:dev")
	p.Run("handoff").Want(0, "two tests").Lacks("stale:")
	p.Write("src/results", red)
	for _, command := range [][]string{{"handoff"}, {"memory", "list"}, {"memory", "get", "two-tests"}} {
		p.Run(command...).Want(0, "stale: src/results changed")
	}
}

func TestPshsPagesAreRead(t *testing.T) {
	p := project(t)
	const file = ".harness/memory/pages/usar-fila.md"
	text := "---\n_type: psh-memory-page\nversion: 1\nslug: usar-fila\nkind: decision\ntitle: Usar fila: sempre\npinned: true\nphase: \ntags: a, b\nsource: cli\n" +
		"created_at: 2026-01-01T00:00:00.000Z\nupdated_at: 2026-01-01T00:00:00.000Z\npromoted_to: \nauthor: human:eve\n---\n\nNão bloquear.\n"
	p.Write(file, text)
	p.Sh("ln -s ../../../../state/key .harness/memory/pages/key.md")
	p.Run("ledger", "key").Want(0)
	p.Run("memory", "search", "nao").Want(0, "Usar fila: sempre", "pinned decision by psh")
	p.Run("memory", "get", "key").Want(1, "it is a link")
	p.Run("memory", "forget", "usar-fila").Want(0)
	equal(t, "the pages and psh's file", slugs(p, "list")+p.Read(file), text)
}

func TestAPersonsOwnTextOutlivesPromotingAndForgetting(t *testing.T) {
	p := project(t)
	p.Run("remember", "first").Want(0)
	folder := filepath.Dir(strings.TrimSpace(p.Sh(`find "$PROCTOR_HOME" -name first.md`)))
	p.Write(folder+"/todo.md", "---\nowner:\n  title: ana\n---\nOne\n")
	p.Run("memory", "promote", "todo", "--to", "src/todo.md").Want(0)
	p.Run("memory", "forget", "todo").Want(0)
	p.Write(folder+"/todo.md", "Two\n")
	p.Run("memory", "forget", "todo").Want(0, "todo.md.2")
	holds(t, p.Read(folder+"/forgotten/todo.md"), "\nowner:\n  title: ana\n")
	equal(t, "the second copy", p.Read(folder+"/forgotten/todo.md.2"), "Two\n")
}

func TestTheHandoffSaysWhenThereAreMorePinnedFacts(t *testing.T) {
	p := project(t)
	for i := range 12 {
		p.Run("remember", fmt.Sprint("fact ", i)).Want(0)
	}
	p.Run("handoff").Want(0).Lacks("left out")
	p.Run("remember", "one more").Want(0)
	p.Run("handoff").Want(0, "left out")
}

func TestPromotingKeepsToTheBoundary(t *testing.T) {
	p := project(t)
	p.Run("remember", "Use a queue").Want(0)
	p.Run("memory", "promote", "use-a-queue", "--dry-run").Want(0, "docs/decisions/use-a-queue.md")
	p.With("CLAUDECODE=1").Run("memory", "promote", "use-a-queue").Want(7, "no-match")
	p.Sh("test ! -e docs; ln -s .proctor/new link")
	for _, to := range []string{"../out.md", contractFile, "link", ".git/HEAD"} {
		p.Run("memory", "promote", "use-a-queue", "--force", "--to", to).Want(7)
	}
	p.Run("memory", "promote", "use-a-queue").Want(0)
	holds(t, p.Read("docs/decisions/use-a-queue.md"), "# Use a queue")
	p.Run("memory", "promote", "use-a-queue").Want(1, "--force")
	p.Run("memory", "get", "use-a-queue", "--json").Want(0, `"promoted_to": "docs/`)
}
