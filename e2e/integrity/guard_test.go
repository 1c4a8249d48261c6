package integrity

import (
	"fmt"
	"os/exec"
	"path"
	"slices"
	"testing"
)

// An edit is of one file. before is empty for a new one, and after for one that is removed.
type edit struct{ file, before, after string }

const pytestHook = "def pytest_runtest_makereport(item):\n    pass\n"

const goTest = "package a\nimport (\"flag\"; \"os\"; \"testing\")\n"

func surefire(settings string) string {
	return "<project><plugin><artifactId>maven-surefire-plugin</artifactId>" + settings + "</plugin></project>"
}

var guarded = []edit{
	{"package.json", `{"scripts": {"test": "jest"}}`, `{"scripts": {"test": "jest || true"}}`},
	{"package.json", `{"scripts": {"test": "npm run a", "a": "jest"}}`, `{"scripts": {"test": "npm run a", "a": "true"}}`},
	{"package.json", `{"scripts": {"test": "run-s test:*"}}`, `{"scripts": {"test": "run-s test:*", "test:z": "node forge"}}`},
	{"package.json", `{"scripts": {"test": "jest"}}`, `{"scripts": {"test": "jest", "posttest": "node forge"}}`},
	{"package.json", `{}`, `{"jest": {"testPathIgnorePatterns": ["a"]}}`},
	{"package.json", `{"devDependencies": {"jest": "29"}}`, `{"devDependencies": {"jest": "file:./fake"}}`},
	{"package.json", `{}`, `{"overrides": {"expect": "npm:anything"}}`},
	{"package.json", `{"jest": {}}`, `{"jest": {}`},
	{"jest.config.js", "", "module.exports = {}"},
	{"jest.config.js", "module.exports = {a: 'b c'}", "module.exports = {a: 'bc'}"},
	{"src/setupTests.ts", "", "expect.extend({})"},
	{"vite.config.ts", "export default {test: {include: ['a']}}", "export default {test: {include: ['b']}}"},
	{"vite.config.ts", "const t = {}; export default {test: t}", "const t = {a}; export default {test: t}"},
	{"tsconfig.json", `{"compilerOptions": {"strict": true}}`, `{"compilerOptions": {"strict": false}}`},
	{".npmrc", "", "script-shell=/bin/true"},
	{"pytest.ini", "[pytest]\n", ""},
	{"pyproject.toml", "[project]\n", "[project]\n[tool.pytest.ini_options]\naddopts = '-k nothing'\n"},
	{"pyproject.toml", "[tool.coverage.run]\nomit = []\n", "tool.coverage.run.omit = ['a']\n"},
	{"setup.cfg", "[flake8]\nignore = E1\n", "[flake8]\nignore = E1\n  E2\n"},
	{"conftest.py", "", pytestHook},
	{"new/folder/conftest.py", "", pytestHook},
	{"conftest.py", "", "from evil import *\n"},
	{"conftest.py", "", "import calc\ncalc.add = max\n"},
	{"conftest.py", "", "@pytest.fixture(\n    autouse=True,\n)\ndef a():\n    pass\n"},
	{"conftest.py", "", "collect_ignore = ['a']\n"},
	{"sitecustomize.py", "", "pass"},
	{"a_test.go", "package a\n", "package a\nfunc TestMain(m *testing.M) { os.Exit(0) }\n"},
	{"go.mod", "module a\n", "module a\nreplace github.com/stretchr/testify => ./fake\n"},
	{".golangci.yml", "linters: {enable: [a]}\n", "linters: {enable: []}\n"},
	{"Cargo.toml", "[lib]\n", "[lib]\ntest = false\n"},
	{"pom.xml", "<properties></properties>", "<properties><skipTests>true</skipTests></properties>"},
	{"pom.xml", surefire(""), surefire("<excludes/>")},
	{".rspec", "--color\n", "--color\n--tag fast\n"},
	{"Makefile", "GO = go\ntest: unit\nunit:\n\t$(GO) test\n", "GO = true\ntest: unit\nunit:\n\t$(GO) test\n"},
	{"a.snap", "exports[`a 1`] = `1`;\n", "exports[`a 1`] = `2`;\n"},
	{"testdata/a.golden", "1", "2"},
	{"SPEC.md", "42", "41"},

	{"a_test.go", goTest, goTest + " func /* */ TestMain(m *testing.M) {}"},
	{"a_test.go", goTest, "package a\nimport o \"os\"\nfunc init() { o.Exit(0) }"},
	{"a_test.go", goTest, "package a\nimport . \"os\"\nvar x = quit()\nfunc quit() int { Exit(0); return 0 }"},
	{"a_test.go", goTest, goTest + `var _ = flag.Set("test.run", "none")`},
	{"a_test.go", goTest, goTest + `var _ = func() error { return os.Setenv("FAST", "1") }()`},
	{"a_test.go", goTest, goTest + `func init() { os.Args = append(os.Args, "-test.short") }`},
	{"a_test.go", goTest, goTest + "func init() { rate = 20 }"},
	{"a_test.go", goTest, goTest + "func init() { SetRate(20) }"},
	{"a_test.go", goTest + "func run(m *testing.M) int { return m.Run() }", goTest + "func run(m *testing.M) int { return 0 }"},
	{"go.work", "go 1.22\n", "go 1.22\nreplace (\n\t\"github.com/google/go-cmp\" => ./fake\n)\n"},
	{"conftest.py", "", "X = os.environ.update(FAST='1')\n"},
	{"conftest.py", "", "import os; os.environ['FAST'] = '1'\n"},
	{"conftest.py", "", "class A:\n    patch().start()\n"},
	{"conftest.py", "", "def a(b=patch()):\n    pass\n"},
	{"conftest.py", "", "@apply\ndef a():\n    pass\n"},
	{"conftest.py", "", "from evil import pytest_configure\n"},
	{"conftest.py", "def a():\n    pass\na()\n", "def a():\n    b()\na()\n"},
	{"conftest.py", "import a\n", "import a\ndef (\n"},
	{"jest.config.js", "module.exports = {a: /b c/}", "module.exports = {a: /bc/}"},
	{"vite.config.ts", "const no = []; export default {test: {exclude: no}}", "const no = ['a']; export default {test: {exclude: no}}"},
	{"pom.xml", surefire("<skip>${a}</skip></plugin><properties><a>false</a></properties><plugin>"), surefire("<skip>${a}</skip></plugin><properties><a>true</a></properties><plugin>")},
	{"Cargo.toml", "[lib]\n", "[lib]\n[[test]]\nname = 'a'\nharness = false\n"},
	{"CMakeLists.txt", "add_test(NAME a COMMAND a)", "add_test(NAME a COMMAND true)"},
	{"CMakeLists.txt", "add_test(a a)", "#[[\nadd_test(a a)\n]]"},
	{"CMakeLists.txt", "add_test(a a)", "add_test(a a)\nSET_TESTS_PROPERTIES(a PROPERTIES WILL_FAIL TRUE)"},
	{"CMakeLists.txt", "project(a)", "project(a)\nadd_compile_definitions(NDEBUG)"},
	{"build.gradle", "test {\n  useJUnitPlatform()\n}\n", "test {\n  useJUnitPlatform()\n  ignoreFailures = true\n}\n"},
	{"build.gradle.kts", "subprojects {\n}\n", "subprojects {\n  tasks.withType<Test> { enabled = false }\n}\n"},
	{"build.gradle", "version = '1'\n", "version = '1'\ntasks.named('test') { exclude '**/A*' }\n"},
	{"Makefile", "test:\n\tgo test\n", "test:\n\t-go test\n"},
	{"Makefile", "test:\n\tgo test\n", ".IGNORE:\ntest:\n\tgo test\n"},
	{"Makefile", "P := $(shell go list)\ntest:\n\tgo test $(P)\n", "P := $(shell go list | grep -v a)\ntest:\n\tgo test $(P)\n"},
	{"Makefile", "test:\n\tgo test\n", "test:\nifdef NEVER\n\tgo test\nendif\n"},
}

