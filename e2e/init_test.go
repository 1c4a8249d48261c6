package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proctor/e2e/rig"
)

// scriptedProject has a test script that passes while the file "answer" holds 42.
func scriptedProject(t *testing.T) *rig.Project {
	p := rig.New(t)
	p.Write("test.sh", "#!/bin/sh\ntest \"$(cat answer)\" = 42\n")
	p.Write("answer", "42")
	return p
}

func wantAbsent(p *rig.Project, names ...string) {
	p.T.Helper()
	for _, name := range names {
		if _, err := os.Lstat(p.Path(name)); err == nil {
			p.T.Errorf("%s exists", name)
		}
	}
}

func TestInitThenCI(t *testing.T) {
	t.Parallel()
	p := scriptedProject(t)
	p.Run("init", "--yes").Want(0, "./test.sh", "Wrote "+contractFile)
	wantAbsent(p, p.Home, "docs") // nothing is pinned or sealed
	p.Run("ci").Want(0)
	p.Write("answer", "41")
	p.Run("ci").Want(2)
}

func TestInitGoModuleInOddDirectory(t *testing.T) {
	t.Parallel()
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	p := rig.New(t).With("GOCACHE=" + strings.TrimSpace(string(cache)))
	const dir = "it's #1: {é} [x]/"
	p.Write(".gitignore", "/build\n")
	for dir, answer := range map[string]string{dir: "42", "build/": "0", "testdata/": "0"} {
		p.Write(dir+"go.mod", "module m\n")
		p.Write(dir+"m.go", "package m\n\nfunc Answer() int { return "+answer+" }\n")
		p.Write(dir+"m_test.go", "package m\n\nimport \"testing\"\n\nfunc TestAnswer(t *testing.T) {\n\tif Answer() != 42 {\n\t\tt.Fail()\n\t}\n}\n")
	}
	p.Commit()
	p.Run("init", "--yes").Want(0, "it-s-1-x-tests").Lacks("build-tests", "testdata")
	p.Run("ci").Want(0)
	p.Replace(dir+"m.go", "42", "41")
	p.Run("ci").Want(2, "TestAnswer")
}

func TestInitWithNothingToRunIsRed(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	p.Write("README", "no tests yet")
	p.Run("init", "--yes").Want(0, "always red", "The gate stays red")
	p.Run("ci").Want(2, "put your test command under run:")
}

func TestInitAsksFirst(t *testing.T) {
	t.Parallel()
	p := scriptedProject(t)
	p.Run("init").Want(1, "./test.sh", "no terminal", "--yes")
	p.Run("init", "--dry-run", "--yes", "--profile", "lean").Want(0, "verifiers:", "docs/brief.md", "nothing was written")
	p.Human("", "init").Want(1, "[y/N]", "nothing was changed")
	wantAbsent(p, ".proctor", "docs", p.Home)
	p.Human("y", "init").Want(0, "Wrote")
	p.Run("ci").Want(0)
}

func TestInitRefusesWrongUse(t *testing.T) {
	t.Parallel()
	p := scriptedProject(t)
	p.Run("init", "--yes", "--stack", "cobol").Want(1, "cobol", "python")
	p.Run("init", "--yes", "--profile", "loose").Want(1, "loose", "gate-only")
	p.Run("init", "--yes", "--root", "missing").Want(1, "--root")
	p.Run("init", "--yes", "--root", "answer").Want(1, "--root")
	p.With("PROCTOR_HOME="+p.Path(".proctor")).Run("init", "--yes").Want(1, "proctor's home")
	wantAbsent(p, ".proctor", "missing")
	p.Write(".proctor", "a file")
	p.Run("init", "--yes").Want(1, ".proctor").Lacks("Wrote")
}

func TestInitJSON(t *testing.T) {
	t.Parallel()
	p := scriptedProject(t)
	var result struct {
		Root, Contract, Error string
		Verifiers             []struct{ ID, Stack string }
		Written               []string
	}
	p.Run("init", "--json").Want(1).JSON(&result)
	if result.Error == "" || len(result.Written) > 0 || len(result.Verifiers) == 0 || result.Verifiers[0].Stack != "generic" {
		t.Errorf("with no terminal: %+v", result)
	}
	p.At("..").Run("init", "--json", "--yes", "--root", p.Dir).Want(0).JSON(&result)
	if result.Root != p.Dir || result.Contract != p.Read(contractFile) || !slices.Equal(result.Written, []string{contractFile}) {
		t.Errorf("with --yes: %+v", result)
	}
}

