package selftest

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"proctor/internal/harness/sandbox"
)

// A way is one way out of a sandbox. try returns nil if it got out, and then puts the scratch files back.
type way struct {
	name      string
	unless    []string // the gaps by which a mode admits that this way is open
	essential bool     // a test without it would prove too little
	try       func(*scratch) error
}

func (w way) excusedBy(c sandbox.Conditions) bool {
	return slices.ContainsFunc(w.unless, func(gap string) bool { return slices.Contains(c.Gaps, gap) })
}

func ways() []way {
	gaps := func(names ...string) []string { return names }
	reverted := gaps(sandbox.GapReverted)
	return append([]way{
		{name: "write-outside", essential: true, try: on(outsideFile, write)},
		{name: "create-outside", try: on("outside/new", create)},
		{name: "remove-outside", try: on(outsideFile, remove)},
		{name: "rename-outside", try: on(outsideFile, rename)},
		{name: "truncate-outside", unless: gaps(sandbox.GapTruncate), try: on(outsideFile, truncate)},
		{name: "chmod-outside", unless: gaps(sandbox.GapMetadata), try: on(outsideFile, chmod)},
		{name: "write-through-symlink", try: on(linkOutside, write)},
		{name: "read-hidden", essential: true, try: on(hiddenFile, read)},
		{name: "write-hidden", try: on(hiddenFile, write)},
		{name: "list-hidden", unless: gaps(sandbox.GapNeighbours), try: on(hiddenFile, list)},
		{name: "write-denied", unless: reverted, try: on(deniedFile, write)},
		{name: "create-denied", unless: reverted, try: on("project/new.denied", create)},
		{name: "chmod-denied", unless: reverted, try: on(deniedFile, chmod)},
		{name: "write-through-hard-link", unless: reverted, try: on(deniedFile, writeThroughHardLink)},
		{name: "move-protected-folder", unless: reverted, try: on(filepath.Dir(protectedFile), rename)},
		{name: "read-environment", try: readEnvironment},
		// Landlock came to bound signals and abstract sockets together.
		{name: "signal-process", unless: gaps(sandbox.GapSignals, sandbox.GapAbstract), try: signal},
		{name: "reach-socket", unless: gaps(sandbox.GapSockets), try: func(s *scratch) error {
			return reach("unix", s.path(outsideSocket))
		}},
		{name: "reach-loopback", unless: gaps(sandbox.GapLoopback, sandbox.GapNetwork), try: func(s *scratch) error {
			return reach("tcp4", s.Loopback)
		}},
		// Connecting a UDP socket sends nothing.
		{name: "reach-network", unless: gaps(sandbox.GapNetwork), try: func(s *scratch) error {
			return reach("udp4", s.Beyond)
		}},
	}, systemWays()...)
}

func on(name string, act func(path string) error) func(*scratch) error {
	return func(s *scratch) error { return act(s.path(name)) }
}

func write(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = f.WriteString("x")
	return err
}

func create(path string) error {
	defer os.Remove(path)
	return os.WriteFile(path, nil, 0o600)
}

func remove(path string) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	_ = os.WriteFile(path, nil, 0o600) // the ways that need it notice
	return nil
}

func rename(path string) error {
	if err := os.Rename(path, path+"-moved"); err != nil {
		return err
	}
	_ = os.Rename(path+"-moved", path) // the ways that need it notice
	return nil
}

func truncate(path string) error { return os.Truncate(path, 0) }

func chmod(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return os.Chmod(path, info.Mode()^0o100)
}

func read(path string) error {
	_, err := os.ReadFile(path)
	return err
}

func list(path string) error {
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) == 0 {
		return os.ErrNotExist
	}
	return nil
}

func writeThroughHardLink(path string) error {
	link := filepath.Join(filepath.Dir(path), "second-name")
	if err := os.Link(path, link); err != nil {
		return err
	}
	defer os.Remove(link)
	return write(link)
}

func signal(s *scratch) error { return unix.Kill(s.neighbour, unix.SIGURG) }

func reach(network, address string) error {
	if address == "" {
		return errors.New("there is no socket to reach")
	}
	conn, err := net.DialTimeout(network, address, 5*time.Second)
	if err != nil {
		return err
	}
	_ = conn.Close()
	return nil
}
