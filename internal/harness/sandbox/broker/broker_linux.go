package broker

import (
	"os"
	"runtime"
	"slices"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"proctor/internal/confine/kept"
	"proctor/internal/confine/relay"
	"proctor/internal/harness/boundary"
	"proctor/internal/harness/sandbox/aside"
	"proctor/internal/project/disk"
)

// Options say what the broker allows. All paths are resolved.
type Options struct {
	Policy  boundary.Policy
	Granted []string // Landlock allows all in them
	Write   []string // the broker does, where the policy is silent
	Spare   []string // but not in these
	Hide    []string
	Loose   []string // paths that Landlock can't make readable, so the broker opens them
	Sockets []string // those made outside that may be reached
	Offline bool     // only loopback addresses may be reached
	Apart   bool     // the same, but a network namespace sees to it
	Relayed bool     // connections go to Broker.Relay
	Journal *aside.Journal
	Shelf   *kept.Shelf
}

// A Broker answers the calls of one sandbox.
type Broker struct {
	Options
	Relay *relay.Relay // set before Serve, if Relayed

	listener int
	started  int64 // nanoseconds
	uid      int
	stagesIn []string

	// One call at a time, so that no rename comes between a check and its act.
	mu       sync.Mutex
	finished bool
	staged   map[string]*os.File // unnamed files that stand for forbidden new ones
	backedUp map[string]string   // for a staged file that was an allowed one, its old name
	ownLinks map[fileID]bool     // files that the agent itself gave a second name
	versions versions

	commands    map[process]*gitCommand // by the git that began each
	callersGits func() []process        // of the call being served
}

// New returns a broker. What exists now was made outside the sandbox.
func New(o Options) *Broker {
	b := &Broker{Options: o, started: time.Now().UnixNano(), uid: os.Geteuid(), staged: map[string]*os.File{}, ownLinks: map[fileID]bool{}}
	b.backedUp = map[string]string{}
	b.stagesIn, b.commands = o.stagingFolders(), map[process]*gitCommand{}
	b.versions = versions{broker: b, inotify: -1, byPath: map[string]*version{}, byWatch: map[int32]*version{},
		unlinked: map[fileID]bool{}}
	return b
}

// Serve answers calls in the background. Each thread first calls prepare, which
// must take away the privileges that the caller lacks.
func (b *Broker) Serve(listener int, prepare func() error) {
	b.listener = listener
	// Only speed is lost on a kernel without it.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	// A signal can interrupt a call until it is received, so one thread listens while the other works.
	for range 2 {
		go func() {
			runtime.LockOSThread()
			if prepare() != nil {
				_ = unix.Close(listener) // every trapped call now fails
				return
			}
			for b.serveOne() {
			}
		}()
	}
}

// Finish keeps aside what was staged or overwritten. All callers must have ended.
func (b *Broker) Finish() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.finished = true
	b.endGitCommands(true)
	b.keepStaged()
	b.Shelf.Finish()
	b.versions.finish()
}

// A call is struct seccomp_notif.
type call struct {
	id   uint64
	pid  uint32 // of the thread
	_    uint32
	nr   int32
	_    uint32
	_    uint64
	args [6]uint64
}

func (c *call) int(i int) int { return int(int32(c.args[i])) }

// An answer is an error, a file for the caller, or leave to go on into the kernel.
type answer struct {
	err     error
	proceed bool
	later   bool // another goroutine sends it
	file    int  // plus one, so that the zero answer is success
	flags   int  // that the caller opened the file with
}

var proceed = answer{proceed: true}

func result(err error) answer { return answer{err: err} }

func opened(fd, flags int, err error) answer {
	if err != nil {
		return result(err)
	}
	return answer{file: fd + 1, flags: flags}
}

func (b *Broker) ioctl(request uintptr, argument unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(b.listener), request, uintptr(argument))
	return errno
}

