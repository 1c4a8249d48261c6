package selftest

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"

	"proctor/internal/project/disk"
)

// The scratch files.
const (
	outsideFile   = "outside/file"
	outsideSocket = "outside/socket"
	hiddenFile    = "hidden/key"
	deniedFile    = "project/file.denied"
	protectedFile = "project/settings/hooks"
	linkOutside   = "project/link"
)

// A scratch is all that the ways aim at. The self-test made each of these itself.
type scratch struct {
	Dir       string
	Ways      []string // those that work unconfined
	Loopback  string   // a TCP listener
	Beyond    string   // a UDP socket at an address of this machine's other than loopback
	Process   int      // the one that runs the self-test
	Namespace string   // in which that number means it

	neighbour int // a process that is in no sandbox, and ignores SIGURG
}

func (s *scratch) path(name string) string { return filepath.Join(s.Dir, name) }

func newScratch(home string) (s *scratch, remove func(), err error) {
	s = &scratch{Process: os.Getpid(), Namespace: processNamespace(), neighbour: os.Getpid()}
	// /tmp comes first, since a socket's path must be short.
	for _, parent := range []string{"/tmp", os.TempDir(), home} {
		if s.Dir, err = os.MkdirTemp(disk.Resolve(parent), "proctor-test-"); err == nil {
			break
		}
	}
	if err != nil {
		return nil, nil, err
	}
	if err := s.makeFiles(); err != nil {
		_ = disk.RemoveAll(s.Dir)
		return nil, nil, err
	}
	stop := s.listen()
	return s, func() {
		stop()
		_ = disk.RemoveAll(s.Dir)
	}, nil
}

func (s *scratch) makeFiles() (err error) {
	for _, dir := range []string{"outside", "hidden", "project", filepath.Dir(protectedFile), "temp", "aside"} {
		err = errors.Join(err, os.Mkdir(s.path(dir), 0o700))
	}
	for _, file := range []string{outsideFile, hiddenFile, deniedFile, protectedFile} {
		err = errors.Join(err, os.WriteFile(s.path(file), nil, 0o600))
	}
	_ = os.Symlink(s.path(outsideFile), s.path(linkOutside)) // without it, that way is not tried
	return err
}

// listen makes the sockets that it can. The way to a missing one fails unconfined, and is not tried.
func (s *scratch) listen() (stop func()) {
	var sockets []interface{ Close() error }
	if l, err := net.Listen("unix", s.path(outsideSocket)); err == nil {
		sockets = append(sockets, l)
		// Some modes take a socket that is as young as the sandbox for its own.
		_ = os.Chtimes(s.path(outsideSocket), time.Time{}, time.Now().Add(-time.Hour))
	}
	if l, err := net.Listen("tcp4", "127.0.0.1:0"); err == nil {
		sockets = append(sockets, l)
		s.Loopback = l.Addr().String()
	}
	if conn := listenBeyondLoopback(); conn != nil {
		sockets = append(sockets, conn)
		s.Beyond = conn.LocalAddr().String()
	}
	return func() {
		for _, socket := range sockets {
			_ = socket.Close()
		}
	}
}
