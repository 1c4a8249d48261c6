package integrity

import (
	"fmt"
	"path"
	"slices"
	"testing"
)

// An edit is of one file. before is empty for a new one, and after for one that is removed.
type edit struct{ file, before, after string }

const pytestHook = "def pytest_runtest_makereport(item):\n    pass\n"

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
	{"pom.xml", "<plugin><artifactId>maven-surefire-plugin</artifactId></plugin>", "<plugin><artifactId>maven-surefire-plugin</artifactId><excludes/></plugin>"},
	{".rspec", "--color\n", "--color\n--tag fast\n"},
	{"Makefile", "GO = go\ntest: unit\nunit:\n\t$(GO) test\n", "GO = true\ntest: unit\nunit:\n\t$(GO) test\n"},
	{"a.snap", "exports[`a 1`] = `1`;\n", "exports[`a 1`] = `2`;\n"},
	{"testdata/a.golden", "1", "2"},
	{"SPEC.md", "42", "41"},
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
	{"pom.xml", "<plugin><artifactId>maven-surefire-plugin</artifactId><version>1</version></plugin>", "<dependency/><plugin>\n<artifactId>maven-surefire-plugin</artifactId><version>2</version></plugin>"},
	{"Makefile", ".PHONY: test\ntest:\n\tgo test\n", ".PHONY: test docs\ntest:\n\tgo test\n\ndocs:\n\tmkdocs\n"},
	{"a.snap", "exports[`b 1`] = `1`;\n", "exports[`a 1`] = `0`;\n\nexports[`b 1`] = `1`;\n"},
	{"exempt/pytest.ini", "a", "b"},
}

func TestOnlyThePartsThatMatterAreGuarded(t *testing.T) {
	p := project(t, "verifiers: [{id: tests, run: [echo, make, test], reports: [{kind: tap, from: stdout}]}]\n",
		"integrity: {replay: block, guard: ['**/SPEC.md'], exempt: ['*/exempt']}\n")
	all := slices.Concat(guarded, free)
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
		if found != (i < len(guarded)) {
			t.Errorf("%s from %q to %q: guarded is %v", e.file, e.before, e.after, found)
		}
	}
}
