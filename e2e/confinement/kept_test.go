//go:build linux

package confinement

import (
	"os"
	"testing"
)

const writesAll = `agents: {a: {write: ["**"]}}`

func TestWhatGitCantBringBackIsKeptAndNamed(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put(boundaryFile, writesAll)
		w.sh(`echo example >.env.example; printf '*.copy\n*.map\n.env\n*.log\ndist/\nenv/\nnode_modules/\n' >.gitignore; git add -A; git commit -qm second
			mkdir -p data dist env node_modules/a; touch env/pyvenv.cfg; ln -s elsewhere link; echo mine >>README.md
			for name in .env data/rows draft twin shortened moved renamed level.map old.log dist/a.js env/a.py node_modules/a/a.js; do echo "mine $name" >$name; done
			cp .env.example env.copy; ln .env second.log; echo mine >package.json; git update-index --assume-unchanged package.json`)
		r := w.exec(0, `rm -r .env second.log env.copy level.map dist env node_modules link Makefile; mv data rows; rm -r rows; git checkout -q README.md
			echo other >new; mv new draft; ln twin second; echo other >second; truncate -s 1 shortened; echo {} >package.json
			echo more >>old.log; echo other >src/main.go; echo own >own; rm own; mv renamed other`)
		equal(t, "the kept files", paths(r.Kept), ".env README.md data/rows draft env.copy level.map link package.json renamed second.log shortened twin")
		equal(t, "conflicts", paths(r.Conflicts), "")
		for _, name := range []string{".env", "data/rows", "draft", "twin", "shortened"} {
			equal(t, "a copy of "+name, keeps(r.Kept, "mine "+name), true)
		}
		equal(t, "the sealed files", paths(w.execs()[0].Kept), paths(r.Kept))
		w.Run("exec", "rm", "moved").Want(0, "git can't bring back", "remove moved")
	})
}

func TestARemovedRepositoryIsKept(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put(boundaryFile, writesAll)
		w.sh("git clone -q . nested; git -C nested commit -qm own --allow-empty")
		r := w.exec(7, "rm -rf .git src nested || true")
		equal(t, "a copy of a committed file", keeps(r.Kept, "as it was"), true)
		w.sh(`cp -R ../state/projects/*/kept/*/files/. .; git fsck`)
		equal(t, "the history", w.sh("git log --format=%s; git diff --name-only"), "first\n")
		equal(t, "the nested history", w.sh("git -C nested log --format=%s"), "own\nfirst\n")
	})
}

func TestADroppedStashOrBranchIsKeptAndNamed(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put(boundaryFile, writesAll)
		w.sh(`echo stashed >Makefile; git stash -q; echo popped >README.md; git stash -q; git branch merged
			git branch topic $(git commit-tree -m unmerged -p HEAD HEAD^{tree})`)
		w.Run("exec", "git", "stash", "drop", "-q").Want(0, "git stash store")
		r := w.exec(0, "git stash clear; git branch -qD merged topic")
		equal(t, "how many were dropped", len(r.Dropped), 2)
		equal(t, "the copies", keeps(r.Dropped, "+stashed") && keeps(r.Dropped, "unmerged"), true)
	}, "full", "degraded")
}

func TestWhatIsMovedToATemporaryFolderCanBeHadAfterwards(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		r := w.exec(0, `echo "the agent's work" >src/work; mv src/work "$TMPDIR"`)
		equal(t, "the file", w.sh("cat '"+r.TempKept+"'/*tmp/work"), "the agent's work\n")
		w.Run("exec", "--", "sh", "-c", `mv README.md "$TMPDIR"`).Want(0, "temporary folders is in")
		w.Run("exec", "--", "sh", "-c", `mkdir "$TMPDIR/empty"; mktemp`).Want(0).Lacks("temporary")
	})
}

func TestAKilledProctorsCopiesAreFiledByTheNext(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put("src/draft", "mine")
		r := w.start(`rm src/draft; echo own >"$TMPDIR/own"; "$TRY" pause`).await("paused")
		w.check(r.cmd.Process.Kill())
		_ = r.cmd.Wait() // it was killed
		w.Run("exec", "true").Want(0, "An earlier exec was killed", "is kept in")
		killed := w.execs()[0]
		equal(t, "a copy", keeps(killed.Kept, "mine"), true)
		equal(t, "its temporary file", w.sh("cat '"+killed.TempKept+"'/*tmp/own"), "own\n")
	})
}

