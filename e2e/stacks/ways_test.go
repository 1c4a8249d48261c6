package stacks

import (
	"testing"
)

// A failing test that only the project's own command reaches closes the gate.
func TestGateRunsWhatTheProjectRuns(t *testing.T) {
	const header = "package a\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\nvar _ = os.Args\n\n"
	for name, files := range map[string]map[string]string{
		"a build tag": {
			"Makefile":             "TAGS ?= slow\ntest:\n\t./ci/test.sh $(TAGS)\n",
			"ci/test.sh":           "cd calc && go test -tags \"$1\" ./...\n",
			"calc/a/extra_test.go": "//go:build slow\n\n" + header + "func TestExtra(t *testing.T) { t.Fatal() }\n",
		},
		"a variable": {
			"calc/a/extra_test.go": header + "func TestExtra(t *testing.T) {\n\tif os.Getenv(\"SLOW\") == \"\" {\n\t\tt.Skip()\n\t}\n\tt.Fatal()\n}\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := open(t, "go")
			p.Env = append(p.Env, "SLOW=1")
			p.Write("calc/a/a_test.go", header+"func TestA(t *testing.T) {}\n")
			for file, text := range files {
				p.Write(file, text)
			}
			p.Run("init", "--yes").Want(0)
			p.Commit()
			p.Run("ci").Want(2, "TestExtra")
		})
	}
}
