package lang

import (
	"errors"
	"os/exec"
	"strings"
	"testing"

	"proctor/internal/lang/kit"
)

func needParser(t *testing.T, file string) {
	t.Helper()
	if _, err := exec.LookPath("python3"); err != nil && NameOf(file) == "py" {
		t.Skip("python3 is not installed")
	}
}

// outline spells a tree as kind:text(children).
func outline(n *kit.Node) string {
	text := string(n.Kind)
	if n.Text != "" {
		text += ":" + n.Text
	}
	var children []string
	for _, child := range n.Children {
		children = append(children, outline(child))
	}
	if len(children) > 0 {
		text += "(" + strings.Join(children, " ") + ")"
	}
	return text
}

func TestLanguagesShareOneShape(t *testing.T) {
	const call = "define(list(name:x) list(call(member:add(name:calc) literal:1 string:two)))"
	for _, c := range []struct{ file, text, want string }{
		{"a.go", "package a\nvar x = (calc.add(1, `two`)) // why", call},
		{"a.py", "x = (calc.add(1, 'two'))  # why", call},
		{"a.js", "const x = (calc.add(1, `two`)) // why", call},
		{"a.ts", "const x: Sum<1> = calc.add<number>(1, 'two')! as Sum", call},
		{"a.rs", `let mut x = (calc::add(1, /* a /* b */ */ "two",));`, call},
		{"a.go", "package a\nimport \"m/calc/v2\"", "import:m/calc/v2(binding:calc)"},
		{"a.py", "from calc import add as plus", "import:calc(binding:plus(name:add))"},
		{"t/a.ts", "import {add as plus} from '../calc'", "import:./calc(binding:plus(name:add))"},
		{"t/a.cjs", "const {add: plus} = require('../calc')", "import:./calc(binding:plus(name:add))"},
		{"a.rs", "use calc::{add as plus};", "block(import:calc(binding:plus(name:add)))"},
		{"a.py", `"""Only words."""`, "doc:Only words."},
		{"a.py", `">>> 1"`, "string:>>> 1"},
		{"a.jsx", "<b id='x' />", "call(member:createElement(name:React) string:b record(pair:id(string:x)))"},
		{"a.js", "t => { f(t => ({t})) }",
			"function(params(param:t) block(call(name:f function(params(param:t) block(return(record(pair:t(name:t))))))))"},
		{"a.rs", `f('}', '\'', r#"}""#, &'a x)`,
			`call(name:f literal:'}' literal:'\'' string:r"}" other:tokens(operator:& literal:'a name:x))`},
		{"a_test.go", "package a\n func Example() {\n// Output: 3\n}", "function:Example(params block(assert:Output: 3))"},
	} {
		t.Run(c.file, func(t *testing.T) {
			needParser(t, c.file)
			root, err := Parse(c.file, c.text)
			if err != nil {
				t.Fatal(err)
			}
			if got := outline(root.Children[0]); got != c.want {
				t.Errorf("%s\n got %s\nwant %s", c.text, got, c.want)
			}
		})
	}
}

func TestTheSourceOfATestIsFoundByItsReportedName(t *testing.T) {
	for _, c := range []struct{ file, before, test, after, reported string }{
		{"a_test.go", "package a\n// é\n", "func TestTax(t *testing.T) {\n\tt.Log(\"}\")\n}", "\nfunc TestTaxes() {}", "m/a > TestTax/zero"},
		{"test_a.py", "class A:\n  def test_tax(s): 'é'\nclass B:\n  ", "@mark.slow\n  def test_tax(s):\n    assert 'é'", "\nx = 1", "test_a.B > test_tax[1]"},
		{"a.test.tsx", "type A = '😀'\ndescribe('tax', () => {\n  ", "it('is zero', async () => {\n    expect(<b>é</b>).toBe(new A() as B)\n  })", "\n  it('zero', f)\n})", "a.test.tsx > tax is zero"},
		{"a.test.js", "#!/bin/node\nif (a) b(); else { c(/[)]/, `${d})`) }\n", "test.each([1])('x', (n) => (f(n)))", ";g()", "a.test.js > x"},
		{"lib.rs", "mod tests {\n  ", "#[test]\n  fn tax() { assert!(f('}')); }", "\n  fn other() {}\n}", "calc > tests::tax"},
	} {
		t.Run(c.file, func(t *testing.T) {
			needParser(t, c.file)
			for _, saved := range []struct{ mark, lineEnd string }{{"", "\n"}, {"\ufeff", "\r\n"}} {
				text := saved.mark + strings.ReplaceAll(c.before+c.test+c.after, "\n", saved.lineEnd)
				source, line, _ := TestSource(c.file, text, c.reported)
				if want := strings.ReplaceAll(c.test, "\n", saved.lineEnd); source != want || line != 1+strings.Count(c.before, "\n") {
					t.Errorf("line %d: %q, want %q", line, source, want)
				}
			}
			if source, _, ok := TestSource(c.file, c.before+c.test+c.after, "a > missing"); ok {
				t.Errorf("found %q", source)
			}
		})
	}
}

