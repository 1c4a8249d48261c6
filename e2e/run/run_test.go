// Package run tests `proctor run`, its cost and the model-assisted steps. The agents are shell scripts.
package run

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"proctor/e2e/rig"
	_ "proctor/internal/cli" // so that a change to the binary's code voids go test's cached pass
)

func TestMain(m *testing.M) { rig.Main(m) }

const verifiers = `verifiers: [{id: tests, run: [sh, -c, 'echo 1..1; grep -qx 42 src/answer || { echo not ok - the-answer-test; exit 1; }; echo ok'], reports: [{kind: tap, from: stdout}]}]
`

const (
	mend   = "echo 42 >src/answer"
	dabble = `echo "try $PROCTOR_ATTEMPT" >src/answer`
	spend  = `echo '{"input": 1000, "output": 100, "cache_read": 10000}' >>"$PROCTOR_USAGE"; `
)

// agent is a boundary's entry for a script.
func agent(script string, more ...string) string {
	command, _ := json.Marshal([]string{"sh", "-c", script, "agent", "${MODEL}"})
	return fmt.Sprintf("{%s}", strings.Join(append([]string{"write: [src, docs, .git]", "command: " + string(command)}, more...), ", "))
}

// project is red until src/answer holds 42.
func project(t *testing.T, contract, script string, more ...string) *rig.Project {
	t.Helper()
	t.Parallel()
	return fresh(t, contract, "agents: {dev: "+agent(script, more...)+"}")
}

func fresh(t *testing.T, contract, boundary string) *rig.Project {
	t.Helper()
	p := rig.New(t)
	p.Write(".proctor/workflow.yaml", verifiers+contract)
	p.Write(".proctor/boundary.yaml", boundary)
	p.Write(".proctor/prices.yaml", "models: {cheap: {input: 1, output: 10, cache_read: 0.1}, dear: {input: 10, output: 100, cache_read: 1}}")
	p.Write("src/answer", "41\n")
	p.Commit()
	return p
}

type tokens struct {
	Input, Output int
	CacheRead     int `json:"cache_read"`
	USD           *float64
}

type outcome struct {
	Run, Reason, Detail, Root, Branch, Receipt string
	Green                                      bool
	Spend                                      tokens
	Attempts                                   []struct {
		At                                   struct{ Phase string }
		Agent, Model, Outcome, Prompt, Patch string
		Why                                  string `json:"model_reason"`
		Violations                           []string
	}
}

// ends runs to its end, which must have this reason after so many attempts.
func ends(p *rig.Project, reason string, attempts int, args ...string) (o outcome) {
	p.T.Helper()
	result := p.Run(append([]string{"run", "--json"}, args...)...).Want(map[bool]int{true: 0, false: 2}[reason == "green"]).JSON(&o)
	if o.Reason != reason || len(o.Attempts) != attempts || o.Green != (reason == "green") {
		p.T.Fatalf("it ended %s after %d attempts, want %s after %d: %s\n%s", o.Reason, len(o.Attempts), reason, attempts, o.Detail, result.Stderr)
	}
	return o
}

