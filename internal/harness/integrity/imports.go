package integrity

import (
	"slices"
	"strings"
	"unicode"

	"proctor/internal/harness/baseline"
	"proctor/internal/lang"
	"proctor/internal/lang/kit"
)

// Imports is the check for code that leans on a package which only this machine has. It only reports,
// since a package may come with another, or be declared under another name.
const Imports = "imports"

// UndeclaredImports finds the packages that changed files are the first to import, while no manifest names anything new.
// files are the tree's, and before reads the baseline's version of one. runner is the test command.
func UndeclaredImports(changes []baseline.Change, files []string, before func(file string) string, runner string) Result {
	result := Result{Check: Imports}
	if slices.ContainsFunc(changes, mayDeclare) {
		return result
	}
	var names []string
	for _, c := range changes {
		for _, name := range packagesOf(c) {
			isKnown := func(file string) bool { return provides(file, name) || mentions(file, name, before) }
			if slices.Contains(names, name) || strings.Contains(runner, name) || slices.ContainsFunc(files, isKnown) {
				continue
			}
			names = append(names, name)
			result.Findings = append(result.Findings, Finding{
				Subject:  c.Path,
				File:     c.Path,
				Message:  "imports " + name + ", which came from this machine; declare it, or a fresh install will lack it",
				Advisory: true,
			})
		}
	}
	result.Summary = "no manifest declares " + strings.Join(names, ", ")
	return result
}

// mayDeclare reports whether a manifest has gained a word, since a package may have another name there.
func mayDeclare(c baseline.Change) bool {
	if !lang.IsManifest(c.Path) {
		return false
	}
	words := func(v *baseline.Version) []string {
		return strings.FieldsFunc(v.Text(), func(r rune) bool { return !unicode.IsLetter(r) })
	}
	old := words(c.Before)
	slices.Sort(old)
	return slices.ContainsFunc(words(c.After), func(word string) bool {
		_, found := slices.BinarySearch(old, word)
		return !found
	})
}

func packagesOf(c baseline.Change) []string {
	packages := lang.SyntaxOf(c.Path).Packages
	if packages == nil || c.After == nil || lang.IsInDataFolder(c.Path) {
		return nil
	}
	root, err := lang.Parse(c.Path, c.After.Text())
	if err != nil {
		return nil // then it was not imported either
	}
	return packages(root)
}

// provides reports whether a file of the project's may be a package, or a part of it.
func provides(file, name string) bool { return kit.Stem(file) == name || kit.InFolder(file, name) }

// mentions errs towards yes, since that only spares a note.
func mentions(file, name string, before func(file string) string) bool {
	if lang.IsManifest(file) {
		manifest := strings.ReplaceAll(strings.ToLower(before(file)), "-", "_")
		return strings.Contains(manifest, strings.ToLower(name))
	}
	if lang.SyntaxOf(file).Packages == nil {
		return false
	}
	source := before(file)
	return strings.Contains(source, "import "+name) || strings.Contains(source, "from "+name)
}
