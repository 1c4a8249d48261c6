//go:build linux

package confinement

import "testing"

func TestRevertingAGarbageCollectionLosesNoHistory(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		for _, rules := range []string{`{write: ["**"]}`, `{write: ["**"], deny: [.git]}`} {
			w.sh("rm -rf .git ../state; git init -q -b main; git add README.md; git commit -qm first; git pack-refs --all")
			w.sh("git commit -qm second --allow-empty; git branch topic/new; git tag -am one v1; git update-ref refs/remotes/origin/main HEAD~")
			w.put(boundaryFile, "agents: {a: "+rules+"}")
			const history = "git fsck --no-dangling; git for-each-ref"
			before := w.sh(history)
			w.exec(7, `git gc -q; echo "$(git rev-parse HEAD) refs/remotes/planted/main" >>.git/packed-refs`)
			equal(t, "the refs under "+rules, w.sh(history), before)
		}
	}, "degraded")
}

func TestRevertingBringsBackNoRefThatWouldBreakTheRepository(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put(boundaryFile, `agents: {a: {write: ["**"]}}`)
		for act, want := range map[string]string{
			"git branch -D a/b":                                     "a/b\nmain\n",
			"git branch -D a/b; git gc -q":                          "a/b\nmain\n",
			"git branch -D a/b; git repack -adq --keep-unreachable": "a/b\nmain\n",
			"git branch -D a/b; git gc -q --prune=now":              "main\n",
			"git branch -m a/b a/b/c; git gc -q":                    "a/b/c\nmain\n",
			"git branch -m a/b x; git branch -m x a; git gc":        "a\nmain\n",
		} {
			w.sh("rm -rf .git ../state; git init -q -b main; git add README.md; git commit -qm first")
			w.sh("git branch a/b $(git commit-tree -m own -p HEAD HEAD^{tree}); git gc -q")
			w.exec(7, act)
			equal(t, "the branches after "+act, w.sh("git fsck --no-dangling; git for-each-ref --format='%(refname:short)'"), want)
		}
	}, "degraded")
}

func TestRevertingBringsBackNoRefWhoseParentIsGone(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put(boundaryFile, `agents: {a: {write: ["**"]}}`)
		w.sh(`git branch topic $(git commit-tree -m packed -p HEAD HEAD^{tree}); git gc -q
			git branch -f topic $(git commit-tree -m loose -p topic HEAD^{tree}); git pack-refs --all`)
		w.exec(7, "git branch -D topic; git repack -adq")
		equal(t, "the branch", w.sh("git log --all >/dev/null; git branch --list topic"), "")
	}, "degraded")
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
