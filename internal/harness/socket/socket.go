// Package socket carries proctor's commands from inside a sandbox to its
// supervisor, and their output back. Each sandbox has its own socket and token,
// so the supervisor knows which agent is calling.
package socket

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"
)

// The variables that lead a confined program to its supervisor.
const (
	PathVariable  = "PROCTOR_SOCKET"
	tokenVariable = "PROCTOR_SOCKET_TOKEN"
)

const (
	socketName  = "socket"
	mostRequest = 2 * MostInput
	mostAtOnce  = 16
)

// MostInput bounds what a command is given on standard input.
const MostInput = 64 << 20

// A Call is one command from inside. Nothing in it can be trusted.
type Call struct {
	Args  []string `json:"args"`
	Dir   string   `json:"dir"`
	Input []byte   `json:"input,omitempty"`
	Token string   `json:"token"`
}

// A Handler runs a call and returns its exit code. ctx ends when the caller goes away.
type Handler func(ctx context.Context, call Call, stdout, stderr io.Writer) int

type reply struct {
	Stream int    `json:"stream,omitempty"` // 1 or 2; the last reply has none
	Data   []byte `json:"data,omitempty"`
	Code   int    `json:"code,omitempty"`
}

// A Server answers one sandbox.
type Server struct {
	Dir string // holds the socket

	token    string
	listener *net.UnixListener
	cancel   context.CancelFunc
	calls    sync.WaitGroup
}

// withShortPath gives use a name for the socket that fits in a socket address.
func withShortPath(path string, use func(*net.UnixAddr) error) error {
	if len(path) < 100 {
		return use(&net.UnixAddr{Name: path, Net: "unix"})
	}
	if runtime.GOOS != "linux" {
		return throughLink(path, use)
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return use(&net.UnixAddr{Name: fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), filepath.Base(path)), Net: "unix"})
}

// throughLink is withShortPath where there is no /proc.
func throughLink(path string, use func(*net.UnixAddr) error) error {
	link := "/tmp/proctor-link-" + rand.Text()
	if err := os.Symlink(filepath.Dir(path), link); err != nil {
		return err
	}
	defer os.Remove(link)
	return use(&net.UnixAddr{Name: filepath.Join(link, filepath.Base(path)), Net: "unix"})
}

// Listen makes dir, and a socket in it. The caller must Close the server.
func Listen(dir string, handle Handler) (*Server, error) {
	s := &Server{Dir: dir, token: rand.Text()}
	err := os.Mkdir(dir, 0o700)
	if err == nil {
		err = withShortPath(filepath.Join(dir, socketName), func(address *net.UnixAddr) (err error) {
			s.listener, err = net.ListenUnix("unix", address)
			return err
		})
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make the sandbox's socket: %w; set PROCTOR_HOME to a short path on a local disk", err)
	}
	s.listener.SetUnlinkOnClose(false)
	ctx, cancel := context.WithCancel(context.Background())
	s.cancel = cancel
	s.calls.Go(func() {
		slots := make(chan struct{}, mostAtOnce)
		for {
			conn, err := s.listener.Accept()
			if err != nil {
				return
			}
			slots <- struct{}{}
			s.calls.Go(func() { s.serve(ctx, conn, handle); <-slots })
		}
	})
	return s, nil
}

// Environ returns the variables that Forward needs.
func (s *Server) Environ() []string {
	return []string{PathVariable + "=" + filepath.Join(s.Dir, socketName), tokenVariable + "=" + s.token}
}

// Close interrupts the calls that are running, and waits until they have sealed what they did.
func (s *Server) Close() {
	s.cancel()
	_ = s.listener.Close()
	s.calls.Wait()
}

func (s *Server) serve(ctx context.Context, conn net.Conn, handle Handler) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	var call Call
	if json.NewDecoder(io.LimitReader(conn, mostRequest)).Decode(&call) != nil || subtle.ConstantTimeCompare([]byte(call.Token), []byte(s.token)) != 1 {
		return
	}
	go func() { _, _ = io.Copy(io.Discard, conn); cancel() }()
	var mu sync.Mutex
	send := func(r reply) {
		mu.Lock()
		defer mu.Unlock()
		_ = json.NewEncoder(conn).Encode(r) // a caller that went away must not cost the evidence
	}
	send(reply{Code: handle(ctx, call, stream{1, send}, stream{2, send})})
}

type stream struct {
	number int
	send   func(reply)
}

func (s stream) Write(data []byte) (int, error) {
	s.send(reply{Stream: s.number, Data: data})
	return len(data), nil
}

// Forward has the supervisor run a command, and returns its exit code.
func Forward(ctx context.Context, call Call, stdout, stderr io.Writer) (code int, err error) {
	var conn net.Conn
	err = withShortPath(os.Getenv(PathVariable), func(address *net.UnixAddr) (err error) {
		conn, err = net.Dial("unix", address.Name)
		return err
	})
	if err == nil {
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		call.Dir, _ = os.Getwd()
		call.Token = os.Getenv(tokenVariable)
		err = json.NewEncoder(conn).Encode(call)
	}
	for replies := json.NewDecoder(conn); err == nil; {
		var r reply
		if err = replies.Decode(&r); err == nil && r.Stream == 0 {
			return r.Code, nil
		}
		to := stderr
		if r.Stream == 1 {
			to = stdout
		}
		_, _ = to.Write(r.Data)
	}
	if errors.Is(err, io.EOF) {
		err = errors.New("it hung up")
	}
	return 0, fmt.Errorf("cannot reach the `proctor exec` that started this agent: %w; keep %s and %s as it set them, or unset them outside it", err, PathVariable, tokenVariable)
}
