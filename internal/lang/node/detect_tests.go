package node

import (
	"slices"
	"strings"

	"proctor/internal/lang/survey"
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
				files = append(files, survey.Relative(p.Dir, member.Dir)+"/"+name)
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
	case len(run.runner.words) > 0 && !p.AnyContains(p.Own(scriptFiles, nil), `\b(test|it|describe)(\.\w+)?\(`):
		return nil
	}
	return run
}

// testedByRoot reports whether the workspace's own script runs this member's test files.
func (p *nodePackage) testedByRoot() bool {
	return p != p.root && len(p.testFiles) > 0 && !parseScript(p.root.Scripts["test"]).testsNothing() &&
		!p.root.fansOut("test")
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
	case p.depends("ava"):
		return direct("ava")
	case p.manager.name == "bun":
		return direct("bun", "test")
	case p.AnyContains(p.testFiles, `["']node:test["']`):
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
			last.words = last.words[wrapperOf(last.words, p.Scripts):]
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
		p.CannotTest("the test script runs "+missing+", which is not a dependency",
			"add it to devDependencies"+survey.ThenInit)
		return
	}
	if s := parseScript(p.Scripts[run.script]); s.hidesFailure() || p.handsOverToHidden(s) {
		first := s.commands[0]
		if len(s.commands) > 2 || first.runner() == "" || strings.ContainsAny(p.Scripts[run.script], "*$") {
			p.CannotTest("the test script succeeds even when tests fail", "let it keep their exit code"+survey.ThenInit)
			return
		}
		p.Omit("the test script", "it succeeds even when tests fail, so the verifier starts the runner itself",
			"let it keep their exit code"+survey.ThenInit)
		run = &testRun{runner: first}
	}
	v := p.startTests(run)
	var args []string
	if p.takesReportArguments(v, run.runner) {
		args = p.reportArguments(v, run.runner)
	} else {
		p.askRunner(v)
	}
	if len(v.Reports) == 0 {
		v.Note(survey.ExitCodeOnly)
	}
	p.planAudit(v, run.script)
	// A script or a runner's settings may ask for coverage that init could not redirect.
	settings := p.Text(append(p.Named(`^(jest|vitest|vite)\.config\.\w+$`), "package.json")...)
	if !measuresCoverage(v) && p.Matches(`--coverage\b|collectCoverage\b|\bcoverage\s*:`, settings) {
		p.Writes("coverage")
	}
	if len(args) > 0 && run.script != "" {
		if p.manager.name == "npm" {
			run.separators++
		} else if run.separators > 0 && p.manager.name != "pnpm" && !p.manager.berry {
			run.separators++ // Bun and Yarn 1 drop a leading one.
		}
		args = survey.Join(slices.Repeat([]string{"--"}, run.separators), args...)
	}
	v.Run = append(v.Run, args...)
}

// handsOverToHidden reports whether a script only calls another, which hides failures that no report would show.
func (p *nodePackage) handsOverToHidden(s script) bool {
	for range len(p.Scripts) {
		if len(s.commands) != 1 || s.commands[0].calls(p.Scripts) == "" {
			break
		}
		s = parseScript(p.Scripts[s.commands[0].calls(p.Scripts)])
	}
	return s.hidesFailure() && !slices.ContainsFunc(s.commands, func(c command) bool {
		return c.runner() != "" || c.calls(p.Scripts) != ""
	})
}

func (p *nodePackage) startTests(run *testRun) *survey.Verifier {
	if run.script != "" {
		return p.addScript(survey.RoleTests, "tests", run.script)
	}
	argv := run.runner.words
	if program := run.runner.program(); program != "node" && program != "bun" {
		argv = p.exec(program, argv...)
	} else if program == "node" && p.manager.berry {
		argv = survey.Join([]string{"yarn"}, argv...)
	}
	v := p.Add(survey.RoleTests, "tests", argv...)
	for _, assignment := range run.runner.env {
		name, value, _ := strings.Cut(assignment, "=")
		v.SetEnv(name, value)
	}
	return v
}

// reportArguments returns the arguments that make the runner write reports, and declares those.
func (p *nodePackage) reportArguments(v *survey.Verifier, c command) []string {
	if !p.canReport(c.runner()) {
		return nil
	}
	v.Runner = c.runner()
	switch v.Runner {
	case jest.Name:
		return p.jestArguments(v, c)
	case vitest.Name:
		return p.vitestArguments(v, c)
	case bunTest.Name:
		return p.bunArguments(v, c)
	}
	return p.nodeArguments(v, c)
}

const coverageDir = "${OUT}/coverage"

// canCover reports whether the tests load the package's code in their own process.
// Otherwise the coverage report would be empty, and an empty report is red.
func (p *nodePackage) canCover(c command) bool {
	const localImport = `(from|require\(|import\(?)\s*["'](\.[^"']*|[@~#]/[^"']*|src/[^"']*)["']`
	for _, name := range p.testFiles {
		for _, m := range p.Pattern(localImport).FindAllStringSubmatch(p.Text(name), -1) {
			if !c.wrapped && !p.Matches(`\.json$|helper|fixture|support`, m[2]) {
				return true
			}
		}
	}
	if c.wrapped {
		p.Omit("coverage", "another tool wraps the test runner", "add that tool's lcov report to the verifier")
	} else {
		p.Omit("coverage", "no test imports the package's code by path", "add a coverage report to the verifier")
	}
	return false
}

