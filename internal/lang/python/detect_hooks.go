package python

import (
	"slices"
	"strings"

	"proctor/internal/lang/survey"
)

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
	venv := ".venv-" + tool.name
	run := survey.Join([]string{venv + "/bin/" + tool.name}, tool.args...)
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
	create, install := p.interpreter()+" -m venv "+venv, venv+"/bin/python -m pip install --quiet"
	v.PassEnv = []string{"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"}
	if p.Machine.Has("uv") {
		create, install = "uv venv --quiet --allow-existing --no-project "+venv, "uv pip install --quiet --python "+venv
		v.PassEnv = []string{"UV_CACHE_DIR", "UV_DEFAULT_INDEX"}
	}
	// The verifiers' environments are made again when a setup changes, so the version can't go stale.
	script := strings.Join([]string{
		"test -x " + run[0] + " && exit", create, "echo '*' >" + venv + "/.gitignore", install + ` "$@"`,
	}, "\n")
	v.Setup = [][]string{survey.Join([]string{"sh", "-ec", script, "sh", tool.name + "==" + hook.Version},
		hook.Dependencies...)}
	v.Note("The version, arguments and files are those of .pre-commit-config.yaml.")
	p.ClaimHook(hook)
}
