package measure

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// readTests also returns what OnTest was told, as "outcome name".
func readTests(t *testing.T, kind, text string) (Result, []string) {
	t.Helper()
	var tests []string
	res, err := read(kind, Options{OnTest: func(test Test) { tests = append(tests, string(test.Outcome)+" "+test.Name) }}, text)
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, text)
	}
	return res, tests
}

func TestNames(t *testing.T) {
	for _, c := range []struct {
		kind, text    string
		tests, failed []string
	}{
		{"junit", junitSample, []string{
			"passed test > café & tea", "passed shop.CartTest > adds", "failed shop.CartTest > drops",
			"failed shop.CartTest > inner > Other > errs", "skipped shop.CartTest > inner > later",
			"skipped shop.CartTest > skips", "skipped shop.CartTest > DISABLED_off",
		}, []string{"shop.CartTest > drops", "shop.CartTest > inner > Other > errs"}},
		{"junit", "<?xml version='1.0' encoding='ISO-8859-1'?><testsuite><testcase name='caf\xe9'/></testsuite>", []string{"passed café"}, nil},
		{"junit", "<?xml version='1.0' encoding='Cp1252'?><testsuite><testcase name='\x80'/></testsuite>", []string{"passed €"}, nil},
		{"junit", "<testsuite name='a'><testcase name='x' status='fail'/></testsuite>\n<testsuite name='b'><testcase name='x'/></testsuite>",
			[]string{"failed a > x", "passed b > x"}, []string{"a > x"}},
		{"tap", tapSample, []string{
			"passed Queue#skip", "passed cart > adds", "failed cart > inner > drops", "failed cart > inner", "failed cart",
			"skipped test 3", "skipped later",
		}, []string{"cart > inner > drops", "cart > inner", "cart"}},
		{"tap", tapBlocksSample, []string{"passed Queue#skip", "passed a.test.ts", "passed a.test.ts > cart", "passed a.test.ts > cart > adds"}, nil},
		{"tap", "    # Subtest: old\n    not ok 1 a\n    1..1\nnot ok 1 old # todo\n1..1\n", []string{"failed old > a", "skipped old"}, nil},
		{"tap", "TAP version 14\n1..2\nok 2 b\nok 1 a\nTAP version 14\nok\n1..1", []string{"passed b", "passed a", "passed test 1"}, nil},
		{"tape", tapeSample, []string{"passed adds", "failed drops", "skipped later"}, []string{"drops"}},
		{"go-test", goTestSample, []string{"failed m/a > TestA/<x>_😀", "failed m/a > TestA", "skipped m/a > TestB", "passed m/a > Example"},
			[]string{"m/a > TestA/<x>_😀", "m/a > TestA"}},
	} {
		res, tests := readTests(t, c.kind, c.text)
		if !slices.Equal(tests, c.tests) || !slices.Equal(res.Failed, c.failed) || res.Broken != "" {
			t.Errorf("%s %s:\n tests %q\n  want %q\nfailed %q\n  want %q\nbroken %q", c.kind, excerpt(c.text), tests, c.tests, res.Failed, c.failed, res.Broken)
		}
	}
}

func TestFailedFindings(t *testing.T) {
	res, err := read("sarif", Options{}, sarifSample)
	if want := []string{"E1/sub a.go:3", "X", "N b.go"}; err != nil || !slices.Equal(res.Failed, want) {
		t.Errorf("Failed = %q, %v; want %q", res.Failed, err, want)
	}
}

func TestFailedIsCapped(t *testing.T) {
	for kind, text := range map[string]string{
		"tap":   "1..60\n" + strings.Repeat("not ok\n", 60),
		"junit": "<testsuite>" + strings.Repeat("<testcase><error/></testcase>", 60) + "</testsuite>",
		"sarif": `{"runs": [{"results": [` + strings.Repeat(`{"level": "error"},`, 60) + `{}]}]}`,
	} {
		if res, err := read(kind, Options{}, text); err != nil || len(res.Failed) != 50 {
			t.Errorf("%s names %d failures, %v; want 50", kind, len(res.Failed), err)
		}
	}
}

