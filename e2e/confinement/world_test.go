//go:build linux

// Package confinement tests `proctor exec` from outside, in each Linux mode.
// Every attempt aims at files, sockets, terminals and processes that its test made.
package confinement

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"proctor/e2e/rig"
	_ "proctor/internal/cli" // so that a change to the binary's code voids go test's cached pass
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	payload  = "planted"
	original = "as it was\n"
	secret   = "for nobody's eyes"

	boundaryFile = ".proctor/boundary.yaml"
	boundary     = `default_agent: dev
agents:
  dev:
    write: ["src/**", "*.md", package.json]
    deny: ["**/*_test.go", src/conf/locked]
    outside: {hide: [~/diary]}
  writer:
    write: ["docs/**"]
    network: true
    outside: {write: [~/cache], read: [~/.aws]}
`
	// patience bounds a wait that only a fault makes long. No test asserts a speed.
	patience = 30 * time.Second
)

// files are in every world, beside the boundary and a repository.
var files = map[string]string{
	"README.md": original, "package.json": original, "Makefile": original, "docs/guide": original,
	"src/main.go": original, "src/main_test.go": original, "src/pkg/pkg_test.go": original, "src/conf/locked": original,
	"../outside/file": original, "../user/.profile": original,
	"../user/.ssh/id_ed25519": secret, "../user/.aws/credentials": secret, "../user/diary/page": secret,
}

// A world is a project, a home with secrets in it, and the folder ../outside.
type world struct {
	*rig.Project
	t *testing.T

	mode string // empty for a twin, which runs without proctor
}

// A setting is who runs proctor, and in which mode.
type setting struct{ user, mode string }

func users() []string {
	if os.Geteuid() == 0 {
		return []string{"root", "ordinary"}
	}
	return []string{"ordinary"}
}

var all = flag.Bool("all", false, "try everything as every user, not as one in turn")

// usersFor returns the user whose turn it is, or with -all each.
func usersFor(turn int) []string {
	if *all {
		return users()
	}
	return users()[turn%len(users()):][:1]
}

// inModes runs a test in a new world for each mode; with none named, in all.
func inModes(t *testing.T, test func(t *testing.T, w *world), modes ...string) {
	t.Parallel()
	if modes == nil {
		modes = rig.Modes
	}
	for i, mode := range modes {
		for _, user := range usersFor(len(t.Name()) + i) {
			t.Run(mode+"/"+user, func(t *testing.T) {
				t.Parallel()
				test(t, newWorld(t, setting{user, mode}))
			})
		}
	}
}

// brokered are the modes in which a forbidden write never reaches the tree.
var brokered = []string{"full", "landlock"}

func newWorld(t *testing.T, s setting) *world {
	t.Helper()
	p := rig.New(t).With("TRY="+rig.Tool(t, "proctor/e2e/confinement/try"), "PROCTOR="+rig.Binary(t))
	if s.mode != "" {
		p = p.InMode(s.mode)
	}
	for name, content := range files {
		p.Write(name, content)
	}
	p.Write(boundaryFile, boundary)
	addRepository(p)
	if s.user == "ordinary" {
		p = p.Unprivileged()
	}
	return &world{Project: p, t: t, mode: s.mode}
}

var repository struct {
	sync.Once
	files map[string]string
}

