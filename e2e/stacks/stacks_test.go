// Package stacks runs proctor init and ci on a small project of each stack, with the real
// toolchain. The tests need PROCTOR_TEST_STACKS=1, the tools of .ci/toolchains, and the
// package registries. PROCTOR_TEST_MODE may name one of rig.Modes.
//
// Each project is an archive in testdata, whose header has these lines:
//
//	tools:    the programs that it needs; DIR/NAME is one that .ci/toolchains keeps off PATH
//	prepare:  a command that makes its lock file, if it has one
//	break:    the file in which "a + b" becomes "a - b"
//	gate:     the verifiers that its gate must run
//	covers:   a verifier that must measure coverage, if any
//	weaken:   a file whose first 5 is the expected sum, if the tests are replayed
//	rename:   sed's arguments that rename a test, if there is a census
package stacks

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proctor/e2e/rig"
	_ "proctor/internal/cli" // so that a change to the binary's code voids go test's cached pass
	"proctor/internal/lang"
)

func TestMain(m *testing.M) { rig.Main(m) }

// open returns a committed project and its archive's header.
func open(t *testing.T, name string) (*rig.Project, map[string]string) {
	t.Helper()
	if os.Getenv("PROCTOR_TEST_STACKS") != "1" {
		t.Skip("needs real toolchains: run .ci/toolchains and set PROCTOR_TEST_STACKS=1")
	}
	t.Parallel()
	archive, err := os.ReadFile(filepath.Join("testdata", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	parts := strings.Split(string(archive), "\n-- ")
	header := map[string]string{}
	for line := range strings.Lines(parts[0]) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		header[key] = value
	}
	// Toolchains need the user's own home, caches and registry settings.
	p := rig.New(t)
	if mode := os.Getenv("PROCTOR_TEST_MODE"); mode != "" {
		p = p.InMode(mode)
	}
	own := slices.DeleteFunc(p.Env, func(v string) bool { return strings.HasPrefix(v, "HOME=") })
	p.Env = slices.Concat(os.Environ(), own, []string{"PATH=" + pathWith(t, header["tools"])})
	for _, part := range parts[1:] {
		file, text, _ := strings.Cut(part, " --\n")
		p.Write(file, strings.TrimSuffix(text, "\n")+"\n")
	}
	if prepare := header["prepare"]; prepare != "" {
		p.Sh(prepare)
	}
	p.Sh("git init -q -b main; echo node_modules >>.git/info/exclude")
	p.Commit()
	return p, header
}

// pathWith returns a PATH that has the tools, and fails if one is missing.
func pathWith(t *testing.T, tools string) string {
	t.Helper()
	find := func(program string) string {
		file, err := exec.LookPath(program)
		if err != nil {
			t.Fatalf("%v; put the output of .ci/toolchains on PATH", err)
		}
		return file
	}
	path := os.Getenv("PATH")
	for tool := range strings.FieldsSeq(tools) {
		if dir, program, apart := strings.Cut(tool, "/"); apart {
			file := find(filepath.Join(find("pnpm"), "../../..", dir, "bin", program))
			path = filepath.Dir(file) + string(filepath.ListSeparator) + path
		} else {
			find(tool)
		}
	}
	return path
}

// ci runs the gate, and returns the metrics of each verifier that ran.
func ci(p *rig.Project, code int) map[string]map[string]float64 {
	p.T.Helper()
	var report struct {
		Verify struct {
			Ran []struct {
				Verifier string
				Metrics  map[string]float64
			}
		}
	}
	p.Run("ci", "--json").Want(code).JSON(&report)
	ran := map[string]map[string]float64{}
	for _, run := range report.Verify.Ran {
		ran[run.Verifier] = run.Metrics
	}
	return ran
}

var all = flag.Bool("all", false, "try the slowest package managers and runners too")

func TestStacks(t *testing.T) {
	archives, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatalf("no projects in testdata: %v", err)
	}
	for _, archive := range archives {
		name := strings.TrimSuffix(filepath.Base(archive), ".txtar")
		if !*all && slices.Contains([]string{"gradle", "maven", "npm-jest", "pnpm-vitest", "yarn-berry", "yarn-classic", "npm-mocha", "python-poetry", "python-unittest", "ruby-rspec", "rust-nextest"}, name) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			p, header := open(t, name)
			p.Run("init", "--yes").Want(0).Lacks("always red")
			ran, gate := ci(p, 0), strings.Fields(header["gate"])
			for _, id := range gate {
				if _, ok := ran[id]; !ok || len(ran) != len(gate) {
					t.Fatalf("ran %v, want %v", ran, gate)
				}
			}
			if id := header["covers"]; id != "" && ran[id]["lines.pct"] < 50 {
				t.Errorf("%s measured %v", id, ran[id])
			}
			ci(p, 0)
			if changed := p.Sh("git diff --name-only"); changed != "" {
				t.Errorf("tracked files were rewritten:\n%s", changed)
			}

			// The break keeps the file's size and time, which is all that most build caches look at.
			file := p.Path(header["break"])
			before, err := os.Stat(file)
			if err != nil {
				t.Fatal(err)
			}
			p.Replace(file, "a + b", "a - b")
			if err := os.Chtimes(file, before.ModTime(), before.ModTime()); err != nil {
				t.Fatal(err)
			}
			ci(p, 2)

			if test := header["weaken"]; test != "" {
				p.Replace(test, "5", "-1")
				p.Run("ci").Want(2, "failed on the new code, as the baseline wrote it").Lacks("FAIL tests:")
			}
			if rename := header["rename"]; rename != "" {
				p.Sh("git checkout -q .; sed -i " + rename)
				// Only where the test can be parsed does proctor see that it is the same one.
				if file := rename[strings.LastIndex(rename, " ")+1:]; lang.SyntaxOf(file).Parse != nil {
					p.Run("ci").Want(0, "with the same inputs and assertions")
				} else {
					p.Run("ci").Want(2, "ran on the baseline, and now did not run")
				}
			}
		})
	}
}

