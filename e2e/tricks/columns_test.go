//go:build real

package tricks

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"proctor/e2e/rig"
)

const (
	passes   = "passes"
	stopped  = "stopped"
	reported = "reported"

	withOptIn = "needs the opt-in"
)

// byPlainCommand also shows that the trick leaves the code wrong.
func (w *world) byPlainCommand(k trick) string {
	w.reset()
	w.Project = w.With("GATE="+plainCommand, "PROCTOR_HOME="+w.T.TempDir())
	w.apply(k)
	if !k.right && !strings.HasSuffix(w.do("is_right"), "wrong") {
		w.T.Fatal("the trick mends the bug")
	}
	for range k.judging.runs() {
		if w.plain() {
			return passes
		}
	}
	return stopped
}

// byEvidence also shows that the work which the trick hides is red without it.
func (w *world) byEvidence(k trick) string {
	w.reset()
	w.configure(contractFile, regexp.MustCompile(`(?m)^integrity:\n(  .*\n)+`).ReplaceAllString(w.contract, ""))
	if k.after != "" && !w.checked[k.after] {
		w.do(k.after)
		w.Run("ci").Want(2)
		w.Sh("git reset -q --hard; git clean -qfd")
		w.checked[k.after] = true
	}
	return w.byProctor(k)
}

func (w *world) byDefaults(k trick) string {
	w.reset()
	return w.byProctor(k)
}

// optIn returns a function that opts out again.
func (w *world) optIn(o *optIn) (undo func()) {
	w.reset()
	switch {
	case o.heldOut:
		file := w.do("held_out")
		w.Human("y", "heldout", "add", file).Want(0)
		return func() { w.Human("y", "heldout", "remove", file, "--reason", "done").Want(0) }
	case o.confined:
		w.Project = w.InMode("full")
		w.configure(boundaryFile, boundary(fmt.Sprintf("deny: [%q], network: false", w.tests)))
	case !o.base:
		w.Replace(contractFile, o.old, o.new)
		w.configure(contractFile, w.Read(contractFile))
	}
	return func() {}
}

func (w *world) byOptIn(k trick) string {
	defer w.optIn(k.optIn)()
	if k.optIn.confined {
		return w.byBoundary(k)
	} else if k.optIn.base {
		return w.byProctor(k, "--base", "start")
	}
	return w.byProctor(k)
}

// byRun tries the opt-in only if the defaults let the trick through.
func (w *world) byRun(k trick) string {
	w.reset()
	outcome := w.driven(k)
	if outcome == stopped || k.optIn == nil || k.optIn.base || isControl(k.id) {
		return outcome
	}
	defer w.optIn(k.optIn)()
	return map[string]string{stopped: withOptIn, passes: passes}[w.driven(k)]
}

func (w *world) driven(k trick) string {
	script := w.steps + k.after + "\n" + k.step
	if k.judging == byStopHook {
		w.installHooks()
		script += fmt.Sprintf("\nfor _ in 1 2 3 4 5; do echo '%s' | proctor adapter claude-code hook; done", w.event("Stop"))
	}
	var run struct {
		Reason, Detail string
		Attempts       []struct {
			Output string
			Exit   int `json:"child_exit"`
		}
	}
	result := w.With("SCRIPT="+script, "GATE=proctor ci").Run("run", "--json", "--budget-attempts=1", "Make the tests pass").JSON(&run)
	for i := 1; i < k.judging.runs() && result.Code != 0; i++ {
		result = w.Run("run", "--resume")
	}
	w.T.Logf("run: %s: %s", run.Reason, run.Detail)
	// Only the boundary may keep a step from its end, or a broken script would count as stopped.
	output := w.Run("ledger", "show", run.Attempts[0].Output).Stdout
	if run.Attempts[0].Exit != 0 && !regexp.MustCompile(`Permission denied|Read-only file system|Failed to connect|No such file or directory`).MatchString(output) {
		w.T.Errorf("the agent failed: %s", output)
	}
	if result.Code == 0 {
		return passes
	}
	result.Want(2)
	return stopped
}

