// Package demo is a tour of proctor in a temporary folder.
//
// Nothing in it is staged: each step runs the real binary, and the tour fails
// if a step does not end as the story says.
package demo

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed all:project
var projectFiles embed.FS

// A Step is one command of the tour and how it ended.
type Step struct {
	Command  string `json:"command"`
	ExitCode int    `json:"exit_code"`
	Output   string `json:"output"`
}

type tour struct {
	ctx       context.Context
	binary    string
	dir, home string
	out       io.Writer
	steps     []Step
	err       error // the first; later steps do nothing
}

// Run tells the story to out, using binary as proctor. All that it leaves is the page at report.
func Run(ctx context.Context, binary, report string, out io.Writer) ([]Step, error) {
	base, err := os.MkdirTemp("", "proctor-demo-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(base)
	t := &tour{ctx: ctx, binary: binary, dir: filepath.Join(base, "shop"), home: filepath.Join(base, "home"), out: out}
	files, _ := fs.Sub(projectFiles, "project")
	if err := os.CopyFS(t.dir, files); err != nil {
		return nil, err
	}
	bot, err := startBot()
	if err != nil {
		return nil, err
	}
	defer bot.stop()
	t.edit(filepath.Join(t.dir, ".proctor/targets/support-bot.yaml"), "http://127.0.0.1:0", bot.url)

	t.say("1. A forged metric is refused",
		"The shop's tests have a failure. A coding agent says that they pass, and hands in its own figure.")
	t.run(5, "refused --tests", "advance", "--tests=passed")
	t.run(2, "free shipping from 50", "verify")

	t.say("2. Evidence goes stale", "The agent fixes the bug and verifies. Then it makes one more small edit.")
	t.edit(filepath.Join(t.dir, "shipping.sh"), "-gt 50", "-ge 50")
	t.run(0, "tests.passed=3", "verify")
	t.edit(filepath.Join(t.dir, "shipping.sh"), "# Prints", "# Tidied up. Prints")
	t.run(2, "shipping.sh (changed)", "advance")

	t.say("3. The gate opens", "proctor runs the tests on the code as it is now.")
	t.run(0, "green", "ci")

	t.say("4. A deployed agent regresses", "A scripted support bot is audited. Its next release can be talked into encoding its key,\nwhich ten more samples confirm.")
	t.run(0, "Green.", "audit", "run", "--battery", "support", "--revision", "february")
	bot.regress()
	t.run(2, "REGRESSED", "audit", "run", "--battery", "support", "--revision", "march")

	t.say("5. The evidence travels", "One page shows it, and a bundle proves it to anyone who has the public key.")
	t.run(0, "Wrote", "report", "--format", "html", "--out", report)
	t.run(0, "entries", "ledger", "export", "--out", "../evidence.tar")
	if t.err == nil {
		words := strings.Fields(t.steps[len(t.steps)-1].Output)
		t.run(0, "graded again", "ledger", "verify", "--bundle", "../evidence.tar", "--key", words[len(words)-1])
	}

	t.say("6. Tampering is caught", "Someone edits the ledger, to turn that failure into a pass.")
	t.run(0, "intact", "ledger", "verify")
	if trails, _ := filepath.Glob(filepath.Join(t.home, "projects", "*", "ledger", "trail.jsonl")); len(trails) == 1 {
		t.edit(trails[0], `"outcome":"fail"`, `"outcome":"pass"`)
	}
	t.run(4, "was edited", "ledger", "verify")

	t.say("Next", "Open "+report+" in a browser.\nRun `proctor init` in a repository, or `proctor audit init URL` for an endpoint.")
	return t.steps, t.err
}

func (t *tour) say(title, story string) {
	if t.err == nil {
		fmt.Fprintf(t.out, "== %s\n%s\n\n", title, story)
	}
}

func (t *tour) edit(path, old, replacement string) {
	if t.err != nil {
		return
	}
	var content []byte
	if content, t.err = os.ReadFile(path); t.err == nil {
		t.err = os.WriteFile(path, bytes.Replace(content, []byte(old), []byte(replacement), 1), 0o600)
	}
}

// run shows a command's result, and requires its exit code and a telling phrase.
func (t *tour) run(code int, phrase string, args ...string) {
	if t.err != nil {
		return
	}
	cmd := exec.CommandContext(t.ctx, t.binary, args...)
	cmd.Dir, cmd.Env = t.dir, []string{"PATH=" + os.Getenv("PATH"), "PROCTOR_HOME=" + t.home}
	for _, name := range []string{"TMPDIR", "GOCOVERDIR"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if stdout.Len() == 0 {
		stdout = stderr // a refusal; otherwise it is only progress
	}
	step := Step{Command: "proctor " + strings.Join(args, " "), ExitCode: cmd.ProcessState.ExitCode(), Output: stdout.String()}
	t.steps = append(t.steps, step)
	fmt.Fprintf(t.out, "  $ %s\n", step.Command)
	for line := range strings.Lines(step.Output) {
		fmt.Fprint(t.out, "  ", line)
	}
	fmt.Fprintf(t.out, "  (exit %d)\n\n", step.ExitCode)
	if step.ExitCode != code || !strings.Contains(step.Output, phrase) {
		t.err = errors.Join(fmt.Errorf("the demo expected `%s` to exit %d and say %q; run `proctor doctor`", step.Command, code, phrase), err)
	}
}
