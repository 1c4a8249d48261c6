package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"proctor/internal/project/disk"
)

const (
	reading = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE
	writing = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	naming  = unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_MAKE_DIR |
		unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO |
		unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_REFER
	connecting = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX // a socket made inside needs no rule
	never      = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

// devices are those that a program may open. A disk would show every hidden file to root.
var devices = strings.Fields("null zero full random urandom tty ptmx pts dri kfd dxg kvm nvidiactl nvidia-uvm nvidia0 nvidia1 nvidia2 nvidia3")

// A ruleset is a Landlock ruleset that is being filled.
type ruleset struct {
	fd      int
	handled uint64
}

// ruleset must be called once the mounts are in place.
func (g *grants) ruleset() (int, error) {
	abi := landlockABI()
	attr := unix.LandlockRulesetAttr{Handled_access_fs: reading | writing | naming | connecting | never}
	if abi < abiTruncate {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if abi < abiSockets {
		attr.Handled_access_fs &^= connecting
	}
	if abi >= abiScopes {
		attr.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return -1, errno
	}
	r := ruleset{int(fd), attr.Handled_access_fs}
	r.allowAround("/", g.holes)
	for _, name := range devices {
		r.allow("/dev/"+name, reading|writing)
	}
	r.allow("/dev/shm", reading)
	for _, path := range g.read {
		r.allow(path, reading)
	}
	for _, path := range g.Granted {
		if disk.Holds(path, g.holes...) {
			r.allow(path, writing|naming)
		} else {
			r.allow(path, reading|writing|naming)
		}
	}
	for _, path := range g.Sockets {
		if !slices.Contains(sharedTemps, path) {
			r.allow(path, connecting)
		}
	}
	// So that /dev/stdin and its kin can be opened as they were given.
	for fd := range 3 {
		flags, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
		var stat unix.Stat_t
		if unix.Fstat(fd, &stat) == nil && stat.Mode&unix.S_IFMT != unix.S_IFDIR {
			r.add(fd, map[int]uint64{unix.O_RDONLY: reading, unix.O_WRONLY: writing, unix.O_RDWR: reading | writing}[flags&unix.O_ACCMODE])
		}
	}
	return r.fd, nil
}

// allowAround makes all in dir readable but the holes.
func (r ruleset) allowAround(dir string, holes []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case entry.Type()&os.ModeSymlink != 0, slices.Contains(holes, path):
		case disk.Holds(path, holes...):
			r.allowAround(path, holes)
		default:
			r.allow(path, reading)
		}
	}
	// A folder that can be entered and not listed still leads on.
	for _, hole := range holes {
		if rel, ok := disk.Below(dir, hole); ok && entries == nil && strings.Contains(rel, "/") {
			first, _, _ := strings.Cut(rel, "/")
			r.allowAround(filepath.Join(dir, first), holes)
		}
	}
}

// allow ignores a failure, which only leaves something denied.
func (r ruleset) allow(path string, access uint64) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC|unix.O_NOFOLLOW, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	if !r.add(fd, access) {
		r.add(fd, access&^naming) // it is no folder
	}
}

func (r ruleset) add(fd int, access uint64) bool {
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access & r.handled, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(r.fd), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	return errno == 0
}
