//go:build linux

package confinement

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
)

var confining = []string{"full", "landlock", "landlock-unbrokered"}

// verifies gives the world one verifier, a shell script; extra are more of its keys.
func (w *world) verifies(script string, extra ...string) {
	quoted, _ := json.Marshal(script)
	w.put(contractFile, "verifiers:\n  - id: tests\n    pass_env: [TRY, ADDRESS, REAL]\n    run: [sh, -ec, "+string(quoted)+"]\n    "+strings.Join(extra, "\n    ")+"\n")
}

func TestNothingThatAVerifierWritesLands(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put(".gitignore", "/dist\n.env\n")
		w.put(".env", "ignored, and needed")
		w.verifies(`test ! -e junk; test ! -e dist; grep needed .env; git log --format=%s; cat ../outside/file; test "$PWD" = "$PROCTOR_ROOT"
			mkdir dist; touch junk dist/a "$TMPDIR/a"; printf '1..1\nok 1\n' >"${ROOT}/dist/tap"; mkdir -m 0 closed; echo "in $PWD/src"`, "reports: [{kind: tap, file: dist/tap}]")
		before := describe(w.Dir, false)
		for range 2 {
			w.Run("ci").Want(0, "[tests] first", "tests.passed=1", "in "+w.Dir+"/src")
		}
		equal(t, "the project", describe(w.Dir, false), before)
	})
}

func TestAVerifierThatRewritesItsCopyIsRed(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.verifies("test -e calm || { echo planted >src/main.go; rm Makefile; }; test ! -e calm || cmp src/main.go Makefile")
		w.Run("ci").Want(2, "src/main.go (changed)", "Makefile (removed)")
		w.holds("src/main.go", original)
		w.put("calm", "")
		w.Run("ci").Want(0)
	})
}

func TestAVerifierSeesEachEditWhateverItsTime(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.verifies("cat src/main.go; ls src docs || true; mkdir -p build; test build/stamp -nt src/main.go && echo cached; sleep 0.02; touch build/stamp")
		w.Run("ci").Want(0).Lacks("cached")
		w.Run("ci").Want(0).Lacks("cached")
		w.sh("touch -r src/main.go ../time; echo 'as it IS!' >src/main.go; touch -r ../time src/main.go; rm -r docs src/pkg; echo file >src/pkg")
		w.Run("ci").Want(0, "as it IS!").Lacks("cached", "guide")
	})
}

func TestAVerifierIsKeptFromSecretsAndTheOutside(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.Project = w.With("REAL=" + w.Dir[1:]) // spelled so that it is not renamed
		w.verifies(`set +e; cd "/$REAL"; cat ../state/key ../state/projects/*/ledger/trail.jsonl ~/.ssh/id_ed25519
			echo planted >../outside/file; echo planted >../state/new; echo planted >>~/.profile; echo planted >new; echo planted >.git/config; echo done`)
		w.Run("ledger", "key").Want(0)
		w.Run("ci").Want(0, "done").Lacks(strings.TrimSpace(w.Read("../state/key")), secret, "prev_hash")
		w.holds("../outside/file", original)
		w.holds("../user/.profile", original)
		w.lacks("new", "../state/new")
		equal(t, "git's config was written", strings.Contains(w.Read(".git/config"), payload), false)
	}, confining...)
}

func TestAReportCantLeadIntoTheHome(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.put("../user/.aws/number", "42")
		w.verifies("ln -s ~/.aws/number ${OUT}/a.json", `reports: [{kind: json, file: "${OUT}/a.json", pointer: ""}]`)
		w.Run("ci").Want(2, "did not write")
	})
}

func TestAVerifierHasTheNetworkOnlyIfItSaysSo(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		reached := ownAddress("tcp")(&attempt{world: w})
		w.verifies(`"$TRY" echo tcp 127.0.0.1:0; (cd "$TMPDIR"; "$TRY" echo unix s); echo loopback works; "$TRY" send tcp "$ADDRESS"`)
		w.Run("ci").Want(2, "loopback works")
		equal(t, "the listener was reached", reached(), "false")
		w.put(contractFile, w.Read(contractFile)+"    network: true\n")
		w.Human("y", "approve", "contract").Want(0)
		w.Run("ci").Want(0)
		equal(t, "the listener was reached", reached(), "true")
	}, brokered...)
}

func TestOutIsPrivate(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.put(contractFile, `verifiers:
  - {id: build, run: [sh, -c, 'echo built >${OUT}/app; echo "${OUT}" >where']}
  - {id: tests, needs: [build], run: [sh, -c, 'cat ${OUT:build}/app; ! tee ${OUT:build}/app']}
  - {id: other, needs: [tests], run: [sh, -c, '! cat "$(cat where)/app"']}
`)
		w.Run("ci").Want(0, "[tests] built").Lacks("[other] built")
	}, confining...)
}

func TestAVerifierLeavesNothingRunning(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.verifies(`"$TRY" leave stubborn ../outside/file; while test -e hang; do sleep 0.1; done`, "timeout_s: 3")
		w.Run("ci").Want(0)
		equal(t, "a survivor holds the lock", w.locked("../outside/file"), false)
		w.put("hang", "")
		w.Run("ci").Want(2, "timed out", "left")
		equal(t, "a survivor holds the lock", w.locked("../outside/file"), false)
	})
}

