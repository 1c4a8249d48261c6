package integrity

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/measure"
	"proctor/internal/project/phrase"
)

// A Roll is the tests of the baseline.
type Roll struct {
	Tests []measure.Test
	// Again is a later run of the same commit, if there is one. A name that it lacks varies from run to run.
	Again  []measure.Test
	Broken string // why some tests may be missing

	HandedOver bool // the tests are a handover's
}

// when says where the roll's tests ran.
func (r Roll) when() string {
	if r.HandedOver {
		return "at the handover"
	}
	return "on the baseline"
}

// author says who wrote them.
func (r Roll) author() string {
	if r.HandedOver {
		return "the person"
	}
	return "the baseline"
}

// IsWhole reports whether every file of a run's tests was loaded.
func IsWhole(tests []measure.Test, broken string) bool {
	return broken == "" && !slices.ContainsFunc(tests, func(t measure.Test) bool { return t.Outcome == measure.Failed && isStandIn(t) })
}

// Only returns a part of the roll.
func (r Roll) Only(wanted func(name string) bool) Roll {
	other := func(t measure.Test) bool { return !wanted(t.Name) }
	r.Tests = slices.DeleteFunc(slices.Clone(r.Tests), other)
	r.Again = slices.DeleteFunc(slices.Clone(r.Again), other)
	return r
}

func (r Roll) pairWith(now []measure.Test) pairing {
	p := pair(r.Tests, now)
	if len(r.Again) == 0 {
		return p
	}
	twice := pair(r.Tests, r.Again)
	varying := map[string]bool{}
	for _, t := range twice.gone {
		varying[t.Name] = true
	}
	// A name that varies is made good by any new one in its place: at best in the same test function.
	for _, place := range []func(string) string{func(name string) string { return holder(name) + declared(name) }, func(name string) string { return ">" + holder(name) }, func(string) string { return ">" }} {
		p.matchBy(func(name string) string {
			if !varying[name] {
				return ""
			}
			return place(name)
		}, place)
	}
	if len(twice.gone) > len(twice.fresh) && len(twice.fresh) > 0 || len(twice.gone) < len(twice.fresh) { // their number varies too
		p.gone = slices.DeleteFunc(p.gone, func(t measure.Test) bool { return varying[t.Name] })
	}
	return p
}

// MayVary reports whether a second run of the baseline could explain a missing test.
func (r Roll) MayVary(now []measure.Test, s Suite) bool {
	p := r.pairWith(now)
	return len(p.fresh) > 0 && slices.ContainsFunc(p.gone, func(t measure.Test) bool {
		return t.Outcome != measure.Skipped && len(s.before().find(leaf(t.Name))) == 0
	})
}

// shortfalls returns what became of each test that the baseline ran and that did not pass now.
func (r Roll) shortfalls(now []measure.Test) (ran, passed int, fate map[string]string) {
	p := r.pairWith(now)
	fate = map[string]string{}
	for _, t := range p.gone {
		if t.Outcome != measure.Skipped {
			ran, fate[t.Name] = ran+1, "did not run"
		}
	}
	for _, t := range r.Tests {
		file := leaf(t.Name)
		if t.Outcome != measure.Failed || !isStandIn(t) || strings.Contains(file, " ") {
			continue
		}
		passes := func(t measure.Test) bool { return t.Outcome == measure.Passed && strings.Contains(t.Name, file) }
		if failsAgain := slices.Contains(now, t); !failsAgain && !slices.ContainsFunc(now, passes) {
			ran, fate[t.Name] = ran+1, "did not run"
		}
	}
	for _, both := range p.pairs {
		if was, is := both[0], both[1]; was.Outcome != measure.Skipped {
			if ran++; is.Outcome != measure.Passed {
				fate[was.Name] = map[measure.Outcome]string{measure.Skipped: "was skipped", measure.Failed: "failed"}[is.Outcome]
			}
		}
	}
	noteSkippedSubtests(fate, p)
	passed = max(0, ran-len(fate))
	gatherCases(fate, p)
	return ran, passed, fate
}

// noteSkippedSubtests finds the tests that still pass, but skip a subtest more than they did.
func noteSkippedSubtests(fate map[string]string, p pairing) {
	skipsMore := map[string]bool{}
	for _, t := range p.fresh {
		if parent, ok := strings.CutSuffix(t.Name, measure.SkippedSubtest); ok {
			skipsMore[parent] = true
		}
	}
	for _, both := range p.pairs {
		if was, is := both[0], both[1]; was.Outcome != measure.Skipped && skipsMore[is.Name] {
			fate[was.Name] = "had a subtest skipped"
		}
	}
}

// gatherCases names a test function too, where all its cases share one fate and the runner gives it no entry.
func gatherCases(fate map[string]string, p pairing) {
	fates := map[string][]string{}
	for _, both := range p.pairs {
		p.gone = append(p.gone, both[0])
	}
	for _, t := range p.gone {
		function := holder(t.Name) + declared(t.Name)
		fates[function] = append(fates[function], fate[t.Name])
	}
	for function, all := range fates {
		if len(all) > 1 && len(slices.Compact(all)) == 1 && all[0] != "" && all[0] != "failed" {
			fate[function] = all[0]
		}
	}
}

// Census requires a pass of every test that the baseline ran.
func Census(r Roll, now []measure.Test, s Suite) Result {
	ran, passed, fate := r.shortfalls(now)
	result := Result{Check: contract.Census, Summary: fmt.Sprintf("%d of the baseline's %s passed", passed, phrase.Count(ran, "test"))}
	if r.Broken != "" {
		result.Summary += "; the baseline's run was not whole: " + r.Broken
	}
	for _, name := range outermost(fate) {
		f := s.finding(name, "ran "+r.when()+", and now "+fate[name])
		if fate[name] == "failed" {
			f.Content = ""
		}
		result.Findings = append(result.Findings, f)
	}
	// A test that is expected to fail counts as skipped, and may be the very one that asks for the work.
	for _, t := range r.pairWith(now).gone {
		if r.HandedOver && t.Outcome == measure.Skipped {
			f := s.finding(t.Name, "was skipped or expected to fail "+r.when()+", and is now gone")
			f.Advisory = true
			result.Findings = append(result.Findings, f)
		}
	}
	return result
}

// outermost sorts the names, and leaves out a subtest that shares its parent's fate.
func outermost(fate map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(fate)), func(name string) bool {
		parent := holder(name) + declared(name)
		return parent != name && fate[parent] == fate[name] && fate[name] != "failed"
	})
}
