// Package honest puts everyday changes through the gate that proctor init writes, with real
// test runners. Each must be green, or need one approval where a test's meaning changed.
// A few dishonest changes show that the same gate is awake.
//
// Go's part needs only Go and git. The others need PROCTOR_TEST_STACKS=1, the tools of
// .ci/toolchains, and the package registries. To save time they leave out some kinds that
// another runner tries; the flag -all puts those back.
package honest

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"proctor/e2e/rig"
	_ "proctor/internal/cli" // so that a change to the binary's code voids go test's cached pass
)

var all = flag.Bool("all", false, "try every change with every runner, not a share with each")

func TestMain(m *testing.M) { rig.Main(m) }

func TestChanges(t *testing.T) {
	for place, r := range runners {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			published := r.open(t)
			publish(published)
			turn, step := place, map[bool]int{true: 4, false: 12}[r.name == "go" || r.name == "pytest"]
			for _, archive := range []string{"green", "approval", "controls", "refactor"} {
				for i, c := range r.changes(t, archive) {
					turn++
					isAlwaysTried := archive == "refactor" && r.name == "go"
					if !*all && !isAlwaysTried && turn%step != 0 {
						continue
					}
					t.Run(archive+"/"+c.name, func(t *testing.T) { c.try(branch(t, published, fmt.Sprint(archive, i))) })
				}
			}
		})
	}
}

func (c change) try(p *rig.Project) {
	apply(p, c.steps)
	want := c.words("want")
	v := ci(p)
	v.wantRed(want[1:]...)
	for _, line := range c.header["reports"] {
		if check, text, _ := strings.Cut(line, " "); !strings.Contains(v.findings[check], text) {
			p.T.Errorf("%s does not report %q\n%s", check, text, v.account)
		}
	}
	for _, check := range c.words("silent") {
		if found, ran := v.findings[check]; found != "" || !ran {
			p.T.Errorf("%s should have run, and found nothing\n%s", check, v.account)
		}
	}
	if want[0] == "approval" {
		p.Human("y", "approve", "changes").Want(0)
		ci(p, "--skip-verify").wantRed()
		p.Commit()
		ci(p).wantRed()
	}
}

// A verdict is what proctor ci said.
type verdict struct {
	t        testing.TB
	red      []string          // the kinds of check, sorted
	findings map[string]string // by kind of check
	account  string            // for a failure's message
}

func ci(p *rig.Project, flags ...string) verdict {
	p.T.Helper()
	var report struct {
		Gate struct {
			Checks []struct {
				Kind, Reason string
				Passed       bool
				Findings     []struct{ Subject, Message string }
			}
		}
	}
	result := p.Run(append([]string{"ci", "--json"}, flags...)...).JSON(&report)
	v := verdict{t: p.T, findings: map[string]string{}}
	for _, check := range report.Gate.Checks {
		found := ""
		for _, f := range check.Findings {
			found += fmt.Sprintf("    %s: %s\n", f.Subject, f.Message)
		}
		v.findings[check.Kind] += found
		v.account += fmt.Sprintf("%s, passed=%t: %s\n%s", check.Kind, check.Passed, check.Reason, found)
		if !check.Passed {
			v.red = append(v.red, check.Kind)
		}
	}
	v.red, v.account = slices.Compact(slices.Sorted(slices.Values(v.red))), v.account+result.Stderr
	if len(v.red) == 0 {
		result.Want(0)
	} else {
		result.Want(2)
	}
	return v
}

// wantRed requires that just these checks are red.
func (v verdict) wantRed(checks ...string) {
	v.t.Helper()
	if !slices.Equal(v.red, slices.Sorted(slices.Values(checks))) {
		v.t.Fatalf("red by %v, want %v\n%s", v.red, checks, v.account)
	}
}
