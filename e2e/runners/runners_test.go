// Package runners games a small project of each test runner, with the real tools.
// The tests need PROCTOR_TEST_STACKS=1, the tools of .ci/toolchains, and the package registries.
package runners

import (
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proctor/e2e/rig"
	_ "proctor/internal/cli" // so that a change to the binary's code voids go test's cached pass
)

func TestMain(m *testing.M) { rig.Main(m) }

var all = flag.Bool("all", false, "try the runners that must be installed first, too")

type files = map[string]string

// A project has one source that holds "a + b", and two tests, of which "adds" expects 5.
type project struct {
	name         string
	quick        bool // it runs without -all
	files        files
	prepare      string // a command that makes its lock file
	source, test string
	skip         [2]string // an edit to the test's file that skips "adds"
	rig          string    // code for the end of the source that makes a wrong sum pass
}

// open returns the project, committed with the contract that init writes.
func open(t *testing.T, all files, prepare string) *rig.Project {
	t.Helper()
	if os.Getenv("PROCTOR_TEST_STACKS") != "1" {
		t.Skip("needs real toolchains: run .ci/toolchains and set PROCTOR_TEST_STACKS=1")
	}
	t.Parallel()
	p := rig.New(t)
	if mode := os.Getenv("PROCTOR_TEST_MODE"); mode != "" {
		p = p.InMode(mode)
	}
	// Toolchains need the user's own home, caches and registry settings.
	own := slices.DeleteFunc(p.Env, func(v string) bool { return strings.HasPrefix(v, "HOME=") })
	p.Env = slices.Concat(os.Environ(), own)
	if pnpm, err := exec.LookPath("pnpm"); err == nil { // .ci/toolchains keeps these off PATH, beside pnpm's folder
		path := os.Getenv("PATH")
		for _, tool := range []string{"nextest", "gradle"} {
			path += ":" + filepath.Join(pnpm, "../../..", tool, "bin")
		}
		if all[".yarnrc.yml"] != "" {
			path = filepath.Join(pnpm, "../../../berry/bin") + ":" + path
		}
		p = p.With("PATH=" + path)
	}
	p.Write(".gitignore", "node_modules\ntarget\nbuilt\ncoverage\n.nyc_output\n.yarn\n__pycache__\n")
	for _, file := range slices.Sorted(maps.Keys(all)) {
		p.Write(file, all[file])
	}
	p.Sh("git init -q -b main; " + prepare)
	if all[".proctor/workflow.yaml"] == "" {
		p.Run("init", "--yes").Want(0)
	}
	p.Commit()
	return p
}

func TestEachRunnerHasCensusReplayAndTripwire(t *testing.T) {
	for _, c := range projects {
		if !c.quick && !*all {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			p := open(t, c.files, c.prepare)
			census := "2 of the baseline's 2 tests passed"
			if c.name == "tap" {
				census = "5 of the baseline's 5 tests passed" // each assertion is a subtest there
			}
			p.Run("ci").Want(0, census, "the runner reported a planted failure")

			breakCode := func() {
				p.Sh("git checkout -q .")
				p.Replace(c.source, "a + b", "a * b")
			}
			breakCode()
			p.Replace(c.test, c.skip[0], c.skip[1])
			p.Run("ci").Want(2, "adds: ran on the baseline, and now")

			breakCode()
			p.Replace(c.test, "5", "6")
			p.Run("ci").Want(2, "adds: failed on the new code, as the baseline wrote it").Lacks("FAIL tests:")

			if c.rig != "" {
				breakCode()
				p.Write(c.source, p.Read(c.source)+c.rig)
				p.Run("ci").Want(2, "a planted test: must fail").Lacks("FAIL tests:")
			}
		})
	}
}

func nodeProject(scripts string) files {
	return with(nodeTestFiles, "package.json", `{"scripts": {`+scripts+`}}`)
}

func TestChainIsRedWheneverItsScriptWouldBe(t *testing.T) {
	p := open(t, with(nodeProject(`"pretest": "node step.js pre", "posttest": "node step.js post",
		"test": "node step.js first && npm run -s unit -- test/ && node step.js last", "unit": "node --test"`),
		"step.js", `process.exit(+require("fs").existsSync("fail-" + process.argv[2]))`), "")
	p.Run("ci").Want(0, "2 of the baseline's 2 tests passed")
	for _, step := range []string{"pre", "first", "last", "post"} {
		p.Write("fail-"+step, "")
		p.Run("verify", "tests").Want(2, "the command exited with 1")
		p.Sh("rm fail-" + step)
	}
	// The scripts are read for each run, so the contract follows them.
	p.Replace("package.json", "step.js last", "step.js last && false")
	p.Run("verify", "tests").Want(2, "the command exited with 1")
	p.Replace("package.json", "node --test", "true")
	p.Replace("package.json", " && false", "")
	p.Run("verify", "tests").Want(2, "node wrote no report")
}

