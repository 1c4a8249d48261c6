package python

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"proctor/internal/lang/ini"
	"proctor/internal/lang/kit"
	formats "proctor/internal/lang/settings"
)

var guard = kit.Guard{
	Files: []kit.GuardedFile{
		{Globs: []string{"conftest.py"}, Read: conftestParts, IsHook: true},
		{Globs: []string{"pyproject.toml"}, Read: pyprojectParts},
		{Globs: []string{"setup.cfg", "tox.ini"}, Read: sharedINIParts},
		{Globs: []string{
			"{,.}pytest.{ini,toml}", ".coveragerc{,.toml}", ".flake8", "{,.}ruff.toml", "{,.}mypy.ini", "{,.}pylintrc",
			"pyrightconfig.json", ".bandit",
		}},
		{Globs: []string{
			"{site,user}customize.py", "{_pytest,pytest_cov}/__{init,main}__.py", "*.{dist,egg}-info/entry_points.txt",
		}, IsHook: true},
		{Globs: []string{
			"{pytest,unittest,pluggy,coverage}.py", "{pytest,pluggy}/__{init,main}__.py",
		}, Where: isImportedFirst, IsHook: true},
	},
	Checkers:        []string{"mypy", "pyright", "pylint", "flake8", "pycodestyle", "ruff", "bandit"},
	SnapshotOpening: "# name: ", // syrupy
}

func pyprojectParts(s kit.Source) (kit.Parts, error) {
	var document formats.Table
	if err := toml.Unmarshal([]byte(s.Text), &document); err != nil {
		return nil, err
	}
	// Which Python a checker assumes follows the versions that the project supports.
	tools, _ := document["tool"].(map[string]any)
	for tool, key := range map[string]string{
		"mypy": "python_version", "pyright": "pythonVersion", "basedpyright": "pythonVersion", "ruff": "target-version",
	} {
		table, _ := tools[tool].(map[string]any)
		delete(table, key)
	}
	return document.Pick(
		"tool.pytest", "tool.coverage", "tool.ruff", "tool.mypy", "tool.pyright", "tool.basedpyright", "tool.pylint",
		"tool.flake8", "tool.bandit", "project.entry-points.pytest11", "tool.poetry.plugins.pytest11"), nil
}

// isImportedFirst reports whether a module lies where it would shadow an installed one.
func isImportedFirst(file string) bool {
	module := strings.TrimPrefix(file, "src/")
	if strings.HasPrefix(path.Base(module), "__") {
		module = path.Dir(module)
	}
	return !strings.Contains(module, "/")
}

// sharedINIParts are the tools' sections and, if a verifier runs tox, all of its environments but their dependencies.
func sharedINIParts(s kit.Source) (kit.Parts, error) {
	found, err := formats.INISections("tool:pytest", "pytest", "coverage:", "flake8", "mypy", "pycodestyle", "pylint")(s)
	if !slices.Contains(s.Words, "tox") {
		return found, err
	}
	for name, section := range ini.Parse(s.Text) {
		section = maps.Clone(section)
		delete(section, "deps")
		switch {
		case name == "tox" || name == "testenv":
			found["["+name+"]"] = formats.Spell(section)
		case strings.HasPrefix(name, "testenv:") && (s.RunsDefault || isToxEnvironmentRun(s.Words, name)):
			found["["+name+"]"] = formats.Spell(section)
		}
	}
	return found, err
}

func isToxEnvironmentRun(words []string, section string) bool {
	name := strings.TrimPrefix(section, "testenv:")
	return strings.Contains(name, "{") || slices.ContainsFunc(words, func(word string) bool {
		return strings.Contains(word, name)
	})
}