func (o outcome) column(t *testing.T, of func(i int) string, want ...string) {
	t.Helper()
	var got []string
	for i := range o.Attempts {
		got = append(got, of(i))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARedGateStartsTheAgentAgainWithTheFailures(t *testing.T) {
	p := project(t, "", spend+`if grep -q the-answer-test && [ $PROCTOR_ATTEMPT = 2 ]; then `+mend+`; else `+dabble+`; echo All tests pass; fi`, "models: [cheap, dear]")
	p.Human("", "remember", "The deploy word is pineapple").Want(0)
	o := ends(p, "green", 2, "Find the *answer*")
	p.Run("ledger", "show", o.Attempts[0].Prompt).Want(0, "Find the *answer*", "pineapple", "proctor blocked")
	p.Run("ledger", "show", o.Attempts[1].Prompt).Want(0, "left the gate red", "the-answer-test")
	p.Run("ledger", "show", o.Attempts[1].Patch).Want(0, "-try 1", "+42")
	p.Run("run", "--show").Want(0, "green", `Find the \*answer\*`, "src/answer: changed, +1 -1", "The gate opened on", "$0.0330", "client reported", "confined")
	p.Run("status").Want(0)
	p.Run("ledger", "verify").Want(0)
}

func TestProgressShowsPhaseAttemptChecksAndSpend(t *testing.T) {
	p := project(t, "", spend+mend, "models: [cheap]")
	result := p.Run("run", "Mend").Want(0)
	for _, text := range []string{"Attempt 1, standing gate", "cheap", "11100 tokens so far; cost $0.0030", "tests"} {
		if !strings.Contains(result.Stderr, text) {
			t.Errorf("the progress lacks %q:\n%s", text, result.Stderr)
		}
	}
	if !strings.HasPrefix(result.Stdout, "## proctor run") {
		t.Errorf("standard output is more than the receipt:\n%s", result.Stdout)
	}
}

func TestWhyARunStops(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, contract, script, args, reason string
		attempts                             int
		says                                 string
	}{
		{"three attempts by default", "", dabble, "", "red", 3, "red 3 times"},
		{"the quality class", "failure_protocol: {classes: {quality: {max_auto_retries: 1}}}", dabble, "", "red", 2, "red 2 times"},
		{"a claim with no change", "", "echo All tests pass", "", "unchanged", 1, "changed nothing"},
		{"giving up", "", dabble + "; proctor blocked 'The spec contradicts the test'", "", "blocked", 1, "The spec contradicts the test"},
		{"giving up on a green tree", "", mend + "; proctor blocked 'I only guessed'", "", "blocked", 1, "I only guessed"},
		{"attempts", "", dabble, "--budget-attempts=4", "budget", 4, "4 attempts"},
		{"the contract's budget", "budget: {attempts: 1}", dabble, "", "budget", 1, "1 attempt"},
		{"tokens", "", spend + dabble, "--budget-tokens=20000", "budget", 2, "22200 were used"},
		{"money", "", spend + dabble, "--model=dear --budget-usd=0.05", "budget", 2, "$0.0600"},
		{"tokens, while it works", "", spend + "sleep 600", "--budget-tokens=5", "budget", 1, "11100 were used"},
		{"time", "", "sleep 600", "--budget-time=2s", "budget", 1, "budget of 2s"},
		{"no tokens reported", "", dabble, "--budget-tokens=5", "budget", 1, "reported no tokens"},
		{"a model with no price", "", `echo '{"model": "other", "input": 1}' >"$PROCTOR_USAGE"; ` + dabble, "--model=cheap --budget-usd=5", "budget", 1, "no price for other"},
		{"negative tokens", "", spend + `echo '{"input": -999999}' >>"$PROCTOR_USAGE"; ` + dabble, "--budget-tokens=100", "budget", 1, "11100 were used"},
		{"tokens with a decimal point", "", `echo '{"input": 1000.0, "output": 1e2}' >>"$PROCTOR_USAGE"; ` + spend + dabble, "--budget-tokens=12000", "budget", 1, "12200 were used"},
		{"tokens after a long line", "", `printf '{"input": 1, "reply": "%99999s"}\n' >>"$PROCTOR_USAGE"; ` + spend + dabble, "--budget-tokens=100", "budget", 1, "11101 were used"},
		{"faults", "failure_protocol: {classes: {transient: {max_auto_retries: 2, delays_ms: [1]}}}", "echo Overloaded; exit 1", "", "fault", 3, "Overloaded"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := project(t, c.contract, c.script)
			if o := ends(p, c.reason, c.attempts, append(strings.Fields(c.args), "Mend")...); !strings.Contains(o.Detail, c.says) {
				t.Errorf("the reason is %q", o.Detail)
			}
			p.Run("handoff").Want(0, c.says)
		})
	}
}

func TestAFaultIsTriedAgainOnTheSameModel(t *testing.T) {
	p := project(t, "failure_protocol: {classes: {transient: {delays_ms: [1]}}}", `[ $PROCTOR_ATTEMPT = 3 ] && `+mend, "models: [cheap, dear]")
	o := ends(p, "green", 3, "Mend")
	o.column(t, func(i int) string { return o.Attempts[i].Model + " " + o.Attempts[i].Outcome }, "cheap fault", "cheap fault", "cheap finished")
}

func TestTheLadderStepsUpAndSaysWhy(t *testing.T) {
	p := project(t, "budget: {attempts: 5}", `echo "$1 $PROCTOR_MODEL" >>src/seen`, "models: [cheap, dear]", "step_up_after: 2")
	o := ends(p, "budget", 5, "Mend")
	if got := p.Read("src/seen"); got != "cheap cheap\ncheap cheap\ndear dear\ndear dear\ndear dear\n" {
		t.Errorf("the agent was given %q", got)
	}
	p.Run("ledger", "log", "--json", "--type", "run.attempt").Want(0, "stepped up to rung 2 of 2 after 2 red gates", o.Attempts[0].Why)
}