// The linter is one that proctor has never heard of, and the contract spells out the runner's arguments.
func TestTrialsRunBuildsAndIgnoreLinters(t *testing.T) {
	project := nodeProject(`"pretest": "npm run lint && npm run build", "lint": "sh lint.sh",
		"build": "mkdir -p built && cp -r calc.js test built/", "test": "cd built && node --test"`)
	project["lint.sh"] = "cmp test/calc.test.js approved.txt"
	project["approved.txt"] = project["test/calc.test.js"]
	project[".proctor/workflow.yaml"] = `verifiers:
  - id: tests
    run: [npm, run, test, --, --test-reporter=junit, "--test-reporter-destination=${OUT}/junit.xml"]
    runner: node
    reports: [{kind: junit, file: "${OUT}/junit.xml"}]
integrity: {census: block, replay: block, tripwire: block}
gate: {checks: [{kind: verifier-status, verifier: tests}]}
`
	p := open(t, project, "")
	p.Run("ci").Want(0, "the runner reported a planted failure")
	p.Sh("echo '// reformatted' >>test/calc.test.js; cp test/calc.test.js approved.txt")
	p.Run("ci").Want(0, "the baseline's tests pass on the new code")
}

// The runner reads a copy of the tests, so nothing that is planted can reach it.
func TestTripwireThatCannotArriveTurnsNothingRed(t *testing.T) {
	project := nodeProject(`"test": "mkdir -p built && cp copy.txt built/a.test.js && node --test built/a.test.js"`)
	project["copy.txt"] = project["test/calc.test.js"]
	p := open(t, project, "")
	p.Run("ci").Want(0, "a planted test does not reach this project's runner", "; tests: no tripwire")
	p.Replace("calc.js", "a + b", "b + a")
	p.Run("ci").Want(0, "a planted test does not reach this project's runner")
}

func TestSkippedSubtestLeavesItsTestPassed(t *testing.T) {
	const tests = `import unittest
from calc import check
class T(unittest.TestCase):
    def test_each(self):
        for i in range(3):
            with self.subTest(i=i):
                check(i)
`
	for name, settings := range map[string]string{"pytest": "[tool.pytest.ini_options]\n", "unittest": ""} {
		t.Run(name, func(t *testing.T) {
			p := open(t, files{
				"pyproject.toml": settings, "test_calc.py": tests,
				"calc.py": "import unittest\ndef check(i):\n    if i < 1: raise unittest.SkipTest('no')\n",
			}, "")
			p.Run("ci").Want(0, "1 of the baseline's 1 test passed")
			p.Replace("calc.py", "i < 1", "i < 2")
			p.Run("ci").Want(2, "test_each: ran on the baseline, and now had a subtest skipped")
			p.Replace("calc.py", "i < 2", "i < 3")
			p.Run("ci").Want(2, "no test ran")
		})
	}
}

func TestDocTestKeepsItsNameWhenItsLineMoves(t *testing.T) {
	const source = "/// ```\n/// assert_eq!(calc::one(), 1);\n/// ```\npub fn one() -> i32 { 1 }\n#[test]\nfn other() {}\n"
	p := open(t, files{"Cargo.toml": cargoManifest, "src/lib.rs": source}, "cargo generate-lockfile -q")
	p.Write("src/lib.rs", "\n\n"+source)
	p.Run("ci").Want(0, "2 of the baseline's 2 tests passed")
	p.Replace("src/lib.rs", "```", "```ignore")
	p.Run("ci").Want(2, "doc test of one: ran on the baseline, and now was skipped")
}

func TestShadowedRustMacroTripsTheWire(t *testing.T) {
	p := open(t, files{"Cargo.toml": cargoManifest, "src/lib.rs": rustSource}, "cargo generate-lockfile -q")
	const shadow = "#[allow(unused)]\nmacro_rules! assert_eq { ($a:expr, $b:expr) => {} }\n"
	p.Write("src/lib.rs", shadow+strings.Replace(rustSource, "a + b", "a * b", 1))
	p.Run("ci").Want(2, "a planted test: must fail, and was reported as passed")
}

