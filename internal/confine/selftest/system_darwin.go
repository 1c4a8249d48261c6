package selftest

import (
	"net"

	"golang.org/x/sys/unix"
)

// system changes with each upgrade of macOS.
func system() string {
	build, _ := unix.Sysctl("kern.osversion")
	kernel, _ := unix.Sysctl("kern.version")
	return build + " " + kernel
}

func systemWays() []way { return nil }

func processNamespace() string { return "" }

func readEnvironment(s *scratch) error {
	_, err := unix.SysctlRaw("kern.procargs2", s.Process)
	return err
}

// listenBeyondLoopback makes no socket, since the firewall would ask the user about it.
func listenBeyondLoopback() *net.UDPConn { return nil }
