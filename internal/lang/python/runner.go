package python

import (
	"path"
	"slices"
	"strings"

	"proctor/internal/lang/kit"
)

var runners = []kit.Runner{pytest}

var pytest = kit.Runner{
	Name:     "pytest",
	Starts:   startsPytest,
	Thorough: thoroughPytest,
	Plant:    plantForPytest,
}

// startsPytest looks at every word, since python -m, uv run, coverage run and others all come before it.
func startsPytest(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return path.Base(word) == "pytest" })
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
