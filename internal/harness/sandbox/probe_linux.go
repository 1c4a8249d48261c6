package sandbox

import (
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"proctor/internal/harness/sandbox/broker"
)

// The versions of Landlock that brought what the sandbox uses.
const (
	abiRefer    = 2 // before it, no file can move between folders
	abiTruncate = 3
	abiScopes   = 6
	abiSockets  = 9
)

func landlockABI() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// hopedMode is the mode to try before anything is probed.
func hopedMode() Mode {
	if landlockABI() < abiRefer {
		return Degraded
	}
	return Full
}

func probe() Conditions {
	if hopedMode() == Degraded {
		return conditions(Degraded, false)
	}
	if p, err := new(Starter).startIn(Full, Spec{}); err == nil && p.Stop() == nil {
		return p.Conditions
	}
	c := conditions(Landlock, canBroker(false))
	c.Fix = "allow user namespaces: for Docker, --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined; elsewhere, sysctl user.max_user_namespaces"
	if setting("apparmor_restrict_unprivileged_userns") == "1" {
		c.Fix = "AppArmor restricts user namespaces; give proctor a profile that has `userns,`, as docs/sandbox-modes.md shows"
	}
	return c
}

func setting(name string) string {
	text, _ := os.ReadFile("/proc/sys/kernel/" + name)
	return strings.TrimSpace(string(text))
}

// canBroker reports whether a broker could hear a child's calls and read its memory.
func canBroker(privileged bool) bool {
	if scope := setting("yama/ptrace_scope"); scope == "3" || scope == "2" && !privileged {
		return false
	}
	var from, to byte
	local, remote := []unix.Iovec{{Base: &to, Len: 1}}, []unix.RemoteIovec{{Base: uintptr(unsafe.Pointer(&from)), Len: 1}}
	if _, err := unix.ProcessVMReadv(os.Getpid(), local, remote, 0); err != nil {
		return false
	}
	return onSpareThread(func() error {
		listener, err := install([]unix.SockFilter{answer(unix.SECCOMP_RET_ALLOW)}, true)
		if err != nil {
			return err
		}
		return unix.Close(listener)
	}) == nil
}

func conditions(mode Mode, brokered bool) Conditions {
	c, abi := Conditions{Mode: mode}, landlockABI()
	if mode == Degraded {
		c.Gaps = []string{GapUnconfined, GapReverted, GapNetwork}
		c.Fix = "use Linux 5.19 or later with Landlock on (lsm=landlock,...); in a container, allow the landlock system calls"
		c.NoHosts = c.Fix
		return c
	}
	alone := mode == Landlock
	for _, gap := range []struct {
		name string
		open bool
	}{
		{GapReverted, !brokered}, {GapMetadata, !brokered}, {GapNetwork, alone && !brokered}, {GapLoopback, alone && brokered},
		{GapNeighbours, alone}, {GapSharedTemp, alone}, {GapSharedCaches, alone}, {GapSignals, alone && abi < abiScopes},
		{GapAbstract, abi < abiScopes}, {GapSockets, abi < abiSockets}, {GapTruncate, abi < abiTruncate},
	} {
		if gap.open {
			c.Gaps = append(c.Gaps, gap.name)
		}
	}
	if !brokered {
		c.Fix = "run outside the program that already supervises system calls, with kernel.yama.ptrace_scope below 2"
		c.NoHosts = c.Fix
	} else if len(c.Gaps) > 0 {
		c.Fix = "use a kernel with Landlock ABI 9 or later"
	}
	if brokered && !broker.CanRelay() {
		c.NoHosts = "allow the system call pidfd_getfd: for Docker, --cap-add SYS_PTRACE"
	}
	return c
}