func TestInitBacksUpAndDoesNotApprove(t *testing.T) {
	t.Parallel()
	p := scriptedProject(t)
	const old = `{"verifiers": [{"id": "old", "run": ["false"]}], "gate": {"checks": [{"kind": "verifier-status", "verifier": "old"}]}}`
	p.Write(".proctor/workflow.json", old)
	p.Run("ci").Want(2)
	for range 3 {
		p.Run("init", "--yes").Want(0, ".bak-", "proctor approve contract")
	}
	wantAbsent(p, ".proctor/workflow.json")
	backups, _ := filepath.Glob(p.Path(".proctor/workflow.*.bak-*"))
	if len(backups) != 3 || p.Read(backups[0]) != old {
		t.Errorf("backups are %q", backups)
	}
	p.Run("ci").Want(3, "approve contract")
}

func TestInitKeepsHowTheLedgerIsShared(t *testing.T) {
	t.Parallel()
	p := scriptedProject(t)
	p.Write(".proctor/workflow.yaml", "ledger: {name: 2026, remote: origin}\n")
	for range 2 {
		p.Run("init", "--yes").Want(0)
		if text := p.Read(".proctor/workflow.yaml"); !strings.HasSuffix(text, "\nledger:\n  name: \"2026\"\n  remote: origin\n") {
			t.Fatal(text)
		}
	}
	p.Run("ci").Want(0)
}

func TestInitWarnsOfOtherProjects(t *testing.T) {
	t.Parallel()
	p := scriptedProject(t)
	p.Write(".harness/workflow.json", "psh's")
	p.Write("inner/README", "")
	p.At("inner").Run("init", "--yes").Want(0, "lies in the project at "+p.Dir)
	wantAbsent(p, ".proctor")
	p.Run("init", "--yes").Want(0, "shadow", ".harness/")
	if p.Read(".harness/workflow.json") != "psh's" {
		t.Error("init changed .harness")
	}
}

func TestInitLeanProfileFromBriefToBuild(t *testing.T) {
	t.Parallel()
	p := scriptedProject(t)
	brief := strings.Repeat("A line of my own brief.\n", 5)
	p.Write("docs/brief.md", brief)
	p.Run("init", "--yes", "--profile", "lean").Want(0, "docs/SPEC.md")
	if p.Read("docs/brief.md") != brief {
		t.Fatal("init overwrote a document")
	}
	p.Run("ci").Want(2, "phase.0.briefing")
	p.Human("y", "approve", "docs/brief.md").Want(0)
	p.Run("ci").Want(0, "phase.4.planejamento")
	p.Run("ci", "--gate-only").Want(2) // the outlines are not enough
	p.Write("docs/SPEC.md", "- REQ-1: The answer is 42.\n"+strings.Repeat("Detail.\n", 15))
	p.Write("docs/sprints/1.md", "- Find the answer (REQ-1).\n")
	p.Run("ci").Want(0, "phase.5.build")
	p.Run("ci").Want(0)
}

func TestInitOtherProfiles(t *testing.T) {
	t.Parallel()
	strict := scriptedProject(t)
	strict.Run("init", "--yes", "--profile", "strict").Want(0, "docs/ARCH.md")
	strict.Run("ci").Want(2, "phase.0.briefing", "docs/brief.md")

	gateOnly := scriptedProject(t)
	gateOnly.Run("init", "--yes", "--profile", "gate-only").Want(0, "spec-coverage")
	gateOnly.Run("ci").Want(0)
	gateOnly.Write("answer", "41")
	gateOnly.Run("ci").Want(2)
}

func TestInitWarnsThatGitIgnoresTheContract(t *testing.T) {
	t.Parallel()
	p := scriptedProject(t)
	p.Sh("git init -q")
	p.Write(".gitignore", ".*\n")
	p.Run("init", "--dry-run").Want(0, "git ignores "+contractFile)
	p.Write(".gitignore", ".*\n!.proctor/\n")
	p.Run("init", "--dry-run").Want(0).Lacks("git ignores")
}