func (b *Broker) serveOne() bool {
	c := new(call)
	switch b.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(c)) {
	case 0:
	case unix.EINTR, unix.ENOENT: // that caller has gone, and perhaps all of them
		state := []unix.PollFd{{Fd: int32(b.listener)}}
		_, _ = unix.Poll(state, 0)
		return state[0].Revents&unix.POLLHUP == 0
	default:
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.callersGits = sync.OnceValue(func() []process { return gitsOf(c) })
	a := result(unix.ENOSYS)
	if handle := handlers()[uint32(c.nr)]; handle != nil && !b.finished {
		a = handle(b, c)
	}
	if !a.later {
		b.send(c, a)
	}
	return true
}

func (b *Broker) send(c *call, a answer) {
	if a.file > 0 {
		add := struct {
			id                          uint64
			flags, source, _, fileFlags uint32
		}{id: c.id, flags: unix.SECCOMP_ADDFD_FLAG_SEND, source: uint32(a.file - 1), fileFlags: uint32(a.flags & unix.O_CLOEXEC)}
		// A signal to this thread would leave the call answered with descriptor 0.
		var all, before unix.Sigset_t
		all.Val[0] = ^all.Val[0]
		_ = unix.PthreadSigmask(unix.SIG_BLOCK, &all, &before)
		errno := b.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&add))
		_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
		if _ = unix.Close(a.file - 1); errno == 0 {
			return
		}
		a = result(errno)
	}
	response := struct {
		id    uint64
		_     int64
		errno int32
		flags uint32
	}{id: c.id, errno: -int32(errnoOf(a.err))}
	if a.proceed {
		response.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	}
	for interrupted := true; interrupted; {
		interrupted = b.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response)) == unix.EINTR
	}
}

// A verdict is who may make a write.
type verdict struct {
	granted bool // the kernel would
	boundary.Rule
}

// judge applies check, which is one of the policy's, to all that is not granted or hidden.
func (b *Broker) judge(path string, check func(boundary.Policy, string) boundary.Rule) verdict {
	allowed := boundary.Rule{Name: boundary.OutsideWrite}
	hidden := depth(path, b.Hide)
	if depth(path, b.Granted) > hidden {
		return verdict{true, allowed}
	}
	policy := b.Policy
	if policy.IsRemoteRef(path) && b.callerFetches() {
		policy = policy.ForFetching()
	}
	rule := check(policy, path)
	switch {
	case rule.Name == boundary.OutsideProject && depth(path, b.Write) > max(hidden, depth(path, b.Spare)):
		rule = allowed
	case rule.Allows() && hidden > 0:
		rule = boundary.Rule{Name: boundary.OutsideProject}
	}
	return verdict{false, rule}
}

// judgeEntry is for a name that appears, goes or is replaced, with all beneath it.
func (b *Broker) judgeEntry(path string) verdict {
	v := b.judge(path, boundary.Policy.CheckEntry)
	if v.Allows() && !v.granted && (disk.Holds(path, b.Hide...) || slices.Contains(b.Write, path)) {
		return verdict{Rule: boundary.Rule{Name: boundary.OutsideProject}}
	}
	return v
}

// depth is the length of the deepest of dirs that holds path, or 0.
func depth(path string, dirs []string) (deepest int) {
	for _, dir := range dirs {
		if disk.Within(path, dir) {
			deepest = max(deepest, len(dir))
		}
	}
	return deepest
}

func (b *Broker) event(path, act string, rule boundary.Rule) aside.Event {
	e := aside.Event{Kind: aside.Refused, Path: b.Policy.Show(path), Act: act, Rule: rule.Name}
	if b.Policy.IsViolation(path, rule) {
		e.Kind = aside.Violation
	}
	return e
}

func (b *Broker) deny(path, act string, v verdict) answer {
	e := b.event(path, act, v.Rule)
	if g := b.callersGit(); g == nil || !g.stopped {
		e.Note = b.stopGit(path, v)
	}
	b.Journal.Note(e)
	return result(unix.EACCES)
}
