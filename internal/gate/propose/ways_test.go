package propose

import (
	"strconv"
	"testing"
)

// workflow is a GitHub workflow of one job with these steps.
func workflow(steps ...string) files {
	text := "jobs:\n  a:\n    steps:\n"
	for _, step := range steps {
		text += "      - run: " + strconv.Quote(step) + "\n"
	}
	return files{".github/workflows/ci.yml": text}
}

func makeTest(recipe string) files { return files{"Makefile": "test:\n\t" + recipe + "\n"} }

func TestGoKeepsTheProjectsWay(t *testing.T) {
	module, goOnly := goModule(""), tools("go", "make")
	tagged := module.with(files{"db_test.go": "//go:build linux && (db || e2e) && !short\n\npackage m\n"})
	type want = []string
	check(t, []detection{
		{name: "a Makefile", machine: goOnly, ids: "tests vet?", has: want{"-count=1 -race -tags=db,e2e -coverprofile", "vet -tags=db,e2e"},
			files: tagged.with(files{"Makefile": "T ?= db,e2e\ntest: unit\nunit:\n\tgo test -v --race -tags '$(T)' -coverprofile c ./...\n"}),
			lacks: want{"behind the build tags", "also runs"}},
		{name: "a justfile", files: module.with(files{"justfile": "test:\n  gotestsum -- -tags db ./...\n"}), machine: goOnly,
			ids: "tests vet?", has: want{"-count=1 -tags=db"}},
		{name: "a script, for a module below", machine: goOnly, ids: "a-tests a-vet? b-tests b-vet?",
			files: goModule("a/").with(goModule("b/")).with(files{"test.sh": "cd b && GOFLAGS=-tags=db go test ./..."}),
			has:   want{"From test.sh: GOFLAGS=-tags=db go test ./...\n  - id: b-tests"}},
		{name: "two ways", files: module.with(makeTest("go test ./... && go test -tags purego ./...")), machine: goOnly,
			ids: "tests tests-2 vet?", has: want{"-tags=purego ./..."}},
		{name: "CI's broadest", machine: goOnly, ids: "tests vet?",
			files: module.with(workflow("go test -short ./...", "go test -race ./...", "GOARCH=mips go test -tags x", "go test -fuzz F")),
			has:   want{"-count=1 -race -cover", "`go test -short ./...` of .github/workflows/ci.yml", "needs another platform"}},
		{name: "a job with services", machine: goOnly, ids: "tests vet?", lacks: want{"-tags=db"},
			files: tagged.with(files{".github/workflows/a.yml": "jobs: {a: {services: {pg: {}}, steps: [run: go test -tags db ./...]}}"}),
			has:   want{"`go test -tags db ./...` of", "needs services", "behind the build tags db, e2e:"}},
		{name: "some packages", files: module.with(files{"e2e/a_test.go": "package e"}).with(makeTest("go test . ./pkg/...")),
			machine: goOnly, ids: "tests vet?", has: want{"cover.out . ./pkg/...\n", "the tests of e2e"}},
		{name: "packages that are all there are", files: module.with(makeTest("go test")), machine: goOnly, ids: "tests vet?",
			has: want{"cover.out ./...\n"}},
		{name: "what can't be kept", files: module.with(makeTest("go test -race -tags $$(cat t) ./... && ./smoke.sh")),
			machine: tools("go env CGO_ENABLED => 0"), ids: "tests vet?", has: want{"`-race -tags=…` of", "also runs (`./smoke.sh`)"}},
		{name: "variables that the code reads", machine: goOnly, ids: "tests vet?", has: want{`SLOW: "1"`}, lacks: want{"GOBIN:"},
			files: module.with(files{"a.go": `package m; var s = os.Getenv("SLOW")`}).with(makeTest("SLOW=1 GOBIN=x go test ./..."))},
	})
}