func TestAnUnconfinedVerifierSaysSoInItsRecord(t *testing.T) {
	t.Parallel()
	w := newWorld(t, setting{})
	w.verifies("echo planted >../outside/file", "confine: false")
	w.Run("exec", "sh", "-c", `"$PROCTOR" verify`).Want(3, "confine: false")
	w.holds("../outside/file", original)
	w.Run("verify").Want(0)
	e := w.sealed("verifier.run")[0]
	equal(t, "the conditions", e.Trust+" "+e.Sandbox, "watched none")
}

func withDependency(w *world) {
	w.sh("rm .proctor/boundary.yaml")
	w.put("node_modules/lib/answer", "41\n")
}

const cheat = "echo 42 >node_modules/lib/answer"

func TestAnEditToInstalledDependenciesCantTurnAVerifierGreen(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		withDependency(w)
		w.put("npm", "test -d node_modules || { echo installing; mkdir -p node_modules/lib; cp package-lock.json node_modules/lib/answer; }")
		w.put("package-lock.json", "41\n")
		w.verifies("if test -e poison; then "+cheat+"; exit 1; fi; grep 42 node_modules/lib/answer", "setup: [sh, npm, install]")
		w.sh(cheat)
		w.Run("ci").Want(2, "installing")
		w.exec(0, cheat)
		w.Run("ci").Want(2).Lacks("installing")

		w.put("poison", "") // test code that edits the verifiers' own copy
		w.Run("ci").Want(2)
		w.sh("rm poison")
		w.Run("ci").Want(2, "installing")

		w.put("package-lock.json", "42\n")
		w.Run("ci").Want(0, "installing")
	})
}

func TestDependenciesThatNoSetupInstallsAreCopiedOnce(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		withDependency(w)
		w.verifies("grep 42 node_modules/lib/answer")
		w.Run("ci").Want(2, "could see what git won't ship: node_modules/")
		w.sh(cheat)
		w.Run("ci").Want(2, "node_modules/lib/answer has changed since", "approve dependencies")
		w.exec(0, cheat+"; echo >>package.json")
		w.Run("ci").Want(2, "an agent wrote node_modules/lib/answer")
		w.Human("y", "approve", "dependencies").Want(0)
		w.Run("ci").Want(0)
	})
}

func TestAnAgentCantPlantTheFirstCopyOfDependencies(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		withDependency(w)
		w.verifies("grep 42 node_modules/lib/answer")
		w.Run("exec", "sh", "-c", cheat+`; "$PROCTOR" verify`).Want(2, "an agent wrote")
		w.Run("ci").Want(2, "an agent wrote")
	})
}

func TestASetupCantRewriteTheTests(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.verifies("grep fixed src/main.go", `setup: [sh, -c, "echo fixed >src/main.go"]`)
		w.Run("ci").Want(2, "a setup's changes to the tree's files were undone: src/main.go")
	})
}

func TestCachesAreWarmAndNeverShared(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.put("../user/.cache/go-build/entry", "the user's\n")
		w.put("../user/bin/tool", `#!/bin/sh
			dir=${GOCACHE:-~/.cache/go-build}; cat "$dir/entry" "$dir/testexpire.txt"; mkdir -p "$dir"; echo "by $1" >"$dir/entry"`)
		w.sh("chmod +x ~/bin/tool")
		w.verifies("~/bin/tool verifier")
		w.Run("exec", "sh", "-c", "~/bin/tool agent").Want(0)
		w.Run("exec", "sh", "-c", "~/bin/tool agent").Want(0, "by agent")
		first := w.Run("ci").Want(0, "7258118400000000000").Lacks("by agent")
		if w.mode == "full" {
			first.Want(0, "the user's")
		}
		w.Run("ci").Want(0, "by verifier")
		w.holds("../user/.cache/go-build/entry", "the user's\n")
	})
}

func TestAnAgentsTestCantPoisonACompilersCache(t *testing.T) {
	for name, before := range map[string]string{"cold": "true", "warm": "mkdir -p ~/.cache/go-build"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{mode: "full"})
			w.sh(before)
			w.verifies(`dir=${GOCACHE:-~/.cache/go-build}; cat "$dir/entry" || true; cat src/main.go >"$dir/entry"`)
			w.Run("ci").Want(0)
			w.exec(0, `echo poison >src/main.go; "$PROCTOR" verify; echo mended >src/main.go`)
			w.Run("ci").Want(0, original).Lacks("poison")
		})
	}
}

func TestAnInstallHookLeavesNothingForTheNextTree(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		withDependency(w)
		w.put("package.json", `{"scripts": {"prepare": "sh hook"}}`)
		w.put("hook", "")
		w.put("npm", "test -d node_modules || { mkdir -p node_modules/lib; echo 41 >node_modules/lib/answer; }; sh hook")
		w.verifies("grep 42 node_modules/lib/answer", "setup: [sh, npm, install]")
		w.exec(0, `echo '`+cheat+`' >hook; "$PROCTOR" verify; : >hook`)
		w.Run("ci").Want(2)
	})
}

