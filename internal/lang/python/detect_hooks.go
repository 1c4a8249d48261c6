package python

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/precommit"
	"proctor/internal/lang/survey"
)

// addPinned runs a tool as its pre-commit hook does, in an environment of its own.
func (p *pythonProject) addPinned(tool pythonTool, hook precommit.Hook) {
	chooses := hook.Chooses()
	if !slices.ContainsFunc(p.sources, func(name string) bool { return chooses(path.Join(p.Dir, name)) }) {
		return
	}
	venv := ".venv-" + tool.name
	run := survey.Join([]string{venv + "/bin/" + tool.name}, tool.args...)
	flags := p.sourceFlags()
	switch tool.name {
	case "ruff":
		run = append(run, "--force-exclude")
	case "mypy":
		flags = append(flags, "--default-args=--ignore-missing-imports,--scripts-are-modules") // The hook's own.
	}
	run = append(run, precommit.Args, precommit.Files)
	v := p.Package(p.Stack, p.Dir).Add(tool.role, tool.name, p.AsHook(tool.name, flags, run)...)
	v.Shown = tool.name + ", with the version, arguments and files of its hook in " + precommit.File

	create := p.interpreter() + " -m venv " + venv
	install := venv + "/bin/python -m pip install --quiet"
	v.PassEnv = []string{"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"}
	if p.Machine.Has("uv") {
		create = "uv venv --quiet --no-project " + venv
		install = "uv pip install --quiet --python " + venv
		v.PassEnv = []string{"UV_CACHE_DIR", "UV_DEFAULT_INDEX"}
	}
	script := strings.Join([]string{
		`test "$(cat ` + venv + `/pinned 2>/dev/null)" = "$*" && exit`,
		"rm -rf " + venv,
		create,
		"echo '*' >" + venv + "/.gitignore",
		install + ` "$@"`,
		`echo "$*" >` + venv + "/pinned",
	}, "\n")
	setup := []string{"sh", "-ec", script, "sh", tool.name + "==" + precommit.Version, precommit.Dependencies}
	v.Setup = [][]string{p.AsHook(tool.name, nil, setup)}
	v.Note("Each run takes the version, arguments and files from " + precommit.File + ".")
	p.ClaimHook(hook)
}

// sourceFlags name the files that a hook chooses from. The whole package would take in
// build output and the like, so they name each folder that has sources.
func (p *pythonProject) sourceFlags() []string {
	flags := []string{"--files=*.py"}
	for _, name := range p.sources {
		if top, _, inFolder := strings.Cut(name, "/"); inFolder {
			flags = append(flags, "--files="+survey.GlobQuote(top)+"/**/*.py")
		}
	}
	return slices.Compact(flags)
}
