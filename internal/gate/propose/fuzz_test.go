package propose

import (
	"strings"
	"testing"
	"testing/fstest"

	"proctor/internal/harness/contract"
	"proctor/internal/project/config"
)

// Whatever a manifest holds, init either says why it can't go on, or writes a valid contract.
func FuzzManifests(f *testing.F) {
	manifests := strings.Fields("package.json pyproject.toml setup.cfg requirements.txt Cargo.toml pom.xml go.mod go.work Gemfile Makefile pnpm-workspace.yaml CMakeLists.txt tox.ini .pre-commit-config.yaml")
	for i, text := range []string{`{"scripts": {"test": "cross-env A=1 jest --ci && eslint ."}, "devDependencies": {"jest": "^29"}, "workspaces": ["a/*"]}`,
		"[project]\nname = 'a'\n[project.optional-dependencies]\ntest = ['pytest>=7']\n[tool.coverage.report]\nfail_under = 90", "[tool:pytest]\naddopts = --cov", "-r b.txt\npytest==9",
		"[workspace]\nmembers = ['a']", "<project><modules><module>a</module></modules></project>", "module a\ngo 1.26", "use ./a", "gem 'rspec'", "test:\n\ttrue", "packages: [a]",
		"project(a)\nif(A)\nadd_test(a a)\nendif()", "[testenv]\ncommands = pytest -m a", "repos: [{repo: flake8, rev: 7.0, hooks: [id: flake8]}]"} {
		f.Add(uint8(i), text)
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		name := manifests[int(which)%len(manifests)]
		files := append(strings.Fields("a.go a.test.js a_test.go spec/a_spec.rb src/lib.rs test_a.py"), name)
		fsys := fstest.MapFS{}
		for _, file := range files {
			fsys[file] = &fstest.MapFile{Data: []byte(map[bool]string{true: text}[file == name])}
		}
		plan, err := Detect(fsys, files, tools("go", "npm", "node", "python3", "cargo", "mvn", "bundle", "ruby", "make", "cmake"), Options{})
		if err != nil {
			return
		}
		doc, err := config.Parse("workflow.yaml", plan.Contract())
		if err == nil {
			_, err = contract.Parse(doc)
		}
		if err != nil {
			t.Error(err)
		}
	})
}
