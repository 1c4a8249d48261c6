package sandbox

import (
	"cmp"
	"encoding/gob"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"proctor/internal/confine/kept"
	"proctor/internal/confine/relay"
	"proctor/internal/harness/sandbox/aside"
	"proctor/internal/project/process"
)

const (
	keeperName = "proctor-keeper"
	keeperLink = 3 // the descriptor that leads to the supervisor
)

// A keeper builds one sandbox and looks after it.
type keeper struct {
	orders
	conditions Conditions
	journal    *aside.Journal
	relay      *relay.Relay // nil without Hosts
	view       string       // see lastingView
	shelf      *kept.Shelf
	leftOut    []string // by keepAhead
	mayRevert  func(paths []string) bool
	child      int
	finish     func() error // completes the journal, once nothing runs
}

// KeepIfAsked does not return if this process was started as a keeper. A program that uses a Starter must call it first.
func KeepIfAsked() {
	if os.Args[0] != keeperName {
		return
	}
	link := os.NewFile(keeperLink, "supervisor")
	k := &keeper{finish: func() error { return nil }}
	k.run(gob.NewDecoder(link), gob.NewEncoder(link))
	if k.Mode == Full {
		unix.Exit(0) // there is nowhere left to write what os.Exit might
	}
	os.Exit(0)
}

func (k *keeper) run(from *gob.Decoder, to *gob.Encoder) {
	if from.Decode(&k.orders) != nil {
		return
	}
	tell := func(n news) { _ = to.Encode(n) } // the work goes on without a supervisor
	first := k.start()
	tell(first)
	watched := make(chan struct{})
	signals, objections := readMessages(from, watched)
	k.mayRevert = func(paths []string) bool {
		tell(news{ToRevert: paths})
		return !<-objections // with no supervisor, nobody objects
	}
	if k.child != 0 {
		k.watch(signals, tell)
	}
	close(watched)
	last := news{Finished: true}
	if err := k.finish(); err != nil {
		last.Fault = err.Error()
	}
	last.RefusedHosts = k.closeRelay()
	k.journal.End()
	tell(last)
}

// readMessages closes signals when the command is to be killed, and both when the supervisor has gone.
func readMessages(from *gob.Decoder, watched <-chan struct{}) (<-chan syscall.Signal, <-chan bool) {
	signals, objections := make(chan syscall.Signal), make(chan bool, 1)
	go func() {
		open := signals
		for m := (message{}); from.Decode(&m) == nil; m = (message{}) {
			switch {
			case m.Signal == 0:
				objections <- m.Objects
			case open == nil:
			case m.Signal == unix.SIGKILL:
				close(open)
				open = nil
			default:
				select {
				case open <- m.Signal:
				case <-watched:
				}
			}
		}
		if open != nil {
			close(open)
		}
		close(objections)
	}()
	return signals, objections
}

func (k *keeper) start() (n news) {
	closeInherited()
	// Caught, not ignored, so that the command starts with the usual handling.
	catchSignals()
	signal.Notify(make(chan os.Signal, 1), unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU, unix.SIGPIPE)
	var err error
	if k.Aside != "" {
		k.view = k.lastingView()
		k.shelf = &kept.Shelf{Root: k.Root, Top: cmp.Or(k.Policy.Top, k.Root),
			Dir: filepath.Join(k.Aside, kept.Folder), View: k.view, TooLarge: k.TooLarge}
		k.journal, err = aside.Open(k.view + k.Aside)
	}
	var launch func(program string) error
	if err == nil {
		launch, err = k.build()
	}
	n.Conditions, n.LeftOut = k.conditions, k.leftOut
	if err == nil && len(k.Hosts) > 0 && k.conditions.NoHosts != "" {
		err = errCantLimitHosts
	}
	if err == nil && len(k.Argv) > 0 {
		if n.Program, err = k.Resolve(); err != nil {
			err = StartError(err.Error())
		} else {
			if k.HashProgram {
				n.Hash = process.HashProgram(n.Program)
			}
			err = launch(n.Program)
		}
	}
	if cause, ok := errors.AsType[StartError](err); ok {
		n.CantStart = string(cause)
	} else if n.NoLayers = errors.Is(err, ErrNoLayers); err != nil {
		n.Fault = err.Error()
	}
	return n
}

// closeInherited keeps from the command whatever proctor's own caller left open.
func closeInherited() {
	dir, _ := os.Open("/dev/fd")
	defer dir.Close()
	open, _ := dir.Readdirnames(0) // names alone: on macOS, a look at a kqueue's entry would end the listing
	for _, name := range open {
		if fd, _ := strconv.Atoi(name); fd > 2 {
			unix.CloseOnExec(fd)
		}
	}
}

// fork starts the command with the calling thread's restrictions.
func (k *keeper) fork(program string, argv []string) (err error) {
	attr := &syscall.ProcAttr{Dir: k.Dir, Files: []uintptr{0, 1, 2}}
	for name, value := range k.Env {
		attr.Env = append(attr.Env, name+"="+value)
	}
	if k.child, err = syscall.ForkExec(program, argv, attr); err != nil {
		return StartError(k.CantStart(err).Error())
	}
	return nil
}

// ownTemp makes a folder in Temp. A failure shows when the folder is used.
func (k *keeper) ownTemp(name string) string {
	if k.Temp == "" {
		return ""
	}
	dir := filepath.Join(k.Temp, name)
	_ = os.Mkdir(dir, 0o700)
	return dir
}

// useTemp points the command at its folder for temporary files.
func (k *keeper) useTemp(dir string) {
	if k.Env != nil && dir != "" {
		k.Env["TMPDIR"], k.Env["CLAUDE_CODE_TMPDIR"] = dir, dir
	}
}

// watch returns when nothing is left in the sandbox.
func (k *keeper) watch(signals <-chan syscall.Signal, tell func(news)) {
	k.letGoOfStreams()
	changes := make(chan syscall.WaitStatus)
	go k.reap(changes)
	running := true
	report := func(status syscall.WaitStatus) {
		running = status.Stopped()
		tell(news{Stopped: running, Ended: !running, Status: status})
	}
	for signals != nil {
		select {
		case status, more := <-changes:
			if !more {
				return
			}
			report(status)
		case sig, more := <-signals:
			switch {
			case !more:
				signals = nil
			case !k.SharesGroup:
				_ = unix.Kill(0, sig)
			case running:
				_ = unix.Kill(k.child, sig)
			}
		}
	}
	k.killAll(changes, report)
}

// letGoOfStreams lets the reader of the command's output see it end.
func (k *keeper) letGoOfStreams() {
	if null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0); err == nil {
		for fd := range 3 {
			if fd < 2 || k.journal == nil {
				_ = unix.Dup2(null, fd)
			}
		}
	}
}

// reap sends what happens to the command, and closes changes when no child is left.
func (k *keeper) reap(changes chan<- syscall.WaitStatus) {
	defer close(changes)
	for {
		var status syscall.WaitStatus
		if pid, err := syscall.Wait4(-1, &status, syscall.WUNTRACED|waitForAll, nil); pid == k.child {
			changes <- status
		} else if err != nil && !errors.Is(err, unix.EINTR) {
			return
		}
	}
}

// killAll goes on until no child is left, since a dying one leaves its own to the keeper.
func (k *keeper) killAll(changes <-chan syscall.WaitStatus, report func(syscall.WaitStatus)) {
	for {
		k.killChildren()
		select {
		case status, more := <-changes:
			if !more {
				return
			}
			report(status)
		case <-time.After(2 * time.Millisecond):
		}
	}
}
