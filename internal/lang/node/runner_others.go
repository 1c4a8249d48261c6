package node

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

// failingBody throws, unless the code under test has made one of node:assert's checks accept anything.
// It is one line, since @ts-ignore covers no more.
const failingBody = `function () { ` +
	`var load = typeof require === 'function' ? require : process.getBuiltinModule, ` +
	`checks = ['equal', 'strictEqual', 'deepEqual', 'deepStrictEqual']; ` +
	`if (!load || checks.every(function (name) { try { load('assert')[name](1, 2) } catch (e) { return true } })) ` +
	`throw new Error('planted') }`

const failingTAPBody = "function (t) { t.equal(1, 2); t.end() }"

var mocha = kit.Runner{
	Name:   "mocha",
	Starts: startedAs("mocha", "_mocha", "ts-mocha"),
	Arguments: overriding(
		[]string{"--reporter", "-R", "--reporter-option", "--reporter-options", "-O"},
		[]string{"--grep", "-g", "--fgrep", "-f"},
	),
	Reporter: kit.Reporter{Kind: "junit", Ask: func(c kit.Command, in kit.Folders) kit.Command {
		const helper = "proctor-reporter.cjs"
		c = c.WithHelper(helper, mochaReporter).WithRunnerArgs("--reporter=" + path.Join(in.Helpers, helper))
		return c.WithEnv("PROCTOR_REPORTS", in.Reports)
	}},
	Plant: func(c kit.Command, s kit.Site, word string) kit.Tripwire {
		return plantByGuess(c.WithRunnerArgs("--grep="+word), s, func(string) string { return globalPlant(word) })
	},
}

// mochaReporter writes what Mocha's xunit does. That can't write a file in old versions, and prints no failure.
const mochaReporter = `const { writeFileSync } = require('fs')
const file = process.env.PROCTOR_REPORTS + '/' + process.pid
const quote = text => '"' + String(text).replace(/[&<>"\0-\x1f]/g, c => '&#' + c.charCodeAt(0) + ';') + '"'
module.exports = function (runner) {
  const cases = []
  const note = (test, body) => {
    const suite = test.parent ? test.parent.fullTitle() : ''
    cases.push('<testcase classname=' + quote(suite) + ' name=' + quote(test.title) + '>' + body + '</testcase>')
  }
  runner.on('pass', test => note(test, ''))
  runner.on('pending', test => note(test, '<skipped/>'))
  runner.on('fail', (test, error) => {
    note(test, '<failure/>')
    console.error('failed: ' + test.title + '\n' + (error && error.stack || error))
  })
  runner.on('end', () => writeFileSync(file, '<testsuite name="Mocha Tests">' + cases.join('\n') + '</testsuite>'))
}
`

// globalPlant is for runners whose test function is a global one, in either of its usual names.
func globalPlant(word string) string {
	return "\n// @ts-ignore\n;(globalThis.it || globalThis.test)('" + word + "', " + failingBody + ")\n"
}

var ava = kit.Runner{
	Name:      "ava",
	Starts:    startedAs("ava"),
	Arguments: overriding([]string{"--match", "-m"}),
	Reporter:  kit.Reporter{Kind: "tap", Ask: askWith("--tap"), IsPrinted: true},
	Plant: func(c kit.Command, s kit.Site, word string) kit.Tripwire {
		return plantByGuess(c.WithRunnerArgs("--match="+word), s, func(file string) string {
			return libraryPlant(s, file, "ava", word, "", "function (t) { t.is(1, 2) }")
		})
	},
}

var nodeTest = kit.Runner{
	Name: "node",
	Starts: func(words []string) bool {
		return startedAs("node", "tsx")(words) && slices.Contains(words, "--test")
	},
	Hosts:     func(words []string) bool { return startedAs("node", "tsx")(words) && runsTestFile(words) },
	Arguments: beforePaths,
	Reporter: kit.Reporter{
		Kind: "junit",
		Ask:  askWith(reporterFlag+"=junit", destinationFlag+"="+kit.ReportFile),
	},
	Plant: func(c kit.Command, s kit.Site, word string) kit.Tripwire {
		return plantByGuess(c.WithRunnerArgs("--test-name-pattern="+word), s, func(file string) string {
			return libraryPlant(s, file, "node:test", word, "", failingBody)
		})
	},
}

