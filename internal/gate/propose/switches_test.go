package propose

import (
	"maps"
	"os/exec"
	"path"
	"testing"
	"testing/fstest"

	"proctor/internal/lang/survey"
	"proctor/internal/lang/switches"
)

func TestVariablesThatSwitchTests(t *testing.T) {
	const on, off, unclear, none = switches.SwitchesOn, switches.SwitchesOff, switches.Unclear, -1
	inGo := func(body string) string { return "package a\nfunc TestA(t *testing.T) {\n" + body + "\n}" }
	for _, c := range []struct {
		file, text string
		want       switches.Effect
	}{
		{"a_test.go", inGo(`if os.Getenv("V") == "" { t.Skip() }`), on},
		{"a_test.go", inGo(`if os.Getenv("V") != "" { t.Skip() }`), off},
		{"a_test.go", inGo(`if testing.Short() || os.Getenv("V") != "1" { t.SkipNow() }`), on},
		{"a_test.go", inGo(`if _, ok := os.LookupEnv(name); !ok { t.Skipf("") }`) + "\nconst name = \"V\"", on},
		{"a_test.go", inGo(`url := os.Getenv("V"); if len(url) == 0 { return }`), on},
		{"a_test.go", inGo(`if !live() { os.Exit(0) }`) + "\nfunc live() bool { return os.Getenv(\"V\") == \"yes\" }", on},
		{"a_test.go", inGo(`need(t, "V")`) + "\nfunc need(t T, key string) { if os.Getenv(key) == \"\" { t.Skip() } }", on},
		{"a_test.go", inGo(`if os.Getenv("V") != "" { rewriteGolden(); return }`), off},
		{"a_test.go", inGo(`dir := os.Getenv("V"); if testing.Short() { t.Skip(dir) }`), none},
		{"a_test.go", inGo(`if n, _ := strconv.Atoi(os.Getenv("V")); n < 2 { t.Skip() }`), unclear},
		{"a_test.go", inGo(`if os.Getenv("V") != "1" { return }; cmd.Env = []string{"V=1"}`), none},
		{"test_a.py", "@pytest.mark.skipif(not os.environ.get('V'), reason='')\ndef test_a(): pass", on},
		{"test_a.py", "@unittest.skipUnless('V' in os.environ, '')\ndef test_a(): pass", on},
		{"test_a.py", "LIVE = getenv('V', 'no').lower() in ('1', 'yes')\npytestmark = mark.skipif(condition=not LIVE)", on},
		{"test_a.py", "@skipIf(os.getenv('V') == '1', '')\ndef test_a(): pass", off},
		{"conftest.py", "def db():\n    url = os.getenv('V')\n    if url is None:\n        pytest.skip()", on},
		{"conftest.py", "def hook(items):\n    if os.getenv('V'):\n        return\n    items[0].add_marker(pytest.mark.skip)", on},
		{"a.test.js", "const run = process.env.V ? describe : describe.skip", on},
		{"a.test.ts", "const {V} = process.env; test.skipIf(!V)('a', () => {})", on},
		{"a.test.js", "test('a', {skip: process.env['V'] === undefined}, () => {})", on},
		{"a.test.js", "if (process.env.V) { it('a', () => {}) }", on},
		{"a.test.js", "it('a', function () { if (process.env.V) this.skip() })", off},
		{"src/lib.rs", "#[test]\nfn a() { if std::env::var(\"V\").is_err() { return; } }", on},
		{"tests/a.rs", "#[test]\nfn a() { let Ok(url) = env::var(\"V\") else { return }; }", on},
		{"tests/a.rs", "#[test]\nfn a() { let url = match env::var(\"V\") { Ok(u) => u, Err(_) => return }; }", on},
		{"src/lib.rs", "fn a() { if std::env::var(\"V\").is_err() { return; } }", none},
		{"spec/a_spec.rb", "skip 'no database' unless ENV['V']", on},
		{"spec/a_spec.rb", "skip if ENV['V']", off},
		{"spec/a_spec.rb", "describe A, if: ENV.key?('V') do", on},
		{"src/test/java/ATest.java", `@EnabledIfEnvironmentVariable(named = "V", matches = "1")`, on},
		{"src/test/java/ATest.java", `@DisabledIfEnvironmentVariable(named = "V", matches = "1")`, off},
		{"src/test/java/ATest.java", "String url = System.getenv(\"V\");\nassumeTrue(url != null);", on},
		{"test/a.cc", "if (!std::getenv(\"V\")) {\n  GTEST_SKIP();", on},
		{"test/a.sh", "[ -n \"${V:-}\" ] || skip 'no database'", on},
		{"test/a.sh", "if [ -z \"$V\" ]; then\n  echo skipped", on},
	} {
		t.Run(c.file, func(t *testing.T) {
			if path.Ext(c.file) == ".py" {
				needProgram(t, "python3")
			}
			s := survey.New(fstest.MapFS{c.file: {Data: []byte(c.text)}}, []string{c.file}, tools(), "")
			want := switches.Found{"V": c.want}
			if c.want == none {
				want = nil
			}
			if got := switchesOf(s.Package("generic", ".")); !maps.Equal(got, want) {
				t.Errorf("%s\ngot %v, want %v", c.text, got, want)
			}
		})
	}
}

func needProgram(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("needs %s", program)
	}
}

func TestSwitchesArePassedOrNamed(t *testing.T) {
	needing := func(condition string) files {
		return goModule("").with(files{"a_test.go": "package m\nfunc TestA(t *testing.T) { if " + condition + " { t.Skip() } }"})
	}
	database := needing(`os.Getenv("DB_URL") == ""`)
	type want = []string
	check(t, []detection{
		{name: "a switch", files: needing(`os.Getenv("SLOW") == ""`), machine: tools("go"), ids: "tests vet?",
			has: want{"GOPRIVATE, SLOW]", "with your SLOW"}, lacks: want{"network"}},
		{name: "a server", files: database, machine: tools("go", "$DB_URL => postgres://db/x"), ids: "tests vet?",
			has: want{"DB_URL]", "\n    network: true", "with the network"}, lacks: want{"postgres"}},
		{name: "a server that is not set", files: database, machine: tools("go"), ids: "tests vet?",
			has: want{"DB_URL]", "add network: true"}, lacks: want{"\n    network: true"}},
		{name: "a secret", files: needing(`os.Getenv("API_KEY") == ""`), machine: tools("go"), ids: "tests vet?",
			has: want{"the tests that need API_KEY"}, lacks: want{"API_KEY]"}},
		{name: "one that skips", files: needing(`os.Getenv("HURRY") != ""`), machine: tools("go"), ids: "tests vet?", lacks: want{"HURRY"}},
	})
}
