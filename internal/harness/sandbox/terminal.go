package sandbox

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// A terminal is the supervisor's controlling one, which the command reads. The
// command uses it directly, so resizing and Ctrl-C need no help. It is nil if
// the command gets a session of its own.
type terminal struct {
	fd    int
	state *term.State
	// lent says that the sandbox is the foreground job, as a shell inside needs.
	// In a pipeline or the background it stays part of the supervisor's job.
	lent bool
}

func terminalFor(interactive bool, stdin, stdout *os.File) *terminal {
	if !interactive || stdin == nil {
		return nil
	}
	t := &terminal{fd: int(stdin.Fd())}
	if _, err := unix.IoctlGetInt(t.fd, unix.TIOCGPGRP); err != nil {
		return nil
	}
	if t.lent = t.isOurs() && term.IsTerminal(int(stdout.Fd())); t.lent {
		t.state, _ = term.GetState(t.fd)
	}
	return t
}

func (t *terminal) isOurs() bool {
	group, err := unix.IoctlGetInt(t.fd, unix.TIOCGPGRP)
	return err == nil && int32(group) == int32(syscall.Getpgrp())
}

func (t *terminal) sharesGroup() bool { return t != nil && !t.lent }

func (t *terminal) place(attr *syscall.SysProcAttr) {
	attr.Setsid = t == nil
	if t != nil && t.lent {
		attr.Foreground, attr.Ctty = true, t.fd
	}
}

// takeBack may also restore the settings that a killed command could not.
func (t *terminal) takeBack(restore bool) {
	if t == nil || !t.lent {
		return
	}
	signal.Ignore(unix.SIGTTOU) // or asking from the background would stop us
	defer signal.Reset(unix.SIGTTOU)
	_ = unix.IoctlSetPointerInt(t.fd, unix.TIOCSPGRP, syscall.Getpgrp())
	if restore && t.state != nil {
		_ = term.Restore(t.fd, t.state)
	}
}

// suspend follows a command that Ctrl-Z stopped, and wakes it when the shell wakes us.
func (t *terminal) suspend(group int) {
	if t == nil || t.state == nil {
		return
	}
	t.takeBack(false)
	// With no shell to wake us, the kernel drops the signal.
	_ = unix.Kill(0, unix.SIGTSTP)
	awaitSignalDelivery()
	if t.lent = t.isOurs(); t.lent {
		_ = unix.IoctlSetPointerInt(t.fd, unix.TIOCSPGRP, group)
	}
	_ = unix.Kill(-group, unix.SIGCONT)
}

// awaitSignalDelivery gives another thread time to take a signal that stops them all.
func awaitSignalDelivery() { _, _ = unix.Poll(nil, 50) }

// passedSignals go from the supervisor to the command, and the keeper survives them.
var passedSignals = []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGWINCH, unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2}

func (p *Process) forwardSignals(received chan os.Signal, sharesGroup bool) {
	for {
		select {
		case <-p.gone:
			return
		case sig := <-received:
			// The terminal sends its own signals to the whole job.
			if !sharesGroup || sig != unix.SIGINT && sig != unix.SIGQUIT && sig != unix.SIGWINCH {
				p.signal(sig.(syscall.Signal))
			}
		}
	}
}

// catchSignals keeps the supervisor alive from now on, so that it can seal the end.
func catchSignals() chan os.Signal {
	received := make(chan os.Signal, len(passedSignals))
	for _, sig := range passedSignals {
		if !signal.Ignored(sig) { // as under nohup
			signal.Notify(received, sig)
		}
	}
	return received
}
