package refactor

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proctor/internal/lang"
)

// TestCompare reads testdata/LANGUAGE.txt: a project's files, and then changes to it.
//
//	-- FILE --                       starts a file of the project, or a new one in a change
//	== same: TITLE                   a change that is a mere refactoring
//	== cut: TITLE                    the same, with additions; all that has the word "extra" must be cut out
//	== ask: TITLE                    one that is no refactoring
//	== ask after BASE: TITLE         one that is made on top of the change whose title is BASE
//	FILE: OLD => NEW                 replaces each OLD; \n is a line's end
//	FILE: moves to OTHER
func TestCompare(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txt")
	for _, archive := range archives {
		text, err := os.ReadFile(archive)
		if err != nil {
			t.Fatal(err)
		}
		sections := strings.Split(string(text), "\n== ")
		before := edited(t, nil, sections[0])
		results := map[string]map[string]string{"": before}
		for _, section := range sections[1:] {
			head, edits, _ := strings.Cut(section, "\n")
			want, title, _ := strings.Cut(head, ": ")
			want, base, _ := strings.Cut(want, " after ")
			after := edited(t, results[base], edits)
			results[title] = after
			t.Run(filepath.Base(archive)+"/"+title, func(t *testing.T) {
				if _, err := exec.LookPath("python3"); err != nil && strings.Contains(archive, "python") {
					t.Skip("python3 is not installed")
				}
				t.Parallel()
				compared := Compare(changesBetween(before, after))
				obstacle := compared.Obstacle
				isMisspelt := obstacle != nil && strings.Contains(obstacle.Reason, "parsed")
				if (obstacle == nil) != (want != "ask") || isMisspelt {
					t.Fatalf("want %s, and the obstacle is: %v", want, obstacle)
				}
				if want == "cut" {
					wantNoExtra(t, after, compared)
				}
			})
		}
	}
}

func wantNoExtra(t *testing.T, files map[string]string, compared *Comparison) {
	if len(compared.WithoutAdditions) == 0 {
		t.Error("nothing is cut out")
	}
	for file, text := range files {
		rest, isCut := compared.WithoutAdditions[file]
		if isCut && rest == nil {
			continue
		}
		if isCut {
			text = *rest
		}
		if strings.Contains(strings.ToLower(text), "extra") {
			t.Errorf("%s is left as:\n%s", file, text)
		}
	}
}

func edited(t *testing.T, project map[string]string, edits string) map[string]string {
	files := map[string]string{}
	maps.Copy(files, project)
	parts := strings.Split("\n"+edits, "\n-- ")
	for line := range strings.Lines(strings.TrimSpace(parts[0])) {
		file, edit, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		if other, ok := strings.CutPrefix(edit, "moves to "); ok {
			files[other] = files[file]
			delete(files, file)
			continue
		}
		old, now, _ := strings.Cut(strings.ReplaceAll(edit, `\n`, "\n"), " =>")
		if !strings.Contains(files[file], old) {
			t.Fatalf("%s lacks %q", file, old)
		}
		files[file] = strings.ReplaceAll(files[file], old, strings.TrimPrefix(now, " "))
	}
	for _, part := range parts[1:] {
		file, text, _ := strings.Cut(part, " --\n")
		files[file] = text + "\n"
	}
	return files
}

func changesBetween(before, after map[string]string) (changes []Change) {
	version := func(files map[string]string, file string) *string {
		if text, ok := files[file]; ok {
			return &text
		}
		return nil
	}
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, file := range slices.Sorted(maps.Keys(all)) {
		if before[file] != after[file] {
			changes = append(changes, Change{
				Path:   file,
				Before: version(before, file),
				After:  version(after, file),
				IsTest: strings.Contains(file, "test"),
				IsData: lang.IsInDataFolder(file),
			})
		}
	}
	return changes
}

