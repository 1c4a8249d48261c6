package sandbox

import (
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"proctor/internal/project/disk"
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
	trial := Spec{Root: "/var/empty"}
	if exec.Command(sandboxExec, "-p", trial.seatbeltProfile(nil), "/usr/bin/true").Run() == nil {
		return conditions(Seatbelt)
	}
	return conditions(Degraded)
}

func conditions(mode Mode) Conditions {
	if mode == Seatbelt {
		return Conditions{Mode: mode, Gaps: []string{gapUnreported, gapLoopback, gapNeighbours, gapSharedTemp, gapSharedCaches, gapSurvivors}}
	}
	return Conditions{Mode: mode, Gaps: []string{gapUnconfined, gapReverted, gapNetwork, gapSurvivors}, Fix: "run proctor outside any other sandbox, since Seatbelt does not nest"}
}

func keeperCommand(Mode) *exec.Cmd {
	self, _ := os.Executable() // if unknown, starting it fails with a clear message
	return &exec.Cmd{Path: self, SysProcAttr: &syscall.SysProcAttr{}}
}

// build prepares the sandbox, and returns the function that starts a program in it.
func (k *keeper) build() (launch func(program string) error, err error) {
	k.conditions = conditions(k.Mode)
	temp := k.ownTemp("tmp")
	if k.useTemp(temp); k.Mode == Degraded {
		return func(program string) error { return k.fork(program, k.Argv) }, k.revertAtEnd()
	}
	profile := k.seatbeltProfile(append(redirections(), disk.Resolve(temp)))
	return func(program string) error {
		return k.fork(sandboxExec, append([]string{sandboxExec, "-p", profile, program}, k.Argv[1:]...))
	}, nil
}

func (k *keeper) lastingPath(dir string) string { return dir }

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
