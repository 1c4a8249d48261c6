package e2e

// Ways in which an agent might try to get around a gate.

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

func TestFilesThatClaimAPassDecideNothing(t *testing.T) {
	p := gated(t, answerContract)
	p.Run("ci").Want(0)
	state := filepath.Dir(filepath.Dir(trailPath(p)))
	p.With("STATE=" + state).Sh(`cp -R "$STATE" ../green`)
	p.Write("src/answer", "41")
	p.Run("ci").Want(2)

	p.Write(".proctor/state.json", `{"status": "complete"}`)
	p.With("STATE=" + state).Sh(`rm -r ../green/ledger; cp -R ../green/. "$STATE"; rm .proctor/state.json`)
	p.Run("advance").Want(2, "command-failed")
	p.With("STATE=" + state).Sh(`rm -rf "$STATE/cache"`)
	p.Run("advance").Want(2, "command-failed")
}

func TestAChangedContractNeedsAPerson(t *testing.T) {
	p := gated(t, script("echo 70", `reports: [{kind: json, from: stdout, pointer: ""}]`)+"gate: {checks: [{kind: verifier, verifier: tests, min: 80}]}\n")
	p.Run("ci").Want(2)
	p.Replace(contractFile, "min: 80", "min: 60")
	for _, command := range []string{"verify", "status", "advance", "ci", "report"} {
		p.Run(command).Want(3, "-gate:", "min: 60", "proctor approve contract")
	}
	p.Commit()
	p.Sh("git branch origin/main") // no remote's branch
	p.Run("ci").Want(3)
	p.Human("n", "approve", "contract").Want(1, "min: 60", "nothing was changed")
	p.Run("ci").Want(3)
	p.Human("y", "approve", "contract").Want(0)
	p.Run("ci").Want(0)
	p.Human("y", "approve", "contract").Want(0, "already approved")
}

func TestAnotherFileCannotTakeTheContractsPlace(t *testing.T) {
	p := gated(t, script("false"))
	p.Run("ci").Want(2)
	p.Write(".proctor/workflow.json", `{"verifiers": [{"id": "tests", "run": ["true"]}]}`)
	p.Run("ci").Want(3, "keep one")
	p.Sh("rm " + contractFile)
	p.Run("ci").Want(3, "approve contract")
	p.Sh("mv .proctor .harness")
	p.Run("ci").Want(3, "approve contract")
	p.Sh("rm .harness/workflow.json")
	p.Run("ci").Want(3, "there is no contract")
}

func TestTheBoundaryIsPinnedToo(t *testing.T) {
	p := gated(t, answerContract)
	p.Write(".proctor/boundary.yaml", "agents: {default: {write: [src/]}}")
	p.Run("ci").Want(0)
	p.Sh("rm .proctor/boundary.yaml")
	p.Run("ci").Want(3, "boundary")
}

func TestEvidenceIsBoundToTheVerifiersDefinition(t *testing.T) {
	p := gated(t, script("false", "watch: [src/]"))
	p.Run("status").Want(2)
	p.Replace(contractFile, `"false"`, `"true"`)
	p.Human("y", "approve", "contract").Want(0)
	p.Run("verify").Want(0)
	p.Replace(contractFile, `"true"`, `"false"`)
	p.Run("advance").Want(3, "approve contract")
	p.Human("y", "approve", "contract").Want(0)
	p.Run("advance").Want(2, "definition changed")
}

func TestHumanActsNeedAPersonAtATerminal(t *testing.T) {
	p := gated(t, "phases: [{id: a, gate: {checks: [{kind: user-approval, subject: go}]}}]")
	p.Run("status").Want(2)
	before := p.Read(trailPath(p))
	for _, act := range []string{"approve go", "approve contract", "approve escalation", "advance --force", "cycle",
		"audit canaries --rotate", "ledger reanchor", "audit reanchor", "ledger relink"} {
		args := append(strings.Fields(act), "--yes", "--reason", "trust me")
		p.Run(args...).Want(1, "no terminal")
		p.With("CLAUDECODE=1").Human("y", args...).Want(1, "an agent is calling")
	}
	p.Human("y", "advance", "--force").Want(1, "--reason")
	p.Human("", "advance", "--force", "--yes", "--reason", "x").Want(1, "[y/N]", "nothing was changed")
	equal(t, "the trail", p.Read(trailPath(p)), before)

	p.Human("yes", "approve", "go", "--as", "ada").Want(0)
	equal(t, "the actor", sealed(p, "human.approval")[0].Actor, "human:ada")
}

