package integrity

import (
	"strings"
	"testing"

	"proctor/internal/gate/integrity/refactor"
	"proctor/internal/harness/baseline"
	"proctor/internal/harness/measure"
)

func editedFile(file, before, after string) baseline.Change {
	version := func(text string) *baseline.Version {
		return &baseline.Version{Sum: text, Read: func() []byte { return []byte(text) }}
	}
	return baseline.Change{Path: file, Before: version(before), After: version(after)}
}

func TestAReplayExcusesOnlyWhatARefactoringExplains(t *testing.T) {
	const code = "export const tax = (n) => n / 5"
	oldTests := `import * as c from './a.js'
		test('one', () => expect(c.tax(5)).toBe(1))
		test('two', () => expect(2).toBe(2))`
	newTests := strings.Replace(oldTests, "tax", "duty", 1)
	compared := refactor.Compare([]refactor.Change{
		{Path: "a.js", Before: new(code), After: new(strings.Replace(code, "tax", "duty", 1))},
		{Path: "a.test.js", Before: &oldTests, After: &newTests, IsTest: true},
	})
	run := func(one, two measure.Outcome) []measure.Test {
		return []measure.Test{{Name: "a.test.js > one", Outcome: one}, {Name: "a.test.js > two", Outcome: two}}
	}
	const pass, fail = measure.Passed, measure.Failed
	green, said := run(pass, pass), []string{"undefined: tax"}
	for _, c := range []struct {
		name     string
		baseline []measure.Test
		replayed Replayed
		advisory bool
		message  string
	}{
		{"no build", green, Replayed{Broken: "no build", Ended: true, Compiled: true, BuildErrors: said}, true, "undefined: tax"},
		{"a call fails", green, Replayed{Tests: run(fail, pass), Ended: true}, true, "tax is now duty"},
		{"it stops there", green, Replayed{Tests: run(fail, pass)[:1], Ended: true}, true, "tax is now duty"},
		{"it stops for no reason", green, Replayed{Tests: green[:1], Ended: true}, false, "did not run"},
		{"a test fails that has no such call", green, Replayed{Tests: run(pass, fail), Ended: true}, false, "failed"},
		{"a test builds and fails", green, Replayed{Tests: run(fail, pass), Ended: true, Compiled: true}, false, "failed"},
		{"a test is skipped", green, Replayed{Tests: run(measure.Skipped, pass), Ended: true}, false, "skipped"},
		{"a crash", green, Replayed{Broken: "a panic", Ended: true, Compiled: true}, false, "a panic"},
		{"a timeout", green, Replayed{Broken: "too long"}, false, "too long"},
		{"a red baseline", run(fail, pass), Replayed{Tests: run(fail, pass), Ended: true}, false, "on the baseline too"},
		{"a red baseline, and no build", run(pass, fail), Replayed{Broken: "no build", Ended: true}, false, "on the baseline"},
	} {
		suite := NewSuite([]baseline.Change{editedFile("a.test.js", oldTests, newTests)})
		found := Replay(Roll{Tests: c.baseline}, c.replayed, green, suite, func() *refactor.Comparison { return compared }).Findings
		if len(found) != 1 || found[0].Advisory != c.advisory || !strings.Contains(found[0].Message, c.message) {
			t.Errorf("%s: %+v", c.name, found)
		}
	}
}

func TestARenamedTestIsExcusedIfAllOfItStillPasses(t *testing.T) {
	const before = "package a\nfunc TestOld(t *testing.T) { t.Run(`a b`, f); t.Run(`c`, g) }"
	passing := func(names ...string) (tests []measure.Test) {
		for _, name := range names {
			tests = append(tests, measure.Test{Name: "a > " + name, Outcome: measure.Passed})
		}
		return tests
	}
	old := passing("TestOld", "TestOld/a_b", "TestOld/c")
	red := append([]measure.Test{{Name: "a > TestOld", Outcome: measure.Failed}}, old[1:]...)
	all := passing("TestNew", "TestNew/a_b", "TestNew/c")
	for _, c := range []struct {
		name          string
		edits         []string
		baseline, now []measure.Test
		advisory      bool
	}{
		{"renamed", []string{"Old", "New"}, old, all, true},
		{"a subtest renamed", []string{"a b", "d e"}, old, passing("TestOld", "TestOld/d_e", "TestOld/c"), true},
		{"a case lost", []string{"Old", "New"}, old, passing("TestNew", "TestNew/a_b", "TestNew/other"), false},
		{"edited", []string{"Old", "New", "g)", "h)"}, old, all, false},
		{"it failed", []string{"Old", "New"}, red, all, false},
		{"it does not run", []string{"Old", "New"}, old, passing("TestOther"), false},
	} {
		after := strings.NewReplacer(c.edits...).Replace(before)
		compared := refactor.Compare([]refactor.Change{{Path: "a_test.go", Before: new(before), After: &after, IsTest: true}})
		roll := Roll{Tests: c.baseline}
		census := Census(roll, c.now, NewSuite([]baseline.Change{editedFile("a_test.go", before, after)}))
		found := ExcuseRenamed(census, roll, c.now, compared).Findings
		if len(found) != 1 || found[0].Advisory != c.advisory {
			t.Errorf("%s: %+v", c.name, found)
		}
	}
}

func TestATestThatAssertsNothing(t *testing.T) {
	for _, c := range []struct {
		file, text string
		want       bool
	}{
		{"a_test.go", "package a\nfunc TestX(t *testing.T) { f(`must fail`) // assert\n}", true},
		{"a_test.go", "package a\nfunc TestX(t *testing.T) { t.Run(`a`, func(t *testing.T) { t.Log(1) }) }", true},
		{"a_test.go", "package a\nfunc TestX(t *testing.T) { same(t, 1, 2) }\nfunc same(t *testing.T, a, b int) {}", true},
		{"a_test.go", "package a\nfunc TestX(t *testing.T) { same(t, 1, 2) }", false},
		{"a_test.go", "package a\nfunc TestX(t *testing.T) {\nif f(1) {\nt.Fail()\n}\n}", false},
		{"a.test.js", "it('TestX', () => { const expected = run() })", true},
		{"a.test.js", "it('TestX',\n() => expect(run()).toBe(1))", false},
		{"a.test.js", "it('TestX', done => run(done))", false},
		{"lib.rs", "#[test] fn TestX() { run(); }", true},
		{"lib.rs", "#[test] #[should_panic] fn TestX() { run(); }", false},
		{"a_test.go", "func TestX( {", false},
	} {
		sources := testSources{NewSuite([]baseline.Change{editedFile(c.file, "", c.text)}), map[int]*testSource{}}
		if got := sources.assertsNothing("a > TestX"); got != c.want {
			t.Errorf("%s: %t", c.text, got)
		}
	}
}
