package node

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"proctor/internal/lang/survey"
)

// A packageManager is npm, pnpm, yarn or bun, as one project uses it.
type packageManager struct {
	name  string
	berry bool // Yarn 2 or later.
	// lock is the lock file, or empty if the project has none.
	lock string
	// missing names what must be installed before any of it can run.
	missing string
}

func (p *nodePackage) chooseManager() packageManager {
	locks := map[string]string{
		"bun": p.First("bun.lock", "bun.lockb"), "pnpm": p.First("pnpm-lock.yaml"),
		"yarn": p.First("yarn.lock"), "npm": p.First("package-lock.json", "npm-shrinkwrap.json"),
	}
	declared, release, _ := strings.Cut(p.PackageManager, "@")
	var candidates []string
	if isManager(declared) {
		candidates = []string{declared}
	} else {
		for _, name := range []string{"bun", "pnpm", "yarn", "npm"} {
			if locks[name] != "" {
				candidates = append(candidates, name)
			}
		}
	}
	if len(candidates) == 0 {
		switch {
		case p.Has("pnpm-workspace.yaml"):
			candidates = []string{"pnpm"}
		case p.Has(".yarnrc.yml"):
			candidates = []string{"yarn"}
		case p.Has("bunfig.toml") || p.declares("@types/bun") || p.declares("bun-types") ||
			strings.HasPrefix(p.Scripts["test"], "bun ") || p.AnyContains(p.testFiles, `["']bun:test["']`):
			candidates = []string{"bun"}
		}
	}
	switch p.OnlyStack {
	case "bun":
		candidates = []string{"bun"}
	case "node":
		candidates = slices.DeleteFunc(candidates, func(name string) bool { return name == "bun" })
	}
	if len(candidates) == 0 {
		candidates = []string{"npm"}
	}
	// Of several lock files, take one whose manager is here.
	name := candidates[max(0, slices.IndexFunc(candidates, p.Machine.Has))]
	m := packageManager{name: name, lock: locks[name]}
	m.berry = name == "yarn" && (survey.VersionIn(release).AtLeast(2, 0) || p.Has(".yarnrc.yml") ||
		strings.Contains(p.Text("yarn.lock"), "\n__metadata:"))
	if !p.Machine.Has(name) {
		m.missing = name
	} else if m.berry && !strings.Contains(p.Text(".yarnrc.yml"), "yarnPath") {
		if answer, _ := p.Ask("yarn", "--version"); survey.VersionIn(answer)[0] == 1 {
			m.missing = "yarn 2 or later"
		}
	}
	return m
}

// managerVariables lists the variables by which Corepack and pnpm find a mirror of the registry.
// Its credentials are passed only where they are in use.
func (p *nodePackage) managerVariables() []string {
	if p.manager.name != "pnpm" && p.manager.name != "yarn" {
		return nil
	}
	names := []string{"COREPACK_HOME", "COREPACK_NPM_REGISTRY", "COREPACK_INTEGRITY_KEYS"}
	if p.manager.name == "pnpm" {
		names = append(names, "pnpm_config_registry")
	}
	for _, name := range []string{
		"COREPACK_NPM_TOKEN", "COREPACK_NPM_USERNAME", "COREPACK_NPM_PASSWORD", "COREPACK_ENABLE_STRICT",
		"COREPACK_ENABLE_PROJECT_SPEC", "COREPACK_DEFAULT_TO_LATEST",
	} {
		if p.Machine.Getenv(name) != "" {
			names = append(names, name)
		}
	}
	return names
}

// setup follows the lock file without writing it, and is quick when there is nothing to do.
func (m packageManager) setup() [][]string {
	locked, unlocked := "--frozen-lockfile", "--no-lockfile"
	switch {
	case m.name == "npm":
		// npm ci would delete node_modules and install all of it, every time. npm install
		// trusts its own record of what is there, which --package-lock-only leaves wrong.
		return [][]string{{"rm", "-f", "node_modules/.package-lock.json"},
			{"npm", "install", "--no-save", "--no-audit", "--no-fund"}}
	case m.name == "bun":
		unlocked = "--no-save"
	case m.berry:
		locked, unlocked = "--immutable", "--no-immutable"
	}
	if m.lock == "" {
		return [][]string{{m.name, "install", unlocked}}
	}
	return [][]string{{m.name, "install", locked}}
}

// exec returns the command that runs a dependency's program, and never downloads one.
func (p *nodePackage) exec(provider string, argv ...string) []string {
	switch {
	case p.manager.name == "npm":
		return survey.Join([]string{"npm", "exec", "--no", "--"}, argv...)
	case p.manager.name == "pnpm":
		return survey.Join([]string{"pnpm", "exec"}, argv...)
	case p.manager.berry && !p.declares(provider):
		return survey.Join([]string{"yarn", "run", "--top-level"}, argv...)
	}
	return survey.Join([]string{p.manager.name, "run"}, argv...)
}

// addCheckScript adds the first of the scripts that only looks. It reports whether the
// package has any of them, usable or not.
func (p *nodePackage) addCheckScript(role survey.Role, name string, scripts ...string) bool {
	scripts = slices.DeleteFunc(scripts, func(s string) bool { return parseScript(p.Scripts[s]).testsNothing() })
	var why, fix string
	for _, script := range scripts {
		rewrites := slices.ContainsFunc(p.expand(script), func(c command) bool {
			return c.hasFlag("--fix", "--write", "--apply", "--watch") || !isManager(c.program()) && c.hasFlag("-w")
		})
		switch missing := p.missingProgram(script); {
		case p.fansOut(script):
			return true
		case rewrites:
			why, fix = "it rewrites files or never ends", "add a "+script+":check script that only looks"
		case missing != "":
			why, fix = "it runs "+missing+", which is not a dependency", "add "+missing+" to devDependencies"
		default:
			p.gateIfLocked(p.addScript(role, name, script))
			return true
		}
	}
	if why != "" {
		p.Omit("the "+scripts[0]+" script", why, fix+survey.ThenInit)
	}
	return why != ""
}

