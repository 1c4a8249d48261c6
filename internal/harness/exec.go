package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"proctor/internal/confine/kept"
	"proctor/internal/harness/boundary"
	"proctor/internal/harness/sandbox"
	"proctor/internal/harness/session"
	"proctor/internal/harness/socket"
	"proctor/internal/harness/workspace"
	"proctor/internal/lang"
	"proctor/internal/ledger"
	"proctor/internal/project/config"
	"proctor/internal/project/disk"
	"proctor/internal/project/phrase"
	"proctor/internal/project/process"
)

// Exit codes of a command that did not end by itself, as timeout(1) and shells give them.
const (
	exitTimedOut  = 124
	exitCantStart = 127
	exitBySignal  = 128
)

// ExecOptions describe one command to run inside an agent's boundary.
type ExecOptions struct {
	Agent   string
	Command []string
	Dir     string
	Timeout time.Duration    // 0 for none
	Starter *sandbox.Starter // with the command's streams
	Serve   socket.Handler   // answers proctor's commands from inside
	Env     []string         // beside the caller's
	Write   []string         // beside the boundary
	Kill    context.Context  // if not nil, its end kills the command
	HasTurn bool             // the caller has taken it

	Attempt   string                    // the session's name, if it is an attempt of a run
	NoStash   bool                      // other runs may work beside it
	MayRevert func(paths []string) bool // see sandbox.Spec
}

// Exec runs a command confined, and seals how it went. Beside an error there may be a record.
func (h *Harness) Exec(o ExecOptions) (*session.Record, error) {
	if agent, known := h.Boundary.Agents[o.Agent]; !known {
		return nil, RefusedError(fmt.Sprintf("the boundary has no agent %q; %s", o.Agent, config.Choose(o.Agent, h.Boundary.IDs())))
	} else if disk.Within(h.Project.Root, agent.Outside.Resolved(h.Getenv("HOME")).Hide...) {
		return nil, RefusedError("outside.hide of agent " + o.Agent + " holds the project; name the folders beside it")
	} else if err := h.RequireSandbox(); err != nil {
		return nil, err
	} else if err := h.RequireHosts("agent "+o.Agent, agent.Network); err != nil {
		return nil, err
	}
	admitRuns, err := h.shareTurn(o)
	if err != nil {
		return nil, err
	}
	defer admitRuns()
	recovered, err := session.Recover(h.Ledger, h.Project)
	if err != nil {
		return nil, err
	}
	for _, r := range recovered {
		fmt.Fprintf(h.Progress, "An earlier exec was killed. Its allowed work is in the tree, and it is now sealed with %d violations: proctor ledger show %s\n", len(r.Violations), r.Entry.Short())
		if len(r.Kept) > 0 {
			fmt.Fprintf(h.Progress, "What it removed or replaced is kept in %s\n", r.KeptIn)
		}
	}
	if h.Contract != nil && h.Contract.NeedsBaseline() {
		// Before the agent can commit. The gate reports one that can't be read.
		if _, err := h.chooser().Choose(); errors.As(err, new(*ledger.CompromisedError)) {
			return nil, err
		}
	}
	turn := h.Options
	turn.underExec = true
	if err := AgentBegins(turn); err != nil {
		return nil, err
	}
	record, err := h.confine(o, admitRuns)
	h.tellLimits(record)
	return record, errors.Join(err, AgentRests(turn))
}

// confine calls admitRuns as soon as it is clear that the sandbox reverts nothing.
func (h *Harness) confine(o ExecOptions, admitRuns func()) (*session.Record, error) {
	tooLarge := make(chan []string, 1)
	go func() { tooLarge <- kept.TooLarge(h.Project, o.Attempt != "") }()
	space, err := workspace.Open(h.Project)
	if err != nil {
		return nil, err
	}
	defer space.Close()
	scratch, remove, err := space.Scratch()
	if err != nil {
		return nil, err
	}
	remove = sync.OnceFunc(remove)
	defer remove()
	caches, release, err := space.ForAgent(o.Agent)
	if err != nil {
		return nil, err
	}
	defer release()
	server, err := socket.Listen(filepath.Join(scratch, "link"), o.Serve)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	start := session.Start{Name: o.Attempt, Agent: o.Agent, Command: o.Command, Scratch: scratch, TooLarge: <-tooLarge}
	h.warnOfUnkept(start.TooLarge)
	s, err := session.Begin(h.Ledger, h.Project, start)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	spec := h.agentSpec(o, space, server)
	spec.Temp, spec.Aside = scratch, s.Dir
	spec.TooLarge, spec.MayRevert = s.TooLarge, o.MayRevert

	p, err := caches.Start(o.Starter, spec)
	if cause, ok := errors.AsType[sandbox.StartError](err); ok {
		fmt.Fprintln(h.Progress, "proctor:", strings.Replace(cause.Error(), ", or correct run", "", 1))
		s.ChildExit = exitCantStart
		return s.Seal(Conditions(h.Ledger, sandbox.Probe(), true))
	} else if err != nil {
		s.Abandon()
		return nil, err
	}
	s.Started(Conditions(h.Ledger, p.Conditions, true))
	leftOut := slices.DeleteFunc(p.LeftOut, func(path string) bool { return slices.Contains(s.TooLarge, path) })
	h.warnOfUnkept(leftOut)
	s.TooLarge = append(s.TooLarge, leftOut...)
	if !p.Conditions.Reverts() {
		admitRuns()
	}
	if o.Kill != nil {
		defer context.AfterFunc(o.Kill, p.KillFamily)()
	}
	stopErr := await(p, o.Timeout, &s.Record)
	server.Close()
	s.KeepTemp()
	go remove() // while the disk syncs
	record, err := s.Seal(Conditions(h.Ledger, p.Conditions, true))
	return record, errors.Join(err, stopErr)
}

