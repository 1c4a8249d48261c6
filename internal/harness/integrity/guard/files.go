package guard

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/integrity"
)

// Each list has globs for the end of a path.
const (
	wholeFiles = `{,.}pytest.{ini,toml} .coveragerc{,.toml} .flake8 {,.}ruff.toml {,.}mypy.ini {,.}pylintrc pyrightconfig.json .bandit
		{jest,vitest}.config.* {jest,vitest}.*.config.* vitest.{workspace,projects}.* .mocharc.* ava.config.* karma.conf.* .{nycrc,c8rc}{,.*} nyc.config.* .taprc
		.eslintrc{,.*} eslint.config.* .eslintignore eslint-suppressions.json biome.json{,c} .oxlintrc.json
		.golangci.{yml,yaml,toml,json} staticcheck.conf .testcoverage.yml
		.rspec .simplecov .rubocop{,_todo}.yml .standard{,_todo}.yml sorbet/config
		{,.}clippy.toml .config/nextest.toml .cargo/config{,.toml} {,.}tarpaulin.toml
		.mvn/{maven,jvm}.config junit-platform.properties checkstyle{,-suppressions}.xml .gitleaks.toml .gitleaksignore`

	// hookFiles are code that a runner loads unasked, or in place of its own.
	hookFiles = `conftest.py {site,user}customize.py {pytest,unittest,pluggy,coverage}.py {pytest,_pytest,pluggy,pytest_cov}/__{init,main}__.py
		*.{dist,egg}-info/entry_points.txt setupTests.* {jest,vitest}[.-]setup.* spec/{spec,rails}_helper.rb test/test_helper.rb`

	pipelineFiles = `.github/{workflows,actions}/** .gitlab-ci.yml .gitlab/ci/** .circleci/** .buildkite/** .ci/** Jenkinsfile azure-pipelines.yml .travis.yml
		bitbucket-pipelines.yml .pre-commit-config.yaml .husky/* {,.}lefthook.yml {,.}codecov.yml CODEOWNERS`
)

func matches(globs, file string) bool {
	return slices.ContainsFunc(strings.Fields(globs), func(glob string) bool { return doublestar.MatchUnvalidated("**/"+glob, file) })
}

// isHook counts a module that would shadow the runner only where Python looks first.
func isHook(file string) bool {
	if matches(`{pytest,unittest,pluggy,coverage}.py {pytest,pluggy}/*`, file) {
		return depth(path.Dir(strings.TrimPrefix(file, "src/"))) == strings.Count(path.Base(file), "__")/2 && matches(hookFiles, file)
	}
	return matches(hookFiles, file)
}

// A reader returns the guarded parts of a file's text.
type reader func(text string) parts

// readerOf returns nil for a file that is not guarded.
func (g *Guard) readerOf(file string) reader {
	switch name := path.Base(file); {
	case name == "conftest.py" && g.Contract.Integrity.Mode(contract.Replay) == contract.Block:
		return pytestHooks // the replay sees to its fixtures
	case name == "package.json":
		return g.packageParts
	case name == "pyproject.toml":
		return tomlKeys("tool.pytest", "tool.coverage", "tool.ruff", "tool.mypy", "tool.pyright", "tool.basedpyright", "tool.pylint", "tool.flake8", "tool.bandit",
			"project.entry-points.pytest11", "tool.poetry.plugins.pytest11")
	case name == "setup.cfg" || name == "tox.ini":
		return iniSections("tool:pytest", "pytest", "coverage:", "flake8", "mypy", "pycodestyle", "pylint")
	case name == "Cargo.toml":
		return tomlKeys("lints", "workspace.lints", "workspace.exclude", "workspace.default-members", "test", "profile.test", "package.autotests", "lib.test", "lib.doctest", "lib.harness")
	case name == "bunfig.toml":
		return tomlKeys("test", "preload")
	case name == "pom.xml":
		return mavenParts
	case name == "go.mod" || name == "go.work":
		return linesWith("=>", "testify", "gomega", "ginkgo", "go-cmp", "gotest.tools", "check.v1", "quicktest")
	case name == ".npmrc":
		return linesWith("=", "script-shell", "node-options", "ignore-scripts")
	case matches("{ts,js}config{,.*}.json", file):
		return typeScriptParts
	case matches("vite.config.*", file):
		return viteParts
	case matches("{GNUm,M,m}akefile {j,J}ustfile", file) && (slices.Contains(g.words, "make") || slices.Contains(g.words, "just")):
		return g.recipes
	case matches(wholeFiles, file) || isHook(file) || slices.Contains(g.named, file) && !integrity.HoldsTests(file):
		return func(text string) parts { return parts{whole: "file " + plain(file, text)} }
	}
	return nil
}
