package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"proctor/internal/harness/sandbox/broker"
	"proctor/internal/project/process"
)

const (
	keeperAdoptsOrphans = true
	waitForAll          = unix.WALL
)

func keeperCommand(mode Mode) *exec.Cmd {
	// The very file that runs now, even if its name has since been given to another.
	cmd := &exec.Cmd{Path: "/proc/self/exe", SysProcAttr: &syscall.SysProcAttr{}}
	if mode != Full {
		return cmd
	}
	attr := cmd.SysProcAttr
	attr.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC
	attr.UidMappings, attr.GidMappings = sameIDs("uid_map", os.Geteuid()), sameIDs("gid_map", os.Getegid())
	if os.Geteuid() == 0 {
		groups, _ := os.ReadFile("/proc/self/setgroups")
		attr.GidMappingsEnableSetgroups = strings.HasPrefix(string(groups), "allow")
	} else {
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_DAC_OVERRIDE, unix.CAP_SYS_PTRACE}
	}
	return cmd
}

// sameIDs maps the user to themselves. Root keeps all ids, so that files keep their owners.
func sameIDs(file string, own int) (ids []syscall.SysProcIDMap) {
	if os.Geteuid() != 0 {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	text, _ := os.ReadFile("/proc/self/" + file)
	for line := range strings.Lines(string(text)) {
		var first, outer, size int
		if _, err := fmt.Sscan(line, &first, &outer, &size); err == nil {
			ids = append(ids, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return ids
}

// build prepares the sandbox, and returns the function that starts a program in it.
func (k *keeper) build() (launch func(program string) error, err error) {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	if k.Mode == Degraded {
		k.conditions = conditions(Degraded, false)
		k.useTemp(k.shortTemp())
		return func(program string) error { return k.fork(program, k.Argv) }, k.revertAtEnd()
	}
	brokered := canBroker(k.Mode == Full)
	k.conditions = conditions(k.Mode, brokered)
	if !brokered {
		if err := k.revertAtEnd(); err != nil {
			return nil, err
		}
	}
	// Read-only mounts and a network namespace leave a broker little to do for a verifier.
	brokered = brokered && (k.Mode != Full || k.hasPolicy() || len(k.Hosts) > 0 || landlockABI() < abiSockets)
	g := k.grants(brokered)
	if k.useTemp(g.temp); k.Mode == Full {
		if err := k.mount(g); err != nil {
			return nil, err
		}
	}
	return func(program string) error { return k.confine(g, program) }, nil
}

func (k *keeper) confine(g *grants, program string) error {
	rules, err := g.ruleset()
	if err != nil {
		return fmt.Errorf("landlock: %w", err)
	}
	defer unix.Close(rules)
	var traps []broker.Trap
	var b *broker.Broker
	if g.brokered {
		b, traps = broker.New(g.Options), g.Traps()
		k.finish = func() error { b.Finish(); return nil }
	}
	return onSpareThread(func() error {
		if k.Mode == Full && !k.Network {
			if err := leaveNetwork(); err != nil {
				return fmt.Errorf("network namespace: %w", err)
			}
		}
		if err := k.openRelay(); err != nil {
			return fmt.Errorf("relay to the listed hosts: %w", err)
		}
		listener, err := install(filter(traps, g.Offline), b != nil)
		if err != nil {
			return fmt.Errorf("seccomp: %w", err)
		}
		if b != nil {
			b.Relay = k.relay
			b.Serve(listener, func() error { return dropPrivileges(unix.CAP_SYS_PTRACE) })
		}
		if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(rules), 0, 0); errno != 0 {
			return fmt.Errorf("landlock: %w", errno)
		}
		if err := dropPrivileges(); err != nil {
			return fmt.Errorf("capabilities: %w", err)
		}
		return k.fork(program, k.Argv)
	})
}

// onSpareThread runs work on a thread that then ends, with all its restrictions.
// The runtime never makes other threads from a locked one.
func onSpareThread(work func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == os.Getpid() { // the first thread can't end, so it is held while another works
			defer runtime.UnlockOSThread()
			done <- onSpareThread(work)
		} else {
			done <- work()
		}
	}()
	return <-done
}

// leaveNetwork moves the calling thread to a network that has only loopback.
func leaveNetwork() error {
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		return err
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	loopback, _ := unix.NewIfreq("lo") // only a long name fails
	loopback.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
}

// dropPrivileges leaves the calling thread the extra capabilities, and root those
// that it needs to work among other users' files. With no_new_privs, no exec
// gives any back.
func dropPrivileges(extra ...int) error {
	if os.Geteuid() == 0 {
		extra = append(extra, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN, unix.CAP_FSETID, unix.CAP_SETUID, unix.CAP_SETGID,
			unix.CAP_KILL, unix.CAP_NET_BIND_SERVICE)
	}
	var wanted uint32
	for _, capability := range extra {
		wanted |= 1 << capability
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held [2]unix.CapUserData
	if err := unix.Capget(&header, &held[0]); err != nil {
		return err
	}
	wanted &= held[0].Permitted
	held = [2]unix.CapUserData{{Effective: wanted, Permitted: wanted}}
	return unix.Capset(&header, &held[0])
}

func (k *keeper) killChildren() {
	if k.Mode == Full && os.Getpid() == 1 {
		_ = unix.Kill(-1, unix.SIGKILL) // all in the namespace
		return
	}
	for _, pid := range process.Descendants(os.Getpid()) {
		_ = unix.Kill(pid, unix.SIGKILL)
	}
}

// redirections returns the files that the caller gave as the command's output.
func redirections() (files []string) {
	for fd := 1; fd <= 2; fd++ {
		if path, _ := os.Readlink(fmt.Sprint("/proc/self/fd/", fd)); filepath.IsAbs(path) {
			files = append(files, path)
		}
	}
	return files
}