func TestAFileThatCannotBeParsedIsNamed(t *testing.T) {
	for _, file := range []string{"a_test.go", "a_spec.rb"} {
		obstacle := Compare([]Change{{Path: file, Before: new("a"), After: new("b"), IsTest: true}}).Obstacle
		if obstacle == nil || obstacle.File != file || !strings.Contains(obstacle.Reason, "as a whole") {
			t.Errorf("%s: %v", file, obstacle)
		}
	}
}

func TestADoctestFollowsItsItemOnlyWithTheSameExample(t *testing.T) {
	const before = "/// Tax.\n/// ```\n/// assert_eq!(shop::tax(200), 40);\n/// ```\n" +
		"#[inline]\npub fn tax(n: u8) -> u8 { n / 5 }"
	for _, c := range []struct {
		old, now string
		want     bool
	}{
		{"Tax.", "Other words.", true},
		{"(200), 40", "( 200 ),\n/// 40", true},
		{"40", "41", false},
		{"assert_eq!", "drop!", false},
		{"```\n/// assert", "```no_run\n/// assert", false},
		{"n / 5", "table()[9]", false},
	} {
		after := strings.ReplaceAll(strings.Replace(before, c.old, c.now, 1), "tax", "duty")
		compared := Compare([]Change{{Path: "lib.rs", Before: new(before), After: &after}})
		twin, found := compared.TwinOf("shop > lib.rs > doc test of tax")
		if found != c.want || found && twin.New.Title != "doc test of duty" {
			t.Errorf("with %q, the twin is %q", c.now, twin.New.Title)
		}
	}
}

func TestAnOldTestLivesOnInANewOneOnlyWithAllItsStatements(t *testing.T) {
	const before = `describe("g", () => {
		it("a", () => { const n = f(1); expect(n).toBe(2) })
		it("b", () => { expect(f(2)).toBe(3) })
		it("c", () => { expect(f(2)).toBe(3) })
	})`
	const a, b = "const n = f(1); expect(n).toBe(2);", "expect(f(2)).toBe(3);"
	for host, want := range map[string]string{
		`it("all", () => {` + a + b + b + `})`:                              "abc",
		`it("all", () => {` + b + "expect(() => f()).toThrow();" + a + `})`: "ab",
		`it("all", () => {` + b + "if (old) return;" + a + `})`:             "b",
		`it("all", () => { if (old) {` + a + b + `} })`:                     "",
		`it("all", () => { const n = f(1); expect(n).toBe(3) })`:            "",
		`it("all", () => { expect(n).toBe(2); const n = f(1) })`:            "",
		`it.failing("all", () => {` + a + b + `})`:                          "",
		`describe("h", () => { it("all", () => {` + a + b + `}) })`:         "",
	} {
		after := `describe("g", () => {` + host + `})`
		compared := Compare([]Change{{Path: "a.test.js", Before: new(before), After: &after, IsTest: true}})
		got := ""
		for _, title := range []string{"a", "b", "c"} {
			if twin, _ := compared.TwinOf("g > " + title); twin.Merged {
				got += title
			}
		}
		if got != want || compared.Obstacle == nil {
			t.Errorf("%s: has %q, want %q; the obstacle is %v", host, got, want, compared.Obstacle)
		}
	}
}

func TestItemsThatLookAlikeAreToldApartByTheirFiles(t *testing.T) {
	file := func(trait, body string) *string {
		return new("/// ```\n/// use a::" + trait + ";\n/// ```\npub trait " + trait + " { fn to_" + trait + "(&self); }\n" +
			"impl " + trait + " for str { fn to_" + trait + "(&self) { " + body + " } }")
	}
	compared := Compare([]Change{
		{Path: "camel.rs", Before: file("Camel", "upper(1)")},
		{Path: "lower.rs", After: file("Lower", "lower(2)")},
		{Path: "mixed.rs", Before: file("Mixed", "lower(2)")},
		{Path: "upper.rs", After: file("Upper", "upper(1)")},
	})
	if twin, _ := compared.TwinOf("a > camel.rs > doc test of Camel"); twin.New.Title != "doc test of Upper" {
		t.Errorf("the twin is %q", twin.New.Title)
	}
}
