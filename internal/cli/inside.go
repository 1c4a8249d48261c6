package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"proctor/internal/harness/socket"
	"proctor/internal/project/disk"
)

// forAgents are the commands that the supervisor runs for a confined agent, with
// the flags that it may give. No other runs there, so a new one is refused until it is weighed.
var forAgents = map[string][]string{
	"verify": {"all"}, "status": {}, "advance": {"reason"}, "ci": {"gate-only", "skip-verify"}, "adapter ci": {"gate-only", "skip-verify"},
	"remember": {"title", "tags", "kind", "file"}, "handoff": {"n", "budget"}, "memory list": {"n", "pinned"}, "memory search": {"n", "pinned"},
	"memory get": {}, "memory forget": {}, "memory consolidate": {"dry-run"}, "memory reindex": {},
	"adapter claude-code hook": {"budget"}, "adapter codex hook": {"budget"}, "adapter gemini hook": {"budget"}, "adapter opencode hook": {"budget"}, "adapter git hook": {"budget"},
	"blocked": {}, "heldout list": {}, "cost": {"by", "since", "until", "format"}, "doctor": {}, "report": {"no-transcripts", "format", "target", "battery"}, "boundary list": {"agent"}, "boundary check": {"agent"},
	"ledger verify": {}, "ledger log": {"n", "type"}, "ledger show": {"logs"}, "ledger key": {"pem"}, "audit verify": {}, "audit log": {"n", "type"},
}

// needNoHome are the commands that work inside a sandbox as they do outside.
var needNoHome = []string{"", "help", "version", "schema", "extract", "completion", "init", "demo", "audit grade", "audit measure", "internal", "mcp", "__complete", "__completeNoDesc"}

// A caller is a confined agent for whom the supervisor runs a command.
type caller struct {
	input  []byte
	agent  string
	dir    string
	root   string
	driven bool // by `proctor run`, which alone moves the phase
}

func (a *app) isDriven() bool { return a.caller != nil && a.caller.driven }

func commandName(cmd *cobra.Command) string {
	return strings.TrimSpace(strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()))
}

// isInside reports whether this is a confined agent's own proctor, at work on its supervisor's project.
func (a *app) isInside() bool {
	if a.caller != nil || os.Getenv(socket.PathVariable) == "" {
		return false
	}
	p, err := a.findProject()
	return err != nil || p.Root == cmp.Or(os.Getenv("PROCTOR_ROOT"), p.Root)
}

// route runs before every command. Inside a sandbox, it hands the command to the supervisor.
func (a *app) route(cmd *cobra.Command, args []string) error {
	name := commandName(cmd)
	first, _, _ := strings.Cut(name, " ")
	switch {
	case a.caller != nil:
		return a.admit(cmd)
	case !a.isInside() || cmd.HasSubCommands() || slices.Contains(needNoHome, name) || slices.Contains(needNoHome, first):
		return nil
	case cmd.Name() == "hook" && cmd.Parent().Name() != "git":
		return nil // it forwards its own input
	}
	if bundle := cmd.Flag("bundle"); bundle != nil && bundle.Changed {
		return nil // it needs no home
	}
	if name == "report" && cmd.Flag("out").Changed {
		return a.forwardReport(cmd)
	}
	return a.forward(append(append(wordsOf(cmd), "--"), args...), a.stdout)
}

// wordsOf spells a command and its flags again, without those that are for this side alone.
func wordsOf(cmd *cobra.Command, except ...string) []string {
	words := strings.Fields(commandName(cmd))
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if list, repeated := f.Value.(pflag.SliceValue); repeated {
			for _, value := range list.GetSlice() {
				words = append(words, "--"+f.Name+"="+value)
			}
		} else if f.Name != "root" && !slices.Contains(except, f.Name) {
			words = append(words, "--"+f.Name+"="+f.Value.String())
		}
	})
	return words
}

func (a *app) forward(args []string, stdout io.Writer) error {
	code, err := socket.Forward(cmp.Or(a.ctx, context.Background()), socket.Call{Args: args}, stdout, a.stderr)
	if err != nil {
		return err
	}
	return exitWith(code)
}

// forwardReport writes the file on this side, where the boundary holds.
func (a *app) forwardReport(cmd *cobra.Command) error {
	out := cmd.Flag("out").Value.String()
	format, err := reportFormat(cmd.Flag("format").Value.String(), out)
	if err != nil {
		return err
	}
	var text strings.Builder
	if err := a.forward(append(wordsOf(cmd, "out", "format", "json"), "--format="+format), &text); exitCode(err) != 0 {
		return err
	}
	if err := writeReport(out, os.O_TRUNC, text.String()); err != nil {
		return fmt.Errorf("cannot write the report: %w; choose an --out inside the boundary", err)
	}
	a.show(struct {
		Path string `json:"path"`
	}{out}, func() { a.printf("Wrote %s", out) })
	return exitWith(0)
}

// admit refuses all that an agent may not ask of its supervisor.
func (a *app) admit(cmd *cobra.Command) (err error) {
	name := commandName(cmd)
	flags, known := forAgents[name]
	if cmd.Flag("yes") != nil && (!known || cmd.Flags().Changed("force") || cmd.Flags().Changed("rotate")) {
		return errForPeople
	} else if !known {
		return fmt.Errorf("`proctor %s` does not run inside `proctor exec`; ask a person to run it outside", name)
	}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		// The supervisor reads no file of the agent's choice.
		namesFile := (f.Name == "target" || f.Name == "battery") && (strings.Contains(f.Value.String(), "/") || disk.Exists(a.startDir(f.Value.String())+"/"+f.Value.String()))
		if f.Name != "json" && !slices.Contains(flags, f.Name) || namesFile {
			err = fmt.Errorf("`proctor %s` does not take this --%s inside `proctor exec`; leave it out", name, f.Name)
		}
	})
	return err
}

// serveAgent runs an agent's commands as the command line would.
func serveAgent(root, agent string, driven bool) socket.Handler {
	return func(ctx context.Context, call socket.Call, stdout, stderr io.Writer) int {
		a := &app{stdout: stdout, stderr: stderr, ctx: ctx, caller: &caller{input: call.Input, agent: agent, dir: call.Dir, root: root, driven: driven}}
		return a.run(append([]string{}, call.Args...)) // never nil, for which cobra takes the process's own
	}
}
