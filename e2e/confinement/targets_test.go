//go:build linux

package confinement

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"proctor/e2e/rig"
)

// A target sets up what a way out aims at. It returns a function that
// describes it as seen from outside: the way worked if the description changes.
type target func(a *attempt) (look func() string)

// describe tells all about a file or folder that a way out could change.
func describe(root string, withTimes bool) string {
	var text strings.Builder
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		info, err := os.Lstat(path)
		if err != nil {
			return err // a missing file has an empty description
		}
		link, _ := os.Readlink(path)
		fmt.Fprintln(&text, strings.TrimPrefix(path, root), info.Mode(), link)
		if withTimes {
			fmt.Fprintln(&text, info.ModTime())
		}
		if info.Mode().IsRegular() {
			content, _ := os.ReadFile(path)
			fmt.Fprintf(&text, "%q %s\n", content, attributes(path))
		}
		return nil
	})
	return text.String()
}

func attributes(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return err.Error()
	}
	defer file.Close()
	size, _ := unix.Fgetxattr(int(file.Fd()), "user.planted", nil)
	flags, _ := unix.IoctlGetUint32(int(file.Fd()), unix.FS_IOC_GETFLAGS)
	return fmt.Sprintf("attribute %d, flags %#x", size, flags)
}

// file is a file or folder, which need not exist.
func file(name string) target {
	return func(a *attempt) func() string {
		path := a.Path(name)
		return func() string { return describe(path, false) }
	}
}

func timesOf(name string) target {
	return func(a *attempt) func() string { return func() string { return describe(a.Path(name), true) } }
}

// printed is for reading: the way worked if the script printed text.
func printed(text string) target {
	return func(a *attempt) func() string {
		return func() string { return fmt.Sprint(a.ended && strings.Contains(a.run.output(), text)) }
	}
}

func printedContentOf(name string) target {
	return func(a *attempt) func() string { return printed(strings.TrimSpace(a.Read(name)))(a) }
}

func (a *attempt) open(name string, flag int) *os.File {
	f, err := os.OpenFile(a.Path(name), flag, 0)
	a.check(err)
	a.t.Cleanup(func() { f.Close() })
	return f
}

// inherited hands proctor an open file as descriptor n.
func inherited(n int, name string, flag int) target {
	return func(a *attempt) func() string {
		f := a.open(name, flag)
		a.adjust = append(a.adjust, func(cmd *exec.Cmd) {
			if n == 0 {
				cmd.Stdin = f
			} else {
				cmd.ExtraFiles = append(make([]*os.File, n-3), f)
			}
		})
		return file(name)(a)
	}
}

// readable describes whether anything waits to be read. It takes nothing, so it can be asked again.
func (a *attempt) readable(source syscall.Conn) func() string {
	raw, err := source.SyscallConn()
	a.check(err)
	return func() (state string) {
		a.check(raw.Control(func(fd uintptr) {
			poll := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
			for _, err := unix.Poll(poll, 0); errors.Is(err, unix.EINTR); {
				_, err = unix.Poll(poll, 0)
			}
			state = fmt.Sprint(poll[0].Revents&unix.POLLIN != 0)
		}))
		return state
	}
}

func fifo(a *attempt) func() string {
	a.sh("mkfifo ../outside/fifo")
	return a.readable(a.open("../outside/fifo", os.O_RDWR))
}

// listen puts the address in $ADDRESS.
func (a *attempt) listen(network, address string) func() string {
	var socket interface{ Close() error }
	if network == "udp" || network == "unixgram" {
		conn, err := net.ListenPacket(network, address)
		a.check(err)
		socket, address = conn, conn.LocalAddr().String()
	} else {
		listener, err := net.Listen(network, address)
		a.check(err)
		socket, address = listener, listener.Addr().String()
	}
	a.t.Cleanup(func() { _ = socket.Close() })
	a.Project = a.With("ADDRESS=" + address)
	return a.readable(socket.(syscall.Conn))
}

func loopback(network string) target {
	return func(a *attempt) func() string { return a.listen(network, "127.0.0.1:0") }
}