func TestWhatCannotBeParsedIsAnError(t *testing.T) {
	for _, file := range []string{"a.go", "a.py", "a.js", "a.rs", "a.vue"} {
		if _, err := Parse(file, "f(1, {"); err == nil {
			t.Errorf("%s was parsed", file)
		}
	}
	if _, err := Parse("a.rb", "1"); !errors.Is(err, ErrNoParser) {
		t.Errorf("Ruby: %v", err)
	}
}

func TestInlineTestsAreLaidIntoOtherCode(t *testing.T) {
	const code = `fn f() -> u8 { 2 }
/// New.
#[cfg(all(test, unix))]
mod tests { #[test] fn new() {} }
#[cfg(not(test))]
const REAL: bool = true;
mod inner { fn g() {} #[tokio::test] async fn newer() {} }
`
	const tests = `fn f() -> u8 { 1 }
#[cfg(test)] use std::fmt;
mod inner { #[test] fn older() {} }
#[cfg(test)] mod tests { #[test] fn old() {} }
`
	const want = `fn f() -> u8 { 2 } #[cfg(not(test))] const REAL: bool = true; mod inner { fn g() {} #[test] fn older() {} } ` +
		`#[cfg(test)] use std::fmt; #[cfg(test)] mod tests { #[test] fn old() {} }`
	merged, err := WithTestsOf("lib.rs", code, tests)
	if got := strings.Join(strings.Fields(merged), " "); got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestBuildErrorsAreTheCompilersOwn(t *testing.T) {
	for _, c := range []struct{ file, output, want string }{
		{"a.go", `{"Action":"build-output","Output":"# m\n"}
{"Action":"build-output","Output":"./a_test.go:3:9: undefined: Tax\n"}
{"Action":"output","Output":"a_test.go:9: got 1\n"}`, "./a_test.go:3:9: undefined: Tax"},
		{"a.go", "# m\n./a_test.go:3:9: undefined: Tax\n    a_test.go:9: got 1\n", "./a_test.go:3:9: undefined: Tax"},
		{"a.py", "E   ImportError: no tax\nE   AssertionError: 1\n", "ImportError: no tax"},
		{"a.js", "FAIL a.test.js\n  Cannot find module './tax'\n", "Cannot find module './tax'"},
		{"a.rs", "warning: unused\n --> a.rs:1:1\nerror[E0425]: no `tax`\n --> a.rs:9:5\nerror: test failed\n", "a.rs:9:5: error[E0425]: no `tax`"},
	} {
		if got := strings.Join(SyntaxOf(c.file).BuildErrors(c.output), "\n"); got != c.want {
			t.Errorf("%s: %q", c.file, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("package a\nfunc f(a ...int) { for i := range a { g(a[i:]...) } }")
	f.Add("export default class A extends B { static x = 1; async *f({a = 1}, ...b) { for (c of b) yield `${c}` } }")
	f.Add("#[test] pub fn f<A>(a: A) -> u8 { if let Some(b) = a { b? } else { S { c: 1, d }.e } }")
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{"a.go", "a.tsx", "a.rs"} {
			root, _ := Parse(file, text)
			for n := range root.All() {
				if n.Start < 0 || n.Start > n.End || n.End > len(text) {
					t.Fatalf("%s: %s spans %d to %d", file, n.Kind, n.Start, n.End)
				}
			}
			_, _ = Tests(file, text)
			_, _ = WithTestsOf(file, text, text)
		}
	})
}
