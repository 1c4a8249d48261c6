package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
)

func mustParse(t *testing.T, name, text string) *Document {
	t.Helper()
	doc, err := Parse(name, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestOneValueHasOneDigest(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune("a: [60, é]\nb: {c: true}\n")) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	want := mustParse(t, "x.json", `{"a":[60,"é"],"b":{"c":true}}`).Digest()
	for name, text := range map[string]string{
		"bom.json":    "\ufeff{\r\n\t\"b\": {\"c\": true},\r\n\t\"a\": [6e1, \"\\u00e9\"]\r\n}",
		"plain.yaml":  "# why\nb:\n  c: true\na:\n  - 60.0\n  - é\n---\n",
		"merged.yaml": "<<: [{a: [60, é]}, {a: 1}]\nb: {<<: {c: false}, c: true}",
		"utf16.yaml":  string(wide),
	} {
		if doc := mustParse(t, name, text); doc.Digest() != want {
			t.Errorf("%s reads as %s", name, doc.Canonical())
		}
	}
}

func TestRefusals(t *testing.T) {
	bomb := "a: &a [x, x, x, x, x, x, x, x, x]\n"
	for c := 'b'; c < 'm'; c++ {
		bomb += string(c) + ": &" + string(c) + " [" + strings.Repeat("*"+string(c-1)+", ", 9) + "]\n"
	}
	for _, c := range []struct{ name, text, want string }{
		{"x.yaml", bomb, "aliases expand"},
		{"x.yaml", "a: &a [*a]", "100 levels"},
		{"x.yaml", strings.Repeat("[", 101) + strings.Repeat("]", 101), "100 levels"},
		{"x.yaml", strings.Repeat("[", 1<<20), "100 levels"},
		{"x.json", strings.Repeat("[", 1<<20), "100 levels"},
		{"x.yaml", strings.Repeat("#", MaxBytes+1), "4 MiB"},
		{"x.yaml", "a: 1\nb: 2\na: 3", `x.yaml:3: the key "a" is repeated (first on line 1)`},
		{"x.json", "{\"a\": 1,\n\"a\": 2}", `x.json:2: the key "a" is repeated`},
		{"x.json", "{\n\"a\": 1,\n}", "x.json:3: is not valid JSON"},
		{"x.json", "{} {}", "is not valid JSON"},
		{"x.json", `{"a": 1e999999999}`, "not finite"},
		{"x.yaml", "a: .nan", "not finite"},
		{"x.yaml", "a: 1\n---\nb: 2", "second YAML document"},
		{"x.yaml", "a: 1\nb:\n\t- c", "x.yaml:3: is not valid YAML"},
		{"x.yaml", "a: {{NAME}}", "quote text"},
		{"x.yaml", "a: !src/gen", "YAML tag"},
		{"x.yaml", "<<: 3", "not a mapping"},
		{"x.yaml", "a: 1\nb: caf\xe9", "x.yaml:2: is not UTF-8"},
		{"x.yaml", "# nothing", "is empty"},
		{"x.json", " ", "is empty"},
	} {
		_, err := Parse(c.name, []byte(c.text))
		if _, ok := errors.AsType[Faults](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %q", c.text, err, c.want)
		}
	}
	mustParse(t, "x.yaml", strings.Repeat("[", 100)+strings.Repeat("]", 100))
}

const testSchema = `{"type": "object", "additionalProperties": false, "required": ["name"], "properties": {
	"name": {"type": "string", "description": "Who it is."},
	"run": {"type": "array", "items": {"type": "string"}},
	"mode": {"enum": ["fast", "slow"]},
	"tries": {"type": "integer", "maximum": 3, "description": "At most three."}}}`

func TestValidateListsEveryFault(t *testing.T) {
	doc := mustParse(t, "x.yaml", "run: go test\nmode: fsat\ntries: 9\nnaem: x\n")
	got := doc.Validate(NewSchema([]byte(testSchema))).Err().Error()
	for _, want := range []string{
		"x.yaml:1: /name: \"name\" is missing\n    fix: add it. Who it is.",
		"x.yaml:1: /run: is string, not array",
		"x.yaml:2: /mode: \"fsat\" is not allowed here\n    fix: did you mean \"fast\"?",
		"x.yaml:3: /tries: 9 is above the maximum of 3", "At most three.",
		"x.yaml:4: /naem: unknown key \"naem\"\n    fix: did you mean \"name\"?",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("missing %q in\n%s", want, got)
		}
	}
}

func TestUnquotedScalarsKeepTheirSpelling(t *testing.T) {
	doc := mustParse(t, "x.yaml", "name: 2026-01-02\nrun: [true, 3.10, 0755]")
	if err := doc.Validate(NewSchema([]byte(testSchema))).Err(); err != nil {
		t.Fatal(err)
	}
	var got struct {
		Name string
		Run  []string
	}
	if err := doc.Decode(&got); err != nil || got.Name != "2026-01-02" || strings.Join(got.Run, " ") != "true 3.10 0755" {
		t.Fatalf("got %+v, %v", got, err)
	}
	if !doc.Has("/run/2") || doc.Has("/run/3") {
		t.Error("Has disagrees with the document")
	}
}

func TestReadingFiles(t *testing.T) {
	dir := t.TempDir()
	if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), "not an ordinary file") {
		t.Errorf("a directory: %v", err)
	}
	path := filepath.Join(dir, "prompt.txt")
	if _, err := ReadText(path); err == nil {
		t.Error("a missing file was read")
	}
	if err := os.WriteFile(path, []byte("\ufeffhello"), 0o600); err != nil {
		t.Fatal(err)
	}
	if text, err := ReadText(path); text != "hello" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
}
