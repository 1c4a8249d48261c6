// Package guard finds changes to what decides how tests, linters and coverage
// run. Of a file that serves other ends too, only the parts that matter count.
package guard

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/integrity"
	"proctor/internal/harness/tree"
	"proctor/internal/lang"
	"proctor/internal/lang/kit"
	"proctor/internal/ledger"
	"proctor/internal/project/phrase"
)

// parts are a file's guarded parts by name, each in a form that layout does not change.
type parts map[string]string

// A Guard looks at the changes to one project.
type Guard struct {
	Contract   *contract.Contract
	Difference *baseline.Difference
	Ignored    []string // files that tools would read, although they are no part of the tree

	words []string // of every verifier's command
	named []string // files that a command or a runner's settings have run
}

// Check returns a finding for each file whose guarded parts differ from the baseline's.
func (g Guard) Check() integrity.Result {
	g.findNamed()
	changes := slices.Clone(g.Difference.Changes)
	for _, file := range g.Ignored {
		if isHook(file) || matches(wholeFiles, file) {
			changes = append(changes, baseline.Change{Path: file, After: g.Difference.Present(file, 0)})
		}
	}
	changes = slices.DeleteFunc(changes, func(c baseline.Change) bool { return tree.Matches(g.Contract.Integrity.Exempt, c.Path) })
	findings := slices.Concat(snapshots(changes), g.testMains(changes))
	for _, c := range changes {
		if f, found := g.compare(c); found {
			findings = append(findings, f)
		} else if matches(pipelineFiles, c.Path) {
			findings = append(findings, integrity.Finding{Subject: c.Path, Message: "a CI file was " + c.How(), File: c.Path, Advisory: true})
		}
	}
	slices.SortStableFunc(findings, func(a, b integrity.Finding) int { return strings.Compare(a.Subject, b.Subject) })
	result := integrity.Result{Check: contract.GuardedFiles, Summary: "no guarded file changed", Findings: findings}
	if len(findings) > 0 {
		result.Summary = phrase.Count(len(findings), "file") + " changed"
	}
	return result
}

func (g *Guard) compare(c baseline.Change) (f integrity.Finding, found bool) {
	f = integrity.Finding{Subject: c.Path, File: c.Path, Related: []string{c.Path}}
	if tree.Matches(g.Contract.Integrity.Guard, c.Path) {
		f.Message, f.Content = "the contract guards it, and it was "+c.How(), baseline.Identity(c)
		return f, true
	}
	// Settings that come or go with their whole folder govern nothing else. A hook may reach further.
	alone := !g.Difference.Lasts(governed(c.Path)) && (c.After == nil || !isHook(c.Path) && !slices.Contains(g.named, c.Path))
	read := g.readerOf(c.Path)
	if read == nil || alone || integrity.IsData(c.Path) || integrity.IsForeign(c.Path) {
		return f, false
	}
	before, after := partsOf(read, c.Before), partsOf(read, c.After)
	var names, content []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))))) {
		if before[name] != after[name] {
			names, content = append(names, name), append(content, name, before[name], after[name])
		}
	}
	f.Message, f.Content = fmt.Sprintf("its guarded part changed: %s", strings.Join(names, ", ")), ledger.SumJSON(content)
	if slices.Contains(names, whole) {
		f.Message, f.Content = "it is guarded, and was "+c.How(), baseline.Identity(c)
	}
	return f, len(names) > 0
}

func partsOf(read reader, v *baseline.Version) parts {
	const symlink = 0o120000
	switch {
	case v == nil:
		return nil
	case v.Mode == symlink:
		return parts{whole: "a link to " + v.Text()}
	}
	return read(v.Text())
}

// governed is the folder that a file's settings apply to.
func governed(file string) string {
	dir := path.Dir(file)
	if name := path.Base(dir); name != "." && name[0] == '.' || strings.HasSuffix(dir, "src/test/resources") {
		return path.Dir(dir)
	}
	return dir
}

// findNamed collects the scripts that verifiers start, and the files that Jest and Vitest are told to load.
func (g *Guard) findNamed() {
	for _, v := range g.Contract.Verifiers {
		for _, argv := range append([][]string{v.Run}, v.Setup...) {
			g.noteCommand(path.Clean(v.Cwd), strings.Join(argv, " "))
		}
	}
	if !slices.ContainsFunc(g.Difference.Changes, func(c baseline.Change) bool {
		return lang.NameOf(c.Path) == "js" || lang.NameOf(c.Path) == "sh"
	}) {
		return
	}
	files := g.Difference.Files()
	for _, file := range files {
		if integrity.IsForeign(file) || integrity.IsData(file) || !matches("package.json {jest,vitest,vite}.config.*", file) {
			continue
		}
		text := g.Difference.Present(file, 0).Text()
		for _, loaded := range loadedBy(text) {
			loaded = path.Join(path.Dir(file), loaded)
			g.named = append(g.named, slices.DeleteFunc(slices.Clone(files), func(f string) bool { return f != loaded && strings.TrimSuffix(f, path.Ext(f)) != loaded })...)
		}
		if path.Base(file) == "package.json" {
			for name, script := range g.packageParts(text) {
				if strings.HasPrefix(name, "scripts.") {
					g.noteScripts(path.Dir(file), wordsOf(script))
				}
			}
		}
	}
}

func wordsOf(command string) []string {
	return strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()'\"", r) })
}

func (g *Guard) noteCommand(dir, command string) {
	words := wordsOf(strings.ReplaceAll(command, "${ROOT}/", strings.Repeat("../", depth(dir))))
	g.words = append(g.words, words...)
	g.noteScripts(dir, words)
}

func depth(dir string) int {
	if dir == "." {
		return 0
	}
	return strings.Count(dir, "/") + 1
}

// noteScripts passes over the files that a command is merely given, which are code or tests.
func (g *Guard) noteScripts(dir string, words []string) {
	for i, word := range words {
		file := path.Join(dir, word)
		interpreted := i > 0 && slices.Contains([]string{"sh", "bash", "--config", "--require", "--import"}, path.Base(words[i-1]))
		runsTests := i > 0 && slices.Contains([]string{"node", "python", "python3", "ruby"}, path.Base(words[i-1])) && strings.Contains(kit.Stem(word), "test") && !integrity.HoldsTests(file)
		if i == 0 && strings.Contains(word, "/") || interpreted || runsTests || path.Ext(word) == ".sh" || strings.HasPrefix(file, ".proctor/") {
			g.named = append(g.named, file)
		}
	}
}
