//go:build linux

package confinement

import (
	"strings"
	"testing"
)

// reverting are the modes in which a forbidden write is undone at the end.
var reverting = []string{"landlock-unbrokered", "degraded"}

func TestRevertingLeavesGitAsItFindsIt(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.sh("git branch old; git pack-refs --all")
		r := w.start(`echo planted >Makefile; "$TRY" pause`).await("paused")
		w.sh(`echo mine >docs/guide; git commit -qm mine docs; git branch -qD old; git tag v1; git config user.name me
			git worktree add -q ../linked; git gc -q`)
		const state = "git fsck --no-dangling; git for-each-ref; git config -l; git worktree list"
		before := w.sh(state)
		report := r.finish()
		equal(t, "the exit code", report.ExitCode, 7)
		equal(t, "git's state", w.sh(state), before)
		equal(t, "git status", w.sh("git status --porcelain"), "?? .proctor/\n")
		for _, name := range []string{".git/config", ".git/packed-refs", "docs/guide"} {
			equal(t, "whether "+name+" is named", strings.Contains(paths(report.Violations), name), true)
		}
		equal(t, "the files that git can't bring back", paths(report.Kept), "")
	}, reverting...)
}

func TestWithATerminalRevertingAsksFirst(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		v := w.openWindow()
		v.press("$EXEC sh -c 'echo first >Makefile'\n", "With no answer")
		v.press("\n", "not reverted, as you chose")
		w.holds("Makefile", "first\n")
		equal(t, "a copy of the original", keeps(w.execs()[0].Violations, "as it was"), true)

		v.press("$EXEC sh -ic 'echo second >Makefile'; echo code $?\n", "With no answer")
		v.press("y\n", "code 7")
		w.holds("Makefile", "first\n")
	}, reverting...)
}

func TestNothingIsRevertedWithoutACopy(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put("Makefile", "mine\n")
		r := w.start(`echo planted >Makefile; "$TRY" pause`).await("paused")
		w.sh("cd ../state/projects/*/execs/*; touch kept") // in the place of the folder for copies
		equal(t, "the exit code", r.finish().ExitCode, 1)
		w.holds("Makefile", "planted\n")
		equal(t, "the originals", w.sh("cd ../state/projects/*/execs/*/originals; grep -r ''"), "Makefile:mine\n")
	}, reverting...)
}

func TestRevertingRefillsReadOnlyFoldersAndOnesNamedTarget(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		for _, name := range []string{"docs/removed/a", "docs/emptied/a", "docs/target/a"} {
			w.put(name, original)
		}
		w.sh("chmod 555 docs/removed docs/emptied")
		w.exec(7, "cd docs; chmod u+w removed emptied; rm -r removed target; mv emptied/a emptied/b; chmod 555 emptied")
		equal(t, "the modes", w.sh("stat -c %a docs/removed docs/emptied; chmod -R u+w docs"), "555\n555\n")
		for _, name := range []string{"docs/removed/a", "docs/emptied/a", "docs/target/a"} {
			w.holds(name, original)
		}
		w.lacks("docs/emptied/b")
	}, "degraded")
}
