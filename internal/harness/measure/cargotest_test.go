package measure

import (
	"slices"
	"strings"
	"testing"
)

const cargoSample = `     Running unittests src/lib.rs (target/debug/deps/shop-0123456789abcdef)

running 3 tests
test cart::later ... ignored, too slow
test cart::adds ... ok
test cart::drops - should panic ... FAILED

failures:

---- cart::drops stdout ----
    cart::adds
note: test did not panic as expected

failures:
    cart::drops

test result: FAILED. 1 passed; 1 failed; 1 ignored; 0 measured`

func cargoRunOf(counts string, lines ...string) string {
	return "running 9 tests\n" + strings.Join(lines, "\n") + "\n\ntest result: ok. " + counts +
		"; 0 measured; 0 filtered out\n"
}

func TestCargoOutputWithOtherTextInIt(t *testing.T) {
	const one, two = "1 passed; 0 failed; 0 ignored", "1 passed; 0 failed; 1 ignored"
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"captured output": {cargoSample, []string{"skipped shop > src/lib.rs > cart > later",
			"passed shop > src/lib.rs > cart > adds", "failed shop > src/lib.rs > cart > drops"}},
		"before a name": {cargoRunOf(one, "a test - of noisetest my_test ... ok"), []string{"passed my_test"}},
		"before a verdict": {cargoRunOf(two, "test a ... hello", "ok", "test b ... x", "ignored"),
			[]string{"passed a", "skipped b"}},
		"after a verdict": {cargoRunOf(two, "test a ... okx", "test b ... ignoredx"),
			[]string{"passed a", "skipped b"}},
		"a forged pass": {cargoRunOf(two, "test a ... ok", "test b ... ignored", "test b ... ok"),
			[]string{"passed a", "skipped b"}},
		"trybuild's lines": {cargoRunOf(one, "test tests/ui/a.rs ... ok", "test ui ... ok"), []string{"passed ui"}},
		"another program":  {cargoRunOf(one, cargoSample, "test a ... ok"), []string{"passed a"}},
		"colours":          {cargoRunOf(one, "test a ... \x1b[32mok\x1b(B\x1b[m"), []string{"passed a"}},
		"doc tests of one name": {
			cargoRunOf(two, "test a.rs - A<T>::test (line 3) - compile ... ok",
				"test a.rs - A<T>::test (line 3) ... ignored"),
			[]string{"passed a.rs > A<T> > doc test of test", "skipped a.rs > A<T> > doc test of test"}},
	} {
		if result, tests := readTests(t, "cargo-test", c.text); !slices.Equal(tests, c.want) || result.Broken != "" {
			t.Errorf("%s: got %q, broken %q; want %q", name, tests, result.Broken, c.want)
		}
	}
}

func TestCargoRunsThatProveNothing(t *testing.T) {
	for text, want := range map[string]string{
		"running 2 tests\ntest a ... ok\n":                           "stopped before its last line",
		"running 2 tests\ntest a ... ok\n" + cargoSample:             "stopped before its last line",
		"error: could not compile `shop` (lib test)\n":               "failed to build",
		cargoRunOf("2 passed; 0 failed; 0 ignored", ".."):            "don't add up",
		cargoRunOf("0 passed; 0 failed; 0 ignored", "test a ... ok"): "don't add up",
		"    Finished `test` profile\n":                              "holds no run",
	} {
		result, err := read("cargo-test", Options{}, text)
		if got := describe(result, err) + result.Broken; !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestRealCargoTest(t *testing.T) {
	const manifest = "[package]\nversion = \"0.1.0\"\n"
	files := map[string]string{
		"Cargo.toml":   "[workspace]\nmembers = [\"a\", \"b\"]\nresolver = \"2\"\n",
		"a/Cargo.toml": manifest + "name = \"a-a\"\nedition = \"2021\"\n",
		"a/src/lib.rs": "//! ```\n//! assert!(false);\n//! ```\n\n/// ```no_run\n/// a_a::f();\n/// ```\npub fn f() {}\n" +
			"#[cfg(test)] mod tests { #[test] fn same() {} #[test] #[should_panic] fn panics() { panic!() } }\n",
		"a/tests/loud.rs": "use std::io::Write;\n#[test] fn prints() { write!(std::io::stdout(), \"FAILED\\nx\").unwrap(); }\n",
		"b/Cargo.toml":    manifest + "name = \"b\"\nedition = \"2021\"\n",
		"b/src/main.rs":   "fn main() {}\n#[cfg(test)] mod tests { #[test] #[ignore = \"slow\"] fn same() {} }\n",
	}
	out := toolOutput(t, files, "cargo", "test", "--offline", "--no-fail-fast", "--color=always", "--",
		"--test-threads=1")
	result, tests := readTests(t, "cargo-test", out)
	slices.Sort(tests)
	want := []string{
		"failed a_a > a/src/lib.rs > doc test", "passed a_a > a/src/lib.rs > doc test of f",
		"passed a_a > src/lib.rs > tests > panics", "passed a_a > src/lib.rs > tests > same",
		"passed tests/loud.rs > prints", "skipped b > src/main.rs > tests > same",
	}
	if !slices.Equal(tests, want) || result.Broken != "" {
		t.Errorf("got %q, broken %q; want %q\n%s", tests, result.Broken, want, out)
	}
}
