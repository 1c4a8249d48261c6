package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestAppendChangesOnlyWhatItMust(t *testing.T) {
	// Each text is the file before and after: «» is what is added, and ‹› what is removed.
	for _, c := range []struct{ name, pointer, marked string }{
		{"x.yaml", "/a", "# top\na:\n  - b # why\n«  - x\n»\n# next\nc: 1\n"},
		{"x.yaml", "/a", "a:\n-   b\n«-   x\n»c: 1\n"},
		{"x.yaml", "/a", "a:\n  - 'b'«\n  - 'x'»"},
		{"x.yaml", "/a", "a: &unused !!seq # why\n  - \"b\"\n«  - \"x\"\n»---\n"},
		{"x.yaml", "/a", "a:\n  - |\n    b\n\n    # text\n«  - x\n»"},
		{"x.yaml", "/a", "a:\n  - |+\n    b\n\n«  - x\n»c: 1\n"},
		{"x.yaml", "/a", "b: &b c\na:\n  - *b\n  -\n«  - x\n»"},
		{"x.yaml", "/a", "b: \"\u2028\"\na: [é«, x»]\n"},
		{"x.yaml", "/é", "é: [«x»] # why\n"},
		{"x.yaml", "/a", "a: [ 'b'']', \"\\\"]\", it's, c#d, {e: \"]\"}«, x» ] # ]\n"},
		{"x.yaml", "/a", "a: [b,c«,x»]\n"},
		{"x.yaml", "/a", "a: [\n  b«,» # ]\n«  x\n»]\n"},
		{"x.yaml", "/a", "a: [\n  b,\n«  x,\n»]\n"},
		{"x.yaml", "/a", "a: # why\n«  - x\n»b: 1\n"},
		{"x.yaml", "/a", "a:« [x]» # why\nb: [c]\n"},
		{"x.yaml", "/a/b", "a: ‹~›«{b: [x]}» # why\n"},
		{"x.yaml", "/a", "{a: «[x]»}"},
		{"x.yaml", "/b", "{a:« , b: [x]» }"},
		{"x.yaml", "/a/b/c", "a: {«b: {c: [x]}»}\n"},
		{"x.yaml", "/a/d/c", "a:\n    b:\n        c:\n        - e\n«    d:\n        c:\n        - x\n»\nf: 1\n"},
		{"x.yaml", "/a/d/c", "a:\n  b:\n    c: [\n      e\n  ]\n«  d:\n    c: [x]\n»"},
		{"x.yaml", "/a/0/no/c~1d", "a:\n  - b: 1\n«    \"no\":\n      c/d:\n        - x\n»  - e\n"},
		{"x.yaml", "/b/d", "a: &a {c: 1}\nb:\n  <<: *a\n«  d:\n    - x\n»"},
		{"x.yaml", "/b/c", "a: &a {c: [d]}\nb: {<<: *a, c: [e«, x»]}\n"},
		{"x.yaml", "", "- a\n«- x\n»"},
		{"x.json", "/a", `{"z": 1.0, "a": [«"x"»]}`},
		{"x.json", "/a/1", `{"\u0061":["]",["b","c"«,"x"»]]}`},
		{"x.json", "/a", "{\n\t\"a\": [\n\t\t\"b\"«,\n\t\t\"x\"»\n\t]\n}\n"},
		{"x.json", "/b/c", "{\n  \"a\": 1«,\n  \"b\": {\"c\": [\"x\"]}»\n}\n"},
		{"x.json", "/a/b", ` {"a" : ‹null›«{"b": ["x"]}» }`},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			marked := strings.ReplaceAll(c.marked, "\n", newline)
			before, want := unmark(marked, "«", "»"), unmark(marked, "‹", "›")
			if got, err := mustParse(t, c.name, before).Append(c.pointer, "x"); err != nil || string(got) != want {
				t.Errorf("%q\n got %q, %v\nwant %q", before, got, err, want)
			}
		}
	}
}

// unmark drops what lies between two marks, and the other marks themselves.
func unmark(text, from, to string) string {
	for strings.Contains(text, from) {
		before, rest, _ := strings.Cut(text, from)
		_, after, _ := strings.Cut(rest, to)
		text = before + after
	}
	return strings.NewReplacer("«", "", "»", "", "‹", "", "›", "").Replace(text)
}