func TestOthersKeepTheProjectsWay(t *testing.T) {
	crate := files{"Cargo.toml": "[package]\nname = \"c\"\n", "src/lib.rs": "#[test]\nfn t() {}\n"}
	maven := files{"src/test/java/ATest.java": "", "pom.xml": "<project><profiles><profile><id>it</id><build><plugins><plugin>" +
		"<artifactId>maven-failsafe-plugin</artifactId></plugin></plugins></build></profile></profiles></project>"}
	pytest := pytestProject(pyProject).with(files{"tests/conftest.py": `addoption("--slow")`})
	python := tools("python3 -c => pytest 8.0.0")
	type want = []string
	check(t, []detection{
		{name: "Cargo's features in CI", machine: tools("cargo"), ids: "tests", has: want{"--features=a,b\n", "needs a nightly"},
			files: crate.with(workflow("cargo test --no-default-features", `cargo test -F "a b"`, "cargo +nightly test --all-features"))},
		{name: "Cargo twice", machine: tools("cargo"), ids: "tests tests-2", has: want{"--no-default-features\n", "RUST_TEST_THREADS"},
			files: crate.with(makeTest("cargo test --all-features -- --test-threads 1; cargo test --no-default-features"))},
		{name: "a Maven profile", files: maven.with(workflow("mvn install -DskipTests -Pfast", "mvn -P it verify")), machine: tools("mvn"),
			ids: "tests", has: want{"mvn -B -Pit clean verify", "failsafe"}, lacks: want{"-Pfast"}},
		{name: "pytest's options", machine: python, ids: "tests",
			files: pytest.with(makeTest("python -m pytest -vv -n 2 --doctest-modules -m 'not net' --slow --reruns 3 a tests")),
			has:   want{`--doctest-modules -m "not net" --slow "--override-ini=testpaths=a tests"`, "`--reruns 3` of"}},
		{name: "tox", machine: python, ids: "tests", has: want{"-W error --override-ini=testpaths=tests/unit", "the tests in tests/test_a.py"},
			files: pytest.with(files{"tests/unit/test_b.py": "", "tox.ini": "[testenv]\ncommands = pytest -Werror {posargs:tests/unit}"})},
		{name: "nox", machine: python, ids: "tests", needs: "python3", has: want{"junit.xml --doctest-modules\n"},
			files: pytest.with(files{"noxfile.py": "def tests(session):\n    session.run('pytest', '--doctest-modules', *session.posargs)\n"})},
		{name: "a job for some tests is not the suite", files: pytest.with(workflow("pytest -m smoke")), machine: python, ids: "tests",
			has: want{"junit.xml\n", "`pytest -m smoke` of"}},
		{name: "a package's scripts", machine: tools("npm"), ids: "tests", has: want{`LIVE: "1"`, "`npm run test:e2e` of"},
			lacks: want{"test:ci`"}, files: workflow("LIVE=1 npm run test:ci", "npm run test:e2e").with(files{
				"package.json": `{"scripts": {"test": "sh t.sh", "test:ci": "npm test", "test:e2e": "x"}}`, "a.test.js": "process.env.LIVE",
			})},
		{name: "tests of what CI has built and installed", machine: tools("npm"), ids: "tests build",
			has: want{"needs: [build]", "with the network", "does not read .eslintrc"},
			files: workflow("npm run build", "npm test").with(files{".eslintrc.js": "", "a.test.js": "", "package.json": `{"main": "dist/a.js",
				"scripts": {"build": "x", "test": "npm install --prefix t && sh t.sh"}, "devDependencies": {"eslint": "^9"}}`})},
		{name: "RSpec", machine: tools("ruby", "bundle"), ids: "tests", has: want{"--tag=~net\n"},
			files: files{"Gemfile": `gem "rspec"`, "spec/a_spec.rb": ""}.with(workflow("bundle exec rspec -f d --tag ~net"))},
	})
}

func TestLintersThatPreCommitPins(t *testing.T) {
	hooks := func(repos string) files { return files{".pre-commit-config.yaml": "exclude: ^docs/\nrepos:\n" + repos} }
	project := pytestProject(pyProject).with(files{"docs/conf.py": "", "a/old/x.py": "", "a/new/y.py": ""})
	python := tools("python3 -c => pytest 8.0.0\nruff 0.9.0")
	const golangci = "- {repo: x/golangci-lint, rev: v2.5.0, hooks: [id: golangci-lint]}"
	type want = []string
	check(t, []detection{
		{name: "ruff", machine: python, ids: "tests ruff",
			files: project.with(hooks("- repo: x/ruff-pre-commit\n  rev: 1a2b # frozen: v0.4.1\n  hooks:\n" +
				"  - {id: ruff-check, args: [--fix, --select=E], exclude: '(?x) /old/'}\n  - id: ruff-format\n")),
			has: want{"ruff=={version}", "--files=a/**/*.py", "hooks ruff-format:"}, lacks: want{"0.4.1", "--select"}},
		{name: "mypy with uv", machine: tools("python3 -c => pytest 8.0.0", "uv"), ids: "tests mypy",
			files: project.with(hooks("- {repo: x/mirrors-mypy, rev: v1.8.0, hooks: [{id: mypy, additional_dependencies: [types-six]}]}")),
			has:   want{"uv pip install --quiet --python .venv-mypy", "--scripts-are-modules"}, lacks: want{"1.8.0", "types-six"}},
		{name: "only on request", machine: python, ids: "tests ruff?",
			files: project.with(hooks("- {repo: x/ruff-pre-commit, rev: v0.4.1, hooks: [{id: ruff, stages: [manual]}]}"))},
		{name: "golangci-lint", files: goModule("").with(hooks(golangci)), ids: "tests vet? lint", machine: tools("go"),
			has: want{"internal pre-commit golangci-lint"}, lacks: want{"2.5.0", "pre-commit's hooks"}},
	})
}

