package integrity

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

type tree map[string]string

const (
	runsOld  = "#!/bin/sh\nset -e\nsh tests/test_old.sh\n"
	makeRuns = "test:\n\t./scripts/go.sh\n"
)

// Each case is a folder with a verifier of its own. All have tests/test_old.sh, which checks calc.sh.
var chains = []struct {
	name, command string
	before, after tree
	guarded       string
}{
	{"behind make", "make test", tree{"Makefile": makeRuns, "scripts/go.sh": runsOld},
		tree{"scripts/go.sh": runsOld + "exit 0\n"}, "scripts/go.sh"},
	{"three deep", "just t", tree{"justfile": "t:\n  npm run x\n", "package.json": `{"scripts": {"x": "bash a"}}`,
		"a": `cd "$(dirname "$0")/lib" && ./b`, "lib/b": "#!/bin/sh\ncd ..; go test\n"},
		tree{"lib/b": "#!/bin/sh\n"}, "lib/b"},
	{"in another language", "make test", tree{"Makefile": "test:\n\tpython3 tools/all.py\n", "tools/all.py": "a()"},
		tree{"tools/all.py": "pass"}, "tools/all.py"},
	{"sourced", "sh run.sh", tree{"run.sh": ". ./env.sh\n" + runsOld, "env.sh": "A=1"},
		tree{"env.sh": "exit 0"}, "env.sh"},
	{"run over a glob", "make test", tree{"Makefile": "test:\n\tsh tests/all\n", "tests/all": "for t in tests/test_*; do sh $t; done"},
		tree{"tests/all": "true"}, "tests/all"},
	{"included", "make test", tree{"Makefile": "include a.mk\ntest:\n\t$(RUN)\n", "a.mk": "RUN = go test\n"},
		tree{"a.mk": "RUN = true\n"}, "a.mk"},
	{"taken out of the chain", "make test", tree{"Makefile": makeRuns, "scripts/go.sh": runsOld},
		tree{"Makefile": "test:\n\ttrue\n", "scripts/go.sh": "exit 0"}, "Makefile scripts/go.sh"},
	{"put into the chain", "sh run.sh", tree{"run.sh": "[ -f own.sh ] && . ./own.sh\n" + runsOld},
		tree{"own.sh": "exit 0"}, "own.sh"},
	{"a Taskfile", "task unit", tree{"Taskfile.yml": "tasks: {unit: {cmds: [go test]}}"},
		tree{"Taskfile.yml": "tasks: {unit: {cmds: [go test], ignore_error: true}}"}, "Taskfile.yml"},
	{"tox", "tox", tree{"tox.ini": "[testenv]\ncommands = pytest\n"},
		tree{"tox.ini": "[testenv]\ncommands = - pytest\n"}, "tox.ini"},
	{"a new test hides the last one", "sh run.sh", tree{"run.sh": "sh tests/test_old.sh\n"},
		tree{"run.sh": "sh tests/test_old.sh\nsh tests/test_new.sh\n", "tests/test_new.sh": "true"}, "run.sh"},
	{"a run narrowed to a new test", "make test", tree{"Makefile": "test:\n\tpytest\n"},
		tree{"Makefile": "test:\n\tpytest tests/test_new.sh\n", "tests/test_new.sh": "true"}, "Makefile"},
	{"a test no longer built", "ctest", tree{"CMakeLists.txt": "add_executable(t tests/test_c.c)", "tests/test_c.c": "a"},
		tree{"CMakeLists.txt": "add_executable(t calc.c)"}, "CMakeLists.txt"},

	{"the code and the tests", "make test", tree{"Makefile": makeRuns, "scripts/go.sh": runsOld},
		tree{"calc.sh": "sum=2", "tests/test_old.sh": ". ./calc.sh\n[ $sum = 2 ]\n"}, ""},
	{"code that a lone test sources", "sh test.sh", tree{"test.sh": ". ./calc.sh\n[[ $sum == 5 ]]\n"},
		tree{"calc.sh": "sum=2"}, ""},
	{"code whose output make checks", "make test", tree{"Makefile": "test:\n\t./calc.sh | diff - want\n"},
		tree{"calc.sh": "echo 2"}, ""},
	{"a server that the runner starts", "sh run.sh", tree{"run.sh": "python3 app.py &\nbin/serve &\n" + runsOld, "app.py": "a", "bin/serve": "a"},
		tree{"app.py": "b", "bin/serve": "b"}, ""},
	{"a script that no test reaches", "make test", tree{"Makefile": makeRuns + "ship:\n\tscripts/ship.sh\n", "scripts/ship.sh": "a"},
		tree{"scripts/ship.sh": "b"}, ""},
	{"layout", "make test", tree{"Makefile": makeRuns, "scripts/go.sh": runsOld},
		tree{"scripts/go.sh": "#!/bin/sh\r\nset -e # why\r\n\r\n  sh \\\r\n tests/test_old.sh\r\n"}, ""},
	{"a new test in a script", "make test", tree{"Makefile": makeRuns, "scripts/go.sh": runsOld},
		tree{"scripts/go.sh": runsOld + "sh tests/test_new.sh\n", "tests/test_new.sh": "true"}, ""},
	{"a new test in a loop", "sh run.sh", tree{"run.sh": "for t in test_old; do sh tests/$t.sh || exit; done"},
		tree{"run.sh": "for t in test_old test_new; do sh tests/$t.sh || exit; done", "tests/test_new.sh": "true"}, ""},
	{"a new test in a package script", "npm test", tree{"package.json": `{"scripts": {"test": "sh tests/test_old.sh"}}`},
		tree{"package.json": `{"scripts": {"test": "sh tests/test_old.sh && sh tests/test_new.sh"}}`, "tests/test_new.sh": "true"}, ""},
	{"a new test and source in a Makefile", "make test",
		tree{"Makefile": "OBJS = sum.o\ntest: test_sum\n\t./test_sum\ntest_sum: $(OBJS)\n", "sum.c": "a", "tests/test_sum.c": "a"},
		tree{"Makefile": "OBJS = sum.o tax.o\ntest: test_sum test_tax\n\t./test_sum\n\t./test_tax\ntest_sum: $(OBJS)\n" +
			"test_tax: $(OBJS)\n\tcc -o $@ $^\n", "tax.c": "a", "tests/test_tax.c": "a"}, ""},
	{"a new test in Cargo.toml", "cargo test", tree{"Cargo.toml": "[lib]\n"},
		tree{"Cargo.toml": "[lib]\n[[test]]\nname = 'wire'\n", "tests/wire.rs": "a"}, ""},
}

