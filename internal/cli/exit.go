package cli

import (
	"errors"
	"fmt"

	"proctor/internal/harness"
	"proctor/internal/harness/pin"
	"proctor/internal/ledger"
	"proctor/internal/project"
	"proctor/internal/project/config"
)

// The exit codes are a promise to scripts.
const (
	exitError        = 1
	exitRed          = 2
	exitRefused      = 3
	exitCompromised  = 4
	exitForgedMetric = 5
	exitNoProject    = 6
	exitViolation    = 7
	exitInconclusive = 8
)

// exitWith ends a command that has already said all there is to say.
type exitWith int

func (e exitWith) Error() string { return fmt.Sprint("exit ", int(e)) }

// A violationError is a write that a boundary forbids.
type violationError string

func (e violationError) Error() string { return string(e) }

func redUnless(passed bool) error {
	if passed {
		return nil
	}
	return exitWith(exitRed)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func exitCode(err error) int {
	code, explicit := errors.AsType[exitWith](err)
	switch {
	case err == nil:
		return 0
	case is[*ledger.CompromisedError](err):
		return exitCompromised
	case explicit:
		return int(code)
	case is[config.Faults](err), is[*pin.UnapprovedError](err), is[harness.RefusedError](err):
		return exitRefused
	case is[badReportError](err):
		return exitRed
	case is[violationError](err):
		return exitViolation
	case is[forgedMetricError](err):
		return exitForgedMetric
	case errors.Is(err, project.ErrNotFound):
		return exitNoProject
	}
	return exitError
}

// A failure is an error as --json prints it.
type failure struct {
	Error    string                   `json:"error"`
	ExitCode int                      `json:"exit_code"`
	Faults   config.Faults            `json:"faults,omitempty"`
	Ledger   *ledger.CompromisedError `json:"ledger,omitempty"`
}

// finish reports err and returns the exit code.
func (a *app) finish(err error) int {
	if err == nil || is[exitWith](err) {
		return exitCode(err)
	}
	// A compromised ledger wins over whatever else went wrong.
	if _, l, openErr := a.openUnchecked(); openErr == nil && !a.isInside() && !is[*ledger.CompromisedError](err) {
		if _, checkErr := l.Check(); is[*ledger.CompromisedError](checkErr) {
			a.notef("proctor: %v", err)
			err = checkErr
		}
	}
	f := failure{Error: err.Error(), ExitCode: exitCode(err)}
	f.Ledger, _ = errors.AsType[*ledger.CompromisedError](err)
	if f.Faults, _ = errors.AsType[config.Faults](err); len(f.Faults) > 1 {
		a.notef("proctor: %d faults\n%v", len(f.Faults), err)
	} else {
		a.notef("proctor: %v", err)
	}
	if a.json && !a.printedJSON {
		a.printJSON(f)
	}
	return f.ExitCode
}
