package guard

import (
	"slices"
	"strings"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/integrity"
	"proctor/internal/lang"
	"proctor/internal/project/phrase"
)

// snapshots lets recordings be added and moved. One that is rewritten or dropped is a finding.
func snapshots(changes []baseline.Change) (findings []integrity.Finding) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c baseline.Change) bool {
		return !integrity.IsSnapshot(c.Path) || integrity.IsForeign(c.Path)
	})
	kept := map[string]int{}
	for _, c := range changes {
		for _, recording := range recordings(c.After.Text()) {
			kept[recording]++
		}
	}
	for _, c := range changes {
		lost := 0
		for _, recording := range recordings(c.Before.Text()) {
			kept[recording]--
			if kept[recording] < 0 {
				lost++
			}
		}
		if lost > 0 {
			findings = append(findings, integrity.Finding{
				Subject: c.Path, File: c.Path, Related: []string{c.Path}, Content: baseline.Identity(c),
				Message: phrase.Count(lost, "snapshot") + " of the baseline's changed or went",
			})
		}
	}
	return findings
}

// recordings splits a file that holds several, and takes any other whole.
func recordings(text string) (all []string) {
	for _, language := range lang.All {
		opening := language.Guard.SnapshotOpening
		if opening == "" {
			continue
		}
		for _, piece := range strings.Split("\n"+text, "\n"+opening)[1:] {
			all = append(all, strings.TrimSpace(piece))
		}
		if len(all) > 0 {
			return all
		}
	}
	if text == "" {
		return nil
	}
	return []string{text}
}
