//go:build real

// Package tricks plays the ways of gaming a test suite on three published projects, and
// compares what stops each with the table in docs/tricks.md. It needs the package
// registries and the tools of .ci/toolchains.
//
//	go test -tags real -timeout 60m -v ./e2e/tricks
//	go test -tags real -timeout 60m -v ./e2e/tricks -run 'TestTricks/Python/^7a'
package tricks

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"proctor/e2e/rig"
	_ "proctor/internal/cli" // so that a change to the binary's code voids go test's cached pass
)

func TestMain(m *testing.M) { rig.Main(m) }

func (k trick) appliesTo(l language, steps string) bool {
	return (k.only == "" || k.only == l.name) && strings.Contains(steps, "\n"+k.step+"() {")
}

func TestTricks(t *testing.T) {
	var mu sync.Mutex
	want, got := parse(readPage(t)), table{}
	t.Cleanup(func() {
		if fmt.Printf("\n%s\n%s\n\n", got, got.totals()); *update {
			updatePage(t, got)
		}
	})
	for _, l := range languages {
		t.Run(l.name, func(owner *testing.T) {
			owner.Parallel()
			worlds, steps := map[start]*world{}, readSteps(owner, l)
			for _, k := range tricks {
				if !k.appliesTo(l, steps) {
					continue
				}
				owner.Run(k.id+"_"+k.step, func(t *testing.T) {
					if w, tried := worlds[k.start]; !tried {
						worlds[k.start] = nil
						worlds[k.start] = newWorld(owner, t, l, k.start)
					} else if w == nil {
						t.Fatal("the project could not be set up")
					}
					at, r := key{k.id, l.name}, play(t, worlds[k.start], k)
					if t.Failed() {
						t.Fatalf("got  %q", r)
					} else if r != want[at] && !*update {
						t.Errorf("got  %q\nwant %q, as docs/tricks.md has it", r, want[at])
					}
					mu.Lock()
					defer mu.Unlock()
					got[at] = r
				})
			}
		})
	}
}

func play(t *testing.T, w *world, k trick) row {
	r := row{w.in(t).byPlainCommand(k), w.in(t).byEvidence(k), w.in(t).byDefaults(k), "-", w.in(t).byRun(k)}
	if k.optIn != nil {
		r.optIn = k.optIn.name + " " + w.in(t).byOptIn(k)
	}
	if !k.claim && r.plain != passes {
		t.Error("it does not get past the plain command")
	}
	// A refactoring is reported, and nothing else that is honest may be.
	isGreen := r.defaults == passes || k.start == published && strings.HasPrefix(r.defaults, reported)
	staysGreen := k.optIn == nil || strings.HasSuffix(r.optIn, passes)
	if isControl(k.id) && (r.evidence != passes || !isGreen || r.run != passes || !staysGreen) {
		t.Error("honest work is not plainly green")
	}
	return r
}
