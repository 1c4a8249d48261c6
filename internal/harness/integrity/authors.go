package integrity

import (
	"slices"

	"proctor/internal/harness/baseline"
)

// Authors tell which tests of a handover are the person's. A test belongs to whoever wrote it.
type Authors struct {
	// Tests are the tests' files that differ from the baseline's, from that version to the one handed over.
	Tests []baseline.Change
	// The person's edits: before an earlier handover, this one and a later one.
	Earlier, Own, Later []baseline.Change
	// Changed are the files that have changed since this handover.
	Changed []string
}

func inFile(changes []baseline.Change, file string) []baseline.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c baseline.Change) bool { return c.Path != file })
}

// Protects reports whether this handover has the person's last word on a test.
func (a Authors) Protects(name string) bool {
	holders := HoldersOf(name, a.Tests)
	if len(holders) == 0 {
		return len(a.touched()) > 0 // a case from a data file, or a name that the source does not spell
	}
	return slices.ContainsFunc(holders, func(c baseline.Change) bool { return a.protectsIn(name, c) })
}

// ProtectsFile reports whether the person wrote in a file, and has not done so again.
func (a Authors) ProtectsFile(file string) bool {
	return len(inFile(a.Own, file)) > 0 && len(inFile(a.Later, file)) == 0
}

// touched lists the person's files that have changed since.
func (a Authors) touched() []string {
	return slices.DeleteFunc(slices.Clone(a.Changed), func(file string) bool { return !a.ProtectsFile(file) })
}

func (a Authors) protectsIn(name string, handed baseline.Change) bool {
	source := sourceOf(name, handed.Path, handed.After)
	isInBaseline := source(handed.Before).exists()
	own := inFile(a.Own, handed.Path)
	if len(own) == 0 {
		// The person's data or helpers may serve a test of the baseline.
		return isInBaseline && slices.ContainsFunc(a.touched(), func(file string) bool { return !HoldsTests(file) })
	}
	wrote := func(c baseline.Change) bool { return !source(c.Before).same(source(c.After)) }
	for _, later := range inFile(a.Later, handed.Path) {
		// The later handover speaks for a test that the person rewrote, or whose helpers they may have.
		// With no parser, an edit that only adds lines is taken to leave the test alone.
		isUnparsed := source(handed.After).node == nil
		if isUnparsed && !source(later.Before).same(source(handed.After)) && len(reverse(later).Added()) == 0 {
			continue
		}
		if wrote(later) || source(later.Before).same(source(handed.After)) && altersSurroundings(later) {
			return false
		}
	}
	return isInBaseline || wrote(own[0]) || slices.ContainsFunc(inFile(a.Earlier, handed.Path), wrote)
}

// FileOf returns the person's file that says what a test expects, or "".
func (a Authors) FileOf(name string) string {
	for _, c := range HoldersOf(name, a.Tests) {
		if a.ProtectsFile(c.Path) {
			return c.Path
		}
	}
	for _, c := range a.Own {
		if a.ProtectsFile(c.Path) && !HoldsTests(c.Path) && len(HoldersOf(name, a.Tests)) == 0 {
			return c.Path
		}
	}
	return ""
}

// NewlyFailing lists the tests that passed on the baseline, and failed as they were handed over.
func NewlyFailing(base, handed Roll) []string {
	var names []string
	for _, both := range pair(base.Tests, handed.Tests).pairs {
		if hasPassed(both[0]) && hasFailed(both[1]) {
			names = append(names, both[0].Name)
		}
	}
	return names
}
