package python

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/shell"
	"proctor/internal/lang/shell/reach"
	"proctor/internal/lang/survey"
)

var detection = kit.Detection{Stacks: []string{"python"}, Detect: detectPython}

type pythonProject struct {
	*survey.Unit
	pyproject
	parent         *pythonProject // The nearest project above this one.
	settings       settings
	setup          setupScript
	sources, tests []string
	sets           []requirementSet
	// wanted lists the tools that the project's tests and configuration call for.
	wanted []string
	env    pythonEnv
}

const pythonTestFiles = `(^|/)(test[^/]*|[^/]*_tests?|tests?/[^/]*)\.py$`

func detectPython(s *survey.Survey) {
	dirs := pythonDirs(s)
	var projects []*pythonProject
	for _, dir := range dirs {
		p := &pythonProject{Unit: s.Package("python", dir)}
		for _, other := range projects {
			if survey.Within(dir, other.Dir) {
				p.parent = other
			}
		}
		projects = append(projects, p)
		p.settings, p.setup = p.readSettings(), setupScript{p.parse("setup.py")}
		p.Sessions = p.noxCommands()
		p.sources = p.Own(`\.py$`, dirs)
		p.tests = slices.DeleteFunc(p.Filter(p.sources, pythonTestFiles), func(name string) bool {
			return !p.Matches(`(?m)^\s*(async )?def test`, p.Text(name))
		})
		p.readRequirements()
		if len(p.tests) == 0 && !p.settings.pytestAdds("--doctest-") {
			p.OmitUntested()
			continue
		}
		p.wanted = p.wantedTools()
		if !p.chooseEnv(p.wanted) {
			p.LacksToolchain("python3")
			continue
		}
		p.addTests(p.Below(dirs))
		p.addTools()
	}
}

// pythonDirs lists the projects. A list of requirements or a test runner's settings mark
// one only where no other surrounds it, and bare tests only where nothing else was found.
func pythonDirs(s *survey.Survey) []string {
	manifests := []string{"pyproject.toml", "setup.py", "setup.cfg"}
	var dirs []string
	for _, dir := range s.Packages(append(manifests, "requirements.txt", "requirements-dev.txt", "Pipfile",
		"pytest.ini", "tox.ini", "manage.py")...) {
		u := s.Package("python", dir)
		// A setup.py inside a package is an ordinary module.
		declared := u.Has("pyproject.toml", "setup.cfg") || u.Has("setup.py") && (dir == "." || !u.Has("__init__.py"))
		switch surrounded := slices.ContainsFunc(dirs, func(outer string) bool { return survey.Within(dir, outer) }); {
		case declared, !surrounded && !survey.IsTestDir(path.Base(dir)) && len(u.Named(`\.py$`)) > 0:
			dirs = append(dirs, dir)
		}
	}
	root := s.Package("python", ".")
	if len(dirs) == 0 && !s.HasTests() && (s.OnlyStack != "" || !hasOtherSuite(root)) &&
		len(root.Own(`^(tests?/.*)?test[^/]*\.py$|^[^/]*_test\.py$`, nil)) > 0 {
		return []string{"."}
	}
	return dirs
}

// hasOtherSuite reports whether the project's test task runs more than pytest or unittest.
func hasOtherSuite(root *survey.Unit) bool {
	entry, found := shell.TestEntry(root)
	if !found {
		return false
	}
	programs := shell.TestPrograms(entry)
	return len(programs) == 0 || slices.ContainsFunc(programs, func(c reach.Command) bool {
		return c.Dir != root.Dir || !slices.ContainsFunc(c.Words[:min(3, len(c.Words))], namesRunner)
	})
}

func namesRunner(word string) bool { return namesPytest(word) || word == "unittest" }

