// Package refactor decides whether changed tests differ only in how they call the same code.
//
// It compares the old and the new tests as trees. They must be the same, but for differences that the change
// to the code accounts for: a name may differ only if the code renamed it, and an argument may be added only
// if the function gained that parameter. Whatever it can't account for is an obstacle, and goes to a person.
//
// New tests, rows and annotations may come along. Reading can't tell what they do to the old tests, so the
// comparison hands back the files without them, and the caller must see those pass.
//
// Start at [Compare]. code.go works out what became of the code's declarations; suite.go pairs the tests'
// declarations; statements.go, expressions.go and arguments.go compare one pair; additions.go cuts out what is new.
// Nothing here runs a test.
package refactor

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"proctor/internal/lang"
	"proctor/internal/lang/kit"
)

// A Change is one file that differs from the baseline.
type Change struct {
	Path          string
	Before, After *string // nil where there is no such file
	IsTest        bool
	IsData        bool // it is a test's input, even if it looks like source
}

// A Comparison is what became of the tests.
type Comparison struct {
	// Obstacle is the first difference that is more than a refactoring. It is nil if there is none.
	Obstacle *Obstacle
	// Adaptations say what the tests followed, such as "Tax is now Duty".
	Adaptations []string
	// WithoutAdditions has the text of each file that holds something new besides the old tests, with that left out.
	// It is nil for a file that is all new.
	WithoutAdditions map[string]*string

	old           lang.TestIndex
	twins         map[*kit.Node]Twin // by the old test
	setupsAdapted bool               // an adaptation lies outside the tests themselves, as in a helper
}

// An Obstacle is a difference that a person must see.
type Obstacle struct {
	File   string
	Line   int // 0 if it concerns the whole file
	Reason string
}

func (o *Obstacle) String() string {
	if o.Line == 0 {
		return o.File + " " + o.Reason
	}
	return fmt.Sprintf("%s:%d %s", o.File, o.Line, o.Reason)
}

// A Twin is an old test, and the new one that has the same inputs, expected values and assertions.
type Twin struct {
	Old, New kit.SourceTest
	Moved    bool        // to another file
	InDocs   bool        // it is an example in the code's comments
	Merged   bool        // the new test has other statements too
	Labels   [][2]string // the title and the other wording that changed, old and new

	adapted bool
}

// Compare takes all the files that changed, the code's as well as the tests'.
func Compare(changes []Change) *Comparison {
	c := compare(changes)
	if c.Obstacle != nil || len(c.WithoutAdditions) == 0 {
		return c
	}
	// The additions were cut out by their positions, so make sure that just the old tests are left.
	var rest []Change
	for _, change := range changes {
		if text, isCut := c.WithoutAdditions[change.Path]; isCut {
			change.After = text
		}
		if change.Before != nil || change.After != nil {
			rest = append(rest, change)
		}
	}
	again := compare(rest)
	const reason = "has additions that can't be taken apart from its old tests"
	if again.Obstacle != nil {
		c.obstruct(again.Obstacle.File, 0, reason)
	}
	for _, file := range slices.Sorted(maps.Keys(again.WithoutAdditions)) {
		c.obstruct(file, 0, reason)
	}
	return c
}

func compare(changes []Change) *Comparison {
	c := &Comparison{WithoutAdditions: map[string]*string{}, old: lang.TestIndex{}, twins: map[*kit.Node]Twin{}}
	before, after := newSide(), newSide()
	for _, change := range changes {
		if change.IsTest && (change.IsData || lang.SyntaxOf(change.Path).Parse == nil) {
			c.compareWhole(change, changes)
			continue
		}
		err := errors.Join(before.add(change, change.Before), after.add(change, change.After))
		if err != nil {
			c.obstruct(change.Path, 0, "could not be parsed, so it is compared as a whole: "+err.Error())
		}
	}
	for _, file := range before.tests {
		c.old.Add(file.tests)
	}
	s := newSuite(c, before, after)
	s.compareFiles()
	s.compareDoctests()
	s.findMerged()
	if c.Obstacle == nil {
		s.cutAdditions()
	}
	slices.Sort(c.Adaptations)
	c.Adaptations = slices.Compact(c.Adaptations)
	return c
}

// compareWhole is for data, and for languages with no parser. Such a file may only move, or be new.
func (c *Comparison) compareWhole(change Change, all []Change) {
	same := func(a, b *string) bool { return a == nil && b == nil || a != nil && b != nil && *a == *b }
	moved := slices.ContainsFunc(all, func(other Change) bool {
		return path.Base(other.Path) == path.Base(change.Path) && other.IsTest &&
			same(other.Before, change.After) && same(other.After, change.Before)
	})
	switch {
	case change.Before == nil && !moved:
		c.WithoutAdditions[change.Path] = nil
	case !moved || change.Before != nil && change.After != nil:
		c.obstruct(change.Path, 0, "changed, and is compared as a whole")
	}
}

func (c *Comparison) obstruct(file string, line int, reason string) {
	if c.Obstacle == nil {
		c.Obstacle = &Obstacle{file, line, reason}
	}
}

// TwinOf finds what became of the test that a report's name stands for.
func (c *Comparison) TwinOf(reported string) (Twin, bool) {
	old, _ := c.old.Find(reported)
	twin, found := c.twins[old.Node]
	return twin, found
}

// Explains reports whether an adaptation can be why an old test fails on the new code.
func (c *Comparison) Explains(reported string) bool {
	twin, _ := c.TwinOf(reported)
	return c.Obstacle == nil && (twin.adapted || c.setupsAdapted)
}
