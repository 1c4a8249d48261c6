package integrity

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/measure"
	"proctor/internal/lang"
	"proctor/internal/lang/kit"
	"proctor/internal/ledger"
	"proctor/internal/project/phrase"
)

// NewTests returns those that pass now, and that a change to the tests added.
func NewTests(r Roll, now []measure.Test, s Suite) []measure.Test {
	p := r.pairWith(now)
	old := map[string]bool{}
	for _, both := range p.pairs {
		old[holder(both[1].Name)+declared(both[1].Name)] = true
	}
	ranBefore := map[string]bool{}
	for _, t := range r.Tests {
		ranBefore[declared(t.Name)] = true
	}
	return slices.DeleteFunc(p.fresh, func(t measure.Test) bool {
		// More cases of an old test prove what it did.
		return len(s.Changes) == 0 || t.Outcome != measure.Passed || old[holder(t.Name)+declared(t.Name)] ||
			r.Broken != "" && !s.adds(t.Name) ||
			!ranBefore[declared(t.Name)] && s.declares(t.Name)
	})
}

// adds tells a new test from one that the baseline had and could not run.
func (s Suite) adds(name string) bool {
	return len(s.ownFiles(name)) > 0 && !s.declares(name)
}

// RedGreen flags the new tests that pass on the baseline's code too, or that assert nothing.
func RedGreen(fresh, onOldCode []measure.Test, s Suite) Result {
	passed := map[string]bool{}
	for _, t := range onOldCode {
		passed[t.Name] = t.Outcome == measure.Passed
	}
	wentRed := map[string]bool{} // by test function
	for _, t := range fresh {
		name := holder(t.Name) + declared(t.Name)
		wentRed[name] = wentRed[name] || !passed[t.Name]
	}
	result := Result{Check: contract.RedGreen}
	sources := testSources{suite: s, files: map[int]*testSource{}}
	for _, name := range slices.Sorted(maps.Keys(wentRed)) {
		f := s.finding(name, "is new, and passes on the baseline's code too")
		f.Content = ledger.Sum([]byte(name))
		if sources.assertsNothing(name) {
			f.Message = "is new, and asserts nothing"
		} else if wentRed[name] {
			continue
		}
		result.Findings = append(result.Findings, f)
	}
	result.Summary = fmt.Sprintf("%d of %s could not pass on the baseline's code",
		len(wentRed)-len(result.Findings), phrase.Count(len(wentRed), "new test"))
	return result
}

// testSources parses each changed file of tests once, when a test in it is asked about.
type testSources struct {
	suite Suite
	files map[int]*testSource // by position among the changes
}

// A testSource is empty if its file can't be parsed.
type testSource struct {
	syntax  kit.Syntax
	tests   lang.TestIndex
	helpers map[string]*kit.Node
}

func readTestSource(file, text string) *testSource {
	source := &testSource{lang.SyntaxOf(file), lang.TestIndex{}, map[string]*kit.Node{}}
	root, err := lang.Parse(file, text)
	if err != nil {
		return source
	}
	source.tests.Add(source.syntax.Tests(root))
	for n := range root.All() {
		if n.Kind == kit.Function && n.Text != "" {
			source.helpers[n.Text] = n
		}
	}
	return source
}

// assertsNothing reports whether a new test has no way to fail but by a crash. It is false where that can't be told.
func (s testSources) assertsNothing(name string) bool {
	for _, at := range s.suite.ownFiles(name) {
		if c := s.suite.Changes[at]; s.files[at] == nil {
			s.files[at] = readTestSource(c.Path, c.After.Text())
		}
		if test, ok := s.files[at].tests.Find(name); ok {
			return test.Body != nil && !s.files[at].mayAssert(test)
		}
	}
	return false
}

// mayAssert follows the helpers in the test's own file. Of those elsewhere it knows only the names and arguments.
func (s *testSource) mayAssert(test kit.SourceTest) bool {
	followed := map[*kit.Node]bool{}
	// A runner's handle, such as Go's t or Mocha's done, is a way to fail for whatever is given it.
	isHandle := func(n *kit.Node) bool {
		return n.Kind == kit.Name && slices.Contains([]string{"t", "f", "done"}, n.Text)
	}
	var asserts func(n *kit.Node) bool
	asserts = func(n *kit.Node) bool {
		if s.syntax.Asserts(n) {
			return true
		}
		if n.Kind != kit.Call {
			return false
		}
		callee := n.Children[0]
		if helper := s.helpers[callee.Text]; helper != nil {
			isNew := !followed[helper]
			followed[helper] = true
			return isNew && helper.Has(asserts)
		}
		return callee.Text == "done" || slices.ContainsFunc(n.Children[1:], isHandle) || soundsLikeACheck(n.Dotted())
	}
	return test.Node.Has(asserts)
}

func soundsLikeACheck(callee string) bool {
	words := strings.Fields("assert expect require. should must verify check fail raises throws !")
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(callee), word) })
}
