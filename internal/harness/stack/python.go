package stack

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/harness/contract"
)

type pythonProject struct {
	*unit
	pyproject
	parent *pythonProject // The nearest project above this one.
	// config is the text of the files where Python's tools keep their settings.
	config         string
	sources, tests []string
	sets           []requirementSet
	// wanted lists the tools that the project's tests and configuration call for.
	wanted []string
	env    pythonEnv
}

const pythonTestFiles = `(^|/)(test[^/]*|[^/]*_tests?|tests?/[^/]*)\.py$`

func detectPython(s *survey) {
	dirs := pythonDirs(s)
	var projects []*pythonProject
	for _, dir := range dirs {
		p := &pythonProject{unit: s.unit("python", dir)}
		for _, other := range projects {
			if within(dir, other.dir) {
				p.parent = other
			}
		}
		projects = append(projects, p)
		p.config = p.text("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", ".pytest.ini", "pytest.toml", ".coveragerc")
		p.sources = p.own(`\.py$`, dirs)
		p.tests = slices.DeleteFunc(p.filter(p.sources, pythonTestFiles), func(name string) bool {
			return !p.matches(`(?m)^\s*(async )?def test`, p.text(name))
		})
		p.readRequirements()
		if len(p.tests) == 0 && !strings.Contains(p.config, "--doctest-") {
			p.omitUntested()
			continue
		}
		p.wanted = p.wantedTools()
		if !p.chooseEnv(p.wanted) {
			p.lacksToolchain("python3")
			continue
		}
		p.addTests(p.below(dirs))
		p.addTools()
	}
}

// pythonDirs lists the projects. A list of requirements or a test runner's settings mark
// one only where no other surrounds it, and bare tests only where nothing else was found.
func pythonDirs(s *survey) []string {
	manifests := []string{"pyproject.toml", "setup.py", "setup.cfg"}
	var dirs []string
	for _, dir := range s.packages(append(manifests, "requirements.txt", "requirements-dev.txt", "Pipfile", "pytest.ini", "tox.ini", "manage.py")...) {
		u := s.unit("python", dir)
		// A setup.py inside a package is an ordinary module.
		declared := u.has("pyproject.toml", "setup.cfg") || u.has("setup.py") && (dir == "." || !u.has("__init__.py"))
		switch surrounded := slices.ContainsFunc(dirs, func(outer string) bool { return within(dir, outer) }); {
		case declared, !surrounded && !isTestDir(path.Base(dir)) && len(u.named(`\.py$`)) > 0:
			dirs = append(dirs, dir)
		}
	}
	root := s.unit("python", ".")
	if len(dirs) == 0 && !s.hasTests() && (s.options.Stack != "" || genericCommand(root) == nil) &&
		len(root.own(`^(tests?/.*)?test[^/]*\.py$|^[^/]*_test\.py$`, nil)) > 0 {
		return []string{"."}
	}
	return dirs
}

func (p *pythonProject) wantedTools() []string {
	var tools []string
	if p.has("pytest.ini", ".pytest.ini", "pytest.toml") || p.matches(`(?m)^\[(tool[.:])?pytest`, p.config) ||
		p.declares("pytest") || len(p.filter(p.sources, `(^|/)conftest\.py$`)) > 0 ||
		p.anyContains(p.tests, `(?m)^(import pytest|from pytest|(async )?def test)`) ||
		!p.anyContains(p.sources, `\bunittest\b|\bTestCase\b`) {
		tools = append(tools, "pytest", "pytest-cov")
	}
	for _, tool := range pythonTools() {
		if p.configures(tool) {
			tools = append(tools, tool.name)
		}
	}
	return tools
}

// importRoot returns the directory that holds the project's packages.
func (p *pythonProject) importRoot() string {
	const declared = `(?m)^\s*where\s*=\s*\[?\s*["']?([\w-]+)|package.dir\s*=\s*\{?\s*(?:""|'')?\s*[:=]\s*["']?([\w-]+)`
	candidates := []string{"src"}
	if m := p.pattern(declared).FindStringSubmatch(p.config + p.text("setup.py")); m != nil {
		candidates = []string{m[1] + m[2], "src"}
	}
	for _, dir := range candidates {
		if len(p.filter(p.sources, "^"+dir+"/")) > 0 && !p.has(dir+"/__init__.py") {
			return dir
		}
	}
	return "."
}

// codePaths lists the directories of the project's own code, or else its modules.
func (p *pythonProject) codePaths() []string {
	if root := p.importRoot(); root != "." {
		return []string{root}
	}
	var packages, modules []string
	for _, name := range p.filter(p.sources, `^\w+(/__init__)?\.py$`) {
		if dir := path.Dir(name); dir != "." && !isTestDir(dir) {
			packages = append(packages, dir)
		} else if dir == "." && !p.matches(pythonTestFiles+`|^(setup|conftest|noxfile)\.py$`, name) {
			modules = append(modules, name)
		}
	}
	if len(packages) > 0 {
		return packages
	}
	return modules
}

func (p *pythonProject) addTests(nested []string) {
	var v *Verifier
	switch usesPytest := slices.Contains(p.wanted, "pytest"); {
	case usesPytest && !p.env.installed["pytest"]:
		p.cannotTest("the tests need pytest, which is neither installed nor a dependency", "add it"+thenInit)
		return
	case p.has("manage.py") && p.declares("django") && !p.env.installed["pytest-django"]:
		v = p.add(RoleTests, "tests", join(p.env.python, "manage.py", "test")...)
		v.note(exitCodeOnly)
	case usesPytest:
		v = p.addPytest(nested)
	default:
		v = p.addUnittest()
	}
	if venv := p.env.venv; venv != "" {
		// Tests start the environment's other programs by name.
		v.Run = join([]string{"sh", "-c", `PATH="$PWD/` + venv + `/bin:$PATH" exec "$@"`, "sh"}, v.Run...)
	}
	if root := p.importRoot(); root != "." {
		v.setEnv("PYTHONPATH", path.Join("${ROOT}", p.dir, root))
	}
}

