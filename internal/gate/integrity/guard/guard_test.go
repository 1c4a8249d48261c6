package guard

import (
	"maps"
	"strings"
	"testing"

	"proctor/internal/lang"
	"proctor/internal/lang/kit"
	"proctor/internal/lang/settings"
	"proctor/internal/lang/shell"
)

func FuzzSettingsReaders(f *testing.F) {
	for _, text := range []string{
		`{"scripts": {"test": "jest", "pretest": "npm run x"}, "jest": {"setupFiles": ["./a"]}}`,
		"[tool.pytest.ini_options]\naddopts = '-x'\n[flake8]\nignore = E1\n",
		"ifdef A\ntest: a\n\tgo test \\\n\t./...\nendif\ndefine B\n", "set -e\nsh old\nsh new && sh old\n",
		"export default {test: {setupFiles: ['./a'], x: `}`}} // }", "test { exclude '''a''' }\nadd_test(NAME a COMMAND b)",
		"<project><plugin><artifactId>maven-surefire-plugin</artifactId></plugin></project>",
		"package a\nvar _ = f()\nfunc init() { a.b = 1 }\nfunc TestMain(",
	} {
		f.Add(text)
	}
	const files = `package.json pyproject.toml tox.ini Cargo.toml pom.xml go.mod go.work .npmrc tsconfig.json
		vite.config.js Makefile justfile Taskfile.yml CMakeLists.txt build.gradle .eslintrc.json jest.config.js
		ruff.toml .golangci.yml checkstyle.xml run.sh a_test.go`
	roles := map[string]kit.Role{"old": kit.OldTest, "new": kit.NewTest}
	ch := &chain{words: []string{"make", "just", "task", "tox", "test"}, runsDefault: true}
	f.Fuzz(func(t *testing.T, text string) {
		recordings(text)
		for file := range strings.FieldsSeq(files) {
			s := ch.source(file, text)
			s.Role = func(word string) kit.Role { return roles[word] }
			if loader := lang.LoaderOf(file); loader != nil {
				loader.Loads(s)
			}
			first, _ := readerFor(file)(s)
			second, _ := readerFor(file)(s)
			if !maps.Equal(first, second) {
				t.Errorf("the reader of %s would find a change in a file that has none", file)
			}
		}
	})
}

func readerFor(file string) kit.Reader {
	switch kind := lang.GuardedFile(file); {
	case file == "run.sh":
		return shell.ScriptParts
	case kind == nil:
		return func(s kit.Source) (kit.Parts, error) { return lang.Of(file).Guard.Package([]kit.Source{s}), nil }
	case kind.Read == nil:
		return settings.Whole
	default:
		return kind.Read
	}
}