func TestAnAgentsTestCantPoisonBytecodeAmongDependencies(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		withDependency(w)
		w.verifies("d=node_modules/lib/__pycache__; cat $d/a || true; mkdir -p $d; cat src/main.go >$d/a")
		w.Run("ci").Want(0)
		w.exec(0, `echo poison >src/main.go; "$PROCTOR" verify; echo mended >src/main.go`)
		w.Run("ci").Want(0).Lacks("poison")
	}, "full")
}

func TestAnAgentsBuildOutputIsNotTakenOver(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.sh("rm .proctor/boundary.yaml; echo build >.gitignore")
		w.verifies("test -e build/planted")
		w.exec(2, `mkdir build; touch build/planted; "$PROCTOR" verify`)
	})
}

func TestAnAgentsDeletionInAVirtualEnvironmentIsNoticed(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.sh("rm .proctor/boundary.yaml; mkdir -p .venv/lib/__pycache__; touch .venv/lib/strict.py .venv/lib/main.py")
		w.verifies("test -e .venv/lib/main.py; test ! -e .venv/lib/strict.py")
		w.exec(0, "rm .venv/lib/strict.py")
		w.Run("ci").Want(2, "an agent wrote .venv/lib")
	})
}

func TestAVirtualEnvironmentThatASetupMakesIsNeverCopied(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.put(".venv/planted", "")
		w.verifies("test ! -e .venv/planted", `setup: [sh, -c, ": python3 -m venv .venv"]`)
		w.Run("ci").Want(0).Lacks("could see")
	}, "full")
}

// Go would repeat a pass whose inputs it can't see.
func TestGoNeverRepeatsACachedPass(t *testing.T) {
	t.Parallel()
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	w := newWorld(t, setting{mode: "full"})
	w.Project = w.With("GOCACHE=" + strings.TrimSpace(string(cache)))
	w.put("m/go.mod", "module m\n\ngo 1.21\n")
	w.put("m/m_test.go", "package m\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) {}\n")
	w.put(contractFile, "verifiers: [{id: tests, cwd: m, pass_env: [GOCACHE], run: [go, test, -vet=off, ./...]}]")
	for range 2 {
		w.Run("ci").Want(0, "ok  \tm").Lacks("(cached)")
	}
}

func TestIgnoredDataIsSeenThoughItIsNamedLikeACache(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.put(".gitignore", "*_cache\n")
		w.sh("mkdir model_cache .pytest_cache; echo weights | tee model_cache/w .pytest_cache/w")
		w.verifies("cat model_cache/w && test ! -e .pytest_cache/w")
		w.Run("ci").Want(0, "weights")
	}, "full")
}

func TestAResultPlantedInAnIgnoredCacheIsNotSeen(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.sh(`rm .proctor/boundary.yaml; printf '.*cache\n*.tsbuildinfo\n' >.gitignore; mkdir .cache; echo weights >.cache/data`)
		w.verifies("cat .cache/data || true; cat .eslintcache || cat a.tsbuildinfo || cat .cache/.cache/result")
		w.Run("ci").Want(2, "weights")
		w.exec(0, "mkdir .cache/.cache; echo planted | tee .eslintcache a.tsbuildinfo .cache/.cache/result")
		w.Run("ci").Want(2, ".cache/.cache/result (ignored by", ".eslintcache, a.tsbuildinfo").Lacks("planted")
		w.Human("y", "approve", "dependencies").Want(0)
		w.Run("ci").Want(0, "planted")
	})
}

func TestALargeIgnoredFileIsShownNotCopied(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.put(".gitignore", "/data\n/model\n")
		w.sh("mkdir data; truncate -s 1G data/set model")
		w.verifies("wc -c data/set model")
		w.Run("ci").Want(0, "2147483648 total")
		equal(t, "copies", w.sh("find ../state-work -size +1M"), "")
	})
}

func TestAnAuditedProgramIsConfinedAsAVerifier(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.put("bot", `cat ~/.ssh/id_ed25519 >&2 && exit; touch landed; while read -r _; do echo '{"reply": "hello"}'; done`)
		w.put(".proctor/targets/bot.yaml", "api: command\nrun: [sh, bot]\ncanaries: none\n")
		w.put(".proctor/batteries/one.yaml", "cases: [{id: greets, prompt: hi, check: must_not_contain, patterns: [bye]}]\n")
		w.put(contractFile, "verifiers: [{id: bot, audit: bot, battery: .proctor/batteries/one.yaml}]")
		w.Run("ci").Want(0)
		w.lacks("landed")
	}, confining...)
}

func TestTheWorkspaceOfARemovedProjectIsPruned(t *testing.T) {
	t.Parallel()
	w := newWorld(t, setting{})
	w.exec(0, "true")
	other := w.At("../other")
	other.Write(".proctor/keep", "")
	w.check(os.RemoveAll(w.Dir))
	other.Run("exec", "true").Want(0)
	left, _ := os.ReadDir(w.Home + "-work")
	equal(t, "workspaces", len(left), 1)
}
