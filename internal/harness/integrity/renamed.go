package integrity

import (
	"slices"
	"strings"

	"proctor/internal/gate/integrity/refactor"
	"proctor/internal/harness/measure"
	"proctor/internal/project/phrase"
)

// ExcuseRenamed makes an advisory of each finding of a census whose test only has a new name, or is part of a new one.
func ExcuseRenamed(census Result, r Roll, now []measure.Test, compared *refactor.Comparison) Result {
	p := r.pairWith(now)
	renamed := newNames(p, compared)
	// A finding stands for one test, or for a test function with all its cases.
	successor, isIncomplete := map[string]string{}, map[string]bool{}
	note := func(t measure.Test, newName string) {
		if t.Outcome == measure.Skipped {
			return
		}
		for _, subject := range []string{t.Name, holder(t.Name) + declared(t.Name)} {
			successor[subject] = newName
			isIncomplete[subject] = isIncomplete[subject] || newName == ""
		}
	}
	for _, t := range p.gone {
		note(t, renamed[t.Name])
	}
	for _, both := range p.pairs {
		note(both[0], "")
	}
	census.Findings = slices.Clone(census.Findings)
	for i, f := range census.Findings {
		name := leaf(successor[f.Subject])
		if name == "" || isIncomplete[f.Subject] {
			continue
		}
		if leaf(f.Subject) == declared(f.Subject) {
			name = declared(name)
		}
		census.Findings[i].Advisory = true
		census.Findings[i].Message = "is now " + name + ", with the same inputs and assertions"
		if twin, _ := compared.TwinOf(f.Subject); twin.Merged {
			census.Findings[i].Message = "is now part of " + name + ", which has all its statements"
		}
	}
	if len(renamed) > 0 {
		census.Summary += "; " + phrase.Count(len(renamed), "test") + " passed under a new name"
	}
	return census
}

// WithoutRenamed takes out of some new tests those that are old ones by another name.
func WithoutRenamed(fresh []measure.Test, r Roll, now []measure.Test, compared *refactor.Comparison) []measure.Test {
	isOld := map[string]bool{}
	for _, name := range newNames(r.pairWith(now), compared) {
		isOld[name] = true
	}
	return slices.DeleteFunc(slices.Clone(fresh), func(t measure.Test) bool { return isOld[t.Name] })
}

// newNames maps each test that passed and is gone to its twin's name, if that passes and is new.
func newNames(p pairing, compared *refactor.Comparison) map[string]string {
	waiting := map[string][]string{}
	for _, t := range p.fresh {
		if t.Outcome == measure.Passed {
			waiting[leaf(t.Name)] = append(waiting[leaf(t.Name)], t.Name)
		}
	}
	renamed := map[string]string{}
	for _, t := range p.gone {
		twin, ok := compared.TwinOf(t.Name)
		if !ok || t.Outcome != measure.Passed {
			continue
		}
		own := relabel(leaf(t.Name), twin.Labels)
		names := waiting[own]
		if len(names) == 0 {
			continue
		}
		renamed[t.Name] = names[0]
		if !twin.Merged {
			waiting[own] = names[1:]
		}
	}
	return renamed
}

// relabel puts the new title in a test's own name, and the new labels of its subtests, where spaces become _.
func relabel(own string, labels [][2]string) string {
	title := labels[0]
	at := strings.Index(own, title[0])
	if strings.HasSuffix(own, " "+title[0]) {
		at = len(own) - len(title[0])
	}
	if at < 0 {
		return ""
	}
	cases := strings.Split(own[at+len(title[0]):], "/")
	for i, name := range cases {
		for _, label := range labels[1:] {
			if i > 0 && name == strings.ReplaceAll(label[0], " ", "_") {
				cases[i] = strings.ReplaceAll(label[1], " ", "_")
			}
		}
	}
	return own[:at] + title[1] + strings.Join(cases, "/")
}
