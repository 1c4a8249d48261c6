package cli

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"proctor/internal/harness"
	"proctor/internal/harness/boundary"
	"proctor/internal/harness/gate"
	"proctor/internal/harness/sandbox"
	"proctor/internal/harness/sandbox/aside"
	"proctor/internal/harness/session"
	"proctor/internal/ledger"
	"proctor/internal/project/disk"
)

func (a *app) execCommand() *cobra.Command {
	var (
		agent   string
		seconds uint32
	)
	cmd := &cobra.Command{
		Use:   "exec [--agent ID] -- COMMAND [ARG...]",
		Short: "Run an agent inside its write boundary",
		Long: "Run a command inside an agent's write boundary, and seal how it went.\n" +
			"Exits 7 if it tried a forbidden write, and otherwise with the command's own code.\n" +
			"With --json, the command's output goes to standard error.",
		RunE: func(_ *cobra.Command, command []string) error {
			if len(command) == 0 || command[0] == "" {
				return errors.New("give the command after --, as in `proctor exec -- claude`")
			}
			stdout := os.Stdout
			if a.json {
				stdout = os.Stderr
			}
			starter := sandbox.Ready(true, a.stdin, stdout, os.Stderr)
			defer starter.Close()
			h, err := a.openForAgent()
			if err != nil {
				return err
			}
			if agent, err = h.ChooseAgent(agent); err != nil {
				return err
			}
			o := harness.ExecOptions{Agent: agent, Command: command, Dir: h.Project.Root, Timeout: time.Duration(seconds) * time.Second,
				Starter: starter, Serve: serveAgent(h.Project.Root, agent, false), MayRevert: a.mayRevert}
			if dir, err := os.Getwd(); err == nil && disk.Within(disk.Resolve(dir), h.Project.Root) {
				o.Dir = disk.Resolve(dir)
			}
			r, err := h.Exec(o)
			if r == nil {
				return err
			}
			block, blockErr := harness.BlockedSince(h.Options, r.StartedAt)
			return a.finishExec(r, h.Advice(r), block, cmp.Or(err, blockErr))
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&agent, "agent", "", "the agent's `id` in the boundary file")
	cmd.Flags().Uint32Var(&seconds, "timeout", 0, "kill it after this many `seconds`")
	return cmd
}

// openForAgent returns the project with its approved boundary, and its contract if it has one.
func (a *app) openForAgent() (*harness.Harness, error) {
	p, l, err := a.open()
	if err != nil {
		return nil, err
	}
	h, err := harness.LoadForAgent(a.harnessOptions(p, l))
	if err != nil {
		return nil, err
	}
	return h, h.RequireApproved()
}

func (a *app) finishExec(r *session.Record, advice []string, block *gate.Block, err error) error {
	code := r.ChildExit
	if len(r.Violations) > 0 {
		code = exitViolation
	}
	if err == nil {
		err = exitWith(code)
	} else if !is[*ledger.CompromisedError](err) && code == exitViolation {
		a.notef("proctor: %v", err)
		err = exitWith(code)
	}
	a.show(struct {
		*session.Record
		Block    *gate.Block `json:"blocked,omitempty"`
		Advice   []string    `json:"advice,omitempty"`
		ExitCode int         `json:"exit_code"`
	}{r, block, advice, exitCode(err)}, func() {
		a.printExec(r)
		for _, line := range advice {
			a.notef("proctor: %s", oneLine(line))
		}
		if block != nil {
			a.notef("proctor: the agent gave up: %s", oneLine(block.Reason))
		}
	})
	return err
}

func (a *app) printExec(r *session.Record) {
	if r.Sandbox == string(sandbox.Degraded) {
		a.notef("proctor: the sandbox is degraded, so the command was not confined; see `proctor doctor`")
	}
	if r.TimedOut {
		a.notef("proctor: the command ran out of time, and was killed with its children")
	}
	if len(r.Violations) > 0 {
		a.printEvents("agent "+r.Agent+" tried writes that its boundary forbids:", r.Violations)
		if slices.ContainsFunc(r.Violations, func(e aside.Event) bool { return e.Rule == boundary.NoMatch }) {
			a.notef("A person can allow a path that no rule matches with `proctor boundary add`.")
		}
		if slices.ContainsFunc(r.Violations, func(e aside.Event) bool { return e.Rule == boundary.DenyAlways }) {
			a.notef("No boundary lifts deny-always. Change a client's settings, and git's hooks and configuration, outside `proctor exec`.")
		}
	}
	a.printEvents("another version of each of these files is kept:", r.Conflicts)
	a.printKept(r)
	if r.ChildExit != 0 {
		const heading = "the sandbox refused these, which may be why the command failed; see `write`, `outside` and `network` in the boundary:"
		isNamedAlready := func(e aside.Event) bool { return e.Rule == sandbox.HostRule }
		a.printEvents(heading, slices.DeleteFunc(slices.Clone(r.Refused), isNamedAlready))
	}
}

func (a *app) printKept(r *session.Record) {
	var events []aside.Event
	var gitFolders []string
	for _, f := range r.Kept {
		if folder := f.GitFolder(); folder == "" {
			events = append(events, aside.Event{Act: f.Act, Path: f.Path})
		} else if !slices.Contains(gitFolders, folder) {
			gitFolders = append(gitFolders, folder)
		}
	}
	a.printEvents("git can't bring back what these held, so it is kept in "+r.KeptIn, events)
	for _, folder := range gitFolders {
		a.notef("proctor: the command destroyed history in %s; to mend it, copy that folder back from %s", oneLine(folder), r.KeptIn)
	}
	for _, c := range r.Dropped {
		a.notef("proctor: %s", oneLine(c.Describe()))
	}
	if r.TempKept != "" {
		a.notef("proctor: what the command left in its temporary folders is in %s", r.TempKept)
	}
}

func (a *app) printEvents(heading string, events []aside.Event) {
	const most = 20
	if len(events) > 0 {
		a.notef("proctor: %s", heading)
	}
	for _, e := range events[:min(len(events), most)] {
		line := strings.TrimSpace(e.Act + " " + e.Path)
		if e.Rule != "" {
			line += " (" + e.Rule + ")"
		}
		if e.Note != "" {
			line += ": " + e.Note
		}
		if a.notef("  %s", oneLine(line)); e.Kept != "" {
			a.notef("    kept at %s", e.Kept)
		}
	}
	if len(events) > most {
		a.notef("  and %d more", len(events)-most)
	}
}
