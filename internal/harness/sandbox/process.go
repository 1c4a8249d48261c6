package sandbox

import (
	"encoding/gob"
	"errors"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"proctor/internal/confine/relay"
	"proctor/internal/project/process"
)

// The supervisor sends orders, then messages. The keeper sends news. They speak
// gob, which unlike JSON carries names that are not UTF-8.
type (
	orders struct {
		Spec
		Mode        Mode
		SharesGroup bool   // with the supervisor
		OwnPath     string // the supervisor's PATH
	}
	// A message is a signal for the command, or else the answer to ToRevert.
	message struct {
		Signal  syscall.Signal
		Objects bool
	}
	news struct {
		Conditions    Conditions
		Program, Hash string
		Fault         string // of the sandbox
		CantStart     string
		NoLayers      bool
		RefusedHosts  []relay.Refusal
		LeftOut       []string
		ToRevert      []string

		Stopped, Ended, Finished bool
		Status                   syscall.WaitStatus
	}
)

// A Process is a command that runs in a sandbox. The caller must Stop it.
type Process struct {
	Conditions    Conditions
	Program, Hash string   // the file that was started, and its SHA-256 if that was asked for
	LeftOut       []string // files that git can't bring back, and that this mode had no room to copy

	mayRevert func(paths []string) bool
	keeper    *exec.Cmd
	marker    string
	link      *os.File
	terminal  *terminal
	sending   sync.Mutex
	encoder   *gob.Encoder
	decoder   *gob.Decoder

	status       syscall.WaitStatus
	ended        chan struct{} // the command has
	gone         chan struct{} // the keeper has
	err          error
	refusedHosts []relay.Refusal
}

func (p *Process) startKeeper(mode Mode, stdin, stdout, stderr *os.File) error {
	syscall.ForkLock.RLock()
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(ends[0])
		unix.CloseOnExec(ends[1])
	}
	if syscall.ForkLock.RUnlock(); err != nil {
		return err
	}
	theirs := os.NewFile(uintptr(ends[1]), "keeper")
	defer theirs.Close()
	p.link = os.NewFile(uintptr(ends[0]), "keeper")
	p.encoder, p.decoder = gob.NewEncoder(p.link), gob.NewDecoder(p.link)

	p.keeper = keeperCommand(mode)
	p.keeper.Args, p.keeper.Env, p.keeper.ExtraFiles = []string{keeperName}, []string{"GOCOVERDIR=" + os.Getenv("GOCOVERDIR")}, []*os.File{theirs}
	if stdin != nil {
		p.keeper.Stdin = stdin
	}
	if stdout != nil {
		p.keeper.Stdout, p.keeper.Stderr = stdout, stderr
	}
	p.terminal.place(p.keeper.SysProcAttr)
	if err := p.keeper.Start(); err != nil {
		p.terminal.takeBack(false)
		return errors.Join(err, p.link.Close())
	}
	return nil
}

func (p *Process) listen() {
	defer close(p.gone)
	p.status = syscall.WaitStatus(unix.SIGKILL)
	end := sync.OnceFunc(func() { close(p.ended) })
	defer end()
	for {
		var n news
		if err := p.decoder.Decode(&n); err != nil {
			p.err = errors.New("the sandbox's keeper was killed, so the command was too, and its last writes were not checked; look at `git status`")
			break
		} else if n.Finished {
			p.refusedHosts = n.RefusedHosts
			if n.Fault != "" {
				p.err = errors.New(n.Fault)
			}
			break
		}
		switch {
		case n.ToRevert != nil:
			p.terminal.takeBack(p.status.Signaled())
			p.send(message{Objects: p.mayRevert != nil && !p.mayRevert(n.ToRevert)})
		case n.Stopped:
			p.terminal.suspend(p.keeper.Process.Pid)
		case n.Ended:
			p.status = n.Status
			end()
		}
	}
	if p.marker != "" && (p.err != nil || !keeperAdoptsOrphans) {
		process.KillFamily(p.keeper.Process.Pid, p.marker)
	}
	p.terminal.takeBack(p.status.Signaled())
	// The kernel takes longer to dismantle namespaces than anyone needs to wait.
	go func() { _ = p.keeper.Wait() }()
}

// Wait says how the command ended. What it left running still runs.
func (p *Process) Wait() syscall.WaitStatus {
	<-p.ended
	return p.status
}

func (p *Process) signal(sig syscall.Signal) { p.send(message{Signal: sig}) }

func (p *Process) send(m message) {
	p.sending.Lock()
	defer p.sending.Unlock()
	_ = p.encoder.Encode(m) // listen reports a keeper that has gone
}

// Stop kills whatever runs in the sandbox, and waits until the journal is complete. It can be repeated.
func (p *Process) Stop() error {
	p.signal(unix.SIGKILL)
	<-p.gone
	_ = p.link.Close()
	return p.err
}

// KillFamily is Stop, for process.Running.
func (p *Process) KillFamily() { _ = p.Stop() }

// KillGroup is Stop too: no daemon outlives a sandbox.
func (p *Process) KillGroup() { _ = p.Stop() }
