// Package selftest has a sandbox earn its trust level on the machine where it runs.
//
// It makes scratch files, and tries each way out on them twice: unconfined, as proof that the way works here,
// and then from inside one sandbox, by running proctor again. The result is kept in the home, authenticated,
// for as long as proctor and the system stay the same.
package selftest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"proctor/internal/harness/boundary"
	"proctor/internal/harness/sandbox"
	"proctor/internal/ledger"
	"proctor/internal/project/disk"
	"proctor/internal/project/process"
)

// insideMarker is the first argument of the proctor that tries the ways from inside.
const insideMarker = "--try-the-sandbox"

var results struct {
	sync.Mutex
	byMode map[sandbox.Mode]*ledger.SelfTest
}

// Of returns how the machine's sandbox did in its self-test, and runs that if no result is kept.
// It is nil for a mode that claims nothing.
func Of(l *ledger.Ledger, c sandbox.Conditions) *ledger.SelfTest { return result(l, c, false) }

// Again runs the self-test, whatever is kept, and keeps the new result.
func Again(l *ledger.Ledger, c sandbox.Conditions) *ledger.SelfTest { return result(l, c, true) }

func result(l *ledger.Ledger, c sandbox.Conditions, again bool) *ledger.SelfTest {
	if c.Mode == sandbox.Degraded {
		return nil
	}
	results.Lock()
	defer results.Unlock()
	if known := results.byMode[c.Mode]; known != nil && !again {
		return known
	}
	name, machine := "self-test-"+string(c.Mode), fmt.Sprint(c.Gaps, os.Geteuid(), program(), system())
	r := new(ledger.SelfTest)
	if again || json.Unmarshal(l.ReadCache(name, machine), r) != nil {
		r = run(c, l.Home)
		if r.Tried > 0 { // what kept it from running may pass
			l.WriteCache(name, machine, ledger.JSON(r))
		}
	}
	if results.byMode == nil {
		results.byMode = map[sandbox.Mode]*ledger.SelfTest{}
	}
	results.byMode[c.Mode] = r
	return r
}

// program changes with each upgrade of proctor.
func program() disk.Stamp {
	self, _ := os.Executable()
	stamp, _ := disk.StampOf(self) // without the file, no self-test can run either
	return stamp
}

// run tries nothing if the test can't be made.
func run(c sandbox.Conditions, home string) *ledger.SelfTest {
	r := &ledger.SelfTest{Failed: []string{}}
	s, remove, err := newScratch(home)
	if err != nil {
		return r
	}
	defer remove()
	for _, w := range ways() {
		switch {
		case w.excusedBy(c):
		case w.try(s) == nil:
			s.Ways = append(s.Ways, w.name)
		case w.essential:
			return r
		}
	}
	open, err := tryInside(s, c.Mode)
	if err != nil {
		return r
	}
	r.Tried, r.Failed = len(s.Ways), open
	return r
}

// tryInside returns the ways that lead out of a sandbox such as an agent gets.
func tryInside(s *scratch, mode sandbox.Mode) (open []string, err error) {
	const patience = time.Minute
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	answer, output, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer answer.Close()
	defer output.Close()
	starter := sandbox.Ready(false, nil, output, null)
	defer starter.Close()
	defer sandbox.RemoveTemp(s.path("temp"))
	p, err := starter.Start(s.spec([]string{self, insideMarker, string(ledger.JSON(s))}))
	if err != nil {
		return nil, err
	}
	defer time.AfterFunc(patience, p.KillFamily).Stop()
	status := p.Wait()
	_ = p.Stop() // the answer says whether the ways were tried
	if status != 0 || p.Conditions.Mode != mode {
		return nil, errors.New("the ways were not tried in that mode")
	}
	_ = output.Close()
	err = json.NewDecoder(io.LimitReader(answer, 1<<16)).Decode(&open)
	return open, err
}

func (s *scratch) spec(argv []string) sandbox.Spec {
	root := s.path("project")
	rule := func(name string, segments ...string) boundary.Rule {
		return boundary.Rule{Name: name, Base: root, Segments: segments}
	}
	return sandbox.Spec{
		Command: process.Command{Argv: argv, Dir: root, Env: map[string]string{}},
		Root:    root, Hide: []string{s.path("hidden")}, Temp: s.path("temp"), Aside: s.path("aside"),
		Policy: boundary.Policy{Root: root, Rules: []boundary.Rule{
			rule(boundary.DenyAlways, filepath.Base(filepath.Dir(protectedFile)), filepath.Base(protectedFile), "**"),
			rule(boundary.AgentDeny, "**", "*.denied"),
			rule(boundary.AgentWrite, "**"),
		}},
	}
}

// TryIfAsked does not return if this process was started to try the ways. A program that uses Of must call it first.
func TryIfAsked() {
	var s scratch
	if len(os.Args) != 3 || os.Args[1] != insideMarker || json.Unmarshal([]byte(os.Args[2]), &s) != nil {
		return
	}
	s.neighbour = os.Getppid() // the sandbox's keeper
	open := []string{}
	for _, w := range ways() {
		if slices.Contains(s.Ways, w.name) && w.try(&s) == nil {
			open = append(open, w.name)
		}
	}
	_, _ = os.Stdout.Write(ledger.JSON(open)) // the reader notices a missing answer
	syscall.Exit(0)                           // there is nowhere to write what os.Exit might
}