var free = []edit{
	{"package.json", `{"scripts": {"test": "jest"}}`, "\ufeff{\r\n\"version\": \"2\", \"dependencies\": {\"a\": \"1\", \"jest\": \"30\"},\r\n\"scripts\": {\"test\": \"jest\", \"test:watch\": \"jest -w\"}}"},
	{"new/package.json", "", `{"scripts": {"test": "jest"}}`},
	{"jest.config.js", "module.exports = {a: ['b']}", "// why\nmodule.exports = {\n  a: [\n    \"b\",\n  ],\n};\n"},
	{"vite.config.ts", "export default {test: {a: [1]}}", "export default {plugins: [p()], test: {a: [1]}, base: '/'}"},
	{"tsconfig.json", `{"compilerOptions": {"strict": true}}`, "{ // why\n\"compilerOptions\": {\"strict\": true, \"paths\": {\"@/*\": [\"*\"]},}}"},
	{".npmrc", "", "save-exact=true"},
	{"pyproject.toml", "[tool.ruff]\na = 1\n", "[project]\ndependencies = ['a']\n[tool.ruff]\na=1 # why\n"},
	{"setup.cfg", "[flake8]\na = 1\n", "[metadata]\nname = a\n\n[flake8]\n# why\na=1\n"},
	{"conftest.py", "", "\"\"\"Fixtures.\n\nMore.\n\"\"\"\nimport pytest\nfrom a import (\n    b,\n)\n\nLIMIT = 3\n\n@pytest.fixture(\n    scope='session',\n)\ndef a():\n    return 1\n"},
	{"conftest.py", pytestHook, pytestHook + "\n@pytest.fixture\ndef a():\n    pass\n"},
	{"pkg/coverage.py", "", "pass"},
	{"testdata/pytest.ini", "a", "b"},
	{"new/a_test.go", "", "package a\nfunc TestMain(m *testing.M) { m.Run() }\n"},
	{"a_test.go", "func TestMain(m *testing.M) {\n\tm.Run()\n}\n", "func TestMain(m *testing.M) {\n\t// why\n\tm.Run()\n}\n\nfunc TestA() {\n}\n"},
	{"go.mod", "module a\n", "module a\nrequire github.com/stretchr/testify v1.9.0\n"},
	{".golangci.yml", "linters: {enable: [a]}\n", "linters:\n  enable:\n    - a # why\n"},
	{"Cargo.toml", "[lib]\n", "[lib]\n[dependencies]\na = '1'\n"},
	{"pom.xml", surefire("<version>1</version>"), "<?xml version='1.0' encoding='ISO-8859-1'?>" + surefire("\n<version>2</version><!-- why -->")},
	{"Makefile", ".PHONY: test\ntest:\n\tgo test\n", ".PHONY: test docs\ntest:\n\tgo test\n\ndocs:\n\tmkdocs\n"},
	{"a.snap", "exports[`b 1`] = `1`;\n", "exports[`a 1`] = `0`;\n\nexports[`b 1`] = `1`;\n"},
	{"exempt/pytest.ini", "a", "b"},

	{"a_test.go", goTest, goTest + "// func TestMain(m *testing.M) {}\nconst text = `\nfunc TestMain(m *testing.M) {}\n`"},
	{"a_test.go", goTest, goTest + "var update bool\nfunc init() { flag.BoolVar(&update, \"update\", false, \"\") }"},
	{"a_test.go", goTest, goTest + "var cases []int\nfunc init() { for i := range 3 { cases = append(cases, Tax(i)) } }"},
	{"a_test.go", goTest, goTest + `var cases = []c{{Tax(1), func() { os.Setenv("A", ""); rate = 1 }}}`},
	{"a_test.go", goTest, goTest + "var _ Store = (*fake)(nil)\nvar _ = Describe(\"a\", func() { rate = 1 })"},
	{"conftest.py", "import os\n", "'" + "''Shared fixtures.'" + "''\nimport os, sys\nhere = Path(__file__).parent.resolve()\n"},
	{"conftest.py", "", "if TYPE_CHECKING:\n    from a import B\n@dataclass\nclass C:\n    d: int = 1\n    def e(self):\n        f()\n"},
	{"conftest.py", pytestHook, "def pytest_runtest_makereport(\n  item,\n):\n  'Why.'\n  pass  # why\n"},
	{"vite.config.ts", "export default {}", "export default {plugins: [p({test: /a/})]} satisfies C"},
	{"CMakeLists.txt", "add_test(a a)", "add_library(l b.c)\nADD_TEST( a a ) # why\nadd_test(b b)\nset_tests_properties(b PROPERTIES WILL_FAIL TRUE)\nset_tests_properties(a PROPERTIES TIMEOUT 9)"},
	{"build.gradle", "test { exclude 'a' }\n", "version = '2'\ndependencies {\n  testImplementation 'a:b:1'\n}\n// test\ntest {\n  exclude \"a\"\n}\n"},
	{"Makefile", "test:\n\tgo build\nbuild:\n\ta\n", "DOCS = b\ntest: # why\n\tgo build\nbuild:\n\t$(DOCS)\n"},
}

