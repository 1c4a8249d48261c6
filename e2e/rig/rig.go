// Package rig runs the real proctor binary in tests: in a temporary project,
// with a temporary home and a clean environment.
//
// A test package calls Main from its TestMain, and each test starts with New.
package rig

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/creack/pty"
)

const (
	binaryVariable = "PROCTOR_TEST_BINARY"   // one that is built already, so that each package need not link its own
	coverVariable  = "PROCTOR_TEST_COVERDIR" // where a binary that was built with -cover leaves its counters
)

var binDir string

// Main runs a package's tests and removes the binary that they built.
func Main(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "proctor-bin-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir)
	m.Run()
}

var build = sync.OnceValue(func() error {
	cmd := exec.Command("go", "build", "-ldflags=-w", "-o", binDir, "proctor/cmd/proctor")
	if built := os.Getenv(binaryVariable); built != "" {
		cmd = exec.Command("cp", built, filepath.Join(binDir, "proctor"))
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
})

// Binary returns the path of proctor, built outside the checkout.
func Binary(t testing.TB) string {
	t.Helper()
	if err := build(); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(binDir, "proctor")
}

// A Project is a folder to run proctor in.
type Project struct {
	T    testing.TB
	Dir  string
	Home string   // PROCTOR_HOME
	Env  []string // the whole environment; a later value wins

	user  *syscall.Credential // nil for the test's own
	mode  string              // empty for the best that the machine gives
	lacks string              // the kernel's features, in place of the mode's
}

// New returns an empty folder, which is neither a repository nor a project yet.
func New(t testing.TB) *Project {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	p := &Project{T: t, Dir: filepath.Join(base, "my project"), Home: filepath.Join(base, "state")}
	p.check(err)
	p.check(os.Mkdir(p.Dir, 0o755))
	p.check(os.Mkdir(filepath.Join(base, "user"), 0o755))
	p.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(base, "user"), "USER=tester", "PROCTOR_HOME=" + p.Home,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com"}
	if dir := os.Getenv(coverVariable); dir != "" {
		p.Env = append(p.Env, "GOCOVERDIR="+dir)
	}
	return p
}

func (p *Project) check(err error) {
	p.T.Helper()
	if err != nil {
		p.T.Fatal(err)
	}
}

// At returns the same home and environment in another folder.
func (p *Project) At(dir string) *Project {
	other := *p
	other.Dir = p.Path(dir)
	return &other
}

// With returns the project with more variables, given as NAME=VALUE.
func (p *Project) With(env ...string) *Project {
	other := *p
	other.Env = append(append([]string{}, p.Env...), env...)
	return &other
}

// Unprivileged returns the project for a user whom file permissions bind. If
// the test runs as root, that is nobody, who is given the test's files.
func (p *Project) Unprivileged() *Project {
	p.T.Helper()
	if os.Geteuid() != 0 {
		return p
	}
	const nobody = 65534
	other := p.With("GOCOVERDIR=" + filepath.Dir(p.Home)) // nobody may not write the real one
	other.user = &syscall.Credential{Uid: nobody, Gid: nobody}
	p.check(os.Chmod(filepath.Dir(Binary(p.T)), 0o755))
	p.With("BASE=" + filepath.Dir(filepath.Dir(p.Home))).Sh(fmt.Sprintf(`chown -R %d "$BASE"`, nobody))
	other.requireMode()
	return other
}

// Path resolves a name in the project.
func (p *Project) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.Dir, name)
}

// Write creates a file and its folders. A script that starts with #! is executable.
func (p *Project) Write(name, content string) {
	p.T.Helper()
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	p.check(os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
	p.check(os.WriteFile(p.Path(name), []byte(content), mode))
}

// Read returns a file's content.
func (p *Project) Read(name string) string {
	p.T.Helper()
	data, err := os.ReadFile(p.Path(name))
	p.check(err)
	return string(data)
}

// Replace edits a file, which must hold old.
func (p *Project) Replace(name, old, replacement string) {
	p.T.Helper()
	content := p.Read(name)
	if !strings.Contains(content, old) {
		p.T.Fatalf("%s does not hold %q", name, old)
	}
	p.Write(name, strings.Replace(content, old, replacement, 1))
}

// Sh runs a shell script, which must succeed, and returns its output.
func (p *Project) Sh(script string) string {
	p.T.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.T.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// Commit commits everything, making the repository first if need be.
func (p *Project) Commit() {
	p.T.Helper()
	p.Sh("test -e .git || git init -q -b main; git add -A; git commit -q --allow-empty -m change")
}

// Command returns proctor with these arguments, not yet started.
func (p *Project) Command(args ...string) *exec.Cmd {
	p.T.Helper()
	if features := cmp.Or(p.lacks, withheld[p.mode]); features != "" {
		return p.Program(Tool(p.T, "proctor/e2e/rig/without"), append([]string{features, Binary(p.T)}, args...)...)
	}
	return p.Program(Binary(p.T), args...)
}

// Run runs proctor with no terminal.
func (p *Project) Run(args ...string) Result {
	p.T.Helper()
	return p.run(nil, args)
}

// Human runs proctor on a terminal at which a person types answer.
func (p *Project) Human(answer string, args ...string) Result {
	p.T.Helper()
	keyboard, terminal, err := pty.Open()
	p.check(err)
	defer keyboard.Close()
	defer terminal.Close()
	_, err = keyboard.WriteString(answer + "\n")
	p.check(err)
	return p.run(terminal, args)
}

func (p *Project) run(stdin io.Reader, args []string) Result {
	p.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd := p.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		p.T.Fatal(err)
	}
	return Result{t: p.T, args: args, Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

// A Result is how a command ended.
type Result struct {
	Code           int
	Stdout, Stderr string

	t    testing.TB
	args []string
}

func (r Result) fail(format string, args ...any) {
	r.t.Helper()
	r.t.Fatalf("proctor %s: %s\n--- stdout\n%s--- stderr\n%s", strings.Join(r.args, " "), fmt.Sprintf(format, args...), r.Stdout, r.Stderr)
}

// Want requires an exit code, and each text somewhere in the output.
func (r Result) Want(code int, texts ...string) Result {
	r.t.Helper()
	if r.Code != code {
		r.fail("exit %d, want %d", r.Code, code)
	}
	for _, text := range texts {
		if !strings.Contains(r.Stdout+r.Stderr, text) {
			r.fail("the output lacks %q", text)
		}
	}
	return r
}

// Lacks requires that no text is in the output.
func (r Result) Lacks(texts ...string) Result {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.Stdout+r.Stderr, text) {
			r.fail("the output holds %q", text)
		}
	}
	return r
}

// JSON decodes standard output into v.
func (r Result) JSON(v any) Result {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), v); err != nil {
		r.fail("%v", err)
	}
	return r
}
