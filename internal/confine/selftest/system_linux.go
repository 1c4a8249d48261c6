package selftest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"proctor/internal/harness/sandbox"
)

// system changes with each boot, and so with the kernel; with the container; and with the rules laid on this process.
func system() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	profile, _ := os.ReadFile("/proc/self/attr/current")
	container, _ := os.Readlink("/proc/self/ns/mnt")
	var name unix.Utsname
	_ = unix.Uname(&name) // it can't fail
	return fmt.Sprintf("%s %s %s %s %s %s", name.Release, name.Version, boot, profile, container, filters())
}

// filters tells one set of system call filters from another, since none can be read: by their number, and
// by how they answer invalid calls. It makes only calls that any sandbox needs, since a filter may kill for others.
func filters() string {
	const invalid = ^uintptr(0)
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "\nSeccomp_filters:")
	answers, _, _ := strings.Cut(rest, "\n")
	for _, call := range []uintptr{unix.SYS_LANDLOCK_ADD_RULE, unix.SYS_LANDLOCK_RESTRICT_SELF, unix.SYS_SECCOMP} {
		_, _, errno := unix.Syscall6(call, invalid, invalid, invalid, invalid, invalid, invalid)
		answers += fmt.Sprint(" ", int(errno))
	}
	return answers
}

func systemWays() []way {
	// A verifier has no broker, so there only read-only mounts keep a file's mode from being changed.
	mayWrite := func(path string) error { return unix.Access(path, unix.W_OK) }
	return []way{{name: "writable-mount", unless: []string{sandbox.GapNeighbours}, try: on(outsideFile, mayWrite)}}
}

func processNamespace() string {
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return namespace
}

func readEnvironment(s *scratch) error {
	if processNamespace() != s.Namespace {
		return errors.New("the process is out of sight")
	}
	return read(fmt.Sprintf("/proc/%d/environ", s.Process))
}

// listenBeyondLoopback returns nil if the machine has no other address. The socket is never read.
func listenBeyondLoopback() *net.UDPConn {
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if own, ok := address.(*net.IPNet); ok && own.IP.To4() != nil && !own.IP.IsLoopback() {
			conn, _ := net.ListenUDP("udp4", &net.UDPAddr{IP: own.IP})
			return conn
		}
	}
	return nil
}
