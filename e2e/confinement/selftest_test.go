//go:build linux

package confinement

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

type selfTested struct {
	Trust    string
	Gaps     []string `json:"sandbox_gaps"`
	SelfTest struct {
		Tried  int
		Failed []string
	} `json:"self_test"`
}

func (w *world) keptResult() string {
	return filepath.Join(w.Home, "cache", "self-test-"+rig.Recorded(w.mode))
}

func TestASandboxEarnsItsLevelOnce(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		const fewest = 8 // on the oldest kernel, with no broker
		var r selfTested
		w.Run(execArgs("true")...).Want(0).Lacks("self-test").JSON(&r)
		if r.Trust != "confined" || r.SelfTest.Tried < fewest || len(r.SelfTest.Failed) > 0 {
			t.Fatalf("%+v", r)
		}
		sealed := string(w.sealed("command.exec")[0].Body)
		equal(t, "it is sealed", strings.Contains(sealed, `"self_test":{"tried":`), true)
		ranAgain := func(change func()) bool {
			change()
			before, err := os.Stat(w.keptResult())
			w.check(err)
			w.exec(0, "true")
			after, err := os.Stat(w.keptResult())
			w.check(err)
			return !os.SameFile(before, after)
		}
		equal(t, "a later start ran it again", ranAgain(func() {}), false)
		equal(t, "an edit ran it again", ranAgain(func() { w.Replace(w.keptResult(), `"tried":`, `"tried":1`) }), true)
	}, confining...)
}

func TestABrokenSandboxIsOnlyWatched(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ mode, features, way string }{
		{"landlock", "namespaces,real-landlock", "read-hidden"},
		{"landlock-unbrokered", "namespaces,listener,real-landlock", "write-outside"},
		{"full", "real-read-only", "writable-mount"},
	} {
		t.Run(c.features, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, setting{mode: c.mode})
			w.verifies("true")
			w.exec(0, "true") // what the sound sandbox earned must not count for the broken one
			earned := w.Read(w.keptResult())
			broken := w.Without(c.features)
			for range 2 {
				var r selfTested
				broken.Run(execArgs(`"$PROCTOR" verify`)...).Want(0, "failed its self-test", c.way).JSON(&r)
				named := slices.Contains(r.Gaps, "failed:"+c.way) && slices.Contains(r.SelfTest.Failed, c.way)
				if r.Trust != "watched" || !named {
					t.Fatalf("%+v", r)
				}
				w.Write(w.keptResult(), earned)
			}
			equal(t, "the level of a call from inside", w.sealed("verifier.run")[0].Trust, "watched")
			broken.Run("status").Want(0, "got out in the self-test, by "+c.way)
			broken.Run("doctor").Want(1, "failed its self-test", c.way)
			w.put(contractFile, "require_sandbox: landlock\n"+w.Read(contractFile))
			w.Human("y", "approve", "contract").Want(0)
			broken.Run("verify").Want(3, "requires sandbox mode landlock", c.way)
		})
	}
}

func TestAnUpgradeRunsTheSelfTestAgain(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.exec(0, "true")
		before := w.Read(w.keptResult())
		w.sh(`cp "$PROCTOR" ../newer; ../newer exec -- true`)
		equal(t, "the old result stands", w.Read(w.keptResult()) == before, false)
	}, "full")
}
