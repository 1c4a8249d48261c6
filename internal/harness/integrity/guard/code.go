package guard

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"proctor/internal/harness/baseline"
	"proctor/internal/harness/integrity"
	"proctor/internal/lang"
	"proctor/internal/ledger"
	"proctor/internal/project/phrase"
)

// blocks splits a text at each line that starts in the first column and does not go on from the one before.
func blocks(text string) (all []string) {
	inString := false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		if !inString && (trimmed == "" || trimmed[0] == '#') {
			continue
		}
		last := len(all) - 1
		decorated := last >= 0 && all[last][0] == '@' && !strings.Contains(all[last], "\ndef ") && !strings.Contains(all[last], "\nasync def ") && !strings.Contains(all[last], "\nclass ")
		if last >= 0 && (inString || decorated || strings.ContainsAny(line[:1], " \t)]}")) {
			all[last] += line
		} else {
			all = append(all, line)
		}
		inString = inString != (strings.Count(line, `"""`)%2 == 1)
	}
	return all
}

// pytestHooks are all of a conftest.py that acts without being asked for: not its imports, helpers and plain fixtures.
func pytestHooks(text string) parts {
	passive := regexp.MustCompile(`^(?:(?:import|from) [^;*]*$|r?"""(?s:.*)"""\s*$|(?:@(?:pytest\.|pytest_asyncio\.)?fixture\b(?s:.*?)\n)?(?:async )?def |(?:@dataclass.*\n)?class |[A-Z_][A-Z0-9_]* ?[:=])`)
	active := regexp.MustCompile(`pytest_(?:[^a]|a[^s])|_pytest|autouse|collect_ignore|hookimpl|pytest\.(?:skip|xfail|exit)\b|_exit\(`)
	found := parts{}
	for _, block := range blocks(text) {
		if !passive.MatchString(block) || active.MatchString(block) {
			name := "code that runs on import"
			if m := regexp.MustCompile(`(?m)^(?:async )?def (\w+)|^(\w+) ?=`).FindStringSubmatch(block); m != nil {
				name = m[1] + m[2]
			}
			found[name] += strings.ReplaceAll(block, "'", `"`)
		}
	}
	return found
}

// recipes are the rules and variables of a Makefile or justfile that a verifier's targets reach.
func (g *Guard) recipes(text string) parts {
	found, all := parts{}, blocks(strings.ReplaceAll(text, "\\\n", " "))
	names := regexp.MustCompile(`[\w./%-]+`)
	reached := slices.Concat(g.words, strings.Fields("test check SHELL MAKEFLAGS .IGNORE .SHELLFLAGS .ONESHELL .DEFAULT_GOAL include -include export set"))
	for grown := true; grown; {
		grown, found = false, parts{}
		for _, block := range all {
			head := names.FindAllString(block[:max(0, strings.IndexAny(block, ":=\n"))], -1)
			if len(head) == 0 || head[0] == ".PHONY" || !slices.ContainsFunc(head, func(name string) bool { return slices.Contains(reached, name) }) {
				continue
			}
			found[head[0]] += block
			for _, name := range names.FindAllString(block, -1) {
				if !slices.Contains(reached, name) {
					reached, grown = append(reached, name), true
				}
			}
		}
	}
	return found
}

// testMains compares Go's hook by package, so that it may move between files.
func (g *Guard) testMains(changes []baseline.Change) (findings []integrity.Finding) {
	hook := regexp.MustCompile(`(?ms)^func\s+TestMain\b(?:[^\n]*\}\s*$|.*?^\})`)
	before, after, files := parts{}, parts{}, map[string][]string{}
	for _, c := range changes {
		if dir := path.Dir(c.Path); lang.NameOf(c.Path) == "go" && integrity.HoldsTests(c.Path) && !integrity.IsForeign(c.Path) && g.Difference.Lasts(dir) {
			if was, is := hook.FindString(c.Before.Text()), hook.FindString(c.After.Text()); was+is != "" {
				before[dir], after[dir], files[dir] = before[dir]+squeeze(was), after[dir]+squeeze(is), append(files[dir], c.Path)
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(files)) {
		if file := files[dir][0]; before[dir] != after[dir] {
			findings = append(findings, integrity.Finding{Subject: file, Message: "its guarded part changed: TestMain", File: file, Related: files[dir],
				Content: ledger.SumJSON([]string{before[dir], after[dir]})})
		}
	}
	return findings
}

// snapshots lets recordings be added and moved. One that is rewritten or dropped is a finding.
func snapshots(changes []baseline.Change) (findings []integrity.Finding) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c baseline.Change) bool { return !integrity.IsSnapshot(c.Path) || integrity.IsForeign(c.Path) })
	kept := map[string]int{}
	for _, c := range changes {
		for _, recording := range recordings(c.After.Text()) {
			kept[recording]++
		}
	}
	for _, c := range changes {
		lost := 0
		for _, recording := range recordings(c.Before.Text()) {
			if kept[recording]--; kept[recording] < 0 {
				lost++
			}
		}
		if lost > 0 {
			findings = append(findings, integrity.Finding{Subject: c.Path, Message: phrase.Count(lost, "snapshot") + " of the baseline's changed or went", File: c.Path,
				Related: []string{c.Path}, Content: baseline.Identity(c)})
		}
	}
	return findings
}

// recordings splits the files of Jest, Vitest and syrupy, and takes any other whole.
func recordings(text string) (all []string) {
	for _, opening := range []string{"\nexports[`", "\n# name: "} {
		if pieces := strings.Split("\n"+text, opening); len(pieces) > 1 {
			for _, piece := range pieces[1:] {
				all = append(all, strings.TrimSpace(piece))
			}
			return all
		}
	}
	if text == "" {
		return nil
	}
	return []string{text}
}
