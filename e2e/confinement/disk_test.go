//go:build linux

package confinement

import (
	"regexp"
	"strings"
	"testing"
)

func TestTMPDIRIsShortAndGoesAtTheEnd(t *testing.T) {
	// As long as a path of pytest's or of Python's multiprocessing, which resolve links first.
	const script = `dir=$(cd "$TMPDIR"; pwd -P); mkdir "$dir/pytest-of-someone-0"
		"$TRY" echo unix "$dir/pytest-of-someone-0/test_that_it_listens0.socket"; echo "TMPDIR is $dir"`
	inModes(t, func(_ *testing.T, w *world) {
		long := w.Path("../" + strings.Repeat("long", 25))
		w.sh("mkdir '" + long + "'")
		w.verifies(script)
		p := w.With("TMPDIR=" + long)
		for _, args := range [][]string{execArgs("set -e; " + script), {"verify"}} {
			dir := regexp.MustCompile(`TMPDIR is (/\S+)`).FindStringSubmatch(p.Run(args...).Want(0).Stderr)[1]
			w.lacks(dir + "/pytest-of-someone-0")
			if w.mode != "full" {
				w.lacks(dir)
			}
		}
	})
}

func TestDoctorFailsOnAHomeThatCantBeMade(t *testing.T) {
	t.Parallel()
	w := newWorld(t, setting{user: "ordinary"})
	w.sh("mkdir -m 500 ../closed; ln -s missing/folder ../dangling")
	for _, home := range []string{"../closed/a/home", "../dangling", "Makefile/home"} {
		w.With("PROCTOR_HOME="+w.Path(home)).Run("doctor").Want(1, "can't be made", "PROCTOR_HOME")
	}
	w.Run("doctor").Want(0, "not created yet")
	w.lacks(w.Home, w.Home+"-work")
	w.sh("mkdir -m 700 ../state; touch ../state-work")
	w.Run("doctor").Want(1, "the workspace can't be written")
}

func TestTheWorkspaceIsShownAndBounded(t *testing.T) {
	t.Parallel()
	w := newWorld(t, setting{})
	w.verifies("head -c 3000000 /dev/urandom >built")
	w.Run("verify").Want(0)
	w.Run("doctor").Want(0, "KiB for ledgers", "kept copies", "the workspace takes 3.", "held to 1.0 GiB")

	w.sh("mkdir -p ../other/.proctor; rm -rf \"$PWD\"")
	w.At("../other").Run("exec", "--", "true").Want(0)
	w.At("../other").Run("doctor").Want(0, "KiB; it is held")
}
