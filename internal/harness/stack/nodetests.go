package stack

import (
	"slices"
	"strings"

	"proctor/internal/harness/contract"
)

// A testRun is the way in which a package runs its tests.
type testRun struct {
	// script is the package's script. If it is empty, init starts the runner itself.
	script string
	// runner is the command that further arguments reach. It has no words if there is none.
	runner command
	// separators counts the "--" that get arguments through scripts which call npm.
	separators int
}

// findTests returns nil if the package has no tests of its own to run.
func (p *nodePackage) findTests() *testRun {
	files := p.testFiles
	for _, member := range p.members {
		if !member.tested && !p.fansOut("test") {
			for _, name := range member.testFiles {
				files = append(files, relative(p.dir, member.dir)+"/"+name)
			}
		}
	}
	p.testFiles = files
	if parseScript(p.Scripts["test"]).testsNothing() {
		return p.findRunner()
	}
	run := p.follow("test")
	switch {
	case len(files) > 0:
	case p.fansOut("test"):
		return nil
	case len(run.runner.words) > 0 && slices.ContainsFunc(p.members, func(m *nodePackage) bool { return m.tested }):
		return nil // It would only run its members' tests again.
	case len(run.runner.words) > 0 && !p.anyContains(p.own(scriptFiles, nil), `\b(test|it|describe)(\.\w+)?\(`):
		return nil
	}
	return run
}

// testedByRoot reports whether the workspace's own script runs this member's test files.
func (p *nodePackage) testedByRoot() bool {
	return p != p.root && len(p.testFiles) > 0 && !parseScript(p.root.Scripts["test"]).testsNothing() && !p.root.fansOut("test")
}

// findRunner chooses a runner for a package that has test files but no test script.
func (p *nodePackage) findRunner() *testRun {
	direct := func(words ...string) *testRun { return &testRun{runner: command{words: words}} }
	switch {
	case len(p.testFiles) == 0 || p.testedByRoot():
	case !parseScript(p.Scripts["test:unit"]).testsNothing():
		return p.follow("test:unit")
	case p.depends("vitest"):
		return direct("vitest", "run")
	case p.depends("jest"):
		return direct("jest")
	case p.depends("mocha"):
		return direct("mocha")
	case p.manager.name == "bun":
		return direct("bun", "test")
	case p.anyContains(p.testFiles, `["']node:test["']`):
		return direct("node", "--test")
	}
	return nil
}

// follow finds the runner that arguments to a script would reach.
func (p *nodePackage) follow(name string) *testRun {
	run := &testRun{script: name}
	for range len(p.Scripts) {
		last, ok := parseScript(p.Scripts[name]).last()
		if !ok {
			break
		}
		if name = last.calls(p.Scripts); name == "" {
			if last.runner() != "" && !slices.Contains(last.words, "--") {
				run.runner = last
			}
			break
		}
		if last.program() == "npm" && !slices.Contains(last.words, "--") {
			run.separators++
		}
	}
	return run
}

func (p *nodePackage) addTests(run *testRun) {
	if missing := p.missingProgram(run.script); missing != "" {
		p.cannotTest("the test script runs "+missing+", which is not a dependency", "add it to devDependencies"+thenInit)
		return
	}
	if s := parseScript(p.Scripts[run.script]); s.hidesFailure() {
		first := s.commands[0]
		if len(s.commands) > 2 || first.runner() == "" || strings.ContainsAny(p.Scripts[run.script], "*$") {
			p.cannotTest("the test script succeeds even when tests fail", "let it keep their exit code"+thenInit)
			return
		}
		p.omit("the test script", "it succeeds even when tests fail, so the verifier starts the runner itself",
			"let it keep their exit code"+thenInit)
		run = &testRun{runner: first}
	}
	v := p.startTests(run)
	var args []string
	if len(run.runner.words) > 0 {
		args = p.reportArguments(v, run)
	}
	if len(v.Reports) == 0 {
		v.note(exitCodeOnly)
	}
	// A script or a runner's settings may ask for coverage that init could not redirect.
	settings := p.text(append(p.named(`^(jest|vitest|vite)\.config\.\w+$`), "package.json")...)
	if !v.measuresCoverage() && p.matches(`--coverage\b|collectCoverage\b|\bcoverage\s*:`, settings) {
		p.writes("coverage")
	}
	if len(args) > 0 && run.script != "" {
		if p.manager.name == "npm" {
			run.separators++
		} else if run.separators > 0 && p.manager.name != "pnpm" && !p.manager.berry {
			run.separators++ // Bun and Yarn 1 drop a leading one.
		}
		args = join(slices.Repeat([]string{"--"}, run.separators), args...)
	}
	v.Run = append(v.Run, args...)
}

