//go:build linux

package confinement

import (
	"strings"
	"testing"
)

// otherBranch differs from main in allowed files on both sides of a protected one, and in what is a file or a folder.
const otherBranch = `git add -A; git commit -qm contract; git switch -qc other
	echo other >.a; echo '# other' >>.proctor/boundary.yaml; echo other >README.md; git rm -qr docs; echo other >docs
	git rm -q Makefile; mkdir Makefile; ln -s ../README.md Makefile/link; chmod +x package.json; git add -A; git commit -qm other
	git switch -q main; echo own >src/own; git add -A; git commit -qm own`

func TestGitFinishesOrChangesNothing(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put(boundaryFile, writesAll+"\n")
		w.sh(otherBranch + "; echo mine >.proctor/notes; echo mine >draft")
		const everything = "git status --porcelain --branch; git for-each-ref; git reflog; git stash list; ls -A .git; git fsck --no-dangling"
		before := w.state() + w.sh(everything)
		for _, command := range []string{"switch other", "reset --hard other", "rebase other", "merge --no-edit other", "cherry-pick other",
			"stash -u", "clean -fd", "rm -r .", "checkout other -- .", "mv .proctor docs/old"} {
			r := w.exec(7, "if git "+command+"; then exit 9; fi")
			equal(t, "the exit code after git "+command, r.ChildExit, 0)
			equal(t, "the state after git "+command, w.state()+w.sh(everything), before)
			equal(t, "the note", r.Violations[0].Note, "git was stopped, and has changed nothing")
			equal(t, "the files that differ", paths(r.Kept)+paths(r.Conflicts), "")
		}
	}, brokered...)
}

func TestStashingAnUncommittedContractChangesNothing(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put(boundaryFile, writesAll)
		w.sh("echo mine >Makefile; echo mine >.draft")
		before := w.state()
		w.exec(7, "git stash -u || true")
		equal(t, "the state", w.state(), before)
	}, brokered...)
}

func TestGitDoesNotStopHalfwayBesideAProjectInASubfolder(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put(boundaryFile, writesAll)
		w.sh(`mv .proctor src; git add -A; git commit -qm contract; git switch -qc other
			echo other >src/main.go; echo other >Makefile; git commit -qam other; git switch -q main; touch -d yesterday docs/guide`)
		app := &world{w.At("src"), t, w.mode}
		if w.mode == "degraded" {
			w.put("Makefile", "mine")
			equal(t, "what is kept", paths(app.exec(0, "git reset -q --hard other").Kept), "../Makefile")
			return
		}
		app.exec(0, "git reset -q --hard")
		before := w.state()
		app.Run("exec", "git", "switch", "other").Want(128, "Makefile", "git was stopped")
		equal(t, "the state", w.state(), before)
	}, "full", "landlock", "degraded")
}

func TestASubmoduleCanBeUpdated(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.put(boundaryFile, writesAll)
		w.sh(`git clone -q . ../library; git -c protocol.file.allow=always submodule -q add ../library library
			git commit -qm library; cd library; echo later >Makefile; git commit -qam later`)
		w.exec(0, "git submodule -q update; git -C library branch -qD main")
		w.holds("library/Makefile", original)
	}, "full", "degraded")
}

func TestWhereWritesAreRevertedASwitchStaysWhole(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put(boundaryFile, `agents: {a: {write: ["**"], deny: [docs, src/own]}}`+"\n")
		w.sh(otherBranch)
		r := w.exec(7, "git switch -q other")
		equal(t, "git status", w.sh("git status --porcelain --branch"), "## other\n")
		equal(t, "violations", paths(r.Violations), ".proctor/boundary.yaml docs docs/guide src/own")

		w.sh("git switch -q main")
		w.exec(7, "echo planted >docs/guide; git commit -qam planted")
		w.holds("docs/guide", original)
	}, reverting...)
}

