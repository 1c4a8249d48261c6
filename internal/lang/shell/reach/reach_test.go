package reach

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

type files map[string]string

func (f files) project() Project { return func(name string) string { return f[name] } }

// describe spells the commands that start a program of their own, as "dir: VAR=value words (needs)".
func describe(result Result) string {
	var described []string
	for _, c := range result.Commands {
		if c.Followed || slices.Contains([]string{"dirname", "pwd", "set", "["}, c.Program()) {
			continue
		}
		var words []string
		if c.Dir != "." {
			words = append(words, c.Dir+":")
		}
		for _, name := range slices.Sorted(maps.Keys(c.Env)) {
			words = append(words, name+"="+c.Env[name])
		}
		words = append(words, c.String())
		if c.Needs != "" {
			words = append(words, "("+c.Needs+")")
		}
		described = append(described, strings.Join(words, " "))
	}
	return strings.Join(described, "; ")
}

var followCases = []struct {
	name, command string
	files         files
	want, scripts string
}{
	{"prerequisites first, each once", "make test", files{"Makefile": "test: a b\n\t@t\nb: a\n\t-b\na: ; a\nother:\n\tx\n"},
		"a; b; t", ""},
	{"variables", "make test V=1", files{"Makefile": "GO ?= go\nF := -a\nF += $(LATE) # why\nLATE = -b\nV = 0\n" +
		"test:\n\t$(GO) test ${F} $(UNSET) \\\n\t  -v=$(V) $(shell go list) $$HOME\n"}, "V=1 go test -a -b -v=1 … …", ""},
	{"the default goal", "make -j 4", files{"Makefile": ".PHONY: b\na:\n\ta\nb:\n\tb\n"}, "a", ""},
	{"a chosen default goal", "make", files{"Makefile": ".DEFAULT_GOAL := b\na:\n\ta\nb:\n\tb\n"}, "b", ""},
	{"conditionals", "make t", files{"Makefile": "ifeq ($(OS),Windows_NT)\nF = w\nelse ifdef X\nF = x\nelse\nF = u\nendif\n" +
		"t:\nifeq ($(shell uname),Linux)\n\tl $(F)\nelse\n\tm\nendif\n"}, "l u; m", ""},
	{"includes, exports and a target's variables", "make t u", files{
		"Makefile": "include mk/a.mk\nexport A = 1\nt: F = -race\nt: u\n", "mk/a.mk": "u:\n\tgo $(F)\n"}, "A=1 go -race", ""},
	{"patterns and functions", "make t", files{
		"Makefile": "define run\n./$(1).sh $(2)\nendef\nL = a.c\nt: $(L:.c=.ok)\n%.ok: %.c\n\t$(call run,check,$<)\n",
		"check.sh": "#!/bin/sh\nlint \"$1\"\n"}, "lint a.c", "check.sh"},
	{"make within make", "make t", files{"Makefile": "t:\n\t$(MAKE) -C sub t\n\tcd sub && x\n\ty\n\t$(MAKE) t\n",
		"sub/Makefile": "t:\n\tpython3 -u ../run.py\n", "run.py": "pass"}, "sub: python3 -u ../run.py; sub: x; y; make t", "run.py"},
	{"CRLF", "make t", files{"Makefile": "t:\r\n\ta \\\r\n\t b\r\n"}, "a b", ""},
	{"a script that finds its own place", "bash -eo pipefail ci/t.sh -v", files{
		"ci/t.sh":   "D=$(cd \"$(dirname \"${BASH_SOURCE[0]}\")\" && pwd)\n. \"$D/lib.sh\"\ncd \"$D/../src\"\nrun \"$@\"\n",
		"ci/lib.sh": "unused() { no; }\nrun() { A=1 timeout -k 1 5 go test -tags \"${T:-a b}\" \"$@\"; }\n"},
		"src: A=1 go test -tags a b -v", "ci/t.sh ci/lib.sh"},
	{"branches, loops and subshells", "./t", files{"t": "#!/usr/bin/env bash\nfor d in a b; do (cd $d; x); done\n" +
		"if [ -n \"$A\" ]; then y; else z | w; fi\nargs=(-a)\nargs+=(-b)\nexport E=1\nv \"${args[@]}\"\n"},
		"a: x; b: x; y; z; w; E=1 v -a -b", "t"},
	{"a script in another language", "bin/t", files{"bin/t": "#!/usr/bin/env ruby\nputs 1\n"}, "bin/t", "bin/t"},
	{"a built program is no script", "./t", files{"t": "\x7fELF\x00"}, "./t", ""},
	{"nothing outside the project", "sh ../t.sh", files{"../t.sh": "x"}, "sh ../t.sh", ""},
	{"just", "just t -x", files{"justfile": "set shell := [\"bash\", \"-c\"]\ntags := 'a b'\nalias t := test\n[private]\n" +
		"build mode=\"fast\":\n  @b {{mode}}\ntest *args: build # all\n  go test -tags '{{ tags }}' {{args}}\n"},
		"b fast; go test -tags a b", ""},
	{"task", "task test -- -v", files{"Taskfile.yml": "vars: {T: e2e, S: {sh: date}}\ntasks:\n  gen: g {{.S}}\n  unit: [u]\n" +
		"  test:\n    deps: [gen]\n    dir: src\n    env: {A: 1}\n    cmds:\n      - task: unit\n      - go test -tags {{.T}} {{.CLI_ARGS}}\n"},
		"g …; u; src: A=1 go test -tags e2e -v", ""},
	{"package scripts", "npm test", files{
		"package.json": `{"scripts": {"pretest": "lint", "test": "npm run unit -- -x", "unit": "cross-env A=1 node t.js"}}`, "t.js": "1"},
		"lint; A=1 node t.js -x", "t.js"},
	{"tox.ini", "tox", files{"tox.ini": "[testenv]\nsetenv =\n  A = 1\ncommands =\n  pypy: no\n  pytest \\\n    -x {posargs:tests}\n" +
		"[testenv:lint]\ncommands = ruff\n"}, "A=1 pytest -x tests", ""},
	{"tox in pyproject.toml", "uv run --group dev tox -e py311", files{"pyproject.toml": "[tool.tox.env_run_base]\n" +
		`commands = [["pytest", "-m", "not slow", {replace = "posargs", default = ["t"], extend = true}]]`}, "pytest -m not slow t", ""},
}

