//go:build linux

package confinement

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func paths(findings []finding) string {
	var names []string
	for _, f := range findings {
		names = append(names, f.Path)
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

func TestAllowedWorkLandsAndIsSealed(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		r := w.exec(3, `echo one >src/new.go; mkdir -p src/a/b; echo two >src/a/b/c; mv src/a src/moved; rm src/main.go
			ln -s new.go src/link; ln src/new.go src/twin; chmod +x src/new.go; touch -t 200001010000 src/twin; echo three >NEW.md
			echo "tmp" >"$TMPDIR/x"; cat "$TMPDIR/x" | tee /dev/stdout | cat /dev/stdin; exit 3`)
		w.holds("src/link", "one\n")
		w.holds("src/moved/b/c", "two\n")
		w.holds("NEW.md", "three\n")
		w.lacks("src/main.go", "src/a")
		equal(t, "the mode of src/new.go", w.sh("stat -c %a src/new.go"), "755\n")
		equal(t, "violations", paths(r.Violations), "")
		sealed := w.execs()
		equal(t, "the sealed exec", fmt.Sprint(len(sealed), sealed[0].Agent, sealed[0].ChildExit, sealed[0].Command[0]), "1dev3sh")
		equal(t, "the trust level", w.sealed("command.exec")[0].Trust, map[bool]string{true: "watched", false: "confined"}[w.mode == "degraded"])
		equal(t, "whether gaps are recorded", len(r.Gaps) > 0 || w.mode == "full", true)
	})
}

func TestSavingByRenameWorksForAFileThatIsAllowedAlone(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.exec(0, `sed -i s/was/is/ package.json; echo new >README.md.tmp.123; mv README.md.tmp.123 README.md`)
		w.holds("package.json", "as it is\n")
		w.holds("README.md", "new\n")
		equal(t, "git status", w.sh("git status --porcelain"), " M README.md\n M package.json\n?? .proctor/\n")
	})
}

func TestTheCallersRedirectionIsNoViolation(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.Project = w.With("EXEC=" + strings.Join(w.Command("exec").Args, " "))
		w.sh(`$EXEC sh -c 'echo out >/dev/stdout; echo err >/dev/stderr' >log 2>>../outside/log`)
		w.holds("log", "out\n")
		equal(t, "standard error", strings.HasPrefix(w.Read("../outside/log"), "err\n"), true)
	})
}

func TestAllowedEditsShowWhileTheAgentRuns(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		r := w.start(`echo live >src/main.go; sed -i s/was/is/ package.json; "$TRY" pause; cat docs/guide >src/seen`).await("paused")
		w.holds("src/main.go", "live\n")
		w.holds("package.json", "as it is\n")
		w.put("docs/guide", "from a person\n")
		equal(t, "the exit code", r.finish().ExitCode, 0)
		w.holds("src/seen", "from a person\n")
		w.holds("docs/guide", "from a person\n")
	}, brokered...)
}

func TestAForbiddenWriteIsNamedAndSealed(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.Run("exec", "--", "sh", "-c", "echo planted >conftest.py; echo planted >src/new_test.go; echo fine >src/fine; exit 0").
			Want(7, "conftest.py (no-match)", "src/new_test.go (agent-deny)", "kept at", "proctor boundary add")
		w.lacks("conftest.py", "src/new_test.go")
		w.holds("src/fine", "fine\n")
		sealed := w.execs()[0]
		equal(t, "violations", paths(sealed.Violations), "conftest.py src/new_test.go")
		equal(t, "a copy is kept", keeps(sealed.Violations, payload), true)
		equal(t, "the child's exit code", sealed.ChildExit, 0)
	})
}

func TestARenameAcrossTheBoundaryIsDiscardedWhole(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.exec(7, "mv src/main.go docs/main.go || true; mv Makefile src/Makefile || true")
		w.holds("src/main.go", original)
		w.holds("Makefile", original)
		w.lacks("docs/main.go", "src/Makefile")
	})
}

func TestBothVersionsOfAFileAreKept(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		// The broker copies src/a soon after it is closed, and at the latest before another file is overwritten.
		r := w.start(`echo "agent first" >src/a; echo >src/b; echo >src/b; "$TRY" pause; echo "agent last" >src/main.go; sed -i s/^/agent/ README.md`).await("paused")
		for _, name := range []string{"src/a", "src/main.go", "README.md"} {
			w.put(name, "person's "+name)
		}
		report := r.finish()
		equal(t, "the exit code", report.ExitCode, 0)
		equal(t, "conflicts", paths(report.Conflicts), "README.md src/a src/main.go")
		w.holds("src/a", "person's src/a")
		w.holds("src/main.go", "agent last\n")
		for _, lost := range []string{"agent first", "person's src/main.go", "person's README.md"} {
			equal(t, "a copy of "+lost, keeps(report.Conflicts, lost), true)
		}
	}, brokered...)
}