func (p *pythonProject) addPytest(nested []string) *Verifier {
	v := p.add(RoleTests, "tests", join(p.env.python, "-m", "pytest", "--junitxml="+junitFile)...)
	v.Runner = contract.Pytest
	v.report("junit", junitFile)
	if p.matches(`--(lf|last-failed|sw|stepwise)\b`, p.config) {
		v.Run = append(v.Run, "--cache-clear")
	}
	// Left alone, pytest would also collect other projects' tests, and examples.
	if !p.matches(`(?m)^testpaths\b`, p.config) {
		for _, name := range p.named(`(^|/)(test_[^/]*|[^/]*_test)\.py$`) {
			if top, _, _ := strings.Cut(name, "/"); foreign(top) && !strings.HasPrefix(top, ".") && !slices.Contains(nested, top) {
				nested = append(nested, top)
			}
		}
	}
	for _, dir := range nested {
		v.Run = append(v.Run, "--ignore="+dir)
	}
	if !p.env.installed["pytest-cov"] {
		p.omit("coverage", "pytest-cov is not installed", "add it to the test dependencies"+thenInit)
		return v
	}
	const coverage = "${OUT}/coverage.xml"
	measures := p.matches(`--cov\b`, p.iniSection(p.config, "tool.pytest.ini_options")+p.iniSection(p.config, "pytest")+
		p.iniSection(p.config, "tool:pytest")+p.iniSection(p.config, "tool.pytest"))
	switch code := p.codePaths(); {
	case measures:
	case p.matches(`(?m)^source(_pkgs)?\s*=`, p.iniSection(p.config, "tool.coverage.run")+p.iniSection(p.config, "coverage:run")+p.iniSection(p.config, "run")):
		v.Run = append(v.Run, "--cov")
	case len(code) == 0 || strings.HasSuffix(code[0], ".py"):
		v.Run = append(v.Run, "--cov=.")
	default:
		for _, dir := range code {
			v.Run = append(v.Run, "--cov="+dir)
		}
	}
	v.Run = append(v.Run, "--cov-report=xml:"+coverage)
	v.setEnv("COVERAGE_FILE", "${OUT}/.coverage")
	v.report("cobertura", coverage)
	threshold := p.findNumber(`(?m)^[^#\n]*fail[_-]under\s*[= ]\s*([\d.]+)`, p.config)
	if threshold > 0 && !measures && p.automates(`\bcombine\b`) {
		v.Run = append(v.Run, "--cov-fail-under=0")
		v.note("The project's coverage threshold is for several runs combined, so it does not apply to this one.")
	} else {
		v.requireCoverage(threshold)
	}
	return v
}

// listingUnittest is python -m unittest, which also lists its tests in the file that
// its first argument names. unittest has no report of its own, and before
// Python 3.12 it succeeds when it finds no test.
const listingUnittest = `import os, sys, unittest
report, lines = sys.argv.pop(1), []
def note(event, line):
    inner = getattr(unittest.TextTestResult, event)
    def outer(self, test, *more):
        if event != "addSubTest" or more[1]: lines.append(line % " > ".join(test.id().rsplit(".", 1)))
        inner(self, test, *more)
    setattr(unittest.TextTestResult, event, outer)
note("addSuccess", "ok - %s")
for event in "addFailure", "addError", "addUnexpectedSuccess", "addSubTest": note(event, "not ok - %s")
for event in "addSkip", "addExpectedFailure": note(event, "ok - %s # SKIP")
sys.path[0] = os.getcwd()
result = unittest.main(None, exit=False).result
with open(report, "w", encoding="utf-8") as f: print("1..%d" % len(lines), *lines, sep="\n", file=f)
sys.exit(not result.wasSuccessful())`

func (p *pythonProject) addUnittest() *Verifier {
	const results = "${OUT}/unittest.tap"
	v := p.add(RoleTests, "tests", join(p.env.python, "-c", listingUnittest, results, "discover")...)
	v.note("This is python -m unittest, made to list its tests as TAP.")
	v.report("tap", results)
	// Discovery does not enter a directory that is not a package.
	start := path.Dir(p.tests[0])
	for _, name := range p.tests {
		for !within(name, start) {
			start = path.Dir(start)
		}
	}
	for start != "." && p.has(start+"/__init__.py") {
		start = path.Dir(start)
	}
	if start != "." {
		v.Run = append(v.Run, "--start-directory="+start)
	}
	if len(p.filter(p.tests, `(^|/)test[^/]*$`)) < len(p.tests) {
		v.Run = append(v.Run, "--pattern=*test*.py")
	}
	for _, name := range p.tests {
		for dir := path.Dir(name); dir != start; dir = path.Dir(dir) {
			if !p.has(dir + "/__init__.py") {
				return p.listUnittests(v, results)
			}
		}
	}
	p.omit("coverage", "unittest does not measure it", "add pytest and pytest-cov to the test dependencies"+thenInit)
	return v
}

// listUnittests names the test files one by one, where discovery would miss some.
func (p *pythonProject) listUnittests(v *Verifier, results string) *Verifier {
	v.Run = join(join(p.env.python, "-c", listingUnittest, results), p.tests...)
	p.omit("test discovery", "some directories of tests have no __init__.py, so the verifier lists today's files",
		"add the __init__.py files"+thenInit)
	return v
}