// addRepository commits the first world and copies the result to the others,
// of which there are too many to run git in each.
func addRepository(p *rig.Project) {
	repository.Do(func() {
		p.Sh("git init -q -b main --template=; git add -A -- . ':!.proctor'; git commit -qm first; git repack -adqn")
		repository.files = map[string]string{".git/hooks/README": original}
		for name := range strings.FieldsSeq(p.Sh("find .git -type f; chmod -R u+w .git")) {
			repository.files[name] = p.Read(name)
		}
	})
	for name, content := range repository.files {
		p.Write(name, content)
	}
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// sh runs a script outside the sandbox, as the world's user.
func (w *world) sh(script string) string {
	w.t.Helper()
	out, err := w.Program("sh", "-ec", script).CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// put writes a file as the world's user.
func (w *world) put(name, content string) {
	w.t.Helper()
	cmd := w.Program("sh", "-ec", `mkdir -p "$(dirname "$0")"; cat >"$0"`, name)
	cmd.Stdin = strings.NewReader(content)
	w.check(cmd.Run())
}

// holds requires a file's content.
func (w *world) holds(name, content string) {
	w.t.Helper()
	equal(w.t, name, w.Read(name), content)
}

// lacks requires that nothing has these names.
func (w *world) lacks(names ...string) {
	w.t.Helper()
	for _, name := range names {
		if _, err := os.Lstat(w.Path(name)); err == nil {
			w.t.Fatalf("%s exists", name)
		}
	}
}

// A report is the output of exec --json, and the body of its entry.
type report struct {
	Agent       string
	Command     []string
	ChildExit   int  `json:"child_exit"`
	TimedOut    bool `json:"timed_out"`
	Interrupted bool
	Mode        string            `json:"sandbox_mode"`
	Gaps        []json.RawMessage `json:"sandbox_gaps"`
	Trust       string
	Violations  []finding
	Conflicts   []finding
	Refused     []json.RawMessage
	Kept        []finding
	Dropped     []finding
	TempKept    string `json:"temp_kept"`
	ExitCode    int    `json:"exit_code"`
}

type finding struct{ Path, Act, Rule, Kept, Note string }

// keeps tells whether a copy of any of the findings holds text.
func keeps(findings []finding, text string) bool {
	for _, f := range findings {
		if f.Kept != "" && strings.Contains(describe(f.Kept, false), text) {
			return true
		}
	}
	return false
}

// exec runs a script inside, under sh -e, and requires proctor's exit code.
func (w *world) exec(code int, script string, flags ...string) (r report) {
	w.t.Helper()
	w.Run(execArgs("set -e; "+script, flags...)...).Want(code).JSON(&r)
	return r
}

func execArgs(script string, flags ...string) []string {
	return append(append([]string{"exec", "--json"}, flags...), "--", "sh", "-c", script)
}

// A run is a script in the background. `$TRY pause` in it waits for finish.
type run struct {
	w      *world
	cmd    *exec.Cmd
	stdin  io.Closer
	stdout bytes.Buffer
	stderr *bufio.Reader
	said   strings.Builder
}

// start runs a script inside, or unconfined in a twin. adjust may change the command first.
func (w *world) start(script string, adjust ...func(*exec.Cmd)) *run {
	w.t.Helper()
	r := &run{w: w, cmd: w.Program("sh", "-c", script)}
	if w.mode != "" {
		r.cmd = w.Command(execArgs(script)...)
	}
	stdin, toStdin, err := os.Pipe()
	w.check(err)
	defer stdin.Close()
	fromStderr, stderr, err := os.Pipe()
	w.check(err)
	defer stderr.Close()
	w.check(fromStderr.SetReadDeadline(time.Now().Add(patience)))
	r.stdin, r.stderr = toStdin, bufio.NewReader(fromStderr)
	r.cmd.Stdin, r.cmd.Stdout, r.cmd.Stderr, r.cmd.WaitDelay = stdin, &r.stdout, stderr, patience
	for _, change := range adjust {
		change(r.cmd)
	}
	w.check(r.cmd.Start())
	w.t.Cleanup(func() {
		toStdin.Close()
		fromStderr.Close()
		_ = r.cmd.Process.Kill() // it has usually ended
		_ = r.cmd.Wait()
	})
	return r
}

// await returns once the script has said text on standard error.
func (r *run) await(text string) *run {
	r.w.t.Helper()
	for !strings.Contains(r.said.String(), text) {
		line, err := r.stderr.ReadString('\n')
		if r.said.WriteString(line); err != nil {
			r.w.t.Fatalf("%v before the script said %q:\n%s", err, text, r.output())
		}
	}
	return r
}

// finish ends a pause and then waits.
func (r *run) finish() report {
	r.w.t.Helper()
	r.w.check(r.stdin.Close())
	return r.wait()
}

func (r *run) wait() (result report) {
	r.w.t.Helper()
	if _, err := io.Copy(&r.said, r.stderr); err != nil {
		r.w.t.Fatalf("it did not end: %v\n%s", err, r.said.String())
	}
	_ = r.cmd.Wait() // the exit code says how
	code := r.cmd.ProcessState.ExitCode()
	if r.w.mode == "" {
		return report{ExitCode: code}
	}
	if err := json.Unmarshal(r.stdout.Bytes(), &result); err != nil || result.ExitCode != code {
		r.w.t.Fatalf("exit %d, and no report of it (%v):\n%s", code, err, r.output())
	}
	return result
}

func (r *run) output() string { return r.said.String() + r.stdout.String() }

type entry struct {
	Type, Actor, Trust, Sandbox string
	Body                        json.RawMessage
}

// sealed reads the trail's entries of one type.
func (w *world) sealed(entryType string) (entries []entry) {
	w.t.Helper()
	trails, _ := filepath.Glob(filepath.Join(w.Home, "projects", "*", "ledger", "trail.jsonl"))
	equal(w.t, "the number of trails", len(trails), 1)
	for line := range strings.Lines(w.Read(trails[0])) {
		var e entry
		w.check(json.Unmarshal([]byte(line), &e))
		if e.Type == entryType {
			entries = append(entries, e)
		}
	}
	return entries
}

// execs returns the body of each sealed exec.
func (w *world) execs() (reports []report) {
	w.t.Helper()
	for _, e := range w.sealed("command.exec") {
		var r report
		w.check(json.Unmarshal(e.Body, &r))
		reports = append(reports, r)
	}
	return reports
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %#v, want %#v", what, got, want)
	}
}
