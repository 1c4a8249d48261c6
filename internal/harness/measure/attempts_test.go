package measure

import (
	"fmt"
	"strings"
	"testing"
)

func TestRetries(t *testing.T) {
	const (
		pass = `<testcase classname="c" name="t"/>`
		fail = `<testcase classname="c" name="t"><failure/></testcase>`
		skip = `<testcase classname="c" name="t"><skipped/></testcase>`

		surefireSchema = `xsi:noNamespaceSchemaLocation=` +
			`"https://maven.apache.org/surefire/maven-failsafe-plugin/xsd/failsafe-test-report.xsd"`
	)
	suite := func(name string, cases ...string) string {
		return `<testsuite name="` + name + `">` + strings.Join(cases, "") + "</testsuite>"
	}
	const byGotestsum = `<properties><property name="go.version" value="go1.25"/></properties>`
	with := func(testCase, attribute string) string { return strings.Replace(testCase, " ", " "+attribute+" ", 1) }
	goRun := func(actions ...string) string {
		text := `{"Action":"start","Package":"p"}` + "\n"
		for _, action := range actions {
			text += `{"Action":"` + action + `","Package":"p","Test":"T"}` + "\n"
		}
		return text + `{"Action":"` + actions[0] + `","Package":"p"}` + "\n"
	}
	var many strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&many, `<testcase name="other%d"/>`, i)
	}
	for _, c := range []struct {
		name, kind, text      string
		commandFailed         bool
		passed, failed, flaky float64
		listed                int
	}{
		{"a retry that passes", "junit", suite("s", byGotestsum, fail, fail, pass), false, 1, 0, 1, 1},
		{"a retry or a namesake", "junit", suite("s", fail, pass), false, 1, 1, 0, 1},
		{"a retry at the very end", "junit", suite("s", byGotestsum, fail, many.String(), pass), false,
			40_001, 0, 1, 40_001},
		{"retries that all fail", "junit", suite("s", fail, fail), true, 0, 2, 0, 1},
		{"the runner does not call it a pass", "junit", suite("s", fail, pass), true, 1, 1, 0, 1},
		{"a failure after a pass", "junit", suite("s", pass, fail), false, 1, 1, 0, 2},
		{"a skip after a failure", "junit", suite("s", fail, skip), false, 0, 1, 0, 2},
		{"two suites of one name", "junit", suite("s", fail) + suite("s", pass), false, 1, 1, 0, 2},
		{"two lines", "junit", suite("s", with(fail, `line="1"`), with(pass, `line="2"`)), false, 1, 1, 0, 2},
		{"two files", "junit", suite("s", with(fail, `file="a"`), with(pass, `file="b"`)), false, 1, 1, 0, 2},
		{"Mocha's namesakes", "junit", suite("Mocha Tests", fail, pass), false, 1, 1, 0, 2},
		{"Vitest's namesakes", "junit", `<testsuites name="vitest tests">` + suite("s", fail, pass) + "</testsuites>",
			false, 1, 1, 0, 2},
		{"node:test's namesakes", "junit", strings.ReplaceAll(suite("s", fail, pass), `"c"`, `"test"`), false, 1, 1,
			0, 2},
		{"Surefire's namesakes", "junit", with(suite("s", fail, pass), surefireSchema), false, 1, 1, 0, 2},
		{"pytest's reruns", "junit", suite("pytest", pass, pass, pass), false, 1, 0, 1, 1},
		{"pytest's reruns that fail", "junit", suite("pytest", pass, fail), true, 0, 1, 0, 1},
		{"gotestsum's rerun", "go-test", goRun("fail") + goRun("pass"), false, 1, 0, 1, 1},
		{"go test -count=2", "go-test", goRun("fail", "pass"), false, 1, 1, 0, 2},
		{"jest.retryTimes", "jest", `{"testResults": [{"assertionResults": [{"status": "passed", "invocations": 2}]}]}`,
			false, 1, 0, 1, 1},
	} {
		listed := 0
		result, err := read(c.kind, Options{CommandFailed: c.commandFailed, OnTest: func(Test) { listed++ }}, c.text)
		m := result.Metrics
		if err != nil || m["tests.passed"] != c.passed || m["tests.failed"] != c.failed || m["tests.flaky"] != c.flaky {
			t.Errorf("%s: got %v, %v", c.name, m, err)
		}
		if listed != c.listed {
			t.Errorf("%s: %d tests were listed, want %d", c.name, listed, c.listed)
		}
	}
}

func TestOnlyAStrictExitCodeTellsARetryFromANamesake(t *testing.T) {
	const fail = `<testcase name="t"><failure/></testcase>`
	const report = `<testsuite>` + fail + fail + `<testcase name="t"/><testcase name="u"><failure/></testcase></testsuite>`
	result, err := read("junit", Options{}, report)
	if err != nil || result.Metrics["tests.failed"] != 3 || result.PerhapsRetried != 2 {
		t.Errorf("with any exit code: %+v, %v", result, err)
	}
	result, err = read("junit", Options{StrictExit: true}, report)
	if err != nil || result.Metrics["tests.failed"] != 1 || result.Metrics["tests.flaky"] != 1 || result.PerhapsRetried != 0 {
		t.Errorf("with a strict one: %+v, %v", result, err)
	}
}