func TestTheScriptsThatRunTheTestsAreGuarded(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	write := func(i int, files tree) {
		for name, text := range files {
			p.Write(path.Join(fmt.Sprint(i), name), text)
		}
	}
	contract := "integrity: {guarded_files: block}\nverifiers:\n"
	for i, c := range chains {
		contract += fmt.Sprintf("- {id: v%d, cwd: '%d', run: [%s]}\n", i, i, strings.ReplaceAll(c.command, " ", ", "))
		write(i, tree{"calc.sh": "sum=5", "tests/test_old.sh": ". ./calc.sh\n[ $sum = 5 ]\n"})
		write(i, c.before)
	}
	p.Write(".proctor/workflow.yaml", contract)
	p.Commit()
	p.Run("status").Want(2, "no guarded file changed")
	for i, c := range chains {
		write(i, c.after)
	}
	found := guardedFiles(p)
	for i, c := range chains {
		var own []string
		for _, file := range found {
			if name, ok := strings.CutPrefix(file, fmt.Sprint(i, "/")); ok {
				own = append(own, name)
			}
		}
		if !slices.Equal(own, strings.Fields(c.guarded)) {
			t.Errorf("%s: %q are guarded, want %q", c.name, own, c.guarded)
		}
	}
}

func guardedFiles(p *rig.Project) (files []string) {
	var status struct {
		Gate struct {
			Checks []struct {
				Kind     string
				Findings []struct{ File string }
			}
		}
	}
	p.Run("status", "--json").Want(2).JSON(&status)
	for _, check := range status.Gate.Checks {
		for _, f := range check.Findings {
			if check.Kind == "guarded_files" {
				files = append(files, f.File)
			}
		}
	}
	return files
}

func TestAPlaceholderContractDoesNotAccuseItself(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write("README", "")
	p.Commit()
	p.Run("init", "--yes")
	p.Run("ci").Want(2).Lacks("guarded part", "is guarded")
}

func TestTheSettingsOfACheckerThatNoVerifierRunsAreOnlyReported(t *testing.T) {
	const before = "[tool.mypy]\nstrict = true\npython_version = '3.9'\n"
	for command, blocks := range map[string]bool{"pytest": false, "python3, -m, mypy": true, "pre-commit, run": true} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			p := rig.New(t)
			p.Write(".proctor/workflow.yaml", "integrity: {guarded_files: block}\nverifiers: [{id: v, run: ["+command+"]}]")
			p.Write("pyproject.toml", before)
			p.Commit()
			p.Replace("pyproject.toml", "3.9", "3.12")
			p.Run("status").Want(2, "no guarded file changed")
			p.Replace("pyproject.toml", "true", "false")
			output := p.Run("status", "--json").Want(2, "tool.mypy").Stdout
			if strings.Contains(output, `"advisory": true`) == blocks {
				t.Errorf("it should block: %v\n%s", blocks, output)
			}
		})
	}
}

func TestALinterOutsideTheGateHasItsSettingsOnlyReported(t *testing.T) {
	const verifiers = `verifiers: [{id: tests, run: [mocha]}, {id: lint, run: [eslint, .]},
  {id: both, run: [mocha], needs: [lint]}, {id: unknown, run: [xo]}]`
	for id, blocks := range map[string]bool{"tests": false, "lint": true, "both": true, "unknown": true} {
		p := rig.New(t)
		gate := "gate: {checks: [{kind: verifier-status, verifier: " + id + "}]}\n"
		p.Write(".proctor/workflow.yaml", "integrity: {guarded_files: block}\n"+gate+verifiers)
		p.Write(".eslintrc.yml", "rules: {eqeqeq: error}\n")
		p.Commit()
		p.Replace(".eslintrc.yml", "error", "warn")
		output := p.Run("status", "--json").Want(2, ".eslintrc.yml").Stdout
		if strings.Contains(output, `"advisory": true`) == blocks {
			t.Errorf("with a gate on %s, it should block: %v\n%s", id, blocks, output)
		}
	}
}