func TestFollow(t *testing.T) {
	for _, c := range followCases {
		t.Run(c.name, func(t *testing.T) {
			result := c.files.project().Follow(".", strings.Fields(c.command)...)
			if got := describe(result); got != c.want {
				t.Errorf("reaches %q, want %q", got, c.want)
			}
			if got := strings.Join(result.Scripts, " "); got != c.scripts {
				t.Errorf("scripts are %q, want %q", got, c.scripts)
			}
		})
	}
}

func TestPipelines(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{".github/workflows/a.yml", `
env: {A: 1}
jobs:
  a:
    runs-on: ${{ matrix.os }}
    strategy: {matrix: {os: [windows-latest, ubuntu-latest], tags: [x, y]}}
    steps:
      - uses: actions/checkout@v4
      - {run: "go test -tags ${{ matrix.tags }} ${{ github.sha }}", working-directory: src}
  b: {runs-on: macos-14, steps: [run: m]}
  c: {services: {db: {image: postgres}}, steps: [run: make t]}
  d: {steps: [uses: dtolnay/rust-toolchain@nightly, run: n]}
`, "src: A=1 go test -tags x …; A=1 m (another operating system); A=1 t (services beside it); A=1 n (a nightly toolchain)"},
		{".gitlab-ci.yml", "stages: [a]\nvariables: {A: 1}\n.s: &s [cd x]\nt: {script: [*s, y]}\n", "x: A=1 y"},
		{".circleci/config.yml", "jobs: {a: {steps: [checkout, run: x, run: {command: y}]}}", "x; y"},
		{".travis.yml", "script: make t", "t"},
		{".github/workflows/broken.yml", "jobs: [", ""},
	} {
		result, _ := files{c.file: c.text, "Makefile": "t:\n\tt\n"}.project().Pipelines([]string{c.file})
		if got := describe(result); got != c.want {
			t.Errorf("%s reaches %q, want %q", c.file, got, c.want)
		}
	}
}

// Whatever a task file holds, following it ends.
func FuzzFollow(f *testing.F) {
	for _, c := range followCases {
		for _, text := range c.files {
			f.Add(text)
		}
	}
	f.Add("A = $(A)$(A)\nt: t\n\t$(A) $(MAKE) t t\n%: %.x\n\tx\n%.x: %.x.x\n\tx\n")
	f.Add("f() { f; f; }; f; a=x; for i in 1 2 3; do a=$a$a; done; eval eval; . ./t")
	f.Fuzz(func(t *testing.T, text string) {
		project := Project(func(string) string { return text })
		result := project.FollowScript(".", "make t; just; task; npm test; tox; sh t")
		pipelines, _ := project.Pipelines([]string{".github/workflows/a.yml", ".gitlab-ci.yml", ".circleci/config.yml"})
		for _, c := range slices.Concat(result.Commands, pipelines.Commands) {
			if len(c.Words) == 0 {
				t.Errorf("a command of %s has no program", c.File)
			}
		}
	})
}