func TestAppendQuotes(t *testing.T) {
	for value, want := range map[string]string{
		"src/**": "src/**", ".github/*.yml": ".github/*.yml", "café": "café",
		"**/*.go": `"**/*.go"`, "*.md": `"*.md"`, "#x": `"#x"`, "yes": `"yes"`, "Null": `"Null"`, "1.0": `"1.0"`, ".inf": `".inf"`,
		"": `""`, "a,b": `"a,b"`, `'"\`: `"'\"\\"`, "a\nb": `"a\nb"`,
	} {
		if got, err := mustParse(t, "x.yaml", "[]").Append("", value); err != nil || string(got) != "["+want+"]" {
			t.Errorf("%q: got %s, %v", value, got, err)
		}
	}
}

func TestAppendRefusals(t *testing.T) {
	for _, c := range []struct{ text, pointer, value, want string }{
		{"a: &a [b]\nc: *a", "/c", "x", `x.yaml:2: /c: cannot add "x": the alias *a`},
		{"a: &a [b]\nc: *a", "/a", "x", "places that use *a"},
		{"a: &a {b: [c]}\nd: {<<: *a}", "/a/b", "x", "places that use *a"},
		{"a: &a {b: [c]}\nd: {<<: *a}", "/a/e", "x", "places that use *a"},
		{"a: &a {b: [c]}\nd: {<<: *a}", "/d/b", "x", "<< merge"},
		{"a: b", "/a", "x", "not a list"},
		{"a: {}", "/a", "x", "not a list"},
		{"a: b", "/a/c", "x", "not a mapping"},
		{"a: [b]", "/a/1", "x", "no such item"},
		{"a: []", "a", "x", "starts with /"},
		{"a: []", "/a", "\xff", "not UTF-8"},
		{"a: []", "/a", strings.Repeat("x", MaxBytes), "4 MiB"},
		{"a: 1", strings.Repeat("/b", MaxDepth), "x", "would not keep"},
		{"a:\n- |\n  no newline", "/a", "x", "would not keep"},
	} {
		got, err := mustParse(t, "x.yaml", c.text).Append(c.pointer, c.value)
		if _, ok := errors.AsType[Faults](err); !ok || got != nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "by hand") {
			t.Errorf("%q at %s: got %.80q, %.200v", c.text, c.pointer, got, err)
		}
	}
}

func TestAppendAfterValidate(t *testing.T) {
	doc := mustParse(t, "x.yaml", "name: a\nrun: [sleep, 5]")
	if err := doc.Validate(NewSchema([]byte(testSchema))).Err(); err != nil {
		t.Fatal(err)
	}
	digest := doc.Digest()
	if got, err := doc.Append("/run", "x"); err != nil || string(got) != "name: a\nrun: [sleep, 5, x]" || doc.Digest() != digest {
		t.Errorf("got %q, %v", got, err)
	}
}

// agentLists is the shape of a boundary file's agents.
type agentLists map[string]map[string][]string

func TestAppendToRandomFiles(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "src/", "**", "*.md", "#", " ", "yes", "'", `"`, `\`, "\n", "\r", "\t", "é", "😀", ": ", "- ", ",", "[", "]", "{", "}",
		"&", "!", "?", "|", "~", "1", "null", "\x00", "\x7f", "\u0085", "\u00a0", "\ufeff", "\u2028"}
	text := func(from []string) (s string) {
		for range r.IntN(4) {
			s += from[r.IntN(len(from))]
		}
		return s
	}
	pick := func(names ...string) string { return names[r.IntN(len(names))] }
	for range 1000 {
		want := agentLists{}
		add := func(value string) string {
			agent, list := pick("dev", "on", "a/b", "é #"), pick("read", "write")
			if want[agent] == nil {
				want[agent] = map[string][]string{}
			}
			want[agent][list] = append(want[agent][list], value)
			return Pointer(agent, list)
		}
		for range r.IntN(6) {
			add("a" + text(pieces[:len(pieces)-1]))
		}
		name := pick("x.yaml", "x.yaml", "x.json")
		file := randomLayout(t, r, name, want)
		for range 3 {
			value := text(pieces)
			pointer := add(value)
			after, err := mustParse(t, name, string(file)).Append(pointer, value)
			if err != nil {
				t.Fatalf("%q: %v", file, err)
			}
			var got agentLists
			if err := mustParse(t, name, string(after)).Decode(&got); err != nil || !reflect.DeepEqual(got, want) || !isSubsequence(file, after) {
				t.Fatalf("%q at %s in\n%q gave\n%q, %v", value, pointer, file, after, err)
			}
			file = after
		}
	}
}

func randomLayout(t *testing.T, r *rand.Rand, name string, value agentLists) []byte {
	t.Helper()
	var out bytes.Buffer
	if name == "x.json" {
		encoder := json.NewEncoder(&out)
		encoder.SetIndent("", strings.Repeat(" ", r.IntN(3)))
		if err := encoder.Encode(value); err != nil {
			t.Fatal(err)
		}
	} else {
		var root yaml.Node
		if err := root.Encode(value); err != nil {
			t.Fatal(err)
		}
		walk(&root, func(n *yaml.Node) {
			switch {
			case r.IntN(4) > 0:
			case n.Kind == yaml.ScalarNode:
				n.Style = []yaml.Style{yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle}[r.IntN(2)]
			default:
				n.Style = yaml.FlowStyle
			}
			if n.Kind == yaml.SequenceNode && r.IntN(3) == 0 {
				n.Content[len(n.Content)-1].LineComment = "# it's ]"
			}
		})
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(2 + r.IntN(3))
		if err := errors.Join(encoder.Encode(&root), encoder.Close()); err != nil {
			t.Fatal(err)
		}
	}
	if r.IntN(2) == 0 {
		return bytes.ReplaceAll(out.Bytes(), []byte("\n"), []byte("\r\n"))
	}
	return out.Bytes()
}

func isSubsequence(part, whole []byte) bool {
	for _, c := range whole {
		if len(part) > 0 && part[0] == c {
			part = part[1:]
		}
	}
	return len(part) == 0
}