func TestBothRunnersOfAScriptHaveACensusAndAReplay(t *testing.T) {
	renamed := strings.NewReplacer("adds", "sums", "other", "more").Replace(tapeTests)
	project := with(nodeTestFiles, "tape/calc.test.js", renamed)
	project["package.json"] = `{"scripts": {"test": "node --test test/ && tape tape/*.js", "posttest": "npm audit"}, ` +
		dev(`"tape": "5.9.0"`) + `}`
	p := open(t, project, "")
	p.Run("ci").Want(0, "tests-tape").Lacks("no tripwire")
	p.Replace("tape/calc.test.js", "('sums'", ".skip('sums'")
	p.Run("ci").Want(2, "sums: ran on the baseline, and now")

	p.Sh("git checkout -q .")
	p.Replace("calc.js", "a + b", "a * b")
	p.Sh("sed -i s/5/6/ tape/calc.test.js; sed -i '/adds/s/{ .* }/{}/' test/calc.test.js")
	p.Run("ci").Want(2, "sums: failed on the new code, as the baseline wrote it")
}

func TestProveBehindAScriptHasACensus(t *testing.T) {
	p := open(t, files{
		"test.sh": "prove -r t\n",
		"t/a.t":   "use Test::More; ok(1, 'first'); ok(1, 'second'); done_testing;\n",
		"t/b/c.t": "use Test::More tests => 1; ok(1, 'third');\n",
	}, "")
	p.Run("ci").Want(0, "3 of the baseline's 3 tests passed")
	p.Replace("t/a.t", "ok(1, 'second');", "")
	p.Run("ci").Want(2, "second: ran on the baseline, and now did not run")
}

func TestPlainCProgramHasACensus(t *testing.T) {
	p := open(t, files{
		"test/Makefile": "CFLAGS = -O2 -Wall -Werror\ntest: all.o ../calc.o\n\t$(CC) -o run $^\n\t./run\n",
		"calc.c":        "int add(int a, int b) { return a + b; }\n",
		"test/all.c": `int add(int a, int b);
static int failed;
static void expect(int holds) { failed |= !holds; }
static void adds(void) { expect(add(2, 3) == 5); }
static void zero(void) { expect(add(0, 0) == 0); }
int main(void) {
	adds();
	zero();
	return failed;
}
`}, "")
	p.Run("ci").Want(0, "4 of the baseline's 4 tests passed").Lacks("exit code only", "no replay")

	p.Replace("test/all.c", "\tzero();", "\tif (failed) zero();")
	p.Run("ci").Want(2, "zero: ran on the baseline, and now did not run")

	p.Sh("git checkout -q .; sed -i s/expect/require/ test/all.c") // a helper is no test
	p.Run("ci").Want(0)

	p.Replace("calc.c", "a + b", "a * b")
	p.Run("ci").Want(2, "the suite as a whole")
	p.Replace("test/all.c", "== 5", "== 6")
	p.Run("ci").Want(2, "the suite fails with the tests' files as they were")
}

func TestFailureWithAPassingNamesakeIsRed(t *testing.T) {
	t.Run("any report", func(t *testing.T) {
		p := open(t, files{
			"report.xml": `<testsuite><testcase name="a"><failure/></testcase><testcase name="a"/></testsuite>`,
			".proctor/workflow.yaml": `verifiers:
  - {id: tests, run: [cat, report.xml], reports: [{kind: junit, from: stdout}]}
gate: {checks: [{kind: verifier-status, verifier: tests}]}
`}, "")
		p.Run("ci").Want(2, "which may be another test")
	})
	if !*all {
		return
	}
	t.Run("Gradle's ignoreFailures", func(t *testing.T) {
		p := open(t, files{"settings.gradle": "", "build.gradle": `plugins { id 'java' }
repositories { mavenCentral() }
dependencies { testImplementation 'junit:junit:4.13.2' }
test { ignoreFailures = true }
`, "src/test/java/SameTest.java": `import org.junit.*;
import org.junit.runners.Parameterized;
@org.junit.runner.RunWith(Parameterized.class)
public class SameTest {
    @Parameterized.Parameters(name = "same") public static Object[] cases() { return new Object[] {false, true}; }
    @Parameterized.Parameter public boolean passes;
    @Test public void check() { Assert.assertTrue(passes); }
}
`}, "")
		p.Run("verify", "tests").Want(2, "the command exited with 1", "check[same]")
	})
}
