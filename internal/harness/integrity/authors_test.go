package integrity

import (
	"strings"
	"testing"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/measure"
)

// goFile spells out tests given as "A=1 B=2", where h is a helper. It is nil for none.
func goFile(tests string) *baseline.Version {
	if tests == "" {
		return nil
	}
	text := "package p\n"
	for test := range strings.FieldsSeq(tests) {
		name, value, _ := strings.Cut(test, "=")
		if name != "h" {
			name = "Test" + name
		}
		text += "\nfunc " + name + "(t *testing.T) {\n\twant(t, " + value + ")\n}\n"
	}
	return &baseline.Version{Sum: tests, Read: func() []byte { return []byte(text) }}
}

// edit reads "BEFORE > AFTER".
func edit(versions string) []baseline.Change {
	before, after, found := strings.Cut(versions, ">")
	if !found {
		return nil
	}
	return []baseline.Change{{Path: "p/p_test.go", Before: goFile(strings.TrimSpace(before)), After: goFile(strings.TrimSpace(after))}}
}

func TestWhoseTestItIs(t *testing.T) {
	for _, c := range []struct {
		name, handed, earlier, own, later string
		want                              bool
	}{
		{"the person's new file", "> A=1", "", "> A=1", "", true},
		{"the agent's file", "> A=1", "", "", "", false},
		{"the agent's, in a file that the person added to", "> A=1 B=1", "", "A=1 > A=1 B=1", "", false},
		{"the agent's, which the person rewrote", "> A=2", "", "A=1 > A=2", "", true},
		{"the person's from an earlier turn", "> A=1 B=1 C=1", "> A=1", "A=1 B=1 > A=1 B=1 C=1", "", true},
		{"the baseline's, in the person's file", "A=1 > A=1 B=1", "", "A=1 > A=1 B=1", "", true},
		{"weakened, and the person edits another", "> A=1", "", "> A=1", "A=2 > A=2 B=1", true},
		{"deleted, and the person edits another", "> A=1 B=1", "", "> A=1 B=1", "B=1 > B=2", true},
		{"weakened, and the person rewrites it", "> A=1", "", "> A=1", "A=2 > A=3", false},
		{"weakened, and the person only reformats it", "> A=1", "", "> A=1", "A=2 > A=(2)", true},
		{"intact, and the person edits another", "> A=1", "", "> A=1", "A=1 B=1 > A=1 B=2", true},
		{"intact, and the person edits a helper", "> A=1 h=1", "", "> A=1 h=1", "A=1 h=1 B=1 > A=1 h=2 B=1", false},
	} {
		a := Authors{Tests: edit(c.handed), Earlier: edit(c.earlier), Own: edit(c.own), Later: edit(c.later), Changed: []string{"p/p_test.go"}}
		if got := a.Protects("shop/p > TestA/case"); got != c.want {
			t.Errorf("%s: protected is %t", c.name, got)
		}
	}
}

func TestWhatBecameOfAFailedTest(t *testing.T) {
	for _, c := range []struct {
		edit         string
		now          measure.Outcome
		want, inEdit string
	}{
		{"", measure.Passed, "", ""},
		{"A=1 > A=2", measure.Failed, "", ""},
		{"", measure.Skipped, "failed, and was then skipped", ""},
		{"A=1 B=1 > A=2 B=2", measure.Passed, "failed, and was then changed until it passed",
			"@@ p/p_test.go\n func TestA(t *testing.T) {\n-\twant(t, 1)\n+\twant(t, 2)\n }\n"},
		{"A=1 B=1 > B=1", "", "failed, and was then removed", "@@ p/p_test.go\n-func TestA(t *testing.T) {\n-\twant(t, 1)\n-}\n"},
	} {
		f, isQuiet := NewSuite(edit(c.edit)).AfterFailure("shop/p > TestA", c.now)
		if isQuiet != (c.want != "") || isQuiet && (f.Message != c.want || f.Edit != c.inEdit) {
			t.Errorf("%q, now %q: %t, %s\n%s", c.edit, c.now, isQuiet, f.Message, f.Edit)
		}
	}
}

func TestWhatBlocksWithNoReport(t *testing.T) {
	moved := append(edit("A=1 >"), baseline.Change{Path: "p/q_test.go", After: goFile("A=1")})
	for name, c := range map[string]struct {
		changes            []baseline.Change
		oldFilesPass, want bool
	}{
		"added":                  {edit("> A=1"), true, false},
		"edited harmlessly":      {edit("A=1 > A=1 B=1"), true, false},
		"edited until it passed": {edit("A=1 > A=2"), false, true},
		"removed":                {edit("A=1 >"), true, true},
		"moved":                  {moved, true, false},
		"moved out of the way":   {moved, false, true},
	} {
		blocks := false
		for _, f := range ByExitCode(NewSuite(c.changes), c.oldFilesPass).Findings {
			blocks = blocks || !f.Advisory
		}
		if blocks != c.want {
			t.Errorf("%s: blocks is %t", name, blocks)
		}
	}
}

func TestWithNoParserAnAdditionAcceptsNothing(t *testing.T) {
	change := func(before, after string) []baseline.Change {
		return []baseline.Change{{Path: "spec/a_spec.rb", Before: excerpt(before), After: excerpt(after)}}
	}
	const handed, weakened = "it 'adds' do\n  expect(sum).to eq 5\nend\n", "it 'adds' do\nend\n"
	for later, want := range map[string]bool{
		weakened + "it 'halves' do\nend\n":                true,
		strings.Replace(weakened, " do", ", :slow do", 1): false,
	} {
		a := Authors{Tests: change("", handed), Own: change("", handed), Later: change(weakened, later)}
		if got := a.Protects("spec/a_spec.rb > adds"); got != want {
			t.Errorf("after %q: protected is %t", later, got)
		}
	}
}