func TestBroken(t *testing.T) {
	for _, c := range []struct{ kind, text, want string }{
		{"junit", `<testsuite name="s"><error message="setup"/><testcase name="a"/></testsuite>`, `the suite "s" failed outside any test`},
		{"go-test", `{"Action":"fail","Package":"p"}`, "failed outside any test"},
		{"go-test", `{"Action":"build-fail","ImportPath":"p"}`, "failed to build"},
		{"go-test", "FAIL\tq [build failed]\n" + `{"Action":"pass","Package":"p"}`, "q [build failed]"},
	} {
		if res, _ := readTests(t, c.kind, c.text); !strings.Contains(res.Broken, c.want) || res.Metrics["tests.failed"] != 0 {
			t.Errorf("%s: Broken = %q with %v, want %q", c.text, res.Broken, res.Metrics, c.want)
		}
	}
}

func TestMoreRunningTestsThanNamesKept(t *testing.T) {
	const n = namesBudget/4096 + 100
	events := func(action string, count int) string {
		var b strings.Builder
		for i := range count {
			fmt.Fprintf(&b, "{\"Action\":%q,\"Package\":\"p\",\"Test\":\"T%04096d\"}\n", action, i)
		}
		return b.String()
	}
	started, end := events("run", n), `{"Action":"pass","Package":"p"}`
	if res, err := read("go-test", Options{}, started+events("pass", n)+end); err != nil || res.Metrics["tests.passed"] != n {
		t.Errorf("all ended: %v, %v", res.Metrics, err)
	}
	if _, err := read("go-test", Options{}, started+events("pass", n-1)+end); err == nil {
		t.Error("a test that never ended went unnoticed")
	}
}

// toolOutput writes the files and returns all that a command prints among them.
func toolOutput(t *testing.T, files map[string]string, argv ...string) string {
	t.Helper()
	if _, err := exec.LookPath(argv[0]); err != nil {
		t.Skipf("%s is not installed", argv[0])
	}
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir = dir
	out, _ := cmd.CombinedOutput() // the suites fail on purpose
	return string(out)
}

func TestRealGoTest(t *testing.T) {
	files := map[string]string{
		"go.mod":            "module m\n",
		"none/a.go":         "package none\n",
		"unbuilt/a_test.go": "package unbuilt\nfunc x( {\n",
		"crash/a_test.go":   "package crash\nimport \"testing\"\nfunc TestCrash(*testing.T) { go panic(1); select {} }\n",
		"good/a_test.go": `package good
import ("fmt"; "strings"; "testing")
func TestA(t *testing.T) { t.Run("x y", func(t *testing.T) { t.Parallel(); fmt.Print(strings.Repeat("long", 50000)) }) }
func BenchmarkB(b *testing.B) { b.Run("sub", func(*testing.B) {}) }
func FuzzC(f *testing.F) { f.Add(1); f.Fuzz(func(*testing.T, int) {}) }
func Example() {
	fmt.Println("a")
	// Output: a
}
`}
	out := toolOutput(t, files, "go", "test", "-json", "-vet=off", "-count=2", "-bench=.", "-benchtime=1x", "./...")
	res, tests := readTests(t, "go-test", out)
	slices.Sort(tests)
	want := []string{
		"failed m/crash > TestCrash", "passed m/good > Example", "passed m/good > FuzzC", "passed m/good > FuzzC/seed#0",
		"passed m/good > TestA", "passed m/good > TestA/x_y",
	}
	if tests = slices.Compact(tests); !slices.Equal(tests, want) || res.Broken == "" {
		t.Errorf("tests = %q, Broken = %q; want %q and a reason", tests, res.Broken, want)
	}
}

func TestRealNodeTest(t *testing.T) {
	files := map[string]string{"a.test.js": `const {describe, it} = require('node:test');
describe('cart', () => {
  it('adds # skip nothing', () => console.log('ok 7 - fake'));
  it('drops', () => { throw new Error('ok 8\n...\n1..9 <&'); });
  it.todo('later', () => { throw new Error(); });
});`}
	if version := toolOutput(t, nil, "node", "--version"); version < "v20" {
		t.Skipf("node %s has no junit reporter", version)
	}
	for _, kind := range []string{"tap", "junit"} {
		_, tests := readTests(t, kind, toolOutput(t, files, "node", "--test", "--test-reporter="+kind))
		for i, want := range [][2]string{{"passed cart", "adds # skip nothing"}, {"failed cart", "drops"}, {"skipped cart", "later"}} {
			if len(tests) <= i || !strings.HasPrefix(tests[i], want[0]) || !strings.HasSuffix(tests[i], want[1]) {
				t.Errorf("%s: tests = %q, want number %d to be %q", kind, tests, i, want)
			}
		}
	}
}
