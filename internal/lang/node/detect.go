package node

import (
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
	"proctor/internal/lang/survey"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

var detection = kit.Detection{Stacks: []string{"node", "bun"}, Detect: detectNode}

// packageJSON is what init reads of a package.json.
type packageJSON struct {
	Name, Main, PackageManager                      string
	Scripts                                         map[string]string
	Dependencies, DevDependencies, PeerDependencies map[string]string
	Workspaces, Exports, ESLintConfig               json.RawMessage
	Jest                                            struct {
		CoverageThreshold struct{ Global struct{ Lines float64 } }
	}
}

type nodePackage struct {
	*survey.Unit
	packageJSON
	isBroken bool // Its package.json is not JSON.
	// root is where dependencies are installed: the workspace, or the package itself.
	root    *nodePackage
	members []*nodePackage
	manager packageManager
	// testFiles are its own, not those of the packages below it.
	testFiles []string
	build     *survey.Verifier
	tested    bool
}

const (
	scriptFiles   = `\.[cm]?[jt]sx?$`
	nodeTestFiles = `((^|/)(__tests__|tests?|spec)/.*|(^|[/._-])(tests?|spec)|(^|/)test-[^/]*)` + scriptFiles
)

func detectNode(s *survey.Survey) {
	dirs := s.Packages("package.json")
	var roots []*nodePackage
	for _, dir := range dirs {
		p := &nodePackage{Unit: s.Package("node", dir)}
		// A field of an unexpected type is passed over, and the others are still read.
		err := json.Unmarshal([]byte(p.Text("package.json")), &p.packageJSON)
		_, p.isBroken = errors.AsType[*json.SyntaxError](err)
		if p.isBroken {
			s.NoteUnreadable(path.Join(dir, "package.json"), err)
		}
		p.root, p.testFiles = p, p.Own(nodeTestFiles, dirs)
		for _, root := range roots {
			if root.includes(dir) {
				p.root = root
			}
		}
		if p.root == p {
			p.manager = p.chooseManager()
			roots = append(roots, p)
		} else {
			p.manager = p.root.manager
			p.root.members = append(p.root.members, p)
		}
		if p.manager.name == "bun" {
			p.Stack = "bun"
		}
		p.Shared = survey.Verifier{Setup: p.manager.setup(), SetupDir: p.root.Dir, PassEnv: p.root.registryVariables()}
	}
	for _, root := range roots {
		for _, member := range root.members {
			member.addVerifiers()
		}
		root.addVerifiers()
	}
}

// includes reports whether the package is a workspace with a member in dir.
func (p *nodePackage) includes(dir string) bool {
	var listed struct{ Packages []string }
	if json.Unmarshal(p.Workspaces, &listed.Packages) != nil {
		_ = json.Unmarshal(p.Workspaces, &listed)
	}
	_ = yaml.Unmarshal([]byte(p.Text("pnpm-workspace.yaml")), &listed)
	included := false
	for _, glob := range listed.Packages {
		glob, negated := strings.CutPrefix(glob, "!")
		if ok, _ := doublestar.Match(path.Clean(glob), survey.Relative(p.Dir, dir)); ok && survey.Within(dir, p.Dir) {
			if negated {
				return false
			}
			included = true
		}
	}
	return included
}

// registryVariables lists the variables without which the package manager's settings
// cannot be read, such as the token of a private registry.
func (p *nodePackage) registryVariables() []string {
	names := p.FindAll(`\$\{([A-Za-z_]\w*)`, p.Text(".npmrc", ".yarnrc.yml"))
	names = append(names, p.managerVariables()...)
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (p *nodePackage) declares(name string) bool {
	return p.Dependencies[name] != "" || p.DevDependencies[name] != "" || p.PeerDependencies[name] != ""
}

func (p *nodePackage) depends(name string) bool { return p.declares(name) || p.root.declares(name) }

// expand returns the commands of a script, with those of the scripts that it calls.
func (p *nodePackage) expand(name string, callers ...string) []command {
	if slices.Contains(callers, name) {
		return nil
	}
	var commands []command
	for _, c := range parseScript(p.Scripts[name]).commands {
		if called := c.calls(p.Scripts); called != "" {
			commands = append(commands, p.expand(called, append(callers, name)...)...)
		}
		commands = append(commands, c)
	}
	return commands
}

// missingProgram names a well-known tool that the script runs and nothing provides.
func (p *nodePackage) missingProgram(name string) string {
	packages := map[string]string{
		"jest": "jest", "vitest": "vitest", "mocha": "mocha", "ava": "ava", "eslint": "eslint", "prettier": "prettier",
		"tsc": "typescript", "biome": "@biomejs/biome", "standard": "standard", "xo": "xo", "bun": "bun",
	}
	for _, c := range p.expand(name) {
		program := c.words[0]
		provider, bin := packages[program], "node_modules/.bin/"+program
		if provider != "" && !p.depends(provider) && !p.Has(bin) && !p.root.Has(bin) && !p.Machine.Has(program) &&
			!p.Matches(`(?m)(node_modules/|^[\s"'/]*)`+provider+`["@]`, p.root.Text(p.manager.lock)) {
			return program
		}
	}
	return ""
}

// fansOut reports whether a script of a workspace's root runs its members' scripts.
func (p *nodePackage) fansOut(name string) bool {
	return len(p.members) > 0 && slices.ContainsFunc(p.expand(name), func(c command) bool {
		return slices.Contains([]string{"turbo", "lerna", "nx"}, c.program()) || isManager(c.program()) &&
			c.hasFlag("-r", "--recursive", "--filter", "-F", "--workspaces", "-ws", "-w", "--workspace", "workspaces",
				"workspace")
	})
}

func (p *nodePackage) addVerifiers() {
	test := p.findTests()
	membersTested := slices.ContainsFunc(p.members, func(m *nodePackage) bool { return m.tested })
	switch {
	case test == nil && (p.testedByRoot() || p.isBroken):
		return
	case test == nil && !membersTested && len(p.testFiles) > 0:
		p.Omit("the "+p.Stack+" package", "it has test files, but no script or runner for them",
			"add a test script"+survey.ThenInit)
		return
	case test == nil && !membersTested:
		p.OmitUntested()
		return
	case p.manager.missing != "":
		if test != nil {
			p.tested = true
			p.LacksToolchain(p.manager.missing)
		}
		return
	}
	p.Shared.Needs = p.siblingBuilds()
	if test != nil {
		p.tested = true
		first := len(p.Plan.Verifiers)
		p.addTests(test)
		v := p.Plan.Verifiers[first]
		if test.script != "" {
			p.inOwnWay(v, test.script)
		}
		p.addOtherRunners(v)
	}
	p.addLint()
	p.addTypes()
	if p.root == p {
		p.addAudit()
	}
}

// siblingBuilds returns the builds of the workspace's packages that this one imports
// through their build output, which a fresh checkout lacks and an old one has stale.
func (p *nodePackage) siblingBuilds(visiting ...*nodePackage) []*survey.Verifier {
	var builds []*survey.Verifier
	visiting = append(visiting, p)
	for _, sibling := range p.root.members {
		if slices.Contains(visiting, sibling) || !p.declares(sibling.Name) {
			continue
		}
		outputs := sibling.builtEntries()
		if len(outputs) == 0 {
			builds = append(builds, sibling.siblingBuilds(visiting...)...)
			continue
		}
		builds = append(builds, sibling.addBuild(outputs, visiting...))
	}
	return builds
}

// addBuild returns the verifier that builds the package, and adds it if it is the first to ask.
func (p *nodePackage) addBuild(outputs []string, visiting ...*nodePackage) *survey.Verifier {
	if p.build == nil {
		needs := p.siblingBuilds(visiting...)
		p.build = p.addScript(survey.RoleBuild, "build", "build")
		p.build.Needs = needs
		for _, output := range outputs {
			p.Writes(output)
		}
	}
	return p.build
}

// builtEntries lists where the package's entry points are, if its build script makes them.
func (p *nodePackage) builtEntries() []string {
	if p.Scripts["build"] == "" {
		return nil
	}
	found := map[string]bool{}
	for _, entry := range append(p.FindAll(`"(\./[^"]+)"\s*[,}\]]`, string(p.Exports)+","), p.Main) {
		top, _, _ := strings.Cut(path.Clean(entry), "/")
		if entry != "" && !strings.Contains(top, "*") && !p.Watches(top) && !p.Watches(top+".js") {
			found[top] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// addScript adds a verifier that runs one of the package's scripts.
func (p *nodePackage) addScript(role survey.Role, name, script string) *survey.Verifier {
	v := p.Add(role, name, p.manager.name, "run", script)
	for _, c := range slices.Concat(p.expand("pre"+script), p.expand(script)) {
		switch c.program() {
		case "turbo":
			v.SetEnv("TURBO_FORCE", "true")
			p.root.WritesGlob("**/.turbo")
		case "nx", "lerna":
			v.SetEnv("NX_SKIP_NX_CACHE", "true")
			p.root.Writes(".nx")
		case "tsc", "vue-tsc":
			p.allowBuildInfo(c.hasFlag("-b", "--build", "--incremental"))
		}
		if c.wrapped || c.program() == "c8" || c.program() == "nyc" {
			p.Writes("coverage")
		}
		if c.program() == "eslint" && c.hasFlag("--cache") {
			p.Writes(".eslintcache")
		}
	}
	return v
}
