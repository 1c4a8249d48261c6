// Command without runs a program on a kernel that seems to lack some features,
// as a container's seccomp profile makes it seem:
//
//	without namespaces,landlock,listener PROGRAM [ARG...]
package main

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets in struct seccomp_data. An argument's is that of its low half, on a
// little-endian machine.
const (
	number = 0
	first  = 16
	second = 24
)

var features = map[string][][]unix.SockFilter{
	"namespaces": {
		failIf(unix.SYS_CLONE, first, unix.CLONE_NEWUSER, unix.EPERM),
		failIf(unix.SYS_UNSHARE, first, unix.CLONE_NEWUSER, unix.EPERM),
		lack(unix.SYS_CLONE3), // a filter can't read its flags
	},
	"landlock": {
		lack(unix.SYS_LANDLOCK_CREATE_RULESET),
		lack(unix.SYS_LANDLOCK_ADD_RULE),
		lack(unix.SYS_LANDLOCK_RESTRICT_SELF),
	},
	// EBUSY is the answer when an outer supervisor already has a listener.
	"listener": {failIf(unix.SYS_SECCOMP, second, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, unix.EBUSY)},
	"pidfd":    {lack(unix.SYS_PIDFD_GETFD)},

	// These calls report success and do nothing, as under a careless emulator.
	"real-landlock":  {pretend(unix.SYS_LANDLOCK_RESTRICT_SELF)},
	"real-read-only": {pretend(unix.SYS_MOUNT_SETATTR)},
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func skipUnless(test uint16, value uint32, skip uint8) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: skip}
}

func answer(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}

func lack(call uint32) []unix.SockFilter {
	return []unix.SockFilter{load(number), skipUnless(unix.BPF_JEQ, call, 1), answer(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS))}
}

func pretend(call uint32) []unix.SockFilter {
	return []unix.SockFilter{load(number), skipUnless(unix.BPF_JEQ, call, 1), answer(unix.SECCOMP_RET_ERRNO)}
}

func failIf(call, argument, flag uint32, errno unix.Errno) []unix.SockFilter {
	return []unix.SockFilter{load(number), skipUnless(unix.BPF_JEQ, call, 3),
		load(argument), skipUnless(unix.BPF_JSET, flag, 1), answer(unix.SECCOMP_RET_ERRNO | uint32(errno))}
}

func main() {
	fmt.Fprintln(os.Stderr, "without:", run(os.Args[1], os.Args[2:]))
	os.Exit(125)
}

func run(names string, argv []string) error {
	var filter []unix.SockFilter
	for name := range strings.SplitSeq(names, ",") {
		if features[name] == nil {
			return fmt.Errorf("no feature is called %q", name)
		}
		for _, rule := range features[name] {
			filter = append(filter, rule...)
		}
	}
	filter = append(filter, answer(unix.SECCOMP_RET_ALLOW))

	runtime.LockOSThread() // the filter is this thread's, and exec keeps only this thread
	// Root goes without no_new_privs if it can, so that proctor has to set that itself.
	if install(filter) != nil {
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return err
		}
		if err := install(filter); err != nil {
			return err
		}
	}
	return unix.Exec(argv[0], argv, os.Environ())
}

func install(filter []unix.SockFilter) error {
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
