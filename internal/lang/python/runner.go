package python

import (
	_ "embed"
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

var runners = []kit.Runner{pytest, unittest}

var pytest = kit.Runner{
	Name:     "pytest",
	Starts:   startsPytest,
	Prepare:  withSubtestsPlugin,
	Thorough: thoroughPytest,
	Plant:    plantForPytest,
}

// startsPytest looks at every word, since python -m, uv run, coverage run and others all come before it.
func startsPytest(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return path.Base(word) == "pytest" })
}

//go:embed runner_subtests.py
var subtestsPlugin string

// withSubtestsPlugin acts only where the command itself is pytest, or a Python that runs it.
// Through any other program, PYTHONPATH might not arrive, and pytest would not start.
func withSubtestsPlugin(c kit.Command, in kit.Folders) kit.Command {
	const module = "proctor_subtests"
	at := slices.IndexFunc(c.Argv, func(word string) bool { return path.Base(word) == "pytest" })
	if at < 0 || !keepsEnvironment(c.Argv[:at]) {
		return c
	}
	c.Argv = slices.Insert(slices.Clone(c.Argv), at+1, "-p", module)
	return c.WithHelper(module+".py", subtestsPlugin).WithPath("PYTHONPATH", in.Helpers)
}

// keepsEnvironment reports whether the words before pytest are all known to pass PYTHONPATH on.
func keepsEnvironment(words []string) bool {
	// init writes `sh -c 'PATH=... exec "$@"' sh` before a virtual environment's Python.
	if len(words) > 3 && words[0] == "sh" && strings.HasSuffix(words[2], `exec "$@"`) {
		return !strings.Contains(words[2], "PYTHONPATH") && keepsEnvironment(words[4:])
	}
	known := []string{
		"-m", "-B", "uv", "poetry", "pdm", "pipenv", "coverage", "run", "--no-sync", "--frozen", "--locked",
	}
	return !slices.ContainsFunc(words, func(word string) bool {
		return !strings.HasPrefix(path.Base(word), "python") && !slices.Contains(known, path.Base(word))
	})
}

func thoroughPytest(c kit.Command) kit.Command {
	c.Argv = slices.DeleteFunc(slices.Clone(c.Argv), func(word string) bool {
		return word == "--exitfirst" || strings.HasPrefix(word, "--maxfail=")
	})
	return c.WithEnv("PYTEST_ADDOPTS", "--continue-on-collection-errors --maxfail=0")
}

// plantForPytest adds to a test file in each folder, since each may have hooks of its own. pytest imports them all.
func plantForPytest(c kit.Command, s kit.Site, word string) kit.Tripwire {
	files := map[string]string{}
	done := map[string]bool{}
	for _, file := range s.NamedFiles() {
		_, inside := kit.Below(c.Dir, file)
		if !done[path.Dir(file)] && (inside || len(done) == 0) {
			done[path.Dir(file)] = true
			files[file] = s.Read(file) + "\n\npytestmark = []\n\ndef test_" + word + "():\n    assert 1 == 2\n"
		}
	}
	c = thoroughPytest(c).WithEnv("PYTEST_ADDOPTS", "-o python_functions=test_"+word+" -k "+word+` -m ""`)
	if startsPytest(c.Argv) {
		c = c.With("-k", word, "-m", "") // the command's own filters would win over the variable's
	}
	return kit.Tripwire{Command: c, Files: files}
}