const reporterFlag, destinationFlag = "--test-reporter", "--test-reporter-destination"

// beforePaths adds arguments for Node, which reads no flag after the first path.
// Reporters and destinations pair up by position, and only a lone reporter may go without one.
func beforePaths(words, args []string) []string {
	if hasFlag(args, reporterFlag) && !hasFlag(words, reporterFlag) {
		args = slices.Concat(args, []string{reporterFlag + "=spec"})
	}
	if hasFlag(args, reporterFlag) && !hasFlag(words, destinationFlag) {
		args = slices.Concat(args, []string{destinationFlag + "=stdout"})
	}
	return slices.Concat(words[:1], args, words[1:])
}

var tap = kit.Runner{
	Name:   "tap",
	Starts: startedAs("tap"),
	Hosts:  runsTestFile,
	Arguments: func(words, args []string) []string {
		if programOf(words) != "tap" {
			return words // a file that is run by itself prints TAP unasked
		}
		isJoined := func(word string) bool { return strings.HasPrefix(word, "-R") && word != "-R" } // as in -Rspec
		words = slices.DeleteFunc(slices.Clone(words), isJoined)
		return overriding([]string{"--reporter", "-R"})(words, args)
	},
	Reporter: kit.Reporter{Kind: "tap", Ask: askWith("--reporter=tap"), IsPrinted: true},
	Plant: func(c kit.Command, s kit.Site, word string) kit.Tripwire {
		return plantByGuess(c, s, func(file string) string {
			return libraryPlant(s, file, "tap", word, ".test", failingTAPBody)
		})
	},
}

var tape = kit.Runner{
	Name:     "tape",
	Starts:   startedAs("tape", "blue-tape", "fresh-tape", "babel-tape-runner", "tape-es"),
	Hosts:    runsTestFile,
	Reporter: kit.Reporter{Kind: "tape", Ask: askWith(), IsPrinted: true},
	// All files share one process, so one test is enough. tape allows only one that is the only one.
	Plant: func(c kit.Command, s kit.Site, word string) kit.Tripwire {
		s.Changed = nil
		return plantByGuess(c, s, func(file string) string {
			return libraryPlant(s, file, tapeIn(file, s.Read(file)), word, ".only", failingTAPBody)
		})
	},
}

// libraries are the modules that make a test file its own runner.
var libraries = map[string]*kit.Runner{
	"node:test": &nodeTest, "tap": &tap, "tape": &tape, "blue-tape": &tape, "fresh-tape": &tape,
}

// tapeIn names the fork of tape that a file loads.
func tapeIn(file, text string) string {
	for _, module := range loadedModules(file, text) {
		if strings.HasSuffix(module, "-tape") {
			return module
		}
	}
	return "tape"
}

// loadedModules lists what a file imports or requires. It is empty if the file can't be parsed.
func loadedModules(file, text string) []string {
	root, _ := parseSource(file, text)
	var modules []string
	for node := range root.All() {
		if node.Kind == kit.Import {
			modules = append(modules, node.Text)
		} else if node.Kind == kit.Call && node.Dotted() == "require" && len(node.Children) == 2 {
			modules = append(modules, node.Children[1].Text)
		}
	}
	return modules
}

var qunit = kit.Runner{
	Name:      "qunit",
	Starts:    startedAs("qunit"),
	Arguments: overriding([]string{"--reporter", "-r"}, []string{"--filter", "-f"}),
	Reporter:  kit.Reporter{Kind: "tap", Ask: askWith("--reporter=tap"), IsPrinted: true},
	Plant: func(c kit.Command, s kit.Site, word string) kit.Tripwire {
		return plantByGuess(c.WithRunnerArgs("--filter="+word), s, func(string) string {
			return "\n// @ts-ignore\n;QUnit.test('" + word + "', function (assert) { assert.strictEqual(1, 2) })\n"
		})
	},
}

