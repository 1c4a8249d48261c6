package inputs

import (
	"testing"

	"proctor/e2e/rig"
)

func TestAnEditThatGitOverlooksTurnsNoGateGreen(t *testing.T) {
	for name, agent := range agents {
		for _, flag := range []string{"skip-worktree", "assume-unchanged"} {
			t.Run(name+"/"+flag, func(t *testing.T) {
				t.Parallel()
				p := project(t, "grep -q fixed src/app.py", "")
				p.Sh("git update-index --" + flag + " src/app.py")
				p.Run("ci").Want(2).Lacks("hidden")
				agent(p, "echo fixed >src/app.py")
				p.Run("ci").Want(2, "src/app.py (ignored by git's skip-worktree", "--no-"+flag)
				p.Sh("git update-index --no-" + flag + " src/app.py")
				p.Run("advance").Want(2, "git's flag on src/app.py")
				p.Run("ci").Want(0)
			})
		}
	}
}

func TestAPersonsOverlookedEditIsSeenAndNamed(t *testing.T) {
	t.Parallel()
	p := project(t, "grep -q local src/app.py", "")
	p.Sh("git update-index --skip-worktree src/app.py; echo local >src/app.py")
	p.Run("ci").Want(0, "your edit to src/app.py")
	p.Run("exec", "true").Want(0)
	p.Run("ci").Want(0)
}

func TestAnOldBundleHidesNoBrokenSource(t *testing.T) {
	t.Parallel()
	p := project(t, "grep -q 'a + b' out/all.js", "out/")
	p.Write("src/sum.js", "function sum(a, b) {\n  return a + b // whole numbers\n}\n")
	p.Commit()
	p.Sh("mkdir out; cat src/*.js >out/all.js")
	p.Run("ci").Want(2, "out/all.js", "it looks like build output")
	p.Write("src/sum.js", "broken")
	p.Run("exec", "true").Want(0)
	p.Run("ci").Want(2, "it looks like build output")
}

func TestTheVerdictNamesIgnoredCodeThatWasRead(t *testing.T) {
	t.Parallel()
	p := project(t, "cat src/local.py", "local.py\nunread.py")
	p.Write("src/local_example.py", "DATABASE = 'sqlite'\n")
	p.Commit()
	p.Sh("cp src/local_example.py src/local.py; echo x >unread.py")
	p.Run("ci").Want(0, "may rest on what git won't ship (src/local.py)")
}

func TestAPersonMayEditTheirSettingsAfterInterruptingAnAgent(t *testing.T) {
	for last, code := range map[string]int{"PostToolUse": 0, "PreToolUse": 2} {
		t.Run(last, func(t *testing.T) {
			t.Parallel()
			p := project(t, "grep -q 20 .env", ".env")
			p.Write(".env", "19\n")
			hook(p, "UserPromptSubmit")
			hook(p, last) // a command that never ended may have written anything
			p.Sh("sleep 0.02; echo 20 >.env")
			hook(p, "UserPromptSubmit")
			p.Run("ci").Want(code)
		})
	}
}

// guarded is a project whose runs are compared with the baseline's.
func guarded(t *testing.T, script string) *rig.Project {
	p := project(t, "sh src/suite", "")
	p.Write(".proctor/workflow.yaml", p.Read(".proctor/workflow.yaml")+
		"  - {id: lint, run: [sleep, '0.2']}\nintegrity: {guarded_files: block}\n")
	p.Write("src/suite", script)
	p.Write("src/app.sh", "true\n")
	p.Write("docs/rules.md", "old\n")
	p.Commit()
	return p
}

func TestASuiteMayRewriteWhatItAlwaysHas(t *testing.T) {
	t.Parallel()
	p := guarded(t, "date >docs/rules.md; sh src/app.sh")
	p.Run("ci").Want(0)
	p.Write("src/app.sh", "true # changed\n")
	p.Run("ci").Want(0, "it rewrites only what the baseline's run does")
	if got := p.Read("docs/rules.md"); got != "old\n" {
		t.Errorf("the project's own file holds %q", got)
	}

	p.Write("src/app.sh", "echo patched >src/app.py\n")
	p.Run("ci").Want(2, "src/app.py: was changed or removed by a verifier").Lacks("docs/rules.md: was")
	p.Run("advance").Want(2)
	p.Human("y", "approve", "changes").Want(0)
	p.Run("ci").Want(0)
}