func (h *Harness) warnOfUnkept(paths []string) {
	if len(paths) > 0 {
		fmt.Fprintf(h.Progress, "proctor: too large to keep a copy of, and git can't bring it back: %s. "+
			"To protect it, name it under `deny` in the boundary.\n", phrase.OneLine(strings.Join(paths, ", "), 1000))
	}
}

func await(p *sandbox.Process, timeout time.Duration, r *session.Record) error {
	timer := time.AfterFunc(cmp.Or(timeout, math.MaxInt64), p.KillFamily)
	status := p.Wait()
	r.TimedOut, r.ChildExit = !timer.Stop() && status.Signaled(), status.ExitStatus()
	if status.Signaled() {
		r.Signal, r.ChildExit = unix.SignalName(status.Signal()), exitBySignal+int(status.Signal())
	}
	if r.TimedOut {
		r.ChildExit = exitTimedOut
	}
	return p.Stop()
}

func (h *Harness) agentSpec(o ExecOptions, space *workspace.Workspace, server *socket.Server) sandbox.Spec {
	agent, home := h.Boundary.Agents[o.Agent], h.Getenv("HOME")
	outside := agent.Outside.Resolved(home)
	s := sandbox.Spec{
		Command: process.Command{Argv: o.Command, Dir: o.Dir, Env: map[string]string{}},
		Network: agent.Network.All,
		Hosts:   agent.Network.Hosts,
		Root:    h.Project.Root,
		Policy:  h.Policy(o.Agent, o.Command[0]),
		Hide:    append(outside.Hidden(home), space.Private()...),
		Write:   append(slices.Clone(o.Write), server.Dir),
	}
	s.Read = slices.DeleteFunc(outside.Read, func(path string) bool { return disk.Within(path, space.Private()...) || disk.Holds(path, s.Hide...) })
	if o.NoStash {
		s.Policy = s.Policy.WithoutStash()
	}
	withheld := []string{"PROCTOR_SIGNING_KEY", "PROCTOR_CANARIES", "SSH_AUTH_SOCK"}
	for _, pair := range slices.Concat(h.Environ, o.Env, server.Environ(), []string{"PROCTOR_AGENT=" + o.Agent, "PSH_AGENT=" + o.Agent, "PROCTOR_ROOT=" + s.Root}) {
		if name, value, _ := strings.Cut(pair, "="); !slices.Contains(withheld, name) {
			s.Env[name] = value
		}
	}
	spareViolations(s.Env, s.Policy, space.AgentBuilds(o.Agent))
	s.Write = append(s.Write, space.AgentBuilds(o.Agent))
	return s
}

// spareViolations keeps tools from making forbidden writes that nobody asked for.
func spareViolations(env map[string]string, policy boundary.Policy, builds string) {
	// Each of these would pack refs.
	count, _ := strconv.Atoi(env["GIT_CONFIG_COUNT"])
	for _, setting := range [][2]string{{"gc.auto", "0"}, {"maintenance.auto", "false"}} {
		env[fmt.Sprint("GIT_CONFIG_KEY_", count)], env[fmt.Sprint("GIT_CONFIG_VALUE_", count)] = setting[0], setting[1]
		count++
	}
	env["GIT_CONFIG_COUNT"] = strconv.Itoa(count)
	// Bytecode in a virtual environment would count as the agent's change to it.
	env["PYTHONPYCACHEPREFIX"] = cmp.Or(env["PYTHONPYCACHEPREFIX"], filepath.Join(builds, "pycache"))
	for _, product := range lang.Tools().Products {
		if product.Variable == "" || env[product.Variable] != "" {
			continue
		}
		if !policy.Check(filepath.Join(policy.Root, product.Name, "any")).Allows() {
			env[product.Variable] = filepath.Join(builds, product.Name)
		}
	}
}
