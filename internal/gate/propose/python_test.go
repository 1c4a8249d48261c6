package propose

import (
	"testing"
)

const (
	pyProject  = "[project]\nname = \"a\"\n"
	pyUnittest = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n"
)

func pytestProject(pyproject string) files {
	return files{"pyproject.toml": pyproject, "a/__init__.py": "", "tests/test_a.py": "def test_a(): pass\n"}
}

func TestPythonTests(t *testing.T) {
	python := tools("python3 -c => pytest 8.0.0\npytest-cov 5.0")
	type want = []string
	check(t, []detection{
		{name: "pytest", files: pytestProject(pyProject), machine: python, ids: "tests",
			has: want{"python3 -m pytest --junitxml", "--cov=a"}, lacks: want{"setup:", "PYTHONPATH", "lines.pct >="}},
		{name: "no pytest-cov", files: pytestProject(pyProject), machine: tools("python3 -c => pytest 8.0"), ids: "tests", lacks: want{"--cov"}},
		{name: "no python", files: pytestProject(pyProject), ids: "tests!"},
		{name: "no tests", files: files{"pyproject.toml": "", "tests/__init__.py": ""}, machine: python, ids: "tests!"},
		{name: "src layout", files: files{"lib/setup.py": "", "lib/src/a.py": "", "lib/test_a.py": "def test_a(): pass"}, machine: python,
			ids: "lib-tests", has: want{`PYTHONPATH: "${ROOT}/lib/src"`, "--cov=src"}},
		{name: "declared layout", files: pytestProject("").with(files{"setup.cfg": "[options]\npackage_dir =\n    =lib\n", "lib/b.py": ""}),
			machine: python, ids: "tests", has: want{`"${ROOT}/lib"`}},
		{name: "bare tests", files: files{"a.py": "", "test_a.py": "def test_a(): pass"}, machine: python, ids: "tests", has: want{"--cov=."}},
		{name: "a helper script in another stack", files: goModule("").with(files{"test_a.py": "def test_a(): pass"}),
			machine: tools("go", "python3"), ids: "tests vet?"},
		{name: "nested projects and examples", machine: python, ids: "tests sub-tests", has: want{"--ignore=sub --ignore=examples"},
			files: pytestProject("").with(files{"sub/setup.py": "", "sub/test_s.py": "def test_s(): pass", "examples/test_e.py": "",
				"tests/requirements.txt": "", "a/setup.py": ""})},
		{name: "threshold", files: pytestProject("[tool.coverage.run]\nsource = [\"a\"]\n[tool.coverage.report]\nfail_under = 85\n"),
			machine: python, ids: "tests", has: want{"lines.pct >= 85", "--cov --cov-report"}},
		{name: "threshold for several runs", machine: python, ids: "tests", has: want{"--cov-fail-under=0"}, lacks: want{"lines.pct >="},
			files: pytestProject("[tool.coverage.report]\nfail_under = 100\n").with(files{"tox.ini": "[testenv]\ncommands = coverage combine"})},
		{name: "addopts", files: pytestProject("[tool.pytest.ini_options]\naddopts = \"--lf --cov=a\"\n"), machine: python, ids: "tests",
			has: want{"--cache-clear --cov-report"}},
		{name: "unittest", files: files{"setup.py": "", "tests/a_test.py": pyUnittest}, machine: python, ids: "tests",
			has: want{"discover --start-directory=tests --pattern=*test*.py", "kind: tap"}, lacks: want{"-m pytest"}},
		{name: "unittest in a package", files: files{"setup.py": "", "tests/__init__.py": "", "tests/test_a.py": pyUnittest}, machine: python,
			ids: "tests", has: want{"discover\n"}},
		{name: "unittest beyond discovery", files: files{"setup.py": "", "tests/a/test_a.py": pyUnittest, "tests/test_b.py": pyUnittest},
			machine: python, ids: "tests", has: want{"-m unittest tests/a/test_a.py tests/test_b.py"}},
		{name: "django", files: files{"manage.py": "", "requirements.txt": "Django", "a/tests.py": pyUnittest},
			machine: tools("python3 -c => Django 5.0"), ids: "tests", has: want{"python3 manage.py test"}},
	})
}