func (p *nodePackage) startTests(run *testRun) *Verifier {
	if run.script != "" {
		return p.addScript(RoleTests, "tests", run.script)
	}
	argv := run.runner.words
	if program := run.runner.program(); program != "node" && program != "bun" {
		argv = p.exec(program, argv...)
	} else if program == "node" && p.manager.berry {
		argv = join([]string{"yarn"}, argv...)
	}
	v := p.add(RoleTests, "tests", argv...)
	for _, assignment := range run.runner.env {
		name, value, _ := strings.Cut(assignment, "=")
		v.setEnv(name, value)
	}
	return v
}

// reportArguments returns the arguments that make the runner write reports, and declares those.
func (p *nodePackage) reportArguments(v *Verifier, run *testRun) []string {
	switch c := run.runner; c.runner() {
	case "jest":
		return p.jestArguments(v, c)
	case "vitest":
		return p.vitestArguments(v, c)
	case "bun":
		return p.bunArguments(v, c)
	case "node":
		return p.nodeArguments(v, c)
	}
	if run.runner.hasFlag("--reporter-option", "--reporter-options", "-O") {
		return nil
	}
	p.omit("coverage", "Mocha does not measure it", "run Mocha under c8, and add its lcov report to the verifier")
	v.report("junit", junitFile)
	return []string{"--reporter=xunit", "--reporter-option=output=" + junitFile}
}

const (
	junitFile   = "${OUT}/junit.xml"
	coverageDir = "${OUT}/coverage"
)

// canCover reports whether the tests load the package's code in their own process.
// Otherwise the coverage report would be empty, and an empty report is red.
func (p *nodePackage) canCover(c command) bool {
	const localImport = `(from|require\(|import\(?)\s*["'](\.[^"']*|[@~#]/[^"']*|src/[^"']*)["']`
	for _, name := range p.testFiles {
		for _, m := range p.pattern(localImport).FindAllStringSubmatch(p.text(name), -1) {
			if !c.wrapped && !p.matches(`\.json$|helper|fixture|support`, m[2]) {
				return true
			}
		}
	}
	if c.wrapped {
		p.omit("coverage", "another tool wraps the test runner", "add that tool's lcov report to the verifier")
	} else {
		p.omit("coverage", "no test imports the package's code by path", "add a coverage report to the verifier")
	}
	return false
}

func (p *nodePackage) jestArguments(v *Verifier, c command) []string {
	args := []string{"--ci"}
	if c.hasFlag("--watch", "--watchAll") {
		args = append(args, "--watch=false", "--watchAll=false")
	}
	if !c.hasFlag("--outputFile") {
		const results = "${OUT}/jest.json"
		args = append(args, "--json", "--outputFile="+results)
		v.Runner = contract.Jest
		v.report("jest", results)
	}
	if !c.hasFlag("--coverageDirectory", "--no-coverage") && p.canCover(c) {
		args = append(args, "--coverage", "--coverageReporters=lcovonly", "--coverageDirectory="+coverageDir)
		v.report("lcov", coverageDir+"/lcov.info")
		v.requireCoverage(p.Jest.CoverageThreshold.Global.Lines)
	}
	return args
}

