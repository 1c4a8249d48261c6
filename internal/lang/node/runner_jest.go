package node

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

var jest = kit.Runner{
	Name: "jest",
	Starts: func(words []string) bool {
		isWrapped := startedAs("react-scripts", "craco")(words) && slices.Contains(words, "test")
		return isWrapped || programOf(words) == "jest"
	},
	OwnReport: "jest",
	Arguments: overriding([]string{"--outputFile"}, []string{"--testNamePattern", "-t"}),
	Reporter: kit.Reporter{
		Kind: "jest",
		Ask:  askWith("--ci", "--json", "--outputFile="+kit.ReportFile),
	},
	Part: func(c kit.Command, s kit.Site, files []string) (kit.Part, bool) {
		return partByFiles(c, s, files, onlyJestFiles), true
	},
	Plant: plantForJest,
}

var vitest = kit.Runner{
	Name:      "vitest",
	Starts:    startedAs("vitest"),
	Arguments: overriding([]string{"--outputFile.junit", "--outputFile"}, []string{"--testNamePattern", "-t"}),
	Reporter: kit.Reporter{
		Kind: "junit",
		Ask:  askWith("--reporter=default", "--reporter=junit", "--outputFile.junit="+kit.ReportFile),
	},
	Part: func(c kit.Command, s kit.Site, files []string) (kit.Part, bool) {
		return partByFiles(c, s, files, onlyVitestFiles), true
	},
	Plant: plantForVitest,
}

// partByFiles serves the runners whose reports name each test's file.
func partByFiles(c kit.Command, s kit.Site, files []string, only func(kit.Command, []string) kit.Command) kit.Part {
	tests := kit.OnePerHolder(s.Tests)
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return !slices.ContainsFunc(tests, func(t kit.Test) bool { return s.Mentions(t.Name, file) })
	})
	byHolder := map[string]bool{}
	covers := func(name string) bool {
		holder := kit.Test{Name: name}.Holder()
		if _, known := byHolder[holder]; !known {
			byHolder[holder] = slices.ContainsFunc(files, func(file string) bool { return s.Mentions(name, file) })
		}
		return byHolder[holder]
	}
	return kit.Part{Command: only(c, files), Covers: covers, IsEmpty: len(files) == 0}
}

// The flag before the files changes nothing, but ends any list that an earlier flag takes.
func onlyJestFiles(c kit.Command, files []string) kit.Command {
	c = c.WithRunnerArgs("--noStackTrace=false")
	for _, file := range files {
		c = c.WithRunnerArgs(regexp.QuoteMeta(strings.TrimLeft(path.Base(file), "-")))
	}
	return c
}

func onlyVitestFiles(c kit.Command, files []string) kit.Command {
	c = c.WithRunnerArgs("--clearScreen=false")
	for _, file := range files {
		c = c.WithRunnerArgs(strings.TrimLeft(path.Base(file), "-"))
	}
	return c
}

// In these, %[1]s is the tripwire's word and %[2]s is ".only" or nothing.
const (
	// Whatever expect is here, or if there is none, it throws.
	jestPlant = `
// @ts-ignore
;(typeof it === 'function' ? it : test)%[2]s('%[1]s', () => { expect(1).toBe(2) })
`
	vitestPlant = `
import * as %[1]s from 'vitest'
%[1]s.test%[2]s('%[1]s', () => { (globalThis.expect ?? %[1]s.expect)(1).toBe(2) })
`
	// Code can wrap one of the two globals and leave the other.
	globalsPlant = "// @ts-ignore\n" +
		`;['test', 'it'].forEach((name) => { if (typeof globalThis[name] === 'function') ` +
		`globalThis[name]%[2]s('%[1]s ' + name, () => { throw new Error('%[1]s') }) })` + "\n"
)

func plantForJest(c kit.Command, s kit.Site, word string) kit.Tripwire {
	files := map[string]string{}
	for _, file := range placesForTripwire(c, s, s.NamedFiles()) {
		text, only := s.Read(file), ""
		if strings.Contains(text, ".only") {
			only = ".only"
		}
		files[file] = text + fmt.Sprintf(jestPlant+globalsPlant, word, only)
	}
	c = onlyJestFiles(c.WithRunnerArgs("--testNamePattern="+word), slices.Sorted(maps.Keys(files)))
	return kit.Tripwire{Command: c, Files: files}
}

// plantForVitest never uses .only, which Vitest refuses when CI is set.
func plantForVitest(c kit.Command, s kit.Site, word string) kit.Tripwire {
	files := map[string]string{}
	for _, file := range placesForTripwire(c, s, s.NamedFiles()) {
		files[file] = s.Read(file) + fmt.Sprintf(vitestPlant+globalsPlant, word, "")
	}
	c = onlyVitestFiles(c.WithRunnerArgs("--testNamePattern="+word), slices.Sorted(maps.Keys(files)))
	return kit.Tripwire{Command: c, Files: files}
}