func (p *nodePackage) jestArguments(v *survey.Verifier, c command) []string {
	args := []string{"--ci"}
	if c.hasFlag("--watch", "--watchAll") {
		args = append(args, "--watch=false", "--watchAll=false")
	}
	const results = "${OUT}/jest.json"
	args = append(args, "--json", "--outputFile="+results)
	v.Report("jest", results)
	if !c.hasFlag("--coverageDirectory", "--no-coverage") && p.canCover(c) {
		args = append(args, "--coverage", "--coverageReporters=lcovonly", "--coverageDirectory="+coverageDir)
		v.Report("lcov", coverageDir+"/lcov.info")
		v.RequireCoverage(p.Jest.CoverageThreshold.Global.Lines)
	}
	return args
}

func (p *nodePackage) vitestArguments(v *survey.Verifier, c command) []string {
	var args []string
	if c.hasFlag("watch", "--watch") {
		args = append(args, "--run")
	}
	args = append(args, "--reporter=default", "--reporter=junit", "--outputFile.junit="+survey.JUnitFile)
	v.Report("junit", survey.JUnitFile)
	switch v8 := p.depends("@vitest/coverage-v8"); {
	case !v8 && !p.depends("@vitest/coverage-istanbul"):
		p.Omit("coverage",
			"Vitest has no coverage provider", "add @vitest/coverage-v8 to devDependencies"+survey.ThenInit)
	case !c.hasFlag("--coverage.reportsDirectory", "--no-coverage") && p.canCover(c):
		if !c.hasFlag("--coverage", "--coverage.enabled") {
			args = append(args, "--coverage.enabled")
		}
		if !v8 && !c.hasFlag("--coverage.provider") {
			args = append(args, "--coverage.provider=istanbul")
		}
		args = append(args, "--coverage.reporter=lcovonly", "--coverage.reportsDirectory="+coverageDir)
		v.Report("lcov", coverageDir+"/lcov.info")
	}
	return args
}

func (p *nodePackage) bunArguments(v *survey.Verifier, c command) []string {
	args := []string{"--reporter=junit", "--reporter-outfile=" + survey.JUnitFile}
	v.Report("junit", survey.JUnitFile)
	// These two settings win over the flags.
	if p.Matches(`(?m)^\s*coverage(Dir|Reporter)\b|^\s*coverage\s*=\s*false`, p.Text("bunfig.toml")) {
		p.Omit("coverage", "bunfig.toml decides where it goes", "add its lcov report to the verifier")
		p.Writes("coverage")
	} else if p.canCover(c) {
		args = append(args, "--coverage", "--coverage-reporter=lcov", "--coverage-dir="+coverageDir)
		v.Report("lcov", coverageDir+"/lcov.info")
	}
	return args
}

// nodeArguments sets up node's own runner. Node reads no flag after the first path, so
// a script that names its test files gets the reporters through NODE_OPTIONS, where
// coverage cannot be switched on.
func (p *nodePackage) nodeArguments(v *survey.Verifier, c command) []string {
	namesPaths := slices.ContainsFunc(c.words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") })
	// Reporters and destinations pair up by position, and NODE_OPTIONS come first.
	unpaired := c.hasFlag(reporterFlag) && !c.hasFlag(destinationFlag)
	viaEnv := namesPaths || unpaired
	args := []string{reporterFlag + "=junit", destinationFlag + "=" + survey.JUnitFile}
	v.Report("junit", survey.JUnitFile)
	const coverage = "--experimental-test-coverage"
	switch {
	case !c.hasFlag(coverage) && (viaEnv || c.program() != "node" || c.hasFlag("--import", "--loader")):
		p.Omit("coverage", "node cannot be asked for it from outside this script",
			"add "+coverage+" to the script"+survey.ThenInit)
	case p.canCover(c):
		if !c.hasFlag(coverage) {
			args = append(args, coverage)
		}
		args = append(args, reporterFlag+"=lcov", destinationFlag+"=${OUT}/lcov.info")
		lcov := survey.Report{Kind: "lcov", File: "${OUT}/lcov.info"}
		if p.manager.berry {
			lcov.Paths = []string{"!**/.pnp.*", "!**/.yarn/**"} // Node measures Yarn's loader too.
		}
		v.Reports = append(v.Reports, lcov)
	}
	if !c.hasFlag(reporterFlag) {
		args = append(args, reporterFlag+"=spec")
	}
	if !c.hasFlag(destinationFlag) {
		args = append(args, destinationFlag+"=stdout")
	}
	if !viaEnv {
		return args
	}
	for i, arg := range args {
		if strings.Contains(arg, "${OUT}") {
			args[i] = `"` + arg + `"`
		}
	}
	v.SetEnv("NODE_OPTIONS", strings.Join(args, " "))
	return nil
}

func measuresCoverage(v *survey.Verifier) bool {
	return slices.ContainsFunc(v.Reports, func(r survey.Report) bool { return r.Kind == "lcov" })
}