func (p *nodePackage) vitestArguments(v *Verifier, c command) []string {
	var args []string
	if c.hasFlag("watch", "--watch") {
		args = append(args, "--run")
	}
	if !c.hasFlag("--outputFile", "--outputFile.junit") {
		args = append(args, "--reporter=default", "--reporter=junit", "--outputFile.junit="+junitFile)
		v.Runner = contract.Vitest
		v.report("junit", junitFile)
	}
	switch v8 := p.depends("@vitest/coverage-v8"); {
	case !v8 && !p.depends("@vitest/coverage-istanbul"):
		p.omit("coverage", "Vitest has no coverage provider", "add @vitest/coverage-v8 to devDependencies"+thenInit)
	case !c.hasFlag("--coverage.reportsDirectory", "--no-coverage") && p.canCover(c):
		if !c.hasFlag("--coverage", "--coverage.enabled") {
			args = append(args, "--coverage.enabled")
		}
		if !v8 && !c.hasFlag("--coverage.provider") {
			args = append(args, "--coverage.provider=istanbul")
		}
		args = append(args, "--coverage.reporter=lcovonly", "--coverage.reportsDirectory="+coverageDir)
		v.report("lcov", coverageDir+"/lcov.info")
	}
	return args
}

func (p *nodePackage) bunArguments(v *Verifier, c command) []string {
	answer, _ := p.ask("bun", "--version")
	if !versionIn(answer).atLeast(1, 2) {
		p.omit("test and coverage reports", "they need Bun 1.2", "upgrade Bun"+thenInit)
		return nil
	}
	args := []string{"--reporter=junit", "--reporter-outfile=" + junitFile}
	v.report("junit", junitFile)
	// These two settings win over the flags.
	if p.matches(`(?m)^\s*coverage(Dir|Reporter)\b|^\s*coverage\s*=\s*false`, p.text("bunfig.toml")) {
		p.omit("coverage", "bunfig.toml decides where it goes", "add its lcov report to the verifier")
		p.writes("coverage")
	} else if p.canCover(c) {
		args = append(args, "--coverage", "--coverage-reporter=lcov", "--coverage-dir="+coverageDir)
		v.report("lcov", coverageDir+"/lcov.info")
	}
	return args
}

// nodeArguments sets up node's own runner. Node reads no flag after the first path, so
// a script that names its test files gets the reporters through NODE_OPTIONS, where
// coverage cannot be switched on.
func (p *nodePackage) nodeArguments(v *Verifier, c command) []string {
	if answer, _ := p.ask("node", "--version"); !versionIn(answer).atLeast(20, 11) {
		p.omit("test and coverage reports", "they need Node.js 20.11", "upgrade Node.js"+thenInit)
		return nil
	}
	const reporter, destination = "--test-reporter", "--test-reporter-destination"
	namesPaths := slices.ContainsFunc(c.words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") })
	// Reporters and destinations pair up by position, and NODE_OPTIONS come first.
	unpaired := c.hasFlag(reporter) && !c.hasFlag(destination)
	viaEnv := namesPaths || unpaired
	if viaEnv && strings.Contains(strings.Join(c.env, " "), "NODE_OPTIONS=") {
		return nil
	}
	args := []string{reporter + "=junit", destination + "=" + junitFile}
	v.report("junit", junitFile)
	const coverage = "--experimental-test-coverage"
	switch {
	case !c.hasFlag(coverage) && (viaEnv || c.program() != "node" || c.hasFlag("--import", "--loader")):
		p.omit("coverage", "node cannot be asked for it from outside this script", "add "+coverage+" to the script"+thenInit)
	case p.canCover(c):
		if !c.hasFlag(coverage) {
			args = append(args, coverage)
		}
		args = append(args, reporter+"=lcov", destination+"=${OUT}/lcov.info")
		lcov := Report{Kind: "lcov", File: "${OUT}/lcov.info"}
		if p.manager.berry {
			lcov.Paths = []string{"!**/.pnp.*", "!**/.yarn/**"} // Node measures Yarn's loader too.
		}
		v.Reports = append(v.Reports, lcov)
	}
	if !c.hasFlag(reporter) {
		args = append(args, reporter+"=spec")
	}
	if !c.hasFlag(destination) {
		args = append(args, destination+"=stdout")
	}
	if !viaEnv {
		return args
	}
	for i, arg := range args {
		if strings.Contains(arg, "${OUT}") {
			args[i] = `"` + arg + `"`
		}
	}
	v.setEnv("NODE_OPTIONS", strings.Join(args, " "))
	return nil
}
