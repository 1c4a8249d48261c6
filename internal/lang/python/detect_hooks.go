package python

import (
	"slices"
	"strings"

	"proctor/internal/lang/survey"
)

// toolVenv is where a verifier's setup installs a tool at the version that pre-commit pins.
const toolVenv = "${OUT}/tool"

// pinnedHook returns the tool's hook, if that comes from the tool's own repository or its
// mirror, whose releases have the tool's numbers.
func (p *pythonProject) pinnedHook(tool pythonTool) (survey.Hook, bool) {
	hook, ok := p.PinnedHook(tool.name, tool.name+"-check")
	own := []string{tool.name, "mirrors-" + tool.name, tool.name + "-pre-commit", tool.name + "-python"}
	return hook, ok && slices.Contains(own, hook.Repository)
}

// addPinned runs a tool as its pre-commit hook does: that version, with those arguments, on those files.
func (p *pythonProject) addPinned(tool pythonTool, hook survey.Hook) {
	targets := p.HookTargets(hook, p.sources)
	if len(targets) == 0 {
		return
	}
	args := slices.DeleteFunc(slices.Clone(hook.Args), func(arg string) bool {
		return strings.HasPrefix(arg, "--fix") || strings.HasSuffix(arg, "-fix") || strings.HasSuffix(arg, "-fixes")
	})
	run := survey.Join([]string{toolVenv + "/bin/" + tool.name}, tool.args...)
	switch {
	case tool.name == "ruff":
		run = append(run, "--force-exclude")
	case tool.name == "mypy" && hook.Args == nil:
		args = []string{"--ignore-missing-imports", "--scripts-are-modules"} // The hook's own defaults.
	}
	if hook.PassesFiles != nil && !*hook.PassesFiles {
		targets = nil
	}
	v := p.Package(p.Stack, p.Dir).Add(tool.role, tool.name, slices.Concat(run, args, targets)...)
	wanted := survey.Join([]string{tool.name + "==" + hook.Version}, hook.Dependencies...)
	if p.Machine.Has("uv") {
		v.Setup = [][]string{
			{"uv", "venv", "--quiet", "--no-project", toolVenv},
			survey.Join([]string{"uv", "pip", "install", "--quiet", "--python", toolVenv}, wanted...),
		}
		v.PassEnv = []string{"UV_CACHE_DIR", "UV_DEFAULT_INDEX"}
	} else {
		v.Setup = [][]string{
			{p.interpreter(), "-m", "venv", toolVenv},
			survey.Join([]string{toolVenv + "/bin/python", "-m", "pip", "install", "--quiet"}, wanted...),
		}
		v.PassEnv = []string{"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"}
	}
	v.Note("The version, arguments and files are those of .pre-commit-config.yaml.")
	p.ClaimHook(hook)
}
