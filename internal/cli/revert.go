package cli

import (
	"fmt"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// mayRevert asks the person, if there is one. With nobody to answer, the boundary holds, and copies are kept.
func (a *app) mayRevert(paths []string) bool {
	const (
		most     = 20
		patience = 2 * time.Minute
	)
	foreground, err := unix.IoctlGetInt(int(a.stdin.Fd()), unix.TIOCGPGRP)
	inBackground := err == nil && int32(foreground) != int32(syscall.Getpgrp())
	if !isTerminal(a.stdin) || inBackground || a.isAgent() {
		return true
	}
	a.notef("proctor: these changed, and the agent may not write them. This sandbox mode can't tell whether you did:")
	for _, path := range paths[:min(len(paths), most)] {
		a.notef("  %s", oneLine(path))
	}
	if len(paths) > most {
		a.notef("  and %d more", len(paths)-most)
	}
	a.notef("With no answer in two minutes, they are reverted. A copy of each is kept.")
	answer := a.askWithin(patience, "Revert them? [y/N]", "yes")
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

// askWithin is ask, but returns otherwise if nothing is typed in time.
func (a *app) askWithin(patience time.Duration, question, otherwise string) string {
	fmt.Fprint(a.stderr, question, " ")
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		var input unix.FdSet // macOS can't poll a terminal
		input.Set(int(a.stdin.Fd()))
		wait := unix.NsecToTimeval(int64(time.Until(deadline)))
		if ready, _ := unix.Select(int(a.stdin.Fd())+1, &input, nil, nil, &wait); ready > 0 {
			return a.readLine()
		}
	}
	return otherwise
}
