package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"sync"

	"proctor/internal/project/process"
)

// A Starter starts one command. Its keeper wakes while the caller prepares the spec.
type Starter struct {
	interactive           bool
	stdin, stdout, stderr *os.File
	early                 func() (*Process, error) // nil once it is taken
}

// Ready returns a Starter, which the caller must Close. A nil file is the null
// device. An interactive command gets the terminal, and the supervisor's signals.
func Ready(interactive bool, stdin, stdout, stderr *os.File) *Starter {
	st := &Starter{interactive: interactive, stdin: stdin, stdout: stdout, stderr: stderr}
	st.early = sync.OnceValues(func() (*Process, error) { return st.newKeeper(hopedMode()) })
	go st.early() //nolint:errcheck // its taker gets the error
	return st
}

// Close ends a keeper that was never used.
func (st *Starter) Close() {
	if st.early == nil {
		return
	}
	if p, err := st.keeper(hopedMode()); err == nil {
		_ = p.link.Close()
		_ = p.keeper.Wait()
		p.terminal.takeBack(false)
	}
}

func (st *Starter) keeper(mode Mode) (*Process, error) {
	if early := st.early; early != nil && mode == hopedMode() {
		st.early = nil
		return early()
	}
	return st.newKeeper(mode)
}

func (st *Starter) newKeeper(mode Mode) (*Process, error) {
	p := &Process{ended: make(chan struct{}), gone: make(chan struct{}), terminal: terminalFor(st.interactive, st.stdin, st.stdout)}
	return p, p.startKeeper(mode, st.stdin, st.stdout, st.stderr)
}

// Start runs the command in the strongest mode that the machine gives. It can be tried again after an error.
func (st *Starter) Start(s Spec) (*Process, error) {
	// Trying at once spares the probe's time.
	p, err := st.startIn(hopedMode(), s)
	if _, built := errors.AsType[StartError](err); err == nil || built || errors.Is(err, ErrNoLayers) {
		return p, err
	}
	if mode := Probe().Mode; mode != hopedMode() {
		return st.startIn(mode, s)
	}
	return nil, err
}

func (st *Starter) startIn(mode Mode, s Spec) (*Process, error) {
	if mode != Full && len(s.Layers)+len(s.Binds) > 0 {
		return nil, ErrNoLayers
	}
	p, err := st.keeper(mode)
	if err != nil {
		return nil, fmt.Errorf("cannot start the sandbox: %w; see `proctor doctor`", err)
	}
	if s.Env = maps.Clone(s.Env); s.Env != nil {
		p.marker = process.Mark(s.Env)
	}
	var signals chan os.Signal
	if st.interactive {
		signals = catchSignals()
	}
	sharesGroup := p.terminal.sharesGroup()
	var first news
	err = p.encoder.Encode(orders{s, mode, sharesGroup, os.Getenv("PATH")})
	if err == nil {
		err = p.decoder.Decode(&first)
	}
	p.Conditions, p.Program, p.Hash = first.Conditions, first.Program, first.Hash
	p.LeftOut, p.mayRevert = first.LeftOut, s.MayRevert
	go p.listen()
	switch {
	case first.NoLayers:
		err = ErrNoLayers
	case first.CantStart != "":
		err = StartError(first.CantStart)
	case first.Fault != "":
		err = fmt.Errorf("cannot build the sandbox: %s; see `proctor doctor`", first.Fault)
	case err != nil:
		err = fmt.Errorf("the sandbox ended as it started: %w; see `proctor doctor`", err)
	default:
		go p.forwardSignals(signals, sharesGroup)
		return p, nil
	}
	_ = p.Stop()
	return nil, err
}
