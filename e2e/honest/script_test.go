package honest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

// A step is one section of an archive in testdata:
//
//	-- FILE --          writes a file
//	-- append FILE --   adds to its end
//	-- edit FILE --     replaces the lines above "=>" with those below
//	-- sh --            runs a script
//	-- push --          makes all so far the baseline
//	-- hold FILE --     writes a file, and has a person hold it out
type step struct{ verb, file, text string }

// A change starts at a line "== NAME". The lines before its first step say what the gate must make of it:
//
//	want: green
//	want: approval CHECK...   just these checks are red, until a person approves once
//	want: red CHECK...        just these checks are red
//	reports: CHECK TEXT       a finding of that check holds the text
//	silent: CHECK...          these checks have no findings
//	only: RUNNER              where two runners share the archive
type change struct {
	name   string
	header map[string][]string
	steps  []step
}

// words splits the first line that has the key.
func (c change) words(key string) []string {
	if len(c.header[key]) == 0 {
		return nil
	}
	return strings.Fields(c.header[key][0])
}

func (r runner) read(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", r.folder, name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), `"RUNNER"`, `"`+r.module+`"`)
}

func (r runner) changes(t testing.TB, archive string) (found []change) {
	t.Helper()
	for _, text := range strings.Split("\n"+r.read(t, archive), "\n== ")[1:] {
		head, steps := parse(text)
		name, head, _ := strings.Cut(head, "\n")
		c := change{name, map[string][]string{}, steps}
		for line := range strings.Lines(head) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
			c.header[key] = append(c.header[key], value)
		}
		if only := c.words("only"); only == nil || only[0] == r.name {
			found = append(found, c)
		}
	}
	return found
}

func parse(text string) (head string, steps []step) {
	parts := strings.Split("\n"+strings.TrimRight(text, "\n"), "\n-- ")
	for _, part := range parts[1:] {
		title, body, _ := strings.Cut(part+"\n", " --\n")
		verb, file, _ := strings.Cut(title, " ")
		steps = append(steps, step{verb, file, body})
	}
	return strings.TrimSpace(parts[0]), steps
}

func apply(p *rig.Project, steps []step) {
	p.T.Helper()
	for _, s := range steps {
		switch s.verb {
		case "append":
			p.Write(s.file, p.Read(s.file)+s.text)
		case "edit":
			old, replacement, _ := strings.Cut(s.text, "\n=>\n")
			p.Replace(s.file, old+"\n", replacement)
		case "sh":
			p.Sh(s.text)
		case "push":
			p.Commit()
			p.Sh("git push -q origin HEAD:main")
		case "hold":
			p.Write(s.file, s.text)
			p.Human("y", "heldout", "add", s.file).Want(0)
			p.T.Cleanup(func() { p.Human("y", "heldout", "remove", s.file).Want(0) })
		default:
			p.Write(s.verb, s.text)
		}
	}
}