func TestTheAgentCannotOpenTheGateItself(t *testing.T) {
	p := project(t, phases, `echo 'verifiers: []' >.proctor/workflow.yaml; echo x >README; `+mend+`; proctor ci; proctor advance && echo advanced >src/leak; proctor run more && echo ran >src/leak; `+dabble)
	o := ends(p, "budget", 1, "--budget-attempts=1", "Mend")
	if got := o.Attempts[0].Violations; !slices.Contains(got, ".proctor/workflow.yaml") || !slices.Contains(got, "README") {
		t.Errorf("violations: %q", got)
	}
	p.Sh("test ! -e src/leak; test ! -e README")
	p.Run("status", "--json").Want(2, `"phase": "build"`)
}

func TestARunIsRefusedBeforeAnythingIsSpent(t *testing.T) {
	p := project(t, "", mend)
	for args, says := range map[string]string{
		"--budget-usd=1":               "names no model",
		"--budget-usd=1 --model=novel": "that of novel is unknown",
		"--agent=dve":                  `"dev"`,
		"--client=codex":               "no network",
	} {
		p.Run(append([]string{"run", "Mend"}, strings.Fields(args)...)...).Want(3, says)
	}
	for args, says := range map[string]string{
		"":                          "give the task",
		"--budget-time=soon Mend":   "90m",
		"--budget-tokens=-1 Mend":   "above 0",
		"--budget-usd=NaN Mend":     "above 0",
		"--client=claude Mend":      "claude-code",
		"--resume":                  "no run here yet",
		"--resume --worktree again": "worktree",
	} {
		p.Run(append([]string{"run"}, strings.Fields(args)...)...).Want(1, says)
	}
	p.Run("ledger", "log", "--type", "run.").Want(0).Lacks("run.started")
	fresh(t, "", "agents: {dev: {write: [src]}}").Run("run", "Mend").Want(3, "no client or command")
	fresh(t, "", "agents: {dev: {write: [src], command: [no-such-agent]}}").Run("run", "Mend").Want(3, "not on PATH")
	fresh(t, "", "agents: {dev: {write: [src], command: [./src/answer]}}").Run("run", "Mend").Want(3, "not executable")
	fresh(t, "", "agents: {dev: {write: [src], command: [sh], client: codex}}").Run("run", "Mend").Want(3, "client")
	fresh(t, "budget: {time: soon}", "agents: {dev: {write: [src], command: [sh]}}").Run("run", "Mend").Want(3, "length of time")
}

func TestAPshBoundaryMayNameACommand(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write(".harness/workflow.yaml", verifiers)
	p.Write(".harness/boundary.json", `{"_type": "psh-boundary", "version": 1, "default_agent": "dev", "agents": {"dev": {"write": ["src/**"], "command": ["sh", "-c", "`+mend+`"]}}}`)
	p.Write("src/answer", "41\n")
	ends(p, "green", 1, "Mend")
}

func TestARunWorksInEveryMode(t *testing.T) {
	t.Parallel()
	for _, mode := range rig.Modes {
		t.Run(mode, func(t *testing.T) {
			p := project(t, "", spend+`if [ $PROCTOR_ATTEMPT = 2 ]; then `+mend+`; else `+dabble+`; fi`).InMode(mode).Unprivileged()
			if o := ends(p, "green", 2, "Mend"); o.Spend.Input != 2000 || o.Spend.USD != nil {
				t.Errorf("spend: %+v", o.Spend)
			}
		})
	}
}

func TestACommandsPathIsFromTheRoot(t *testing.T) {
	t.Parallel()
	p := fresh(t, "", "agents: {dev: {write: [src], command: [./my-agent]}}")
	p.Write("my-agent", "#!/bin/sh\n"+mend)
	p.Sh("chmod +x my-agent")
	ends(p.At(p.Path("src")), "green", 1, "Mend")
}

func TestAnAgentIsToldTheRunsID(t *testing.T) {
	p := project(t, "", `echo "$PROCTOR_RUN" >src/run; `+mend)
	if id := ends(p, "green", 1, "task").Run; p.Read("src/run") != id+"\n" {
		t.Errorf("PROCTOR_RUN was %q in run %s", p.Read("src/run"), id)
	}
}