// gateIfLocked keeps a checker out of the gate where any release of its plug-ins or of some
// package's types could fail it, with no change to the project.
func (p *nodePackage) gateIfLocked(v *survey.Verifier) {
	if p.manager.lock == "" {
		v.Ungated = "no lock file pins what it is made of, so it may fail on code that nobody changed"
	}
}

func (p *nodePackage) addLint() {
	switch {
	case p.addCheckScript(survey.RoleLint, "lint", "lint", "lint:check", "lint:ci"):
	case p.eslintIgnoresItsSettings():
		p.Omit("ESLint", "from version 9 on it does not read .eslintrc", "add an eslint.config.js"+survey.ThenInit)
	case p.depends("eslint") && (p.hasFlatESLintSettings() || p.hasOldESLintSettings()):
		p.gateIfLocked(p.Add(survey.RoleLint, "lint", p.exec("eslint", "eslint", ".")...))
	case p.depends("@biomejs/biome") && p.Has("biome.json", "biome.jsonc"):
		p.gateIfLocked(p.Add(survey.RoleLint, "lint", p.exec("@biomejs/biome", "biome", "lint", ".")...))
	}
}

func (p *nodePackage) eslintIgnoresItsSettings() bool {
	wanted := cmp.Or(p.DevDependencies["eslint"], p.root.DevDependencies["eslint"])
	return survey.VersionIn(wanted+".0").AtLeast(9, 0) && !p.hasFlatESLintSettings() && p.hasOldESLintSettings()
}

func (p *nodePackage) hasFlatESLintSettings() bool { return len(p.Named(`^eslint\.config\.\w+$`)) > 0 }

func (p *nodePackage) hasOldESLintSettings() bool {
	return p.ESLintConfig != nil || len(p.Named(`^\.eslintrc(\.\w+)?$`)) > 0
}

func (p *nodePackage) addTypes() {
	switch {
	case p.addCheckScript(survey.RoleTypes, "types", "typecheck", "typecheck:check", "type-check", "check-types",
		"check:types", "test:types"):
	case !p.depends("typescript") || !p.Has("tsconfig.json"):
	case len(p.members) > 0 || p.tsconfig().References != nil ||
		len(p.Named(`\.(vue|svelte|astro)$`)) > 0:
		p.Omit("a type check", "tsc alone cannot check this layout", "add a typecheck script"+survey.ThenInit)
	default:
		v := p.Add(survey.RoleTypes, "types", p.exec("typescript", "tsc", "--noEmit")...)
		p.gateIfLocked(v)
		if !p.runsTsc() {
			v.Ungated = "the project never runs tsc, so its tsconfig.json may be only for editors and bundlers"
		}
		p.allowBuildInfo(false)
	}
}

func (p *nodePackage) runsTsc() bool {
	for name := range p.Scripts {
		if slices.ContainsFunc(p.expand(name), func(c command) bool { return c.program() == "tsc" }) {
			return true
		}
	}
	return p.Automates("tsc")
}

// tsconfig is what init reads of a tsconfig.json.
type tsconfig struct {
	Extends         json.RawMessage
	References      []json.RawMessage
	CompilerOptions struct{ Incremental, Composite bool }
}

func (p *nodePackage) tsconfig() tsconfig {
	var config tsconfig
	// The file may have comments. The plan names a broken one.
	if plain, err := hujson.Standardize([]byte(p.Text("tsconfig.json"))); err == nil {
		_ = json.Unmarshal(plain, &config)
	}
	return config
}

// allowBuildInfo declares the file that an incremental tsc writes, even with --noEmit.
func (p *nodePackage) allowBuildInfo(incremental bool) {
	config := p.tsconfig()
	if incremental || config.CompilerOptions.Incremental || config.CompilerOptions.Composite || config.Extends != nil {
		p.root.WritesGlob("**/*.tsbuildinfo")
	}
}

func (p *nodePackage) addAudit() {
	var v *survey.Verifier
	switch m := p.manager; {
	case m.lock == "":
		p.Omit("a vulnerability scan", "there is no lock file", "commit one"+survey.ThenInit)
		return
	case m.name == "bun":
		v = p.AddScan("bun", "audit", "--audit-level=high")
	case m.berry:
		v = p.AddScan("yarn", "npm", "audit", "--all", "--recursive", "--severity=high")
	case m.name == "yarn":
		v = p.AddScan("yarn", "audit")
		v.SuccessCodes = []int{0, 2, 4, 6}
		v.Note("The exit code is a sum: 2 for low, 4 for moderate, 8 for high and 16 for critical findings.")
	default:
		v = p.AddScan(m.name, "audit", "--json")
		v.SuccessCodes = []int{0, 1}
		v.Count("", "/metadata/vulnerabilities/critical", survey.None("critical"))
		v.Count("", "/metadata/vulnerabilities/high", survey.None("high"))
	}
	v.Needs = nil
	if !p.manager.berry {
		v.Setup = nil // The lock file is enough.
	}
}