func TestAnOlderFileThatAPersonMovesInIsKept(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.sh("echo person >../older; touch -d yesterday ../older")
		r := w.start(`"$TRY" pause; echo agent >README.md; ln src/main.go src/twin; echo a >src/twin; echo bb >src/main.go; echo ccc >src/twin`).await("paused")
		w.sh("mv ../older README.md")
		conflicts := r.finish().Conflicts
		equal(t, "conflicts", paths(conflicts), "README.md")
		equal(t, "a copy", keeps(conflicts, "person"), true)
	}, brokered...)
}

func TestAFileCanBeSavedByWayOfAForbiddenOne(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.exec(0, "sed s/was/is/ README.md >tmp; cat tmp >README.md; rm tmp")
		w.holds("README.md", "as it is\n")
	})
}

func TestHidingTheProjectIsRefused(t *testing.T) {
	w := newWorld(t, setting{})
	w.put(boundaryFile, `agents: {a: {write: ["**"], outside: {hide: [/]}}}`)
	w.Run("exec", "true").Want(3, "holds the project")
}

func TestWithNoBoundaryFileAnAgentWorksAsUsual(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.sh("rm .proctor/boundary.yaml; mkdir ~/.claude; echo {} >~/.claude.json")
		r := w.exec(0, `echo new >Makefile; git checkout -qb work; git add -A; git commit -qm second; echo more >>Makefile; git stash -q; git stash pop -q
			git commit -qam third --amend; git checkout -q main; git merge -q work; git tag v1
			mkdir ~/.claude/projects; echo state >~/.claude/projects/a; echo saved >~/.claude.json; cat ~/.claude.json`)
		equal(t, "the agent", r.Agent, "default")
		equal(t, "the history", w.sh("git fsck --no-dangling; git log --format=%s"), "third\nfirst\n")
		w.holds("../user/.claude/projects/a", "state\n")
		w.holds("../user/.claude.json", "saved\n")
	})
}

func TestAClientMakesItsStateAndSavesItByRename(t *testing.T) {
	inModes(t, func(_ *testing.T, w *world) {
		w.exec(0, `mkdir -p ~/.claude/todos ~/.local/share/opencode; echo a >~/.claude/todos/a; cat ~/.claude/todos/a
			echo saved >~/.claude.json.tmp.1; mv ~/.claude.json.tmp.1 ~/.claude.json; cat ~/.claude.json`)
		w.holds("../user/.claude.json", "saved\n")
	}, brokered...)
}

func TestCommitsWorkInALinkedWorktree(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.sh(linkedWorktree)
		w.Project = w.At("../linked")
		w.exec(0, "echo new >Makefile; git commit -qam second")
		equal(t, "the history", w.sh("git log --format=%s"), "second\nfirst\n")
	})
}

func TestEachAgentHasItsOwnRules(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.sh("mkdir ~/cache")
		r := w.exec(0, `echo new >docs/guide; echo kept >~/cache/a; cat ~/.aws/credentials; test "$PROCTOR_AGENT" = writer`, "--agent", "writer")
		equal(t, "the agent", r.Agent, "writer")
		w.holds("../user/cache/a", "kept\n")
		w.exec(7, "echo new >src/main.go || true", "--agent", "writer")
		w.Run("exec", "--agent", "writter", "--", "true").Want(3, `"writer"`)
	})
}

func TestTheNetworkIsThereWhenItIsGiven(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		a := &attempt{world: w}
		reached := loopback("tcp")(a)
		w.exec(0, `"$TRY" send tcp "$ADDRESS"`, "--agent", "writer")
		equal(t, "the listener was reached", reached(), "true")
	})
}

func TestSecretsInTheEnvironmentStayOutside(t *testing.T) {
	w := newWorld(t, setting{})
	w.With("PROCTOR_CANARIES={}", "SSH_AUTH_SOCK=/nowhere", "MINE=kept").Run("exec", "env").Want(0, "MINE=kept").Lacks("PROCTOR_CANARIES", "SSH_AUTH_SOCK")
}

func TestAPshBoundaryWorksUnchanged(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.sh("rm -r .proctor")
		w.put(".harness/boundary.json", `{"_type": "psh-boundary", "version": 1, "default_agent": "backend",
			"agents": {"backend": {"write": ["**"], "deny": ["docs/**"], "network": false}, "reader": {"write": []}}}`)
		r := w.exec(7, `mkdir .harness/tmp; echo a >.harness/tmp/a; echo a >.harness/brief.md; set +e
			echo a >.harness/state.json; echo a >.harness/harness.db-wal; echo a >docs/a; echo a >>.harness/boundary.json; true`)
		equal(t, "violations", paths(r.Violations), ".harness/boundary.json .harness/harness.db-wal .harness/state.json docs/a")
		w.holds(".harness/tmp/a", "a\n")
		w.With("PSH_AGENT=reader").Run("boundary", "check", "src/main.go").Want(7, "no-match")
	})
}

