package python

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/survey"

	"github.com/bmatcuk/doublestar/v4"
)

// A pythonEnv is the interpreter that a project's verifiers use.
type pythonEnv struct {
	python []string
	// venv is the virtual environment's directory, if no manager activates it.
	venv string
	// installed has the distributions that are there now, or that setup will install.
	installed map[string]bool
	// private is true if it belongs to the project, and not to the machine.
	private bool
}

// listDistributions prints what is installed. The working directory leaves the import
// path first, so that none of the project's code runs.
const listDistributions = `import sys
sys.path = [p for p in sys.path if p]
from importlib.metadata import distributions
for d in distributions(): print(d.metadata["Name"], d.version)`

// chooseEnv prefers the project's own manager, then its virtual environment, then the
// machine's interpreter if that has all that is needed, and otherwise has setup make a
// virtual environment. It never installs into the machine's interpreter. It returns
// false if there is no Python at all.
func (p *pythonProject) chooseEnv(tools []string) bool {
	sets := p.chooseSets(tools)
	p.env = pythonEnv{installed: map[string]bool{}, private: true}
	venv := strings.TrimSuffix(p.First(".venv/pyvenv.cfg", "venv/pyvenv.cfg"), "/pyvenv.cfg")
	switch {
	case p.uvRoot() != nil && p.Machine.Has("uv"):
		p.useUV(sets)
	case (p.Tool.Poetry != nil || p.Has("poetry.lock")) && p.Machine.Has("poetry"):
		p.usePoetry(sets)
	case venv != "":
		p.useVenv(venv, sets)
	case p.interpreter() == "":
		return false
	case !p.useMachine(sets):
		p.useVenv(".venv", sets)
	}
	return true
}

func (p *pythonProject) interpreter() string {
	for _, name := range []string{"python3", "python"} {
		if p.Machine.Has(name) {
			return name
		}
	}
	return ""
}

func (p *pythonProject) expect(sets ...requirementSet) {
	for _, set := range sets {
		for _, spec := range set.specs {
			p.env.installed[p.distribution(spec)] = true
		}
	}
	p.env.installed["pytest"] = p.env.installed["pytest"] || p.env.installed["pytest-cov"]
}

// uvRoot returns the project or workspace whose uv.lock governs this one.
func (p *pythonProject) uvRoot() *pythonProject {
	if root := p.parent; root != nil && root.Tool.UV != nil && root.Tool.UV.Workspace != nil {
		matches := func(glob string) bool {
			ok, _ := doublestar.Match(path.Clean(glob), survey.Relative(root.Dir, p.Dir))
			return ok
		}
		if w := root.Tool.UV.Workspace; slices.ContainsFunc(w.Members, matches) &&
			!slices.ContainsFunc(w.Exclude, matches) {
			return root
		}
	}
	if p.Has("uv.lock") || p.Tool.UV != nil {
		return p
	}
	return nil
}

func (p *pythonProject) useUV(sets []requirementSet) {
	root := p.uvRoot()
	sync := []string{"uv", "sync", "--quiet", "--inexact"}
	if root.Watches("uv.lock") {
		sync = append(sync, "--locked")
	}
	if root.Tool.UV != nil && root.Tool.UV.Workspace != nil {
		sync = append(sync, "--all-packages")
	}
	for _, set := range slices.Concat(p.sets, root.sets) {
		if set.kind == setAlways || set.kind == setGroup && set.name == "dev" {
			p.expect(set)
		}
	}
	if root != p {
		sets = slices.Concat(sets, root.chooseSets([]string{"pytest"}))
	}
	for _, set := range sets {
		flag := map[setKind]string{setExtra: "--extra=", setGroup: "--group="}[set.kind]
		if flag != "" && flag+set.name != "--group=dev" && !slices.Contains(sync, flag+set.name) {
			sync = append(sync, flag+set.name)
			p.expect(set)
		}
	}
	p.env.python = []string{"uv", "run", "--no-sync", "python"}
	p.Shared.Setup, p.Shared.SetupDir = [][]string{sync}, root.Dir
	p.Shared.PassEnv = []string{"UV_CACHE_DIR", "UV_DEFAULT_INDEX"}
}

func (p *pythonProject) usePoetry(sets []requirementSet) {
	install := []string{"poetry", "install", "--no-interaction"}
	optional := func(set requirementSet) bool {
		return p.Tool.Poetry != nil && p.Tool.Poetry.Group[set.name].Optional
	}
	for _, set := range p.sets {
		if set.kind == setAlways || set.kind == setGroup && !optional(set) {
			p.expect(set)
		}
	}
	for _, set := range sets {
		if set.kind == setExtra {
			install = append(install, "--extras="+set.name)
			p.expect(set)
		} else if set.kind == setGroup && optional(set) {
			install = append(install, "--with="+set.name)
			p.expect(set)
		}
	}
	p.env.python = []string{"poetry", "run", "python"}
	p.Shared.Setup = [][]string{install}
}

// useMachine takes the interpreter on PATH if nothing needs to be installed.
func (p *pythonProject) useMachine(sets []requirementSet) bool {
	answer, _ := p.Ask(p.interpreter(), "-c", listDistributions)
	installed, versions := map[string]bool{}, map[string]string{}
	for line := range strings.Lines(answer) {
		name, release, _ := strings.Cut(strings.TrimSpace(line), " ")
		name = p.distribution(name)
		if !installed[name] { // The first on the import path is the one in use.
			installed[name], versions[name] = true, release
		}
	}
	for _, set := range sets {
		for _, spec := range set.specs {
			if name := p.distribution(spec); !installed[name] || !p.satisfies(versions[name], spec) {
				return false
			}
		}
	}
	// An installed copy of the project is no help: it is not this tree's code.
	if p.needsInstall() {
		return false
	}
	p.env = pythonEnv{python: []string{p.interpreter()}, installed: installed}
	p.Shared.PassEnv = []string{"PYENV_ROOT", "PYENV_VERSION"}
	return true
}

