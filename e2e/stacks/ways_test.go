package stacks

import (
	"os"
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

func TestLinterFollowsItsPreCommitHook(t *testing.T) {
	const settings = ".pre-commit-config.yaml"
	p, _ := open(t, "python-unittest")
	p.Write(settings, `repos:
- repo: https://example.test/flake8
  rev: 7.1.1
  hooks: [{id: flake8, args: [--select=F401], exclude: ^old}]
`)
	p.Write("old.py", "import os\n")
	p.Run("init", "--yes").Want(0)
	p.Commit()
	p.Run("verify", "flake8").Want(0)

	p.Replace(settings, "^old", "^none")
	p.Run("verify", "flake8").Want(2, "old.py:1:1: F401")

	p.Replace(settings, "--select=F401", "--version")
	p.Replace(settings, "7.1.1", "7.2.0")
	p.Run("verify", "flake8").Want(0, "7.2.0 (")

	p.Write(settings, "repos: []\n")
	p.Run("verify", "flake8").Want(2, "no longer pins a version of flake8")
}

func TestGolangciFollowsItsPreCommitHook(t *testing.T) {
	const settings = ".pre-commit-config.yaml"
	p, _ := open(t, "go")
	// It stands in for an installed release, and `go install` finds no other.
	p.Write("tools/golangci-lint", "#!/bin/sh\necho 2.5.0\n")
	p.Sh("chmod +x tools/golangci-lint")
	p = p.With("PATH="+p.Path("tools")+":"+os.Getenv("PATH"), "GOPROXY=off")
	p.Write(settings, "repos: [{repo: x/golangci-lint, rev: v2.5.0, hooks: [id: golangci-lint]}]\n")
	p.Run("init", "--yes").Want(0)
	p.Commit()
	p.Run("verify", "calc-lint").Want(0)
	p.Replace(settings, "2.5.0", "2.999.0")
	p.Run("verify", "calc-lint").Want(2, "golangci-lint/v2/cmd/golangci-lint@v2.999.0")
}
