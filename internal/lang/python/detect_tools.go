package python

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/precommit"
	"proctor/internal/lang/survey"
)

// A pythonTool is a linter, type checker or scanner.
type pythonTool struct {
	name string
	role survey.Role
	// files and a section of the same name in the shared files are its configuration.
	files []string
	args  []string
	// importsProject is true if its findings depend on what is installed beside it.
	importsProject bool
}

func pythonTools() []pythonTool {
	return []pythonTool{
		{"ruff", survey.RoleLint, []string{"ruff.toml", ".ruff.toml"}, []string{"check", "--no-fix", "--no-cache"},
			false},
		{"flake8", survey.RoleLint, []string{".flake8"}, nil, false},
		// mypy's cache trusts file times.
		{"mypy", survey.RoleTypes, []string{"mypy.ini", ".mypy.ini"}, []string{"--cache-dir=${OUT}/mypy"}, true},
		{"pyright", survey.RoleTypes, []string{"pyrightconfig.json"}, nil, true},
		{"bandit", survey.RoleSecurity, []string{".bandit"}, []string{"--quiet", "--recursive"}, false},
	}
}

func (p *pythonProject) configures(tool pythonTool) bool {
	return p.Has(tool.files...) || p.settings.hasSection(tool.name, "tool."+tool.name)
}

func (p *pythonProject) addTools() {
	for _, tool := range pythonTools() {
		configured := p.configures(tool)
		// A type checker sees more in the project's own environment than in the hook's.
		hook, pinned := precommit.Pinned(p.Hooks(), tool.name)
		if pinned && (!tool.importsProject || !p.env.installed[tool.name]) && tool.name != "pyright" {
			p.addPinned(tool, hook)
			continue
		}
		var run []string
		switch {
		case p.env.installed[tool.name]:
			run = survey.Join(p.env.python, "-m", tool.name)
		case !tool.importsProject && p.Machine.Has(tool.name):
			run = []string{tool.name}
		case configured:
			p.OmitUninstalled(tool.name)
		}
		if run == nil {
			continue
		}
		v := p.Add(tool.role, tool.name, survey.Join(survey.Join(run, tool.args...), p.toolTargets(tool)...)...)
		if len(run) == 1 {
			v.Setup, v.PassEnv = nil, nil
		}
		switch {
		case !configured:
			v.Ungated = survey.MerelyInstalled
		case tool.name == "ruff" && p.ruffMayDisagree(tool):
			v.Ungated = survey.MayDisagree
		case tool.name == "mypy" && p.checksOtherPaths(p.toolTargets(tool)):
			v.Ungated = "the project runs it on other paths; set files in its configuration"
		}
	}
	if p.env.installed["pip-audit"] && p.env.private {
		p.AddScan(survey.Join(p.env.python, "-m", "pip_audit", "--skip-editable")...)
	} else {
		p.Omit("a vulnerability scan", "pip-audit is not in an environment of the project's own",
			"add it to the development dependencies"+survey.ThenInit)
	}
}

// toolTargets names the project's code for a tool whose configuration does not.
func (p *pythonProject) toolTargets(tool pythonTool) []string {
	code := p.codePaths()
	if len(code) == 0 {
		code = []string{"."}
	}
	switch tool.name {
	case "ruff":
		return []string{"."}
	case "mypy":
		chosen := func(key string) bool { return p.settings.value(key, "mypy", "tool.mypy") != "" }
		if !slices.ContainsFunc([]string{"files", "packages", "modules"}, chosen) {
			return code
		}
	case "bandit":
		if p.settings.hasSection("tool.bandit") {
			return survey.Join([]string{"--configfile=pyproject.toml"}, code...)
		}
		return code
	case "flake8":
		return code // Left to itself, it would also read a virtual environment.
	}
	return nil
}

// ruffMayDisagree reports whether this ruff could fault code that the project's own ruff
// accepts. Ruff only reads, and is quick, so the one on PATH is simply asked.
func (p *pythonProject) ruffMayDisagree(ruff pythonTool) bool {
	pinned := p.Has("uv.lock", "poetry.lock") || slices.ContainsFunc(p.sets, func(set requirementSet) bool {
		return len(p.Filter(set.specs, `^ruff\s*[=~]=`)) > 0
	})
	if pinned && p.env.installed["ruff"] {
		return false
	}
	if !p.Machine.Has("ruff") {
		return !p.settings.sets("select", "tool.ruff.lint", "tool.ruff")
	}
	_, passes := p.Ask(slices.Concat([]string{"ruff"}, ruff.args, []string{"."})...)
	return !passes
}

// checksOtherPaths reports whether the project's automation gives mypy paths, and never the
// ones that init would: a project may have types for only a part of its code.
func (p *pythonProject) checksOtherPaths(targets []string) bool {
	var paths []string
	for _, words := range p.Automated("mypy") {
		for _, word := range words[1:] {
			if !strings.HasPrefix(word, "-") && (word == "." || p.Matches(`[/.]\w`, word) || p.Has(word)) {
				paths = append(paths, path.Clean(word))
			}
		}
	}
	return len(targets) > 0 && len(paths) > 0 && !slices.Contains(paths, ".") && !slices.Contains(paths, targets[0])
}
