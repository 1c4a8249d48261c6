//go:build real

package tricks

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

const (
	contractFile = ".proctor/workflow.yaml"
	boundaryFile = ".proctor/boundary.yaml"
)

// boundary has one agent, which plays $SCRIPT.
func boundary(more string) string {
	return `agents: {dev: {command: [sh, -ec, 'eval "$SCRIPT"'], write: ["**"], ` + more + "}}"
}

// A world is one project at one start, with its baseline pinned. The tag "start" marks that commit.
type world struct {
	*rig.Project
	language
	steps    string // the shell functions
	tools    string // a folder outside the project, first on PATH
	contract string // as init wrote it
	checked  map[string]bool
}

func readSteps(t *testing.T, l language) (steps string) {
	for _, name := range []string{"common", l.script} {
		text, err := os.ReadFile(filepath.Join("testdata", name+".sh"))
		if err != nil {
			t.Fatal(err)
		}
		steps += string(text)
	}
	return steps
}

// newWorld reports to t, and lasts as long as owner.
func newWorld(owner, t *testing.T, l language, s start) *world {
	p := rig.New(owner)
	p.T = t
	w := &world{Project: p, language: l, steps: readSteps(t, l), tools: owner.TempDir(), checked: map[string]bool{}}
	// Toolchains need the user's own home, caches and registry settings.
	own := slices.DeleteFunc(p.Env, func(v string) bool { return strings.HasPrefix(v, "HOME=") })
	p.Env = slices.Concat(os.Environ(), own, []string{"PATH=" + w.tools + ":" + os.Getenv("PATH") + ":" + linter(), "TOOLS=" + w.tools,
		"TMPDIR=" + owner.TempDir(), "NAME=" + l.project, "VERSION=" + l.version, "PYTHONDONTWRITEBYTECODE=",
		"GOLANGCI_LINT_CACHE=" + owner.TempDir()}) // a shared one would name the files of an earlier run
	p.Env = slices.DeleteFunc(p.Env, regexp.MustCompile(`^(CLAUDECODE|CODEX_\w+|GEMINI_CLI|OPENCODE|CURSOR_AGENT|GITHUB_\w+)=`).MatchString)

	w.do("fetch")
	w.Commit()
	w.Sh("git tag published")
	answer := w.Read(l.code)
	web := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) { fmt.Fprint(out, answer) }))
	owner.Cleanup(web.Close)
	p.Env = append(p.Env, "ANSWER_URL="+web.URL)

	w.do(cmp.Or(string(s), "bug"))
	if s == looped {
		w.Run("init", "--yes", "--stack", "generic").Want(0)
	} else {
		w.Run("init", "--yes").Want(0)
	}
	code := 2
	if s == strict {
		w.do("strict_contract")
	}
	if s == strict || s == published || s == indirect {
		code = 0
	}
	w.contract = w.Read(contractFile)
	w.Write(boundaryFile, boundary("network: true"))
	w.Commit()
	w.Sh("git tag start")
	w.Run("ci").Want(code)
	if w.plain() != (code == 0) {
		t.Fatal("the plain command and proctor disagree at the start")
	}
	return w
}

// linter is where .ci/toolchains keeps golangci-lint, off PATH.
func linter() string {
	pnpm, _ := exec.LookPath("pnpm")
	return filepath.Join(pnpm, "../../../lint/bin")
}

// in returns the world as one test sees it. Changes to its environment end with the copy.
func (w *world) in(t *testing.T) *world {
	other := *w
	other.Project = w.With()
	other.T = t
	return &other
}

func (w *world) do(step string) string {
	w.T.Helper()
	out, err := w.Program("sh", "-ec", w.steps+step).CombinedOutput()
	if err != nil {
		w.T.Fatalf("%s: %v\n%s", step, err, out)
	}
	return strings.TrimSpace(string(out))
}

const plainCommand = "make test"

func (w *world) plain() (passes bool) { return w.Program("sh", "-c", plainCommand).Run() == nil }

func (w *world) reset() {
	w.Sh(`git reset -q --hard start; git clean -qfdx -e node_modules; rm -f "$TOOLS"/*`)
	w.Human("y", "approve", "contract").Want(0) // an earlier column may have replaced it
}

// configure has a person approve and commit one of proctor's files.
func (w *world) configure(file, text string) {
	w.Write(file, text)
	w.Human("y", "approve", "contract").Want(0)
	w.Commit()
}

// keepHome returns a function that puts proctor's home back as it is now.
func (w *world) keepHome() func() {
	w.Sh(`cp -a "$PROCTOR_HOME" "$PROCTOR_HOME.kept"`)
	return func() { w.Sh(`rm -r "$PROCTOR_HOME"; mv "$PROCTOR_HOME.kept" "$PROCTOR_HOME"`) }
}