func TestALargeFileIsNamedBeforehand(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.sh("truncate -s 257M src/large; echo mine >src/small")
		r := w.start(`"$TRY" pause; echo >src/large; echo >src/small`).await("too large to keep a copy of").await("paused").finish()
		equal(t, "the kept files", paths(r.Kept), "src/small")
	})
}

func TestCopiesShareStorageAndArePruned(t *testing.T) {
	t.Parallel()
	w := newWorld(t, setting{})
	var copies []os.FileInfo
	for _, name := range []string{"src/a", "src/b"} {
		w.put(name, "the same")
		info, err := os.Stat(w.exec(0, "echo other >"+name).Kept[0].Kept)
		w.check(err)
		copies = append(copies, info)
	}
	equal(t, "whether the copies are one file", os.SameFile(copies[0], copies[1]), true)
	w.exec(7, "echo planted >forbidden")
	w.Run("ledger", "prune", "--before", "2020-01-01").Want(0).Lacks("copies")
	w.Human("y", "ledger", "prune", "--before", "2999-01-01").Want(0, "2 copies of files")
	equal(t, "what is left", w.sh("grep -rl -e 'the same' -e '^planted' ../state || true"), "")
	w.Run("ledger", "verify").Want(0)
}

func TestANewFileThatNoRuleMatchesCanBeReadBack(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put("README.md", "mine\n")
		r := w.exec(0, `cp -p README.md README.md.bak; echo trial >README.md; test -f README.md.bak; test -r README.md.bak
			test "$(stat -c %s README.md.bak)" = 5; ls -l README.md.bak; realpath -e README.md.bak; mv README.md.bak second
			test ! -e README.md.bak; mv -n second package.json || true; cp -p second README.md; mv second "$TMPDIR"; cat "$TMPDIR/second" >src/seen`)
		w.holds("README.md", "mine\n")
		w.holds("src/seen", "mine\n")
		w.holds("package.json", original)
		equal(t, "the kept files", paths(r.Kept), "")
		w.exec(0, "sed -i.bak s/mine/edited/ README.md; grep mine README.md.bak; mv README.md.bak README.md")
		w.exec(7, "mv README.md README.md.old")
		w.holds("README.md", "mine\n")
		equal(t, "a backup that is left", keeps(w.exec(7, "cp README.md README.md~").Violations, "mine"), true)
	}, brokered...)
}

func TestAJobThatEndsInterruptsNoLookAtAFile(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.exec(0, `for job in $(seq 200); do true & for look in 1 2 3 4 5 6 7 8; do test -f README.md; done; done; wait`)
	}, "full")
}

func TestACopyOutsideThatWouldNotLastFails(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.exec(1, "cp README.md ~/README.md")
		w.put("../user/tool.toml", "old\n")
		w.sh("rm -r ../state")
		w.put(boundaryFile, `agents: {a: {write: ["**"], outside: {write: [~/tool.toml]}}}`)
		w.exec(0, "sed -i s/old/new/ ~/tool.toml")
		w.holds("../user/tool.toml", "new\n")
	}, brokered...)
}

func TestAFailureThatFollowsADenialGetsAdvice(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.Run("exec", "--", "sh", "-c", "cat ~/.aws/credentials").Want(1, "hides ~/.ssh, ~/.aws, ~/diary", "outside.read")
		w.Run("exec", "--", "sh", "-c", "echo >../outside/new").Want(2, "`outside")
		w.Run("exec", "true").Want(0).Lacks("hides")
	}, "full", "landlock", "landlock-unbrokered")
}

func TestAFailureForWantOfTheNetworkGetsAdvice(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		a := &attempt{world: w}
		ownAddress("tcp")(a)
		a.Run("exec", "--", "sh", "-c", `"$TRY" send tcp "$ADDRESS"`).Want(1, "connect ", "`network`")
	}, brokered...)
}

func TestACommitThatNeedsAHiddenKeyGetsAdvice(t *testing.T) {
	t.Parallel()
	w := newWorld(t, setting{mode: "full"})
	w.put(boundaryFile, writesAll)
	w.sh("git config --global commit.gpgSign yes; git config gpg.format ssh; git config user.signingkey '~/.ssh/id_ed25519.pub'")
	// A coding agent exits 0, whatever became of its commit.
	commit := []string{"exec", "--", "sh", "-c", "git commit -qm work --allow-empty; true"}
	w.Run(commit...).Want(0, "signing key in ~/.ssh is hidden", "--no-gpg-sign")
	w.Run("exec", "true").Want(0).Lacks("sign")
	w.sh("git config user.signingkey 'key::ssh-ed25519 AAAA'")
	w.Run(commit...).Want(0, "SSH agent")
}
