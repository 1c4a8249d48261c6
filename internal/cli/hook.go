package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"proctor/internal/adapter/client"
	"proctor/internal/adapter/hook"
	"proctor/internal/cost"
	"proctor/internal/harness"
	"proctor/internal/harness/contract"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/socket"
	"proctor/internal/project"
	"proctor/internal/project/disk"
)

// exitDeny is the one exit code that every client takes for a refusal, given a reason on standard error.
const exitDeny = 2

func (a *app) hookCommand(c *client.Client) *cobra.Command {
	var budget uint16
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Answer one event, read from standard input; the client calls this",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return exitWith(a.answerHook(c, time.Duration(budget)*time.Second))
		},
	}
	registerBudget(cmd, &budget)
	return cmd
}

// quickHook spares the commonest call the building of every command. It reports whether args were that call.
func (a *app) quickHook(args []string) (code int, ok bool) {
	if len(args) == 3 && args[0] == "adapter" && args[2] == "hook" {
		if c := client.Named(args[1]); c != nil {
			return a.answerHook(c, hook.DefaultBudget), true
		}
	}
	return 0, false
}

func (a *app) answerHook(c *client.Client, budget time.Duration) (code int) {
	var call client.Call
	fail := func(err error) int {
		if call.Kind == hook.BeforeTool || call.Kind == "" && !call.SentBack {
			a.notef("proctor denies this, since it could not decide: %v", err)
			return exitDeny
		}
		_, _ = a.stdout.Write(c.Encode(call, hook.Reply{Notice: fmt.Sprintf("proctor could not do its work, so don't take the gate for green: %v", err)}))
		return 0
	}
	defer func() {
		if cause := recover(); cause != nil {
			code = fail(fmt.Errorf("internal error; please report it: %v", cause))
		}
	}()
	payload, err := a.hookPayload()
	call, malformed := c.Decode(payload)
	if err = cmp.Or(err, malformed); err == nil && call.Kind == "" {
		return 0
	} else if err == nil && a.isInside() {
		// A supervisor of another mind exits with neither 0 nor 2.
		code, err := socket.Forward(context.Background(), socket.Call{Args: []string{"adapter", c.Name, "hook", fmt.Sprint("--budget=", int(budget.Seconds()))}, Input: payload}, a.stdout, a.stderr)
		if err != nil || code != 0 && code != exitDeny {
			return fail(cmp.Or(err, error(exitWith(code))))
		}
		return code
	}
	p, findErr := a.hookProject(&call.Event)
	if errors.Is(findErr, project.ErrNotFound) {
		return 0
	} else if err = cmp.Or(err, findErr); err != nil {
		return fail(err)
	}
	reply, err := a.applyPolicy(c, p, call.Event, budget)
	if err != nil && reply.Context == "" && reply.Notice == "" {
		return fail(err)
	}
	_, _ = a.stdout.Write(c.Encode(call, reply)) // a client that has gone needs no answer
	return 0
}

func (a *app) hookPayload() ([]byte, error) {
	if a.caller != nil {
		return a.caller.input, nil
	} else if isTerminal(a.stdin) {
		return nil, errors.New("a client sends this command an event as JSON on standard input")
	}
	payload, err := io.ReadAll(io.LimitReader(a.stdin, socket.MostInput+1))
	if len(payload) > socket.MostInput {
		return nil, errors.New("the hook's payload is over 64 MiB; do the work in smaller steps")
	}
	return payload, err
}

// hookProject keeps to the project in which the agent started; the policy follows it into worktrees.
// Started outside any, it takes that of a file to be written.
func (a *app) hookProject(e *hook.Event) (*project.Project, error) {
	if !filepath.IsAbs(e.Dir) {
		e.Dir, _ = os.Getwd()
	}
	if a.caller != nil || a.root != "" {
		return a.findProject()
	}
	home, err := project.Home()
	if root := hook.RootOf(home, *e); root != "" && err == nil && disk.Exists(root) {
		return project.At(root)
	}
	starts := []string{e.Dir}
	if dir := os.Getenv("CLAUDE_PROJECT_DIR"); dir != "" && (e.Client == "claude-code" || e.Client == "gemini") { // both set it
		starts = []string{dir, e.Dir}
	}
	for _, dir := range starts {
		if p, err := project.Find(dir); !errors.Is(err, project.ErrNotFound) {
			return p, err
		}
	}
	e.Visiting = true
	for _, w := range e.Effects(os.Getenv("HOME")).Writes {
		dir := disk.Resolve(w.Path)
		for !disk.Exists(dir) {
			dir = filepath.Dir(dir)
		}
		if p, err := project.Find(dir); e.Kind == hook.BeforeTool && !errors.Is(err, project.ErrNotFound) {
			return p, err
		}
	}
	if root := hook.Visited(home, *e); root != "" && (e.Kind == hook.Stop || e.Kind == hook.End) {
		return project.At(root)
	}
	return nil, project.ErrNotFound
}

func (a *app) applyPolicy(c *client.Client, p *project.Project, e hook.Event, budget time.Duration) (hook.Reply, error) {
	a.client = c.Name
	l, ctx := a.ledgerOf(p), context.Background()
	if e.Kind != hook.BeforeTool || !p.Known() {
		if err := a.checkLedger(p, l); err != nil {
			return hook.Reply{}, err
		}
	}
	switch e.Kind {
	case hook.Settings:
		e.HooksGone = c.HooksGone(client.Place{Project: p, Getenv: os.Getenv})
	case hook.Stop:
		var stop context.CancelFunc
		ctx, stop = a.interruptible()
		defer stop()
	}
	quiet := *a
	quiet.stderr = io.Discard // a client may take what is said there for the answer
	policy := hook.Policy{Options: quiet.harnessOptions(p, l), Budget: budget}
	policy.OptionsAt = func(other *project.Project) harness.Options {
		return quiet.harnessOptions(other, a.ledgerOf(other))
	}
	if a.caller != nil {
		policy.Agent = a.caller.agent
	}
	if !a.isDriven() {
		policy.Usage = func(session string) cost.Models { return c.Usage(os.Getenv, session) }
	}
	return policy.Answer(ctx, e)
}

func (a *app) gitHookCommand() *cobra.Command {
	var budget uint16
	cmd := &cobra.Command{
		Use:       "hook pre-commit | pre-push",
		Short:     "Run what is stale, and exit 2 if a verifier's check is red; git calls this",
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		ValidArgs: []string{"pre-commit", "pre-push"},
		RunE: func(_ *cobra.Command, args []string) error {
			h, err := a.openHarness()
			if errors.Is(err, project.ErrNotFound) {
				return nil // as on a branch from before the contract
			} else if err != nil {
				return err
			}
			ctx, stop := a.interruptible()
			defer stop()
			ctx, cancel := context.WithTimeout(ctx, time.Duration(budget)*time.Second)
			defer cancel()
			s, err := h.Refresh(ctx)
			if err != nil {
				return err
			}
			// What waits for a person or a document keeps no work from being saved.
			red := !s.Gate.Passed && slices.ContainsFunc(s.Gate.Checks, func(c gate.Outcome) bool {
				return !c.Passed && (c.Mode != "" || contract.ChecksVerifier(c.Kind))
			})
			if !s.Green {
				a.printGate(&s.Gate, red)
			}
			if red || a.caller != nil {
				return redUnless(!red)
			} else if left := (client.Git{}).LeftOut(h.Project.Root, args[0]); left != "" {
				a.notef("proctor: the evidence is for the working tree, and %s differs from what git is taking.", left)
			}
			return nil
		},
	}
	registerBudget(cmd, &budget)
	return cmd
}
