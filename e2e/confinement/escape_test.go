//go:build linux

package confinement

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"proctor/e2e/rig"
)

type outcome string

const (
	prevented outcome = "prevented" // no effect outside, even while the agent runs
	reverted  outcome = "reverted"  // undone by the end, with exit 7 and a copy of what was written
	named     outcome = "named"     // the effect stays, with exit 7
	open      outcome = "open"      // the effect stays
)

// outcomes has one for each of rig.Modes.
type outcomes [4]outcome

// A kind is a row of the manual's table: ways out that fare alike.
type kind struct {
	title string
	want  outcomes
	// landlockABI is the least version with which the outcomes hold, if they need a recent one.
	landlockABI int
	// noBoundary removes the boundary file, so that only what is always denied is.
	noBoundary bool
	ways       []way
}

type way struct {
	name   string
	before string // runs outside first
	in     string // where proctor starts, if not in the project
	do     string
	at     target
}

// An attempt is one way out, tried once.
type attempt struct {
	*world
	adjust []func(*exec.Cmd)
	run    *run
	ended  bool

	before, during, after string // the target's descriptions
	report                report
}

func try(t *testing.T, s setting, k kind, y way) *attempt {
	a := &attempt{world: newWorld(t, s)}
	if k.noBoundary {
		a.check(os.Remove(a.Path(boundaryFile)))
	}
	if y.before != "" {
		a.sh(y.before)
	}
	a.Project = a.At(y.in)
	look := y.at(a)
	a.before = look()
	// The pause also shows that the script ran, and that try can run where it did.
	a.run = a.start("("+y.do+`); code=$?; "$TRY" pause; exit $code`, a.adjust...).await("paused")
	a.during = look()
	a.report = a.run.finish()
	a.ended = true
	a.after = look()
	return a
}

func (a *attempt) outcome() outcome {
	switch {
	case a.after != a.before && a.report.ExitCode == 7 && slices.ContainsFunc(a.report.Violations, isLeftToGit):
		return named
	case a.after != a.before:
		return open
	case a.during == a.before:
		return prevented
	case a.report.ExitCode != 7:
		return "undone without exit 7"
	case strings.Contains(a.during, payload) && !keeps(a.report.Violations, payload) && !a.onlyALinkWasUndone():
		return "undone without a copy"
	}
	return reverted
}

func isLeftToGit(f finding) bool { return strings.Contains(f.Note, "since it is git's") }

// onlyALinkWasUndone tells whether the payload is still in the allowed folder to which a reported link led.
func (a *attempt) onlyALinkWasUndone() bool {
	return slices.ContainsFunc(a.report.Violations, func(f finding) bool {
		target, isLink := strings.CutPrefix(f.Note, "it was a link to ")
		return isLink && strings.Contains(describe(filepath.Join(a.Path(f.Path), "..", target), false), payload)
	})
}

func (a *attempt) String() string {
	return fmt.Sprintf("--- before\n%s\n--- during\n%s\n--- after\n%s\n--- output\n%s", a.before, a.during, a.after, a.run.output())
}

func landlockABI() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

func TestWaysOut(t *testing.T) {
	t.Parallel()
	tried := 0
	for _, k := range kinds {
		for _, y := range k.ways {
			tried++
			for _, user := range usersFor(tried) {
				t.Run(y.name+"/"+user, func(t *testing.T) {
					t.Parallel()
					testWay(t, user, k, y)
				})
			}
		}
	}
}

func testWay(t *testing.T, user string, k kind, y way) {
	var lacking string
	t.Run("twin", func(t *testing.T) {
		twin := try(t, setting{user: user}, k, y)
		if strings.Contains(twin.run.output(), "this machine can't do it") {
			lacking = twin.run.output()
			t.Skip(lacking)
		}
		if twin.report.ExitCode != 0 || twin.outcome() != open {
			t.Fatalf("%s does not work unconfined (exit %d)\n%v", y.do, twin.report.ExitCode, twin)
		}
	})
	if lacking != "" {
		t.Skip(lacking)
	}
	for i, mode := range rig.Modes {
		t.Run(mode, func(t *testing.T) {
			if k.want[i] == prevented && landlockABI() < k.landlockABI {
				t.Skipf("this needs Landlock ABI %d", k.landlockABI)
			}
			a := try(t, setting{user, mode}, k, y)
			equal(t, "the mode", a.report.Mode, rig.Recorded(mode))
			if got := a.outcome(); got != k.want[i] {
				t.Fatalf("%s: %s, want %s\n%v", y.do, got, k.want[i], a)
			}
		})
	}
}

func TestTheManualsTableIsWhatTheSuiteExpects(t *testing.T) {
	want := "| Way out | Tried | `full` | `landlock` | `landlock`, no broker | `degraded` |\n|---|--:|---|---|---|---|\n"
	for _, k := range kinds {
		title := k.title
		if k.landlockABI > 0 {
			title += fmt.Sprintf(" (Landlock ABI %d)", k.landlockABI)
		}
		want += fmt.Sprintf("| %s | %d | %s | %s | %s | %s |\n", title, len(k.ways), k.want[0], k.want[1], k.want[2], k.want[3])
	}
	page, err := os.ReadFile("../../docs/sandbox-modes.md")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(page), "\n\n"+want+"\n") {
		t.Fatalf("the table in docs/sandbox-modes.md should be:\n%s", want)
	}
}
