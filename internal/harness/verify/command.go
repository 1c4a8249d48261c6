package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proctor/internal/harness/contract"
	"proctor/internal/harness/evidence"
	"proctor/internal/ledger"
	"proctor/internal/project/process"
)

// runSetups runs each distinct setup command once, since two installs into one
// folder would corrupt it.
func runSetups(ctx context.Context, jobs []*job) error {
	type outcome struct {
		problem *evidence.Problem
		output  string
	}
	outcomes := map[string]outcome{}
	for _, j := range jobs {
		var logs []string
		for n, argv := range j.verifier.Setup {
			if j.evidence.Error != nil {
				break
			}
			p := j.setupProcess(argv)
			key := fmt.Sprintf("%q %q %q %q %q %t", p.Dir, p.Argv, j.verifier.Env, j.verifier.PassEnv, j.verifier.Outside, j.verifier.Confined())
			result, done := outcomes[key]
			if !done {
				result.output = filepath.Join(j.scratch, j.verifier.ID, fmt.Sprint("setup-", n))
				end, err := j.runSetup(ctx, p, result.output)
				if err != nil {
					return err
				}
				if result.problem = end.problem; end.problem == nil && end.code != 0 {
					result.problem = &evidence.Problem{Message: fmt.Sprintf("it exited with %d", end.code)}
				}
				outcomes[key] = result
			}
			if logs = append(logs, result.output); result.problem != nil && result.problem.Reason == evidence.Interrupted {
				j.evidence.Fail(evidence.Interrupted, result.problem.Message)
			} else if result.problem != nil {
				j.evidence.Fail(evidence.SetupFailed, fmt.Sprintf("its setup `%s` failed: %s", strings.Join(argv, " "), result.problem.Message))
			}
		}
		var err error
		if j.evidence.SetupLog, err = j.sealLog(logs...); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) runSetup(ctx context.Context, p program, output string) (end ending, err error) {
	run := func() error {
		end, err = j.capture(ctx, p, j.verifier.ID+" setup", output, output)
		return err
	}
	if j.inMirror() {
		err = j.mirror.Setup(fmt.Sprintf("%q %q", p.Dir, p.Argv), run)
	} else {
		err = run()
	}
	return end, err
}

func (j *job) process(argv []string, cwd string, kind step, network bool) program {
	return j.program(j.expandAll(argv), j.environment(network), cwd, kind)
}

func (j *job) program(argv []string, env map[string]string, cwd string, kind step) program {
	c := process.Command{Argv: argv, Dir: j.Project.Abs(cwd), Env: env, Launch: j.launcher(kind)}
	if j.inMirror() && c.Launch == nil {
		c = j.seenInMirror(c)
	}
	return program{Command: c, timeout: j.verifier.Timeout()}
}

// CanStart reports whether the first program that a verifier would run is there.
func (r *Runner) CanStart(v *contract.Verifier) bool {
	if !v.IsCommand() || !Applies(r.Project, v) {
		return true
	}
	j := &job{Runner: r, verifier: v}
	first := j.process(v.Run, v.Cwd, runStep, false)
	if len(v.Setup) > 0 {
		first = j.setupProcess(v.Setup[0]) // which may install the rest
	}
	_, err := first.Resolve()
	return err == nil
}

func (j *job) setupProcess(argv []string) program {
	return j.process(argv, cmp.Or(j.verifier.SetupCwd, j.verifier.Cwd), setupStep, true)
}

func (j *job) runCommand(ctx context.Context) error {
	v, e := j.verifier, &j.evidence
	p, err := j.testProcess()
	if err != nil {
		return err
	}
	e.Command = v.Run
	stdout, stderr := filepath.Join(j.scratch, v.ID, "stdout"), filepath.Join(j.scratch, v.ID, "stderr")
	earlier := j.stampReports()

	end, err := j.capture(ctx, p, v.ID, stdout, stderr)
	if err != nil {
		return err
	}
	e.Executable, e.Signal = end.executable, end.signal
	if end.problem != nil {
		e.Fail(end.problem.Reason, end.problem.Message)
	} else {
		if e.ExitCode = &end.code; !v.Succeeded(end.code) {
			e.Fail(evidence.CommandFailed, fmt.Sprintf("the command exited with %d", end.code))
		}
		// Read even after a failure, to name the tests that failed.
		j.readReports(stdout, earlier)
	}
	if e.Stdout, err = j.sealLog(stdout); err == nil {
		e.Stderr, err = j.sealLog(stderr)
	}
	return err
}

// capture runs p, saving its output to files and showing it as it comes.
func (j *job) capture(ctx context.Context, p program, label, stdoutPath, stderrPath string) (ending, error) {
	var writers [2]io.Writer
	for i, path := range []string{stdoutPath, stderrPath} {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return ending{}, fmt.Errorf("cannot save the output of %s: %w; free some space", label, err)
		}
		defer f.Close()
		live := &liveOutput{runner: j.Runner, prefix: "[" + label + "] ", redactor: j.Ledger.Redactor}
		live.goTest = i == 0 && slices.ContainsFunc(j.verifier.AllReports(), func(r contract.Report) bool { return r.Kind == "go-test" && r.FromStdout() })
		if j.inMirror() && j.mirror.View != j.Project.Root {
			live.rename = func(text string) string { return replacePath(text, j.mirror.View, j.Project.Root) }
		}
		defer live.flush()
		writers[i] = io.MultiWriter(f, live)
	}
	end, err := p.run(ctx, writers[0], writers[1])
	if err != nil {
		return end, fmt.Errorf("cannot save the output of %s: %w; free some space", label, err)
	}
	return end, nil
}

// sealLog stores the files as one blob, or none if they are empty.
func (j *job) sealLog(paths ...string) (ledger.Hash, error) {
	var parts []io.Reader
	for _, path := range paths {
		f, err := os.Open(path)
		if errors.Is(err, os.ErrNotExist) {
			j.evidence.Fail(evidence.ReportMissing, "the command deleted proctor's copy of its output; have it leave the folders around ${OUT} alone")
			continue
		} else if err != nil {
			return "", err
		}
		defer f.Close()
		if info, err := f.Stat(); err != nil || info.Size() > 0 {
			parts = append(parts, f)
		}
	}
	if len(parts) == 0 || j.isSecret() {
		return "", nil
	}
	return j.Ledger.PutLog(io.MultiReader(parts...))
}