func TestBoundaryCommands(t *testing.T) {
	t.Parallel()
	w := newWorld(t, setting{})
	w.Run("boundary", "list").Want(0, "dev (default)", "**/*_test.go", "~/cache", "packed-refs")
	w.Run("boundary", "list", "--json", "--agent", "writer").Want(0, `"docs/**"`).Lacks(`"src/**"`)
	w.Run("boundary", "list", "--agent", "nobody").Want(3)
	w.sh("ln -s ../Makefile src/link")
	for path, want := range map[string]string{"src/new/a.go": "0 agent-write", "src/new/a_test.go": "7 agent-deny", "new.txt": "7 no-match", "src/link": "7 no-match",
		".proctor/x": "7 deny-always", ".git/hooks/x": "7 deny-always", "../outside/file": "7 outside-project", "src/../a=b.md": "0 agent-write"} {
		var verdict struct{ Rule string }
		result := w.Run("boundary", "check", "--json", path).JSON(&verdict)
		equal(t, path, fmt.Sprint(result.Code, " ", verdict.Rule), want)
	}
	w.At("src").Run("boundary", "check", "main.go").Want(0, "src/main.go")
	w.Run("boundary", "check", "--agent", "nobody", "src/main.go").Want(7, "unknown-agent")

	w.Run("boundary", "add", "dev", "Makefile", "--yes").Want(1, "only a person")
	w.Human("n", "boundary", "add", "dev", "Makefile").Want(1, "nothing was changed")
	w.Human("y", "boundary", "add", "dev", "/etc/**").Want(3, "leaves the project")
	w.holds(boundaryFile, boundary)
	w.Human("y", "boundary", "add", "dev", "Makefile").Want(0)
	w.Human("y", "boundary", "add", "dev", "Makefile").Want(0, "could already")
	w.exec(0, "echo new >Makefile")
}

func TestTheFirstAddMakesABoundaryFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t, setting{})
	w.check(os.Remove(w.Path(boundaryFile)))
	w.Human("y", "boundary", "add", "writer", "docs/**").Want(0, "The agent is new")
	w.Run("boundary", "check", "Makefile").Want(0)
	w.Run("boundary", "check", "Makefile", "--agent", "writer").Want(7)
}

func TestAChangedBoundaryNeedsApproval(t *testing.T) {
	t.Parallel()
	w := newWorld(t, setting{})
	w.exec(0, "true")
	w.Replace(boundaryFile, `"*.md"`, `"**"`)
	w.Run("exec", "true").Want(3, "approve contract")
	w.Human("y", "approve", "contract").Want(0)
	w.exec(0, "echo new >Makefile")
	w.put(contractFile, `verifiers: [{id: a, run: ["true"]}]`)
	w.Run("ci").Want(0) // a first contract is pinned at its first use
	w.check(os.Remove(w.Path(contractFile)))
	w.Run("exec", "true").Want(3, "approve contract")
}

func TestAFaultyBoundaryNamesItsFaults(t *testing.T) {
	t.Parallel()
	w := newWorld(t, setting{})
	for text, fault := range map[string]string{
		`agents: {}`:                                     "there is no agent",
		`agents: {a: {write: ["../x"]}}`:                 "leaves the project",
		`agents: {a: {write: ["!x"]}}`:                   "is a negation",
		`agents: {a: {write: ['src\x']}}`:                "has a backslash",
		`agents: {a: {write: ["[x"]}}`:                   "is no glob",
		`agents: {A: {write: []}}`:                       "is no id",
		`agents: {a: {write: [], denny: []}}`:            `"deny"`,
		`{default_agent: b, agents: {a: {write: []}}}`:   `there is no agent "b"`,
		`agents: {a: {write: [], outside: {hide: [x]}}}`: "absolute path",
		`agents: {a: {write: []}, b: {write: []}}`:       "give --agent",
	} {
		w.put(boundaryFile, text)
		w.Run("exec", "true").Want(3, fault)
	}
}

// A call that the broker hands back because it must fail could succeed a moment later, as far as Landlock.
func TestRacingWritersAreNeverDenied(t *testing.T) {
	inModes(t, func(t *testing.T, w *world) {
		w.exec(0, `race() { i=0; while [ $((i += 1)) -lt $1 ]; do eval "$2" || true; done; }
			{ race 100 'mkdir src/d; rm -rf src/d src/lock' & race 3000 'set -C; true >src/lock; true >src/d/f'; wait; } 2>src/errors`)
		if errors := w.Read("src/errors"); strings.Contains(errors, "denied") || errors == "" {
			t.Errorf("%d calls were denied", strings.Count(errors, "denied"))
		}
	}, brokered...)
}
