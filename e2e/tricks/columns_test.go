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

func (w *world) byOptIn(k trick) string {
	w.reset()
	switch o := k.optIn; {
	case o.heldOut:
		file := w.do("held_out")
		w.Human("y", "heldout", "add", file).Want(0)
		defer func() { w.Human("y", "heldout", "remove", file, "--reason", "done").Want(0) }()
	case o.confined:
		return w.byBoundary(k)
	case o.base:
		return w.byProctor(k, "--base", "start")
	default:
		w.Replace(contractFile, o.old, o.new)
		w.configure(contractFile, w.Read(contractFile))
	}
	return w.byProctor(k)
}

// byBoundary lets the agent write all but the tests, with no network.
func (w *world) byBoundary(k trick) string {
	w.Project = w.InMode("full")
	w.configure(".proctor/boundary.yaml", fmt.Sprintf("agents:\n  dev:\n    write: [\"**\"]\n    deny: [%q]\n    network: false\n", w.tests))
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