func TestPythonEnvironments(t *testing.T) {
	python := tools("python3 -c => pytest 8.0.0\nrequests 2.31.0")
	venv := files{"!.venv/pyvenv.cfg": "", "!.venv/lib/python3.11/site-packages/pytest-8.0.dist-info/METADATA": ""}
	type want = []string
	check(t, []detection{
		{name: "all is installed", files: pytestProject(pyProject + `dependencies = ["Requests[socks] >=2,<3"]`), machine: python,
			ids: "tests", lacks: want{"venv"}},
		{name: "another version is installed", files: pytestProject("").with(files{"requirements/test.txt": "pytest==7.4.0 \\\n  --hash=x # y\n"}),
			machine: python, ids: "tests", has: want{"python3 -m venv .venv", "sh --requirement=requirements/test.txt\n"}},
		{name: "an extra", files: pytestProject(pyProject + "[project.optional-dependencies]\nall = [\"a\", \"b\", \"pytest-cov\"]\ndev = [\"pytest-cov\"]\n"),
			machine: python, ids: "tests", has: want{"--editable=.[dev]", ".venv/bin/python -m pytest", "$PWD/.venv/bin:$PATH", "--cov=a"}},
		{name: "groups", files: pytestProject("[dependency-groups]\nx = [\"mock\", {include-group = \"test\"}]\ntest = [\"pytest\", {include-group = \"x\"}]\n"),
			machine: python, ids: "tests", has: want{"sh pytest mock"}},
		{name: "setup.py", needs: "python3", machine: python, ids: "tests", has: want{"--editable=.[test]"}, files: pytestProject("").with(files{
			"setup.py": "NEEDS = ['x[y]', # z\n]\nsetup(install_requires=NEEDS, extras_require={'test': [\"pytest\"]})",
		})},
		{name: "setup.cfg and tox", machine: python, ids: "tests", has: want{"sh --editable=. mock pytest\n"}, files: pytestProject("").with(files{
			"setup.cfg": "[options]\ninstall_requires =\n  x\n[options.extras_require]\ndocs = y\n",
			"tox.ini":   "[testenv]\ndeps =\n  mock\n  py27: old\n  pytest\n",
		})},
		{name: "the extras that tox installs", machine: python, ids: "tests", has: want{"--editable=.[a,c] pytest"},
			files: pytestProject(pyProject + "[project.optional-dependencies]\na = ['x']\nb = ['y']\nc = ['z']\n" +
				"[tool.tox]\nlegacy_tox_ini = '''\n[testenv]\nextras = a\ndeps =\n  pytest\n  .[c]\n'''\n")},
		{name: "reads its own metadata", files: pytestProject(pyProject).with(files{"a/__init__.py": "import importlib.metadata"}),
			machine: python, ids: "tests", has: want{"sh --editable=. pytest"}},
		{name: "an extension module", needs: "python3", files: pytestProject("").with(files{"setup.py": "setup(ext_modules=[e])"}),
			machine: python, ids: "tests", has: want{"--editable=.", "xargs -0 cat"}},
		{name: "venv made by uv", files: pytestProject("").with(venv), machine: tools("uv"), ids: "tests", has: want{"uv pip install"}},
		{name: "venv with no installer", files: pytestProject("").with(venv), ids: "tests", has: want{".venv/bin/python"}, lacks: want{"setup:"}},
		{name: "uv", files: pytestProject(pyProject + "[dependency-groups]\ndev = [\"ruff\"]\ntest = [\"pytest\"]\n").with(files{"uv.lock": ""}),
			machine: tools("uv"), ids: "tests ruff?", has: want{"--locked --group=test", "uv run --no-sync python -m pytest"}},
		{name: "uv without pytest", files: pytestProject(pyProject).with(files{"uv.lock": ""}), machine: tools("uv"), ids: "tests!"},
		{name: "uv workspace", machine: tools("uv"), ids: "p-a-tests", has: want{"--all-packages", "setup_cwd: ."}, files: files{
			"pyproject.toml":     "[tool.uv]\ndev-dependencies = [\"pytest\"]\n[tool.uv.workspace]\nmembers = [\"p/*\"]\n",
			"p/a/pyproject.toml": pyProject, "p/a/test_a.py": "def test_a(): pass",
		}},
		{name: "poetry", machine: tools("poetry"), ids: "tests", has: want{"--with=qa", "poetry run python -m pytest"},
			files: pytestProject("[tool.poetry.dependencies]\npython = \"3\"\n[tool.poetry.group.qa]\noptional = true\n[tool.poetry.group.qa.dependencies]\npytest = \"8\"\n")},
	})
}

func TestPythonTools(t *testing.T) {
	python := tools("python3 -c => pytest 8.0.0", "ruff check", "mypy")
	ruffFails := tools("python3 -c => pytest 8.0.0", "ruff")
	needing := func(requirements, pyproject string) files {
		return pytestProject(pyproject).with(files{"requirements-dev.txt": requirements})
	}
	type want = []string
	check(t, []detection{
		{name: "merely installed", files: pytestProject(""), machine: python, ids: "tests ruff?"},
		{name: "configured", files: pytestProject("[tool.ruff]\n[tool.mypy]\n"), machine: python, ids: "tests ruff",
			has: want{"ruff check --no-fix", "mypy: it is configured but not installed"}},
		{name: "an unpinned ruff has findings", files: pytestProject("[tool.ruff]"), machine: ruffFails, ids: "tests ruff?"},
		{name: "a pinned ruff has findings", files: needing("ruff==0.5.0", "[tool.ruff]"), machine: ruffFails, ids: "tests ruff"},
		{name: "a coming ruff with its default rules", files: needing("ruff", "[tool.ruff]"), machine: tools("python3"), ids: "tests ruff?"},
		{name: "a coming ruff with chosen rules", files: needing("ruff", "[tool.ruff.lint]\nselect = []"), machine: tools("python3"), ids: "tests ruff"},
		{name: "mypy is for other paths", files: needing("mypy", "[tool.mypy]").with(files{"tox.ini": "[testenv]\ncommands = mypy a/api.pyi"}),
			machine: tools("python3"), ids: "tests mypy?"},
		{name: "mypy is for the package too", files: needing("mypy", "[tool.mypy]").with(files{"Makefile": "t:\n\tmypy tests/x.py a"}),
			machine: tools("python3"), ids: "tests mypy"},
		{name: "installed by setup", machine: tools("python3"), ids: "tests flake8 mypy bandit audit?",
			files: pytestProject("[tool.mypy]\n[tool.bandit]\n").with(files{".flake8": "", "requirements-dev.txt": "pytest\nmypy\nflake8\nbandit\npip_audit\n"}),
			has:   want{"-m mypy --cache-dir=${OUT}/mypy a\n", "--configfile=pyproject.toml a\n"}},
	})
}
