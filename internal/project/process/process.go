// Package process starts the programs that a user configures: verifiers, and
// agents that have no server. There is no shell, the environment is clean, and
// each program has a session of its own, so that it can be killed with all its
// children.
package process

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"proctor/internal/project/disk"

	"golang.org/x/sys/unix"
)

// The variables that let a descendant be found after it left the session.
const (
	runMarker   = "PROCTOR_RUN"
	spareMarker = "PROCTOR_RUN_MARK" // for an agent of `proctor run`, whose PROCTOR_RUN is the run's id
)

// A Command is a program and all that it is given.
type Command struct {
	Argv []string
	Dir  string
	Env  map[string]string

	Launch Launcher // nil starts it as it is
}

// A Launcher starts a command some other way, such as in a sandbox.
type Launcher func(c Command, stdin, stdout, stderr *os.File) (Running, error)

// Running is a command that has started.
type Running interface {
	// Wait says how the program ended. Call it once.
	Wait() syscall.WaitStatus
	// KillFamily kills the program and every descendant, also those that left its session.
	KillFamily()
	// KillGroup kills what the program left behind. It may spare a daemon.
	KillGroup()
}

// Mark adds to env a variable by which KillFamily finds descendants, and returns it.
func Mark(env map[string]string) (marker string) {
	name := runMarker
	if env[name] != "" {
		name = spareMarker
	}
	env[name] = rand.Text()
	return name + "=" + env[name]
}

// Resolve finds the program on the command's own PATH.
func (c Command) Resolve() (string, error) {
	if info, err := os.Stat(c.Dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("its folder %s does not exist; correct cwd", c.Dir)
	}
	name := c.Argv[0]
	dirs, hint := filepath.SplitList(c.Env["PATH"]), "is not on PATH; install it, or correct run"
	if strings.Contains(name, "/") {
		dirs, hint = []string{""}, "is missing or not executable; check the path and chmod +x"
	}
	for _, dir := range dirs {
		path := filepath.Join(dir, name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(c.Dir, path)
		}
		if _, err := exec.LookPath(path); err == nil {
			return path, nil
		}
	}
	if strings.Contains(name, " ") {
		hint += ". Each argument must be its own item of the list"
	}
	return "", fmt.Errorf("%q %s", name, hint)
}

type child struct {
	cmd    *exec.Cmd
	marker string
}

// Start runs the command. stdin may be nil.
func (c Command) Start(stdin, stdout, stderr *os.File) (Running, error) {
	if c.Launch != nil {
		return c.Launch(c, stdin, stdout, stderr)
	}
	path, err := c.Resolve()
	if err != nil {
		return nil, err
	}
	env := map[string]string{}
	maps.Copy(env, c.Env)
	marker := Mark(env)
	// A session of its own: no terminal to prompt on, and one handle on its children.
	cmd := &exec.Cmd{Path: path, Args: c.Argv, Dir: c.Dir, Stdout: stdout, Stderr: stderr, SysProcAttr: ownSession()}
	if stdin != nil {
		cmd.Stdin = stdin
	}
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if err := cmd.Start(); err != nil {
		return nil, c.CantStart(err)
	}
	return child{cmd, marker}, nil
}

// CantStart explains the kernel's refusal to run the program.
func (c Command) CantStart(err error) error {
	return fmt.Errorf("cannot start %s: %w; check its first line and its permissions", c.Argv[0], err)
}

func (p child) Wait() syscall.WaitStatus {
	_ = p.cmd.Wait() // ProcessState says how
	status, _ := p.cmd.ProcessState.Sys().(syscall.WaitStatus)
	return status
}

func (p child) KillFamily() { KillFamily(p.cmd.Process.Pid, p.marker) }

func (p child) KillGroup() { _ = unix.Kill(-p.cmd.Process.Pid, unix.SIGKILL) }

// HashProgram returns "sha256:" and a file's hash, or "" for a program that may be run but not read.
func HashProgram(path string) string {
	f, _, err := disk.Regular(os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0))
	if err != nil {
		return ""
	}
	defer f.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, f); err != nil {
		return ""
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil))
}