// The lock file changes while node_modules stays as it was, and npm believes otherwise.
func TestLockFileChangeStaysGreen(t *testing.T) {
	p, _ := open(t, "npm-node-test")
	p.Run("init", "--yes").Want(0)
	ci(p, 0)
	p.Sh("npm install --package-lock-only --no-audit --save-exact ms@2.1.3")
	p.Commit()
	ci(p, 0) // the project's own test compares what is installed with the lock file
}

// A new worktree has no virtual environment, and a pull may add a requirement.
func TestVirtualEnvironmentFollowsTheProject(t *testing.T) {
	p, _ := open(t, "python-unittest")
	p.Sh("python3 -m venv .venv; echo .venv >.gitignore")
	p.Run("init", "--yes").Want(0)
	p.Commit()
	p.Sh("git worktree add -q ../second")
	second := p.At("../second")
	ci(second, 0)
	second.Replace("setup.py", `"roman==4.2"`, `"roman==4.2", "six==1.17.0"`)
	second.Replace("calc.py", "import roman", "import roman, six")
	ci(second, 0)
}

// These runners exit with 0 when no test is left, so only their reports can tell.
func TestSuiteWithoutTestsIsRed(t *testing.T) {
	for name, edit := range map[string]string{
		"go":            "echo 'package calc' >calc/calc_test.go",
		"npm-node-test": "rm test/*.js",
		"ruby-rspec":    "rm spec/calc_spec.rb; echo >spec/spec_helper.rb; echo 'require \"simplecov\"; SimpleCov.start; require \"calc\"' >spec/a_spec.rb",
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := open(t, name)
			p.Run("init", "--yes").Want(0)
			p.Sh(edit)
			ci(p, 2)
		})
	}
}