func TestPlanNamesEachFileThatDoesNotParse(t *testing.T) {
	var cases []detection
	for file, text := range map[string]string{
		"pyproject.toml": "[project\n", ".github/workflows/ci.yml": "jobs: [\n", ".gitlab-ci.yml": "a: b: c",
		".pre-commit-config.yaml": "repos: 3", "Taskfile.yml": "\ttasks:", "sub/Cargo.toml": "= 1",
		"sub/pom.xml": "<project><build>", "sub/package.json": "{",
	} {
		cases = append(cases, detection{
			name: file, files: goModule("").with(files{file: text}), machine: tools("go"), ids: "tests vet?",
			has: []string{"what " + file + " says: it does not parse"},
		})
	}
	check(t, append(cases, detection{
		name: "a test's input", files: goModule("").with(files{"testdata/package.json": "{", "bad.yml": "a: b: c"}),
		machine: tools("go"), ids: "tests vet?", lacks: []string{"does not parse"},
	}))
}

func TestReportsBehindATask(t *testing.T) {
	task := func(recipe string) files { return files{"Makefile": "test:\n\t" + recipe + "\n"} }
	pytest := files{"tests/test_a.py": "def test_a(): pass\n"}
	machine := tools("make", "python3 -c => pytest 8.0.0")
	type want = []string
	check(t, []detection{
		{name: "pytest", files: pytest.with(task("python3 -m pytest -W error")), machine: machine, ids: "tests",
			has: want{"runner: pytest", "-W error"}},
		{name: "pytest and more", files: pytest.with(task("pytest && ./more")), machine: machine, ids: "tests",
			has: want{"exit code alone"}},
		{name: "prove", files: task("prove -r t"), machine: machine, ids: "tests", has: want{"kind: tap"}},
		{name: "libtap", files: task("cc -o t t.c -ltap && ./t").with(files{"t.c": "done_testing();"}), machine: machine,
			ids: "tests", has: want{"kind: tap"}},
		{name: "another tap.c", files: task("cc -o t t.c tap.c && ./t").with(files{"t.c": ""}), machine: machine,
			ids: "tests", has: want{"exit code alone"}},
	})
}

func TestPlainCHasACensusOnlyWhereGCCCanCountIt(t *testing.T) {
	gcc := tools("make", "gcov", "cc -dumpfullversion => 12.2.0")
	const build = "$(CC) -o t tests.c && ./t"
	project := func(recipe string) files { return makeTest(recipe).with(files{"tests.c": ""}) }
	cases := []detection{{
		name: "GCC", files: project(build), machine: gcc, ids: "tests",
		has: []string{"runner: c", "census: block", "no tripwire"}, lacks: []string{"replay: block", "exit code alone"},
	}}
	for _, c := range []detection{
		{name: "an old GCC", files: project(build), machine: tools("make", "gcov", "cc -dumpfullversion => 10.2.1")},
		{name: "Clang", files: project("clang -o t tests.c && ./t"), machine: gcc},
		{name: "its own coverage", files: project("cc --coverage -o t tests.c && ./t"), machine: gcc},
		{name: "a script tests the program", files: project("cc -o app app.c && ./try.sh"), machine: gcc},
	} {
		c.ids, c.has = "tests", []string{"exit code alone"}
		cases = append(cases, c)
	}
	check(t, cases)
}

func TestPythonDependenciesThatNoListSpellsOut(t *testing.T) {
	python := tools("python3 -c => pytest 8.0.0")
	project := func(name, text string) files { return files{name: text, "test_a.py": "def test_a(): pass\n"} }
	type want = []string
	check(t, []detection{
		{name: "computed", files: project("setup.py", "setup(install_requires=read('deps'))"), machine: python,
			needs: "python3", ids: "tests", has: want{"--editable=."}},
		{name: "none", files: project("setup.py", "setup(install_requires=[])"), machine: python,
			needs: "python3", ids: "tests", lacks: want{"--editable=."}},
		{name: "dynamic", files: project("pyproject.toml", "[project]\ndynamic = ['dependencies']"), machine: python,
			ids: "tests", has: want{"--editable=."}},
		{name: "a Pipfile", machine: python, ids: "tests", has: want{"six", "idna>=3"},
			files: project("Pipfile", "[packages]\nsix = '*'\n[dev-packages]\nidna = {version = '>=3'}")},
	})
}