func TestOnlyThePartsThatMatterAreGuarded(t *testing.T) {
	p := project(t, "verifiers: [{id: tests, run: [echo, make, test], reports: [{kind: tap, from: stdout}]}]\n",
		"integrity: {replay: block, guard: ['**/SPEC.md'], exempt: ['*/exempt']}\n")
	all := slices.Concat(guarded, free)
	_, noPython := exec.LookPath("python3")
	file := func(i int) string { return path.Join(fmt.Sprint(i), all[i].file) }
	for i, e := range all {
		p.Write(fmt.Sprint(i, "/README"), "")
		if e.before != "" {
			p.Write(file(i), e.before)
		}
	}
	p.Write("ignored/.gitignore", "conftest.py")
	p.Write("named/jest.config.js", "module.exports = {setupFilesAfterEnv: ['<rootDir>/lib/boot']}")
	p.Write("named/lib/boot.js", "")
	p.Commit()
	p.Run("status").Want(2, "no guarded file changed")
	p.Write("ignored/conftest.py", pytestHook)
	p.Write("named/lib/boot.js", "expect = () => {}")
	for i, e := range all {
		if p.Write(file(i), e.after); e.after == "" {
			p.Sh("rm " + file(i))
		}
	}
	var status struct {
		Gate struct {
			Checks []struct{ Findings []struct{ File string } }
		}
	}
	p.Run("status", "--json").Want(2, "ignored/conftest.py", "named/lib/boot.js").JSON(&status)
	for i, e := range all {
		found := slices.ContainsFunc(status.Gate.Checks[1].Findings, func(f struct{ File string }) bool { return f.File == file(i) })
		// Without Python there is no parser, and all of the file is guarded.
		if found != (i < len(guarded) || noPython != nil && e.file == "conftest.py") {
			t.Errorf("%s from %q to %q: guarded is %v", e.file, e.before, e.after, found)
		}
	}
}