func (p *pythonProject) wantedTools() []string {
	var tools []string
	if p.Has("pytest.ini", ".pytest.ini", "pytest.toml") || p.settings.hasSection(pytestSections...) ||
		p.declares("pytest") || len(p.Filter(p.sources, `(^|/)conftest\.py$`)) > 0 ||
		p.AnyContains(p.tests, `(?m)^(import pytest|from pytest|(async )?def test)`) ||
		!p.AnyContains(p.sources, `\bunittest\b|\bTestCase\b`) {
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
	for _, dir := range []string{p.settings.packageDir(), p.setup.packageDir(), "src"} {
		holdsCode := slices.ContainsFunc(p.sources, func(name string) bool { return strings.HasPrefix(name, dir+"/") })
		if holdsCode && !p.Has(dir+"/__init__.py") {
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
	for _, name := range p.Filter(p.sources, `^\w+(/__init__)?\.py$`) {
		if dir := path.Dir(name); dir != "." && !survey.IsTestDir(dir) {
			packages = append(packages, dir)
		} else if dir == "." && !p.Matches(pythonTestFiles+`|^(setup|conftest|noxfile)\.py$`, name) {
			modules = append(modules, name)
		}
	}
	if len(packages) > 0 {
		return packages
	}
	return modules
}

func (p *pythonProject) addTests(nested []string) {
	var v *survey.Verifier
	switch usesPytest := slices.Contains(p.wanted, "pytest"); {
	case usesPytest && !p.env.installed["pytest"]:
		p.CannotTest("the tests need pytest, which is neither installed nor a dependency", "add it"+survey.ThenInit)
		return
	case p.Has("manage.py") && p.declares("django") && !p.env.installed["pytest-django"]:
		v = p.Add(survey.RoleTests, "tests", survey.Join(p.env.python, "manage.py", "test")...)
		v.AskRunner(unittest.Name, unittest.Reporter.Kind)
	case usesPytest:
		v = p.addPytest(nested)
	default:
		v = p.addUnittest()
	}
	if venv := p.env.venv; venv != "" {
		// Tests start the environment's other programs by name.
		v.Run = survey.Join([]string{"sh", "-c", `PATH="$PWD/` + venv + `/bin:$PATH" exec "$@"`, "sh"}, v.Run...)
	}
	if root := p.importRoot(); root != "." {
		v.SetEnv("PYTHONPATH", path.Join("${ROOT}", p.Dir, root))
	}
	if v.Runner == pytest.Name {
		p.inOwnWays(v)
	}
}

func (p *pythonProject) addPytest(nested []string) *survey.Verifier {
	v := p.Add(survey.RoleTests, "tests", survey.Join(p.env.python, "-m", "pytest", "--junitxml="+survey.JUnitFile)...)
	v.Runner = pytest.Name
	v.Report("junit", survey.JUnitFile)
	if p.settings.pytestAdds("--lf", "--last-failed", "--sw", "--stepwise") {
		v.Run = append(v.Run, "--cache-clear")
	}
	// Left alone, pytest would also collect other projects' tests, and examples.
	if p.settings.value("testpaths", pytestSections...) == "" {
		for _, name := range p.Named(`(^|/)(test_[^/]*|[^/]*_test)\.py$`) {
			if top, _, _ := strings.Cut(name, "/"); survey.Foreign(top) && !strings.HasPrefix(top, ".") &&
				!slices.Contains(nested, top) {
				nested = append(nested, top)
			}
		}
	}
	for _, dir := range nested {
		v.Run = append(v.Run, "--ignore="+dir)
	}
	if !p.env.installed["pytest-cov"] {
		p.Omit("coverage", "pytest-cov is not installed", "add it to the test dependencies"+survey.ThenInit)
		return v
	}
	const coverage = "${OUT}/coverage.xml"
	measures := p.settings.pytestAdds("--cov")
	switch code := p.codePaths(); {
	case measures:
	case p.settings.coverage("run", "source")+p.settings.coverage("run", "source_pkgs") != "":
		v.Run = append(v.Run, "--cov")
	case len(code) == 0 || strings.HasSuffix(code[0], ".py"):
		v.Run = append(v.Run, "--cov=.")
	default:
		for _, dir := range code {
			v.Run = append(v.Run, "--cov="+dir)
		}
	}
	v.Run = append(v.Run, "--cov-report=xml:"+coverage)
	v.SetEnv("COVERAGE_FILE", "${OUT}/.coverage")
	v.Report("cobertura", coverage)
	threshold := p.settings.coverageThreshold()
	if threshold > 0 && !measures && p.Automates("coverage", "combine") {
		v.Run = append(v.Run, "--cov-fail-under=0")
		v.Note("The project's coverage threshold is for several runs combined, so it does not apply to this one.")
	} else {
		v.RequireCoverage(threshold)
	}
	return v
}

func (p *pythonProject) addUnittest() *survey.Verifier {
	v := p.Add(survey.RoleTests, "tests", survey.Join(p.env.python, "-m", "unittest", "discover")...)
	v.AskRunner(unittest.Name, unittest.Reporter.Kind)
	// Discovery does not enter a directory that is not a package.
	start := path.Dir(p.tests[0])
	for _, name := range p.tests {
		for !survey.Within(name, start) {
			start = path.Dir(start)
		}
	}
	for start != "." && p.Has(start+"/__init__.py") {
		start = path.Dir(start)
	}
	if start != "." {
		v.Run = append(v.Run, "--start-directory="+start)
	}
	if len(p.Filter(p.tests, `(^|/)test[^/]*$`)) < len(p.tests) {
		v.Run = append(v.Run, "--pattern=*test*.py")
	}
	for _, name := range p.tests {
		for dir := path.Dir(name); dir != start; dir = path.Dir(dir) {
			if !p.Has(dir + "/__init__.py") {
				return p.listUnittests(v)
			}
		}
	}
	p.Omit("coverage", "unittest does not measure it",
		"add pytest and pytest-cov to the test dependencies"+survey.ThenInit)
	return v
}

// listUnittests names the test files one by one, where discovery would miss some.
func (p *pythonProject) listUnittests(v *survey.Verifier) *survey.Verifier {
	v.Run = survey.Join(survey.Join(p.env.python, "-m", "unittest"), p.tests...)
	p.Omit("test discovery", "some directories of tests have no __init__.py, so the verifier lists today's files",
		"add the __init__.py files"+survey.ThenInit)
	return v
}
