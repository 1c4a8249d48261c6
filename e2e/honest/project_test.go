package honest

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

// A runner has a small project, and changes to it, in a folder of testdata.
type runner struct {
	name, folder string
	project      []string // the archives that make the project
	module       string   // what "RUNNER" stands for in an import
	plain        []string // the test command without proctor
}

// The slowest come first, so that the others fill in beside them.
var runners = []runner{
	{"jest", "js", []string{"project", "jest"}, "@jest/globals", []string{"npm", "test"}},
	{"vitest", "js", []string{"project", "vitest"}, "vitest", []string{"npm", "test"}},
	{"pytest", "pytest", []string{"project"}, "", []string{"pytest"}},
	{"go", "go", []string{"project"}, "", []string{"go", "test", "-count=1", "./..."}},
}

// open returns the project with init's contract, not yet committed.
func (r runner) open(t testing.TB) *rig.Project {
	t.Helper()
	if r.name != "go" && os.Getenv("PROCTOR_TEST_STACKS") != "1" {
		t.Skip("needs real toolchains: run .ci/toolchains and set PROCTOR_TEST_STACKS=1")
	}
	p := rig.New(t).With(toolchainSettings()...).With("GIT_CONFIG_GLOBAL=" + os.DevNull)
	for _, archive := range r.project {
		_, steps := parse(r.read(t, archive))
		apply(p, steps)
	}
	p.Commit()
	p.Run("init", "--yes").Want(0).Lacks("always red")
	return p
}

// toolchainSettings are the user's own home, caches and registry settings.
func toolchainSettings() []string {
	wanted := regexp.MustCompile(`(?i)^(HOME=|TMPDIR=|XDG_|GO|CGO_|NPM_|NODE_|PIP_|UV_|SSL_|\w+_(PROXY|CA_BUNDLE)=)`)
	return slices.DeleteFunc(os.Environ(), func(v string) bool { return !wanted.MatchString(v) || strings.HasPrefix(v, "GOCOVERDIR=") })
}

// publish pushes the project to a new upstream, and seals its baseline.
func publish(p *rig.Project) {
	p.T.Helper()
	p.Commit()
	p.Sh("git tag start; git init -q --bare -b main ../upstream; git remote add origin ../upstream; git push -q origin main")
	p.Run("ci").Want(0)
}

// branch returns the published project on a new branch, whatever was done to it since.
func branch(t *testing.T, published *rig.Project, name string) *rig.Project {
	t.Helper()
	p := published.With("BRANCH=" + name)
	p.T = t
	p.Sh(`git config core.autocrlf false; git read-tree --empty; git checkout -qf -b "$BRANCH" start
		git clean -fdq; git push -qf origin HEAD:main`)
	return p
}