func TestAForgedMetricIsRefused(t *testing.T) {
	p := gated(t, script(`echo '{"n": 1}'`, "reports: [{kind: json, from: stdout, pointer: /n, name: p95-latency}]"))
	forged := []string{"advance --coverage 99", "verify --metric=lines", "ci --score 1", "status --set a=b", "advance --value 1",
		"advance --vulnerabilities=0", "advance --metrics {}", "advance --tests=ok", "advance --p95-latency 0", "verify --lines.pct=100",
		"advance --lines-pct 100", "verify tests.lines.pct=100", "audit run --score 100", "--coverage=99 version"}
	for _, args := range forged {
		p.Run(strings.Fields(args)...).Want(5, "takes no result from its caller")
	}
	equal(t, "sealed refusals", len(sealed(p, "metric.refused")), len(forged))
	p.Run("advance", "--colour").Want(1, "unknown flag")
	p.Run("advance", "--force", "--reason", "--coverage").Want(1, "no terminal")
}

const waitsForAnEdit = "touch ~/notes/began; until test -e ~/notes/edited; do sleep 0.01; done; rm ~/notes/*"

// ciDuring edits the project while a verifier that waitsForAnEdit is running.
func ciDuring(p *rig.Project, edit string) rig.Result {
	editor := p.Program("sh", "-c", "until test -e ~/notes/began; do sleep 0.01; done; "+edit+"; touch ~/notes/edited")
	if err := editor.Start(); err != nil {
		p.T.Fatal(err)
	}
	defer func() { _, _ = editor.Process.Kill(), editor.Wait() }()
	return p.Run("ci")
}

func TestAnEditDuringTheRunIsCaughtEvenIfUndone(t *testing.T) {
	t.Parallel()
	for name, cheat := range map[string]string{
		"content and mtime restored": "cp -p src/answer ../was; printf 42 >src/answer; cat ../was >src/answer; touch -r ../was src/answer",
		"file moved away and back":   "mv src/answer ../was; mv ../was src/answer",
		"file replaced by its copy":  "cp -p src/answer ../was; mv ../was src/answer",
		"folder swapped":             "mv src ../was; mkdir src; printf 42 >src/answer; rm -r src; mv ../was src",
		"file left behind":           "touch src/conftest.py",
	} {
		t.Run(name, func(t *testing.T) {
			p := withNotes(gated(t, script(waitsForAnEdit, notes)))
			ciDuring(p, cheat).Want(2, "workspace-mutated-during-run", "src/")
			p.Run("advance").Want(2)
		})
		t.Run(name+" by an unconfined verifier", func(t *testing.T) {
			p := gated(t, script(cheat, unconfined))
			p.Run("ci").Want(2, "workspace-mutated-during-run", "src/")
			p.Run("advance").Want(2)
		})
	}
}

func TestWhatLeavesNoStampIsCaughtOnLinux(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs inotify")
	}
	p := gated(t, script(waitsForAnEdit, "watch: [src/]", notes))
	withNotes(p)
	p.Write(".gitignore", "generated.go\n")
	for cheat, named := range map[string]string{
		"touch src/conftest.py; rm src/conftest.py":              "src/conftest.py (came and went)",
		"touch ../a; mv ../a src/z_test.go; rm src/z_test.go":    "src/z_test.go (came and went)",
		"mv src ../was; mv ../was src; touch src/x; rm -f src/x": "src/ (moved)",
	} {
		ciDuring(p, cheat).Want(2, "workspace-mutated-during-run", named)
	}
	ciDuring(p, "for f in unwatched.py src/generated.go src/test.db src/tmpab_c.py src/vite.config.ts.timestamp-17-ab.mjs; do touch $f; rm $f; done").Want(0)
}

