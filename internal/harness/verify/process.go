package verify

import (
	"context"
	"fmt"
	"io"
	"time"

	"golang.org/x/sys/unix"

	"proctor/internal/harness/evidence"
	"proctor/internal/harness/sandbox"
	"proctor/internal/ledger"
	"proctor/internal/project/process"
)

type program struct {
	process.Command
	timeout      time.Duration
	joinsStreams bool // standard error goes to standard output, in the order written
}

// An ending is how a process ended. code is valid if problem is nil.
type ending struct {
	executable *evidence.Executable
	code       int
	signal     string
	problem    *evidence.Problem
}

func (e *ending) fail(reason, format string, args ...any) {
	e.problem = &evidence.Problem{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// run returns an error only if the output could not be written.
func (p program) run(ctx context.Context, stdout, stderr io.Writer) (end ending, err error) {
	if ctx.Err() != nil {
		end.fail(evidence.Interrupted, "proctor was stopped before it started")
		return end, nil
	}
	out, err := newPipes(stdout, stderr)
	if err != nil {
		return end, err
	}
	errorsEnd := out.ends[1]
	if p.joinsStreams {
		errorsEnd = out.ends[0]
	}
	child, startErr := p.Start(nil, out.ends[0], errorsEnd)
	out.start()
	if startErr != nil {
		end.fail(evidence.SpawnFailed, "%v", startErr)
		return end, out.finish(func() {})
	}

	end.executable = p.identify(child)

	deadline, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	killed := make(chan struct{})
	disarm := context.AfterFunc(deadline, func() { child.KillFamily(); close(killed) })
	status := child.Wait()
	inTime := disarm()
	if !inTime {
		<-killed
	}
	err = out.finish(child.KillGroup)

	if status.Signaled() {
		end.signal = unix.SignalName(status.Signal())
	}
	switch {
	case !inTime && ctx.Err() != nil:
		end.fail(evidence.Interrupted, "proctor was stopped, and killed it")
	case !inTime:
		end.fail(evidence.Timeout, "timed out after %v and was killed with its children; find what hangs, or raise timeout_s", p.timeout)
	case status.Signaled():
		end.fail(evidence.Signal, "the command was killed by %s", end.signal)
	}
	end.code = status.ExitStatus()
	return end, err
}

// identify names the program that was started. In a sandbox, only the sandbox sees which that is.
func (p program) identify(child process.Running) *evidence.Executable {
	if confined, ok := child.(*sandbox.Process); ok {
		return &evidence.Executable{Path: confined.Program, SHA256: ledger.Hash(confined.Hash)}
	}
	path, _ := p.Resolve()
	return &evidence.Executable{Path: path, SHA256: ledger.Hash(process.HashProgram(path))}
}
