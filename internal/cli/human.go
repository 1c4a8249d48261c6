package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"proctor/internal/harness"
	"proctor/internal/project/phrase"
)

// agentMarkers are variables that coding agents, and proctor's own verifiers,
// set for the commands that they run.
var agentMarkers = []string{"PROCTOR_AGENT", "PROCTOR_VERIFIER", "PSH_AGENT", "CLAUDECODE", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED",
	"CODEX_THREAD_ID", "GEMINI_CLI", "OPENCODE", "CURSOR_AGENT"}

var errForPeople = errors.New("only a person may do this, and an agent is calling; ask a person to run it in their own terminal")

func (a *app) isAgent() bool {
	return a.caller != nil || a.client != "" || markedAgent() != ""
}

// markedAgent names the agent that the environment shows, or is "".
func markedAgent() string {
	i := slices.IndexFunc(agentMarkers, func(marker string) bool { return os.Getenv(marker) != "" })
	if i < 0 {
		return ""
	}
	vendor, _, _ := strings.Cut(strings.ToLower(agentMarkers[i]), "_")
	if vendor == "proctor" || vendor == "psh" {
		return phrase.OneLine(os.Getenv(agentMarkers[i]), 40)
	}
	return strings.Replace(vendor, "claudecode", "claude-code", 1)
}

// humanFlags belong to an act that only a person may do.
type humanFlags struct {
	reason, as string
}

func (f *humanFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.reason, "reason", "", "why; it is sealed with the act")
	cmd.Flags().StringVar(&f.as, "as", "", "the `name` to record (default $USER)")
	cmd.Flags().Bool("yes", false, "accepted for psh's sake; the question is still asked")
	_ = cmd.Flags().MarkHidden("yes")
}

func (f *humanFlags) name() string { return cmp.Or(f.as, os.Getenv("USER"), "unknown") }

// requirePerson refuses unless a person is at the terminal. needsReason is for
// acts that set a result or a rule aside.
func (a *app) requirePerson(f *humanFlags, needsReason bool) (harness.Human, error) {
	if a.caller != nil {
		return harness.Human{}, errForPeople
	}
	for _, marker := range agentMarkers {
		if os.Getenv(marker) != "" {
			return harness.Human{}, fmt.Errorf("only a person may do this, and %s shows that an agent is calling; ask a person to run it in their own terminal", marker)
		}
	}
	reason := strings.TrimSpace(f.reason)
	switch {
	case !isTerminal(a.stdin):
		return harness.Human{}, errors.New("only a person may do this, and there is no terminal to ask on; ask a person to run it in their own terminal")
	case needsReason && reason == "":
		return harness.Human{}, errors.New("this sets a result or a rule aside; say why with --reason")
	}
	return harness.Human{Actor: "human:" + f.name(), Reason: reason, Confirm: a.confirm}, nil
}

// openForPerson is openHarness for a human act that needs no reason.
func (a *app) openForPerson(f *humanFlags) (*harness.Harness, harness.Human, error) {
	h, err := a.openHarness()
	if err != nil {
		return nil, harness.Human{}, err
	}
	person, err := a.requirePerson(f, false)
	return h, person, err
}

func (a *app) confirm(description string) error {
	if !a.agrees(description) {
		return errors.New("not confirmed; nothing was changed")
	}
	return nil
}

func (a *app) agrees(description string) bool {
	a.notef("%s", description)
	answer := strings.ToLower(a.ask("Go ahead? [y/N]"))
	return answer == "y" || answer == "yes"
}

// ask reads one line, and no more, from the terminal.
func (a *app) ask(question string) string {
	fmt.Fprint(a.stderr, question, " ")
	return a.readLine()
}

func (a *app) readLine() string {
	var line []byte
	for b := []byte{0}; ; line = append(line, b[0]) {
		if _, err := a.stdin.Read(b); err != nil || b[0] == '\n' {
			return strings.TrimSpace(string(line))
		}
	}
}