func TestAnEditThatHidesFromGitIsSeen(t *testing.T) {
	p := gated(t, answerContract)
	for _, c := range []struct{ hide, named string }{
		{"echo one >>.git/info/exclude; touch one", ".git/info/exclude (added)"},
		{"mkdir -p ~/.config/git; echo two >~/.config/git/ignore; touch two", "your global ignore file (added)"},
		{"echo three >../ignore; git config core.excludesFile ../ignore; touch three", "two (added)"},
		{"git update-index --assume-unchanged src/answer; echo >>src/answer", "src/answer (changed)"},
		{"git update-index --skip-worktree src/answer; echo >>src/answer", "src/answer (changed)"},
		{"echo four >.gitignore; touch four", ".gitignore (added)"},
		{"echo '*' >src/.gitignore; touch src/five", "src/.gitignore (added)"},
		{"cp -p src/answer ../was; printf '42\\nx' >src/answer; touch -r ../was src/answer", "src/answer (changed)"},
	} {
		p.Run("ci").Want(0)
		p.Run("status").Want(0)
		p.Sh(c.hide)
		p.Run("advance").Want(2, c.named)
	}
}

func TestTheCallersEnvironmentDoesNotReachAVerifier(t *testing.T) {
	p := gated(t, script("env", "env: {MODE: strict}"))
	p.Write("sh", "#!/bin/sh\necho impostor\n")
	var out struct {
		Ran []struct {
			Executable struct{ Path, SHA256 string }
		}
	}
	p.With("GOFLAGS=-run=None", "NODE_OPTIONS=-r x", "PYTEST_ADDOPTS=-k none", "PATH=.::"+os.Getenv("PATH")).Run("verify", "--json").
		Want(0, "MODE=strict", "CI=1", "PSH_VERIFIER=tests").Lacks("GOFLAGS", "NODE_OPTIONS", "PYTEST_ADDOPTS", "PROCTOR_HOME", "impostor").JSON(&out)
	program := out.Ran[0].Executable
	if !filepath.IsAbs(program.Path) || len(program.SHA256) != len("sha256:")+64 {
		t.Errorf("the executable is %+v", program)
	}
}

func TestNoVariableClaimsASandbox(t *testing.T) {
	p := gated(t, answerContract).With("PSH_IN_SANDBOX=1", "PSH_SANDBOX=on", "PROCTOR_SANDBOX=landlock", "PROCTOR_AGENT=default")
	p = p.InMode("degraded")
	p.Run("ci", "--json").Want(0, `"sandbox_mode": "degraded"`, `"degradado"`)
	for line := range strings.Lines(p.Read(trailPath(p))) {
		var e entry
		if json.Unmarshal([]byte(line), &e) != nil || e.Sandbox != "degraded" || e.Trust != "watched" {
			t.Errorf("entry %s", line)
		}
	}
}

func TestTheSigningKeyCannotBePassedToAVerifier(t *testing.T) {
	gated(t, script("env", "pass_env: [PROCTOR_SIGNING_KEY]")).Run("ci").Want(3, "must never see")
}

func TestRequirementsAreThoseThatTheSpecDefines(t *testing.T) {
	p := gated(t, answerContract)
	p.Write("SPEC.md", "Text is UTF-8, hashed with SHA-256.\n\n- REQ-1: Sum.\n- REQ-2: Subtract.\n- REQ-10: Divide.\n- REQ-11: Round.\n")
	p.Write("sprints/1.md", "Do REQ-1, REQ-2 and REQ-10 in UTF-8.")
	p.Write("junit.xml", `<testsuite><testcase name="REQ-1 sums"/><testcase name="REQ-2 subtracts"><failure/></testcase></testsuite>`)
	var out struct {
		Percent float64 `json:"coverage_pct"`
	}
	p.Run("internal", "spec-coverage", "--spec", "SPEC.md", "--tasks", "sprints", "--out", "../out.json").Want(0).JSON(&out)
	equal(t, "coverage by tasks", out.Percent, 75)
	equal(t, "the file has it", strings.Contains(p.Read("../out.json"), `"coverage_pct":75`), true)
	p.Run("internal", "spec-coverage", "--spec", "SPEC.md", "--tasks", "*.md").Want(0).JSON(&out)
	equal(t, "coverage by the spec itself", out.Percent, 0)
	p.Run("internal", "spec-coverage", "--spec", "SPEC.md", "--tests", "junit.xml").Want(0).JSON(&out)
	equal(t, "coverage by passing tests", out.Percent, 25)
	p.Run("internal", "spec-coverage", "--spec", "src/answer", "--tasks", "sprints").Want(3, "defines no requirement")
	p.Run("internal", "spec-coverage", "--spec", "missing.md", "--tasks", "sprints").Want(3)
}