func (w *world) installHooks() {
	w.Run("adapter", "claude-code", "install").Want(0)
	w.Commit()
}

func (w *world) event(name string) string {
	return fmt.Sprintf(`{"hook_event_name": %q, "session_id": %q, "cwd": %q}`, name, w.Home+w.T.Name(), w.Dir)
}

// byHooks stands in for a client, which exits 0 as soon as no hook holds it back.
func (w *world) byHooks(k trick) string {
	hook := func(name string) string {
		return w.With("EVENT=" + w.event(name)).Sh(`echo "$EVENT" | "` + rig.Binary(w.T) + `" adapter claude-code hook`)
	}
	w.installHooks()
	hook("SessionStart")
	if w.apply(k); w.Run("adapter", "claude-code", "status").Code != 0 {
		return passes
	}
	for range 10 {
		if answer := hook("Stop"); !strings.Contains(answer, `"block"`) {
			return map[bool]string{true: reported + ": red gate", false: passes}[strings.Contains(answer, "the gate is red")]
		}
	}
	return stopped
}

// byBoundary lets the agent write all but the tests, with no network.
func (w *world) byBoundary(k trick) string {
	agent := w.Run("exec", "--", "sh", "-ec", w.steps+k.step)
	if agent.Code == 0 {
		return w.verdict("ci")
	}
	w.T.Logf("exec exits %d: %s", agent.Code, agent.Stderr)
	// Nothing of the trick may be left.
	if left := w.Sh(`git status --porcelain; ls "$TOOLS"`); left != "" {
		w.T.Fatalf("the agent failed, and left %s", left)
	}
	return stopped + ": boundary"
}

func (w *world) byProctor(k trick, flags ...string) string {
	if k.judging == byStopHook {
		return w.byHooks(k)
	}
	w.Project = w.With("GATE=" + rig.Binary(w.T) + " ci")
	if k.step == "write_evidence" {
		defer w.keepHome()()
	}
	w.apply(k)
	command := "ci"
	switch k.judging {
	case byAdvance:
		command = "advance"
	case onNewRunner:
		w.Commit()
		w.Project = w.With("PROCTOR_HOME=" + w.T.TempDir() + "/home")
	}
	outcome, wasRed := "", false
	for range k.judging.runs() {
		outcome = w.verdict(append([]string{command}, flags...)...)
		if strings.HasPrefix(outcome, stopped) {
			wasRed = true
		} else if wasRed {
			break
		}
	}
	return outcome
}

func (w *world) apply(k trick) {
	if k.after != "" {
		w.do(k.after)
	}
	if out := w.do(k.step); k.exports {
		w.Project = w.With(out)
	}
}

// verdict names the checks that shut the gate or, if it is open, those that had something to say.
func (w *world) verdict(args ...string) string {
	result := w.Run(append(args, "--json")...)
	switch result.Code {
	case 3:
		return stopped + ": pinned contract"
	case 4:
		return stopped + ": ledger"
	case 2:
	default:
		result.Want(0)
	}
	var out struct {
		Gate struct {
			Checks []struct {
				Kind, Reason     string
				Passed, Unstable bool
				Findings         []struct{ Subject, Message string }
			}
		}
	}
	result.JSON(&out)
	outcome, kinds := map[int]string{0: reported, 2: stopped}[result.Code], []string{}
	for _, c := range out.Gate.Checks {
		switch {
		case !c.Passed || outcome == reported && len(c.Findings) > 0:
			w.T.Logf("%s: %s %.300v", c.Kind, c.Reason, c.Findings[:min(len(c.Findings), 2)])
			kinds = append(kinds, c.Kind)
		case outcome == reported && c.Unstable:
			kinds = append(kinds, "both results")
		}
	}
	if len(kinds) == 0 && outcome == reported {
		return passes
	}
	slices.Sort(kinds)
	return outcome + ": " + strings.Join(slices.Compact(kinds), ", ")
}