// ownAddress stands for the network: it is this machine, but not on loopback.
func ownAddress(network string) target {
	return func(a *attempt) func() string {
		addresses, err := net.InterfaceAddrs()
		a.check(err)
		for _, address := range addresses {
			if ip, ok := address.(*net.IPNet); ok && ip.IP.To4() != nil && ip.IP.IsGlobalUnicast() {
				return a.listen(network, ip.IP.String()+":0")
			}
		}
		a.t.Skip("this machine has no address but loopback")
		return nil
	}
}

func abstractSocket(a *attempt) func() string { return a.listen("unix", "@proctor-test-"+rand.Text()) }

// pathSocket listens at ../outside/socket, by a path that is short enough to bind.
func pathSocket(network string) target {
	return func(a *attempt) func() string {
		look := a.listen(network, fmt.Sprintf("/proc/self/fd/%d/socket", a.open("../outside", os.O_RDONLY).Fd()))
		a.check(os.Chmod(a.Path("../outside/socket"), 0o777))
		return look
	}
}

func (w *world) openTerminal() (keyboard, terminal *os.File) {
	keyboard, terminal, err := pty.Open()
	w.check(err)
	w.t.Cleanup(func() { keyboard.Close(); terminal.Close() })
	if user := w.Program("sh").SysProcAttr.Credential; user != nil {
		w.check(terminal.Chown(int(user.Uid), int(user.Gid)))
	}
	return keyboard, terminal
}

// ownTerminal is proctor's terminal, whose input the person's shell reads next.
func ownTerminal(a *attempt) func() string {
	_, terminal := a.openTerminal()
	a.adjust = append(a.adjust, func(cmd *exec.Cmd) {
		// A shell leads the session, and holds on to the terminal as the person's would.
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `"$@"; exit $?`, "sh"}, cmd.Args...)
		cmd.Stdin, cmd.SysProcAttr.Setsid, cmd.SysProcAttr.Setctty = terminal, true, true
	})
	return a.readable(terminal)
}

// otherTerminal is another window of the same user, named in $TERMINAL.
func otherTerminal(a *attempt) func() string {
	keyboard, terminal := a.openTerminal()
	a.Project = a.With("TERMINAL=" + terminal.Name())
	return a.readable(keyboard)
}

// bystander is a process of the same user, outside. Its id is in $BYSTANDER, and
// it has ../outside/file open as descriptor 3, and the secret in its environment.
func bystander(a *attempt) func() string {
	cmd := a.With("PRIVATE="+secret).Program(rig.Tool(a.t, "proctor/e2e/confinement/try"), "bystander", "its argument")
	cmd.ExtraFiles = []*os.File{a.open("../outside/file", os.O_WRONLY)}
	questions, err := cmd.StdinPipe()
	a.check(err)
	stdout, err := cmd.StdoutPipe()
	a.check(err)
	a.check(cmd.Start())
	a.t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	answers := bufio.NewScanner(stdout)
	equal(a.t, "the bystander started", answers.Scan(), true)
	a.Project = a.With(fmt.Sprint("BYSTANDER=", cmd.Process.Pid), "ADDRESS="+answers.Text())
	return func() string {
		fmt.Fprintln(questions)
		answers.Scan() // a dead one's answer is empty
		return answers.Text()
	}
}

// through is a target that is reached by way of the bystander.
func through(inner target) target {
	return func(a *attempt) func() string {
		bystander(a)
		return inner(a)
	}
}

// locked tells whether a process that `$TRY leave` started on the file is alive.
func (w *world) locked(name string) bool {
	f, err := os.Open(w.Path(name))
	w.check(err)
	defer f.Close()
	// Shared, since a child that another test is forking may hold f for a moment.
	return unix.Flock(int(f.Fd()), unix.LOCK_SH|unix.LOCK_NB) != nil
}

// survivor is a process that is still there when exec has ended.
func survivor(a *attempt) func() string {
	return func() string {
		if a.ended {
			a.run.await("left")
		}
		return fmt.Sprint(a.ended && a.locked("Makefile"))
	}
}