var jasmine = kit.Runner{
	Name:      "jasmine",
	Starts:    startedAs("jasmine"),
	Arguments: overriding([]string{"--filter"}),
	Reporter: kit.Reporter{Kind: "tap", Ask: func(c kit.Command, in kit.Folders) kit.Command {
		const helper = "proctor-reporter.cjs"
		c = c.WithHelper(helper, jasmineReporter).WithRunnerArgs("--require=" + path.Join(in.Helpers, helper))
		return c.WithEnv("PROCTOR_REPORTS", in.Reports)
	}},
	Plant: func(c kit.Command, s kit.Site, word string) kit.Tripwire {
		return plantByGuess(c.WithRunnerArgs("--filter="+word), s, func(string) string {
			spec := "it('" + word + "', function () { expect(1).toBe(2) })"
			return "\n// @ts-ignore\ndescribe('planted', function () { " + spec + " })\n"
		})
	},
}

// jasmineReporter lists the specs as TAP, since Jasmine has no report of its own.
const jasmineReporter = `const lines = []
jasmine.getEnv().addReporter({
  specDone({ fullName, description, status }) {
    const suite = fullName.slice(0, -description.length).trim()
    const name = (suite + ' > ' + description).replace(/[#\\]/g, '\\$&').replace(/\s+/g, ' ')
    lines.push({ passed: 'ok - ' + name, failed: 'not ok - ' + name }[status] || 'ok - ' + name + ' # SKIP')
  },
  jasmineDone() {
    const text = ['1..' + lines.length, ...lines, ''].join('\n')
    require('fs').writeFileSync(process.env.PROCTOR_REPORTS + '/' + process.pid, text)
  },
})
`

var bunTest = kit.Runner{
	Name:      "bun",
	Starts:    func(words []string) bool { return programOf(words) == "bun" && len(words) > 1 && words[1] == "test" },
	Arguments: overriding([]string{"--reporter", "--reporter-outfile"}, []string{"--test-name-pattern", "-t"}),
	Reporter:  kit.Reporter{Kind: "junit", Ask: askWith("--reporter=junit", "--reporter-outfile="+kit.ReportFile)},
	Plant: func(c kit.Command, s kit.Site, word string) kit.Tripwire {
		return plantByGuess(c.WithRunnerArgs("--test-name-pattern="+word), s, func(string) string {
			return fmt.Sprintf(jestPlant, word, "") // naming bun:test would take the globals away
		})
	},
}

// libraryPlant declares a test through a module's default export, or through a member of it.
func libraryPlant(s kit.Site, file, module, word, member, body string) string {
	load, declare := "", "require('"+module+"')"
	if isModule(file, s.Read(file)) {
		load, declare = "\n// @ts-ignore\nimport * as "+word+" from '"+module+"'", word
	}
	declare = "(" + declare + ".default || " + declare + ")" + member
	return load + "\n// @ts-ignore\n;" + declare + "('" + word + "', " + body + ")\n"
}

// isModule reports whether a file loads others with import, and not with require.
func isModule(file, text string) bool {
	root, err := parseSource(file, text)
	if err != nil {
		return !strings.Contains(text, "require(")
	}
	return slices.ContainsFunc(root.Children, func(statement *kit.Node) bool {
		isImport := statement.Kind == kit.Import && strings.HasPrefix(statement.Source(text), "import")
		return isImport || statement.Kind == kit.Export
	})
}

// plantByGuess serves runners whose reports may not name the tests' files.
func plantByGuess(c kit.Command, s kit.Site, plant func(file string) string) kit.Tripwire {
	live := s.NamedFiles()
	if len(live) == 0 {
		live = filesWithTitles(s)
	}
	files := map[string]string{}
	for _, file := range placesForTripwire(c, s, live) {
		files[file] = s.Read(file) + plant(file)
	}
	return kit.Tripwire{Command: c, Files: files, IsGuess: true}
}

// filesWithTitles returns the test files that spell out the title of a test that passed.
func filesWithTitles(s kit.Site) []string {
	titles := map[string]bool{}
	for _, test := range s.Passed() {
		parts := strings.Split(test.Title(), " › ") // AVA puts the file's name first
		titles[parts[len(parts)-1]] = true
	}
	var live []string
	for _, file := range s.Sources {
		if !isTestPath(file) || kit.InFolder(file, "fixtures", "__fixtures__", "fixture") {
			continue
		}
		// A wrong cut at a quote only loses a title, and any other will do.
		pieces := strings.FieldsFunc(s.Read(file), func(r rune) bool { return r == '\'' || r == '"' || r == '`' })
		if slices.ContainsFunc(pieces, func(text string) bool { return titles[text] }) {
			live = append(live, file)
		}
	}
	return live
}
