package sandbox

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"proctor/internal/harness/sandbox/broker"
)

// Offsets in struct seccomp_data. An argument's is that of its low half.
const (
	numberAt = 0
	archAt   = 4
	argsAt   = 16
)

// newestCall is the last system call that was weighed. A later one might change a file unseen.
const newestCall = 471

var (
	// Programs do without these. Each acts on files behind the broker's back, or reaches the user's keys.
	absent = []uint32{unix.SYS_IO_URING_SETUP, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_FILE_SETATTR, unix.SYS_OPEN_BY_HANDLE_AT}
	// Landlock stops mount(2), but not its successors.
	mounting = []uint32{unix.SYS_MOUNT_SETATTR, unix.SYS_OPEN_TREE, unix.SYS_OPEN_TREE_ATTR, unix.SYS_FSOPEN, unix.SYS_FSPICK}
	// An access control list is an attribute, so setting one could change a mode.
	attributes = []uint32{unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT,
		unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT}
	// These type into the terminal, or change a file through a read-only descriptor.
	forbiddenIoctls = []uint32{unix.TIOCSTI, unix.TIOCLINUX, unix.FS_IOC_SETFLAGS, fsSetXattr, unix.FS_IOC_ENABLE_VERITY, unix.FS_IOC_SET_ENCRYPTION_POLICY}
)

const fsSetXattr = 0x401c5820 // FS_IOC_FSSETXATTR

type program = []unix.SockFilter

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func loadArg(i int) unix.SockFilter { return load(argsAt + 8*uint32(i)) }

func answer(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}

func fail(errno unix.Errno) unix.SockFilter { return answer(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

// when runs then, which must end in an answer, if what was last loaded passes the test.
func when(test uint16, value uint32, then ...unix.SockFilter) program {
	return append(program{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(then))}}, then...)
}

func whenAny(values []uint32, then unix.SockFilter) (p program) {
	for _, value := range values {
		p = append(p, when(unix.BPF_JEQ, value, then)...)
	}
	return p
}

// byArgument answers a call by one of its arguments.
func byArgument(call uint32, arg int, cases program, otherwise unix.SockFilter) program {
	return when(unix.BPF_JEQ, call, slices.Concat(program{loadArg(arg)}, cases, program{otherwise})...)
}

// filter hands traps to the broker. offline is for a sandbox that shares the machine's network.
func filter(traps []broker.Trap, offline bool) program {
	allow, notify := answer(unix.SECCOMP_RET_ALLOW), answer(unix.SECCOMP_RET_USER_NOTIF)
	p := slices.Concat(
		// Another architecture's calls have other numbers.
		program{load(archAt), {Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: broker.Arch, Jt: 1}, fail(unix.ENOSYS), load(numberAt)},
		when(unix.BPF_JGT, newestCall, fail(unix.ENOSYS)),
		byArgument(unix.SYS_IOCTL, 1, whenAny(forbiddenIoctls, fail(unix.EPERM)), allow),
	)
	for _, trap := range traps {
		switch trap.Test {
		case broker.Always:
			p = append(p, when(unix.BPF_JEQ, trap.Number, notify)...)
		case broker.HasAnyBit:
			p = append(p, byArgument(trap.Number, trap.Arg, when(unix.BPF_JSET, trap.Value, notify), allow)...)
		case broker.HasNoBit:
			p = append(p, byArgument(trap.Number, trap.Arg, when(unix.BPF_JSET, trap.Value, allow), notify)...)
		case broker.Equals:
			p = append(p, byArgument(trap.Number, trap.Arg, when(unix.BPF_JEQ, trap.Value, notify), allow)...)
		}
	}
	p = slices.Concat(p, whenAny(absent, fail(unix.ENOSYS)), whenAny(mounting, fail(unix.EPERM)))
	if traps != nil {
		p = slices.Concat(p, whenAny(attributes, fail(unix.EOPNOTSUPP)),
			when(unix.BPF_JEQ, unix.SYS_OPENAT2, fail(unix.ENOSYS)), // its flags are out of a filter's sight
			// The broker could not read the paths of a program that hid its memory.
			byArgument(unix.SYS_PRCTL, 0, when(unix.BPF_JEQ, unix.PR_SET_DUMPABLE, fail(0)), allow))
	}
	if offline {
		families := []uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}
		p = append(p, byArgument(unix.SYS_SOCKET, 0, whenAny(families, allow), fail(unix.EAFNOSUPPORT))...)
	}
	return append(p, allow)
}

// install filters the calling thread, and returns the broker's descriptor if listen is set.
func install(p program, listen bool) (int, error) {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return -1, err
	}
	// Older kernels otherwise slow a filtered program against speculation attacks on itself.
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW)
	if listen {
		// Once the broker has a call, no signal may restart it: it would be made twice.
		flags |= unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	}
	header := unix.SockFprog{Len: uint16(len(p)), Filter: &p[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&header)))
	if errno != 0 {
		return -1, errno
	}
	return int(fd), nil
}
