package guard

import (
	"maps"
	"strings"
	"testing"

	"proctor/internal/harness/contract"
)

func FuzzSettingsReaders(f *testing.F) {
	for _, text := range []string{`{"scripts": {"test": "jest", "pretest": "npm run x"}, "jest": {"setupFiles": ["./a"]}, "compilerOptions": {"strict": true}}`,
		"[tool.pytest.ini_options]\naddopts = '-x'\n[flake8]\nignore = E1\n", "test: a\n\tgo test \\\n\t./...\ndef pytest_configure(c):\n  pass\n",
		"export default {test: {setupFiles: ['./a'], x: `}`}} // }\n<project><build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId></plugin></plugins></build></project>"} {
		f.Add(text)
	}
	g := &Guard{Contract: new(contract.Contract), words: []string{"make", "npm", "test"}}
	readers := []reader{pytestHooks}
	for file := range strings.FieldsSeq("package.json pyproject.toml setup.cfg Cargo.toml pom.xml go.mod .npmrc tsconfig.json vite.config.js Makefile .eslintrc.json jest.config.js ruff.toml .golangci.yml") {
		readers = append(readers, g.readerOf(file))
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = loadedBy(text), recordings(text)
		for i, read := range readers {
			if !maps.Equal(read(text), read(text)) {
				t.Errorf("reader %d would find a change in a file that has none", i)
			}
		}
	})
}