func (p *pythonProject) installable() bool {
	return p.Project != nil || p.Tool.Poetry != nil || p.Has("setup.py")
}

func (p *pythonProject) hasCompiledParts() bool {
	backend := p.settings.value("build-backend", "build-system")
	return p.settings.hasName("ext_modules") || p.setup.argument("ext_modules") != nil ||
		slices.Contains([]string{"maturin", "mesonpy", "scikit_build_core.build"}, backend)
}

// needsInstall reports whether the code cannot run straight from the tree: it has parts
// to compile or generate, only an installer can tell its dependencies, or it looks itself up
// among the installed distributions.
func (p *pythonProject) needsInstall() bool {
	generated := []string{"version_file", "write_to", "pytest11"}
	built := p.hasCompiledParts() || p.settings.hasName(generated...) ||
		slices.ContainsFunc(generated, func(name string) bool { return p.setup.argument(name) != nil })
	computed := p.setup.computes("install_requires") ||
		p.Project != nil && slices.Contains(p.Project.Dynamic, "dependencies")
	const asksForItself = `importlib[._]metadata|importlib import metadata|pkg_resources`
	return p.installable() && (built || computed || p.AnyContains(p.sources, asksForItself))
}

// useVenv has setup create the virtual environment where it is missing, as in a new
// worktree, and install again whenever a file that declares dependencies has changed.
func (p *pythonProject) useVenv(venv string, sets []requirementSet) {
	python := venv + "/bin/python"
	p.env.python, p.env.venv = []string{python}, venv
	present, _ := fs.Glob(p.FS, path.Join(survey.GlobQuote(p.Dir), venv, "lib/python*/site-packages/*.dist-info"))
	for _, dir := range present {
		name, _, _ := strings.Cut(path.Base(dir), "-")
		p.env.installed[p.distribution(name)] = true
	}
	existing := p.Has(venv + "/pyvenv.cfg")
	// What was installed by hand must also be there in a fresh checkout.
	var byHand []string
	for _, tool := range p.wanted {
		if !p.declares(tool) && (p.env.installed[tool] || tool == "pytest") {
			byHand = append(byHand, tool)
		}
	}
	sets = append(sets, requirementSet{kind: setLoose, specs: byHand})

	create, install := p.interpreter()+" -m venv "+venv, python+" -m pip install --quiet"
	if existing && !p.env.installed["pip"] && p.Machine.Has("uv") {
		create, install = "uv venv --quiet "+venv, "uv pip install --quiet --python "+python
	} else if existing && (!p.env.installed["pip"] || p.interpreter() == "") {
		return
	}
	p.expect(sets...)
	p.Shared.Setup = [][]string{p.venvSetup(venv, create, install, sets)}
	p.Shared.PassEnv = []string{"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"}
	if venv != ".venv" {
		p.WritesGlob(venv)
	}
}

// venvSetup returns a script that installs its arguments, unless a checksum of them and
// of the files behind them shows that it already has. pip alone would take seconds.
func (p *pythonProject) venvSetup(venv, create, install string, sets []requirementSet) []string {
	script := "test -d " + venv + " || { " + create + "; echo '*' >" + venv + "/.gitignore; }"
	args, inputs := p.pipArguments(sets)
	if len(args) == 0 {
		return []string{"sh", "-ec", script}
	}
	declared := `echo "$@"`
	if len(inputs) > 0 {
		declared += "; cat " + strings.Join(inputs, " ")
	}
	// An editable install does not compile an extension again by itself.
	if p.installable() && p.hasCompiledParts() {
		declared += `; find . -type f | grep -E '\.(c|cc|cpp|h|hpp|pyx|pxd|rs)$' | grep -Ev '^./(` + venv +
			`|build|target)/' | sort | tr '\n' '\0' | xargs -0 cat`
	}
	stamp := venv + "/proctor.stamp"
	script = strings.Join([]string{
		script,
		"want=$({ " + declared + "; } | cksum)",
		`test "$want" = "$(cat ` + stamp + ` 2>/dev/null)" && exit`,
		install + ` "$@"`,
		`echo "$want" >` + stamp,
	}, "\n")
	return survey.Join([]string{"sh", "-ec", script, "sh"}, args...)
}

// pipArguments returns what to install, and the files that declare it.
func (p *pythonProject) pipArguments(sets []requirementSet) (args, inputs []string) {
	var extras []string
	editable := p.needsInstall()
	for _, set := range sets {
		switch set.kind {
		case setAlways:
			editable = true
		case setExtra:
			editable, extras = true, append(extras, set.name)
		case setFile:
			args, inputs = append(args, "--requirement="+set.name), append(inputs, set.name)
		case setGroup, setLoose:
			args = append(args, set.specs...)
		}
	}
	if editable {
		project := "--editable=."
		if len(extras) > 0 {
			project += "[" + strings.Join(extras, ",") + "]"
		}
		args = survey.Join([]string{project}, args...)
		inputs = append(inputs, p.Named(`^(pyproject\.toml|setup\.cfg|setup\.py)$`)...)
	}
	return args, inputs
}