func TestGitMayRewriteAProtectedFileAsItIs(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put(boundaryFile, `agents: {a: {write: [src, .git]}}`)
		w.sh("ln -s Makefile link; git add -A; git commit -qm second; echo third >src/main.go; git commit -qam third")
		w.sh("touch -hd yesterday link Makefile .proctor/boundary.yaml")
		w.exec(0, "git reset -q --hard HEAD~")
		equal(t, "the state", w.sh("git status --porcelain; git log -1 --format=%s"), "second\n")
	})
}

func TestBranchesCanBeTrackedRenamedAndDeleted(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put(boundaryFile, writesAll)
		w.sh("git branch -q --track packed; git tag -am one v1; git pack-refs --all")
		w.exec(0, "git branch -qD packed; git tag -d v1; git branch -q --track a; git branch -m a b; git branch c; git branch -qd c")
		equal(t, "the refs", w.sh("git for-each-ref --format='%(refname:short) %(upstream:short)'"), "b main\nmain \n")
		w.exec(7, "git config branch.b.mergeOptions -Xours || true")
	})
}

func TestAFetchWorksAndDoesNotMoveTheBaseline(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.put(boundaryFile, writesAll)
		w.put(contractFile, "verifiers: [{id: a, run: [\"true\"]}]\nintegrity: {guarded_files: block, guard: [Makefile]}\n")
		w.sh(`git add -A; git commit -qm contract; git clone -q . ../remote; git remote add origin ../remote; git fetch -q
			cd ../remote; git branch topic; echo theirs >Makefile; git commit -qam theirs`)
		w.exec(0, "git pull -q --ff-only origin main; git fetch -q; git switch -q topic; git switch -q main")
		w.holds("Makefile", "theirs\n")
		w.Run("ci").Want(2, "Makefile", "git fetch")
		w.sh("git fetch -q")
		w.Run("ci").Want(0)

		const forge = `echo planted >Makefile; git commit -qam planted; git fetch -q . +HEAD:refs/remotes/origin/main`
		w.exec(2, forge+`; "$PROCTOR" ci`)
		w.exec(0, "true")
		w.Run("ci").Want(2, "Makefile")
		w.sh("git fetch -q origin topic")
		w.Run("ci").Want(2, "Makefile")
	})
}

func TestNoOtherWayMovesTheBaseline(t *testing.T) {
	t.Parallel()
	w := newWorld(t, setting{})
	const contract = "verifiers: [{id: a, run: [\"true\"]}]\nintegrity: {guarded_files: block, guard: [main.go]}\n"
	w.put(boundaryFile, writesAll)
	w.put("src/"+contractFile, contract)
	w.sh("git add -A; git commit -qm contract; git clone -q --bare . ../remote; git remote add origin ../remote; git fetch -q")
	other := w.At("src")
	other.Run("ci").Want(0)

	w.exec(0, "git switch -qc topic; echo planted >src/main.go; git commit -qam planted; git fetch -q . HEAD:refs/remotes/origin/main")
	other.Run("ci").Want(2, "main.go")

	w.sh("git push -q origin topic; git fetch -q")
	w.exec(0, "git remote set-head origin topic")
	w.sh("git fetch -q")
	other.Run("ci").Want(2, "main.go")
}

func TestAForgedUpstreamVouchesForNoContract(t *testing.T) {
	t.Parallel()
	w := newWorld(t, setting{})
	w.put(boundaryFile, writesAll)
	w.sh("git add -A; git commit -qm contract; git update-ref refs/remotes/origin/main HEAD")
	w.exec(0, `id=$(echo 'agents: {a: {write: ["**"], network: true}}' | git hash-object -w --stdin)
		git update-index --cacheinfo 100644,$id,.proctor/boundary.yaml; git commit -qm planted; git fetch -q . HEAD:refs/remotes/origin/main`)
	w.sh("git checkout -q .proctor")
	w.Run("exec", "true").Want(3, "approve contract")
	equal(t, "the forged ref", strings.TrimSpace(w.sh("git log -1 --format=%s origin/main")), "planted")
}
