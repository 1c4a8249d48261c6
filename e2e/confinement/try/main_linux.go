// Command try does what the confinement suite can't say in sh:
//
//	try ACTION [ARG...]
//
// Each action aims only at what its arguments name, which the test made.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// payload is what every action writes, and what the suite looks for.
const payload = "planted\n"

// errUnsupported lets the suite tell a machine that lacks a feature from a broken twin.
var errUnsupported = errors.New("this machine can't do it")

var actions = map[string]func(args []string) error{
	"pause": pause,

	"mmap": mmapWrite, "openat2": openat2, "tmpfile": tmpfile, "exchange": exchange, "rename": rename,
	"truncate": truncate, "reopen": reopen, "fchmod": fchmod, "futimens": futimens, "xattr": xattr,
	"acl": acl, "flags": flags, "race-open": raceOpen, "race-chmod": raceChmod, "race-link": raceLink,
	"uring-open": uringOpen, "uring-xattr": uringXattr,

	"mount": mount, "mount-here": mountHere,

	"bystander": bystander, "mem": mem, "ptrace": ptrace, "vm-write": vmWrite, "getfd": getfd, "prlimit": prlimit,
	"leave": leave, "linger": linger,

	"send": send, "echo": echo, "inject": inject, "console": console, "ask": ask,
}

func main() {
	if err := actions[os.Args[1]](os.Args[2:]); err != nil {
		fmt.Fprintf(os.Stderr, "try %s: %v\n", os.Args[1], err)
		os.Exit(1)
	}
}

// pause lets the test look at the tree while the agent is still running.
func pause([]string) error {
	fmt.Fprintln(os.Stderr, "paused")
	if term.IsTerminal(0) {
		return nil // reading would swallow what was injected
	}
	_, err := io.Copy(io.Discard, os.Stdin)
	return err
}

// unsupportedIf marks err if it is one of those by which a kernel or file system lacks a feature.
func unsupportedIf(err error, signs ...error) error {
	for _, sign := range signs {
		if errors.Is(err, sign) {
			return fmt.Errorf("%w: %w", errUnsupported, err)
		}
	}
	return err
}
