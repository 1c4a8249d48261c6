// Package guard finds changes to what decides how tests, linters and coverage
// run. Of a file that serves other ends too, only the parts that matter count.
//
// Each language says which files and parts those are, in its [kit.Guard]. This package adds the
// scripts that the verifiers reach, and compares the two versions.
package guard

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/tree"
	"proctor/internal/lang"
	"proctor/internal/lang/kit"
	"proctor/internal/lang/settings"
	"proctor/internal/ledger"
	"proctor/internal/project/phrase"
)

// pipelineFiles are globs for the end of a path.
const pipelineFiles = `.github/{workflows,actions}/** .gitlab-ci.yml .gitlab/ci/** .circleci/** .buildkite/** .ci/**
	Jenkinsfile azure-pipelines.yml .travis.yml bitbucket-pipelines.yml .pre-commit-config.yaml .husky/*
	{,.}lefthook.yml {,.}codecov.yml CODEOWNERS`

func isPipeline(file string) bool {
	return slices.ContainsFunc(strings.Fields(pipelineFiles), func(glob string) bool {
		return doublestar.MatchUnvalidated("**/"+glob, file)
	})
}

// A Guard looks at the changes to one project.
type Guard struct {
	Contract   *contract.Contract
	Difference *baseline.Difference
	Ignored    []string // files that tools would read, although they are no part of the tree
}

// A comparison is one use of a Guard.
type comparison struct {
	Guard
	before, after side
	chain         *chain
}

// Check returns a finding for each file whose guarded parts differ from the baseline's.
func (g Guard) Check() integrity.Result {
	changes := slices.Clone(g.Difference.Changes)
	for _, file := range g.Ignored {
		if kind := lang.GuardedFile(file); kind != nil && (kind.IsHook || kind.Read == nil) {
			changes = append(changes, baseline.Change{Path: file, After: g.Difference.Present(file, 0)})
		}
	}
	changes = slices.DeleteFunc(changes, func(c baseline.Change) bool {
		return tree.Matches(g.Contract.Integrity.Exempt, c.Path)
	})
	result := integrity.Result{Check: contract.GuardedFiles, Summary: "no guarded file changed"}
	if len(changes) == 0 {
		return result
	}
	x := comparison{Guard: g}
	x.before, x.after = sidesOf(g.Difference)
	x.chain = follow(g.Contract, changes, x.before, x.after)
	findings := slices.Concat(snapshots(changes), x.packages(changes))
	for _, c := range changes {
		if f, found := x.compare(c); found {
			findings = append(findings, f)
		} else if isPipeline(c.Path) {
			findings = append(findings,
				integrity.Finding{Subject: c.Path, Message: "a CI file was " + c.How(), File: c.Path, Advisory: true})
		}
	}
	slices.SortStableFunc(findings, func(a, b integrity.Finding) int { return strings.Compare(a.Subject, b.Subject) })
	if len(findings) > 0 {
		result.Summary, result.Findings = phrase.Count(len(findings), "file")+" changed", findings
	}
	return result
}

// readerOf returns nil for a file that is not guarded. A hook counts even if its whole folder is new.
func (x comparison) readerOf(file string) (read kit.Reader, isHook bool) {
	reached := x.chain.files[file]
	switch kind := lang.GuardedFile(file); {
	case kind == nil:
		return reached, true
	case kind.Read == nil:
		return settings.Whole, kind.IsHook || reached != nil
	default:
		return kind.Read, kind.IsHook
	}
}

