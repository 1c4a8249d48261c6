package sandbox

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"proctor/internal/harness/boundary"
	"proctor/internal/project/process"
)

const (
	keeperAdoptsOrphans = false
	waitForAll          = 0

	sandboxExec = "/usr/bin/sandbox-exec"
)

// hopedMode probes, since a profile that can't be applied looks like a command that failed.
func hopedMode() Mode { return Probe().Mode }

func probe() Conditions {
	// Each kind of rule is in it, since one word that this version of macOS lacks makes a profile fail.
	const root = "/private/var/empty"
	trial := Spec{Root: root, Hide: []string{root + "/hidden"}, Write: []string{root + "/hidden/open"}}
	trial.Policy.Rules = []boundary.Rule{{Name: boundary.AgentWrite, Base: root, Segments: []string{"a", "**"}}}
	if exec.Command(sandboxExec, "-p", trial.seatbeltProfile(nil), "/usr/bin/true").Run() == nil {
		return conditions(Seatbelt)
	}
	return conditions(Degraded)
}

func conditions(mode Mode) Conditions {
	c := Conditions{Mode: mode, NoHosts: "use Linux"}
	if mode == Seatbelt {
		c.Gaps = []string{
			GapUnreported, GapLoopback, GapNeighbours, GapSharedTemp, GapSharedCaches, GapSurvivors, GapKeychain,
		}
		return c
	}
	c.Gaps = []string{GapUnconfined, GapReverted, GapNetwork, GapSurvivors}
	c.Fix = "run proctor outside any other sandbox, since Seatbelt does not nest"
	return c
}

func keeperCommand(Mode) *exec.Cmd {
	self, _ := os.Executable() // if unknown, starting it fails with a clear message
	return &exec.Cmd{Path: self, SysProcAttr: &syscall.SysProcAttr{}}
}

// build prepares the sandbox, and returns the function that starts a program in it.
func (k *keeper) build() (launch func(program string) error, err error) {
	k.conditions = conditions(k.Mode)
	temp := k.shortTemp()
	if k.useTemp(temp); k.Mode == Degraded {
		return func(program string) error { return k.fork(program, k.Argv) }, k.revertAtEnd()
	}
	if err := k.keepAhead(); err != nil {
		return nil, err
	}
	if !k.Network && k.Env != nil {
		// Java would reach loopback as ::ffff:127.0.0.1, which no rule can name.
		k.Env["JAVA_TOOL_OPTIONS"] = strings.TrimSpace("-Djava.net.preferIPv4Stack=true " + k.Env["JAVA_TOOL_OPTIONS"])
	}
	writable := redirections()
	if temp != "" {
		writable = append(writable, temp)
	}
	profile := k.seatbeltProfile(writable)
	return func(program string) error {
		return k.fork(sandboxExec, append([]string{sandboxExec, "-p", profile, program}, k.Argv[1:]...))
	}, nil
}

func (k *keeper) lastingView() string { return "" }

func (k *keeper) killChildren() {
	for _, pid := range process.Descendants(os.Getpid()) {
		_ = unix.Kill(pid, unix.SIGKILL)
	}
}

// redirections returns the files that the caller gave as the command's output.
func redirections() (files []string) {
	for fd := uintptr(1); fd <= 2; fd++ {
		path := make([]byte, unix.PathMax)
		if _, _, errno := syscall.Syscall(syscall.SYS_FCNTL, fd, unix.F_GETPATH, uintptr(unsafe.Pointer(&path[0]))); errno == 0 {
			files = append(files, unix.ByteSliceToString(path))
		}
	}
	return files
}
