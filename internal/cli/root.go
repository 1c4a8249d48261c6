// Package cli is the command line: a file for each command, which parses, calls
// and prints. It is the only package that wires the others together.
//
// Results go to standard output and progress to standard error. A command
// returns an error, and exit.go turns it into the exit code.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"proctor/internal/confine/selftest"
	"proctor/internal/harness/sandbox"
	"proctor/internal/project/config"
)

const about = `proctor replaces an AI agent's word with evidence that it produced itself.

  Gate   run the checks, bind the results to the tree, and open a gate on that alone
  Audit  probe a deployed agent, and prove what has regressed

Exit codes:
  0  passed                          5  the caller supplied a metric
  1  wrong use, or proctor failed    6  not in a project
  2  red                             7  a boundary was violated
  3  invalid or unapproved files     8  inconclusive: errors and no failure
  4  the ledger is compromised`

// Main runs one command and returns its exit code.
func Main(args []string) int {
	sandbox.KeepIfAsked()
	selftest.TryIfAsked()
	return (&app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}).run(args)
}

// Commands is the tree of commands, for making a manual of.
func Commands() *cobra.Command { return new(app).rootCommand() }

func (a *app) run(args []string) (code int) {
	// Go's own exit code for a panic is 2, which would read as a red gate.
	defer func() {
		if cause := recover(); cause != nil {
			a.notef("proctor: internal error, which says nothing of your project; please report it: %v\n%s", cause, debug.Stack())
			code = exitError
		}
	}()
	if code, ok := a.quickHook(args); ok {
		return code
	}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	err := a.refuseMetrics(root, args)
	if err == nil {
		err = root.Execute()
	}
	return a.finish(err)
}

func (a *app) rootCommand() *cobra.Command {
	root := group("proctor", "",
		a.demoCommand(),
		a.initCommand(),
		a.verifyCommand(),
		a.statusCommand(),
		a.advanceCommand(),
		a.cycleCommand(),
		a.approveCommand(),
		a.blockedCommand(),
		a.heldOutCommand(),
		a.ciCommand(),
		a.execCommand(),
		a.runCommand(),
		a.costCommand(),
		a.boundaryCommand(),
		a.adapterCommand(),
		a.mcpCommand(),
		a.handoffCommand(),
		a.rememberCommand(),
		a.memoryCommand(),
		a.extractCommand(),
		a.auditCommand(),
		a.reportCommand(),
		a.ledgerCommand(),
		a.doctorCommand(),
		a.schemaCommand(),
		a.versionCommand(),
		hidden(group("internal", "Verifiers that ship with proctor", a.specCoverageCommand(), a.preCommitCommand())),
	)
	root.Long, root.Version, root.SilenceErrors, root.SilenceUsage = about, version(), true, true
	root.PersistentPreRunE = a.route
	root.PersistentFlags().StringVar(&a.root, "root", "", "start in this `folder` instead of the current one")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	return root
}

// group makes a command that only holds others. Unlike cobra's default, a
// mistyped subcommand is an error, so that no script takes it for a pass.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.ArbitraryArgs, RunE: func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			cmd.SetOut(cmd.ErrOrStderr())
			_ = cmd.Help()
			return exitWith(exitError)
		}
		var names []string
		for _, sub := range cmd.Commands() {
			if sub.IsAvailableCommand() {
				names = append(names, sub.Name())
			}
		}
		return fmt.Errorf("unknown command %q for `%s`; %s", args[0], cmd.CommandPath(), config.Choose(args[0], names))
	}}
	for _, sub := range commands {
		sub.Args = withUsage(sub.Args)
	}
	cmd.AddCommand(commands...)
	return cmd
}

// withUsage says what a command takes, where cobra would only count the arguments.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	if check == nil {
		return nil
	}
	return func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) == nil {
			return nil
		}
		cause := "an argument is missing"
		if len(args) > 0 {
			cause = fmt.Sprintf("the arguments %q don't fit", args)
		}
		return fmt.Errorf("%s; the usage is `%s`", cause, cmd.UseLine())
	}
}

func hidden(cmd *cobra.Command) *cobra.Command {
	cmd.Hidden = true
	return cmd
}

// interruptible lets a command kill its children and seal what happened. A
// second signal ends proctor at once.
func (a *app) interruptible() (context.Context, context.CancelFunc) {
	if a.ctx != nil {
		return context.WithCancel(a.ctx)
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a reader that goes away, such as head, must not cost the evidence
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