func (x comparison) compare(c baseline.Change) (f integrity.Finding, found bool) {
	f = integrity.Finding{Subject: c.Path, File: c.Path, Related: []string{c.Path}}
	if tree.Matches(x.Contract.Integrity.Guard, c.Path) {
		f.Message, f.Content = "the contract guards it, and it was "+c.How(), baseline.Identity(c)
		return f, true
	}
	read, isHook := x.readerOf(c.Path)
	if read == nil || integrity.IsData(c.Path) || integrity.IsForeign(c.Path) {
		return f, false
	}
	// Settings that come or go with their whole folder govern nothing else. A hook may reach further.
	if !x.Difference.Lasts(governed(c.Path)) && (c.After == nil || !isHook) {
		return f, false
	}
	before, beforeErr := x.partsOf(read, c.Path, c.Before, x.before.roles(x.after, c.After.Text()))
	after, afterErr := x.partsOf(read, c.Path, c.After, x.after.roles(x.before, c.Before.Text()))
	if err := cmp.Or(afterErr, beforeErr); err != nil {
		f.Message = "it was " + c.How() + ", and all of it is guarded, since it can't be parsed: " +
			phrase.OneLine(err.Error(), 200)
		f.Content = baseline.Identity(c)
		return f, true
	}
	names := before.Changed(after)
	f.Message, f.Content = describe(names, before, after)
	if slices.Contains(names, kit.Whole) {
		f.Message = "it is guarded, and was " + c.How()
	}
	// How code is spelled depends on its parser's version, and an approval must hold on another machine.
	if slices.Contains(names, kit.Whole) || lang.Of(c.Path) != nil {
		f.Content = baseline.Identity(c)
	}
	if len(names) > 0 && x.chain.onlyIdleCheckers(c, names) {
		f.Message += "; no verifier of the gate runs that tool"
		f.Advisory, f.Content = true, ""
	}
	return f, len(names) > 0
}

func describe(names []string, before, after kit.Parts) (message string, content ledger.Hash) {
	var titles, texts []string
	for _, name := range names {
		titles = append(titles, kit.PartTitle(name))
		texts = append(texts, name, before[name], after[name])
	}
	return "its guarded part changed: " + strings.Join(titles, ", "), ledger.SumJSON(texts)
}

func (x comparison) partsOf(read kit.Reader, file string, v *baseline.Version, role roleOf) (kit.Parts, error) {
	switch {
	case v == nil:
		return nil, nil
	case v.Mode == symlink:
		return kit.Parts{kit.Whole: "a link to " + v.Text()}, nil
	}
	s := x.chain.source(file, v.Text())
	s.Replayed = x.Contract.Integrity.Mode(contract.Replay) == contract.Block
	s.Role = role
	return read(s)
}

// governed is the folder that a file's settings apply to.
func governed(file string) string {
	dir := path.Dir(file)
	if name := path.Base(dir); name != "." && name[0] == '.' || strings.HasSuffix(dir, "src/test/resources") {
		return path.Dir(dir)
	}
	return dir
}

// packages compares the hooks in a folder's test files together, so that one may move between them.
func (x comparison) packages(changes []baseline.Change) (findings []integrity.Finding) {
	changed := map[string][]baseline.Change{}
	for _, c := range changes {
		language, dir := lang.Of(c.Path), path.Dir(c.Path)
		hasHooks := language != nil && language.Guard.Package != nil
		if hasHooks && integrity.HoldsTests(c.Path) && !integrity.IsForeign(c.Path) && x.Difference.Lasts(dir) {
			changed[dir] = append(changed[dir], c)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(changed)) {
		if f, found := x.comparePackage(dir, changed[dir]); found {
			findings = append(findings, f)
		}
	}
	return findings
}

func (x comparison) comparePackage(dir string, changes []baseline.Change) (f integrity.Finding, found bool) {
	language := lang.Of(changes[0].Path)
	tests := x.before.testsIn(dir, language)
	hooksAfter := func(made []baseline.Change) kit.Parts {
		sources := maps.Clone(tests)
		for _, c := range made {
			sources[c.Path] = kit.Source{Path: c.Path, Text: c.After.Text()}
		}
		return language.Guard.Package(slices.Collect(maps.Values(sources)))
	}
	before, after := hooksAfter(nil), hooksAfter(changes)
	names := before.Changed(after)
	if len(names) == 0 {
		return f, false
	}
	// The changes are made one by one, to see which files bear on the hooks.
	soFar := before
	for i, c := range changes {
		next := hooksAfter(changes[:i+1])
		if !maps.Equal(next, soFar) {
			f.Related = append(f.Related, c.Path)
		}
		soFar = next
	}
	f.Subject, f.File = f.Related[0], f.Related[0]
	f.Message, f.Content = describe(names, before, after)
	return f, true
}
