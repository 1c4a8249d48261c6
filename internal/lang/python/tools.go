package python

import "proctor/internal/lang/kit"

const makesEnvironment = `(-m venv|\b(uv venv|uv sync|virtualenv|poetry install|(pdm|pipenv) (install|sync)))\b`

var tools = kit.Tools{
	Products: []kit.Product{
		{Name: ".venv", Purpose: kit.Dependencies, InstalledBy: makesEnvironment},
		{Name: "*", Purpose: kit.Dependencies, Holds: "pyvenv.cfg", IfIgnored: true, InstalledBy: makesEnvironment},
		{Name: "__pypackages__", Purpose: kit.Dependencies, IfIgnored: true, InstalledBy: `\bpdm\b`},
		{Name: "*.egg-info", Purpose: kit.Metadata},
		{Name: ".tox", Purpose: kit.Output},
		{Name: ".nox", Purpose: kit.Output},
		{Name: ".benchmarks", Purpose: kit.Output},
		{Name: "htmlcov", Purpose: kit.Output},
		{Name: ".coverage", Purpose: kit.Output, Variable: "COVERAGE_FILE"},
		{Name: ".coverage.*", Purpose: kit.Output},
		{Name: "__pycache__", Purpose: kit.Scratch, Checked: true},
		{Name: ".hypothesis", Purpose: kit.Scratch},
		{Name: ".pytest_cache", Purpose: kit.Scratch, IfIgnored: true},
		{Name: "pytest-cache-files-*", Purpose: kit.Scratch, IfIgnored: true},
		{Name: ".mypy_cache", Purpose: kit.Scratch, IfIgnored: true, Variable: "MYPY_CACHE_DIR"},
		{Name: ".ruff_cache", Purpose: kit.Scratch, IfIgnored: true, Variable: "RUFF_CACHE_DIR"},
	},
	Compiled: []string{".pyc", ".pyd"},
	InstallInputs: []string{
		"pyproject.toml", "setup.py", "setup.cfg", "Pipfile",
		"*requirements*.txt", "*requirements*.in", "*constraints*.txt", "*constraints*.in", "requirements/*",
	},
	Caches: []kit.Cache{
		{Name: "pip", Variable: "PIP_CACHE_DIR"},
		{Name: "uv", Variable: "UV_CACHE_DIR"},
		{Name: "uv-python", Variable: "UV_PYTHON_INSTALL_DIR", Path: ".local/share/uv/python", Links: []string{"*-*"}},
	},
}
